"""The even steps in time on which the HMMs run, whatever the frame rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seqfer.face.track import tracklet_starts

STEP_SECONDS = 1 / 15
_LONGEST_FRAME_SECONDS = 1.0  # in a time-lapse, or across a leap in the timestamps, a frame counts no longer


@dataclass(frozen=True)
class Grid:
    times: np.ndarray
    """(steps,) seconds."""
    lengths: list[int]
    """The steps in each unbroken tracklet of the face."""
    nearest: np.ndarray
    """(frames,) the step nearest to each frame."""

    def marks(self, times: np.ndarray, marked: np.ndarray) -> np.ndarray:
        """From (frames,) booleans at these times to (steps,) booleans."""
        return np.interp(self.times, times, marked) >= 0.5


def grid_for(frames: np.ndarray, times: np.ndarray, damaged: Sequence[tuple[float, float]] = ()) -> Grid:
    steps, nearest, taken = [], [], 0
    for tracklet in np.split(times, tracklet_starts(frames, times, damaged)):
        clock = np.cumsum(np.minimum(np.diff(tracklet, prepend=tracklet[0]), _LONGEST_FRAME_SECONDS))
        ticks = np.linspace(0, clock[-1], max(round(clock[-1] / STEP_SECONDS) + 1, min(len(clock), 2)))
        steps.append(np.interp(ticks, clock, tracklet))
        nearest.append(taken + np.rint(np.interp(clock, ticks, np.arange(len(ticks)))).astype(int))
        taken += len(ticks)
    return Grid(np.concatenate(steps), [len(tracklet) for tracklet in steps], np.concatenate(nearest))


def runs(values: np.ndarray) -> list[slice]:
    """The stretches over which `values` stays the same."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return [slice(start, stop) for start, stop in pairwise(edges) if start < stop]
