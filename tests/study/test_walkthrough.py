"""Follows docs/walkthrough.md word for word. Its fences, `shell` and `py`, keep it from the other pages' test."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from making import write_video

PAGE = (Path(__file__).parents[2] / "docs/walkthrough.md").read_text(encoding="utf-8")


def block(language):
    [text] = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    return text


@pytest.fixture(scope="module")
def study(tmp_path_factory, sample_pictures):
    """Everyone looks sad, but for a smile during the funny advert."""
    folder = tmp_path_factory.mktemp("walkthrough")
    (folder / "recordings").mkdir()
    (folder / "sheet.csv").write_text(block("csv"))
    for number, row in enumerate(pd.read_csv(folder / "sheet.csv").query("advert == 'funny'").itertuples()):
        funny = range(int(row.start[2:]), int(row.end[2:]))
        frames = [300 + 40 * number + second if second in funny else 24 + number + second for second in range(18)]
        write_video(folder / "recordings" / row.video, [sample_pictures[frame] for frame in frames], rate=1)
    for line in block("shell").splitlines():
        subprocess.run([Path(sys.executable).with_name("seqfer"), *shlex.split(line)[1:]], cwd=folder, check=True)
    return folder


@pytest.fixture
def effect(study):
    """In a balanced design, the model's estimate is the difference between the means."""
    changes = pd.read_csv(study / "results/measures.csv").query("measure == 'smile'").groupby("advert")["change"]
    assert changes.count().tolist() == [4, 4]
    return pytest.approx(changes.mean()["plain"] - changes.mean()["funny"], abs=1e-4)


def test_the_model_in_python_finds_the_smile(study, effect, monkeypatch):
    monkeypatch.chdir(study)
    exec(block("py"), names := {})
    assert -0.2 > names["model"].params["advert[T.plain]"] == effect


def test_the_model_in_r_finds_the_same(study, effect):
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(lme4)"], check=False).returncode:
        pytest.skip("R with lme4 is not installed: on Debian, run `apt-get install r-cran-lme4`")
    (study / "model.R").write_text(block("r") + 'cat("\\n", fixef(model)[["advertplain"]])\n')
    run = subprocess.run(["Rscript", "model.R"], cwd=study, capture_output=True, text=True, check=True)
    assert float(run.stdout.split()[-1]) == effect
