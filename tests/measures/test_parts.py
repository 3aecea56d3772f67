from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import write_video
from scipy.spatial.transform import Rotation

import seqfer
from seqfer.face.geometry import mean_face
from seqfer.features.parts import STATES, momentary_states
from seqfer.live.decoder import LiveDecoder
from seqfer.measures.heads import HEADS
from seqfer.measures.part_states import steady_states
from seqfer.video.reader import Video

BROWS, UPPER_LIDS, CORNERS = range(17, 27), [37, 38, 43, 44], [48, 54]
AT_REST = {part: states[0] for part, states in STATES.items()}
# The points that move, how far down, and the sign that shows the same state in the timeline.
MOVES = {
    ("brows", "raised"): (BROWS, -0.09, "au02"),
    ("brows", "furrowed"): (BROWS, 0.09, "au04"),
    ("brows", "flat"): ([18, 19, 24, 25], 0.04, "au01"),
    ("eyes", "narrowed"): (UPPER_LIDS, 0.05, "closure"),
    ("eyes", "wide"): (UPPER_LIDS, -0.05, "au05"),
    ("mouth", "corners_up"): (CORNERS, -0.1, "valence"),
    ("mouth", "corners_down"): (CORNERS, 0.05, "au15"),
    ("mouth", "open"): ([55, 56, 57, 58, 59, 65, 66, 67], 0.15, "au25"),
}


def momentary(amount, move, angles):
    points, (moved, down, _) = mean_face().copy(), MOVES[move]
    points[moved, 1] += down * amount
    (states,) = momentary_states(150 * Rotation.from_euler("YXZ", angles, degrees=True).apply(points)[None] + 300)
    return {part: names[index] for (part, names), index in zip(STATES.items(), states, strict=True)}


def steady(part, rate=30, **signs):
    count = len(next(iter(signs.values())))
    signs = dict.fromkeys([*HEADS, "closure", "valence"], np.zeros(count)) | {
        name: np.array(each) for name, each in signs.items()
    }
    states = steady_states(part, signs, np.full(count, 1 / rate))
    return [None if np.isnan(index) else STATES[part][index] for index in states]


@given(st.sampled_from(list(MOVES)), st.floats(-45, 45), st.floats(-30, 30), st.floats(-90, 90))
def test_models_see_each_move_as_its_state_however_the_head_turns(move, yaw, pitch, roll):
    assert momentary(0, move, (yaw, pitch, roll)) == AT_REST
    assert momentary(1, move, (yaw, pitch, roll)) == AT_REST | dict([move])


@pytest.mark.parametrize(("part", "state"), MOVES)
def test_each_sign_gives_its_state(part, state):
    states = steady(part, **{MOVES[part, state][2]: np.repeat([0.1, 0.5, 0.1], 20)})
    assert states == [AT_REST[part]] * 20 + [state] * 20 + [AT_REST[part]] * 20


@given(st.sampled_from([3, 10, 24, 60, 240]), st.floats(0, 2), st.floats(0.05, 0.33), st.sampled_from([0, 0.45]))
def test_a_blink_is_not_narrowed_eyes_even_at_either_end(rate, start, seconds, squint):
    times = np.arange(2 * rate) / rate
    assert set(steady("eyes", rate, closure=np.where((times >= start) & (times < start + seconds), 1, squint))) == {
        "open"
    }


@given(st.floats(0.3, 0.6), st.integers(0, 9))
def test_jitter_at_a_limit_does_not_flicker(degree, seed):
    states = steady("brows", au02=degree + np.random.default_rng(seed).normal(0, 0.015, 300))
    assert np.count_nonzero([a != b for a, b in pairwise(states)]) <= 1


def test_a_glimpse_has_no_state():
    assert steady("mouth", valence=[1, 1]) == [None, None]


def test_the_sample_cries_and_then_smiles(sample_result):
    timeline = sample_result.timeline
    assert set(timeline["brows"][24:56]) == {"furrowed"}
    assert "corners_up" not in set(timeline["mouth"][:60])
    assert set(timeline["eyes"][30:60]) == {"narrowed"}
    assert set(timeline["eyes"][245:400]) == {"open"}, "she blinks here"
    assert set(timeline["mouth"][330:]) == {"corners_up"}


def test_analyze_and_live_measure_from_the_neutral_face_that_is_named(tmp_path, sample_pictures):
    clip = write_video(tmp_path / "smile.mp4", sample_pictures[410:428])
    seqfer.calibrate(clip, span="0:1", output=tmp_path / "smile.neutral")
    for neutral, mouth in (None, "corners_up"), ("0:1", "closed"), (tmp_path / "smile.neutral", "closed"):
        decoder = LiveDecoder(neutral=neutral)
        live = pd.concat([*map(decoder.feed, Video(clip)), decoder.flush()])
        assert live["mouth"].iloc[-1] == seqfer.analyze(clip, neutral=neutral).timeline["mouth"].iloc[-1] == mouth
