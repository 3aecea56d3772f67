from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from output.invented import invented, with_picture
from video.encoding import encode, resized, spliced

import seqfer
from seqfer.export.overlay.canvas import Canvas
from seqfer.export.overlay.lettering import can_write, label
from seqfer.export.overlay.movie import _encoded_size
from seqfer.export.palette import colours, rgb
from seqfer.video.conversion import picture_of
from seqfer.video.reader import Video


@pytest.fixture(scope="module")
def small(sample_pictures):
    return resized(sample_pictures[300:312], 192, 108)


def overlay_of(video):
    return seqfer.analyze(video, keep_landmarks=True).write("overlay", video.with_name("overlay.mp4"))


def shown(path):
    return [frame.picture.whole(frame.picture.width, frame.picture.height).astype(int) for frame in Video(path)]


def beep_time(path):
    """Seconds from the first picture to where the sound gets loud."""
    with av.open(path) as container:
        for frame in container.decode(audio=0):
            samples = av.AudioResampler("fltp", "mono").resample(frame)[0].to_ndarray()[0]
            if (loud := np.flatnonzero(np.abs(samples) > 0.2)).size:
                return frame.time + loud[0] / frame.rate - Video(path).start


def test_a_picture_has_no_points_and_no_lane(tmp_path):
    video = encode(tmp_path / "grey.mp4", [np.full((360, 640, 3), 90, np.uint8)] * 40, rate=10)
    result = replace(with_picture(invented(["neutral", "happiness"], 40, hold=10), 2), footage=Video(video))
    picture = shown(result.write("overlay", tmp_path / "a.mp4"))[25]
    x, y = result.landmarks[2].points[15].astype(int).T
    assert np.allclose(picture[y, x], 90, atol=10)
    assert np.allclose(picture[342], 90, atol=10)


def test_a_huge_photo_is_scaled_down_to_what_a_video_can_hold():
    assert _encoded_size(641, 360) == (642, 360)
    assert _encoded_size(16_320, 12_240) == (6870, 5152)
    assert _encoded_size(32_000, 2) == (8192, 2)


def test_points_labels_and_strip_are_drawn_where_they_belong(tmp_path):
    video = encode(tmp_path / "grey.mp4", [np.full((360, 640, 3), 90, np.uint8)] * 40, rate=10)
    result = replace(invented(["neutral", "happiness"], 40, hold=10), footage=Video(video))
    pictures, palette = shown(result.write("overlay", tmp_path / "a.mp4")), colours(["neutral", "happiness"])
    for face, row, name in ((1, 25, "neutral"), (2, 15, "happiness")):
        x, y = result.landmarks[face].points[row].astype(int).T
        assert np.median(pictures[25][y, x].mean(axis=1)) > 170
        above = pictures[25][y.min() - 28 : y.min() - 14, x.min() + 2 : x.min() + 60]
        assert np.allclose(np.median(above, axis=(0, 1)), rgb(palette[name]), atol=25)
    assert np.allclose(pictures[25][355, 400 + 40], rgb(palette["happiness"]), atol=20)
    assert pictures[25][355, 400].mean() > 210, "the playhead"
    assert pictures[25][355, 80].max() < 45, "face 2 comes late"
    assert np.allclose(pictures[39][:330], 90, atol=8), "both faces have gone"


def test_uneven_timing_is_kept(small, tmp_path):
    video = encode(tmp_path / "a.mkv", small, stamps=[5, 6, 7, 10, 11, 30, 31, 33, 34, 35, 36, 37])
    overlay = Video(overlay_of(video))
    assert [frame.time for frame in overlay] == pytest.approx([frame.time for frame in Video(video)], abs=1e-4)
    assert overlay.duration == pytest.approx(33 / 24, abs=0.01)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac"), ("a.mov", "pcm_s16le"), ("a.ts", "aac"), ("a.ts", "mp2")]
)
def test_sound_stays_in_step_when_it_starts_before_the_picture(small, tmp_path, name, codec):
    def add_beep(container, _):
        stream = container.add_stream(codec, 44100, layout="mono")
        wave = np.sin(np.arange(44100) / 10, dtype=np.float32) * (np.arange(44100) > 30000) * np.float32(0.8)
        frame = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
        frame.rate, frame.pts, frame.time_base = 44100, 0, Fraction(1, 44100)
        return stream.encode(frame) + stream.encode()

    video = encode(tmp_path / name, small, stamps=range(12, 24), prepare=add_beep)
    overlay = overlay_of(video)
    assert beep_time(overlay) == pytest.approx(beep_time(video), abs=0.005)
    assert Video(overlay).start == 0
    with av.open(overlay) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]


def turned(degrees, **mirror):
    return {"prepare": lambda _, stream: stream.set_display_rotation(degrees, **mirror)}


@pytest.mark.parametrize(
    "how",
    [
        turned(90),
        turned(180),
        turned(270),
        turned(90, hflip=True),
        {"pixels": "yuv420p10le"},
        {"pixels": "yuv444p"},
        {"codec": "mjpeg", "pixels": "yuvj422p"},
        {"codec": "png", "pixels": "gray"},
        {"prepare": lambda _, stream: setattr(stream.codec_context, "sample_aspect_ratio", Fraction(4, 3))},
        "resized on the way",
    ],
)
def test_the_canvas_shows_what_a_player_shows(small, tmp_path, how):
    if isinstance(how, dict):
        video = encode(tmp_path / "a.mov", small[:1], **how)
    else:
        video = spliced(tmp_path / "a.ts", "libx264", small[:3], resized(small[:3], 100, 100))
    *_, (_, _, picture) = Video(video)
    size = picture.width, picture.height
    assert np.abs(picture_of(Canvas(picture, *size).frame).whole(*size).astype(int) - picture.whole(*size)).mean() < 2


def test_a_still_of_an_odd_size_becomes_one_frame(sample_pictures, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), sample_pictures[300][:359, :639, ::-1])
    (picture,) = shown(overlay_of(tmp_path / "a.png"))
    assert picture.shape == (360, 640, 3)
    assert np.abs(picture[:300, :200] - sample_pictures[300][:300, :200]).mean() < 4


def test_a_video_that_changed_or_never_was_is_refused(small, tmp_path):
    result = seqfer.analyze(encode(tmp_path / "a.mp4", small), keep_landmarks=True)
    encode(tmp_path / "a.mp4", small[:5])
    with pytest.raises(seqfer.SeqferError, match="has changed"):
        result.write("overlay", tmp_path / "b.mp4")
    with pytest.raises(seqfer.SeqferError, match="needs a video"):
        replace(result, footage=None).write("overlay", tmp_path / "b.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_labels_in_other_scripts_are_not_question_marks():
    if not can_write("χαρά"):
        pytest.skip("no installed font has Greek letters")
    assert not np.array_equal(label("χαρά", "#000000", 20)[0], label("????", "#000000", 20)[0])
