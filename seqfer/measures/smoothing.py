"""Filters over a span of seconds, so that a curve is the same at any frame rate."""

import numpy as np


class MovingAverage:
    """The mean of the clear frames that lie within `seconds` of each frame."""

    def __init__(self, times: np.ndarray, clear: np.ndarray, seconds: float) -> None:
        self._clear = clear
        self._first, self._last = np.searchsorted(times, times - seconds), np.searchsorted(times, times + seconds)
        self._counts = np.maximum(self._sums(np.ones(len(times))), 1)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """(n,) to (n,), which is 0 where no frame is clear."""
        return self._sums(values) / self._counts

    def _sums(self, values: np.ndarray) -> np.ndarray:
        totals = np.zeros(len(values) + 1)
        np.cumsum(np.where(self._clear, values, 0), dtype=float, out=totals[1:])
        return totals[self._last] - totals[self._first]


def moving_maximum(times: np.ndarray, values: np.ndarray, before: float, after: float) -> np.ndarray:
    """(n,) the largest value from `before` seconds before each frame to `after` seconds after it."""
    ends = np.column_stack([np.searchsorted(times, times - before), np.searchsorted(times, times + after, "right")])
    return np.maximum.reduceat(np.append(values, values[-1]), ends.ravel())[::2]
