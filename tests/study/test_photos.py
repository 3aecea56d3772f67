from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import seqfer
from seqfer import SeqferError, analyze_photos
from seqfer.support.workers import Died

pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.fixture(autouse=True)
def _photos(tmp_path, monkeypatch, sample_pictures):
    monkeypatch.chdir(tmp_path)
    Path("p/sub").mkdir(parents=True)
    for name, picture in [
        ("=1.png", sample_pictures[320]),
        ("sub/2.png", sample_pictures[30]),
        ("wall.png", sample_pictures[0] * 0),
    ]:
        cv2.imwrite(f"p/{name}", picture[:, :, ::-1])


def test_each_face_has_a_row_and_so_has_a_photo_without_one_or_a_broken_one():
    Path("p/broken.jpg").write_text("no photo")
    done = analyze_photos("p", output="out")
    table = pd.read_csv(done.file, index_col="photo")
    assert list(table.index) == ["'=1.png", "broken.jpg", "sub/2.png", "wall.png"]
    assert (table["status"]["wall.png"], [table["problem"]["broken.jpg"]]) == ("no_face", done.problems)
    alone = seqfer.analyze("p/=1.png").timeline.iloc[0]
    assert table.iloc[0].dropna().to_dict() == alone[table.columns[:-2]].dropna().to_dict()
    assert {"time", "speaking", "episode"}.isdisjoint(table)
    assert sorted(path.name for path in Path("out").iterdir()) == ["photos.csv", "photos.json"]


@pytest.mark.parametrize("calibrated", [False, True])
def test_photos_that_are_read_together_give_what_each_gives_alone(sample_pictures, calibrated):
    cv2.imwrite("p/pair.png", np.hstack([sample_pictures[400], sample_pictures[10]])[:, :, ::-1])
    if calibrated:
        seqfer.calibrate("p/sub/2.png", output="face.npz", span=(0, 1))
    options = {"gaze": True, "neutral": "face.npz" if calibrated else None}
    table = pd.read_csv(analyze_photos("p", output="out", **options).file, index_col="photo")
    for name, faces in ("pair.png", 2), ("sub/2.png", 1):
        alone = seqfer.analyze(f"p/{name}", **options).timeline
        assert len(alone) == faces
        for (_, row), (_, own) in zip(table.loc[[name]].iterrows(), alone.iterrows(), strict=True):
            assert row.dropna().to_dict() == pytest.approx(own[table.columns[:-2]].dropna().to_dict(), abs=0.003)


def test_a_folder_without_any_face_gives_its_table():
    Path("p/=1.png").unlink()
    Path("p/sub/2.png").unlink()
    assert pd.read_csv(analyze_photos("p", output="out").file)["status"].tolist() == ["no_face"]


def test_a_photo_cannot_be_its_own_neutral_stretch():
    with pytest.raises(SeqferError, match="a photo has no neutral stretch"):
        analyze_photos("p", output="out", neutral="0:3")
    with pytest.raises(SeqferError, match="a photo has no neutral stretch"):
        seqfer.analyze("p/=1.png", neutral="0:3")


@pytest.mark.parametrize("folder", ["p", "p/sub"])
def test_a_photo_that_failed_can_be_repaired(folder):
    whole = Path("p/sub/2.png").read_bytes()
    Path("p/sub/2.png").write_bytes(b"")
    assert len(analyze_photos(folder, output="out").problems) == 1
    Path("p/sub/2.png").write_bytes(whole)
    assert analyze_photos(folder, output="out").problems == []


def test_every_ending_of_a_jpeg_is_found(sample_pictures):
    for ending in "jfif", "JPE":
        Path(f"p/sub/3.{ending}").write_bytes(cv2.imencode(".jpg", sample_pictures[320])[1])
    assert pd.read_csv(analyze_photos("p/sub", output="out").file)["status"].tolist() == ["ok"] * 3


def test_a_stopped_run_goes_on_and_a_finished_one_is_reused(monkeypatch):
    def interrupt(what, done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr("seqfer.study.photos._PHOTOS_AT_ONCE", 2)
    with pytest.raises(KeyboardInterrupt):
        analyze_photos("p", output="out", progress=interrupt)
    assert analyze_photos("p", output="out").reused == 2
    first = Path("out/photos.csv").read_bytes()
    assert analyze_photos("p", output="out").reused == 3
    assert Path("out/photos.csv").read_bytes() == first
    Path("p/wall.png").replace("p/=1.png")
    with pytest.raises(SeqferError, match=r"a different =1\.png"):
        analyze_photos("p", output="out")
    assert analyze_photos("p", output="out", force=True).reused == 1


def test_a_photo_that_kills_its_worker_takes_no_other_with_it(monkeypatch):
    def run(_, work, batches):
        return ((batch, Died() if "sub/2.png" in dict(batch) else work(batch)) for batch in batches)

    monkeypatch.setattr("seqfer.support.workers.Workers.run", run)
    assert analyze_photos("p", output="out").problems == [f"sub/2.png: {Died.reason}"]


def test_photos_beside_videos_are_counted(put):
    put("smile", "p/x.mp4")
    assert seqfer.analyze_study("p", output="out").notes == ["photos beside the videos were left out: 3"]
