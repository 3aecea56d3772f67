import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.sequence.probabilities import frame_probabilities


@given(st.integers(2, 12), st.floats(0, 1), st.floats(0, 40), st.integers(0, 99))
def test_they_sum_to_one_and_the_verdict_leads_whatever_the_frames_say(classes, confidence, spread, seed):
    scores, verdict = np.random.default_rng(seed).normal(0, spread, (20, classes)), seed % classes
    probabilities = frame_probabilities(scores, verdict, confidence, np.ones(20))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities.min() >= 0 and set(probabilities.round(4).argmax(axis=1)) == {verdict}


def test_a_still_has_its_confidence_and_its_own_runner_up():
    (still,) = frame_probabilities(np.array([[0.0, 1, 4, 2]]), 2, 0.7, np.ones(1))
    assert still[2] == pytest.approx(0.7) and still.argsort().tolist() == [0, 1, 3, 2]
