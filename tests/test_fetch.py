import runpy
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def fetch_offline(tmp_path, monkeypatch):
    for name in ("fetch.py", "fetched.toml"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return runpy.run_path(str(tmp_path / "fetch.py"))["fetch"]


def test_a_failed_fetch_exits_since_setuptools_would_swallow_an_exception(fetch_offline):
    with pytest.raises(SystemExit, match=r"models could not be fetched.*mediapipe"):
        fetch_offline("models")


def test_only_what_is_missing_or_changed_is_fetched(fetch_offline, sample, tmp_path):
    (tmp_path / "samples").mkdir()
    copy = Path(shutil.copy(sample, tmp_path / "samples"))
    fetch_offline("samples")
    copy.write_bytes(b"half a download")
    with pytest.raises(SystemExit, match="py-feat"):
        fetch_offline("samples")
