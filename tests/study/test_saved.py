import shutil
from pathlib import Path

import pandas as pd
import pytest
from saving import cells, face, save, table

from seqfer import SeqferError, analyze, analyze_photos, analyze_study, load_result, summarize
from seqfer.results.token import faces_token

STORED = Path(__file__).parents[1] / "stored"


def assert_same(loaded, fresh):
    pd.testing.assert_frame_equal(loaded.timeline, fresh.timeline, check_exact=True)
    pd.testing.assert_frame_equal(loaded.episodes, fresh.episodes, check_exact=True)
    assert (loaded.run, faces_token(loaded)) == (fresh.run, faces_token(fresh))


@pytest.mark.usefixtures("in_this_process")
def test_a_result_loads_as_it_was_analysed_with_the_video_gone(put):
    fresh = analyze(video := put("pair", "x.mp4"), gaze=True)
    analyze_study(video, output="out", gaze=True)
    video.unlink()
    assert_same(loaded := load_result("out/x.run.json"), fresh)
    assert loaded.write("report", "again.html").stat().st_size


@pytest.mark.parametrize("faces", [[], [face((2, 9), episodes=[(3, 4, "=1"), (4, 5, "None"), (6, 7, "007")])]])
def test_awkward_classes_and_empty_columns_keep_their_text_and_types(tmp_path, faces):
    fresh = save(tmp_path, "v.mp4", *faces, classes=["True", "=1", "None", "007"])
    assert_same(load_result(tmp_path / "v.run.json"), fresh)


@pytest.mark.parametrize("version", [1, 2])
def test_every_version_of_the_run_file_opens_whole(version):
    result = load_result(STORED / f"run-v{version}/drawn.run.json")
    for name in ("timeline", "episodes"):
        written = (STORED / f"run-v{version}/drawn.{name}.csv").read_text(encoding="utf-8")
        assert getattr(result, name).to_csv(index=False, lineterminator="\n") == written
    assert result.timeline.dtypes[["face", "status", "speaking"]].tolist() == ["Int64", object, "boolean"]
    assert result.run["input"]["damaged_seconds"] == [[0.75, pytest.approx(1.12, abs=0.006)]]


def test_version_1_is_summed_up_as_it_was_with_the_new_measures_empty(tmp_path):
    shutil.copytree(STORED / "run-v1", tmp_path / "out")
    with pytest.raises(SeqferError, match=r"sheet\.csv, which is not found"):
        summarize(tmp_path / "out")
    table(tmp_path / "sheet.csv", "video,participant,group\ndrawn.mkv,P1,a")
    done = summarize(tmp_path / "out")
    then = pd.read_csv(STORED / "run-v1/summary.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/summary.csv").iloc[:, : then.shape[1]], then)
    assert cells(done.measures.query("measure == 'smile'"), "mean", "seconds_used") == [[None, None]]
    assert "seqfer 0.2.0" in done.methods
    assert "its default model" in done.methods


def test_a_pause_in_version_1_is_not_time_seen(tmp_path):
    save(tmp_path, "v.mp4", face(episodes=[(1, 602, "happiness")]), times=[0, 1, 2, 600, 601])
    table(tmp_path / "v.run.json", (tmp_path / "v.run.json").read_text().replace('"version": 2', '"version": 1'))
    done = summarize(tmp_path)
    [[seen, damage]] = cells(done.summary, "seconds_seen", "damage")
    assert (seen, "pause" in damage) == (5, True)
    assert cells(done.episodes, "start", "end") == [[1, 2], [600, 601]]


def test_version_2_keeps_its_sheet_and_corrections(tmp_path):
    done = summarize(shutil.copytree(STORED / "run-v2", tmp_path / "out"))
    assert cells(done.summary, "participant", "group", "seconds_corrected") == [["P1", "a", 0.5]]


@pytest.mark.usefixtures("in_this_process")
def test_the_table_of_photos_is_recognised_as_seqfers_own(tmp_path):
    folder = shutil.copytree(STORED / "photos-v1", tmp_path / "out")
    assert analyze_photos(folder, output=folder).count == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("v.run.json", "[]", "is not a run file"),
        ("v.run.json", '{"format": "seqfer run", "version": 99}', "newer seqfer"),
        ("v.timeline.csv", "frame;time\n0;0", "is not as seqfer wrote it"),
        ("v.timeline.csv", "", "is not as seqfer wrote it"),
        ("v.timeline.csv", "frame,time,face,status,expression,episode,x,y,width\n", "was edited"),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, text, cause):
    save(tmp_path, "v.mp4", face())
    table(tmp_path / name, text)
    with pytest.raises(SeqferError, match=f"{name} .*{cause}"):
        load_result(tmp_path / "v.run.json")
