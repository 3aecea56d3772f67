"""Reuse, and what may and may not be replaced."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from seqfer import SeqferError, analyze_study
from seqfer.study.locks import locked
from seqfer.study.settings import checked_settings
from seqfer.study.single import analyze_single
from seqfer.support.workers import Workers

PLAIN = ["x.episodes.csv", "x.run.json", "x.timeline.csv"]


def run(video, output="out", **options):
    return analyze_single(Path(video), Path(output), checked_settings(Workers(), **options), Workers())[1]


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def test_results_are_reused_until_the_input_or_a_setting_changes(put):
    video = put("smile", "x.mp4")
    assert not run(video).reused
    assert list(contents()) == PLAIN
    assert json.loads(contents()["x.run.json"])["version"] == 2
    video.touch()
    assert run(video).reused
    assert not run(video, neutral="0:0.5").reused
    assert run(video, neutral=(0, 0.5)).reused
    assert run(video, gaze=True, neutral="0:0.5").replaced == "results made with another choice of --gaze"


def test_the_results_of_a_video_that_was_overwritten_stay_until_forced(put):
    run(video := put("smile", "x.mp4"), formats=["report"])
    before = contents()
    put("other", "x.mp4")
    with pytest.raises(SeqferError, match=r"different video.*--force"):
        run(video)
    assert contents() == before
    assert run(video, force=True).replaced == "the results of a different video"
    assert contents()["x.report.html"] != before["x.report.html"]


def test_other_contents_of_the_same_size_and_date_are_noticed(put):
    video = put("smile", "x.mp4")
    run(video)
    stat = video.stat()
    video.write_bytes(video.read_bytes().replace(b"x264 - core", b"x264 - CORE"))
    os.utime(video, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    with pytest.raises(SeqferError, match="different video"):
        run(video)


def test_a_moved_video_keeps_its_results(put):
    run(put("smile", "a/x.mp4"))
    Path("a").rename("b")
    assert run("b/x.mp4").reused


@pytest.mark.parametrize("name", PLAIN)
def test_a_foreign_file_is_only_replaced_by_force(put, name):
    video = put("smile", "x.mp4")
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    with pytest.raises(SeqferError, match=f"{name} was.* not written by.*--force"):
        run(video)
    assert contents() == {name: b"mine"}
    run(video, force=True)
    assert run(video).reused


@pytest.mark.parametrize("name", ["x.timeline.csv", "x.run.json"])
def test_an_edited_file_is_only_replaced_by_force(put, name):
    run(video := put("smile", "x.mp4"))
    original = contents()
    Path("out", name).write_bytes(original[name].replace(b"happiness", b"joy"))
    edited = contents()
    with pytest.raises(SeqferError, match=f"{name} was edited"):
        run(video)
    assert contents() == edited
    run(video, force=True)
    assert contents() == original


@pytest.mark.parametrize(("clip", "name"), [("other", "b/x.mp4"), ("smile", "a/x.mov")])
def test_another_videos_results_stay(put, clip, name):
    run(put("smile", "a/x.mp4"))
    before = contents()
    with pytest.raises(SeqferError, match="belongs to another video"):
        run(put(clip, name))
    assert contents() == before


def test_an_export_stays_while_it_is_current_and_is_made_again_when_it_is_not(put):
    run(video := put("smile", "x.mp4"), formats=["elan"])
    assert run(video).reused
    assert not run(video, formats=["landmarks"]).reused
    assert run(video, formats=["elan", "landmarks"]).reused
    Path("out/x.landmarks.csv").unlink()
    outcome = run(video, neutral="0:0.5")
    assert (outcome.replaced, outcome.formats) == ("results made with another neutral face", ("elan",))
    assert list(contents()) == ["x.eaf", *PLAIN]


def test_an_annotated_export_is_not_lost_to_new_settings(put):
    run(video := put("smile", "x.mp4"), formats=["elan"])
    Path("out/x.eaf").write_text("an afternoon's work")
    assert run(video).reused
    assert run(video, formats=["elan"]).reused
    with pytest.raises(SeqferError, match=r"x\.eaf was edited"):
        run(video, neutral="0:0.5")
    assert contents()["x.eaf"] == b"an afternoon's work"


def test_a_full_disk_leaves_the_old_results_whole(put, monkeypatch):
    run(video := put("smile", "x.mp4"))
    before = contents()

    def fill_up(table, path):
        path.write_text("frame,ti")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("seqfer.study.job.write_csv", fill_up)
    with pytest.raises(SeqferError, match="cannot be written: No space left"):
        run(video, neutral="0:0.5")
    assert contents() == before


@pytest.mark.parametrize("name", [*PLAIN, "x.eaf"])
def test_a_locked_file_is_named_and_nothing_is_lost(put, monkeypatch, name):
    run(video := put("smile", "x.mp4"), formats=["elan"])
    before, replace = contents(), Path.replace

    def as_windows_does(source, target):
        if name in (source.name, target.name):
            raise PermissionError(errno.EACCES, "in use by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_windows_does)
    with pytest.raises(SeqferError, match=f"{name} cannot be replaced.*close it"):
        run(video, neutral="0:0.5")
    assert contents() == before


def test_a_kill_between_any_two_renames_needs_no_force(put, monkeypatch):
    run(video := put("smile", "x.mp4"), "old", formats=["elan"])
    replace, copies = Path.replace, []

    def watched(source, target):
        copies.append(shutil.copytree("old", f"out{len(copies)}"))
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", watched)
        run(video, "old", neutral="0:0.5")
    assert len(copies) == 9
    for output in copies:
        run(video, output, neutral="0:0.5", formats=["elan"])
        assert list(contents(output)) == ["x.eaf", *PLAIN]
        assert contents(output)["x.run.json"].count(b"stretch") == 1


def test_a_second_run_of_the_same_video_or_beside_a_study_is_refused(put, monkeypatch):
    monkeypatch.setattr("seqfer.study.locks._WAIT_SECONDS", 0.01)
    video, other = put("smile", "x.mp4"), put("other", "y.mp4")
    with locked(Path("out/x.run.json")):
        assert not run(other).problem
        with pytest.raises(SeqferError, match="another seqfer run"):
            run(video)
        with pytest.raises(SeqferError, match="another seqfer run"):
            analyze_study(video, other, output="out")
    with locked(Path("out/study.json")), pytest.raises(SeqferError, match="another seqfer run"):
        run(video)


def test_an_unwritable_output_is_found_before_the_work(put, monkeypatch):
    monkeypatch.setattr("seqfer.analysis.analyze", None)
    Path("file").touch()
    with pytest.raises(SeqferError, match="the folder file/out cannot be written"):
        run(put("smile", "x.mp4"), "file/out")
