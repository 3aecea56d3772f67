import base64
import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from output.invented import invented
from video.encoding import encode, resized, spliced

from seqfer.export.jpeg import shrunk
from seqfer.export.lanes import Lanes
from seqfer.report import album, pictures
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

KINDS = {
    "plain.mp4": ((192, 108), {}),
    "large.mp4": ((2048, 1152), {}),
    "turned.mp4": ((1280, 720), {"prepare": lambda _, stream: stream.set_display_rotation(90)}),
    "deep.mkv": ((192, 108), {"codec": "ffv1", "pixels": "yuv444p10le"}),
}


def filled(path):
    video = album.with_album(Video(path))
    return video, list(video)


@pytest.mark.parametrize("name", [*KINDS, "spliced.ts"])
def test_kept_pictures_look_as_the_frames_do(sample_pictures, tmp_path, name):
    some = sample_pictures[100:400:100]
    if name in KINDS:
        encode(tmp_path / name, resized(some, *KINDS[name][0]), rate=2, **KINDS[name][1])
    else:
        spliced(tmp_path / name, "libx264", resized(some, 192, 108), resized(some, 128, 128))
    video, frames = filled(tmp_path / name)
    assert {0, len(frames) - 1} <= set(video.album.frames)
    for number in video.album.frames:
        kept, whole = (shrunk(each, 160) for each in (video.album.picture(number), frames[number].picture))
        assert cv2.PSNR(kept, whole) > 32


def test_a_full_album_thins_out_evenly(monkeypatch):
    monkeypatch.setattr(album, "_MOST_BYTES", 20_000)
    kept, picture = album.Album(), Picture.from_array(np.zeros((16, 16), np.uint8))
    for number in range(4000):
        kept.offer(Frame(number, number / 10, picture))
    assert 25 < len(kept.frames) < 70
    assert np.diff([0, *kept.frames, 4000]).max() <= 160
    assert len(pickle.dumps(kept)) < 40_000


@pytest.fixture
def peaked(tmp_path):
    """Each frame's brightness tells its number. Frames 0, 3, 5, 8, 10 and so on are kept."""
    frames = [np.full((360, 640, 3), 6 * number, np.uint8) for number in range(40)]
    video, _ = filled(encode(tmp_path / "a.mp4", frames, rate=10))
    return replace(invented(["neutral", "happiness"], 40, hold=10), footage=video)


@pytest.mark.parametrize(("beside", "status", "shown"), [(0.95, "ok", 15), (0.5, "ok", 14), (0.95, "covered", 14)])
def test_a_kept_frame_stands_in_only_for_an_apex_that_it_is_like(peaked, beside, status, shown):
    timeline, episode = peaked.timeline, peaked.episodes.query("face == 1").index[0]
    timeline["status"] = np.where(timeline["frame"] == 15, status, "ok")
    timeline["intensity"] = timeline["frame"].map({14: 1, 15: beside}).fillna(0.1)
    peaked.episodes.loc[episode, "apex"] = 1.4
    url = pictures.pictures_of(peaked.footage, Lanes(peaked), 640).apexes[peaked.episodes.loc[episode, "episode"]]
    picture = cv2.imdecode(np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert round(picture.mean() / 6) == shown
