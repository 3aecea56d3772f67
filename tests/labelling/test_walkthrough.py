"""Follows docs/labelling.md, with raters who answer as the page would."""

import re
import shlex
import signal
from pathlib import Path

import pandas as pd
from making import write_video
from seqfer.cli.main import app
from typer.testing import CliRunner

from seqfer.labelling.face_list import FaceList
from seqfer.support.server import LocalServer

PAGE = Path(__file__).parents[2] / "docs" / "labelling.md"


def test_from_a_folder_of_videos_to_a_model(tmp_path, sample_pictures, monkeypatch, ask):
    # The four "people" are one woman: this is for plumbing, not accuracy.
    for index in range(4):
        for name, first in (("interview", 280), ("story", 16)):
            pictures = [each[::2, ::2].copy() for each in sample_pictures[first + 8 * index :][:8:2]]
            write_video(tmp_path / f"study/p0{index + 1}/{name}.mp4", pictures, rate=8)
    monkeypatch.chdir(tmp_path)
    serve = LocalServer.__enter__

    def rate_and_stop(server):
        paths = {face.key: face.path for face in FaceList.of(Path("study")).faces()}
        state = ask(f"{serve(server).url}state")
        while key := state["face"]:
            tick, mouth = ("happiness", "corners_up") if "interview" in paths[key] else ("sadness", "corners_down")
            answer = {"ticks": [tick], "confidence": 4, "parts": {"head": "frontal", "mouth": mouth}}
            state = ask(f"{server.url}answer?face={key}", answer)
        monkeypatch.setattr("seqfer.cli.label.sleep", lambda _: signal.raise_signal(signal.SIGINT))
        return server

    monkeypatch.setattr(LocalServer, "__enter__", rate_and_stop)
    lines = re.findall("^seqfer (.*)", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert [line.split()[0] for line in lines] == [*["label"] * 3, "merge-labels", "train", "evaluate", "analyze"]
    for line in lines:
        words = [str(each) for word in shlex.split(line) for each in (Path().glob(word) if "*" in word else [word])]
        run = CliRunner().invoke(app, words, catch_exceptions=False)
        assert run.exit_code == 0, (line, run.output)

    labels = pd.read_csv("labels.csv")
    assert labels["label"].tolist() == ["happiness", "sadness"] * 4
    assert labels["subject"].nunique() == 4
    assert set(pd.read_csv("results/interview.timeline.csv")["expression"]) == {"happiness"}

    monkeypatch.setattr("builtins.input", lambda _: "")
    exec(
        re.search("^import seqfer.*?(?=^```)", PAGE.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)[0],
        names := {},
    )
    assert names["merge"].labels["raters"].tolist() == [2] * 8
