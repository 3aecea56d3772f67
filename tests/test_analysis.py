import json
import re
import socket
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from making import write_video
from PIL import Image

import seqfer

CLASSES = "neutral anger contempt disgust fear happiness sadness surprise".split()


def share(timeline, expression, start=0, end=np.inf):
    return (timeline["expression"][timeline["time"].between(start, end)] == expression).mean()


def test_the_sample_is_sad_and_then_happy(sample_result):
    assert share(sample_result.timeline, "sadness", 1, 6) > 0.5
    assert share(sample_result.timeline, "happiness", 10.5, 19.5) >= 0.9
    assert sample_result.episodes["expression"].tolist() == ["sadness", "happiness"]
    assert sample_result.episodes["end"][0] < 4, "a hand then covers the face"


def documented(page, heading):
    """The names in the first column of the first table under a heading."""
    text = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8")
    table = re.search(r"(?:^\|.*\n)+", text.split(heading)[1], re.MULTILINE)[0]
    return re.findall("`(.+?)`", " ".join(re.findall(r"^\|(.+?)\|", table, re.MULTILINE)))


def test_the_columns_are_those_of_the_docs(smiling_clip):
    result = seqfer.analyze(smiling_clip, gaze=True)
    columns = [re.sub("^p_.*", "p_<class>", name) for name in result.timeline]
    assert list(dict.fromkeys(columns)) == documented("columns.md", "## `video.timeline.csv`")
    assert sorted(result.episodes) == sorted(documented("columns.md", "## `video.episodes.csv`"))


def test_probabilities_verdict_and_confidence_tell_one_story(sample_result):
    timeline = sample_result.timeline
    assert (timeline.filter(regex="^p_").idxmax(axis=1) == "p_" + timeline["expression"]).all()
    smile = timeline.query("expression == 'happiness' and status == 'ok'")
    assert smile["p_happiness"].mean() == pytest.approx(smile["confidence"].mean(), abs=0.08)
    assert timeline.query("status != 'ok'")["confidence"].max() < 0.45
    assert smile["intensity"].max() < 1


def test_every_frame_has_a_row_with_its_true_time(sample_result):
    timeline = sample_result.timeline
    assert timeline["frame"].tolist() == list(range(472))
    np.testing.assert_allclose(timeline["time"], np.arange(472) * 1001 / 24000, atol=1e-6)
    np.testing.assert_allclose(timeline.filter(regex="^p_").sum(axis=1), 1)
    assert timeline[["confidence", "intensity"]].stack().between(0, 1).all()


def test_episodes_and_timeline_tell_the_same(sample_result):
    assert len(sample_result.episodes) > 1
    for episode in sample_result.episodes.itertuples():
        rows = sample_result.timeline.query(f"episode == {episode.episode}")
        assert rows["frame"].tolist() == list(range(episode.start_frame, episode.end_frame + 1))
        assert set(rows["expression"]) == {episode.expression}
        assert rows["phase"].map(["onset", "apex", "offset"].index).is_monotonic_increasing
        assert rows.set_index("time")["phase"][episode.apex] == "apex"


def test_a_clip_that_smiles_throughout_is_happiness(smiling_clip):
    assert share(seqfer.analyze(smiling_clip).timeline, "happiness") == 1


def test_a_frame_without_a_face_has_empty_cells(tmp_path, sample_pictures):
    blank = [np.full_like(sample_pictures[0], 90)] * 20
    timeline = seqfer.analyze(write_video(tmp_path / "gap.mp4", blank + sample_pictures[300:324] + blank)).timeline
    assert timeline["frame"].tolist() == list(range(64))
    faceless = timeline.iloc[np.r_[0:20, 44:64]]
    assert set(faceless["status"]) == {"no_face"}
    assert faceless.drop(columns=["frame", "time", "status"]).isna().all(axis=None)
    assert set(timeline["expression"][33:44]) == {"happiness"}


def test_a_video_without_any_face_keeps_the_columns(tmp_path, sample_result):
    result = seqfer.analyze(write_video(tmp_path / "wall.mp4", [np.full((90, 160, 3), 90, np.uint8)] * 3))
    assert list(result.timeline) == list(sample_result.timeline)
    assert list(result.episodes) == list(sample_result.episodes)
    assert (len(result.timeline), len(result.episodes)) == (3, 0)


def test_the_same_video_gives_the_same_result_without_a_network(smiling_clip, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    first, second = seqfer.analyze(smiling_clip), seqfer.analyze(smiling_clip)
    pd.testing.assert_frame_equal(first.timeline, second.timeline)


def test_no_extra_is_imported(smiling_clip):
    script = "import json, sys, seqfer; seqfer.analyze(sys.argv[1]); print(json.dumps(list(sys.modules)))"
    run = subprocess.run([sys.executable, "-c", script, smiling_clip], capture_output=True, check=True)
    assert not {"torch", "distributed", "mediapipe", "matplotlib"} & set(json.loads(run.stdout))
    assert run.stderr == b""


@pytest.mark.parametrize("change", ["half the frames", "mirrored", "half the size"])
def test_the_reading_survives(tmp_path, sample_pictures, sample_result, change):
    pictures, step = {
        "half the frames": (sample_pictures[::2], 2),
        "mirrored": ([picture[:, ::-1].copy() for picture in sample_pictures], 1),
        "half the size": ([picture[::2, ::2].copy() for picture in sample_pictures], 1),
    }[change]
    timeline = seqfer.analyze(write_video(tmp_path / "changed.mp4", pictures, 24 // step)).timeline
    original = sample_result.timeline[::step].reset_index()
    uncovered = ~original["time"].between(2.5, 9.5)
    assert (timeline["expression"] == original["expression"])[uncovered].mean() >= 0.95


def test_a_signer_is_neutral_but_where_he_smiles(data):
    shown = {clip.stem: seqfer.analyze(clip).timeline["expression"].mode()[0] for clip in data.glob("clips/sign-*.mkv")}
    assert shown.pop("sign-eat") == "happiness"
    assert list(shown.values()) == ["neutral"] * 5


def test_frames_from_any_source_give_what_the_file_gives(sample_pictures, sample_result):
    analysis, buffer = seqfer.Analysis(), np.empty_like(sample_pictures[0])
    for number, picture in enumerate(sample_pictures[300:340]):
        buffer[:] = picture
        analysis.add(buffer, 1000 + number / 24)
    timeline = analysis.finish().timeline
    assert set(timeline["expression"]) == {"happiness"}
    np.testing.assert_allclose(timeline["time"], np.arange(40) / 24, atol=1e-6)
    np.testing.assert_allclose(timeline["x"], sample_result.timeline["x"][300:340], atol=4)


@pytest.mark.parametrize(
    ("pixels", "time", "cause"),
    [
        (np.zeros((9, 9, 4), np.uint8), 1, "RGB"),
        (np.zeros((9, 9)), 1, "8-bit"),
        (np.zeros((9, 9), np.uint8), 0, "later"),
    ],
)
def test_a_wrong_frame_is_named(pixels, time, cause):
    analysis = seqfer.Analysis()
    analysis.add(np.zeros((9, 9), np.uint8), 0)
    with pytest.raises(seqfer.SeqferError, match=cause):
        analysis.add(pixels, time)


@pytest.mark.parametrize(("pixels", "time"), [(None, 0), ("a.png", 0), (np.zeros((9, 9), np.uint8), None)])
def test_what_is_no_frame_or_no_time_is_named(pixels, time):
    with pytest.raises(seqfer.SeqferError, match="must be"):
        seqfer.Analysis().add(pixels, time)


def test_pil_images_and_fractions_are_taken_and_a_pause_is_lost_time(sample_pictures):
    analysis = seqfer.Analysis()
    for number, picture in enumerate(sample_pictures[300:348]):
        analysis.add(Image.fromarray(picture).convert("RGBA"), Fraction(number, 24) + 600 * (number >= 24))
    episodes = analysis.finish().episodes
    assert episodes["expression"].tolist() == ["happiness"] * 2
    assert (episodes["end"] - episodes["start"]).sum() == pytest.approx(2, abs=0.1)


def test_a_neutral_file_for_a_face_that_is_not_there_is_an_error(smiling_clip):
    with pytest.raises(seqfer.SeqferError, match="for the face '7', and there is none; found: 1"):
        seqfer.analyze(smiling_clip, neutral=Path(__file__).parent / "stored/neutral-v1.neutral", neutral_of=7)
