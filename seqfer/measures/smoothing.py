"""Filters over a span of seconds, so that a curve is the same at any frame rate."""

import numpy as np


def moving_average(times: np.ndarray, values: np.ndarray, clear: np.ndarray, seconds: float) -> np.ndarray:
    """(curves, n) the mean of the clear frames that lie within `seconds` of each frame, or 0 where there is none."""
    totals = np.zeros((len(values) + 1, len(times) + 1))
    totals[0, 1:], totals[1:, 1:] = clear, np.where(clear, values, 0)
    totals.cumsum(axis=1, out=totals)
    sums = totals[:, times.searchsorted(times + seconds)] - totals[:, times.searchsorted(times - seconds)]
    return sums[1:] / np.maximum(sums[0], 1)


def moving_maximum(times: np.ndarray, values: np.ndarray, before: float, after: float) -> np.ndarray:
    """(n,) the largest value from `before` seconds before each frame to `after` seconds after it."""
    ends = np.column_stack([np.searchsorted(times, times - before), np.searchsorted(times, times + after, "right")])
    return np.maximum.reduceat(np.append(values, values[-1]), ends.ravel())[::2]
