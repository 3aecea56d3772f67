import numpy as np
import pytest

from seqfer.measures.speaking import speaking


@pytest.mark.parametrize("rate", [15, 30, 240])
def test_syllables_are_speech_and_the_silence_around_them_is_not(rate):
    times = np.arange(0, 9, 1 / rate)
    marked = speaking(times, np.where((times > 3) & (times < 6), 0.03 - 0.03 * np.cos(2 * np.pi * 4 * times), 0))
    assert marked[(times > 3.3) & (times < 5.7)].all()
    assert not marked[(times < 3) | (times > 6.1)].any()


def test_a_mouth_that_drops_open_once_is_not_speech():
    times = np.arange(0, 4, 1 / 30)
    jitter = np.random.default_rng(0).normal(0, 0.001, len(times))
    assert not speaking(times, np.interp(times, [1, 1.2, 1.6, 1.9], [0, 0.3, 0.3, 0]) + jitter).any()
