import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.measures.speaking import speaking

RATES = st.sampled_from([10, 15, 30, 60, 240])


def marked(times, opening, smile=0.0):
    jitter = np.random.default_rng(0).normal(0, 0.0005, (len(times), 4))
    return speaking(times, jitter + np.outer(opening, [1, 0, 0, 0]), np.full(len(times), smile))


def syllables(times, start, end, size=0.03):
    return np.where((times > start) & (times < end), size - size * np.cos(2 * np.pi * 3 * (times - start)), 0)


@given(RATES, st.floats(1, 3))
def test_syllables_are_speech_and_the_silence_around_them_is_not(rate, start):
    times = np.arange(0, 9, 1 / rate)
    found = marked(times, syllables(times, start, start + 3))
    assert found[(times > start + 0.2) & (times < start + 2.8)].all()
    assert not found[(times < start - 0.15) | (times > start + 3.25)].any()


@given(RATES, st.floats(0.1, 1), st.floats(0, 3))
def test_a_mouth_that_opens_once_is_not_speech(rate, onset, held):
    times = np.arange(0, 8, 1 / rate)
    assert not marked(times, np.interp(times, np.cumsum([1, onset, held, onset]), [0, 0.3, 0.3, 0])).any()


def test_a_long_pause_is_silence():
    times = np.arange(0, 8, 1 / 30)
    found = marked(times, syllables(times, 1, 3) + syllables(times, 5, 7))
    assert found[[60, 180]].all()
    assert not found[100:145].any()


@pytest.mark.parametrize(("size", "is_speech"), [(0.012, False), (0.06, True)])
def test_a_smile_may_quiver_but_can_also_speak(size, is_speech):
    times = np.arange(0, 4, 1 / 30)
    assert marked(times, syllables(times, 1, 3, size))[60]
    assert marked(times, syllables(times, 1, 3, size), smile=0.8)[60] == is_speech


def test_speech_reaches_the_newest_frame_of_a_stream():
    times = np.arange(0, 3, 1 / 30)
    assert marked(times, syllables(times, 1, 9))[-1]


def test_the_sample_cries_and_laughs_in_silence(sample_result):
    assert sample_result.timeline["speaking"].mean() <= 0.05
