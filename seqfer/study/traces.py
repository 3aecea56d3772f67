"""One person's measures and expressions as step functions of time, summed over any stretch."""

import math
from collections.abc import Sequence

import numpy as np

from seqfer.features.neutral import NEUTRAL
from seqfer.measures.declaration import Column
from seqfer.results.tables import Columns

STATISTICS = ("mean", "peak", "baseline", "change", "latency", "seconds_present", "seconds_used")
KINDS_OF_TIME = ("seen", "doubtful", "used", "corrected", "excluded")
_LEAST_SECONDS = 5e-4  # less comes from rounding a frame's time


class _Integral:
    """The integral of (n, k) values that each hold from a frame's start to its end, and are 0 between frames."""

    def __init__(self, starts: np.ndarray, ends: np.ndarray, values: np.ndarray) -> None:
        # A first frame of no length stands for all the time before the others.
        self._starts, self._lengths = np.append(-1.0, starts), np.append(0.0, ends - starts)
        self._values = np.vstack([np.zeros(values.shape[1], values.dtype), values])
        self._sums = np.cumsum(self._values * self._lengths[:, None], axis=0)

    def between(self, edges: Sequence[float] | np.ndarray) -> np.ndarray:
        """(len(edges) - 1, k)"""
        edges = np.maximum(edges, 0)
        frame = np.searchsorted(self._starts, edges, side="right") - 1
        still_to_come = (self._starts[frame] + self._lengths[frame] - edges).clip(0)
        return np.diff(self._sums[frame] - self._values[frame] * still_to_come[:, None], axis=0)


class Traces:
    """Has k traces: the measures, then each class as 1 while it shows and else 0. A trace may be unknown throughout."""

    def __init__(self, frames: Columns, measures: Sequence[Column], classes: Sequence[str], own: Sequence[str]) -> None:
        """`own` are the classes of this video's model, which its frames give by index."""
        self._frames, times = frames, (frames["time"], frames["until"])
        unknown, seen = np.full(len(frames["time"]), np.nan), ~frames["excluded"]
        shows = [frames["shown"] == own.index(name) if name in own else unknown for name in classes]
        values = np.column_stack([*(frames.get(each.name, unknown) for each in measures), *shows]).astype(float)
        for angle in (at for at, each in enumerate(measures) if each.name == "roll"):
            values[:, angle] = _on_one_side(values[:, angle])
        self._lacking = np.array(
            [*(each.name not in frames for each in measures), *(name not in own for name in classes)]
        )
        used = frames["clear"] & seen
        known = used[:, None] & ~np.isnan(values)
        self._values = np.where(known, values, np.nan)
        limits = [*(1 if each.kind == "flag" else each.present_from for each in measures), *[1] * len(classes)]
        self._limits = np.array(limits, float)
        present = self._values >= self._limits
        is_expression = np.array([False] * len(measures) + [name != NEUTRAL for name in classes])
        present[:, is_expression] &= ~np.isnan(frames["episode"])[:, None]
        marks = np.where(present, np.where(is_expression, frames["episode"][:, None], 1), 0)
        self._onsets = np.column_stack([*map(_onsets, marks.T, known.T)])
        kinds = [seen, seen & ~frames["clear"], used, seen & frames.get("corrected", False), frames["excluded"]]
        self._kinds, self._known, self._sums, self._present = (
            _Integral(*times, each) for each in (np.column_stack(kinds), known, np.where(known, values, 0), present)
        )

    def seconds(self, start: float, end: float) -> dict[str, float]:
        """For each of KINDS_OF_TIME."""
        return dict(zip(KINDS_OF_TIME, self._kinds.between([start, end])[0].tolist(), strict=True))

    def within(self, start: float, end: float) -> slice:
        """The frames that reach into the stretch."""
        first = np.searchsorted(self._frames["until"], start + _LEAST_SECONDS, side="right")
        return slice(first, max(first, np.searchsorted(self._frames["time"], end - _LEAST_SECONDS)))

    def means(self, edges: Sequence[float] | np.ndarray) -> np.ndarray:
        """(len(edges) - 1, k) over the time in which each trace is known, or NaN."""
        seconds = self._known.between(edges)
        return self._sums.between(edges) / np.where(seconds < _LEAST_SECONDS, np.nan, seconds)

    def onsets(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        """(k,) how many each trace has in the stretch, and (k,) the seconds to the first."""
        first, last = np.searchsorted(self._frames["time"], [start - _LEAST_SECONDS, end - _LEAST_SECONDS])
        onsets, times = self._onsets[first:last], self._frames["time"][first:last]
        if not len(times):
            return np.zeros(onsets.shape[1]), np.full(onsets.shape[1], np.nan)
        counts = onsets.sum(axis=0)
        return counts, np.where(counts, (times[onsets.argmax(axis=0)] - start).clip(0), np.nan)

    def statistics(self, start: float, end: float, before: float | None) -> np.ndarray:
        """(k, STATISTICS)"""
        baseline, mean = self.means([start - (before or 0), start, end])
        peak = np.fmax.reduce(self._values[self.within(start, end)], axis=0, initial=np.nan)
        _, latency = self.onsets(start, end)
        present = np.where(np.isnan(self._limits + mean), np.nan, self._present.between([start, end])[0])
        used = np.where(self._lacking, np.nan, self._known.between([start, end])[0])
        return np.column_stack([mean, peak, baseline, mean - baseline, latency, present, used])

    def course(self, start: float, end: float, width: float, before: float | None) -> np.ndarray:
        """(bins, 2 + k): each bin's start from `start`, its seconds used, and the means."""
        earlier, later = (math.ceil((span - _LEAST_SECONDS) / width) for span in (min(before or 0, start), end - start))
        times = np.arange(-earlier, later + 1) * width
        edges = np.minimum(start + times, end)
        used = self._kinds.between(edges)[:, KINDS_OF_TIME.index("used")]
        return np.column_stack([times[:-1], used, self.means(edges)])


def _on_one_side(degrees: np.ndarray) -> np.ndarray:
    """Within half a turn of their mean direction, so that a face which is upside down does not average to upright."""
    centre = np.angle(np.nansum(np.exp(1j * np.radians(degrees))), deg=True)
    return degrees - 360 * np.round((degrees - centre) / 360)


def _onsets(marks: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Where a mark other than 0 follows another. What is present on both sides of unknown time has not begun again."""
    begins = np.zeros(len(marks), bool)
    begins[known] = (marks[known] != 0) & (np.diff(marks[known], prepend=0) != 0)
    return begins
