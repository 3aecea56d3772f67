import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer import SeqferError
from seqfer.features.linear import Linear
from seqfer.features.neutral import NeutralEstimator, blend, seconds_each
from seqfer.features.neutral_face import Span, named_neutral
from seqfer.learning.fitting.sequence_fit import CAUTIOUS

# The features here are (how much the face smiles, who it is).
ESTIMATOR = NeutralEstimator(np.zeros(2), Linear(np.array([[0, 7.0], [0, 0]]), np.array([3, 0.0])), **CAUTIOUS)
RESTING, SMILING = [0, 5.0], [1, 5.0]


def estimate(frames):
    described = np.array(frames)
    shares = ESTIMATOR.shares(described, seconds_each(np.arange(len(frames)) / 15))
    return blend(shares, described, ESTIMATOR.population)


@given(st.integers(0, 300))
def test_the_resting_frames_are_found_wherever_they_are_and_however_few(position):
    assert estimate([SMILING] * position + [RESTING] * 8 + [SMILING] * (300 - position)) == pytest.approx(
        RESTING, abs=0.3
    )


def test_an_hour_of_smiling_is_not_a_neutral_face():
    assert estimate([SMILING] * 54_000) == pytest.approx(ESTIMATOR.population, abs=0.05)


def test_a_still_or_a_short_clip_of_a_mild_expression_is_not_its_own_neutral_face():
    mild = [0.4, 5.0]  # as likely neutral as not
    assert estimate([mild])[1] < 0.2 and estimate([mild] * 45)[1] < 0.5
    assert estimate([mild] * 900)[1] > 4.5, "a minute of it is how this face rests"


@pytest.mark.parametrize(
    ("text", "span"), [("0:3", (0, 3)), (" 1.5 : 2. ", (1.5, 2)), (":4", (0, 4)), ("7:", (7, np.inf))]
)
def test_a_stretch_as_people_type_it(text, span):
    assert named_neutral(text) == Span(*span)


@pytest.mark.parametrize("text", ["3:1", "2:2", "a:b", "0:10:20", "-1:2"])
def test_a_wrong_stretch_is_named(text):
    with pytest.raises(SeqferError, match="stretch"):
        named_neutral(text)
