import threading
import time
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from seqfer.live import sources
from seqfer.live.inbox import Inbox
from seqfer.live.sources import open_source
from seqfer.support.errors import SeqferError
from seqfer.video.picture import Frame

BLUE = np.full((48, 64, 3), (255, 0, 0), np.uint8)  # as OpenCV orders colours


@pytest.fixture
def plug_in(monkeypatch):
    """Stands in for OpenCV's cameras. Among the pictures, None is a failed read."""

    def plug(pictures, opens=True, patience=0):
        class Capture:
            released = False

            def __init__(self, number):
                Capture.number, self.pictures = number, iter(pictures)

            def isOpened(self):
                return opens

            def read(self):
                pixels = next(self.pictures, None)
                return pixels is not None, pixels

            def release(self):
                Capture.released = True

        monkeypatch.setattr("cv2.VideoCapture", Capture)
        monkeypatch.setattr(sources, "_PATIENCE_SECONDS", patience)
        return Capture

    return plug


def test_a_camera_gives_timed_frames_until_it_is_unplugged(plug_in):
    capture, frames = plug_in([BLUE] * 4), []
    with pytest.raises(SeqferError, match="camera 2 stopped"):
        frames.extend(open_source("2"))
    assert [frame.number for frame in frames] == [0, 1, 2]
    assert 0 == frames[0].time < frames[1].time < frames[2].time
    assert np.allclose(frames[0].picture.whole(64, 48), (0, 0, 255), atol=3)
    assert (capture.number, capture.released) == (2, True)


def test_a_camera_that_stalls_has_lost_that_time(plug_in, monkeypatch):
    plug_in([BLUE] * 6)
    # The clock is read twice for each picture, and the first picture only tries the camera.
    clock = iter(np.repeat([0, 100, 100.04, 100.08, 160.08, 160.12], 2).tolist())
    monkeypatch.setattr(sources, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    camera = open_source("0")
    assert len(list(islice(camera, 5))) == 5
    assert camera.damaged_seconds == [pytest.approx((0.08, 60.08))]
    assert camera.damage == ["damaged from 0.08 s to 60.08 s: a pause in the frames"]


def test_a_camera_may_be_slow_to_wake(plug_in):
    plug_in([None, BLUE, None, BLUE], patience=600)
    assert next(iter(open_source("/dev/video1"))).picture.width == 64


def test_a_missing_or_busy_camera_is_named(plug_in):
    plug_in([], opens=False)
    with pytest.raises(SeqferError, match="no camera 0 was found"):
        open_source("0")
    plug_in([])
    with pytest.raises(SeqferError, match="another program"):
        open_source("0")


@pytest.mark.parametrize(
    ("named", "why"), [("rtsp://camera.invalid/1", "not a URL"), ("nothing.mp4", "does not exist"), ("200", "0 to 99")]
)
def test_other_sources_are_refused(named, why):
    with pytest.raises(SeqferError, match=why):
        open_source(named)


def test_frames_are_never_taken_before_their_time():
    before = time.perf_counter()
    with Inbox([Frame(0, 0, None), Frame(1, 0.2, None)]) as inbox:
        while inbox.take(600).number != 1:
            pass
    assert time.perf_counter() - before >= 0.18


def test_frames_that_nobody_takes_are_dropped_oldest_first():
    all_offered = threading.Event()

    def source():
        yield from (Frame(number, number * 0.03, None) for number in range(8))
        all_offered.set()

    with Inbox(source()) as inbox:
        all_offered.wait()
        assert [frame.number for frame in iter(lambda: inbox.take(600), None)] == [6, 7]
        assert inbox.dropped == 6
        assert inbox.exhausted
