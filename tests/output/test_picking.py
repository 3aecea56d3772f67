import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from video.encoding import encode, resized, spliced

from seqfer.report.picking import picked
from seqfer.video.reader import Video
from seqfer.video.stills import open_footage

REORDERED = {"preset": "veryfast", "g": "12", "x264-params": "open-gop=1:b-adapt=0:scenecut=0"}
KINDS = {
    "reordered.mp4": {"options": REORDERED},
    "reordered.mkv": {"options": REORDERED},
    "reordered.ts": {"options": REORDERED},
    "reordered.avi": {"options": REORDERED},
    "bare.h264": {"options": REORDERED},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "hevc.mp4": {"codec": "libx265", "options": {"g": "12"}},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "repeated.mkv": {"stamps": [number // 2 * 2 for number in range(40)]},
    "turned.mp4": {"prepare": lambda _, stream: stream.set_display_rotation(90)},
}


@pytest.fixture(scope="module", params=[*KINDS, "spliced.ts", "folder", "folder with a bad image"])
def reading(request, tmp_path_factory, sample_pictures):
    path, pictures = tmp_path_factory.mktemp("picking") / request.param, resized(sample_pictures[:400:10], 128, 72)
    if request.param in KINDS:
        footage = Video(encode(path, pictures, **KINDS[request.param]))
    elif path.suffix:
        footage = Video(spliced(path, "libx264", pictures[:20], resized(pictures[20:], 64, 64)))
    else:
        path.mkdir()
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(path / f"{number}.jpg"), picture)
        if "bad" in request.param:
            (path / "7b.jpg").write_text("no image")
        footage = open_footage(path, 10)
    frames = list(footage)
    return footage, np.round([frame.time for frame in frames], 6), [frame.picture.whole(64, 36) for frame in frames]


@settings(max_examples=12)
@given(numbers=st.sets(st.integers(0, 39), max_size=5))
def test_picked_frames_are_those_that_reading_everything_gives(reading, numbers):
    footage, times, pictures = reading
    found = list(picked(footage, times, numbers))
    assert sorted(number for number, _ in found) == sorted(numbers)
    for number, picture in found:
        assert np.array_equal(picture.whole(64, 36), pictures[number]), number
