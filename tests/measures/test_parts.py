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
from seqfer.face.pose import Poses
from seqfer.face.track import Track
from seqfer.features.parts import STATES, Rest, momentary_states, part_measures
from seqfer.live.decoder import LiveDecoder
from seqfer.measures.part_states import UNKNOWN, steady_states
from seqfer.video.reader import Video

BROWS, UPPER_LIDS, CORNERS = range(17, 27), [37, 38, 43, 44], [48, 54]
AT_REST = ("relaxed", "open", "closed")
# The points that move, and how far down.
MOVES = {
    ("brows", "raised"): (BROWS, -0.09),
    ("brows", "furrowed"): (BROWS, 0.09),
    ("brows", "flat"): ([18, 19, 24, 25], 0.04),
    ("eyes", "narrowed"): (UPPER_LIDS, 0.05),
    ("eyes", "wide"): (UPPER_LIDS, -0.05),
    ("mouth", "corners_up"): (CORNERS, -0.1),
    ("mouth", "corners_down"): (CORNERS, 0.05),
    ("mouth", "open"): ([55, 56, 57, 58, 59, 65, 66, 67], 0.15),
}


def faces(amounts, move=("eyes", "narrowed"), angles=(0, 0, 0)):
    """The mean face with so much of a move in each frame, at one or at each frame's yaw, pitch and roll."""
    points, (moved, down) = np.tile(mean_face(), (len(amounts), 1, 1)), MOVES[move]
    points[:, moved, 1] += down * np.array(amounts)[:, None]
    turns = Rotation.from_euler("YXZ", np.atleast_2d(angles), degrees=True).as_matrix()
    return 150 * points @ turns.transpose(0, 2, 1) + 300


def named(states):
    return [
        tuple(None if i == UNKNOWN else names[i] for names, i in zip(STATES.values(), row, strict=True))
        for row in states
    ]


def expected(part, state):
    return tuple((dict(zip(STATES, AT_REST, strict=True)) | {part: state}).values())


def steady(points, rate=30, trusted=None):
    frames = np.arange(len(points))
    poses = Poses.of(Track.of_points(frames, frames / rate, points))
    rest = Rest.of(np.ones(1), part_measures(faces([0])))
    return named(steady_states(poses, part_measures(points), frames >= 0 if trusted is None else trusted, rest))


@pytest.mark.parametrize("move", MOVES)
def test_each_move_gives_its_state_and_no_other(move):
    assert named(momentary_states(faces([0, 1], move))) == [AT_REST, expected(*move)]
    assert (
        steady(faces([0] * 20 + [1] * 20 + [0] * 20, move)) == [AT_REST] * 20 + [expected(*move)] * 20 + [AT_REST] * 20
    )


@given(st.sampled_from(list(MOVES)), st.floats(-45, 45), st.floats(-30, 30), st.floats(-90, 90))
def test_turning_the_head_changes_no_state(move, yaw, pitch, roll):
    angles = np.interp(np.arange(90), [20, 40, 60, 80], [0, 1, 1, 0])[:, None] * [yaw, pitch, roll]
    assert set(steady(faces([0] * 90, move, angles))) == {AT_REST}
    assert set(steady(faces([1] * 90, move, angles))) == {expected(*move)}
    assert set(named(momentary_states(faces([0] * 90, move, angles)))) == {AT_REST}


@given(st.sampled_from([3, 10, 24, 60, 240]), st.floats(0, 2), st.floats(0.05, 0.33), st.sampled_from([0, 0.25]))
def test_a_blink_is_not_narrowed_eyes_even_at_either_end(rate, start, seconds, squint):
    times = np.arange(2 * rate) / rate
    assert set(steady(faces(np.where((times >= start) & (times < start + seconds), 1.7, squint)), rate)) == {AT_REST}


@given(st.floats(0, 0.5), st.integers(0, 9))
def test_jitter_at_a_limit_does_not_flicker(amount, seed):
    states = steady(faces(amount + np.random.default_rng(seed).normal(0, 0.015, 300), ("brows", "raised")))
    assert np.count_nonzero([a != b for a, b in pairwise(states)]) <= 1


def test_nothing_is_known_of_a_covered_face_or_carried_across_it():
    trusted = np.repeat([True, False, True, False, True], [20, 20, 20, 20, 2])
    states = steady(faces([1] * 40 + [0.23] * 42), trusted=trusted)
    unknown = [(None,) * 3]
    assert states == [expected("eyes", "narrowed")] * 20 + unknown * 20 + [AT_REST] * 20 + unknown * 22


def test_the_sample_shuts_its_eyes_and_then_smiles(sample_result):
    timeline = sample_result.timeline
    assert set(timeline["eyes"][30:60]) == {"narrowed"}
    assert set(timeline["eyes"][230:430]) == {"open"}, "she blinks twice here"
    assert set(timeline["mouth"][330:]) == {"corners_up"}
    assert timeline[timeline["status"] != "ok"][list(STATES)].isna().all(axis=None)


def test_analyze_and_live_measure_from_the_neutral_face_that_is_named(tmp_path, sample_pictures):
    clip = write_video(tmp_path / "smile.mp4", sample_pictures[410:428])
    seqfer.calibrate(clip, span="0:1", output=tmp_path / "smile.neutral")
    for neutral, mouth in (None, "corners_up"), ("0:1", "closed"), (tmp_path / "smile.neutral", "closed"):
        decoder = LiveDecoder(neutral=neutral)
        live = pd.concat([*map(decoder.feed, Video(clip)), decoder.flush()])
        assert live["mouth"].iloc[-1] == seqfer.analyze(clip, neutral=neutral).timeline["mouth"].iloc[-1] == mouth
