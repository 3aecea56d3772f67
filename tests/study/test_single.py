"""Reuse, and what may and may not be replaced."""

import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import pytest

from seqfer import SeqferError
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
    assert json.loads(contents()["x.run.json"])["version"] == 1
    video.touch()
    assert run(video).reused
    assert not run(video, neutral="0:0.5").reused
    assert run(video, neutral=(0, 0.5)).reused
    put("other", "x.mp4")
    assert not run(video, neutral="0:0.5").reused


def test_other_contents_of_the_same_size_and_date_are_noticed(put):
    video = put("smile", "x.mp4")
    run(video)
    stat = video.stat()
    video.write_bytes(video.read_bytes().replace(b"x264 - core", b"x264 - CORE"))
    os.utime(video, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert not run(video).reused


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


def test_an_export_stays_while_it_is_current_and_goes_when_it_is_not(put):
    run(video := put("smile", "x.mp4"), formats=["elan"])
    assert run(video).reused
    assert not run(video, formats=["landmarks"]).reused
    assert run(video, formats=["elan", "landmarks"]).reused
    run(video, neutral="0:0.5")
    assert list(contents()) == PLAIN


def test_an_annotated_export_is_not_lost_to_new_settings(put):
    run(video := put("smile", "x.mp4"), formats=["elan"])
    Path("out/x.eaf").write_text("an afternoon's work")
    assert run(video).reused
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


def test_an_interruption_between_any_two_renames_needs_no_force(put, monkeypatch):
    run(video := put("smile", "x.mp4"), "clean", neutral="0:0.5")
    run(video, "old", formats=["elan"])
    replace = Path.replace
    for fatal in range(4):
        shutil.copytree("old", output := f"out{fatal}")
        calls = itertools.count()

        def interrupted(source, target, fatal=fatal, calls=calls):
            if next(calls) == fatal:
                raise KeyboardInterrupt
            return replace(source, target)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "replace", interrupted)
            run(video, output, neutral="0:0.5")
        assert "x.run.json" not in contents(output) or contents(output) == contents("old")
        run(video, output, neutral="0:0.5")
        assert contents(output) == contents("clean")


def test_an_unwritable_output_is_found_before_the_work(put, monkeypatch):
    monkeypatch.setattr("seqfer.analysis.analyze", None)
    Path("file").touch()
    with pytest.raises(SeqferError, match="the folder file/out cannot be written"):
        run(put("smile", "x.mp4"), "file/out")
