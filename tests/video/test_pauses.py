import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from video.encoding import RATE, encode

import seqfer
from seqfer.live.sources import Replay
from seqfer.video.damage import Damage


def noted(steps):
    damage = Damage()
    for time in np.cumsum([0, *steps]).tolist():
        damage.note_frame(time)
    return damage


@pytest.mark.parametrize(
    ("steps", "lost"),
    [
        ([0.04] * 50 + [600] + [0.04] * 50, [(2, 602)]),
        ([600] + [0.04] * 3, [(0, 600)]),
        ([0.04] * 50 + [4.9] + [0.04] * 50, []),
        ([10] * 20, []),
        ([10] * 20 + [99] + [10], []),
        ([10] * 20 + [101] + [10], [(200, 301)]),
    ],
)
def test_a_pause_is_long_both_in_seconds_and_in_steps(steps, lost):
    assert noted(steps).seconds() == list(map(pytest.approx, lost))


@given(st.floats(0.001, 1000), st.lists(st.floats(1, 9), max_size=30))
def test_a_rate_that_merely_varies_loses_nothing(step, factors):
    assert noted([step * factor for factor in factors]).lines() == []


def test_time_lost_to_a_break_is_named_once():
    damage = noted([0.04] * 50 + [60])
    damage.note(2, 62, "a break")
    assert damage.lines() == ["damaged from 2.00 s to 62.00 s: a break"]


def test_no_episode_runs_across_a_pause(sample_pictures, tmp_path):
    stamps = [*range(RATE), *range(601 * RATE, 602 * RATE)]
    path = encode(tmp_path / "paused.mp4", sample_pictures[300 : 300 + 2 * RATE], stamps=stamps)
    result, replay = seqfer.analyze(path), Replay(path)
    assert result.run["input"]["damage"] == ["damaged from 0.96 s to 601.00 s: a pause in the frames"]
    assert (result.episodes["end"] - result.episodes["start"]).sum() == pytest.approx(2, abs=0.2)
    assert len(list(replay)) == 2 * RATE
    assert replay.damaged_seconds == [pytest.approx((23 / RATE, 601))]
