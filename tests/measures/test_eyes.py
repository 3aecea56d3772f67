import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import write_video

import seqfer
from seqfer.measures.eyes import blinks

RATES = st.sampled_from([15, 24, 30, 60, 240])


def count(rate, moments, openness):
    times = np.arange(0, 5, 1 / rate)
    return np.count_nonzero(np.diff(blinks(times, np.interp(times, moments, openness)), prepend=0) > 0)


@given(RATES, st.floats(0.5, 3), st.floats(0.04, 0.2), st.floats(0.7, 1.3))
def test_lids_that_fall_and_rise_quickly_blink_once(rate, start, shut, usual):
    assert count(rate, start + np.cumsum([0, 0.08, shut, 0.2]), [usual, 0.1, 0.1, usual]) == 1


@given(RATES, st.floats(0.8, 3), st.floats(0, 0.6), st.floats(0.05, 0.5))
def test_a_glance_down_or_a_smile_is_no_blink(rate, seconds, openness, onset):
    assert count(rate, np.cumsum([0.5, onset, seconds, onset]), [1, openness, openness, 1]) == 0


def test_a_stream_need_not_wait_for_the_eyes_to_open():
    assert count(30, [4.75, 4.85], [1, 0.1]) == 1


def test_a_flutter_is_two_blinks():
    assert count(30, [1, 1.1, 1.23, 1.33, 1.55], [1, 0.1, 0.5, 0.1, 1]) == 2


def test_the_sample_shuts_its_eyes_and_later_blinks(sample_result):
    timeline = sample_result.timeline
    assert timeline["eye_openness"][30:60].median() < 0.2
    assert timeline["eye_openness"][260:370].median() == pytest.approx(1, abs=0.15)
    assert not timeline["blink"][:60].any()
    assert timeline["blink"][285:292].any()
    assert not timeline["blink"][295:380].any()


def test_blinks_are_unknown_at_a_low_frame_rate(tmp_path, sample_pictures):
    timeline = seqfer.analyze(write_video(tmp_path / "slow.mp4", sample_pictures[300:340:4], rate=6)).timeline
    assert timeline["blink"].isna().all()
    assert timeline["eye_openness"].notna().all()


def test_gaze_is_asked_for_and_changes_its_side_in_a_mirror(tmp_path, sample_pictures, sample_result):
    pictures = sample_pictures[196:204]  # she looks up, and to the picture's left
    plain, mirrored = (
        seqfer.analyze(write_video(tmp_path / f"{side}.mp4", [each[:, ::side] for each in pictures]), gaze=True)
        .timeline[["gaze_yaw", "gaze_pitch"]]
        .median()
        .to_numpy()
        for side in (1, -1)
    )
    assert (plain > 5).all()
    assert mirrored == pytest.approx(plain * [-1, 1], abs=5)
    assert "gaze_yaw" not in sample_result.timeline
