import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqfer
from seqfer.sequence.grid import STEP_SECONDS, grid_for, runs
from seqfer.sequence.hmm import weighted
from seqfer.sequence.weighted_hmm import WeightedHMM


@pytest.fixture(scope="module")
def hmm():
    return seqfer.load_model().decoder.classifier.hmm


def decoded(hmm, labels, noise=0.0):
    observed = np.array([hmm.typical(label) for label in labels])
    observed += np.random.default_rng(0).normal(0, noise, observed.shape)
    steps = len(labels)
    states = hmm.decode(observed, np.ones(steps), np.zeros(steps, bool), [steps], np.zeros((2, 8)))
    return hmm.state_class[states]


@given(st.integers(1, 7), st.integers(1, 7))
def test_any_expression_may_follow_any_other_directly(hmm, first, second):
    labels = np.repeat([0, first, second, 0], 75)
    found = decoded(hmm, labels, noise=0.5)
    assert [found[run.start] for run in runs(found)] == [labels[run.start] for run in runs(labels)]
    assert (found == labels).mean() > 0.9


def test_one_odd_frame_is_no_episode(hmm):
    assert not decoded(hmm, [0] * 30 + [5] + [0] * 30).any()


@given(st.floats(3, 240), st.floats(0.5, 20))
def test_the_grid_keeps_its_step_at_any_frame_rate(rate, seconds):
    frames = np.arange(int(rate * seconds) + 2)
    grid = grid_for(frames, frames / rate)
    assert np.diff(grid.times) == pytest.approx(STEP_SECONDS, rel=0.1)
    assert np.abs(grid.times[grid.nearest] - frames / rate).max() <= 0.55 * STEP_SECONDS


def test_a_long_absence_splits_the_grid_and_a_blink_of_one_does_not():
    frames = np.r_[0:31, 34:61, 150:181]
    assert grid_for(frames, frames / 30).lengths == [31, 16]


def test_two_frames_are_two_steps_however_close():
    assert grid_for(np.arange(2), np.array([0, 0.01])).times.tolist() == [0, 0.01]


def test_a_leap_in_the_timestamps_costs_no_memory():
    assert len(grid_for(np.arange(3), np.array([0, 1e9, 2e9])).times) == 31


def test_time_lost_to_damage_splits_the_grid_and_a_held_picture_does_not():
    times = np.r_[0:31, 300:331] / 30
    assert grid_for(np.arange(62), times, [(1.0, 10.0)]).lengths == [16, 16]
    assert len(grid_for(np.arange(62), times).lengths) == 1


@pytest.mark.parametrize("label", range(1, 8))
def test_half_a_second_can_hold_both_rest_and_an_expression(hmm, label):
    found = decoded(hmm, [0] * 4 + [label] * 5)
    assert (found[0], found[-1]) == (0, label)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(0, 99))
def test_hmmlearns_own_class_gives_the_same_states_and_probabilities(hmm, lengths, seed):
    random, steps = np.random.default_rng(seed), sum(lengths)
    observed, trust = hmm.means[random.integers(len(hmm.means), size=steps)], random.uniform(0.1, 1, steps)
    whole = WeightedHMM.of(hmm.means, hmm.variances, hmm.startprob, hmm.transmat)
    rows = np.column_stack([observed, trust * min(8 / steps, 1)])  # a short clip counts as eight observations
    states = hmm.decode(observed, trust, np.zeros(steps, bool), [steps], np.zeros((2, 8)))
    assert states.tolist() == whole.predict(rows).tolist()

    within = hmm.transmat * (hmm.state_class[:, None] == hmm.state_class)
    apart, ends = WeightedHMM.of(hmm.means, hmm.variances, hmm.startprob, within), np.cumsum(lengths)
    last = apart.predict_proba(weighted(observed, trust, lengths), lengths)[ends - 1]
    stretches = list(zip(np.split(observed, ends[:-1]), np.split(trust, ends[:-1]), strict=True))
    assert hmm.predict_proba(stretches) == pytest.approx(last @ np.eye(8)[hmm.state_class])


def test_an_analysis_does_not_wait_for_scikit_learn(sample_pictures, tmp_path):
    cv2.imwrite(str(photo := tmp_path / "face.png"), sample_pictures[300][..., ::-1])
    code = "import sys, seqfer; assert seqfer.analyze(sys.argv[1]).run['faces']; seqfer.calibrate; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code, photo], capture_output=True, text=True, check=True)
    assert "seqfer.sequence.hmm" in (loaded := ran.stdout.split())
    assert not {"sklearn", "scipy.stats"} & {*loaded}
