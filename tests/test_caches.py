"""What makes saved work outdated, and what must not."""

import os
import shutil
from pathlib import Path

from seqfer.learning.datasets.track_cache import TrackCache
from seqfer.support import fingerprint


def test_only_code_that_makes_results_changes_the_fingerprint(tmp_path, monkeypatch):
    package = shutil.copytree(Path(fingerprint.__file__).parents[1], tmp_path / "seqfer")
    monkeypatch.setattr(fingerprint, "__file__", str(package / "support/fingerprint.py"))
    monkeypatch.setattr(fingerprint, "_fingerprint", fingerprint._fingerprint.__wrapped__)
    first = fingerprint.analysis_fingerprint()
    for room, counts in [("labelling", False), ("live", False), ("measures", True)]:
        (package / room / "__init__.py").write_text("# edited")
        assert (fingerprint.analysis_fingerprint() != first) == counts


def test_another_installations_tracks_stay_while_they_are_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQFER_CACHE", str(tmp_path))
    (tmp_path / "tracks").mkdir()
    files = [tmp_path / name for name in ("tracks-0.sqlite", "tracks/tracks-1.sqlite", "tracks/tracks-2.sqlite")]
    for file in files:
        file.touch()
    os.utime(files[2], (0, 0))
    TrackCache().close()
    assert [file.exists() for file in files] == [True, True, False]
