import itertools
import re

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from video.encoding import RATE, encode, resized

import seqfer
from seqfer.support.errors import SeqferError
from seqfer.video import decoding
from seqfer.video.damage import Damage
from seqfer.video.reader import Video

FRAMES = 72
GROUPS = {"bf": "2", "g": "12"}
FILES = {
    "index first.mp4": {"options": GROUPS, "muxer": {"movflags": "faststart"}, "sound": 3},
    "fragments.mp4": {"options": GROUPS, "muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "a.mkv": {"options": GROUPS, "muxer": {"cluster_time_limit": "400"}, "sound": 3},
    "browser.webm": {"codec": "libvpx", "options": {"g": "12"}, "muxer": {"live": "1"}},
    "a.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "a.flv": {"options": GROUPS},
    "a.wmv": {"codec": "wmv2"},
    "a.mts": {"options": GROUPS, "sound": 3},
    "a.gif": {"codec": "gif", "pixels": "rgb8"},
}


@pytest.fixture(scope="module", autouse=True, params=[True, False], ids=["threads", "one thread"])
def decoder_threads(request):
    """Errors come out differently from a decoder with threads, and the machine decides whether it has them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "_gains_from_threads", lambda _: request.param)
        yield


@pytest.fixture(scope="module")
def clip(sample_pictures):
    return resized(sample_pictures[300 : 300 + FRAMES], 320, 180)


@pytest.fixture(scope="module")
def whole(clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return {name: encode(folder / name, clip, **how).read_bytes() for name, how in FILES.items()}


def read(path, data):
    path.write_bytes(data)
    video = Video(path)
    return np.array([frame.time for frame in video]), video.damage


def seconds_in(line):
    return [float(number) for number in re.findall(r"([\d.]+) s\b", line)]


def holed(data):
    middle, tenth = len(data) // 2, len(data) // 10
    return data[:middle] + bytes(tenth) + data[middle + tenth :]


@pytest.mark.parametrize("name", FILES)
def test_a_whole_file_raises_no_alarm(name, whole, tmp_path):
    times, damage = read(tmp_path / name, whole[name])
    assert (len(times), damage) == (FRAMES, [])


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_a_cut_file_keeps_its_start(name, filled, whole, tmp_path, capfd):
    kept = whole[name][: len(whole[name]) // 2 + 7]
    times, damage = read(tmp_path / name, kept.ljust(len(whole[name]), b"\0") if filled else kept)
    assert 1 < times[-1] < 2
    assert damage == [f"cut short after {times[-1]:.2f} s"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", [name for name in FILES if name not in ("a.gif", "fragments.mp4")])
def test_frames_after_a_hole_keep_their_times(name, whole, tmp_path):
    times, (line,) = read(tmp_path / name, holed(whole[name]))
    assert len(times) > FRAMES * 0.7
    assert times[-1] == pytest.approx((FRAMES - 1) / RATE, abs=0.002)
    start, end = seconds_in(line)
    widest = np.diff(times).argmax()
    assert 1 < start <= times[widest] + 0.01 < times[widest + 1] - 0.01 <= end < 2.6


@pytest.mark.parametrize("name", ["a.gif", "fragments.mp4"])
def test_a_hole_that_ends_the_reading_is_reported(name, whole, tmp_path):
    times, damage = read(tmp_path / name, holed(whole[name]))
    assert damage == [f"cut short after {times[-1]:.2f} s"]


def test_threads_lose_no_frame_before_a_cut(whole, tmp_path):
    data, path = whole["index first.mp4"], tmp_path / "cut.mp4"
    times, _ = read(path, data[: len(data) // 2])
    with av.open(path) as container:
        intact = sum(packet.size > 0 and not packet.is_corrupt for packet in container.demux(video=0))
    assert len(times) >= intact


@pytest.mark.parametrize("name", ["a.mkv", "a.flv", "a.wmv", "a.avi", "a.mts"])
def test_pauses_in_a_recording_are_not_damage(name, clip, tmp_path):
    stamps = [number + number // 10 * 40 for number in range(30)]
    video = Video(encode(tmp_path / name, clip[:30], "wmv2" if "wmv" in name else "libx264", stamps=stamps, sound=6))
    np.testing.assert_allclose(np.diff([frame.time for frame in video])[1:], np.diff(stamps)[1:] / RATE, atol=0.002)
    assert video.damage == []


def test_the_run_file_says_where(whole, tmp_path):
    path = tmp_path / "holed.mkv"
    path.write_bytes(holed(whole["a.mkv"]))
    result = seqfer.analyze(path)
    assert result.run["input"]["damage"][0].startswith("damaged from 1.")
    assert result.timeline["expression"].iloc[[0, -1]].tolist() == ["happiness"] * 2
    assert len(list(result.footage)) == result.run["input"]["frames"]
    assert result.footage.damage == result.run["input"]["damage"]


def test_an_mp4_that_lost_its_index_says_so(clip, tmp_path):
    data = encode(tmp_path / "whole.mp4", clip).read_bytes()
    with pytest.raises(SeqferError, match="cut short"):
        read(tmp_path / "cut.mp4", data[: len(data) // 2])


def test_the_report_is_bounded():
    damage = Damage()
    for second in range(0, 9000, 3):
        damage.note(second, second + 1)
    assert len(damage.lines()) == 21
    assert seconds_in(damage.lines()[-1]) == [60, 8998]


@given(st.sampled_from(list(FILES)), st.floats(0, 1), st.binary(min_size=1, max_size=300), st.booleans())
def test_any_damage_gives_frames_or_one_line(whole, tmp_path_factory, name, share, junk, cut):
    data, place = whole[name], int(len(whole[name]) * share**3)
    broken = data[:place] + junk + (b"" if cut else data[place + len(junk) :])
    try:
        times, _ = read(tmp_path_factory.getbasetemp() / name, broken)
    except SeqferError as error:
        assert "\n" not in str(error)
    else:
        assert times[0] == 0
        assert all(earlier < later for earlier, later in itertools.pairwise(times))
