"""How far two readings of the same videos agree, over time and episode by episode."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

NOT_CODED, UNMAPPED, AMBIGUOUS, UNSEEN = -1, -2, -3, -4
NEUTRAL_INDEX = 0
_LEAST_OVERLAP = 0.5  # intersection over union, at which two episodes are taken for one
_SLIVER = 1e-3  # seconds: ELAN and BORIS round their times to this


class Interval(NamedTuple):
    start: float
    end: float
    label: int
    """A class's index, of which neutral's is 0, or UNMAPPED or UNSEEN."""


@dataclass(frozen=True)
class Reading:
    """What one coder, or seqfer, says of one face."""

    labels: Sequence[Interval]
    episodes: Sequence[Interval]
    elsewhere: int
    """The label of the time that `labels` leave open."""


class Pair:
    """Two readings, cut into the pieces of time in which neither changes."""

    def __init__(self, reference: Reading, other: Reading, duration: float) -> None:
        self._readings = reference, other
        times = [
            time for each in self._readings for start, end, _ in (*each.labels, *each.episodes) for time in (start, end)
        ]
        self._edges = np.unique(np.clip([0, duration, *times], 0, duration))
        self._labels = np.array([self._painted(each) for each in self._readings])
        self._lengths, self._compared = np.diff(self._edges), (self._labels >= 0).all(axis=0)
        self._clock = np.append(0, np.cumsum(self._lengths * self._compared))

    def _painted(self, reading: Reading) -> np.ndarray:
        """An expression outweighs an unmapped code, and that outweighs neutral. Two expressions at once are unclear."""
        labels = np.full(len(self._edges) - 1, reading.elsewhere)
        for start, end, label in sorted(reading.labels, key=lambda each: (each.label > 0, each.label < 0)):
            pieces = labels[slice(*np.searchsorted(self._edges, [start, end]))]
            clash = ((pieces > 0) & (pieces != label)) | (pieces == AMBIGUOUS)
            pieces[:] = np.where(clash, AMBIGUOUS, label)
        return labels

    def confusion(self, classes: int) -> np.ndarray:
        """Seconds, with a row for each of the reference's classes."""
        seconds = np.zeros((classes, classes))
        np.add.at(seconds, tuple(self._labels[:, self._compared]), self._lengths[self._compared])
        return seconds

    def left_out(self) -> Counter[int]:
        """Seconds by reason."""
        reasons = self._labels.min(axis=0)
        return Counter({int(each): self._lengths[reasons == each].sum() for each in np.unique(reasons[reasons < 0])})

    def disagreements(self) -> list[tuple[float, float, int, int]]:
        """Each one's start, end, and two classes."""
        firsts = np.flatnonzero(np.diff(self._labels, prepend=NOT_CODED).any(axis=0))
        runs = zip(self._edges[firsts], self._edges[[*firsts[1:], -1]], *self._labels[:, firsts], strict=False)
        return [
            (start, end, one, other)
            for start, end, one, other in runs
            if one != other and min(one, other) >= 0 and end - start > 2 * _SLIVER
        ]

    def episodes(self) -> tuple[int, int, list[float]]:
        """How many each reading has in the time compared, and for each match how much later the second begins."""
        (wanted, one), (found, other) = (self._on_clock(each.episodes) for each in self._readings)
        matches = []
        for at, (start, end) in enumerate(one):
            shared = np.minimum(end, other[:, 1]) - np.maximum(start, other[:, 0])
            overlaps = (
                shared
                / (np.maximum(end, other[:, 1]) - np.minimum(start, other[:, 0]))
                * (found[:, 2] == wanted[at, 2])
            )
            matches += [(overlaps[match], at, match) for match in np.flatnonzero(overlaps >= _LEAST_OVERLAP - 1e-9)]
        errors: dict[int, float] = {}
        taken = set()
        for _, at, match in sorted(matches, reverse=True):
            if at not in errors and match not in taken:
                errors[at] = found[match, 0] - wanted[at, 0]
                taken.add(match)
        return len(wanted), len(found), list(errors.values())

    def _on_clock(self, episodes: Sequence[Interval]) -> tuple[np.ndarray, np.ndarray]:
        """Those that have compared time, and their ends on a clock that stands still in all other time."""
        table = np.array(episodes, float).reshape(-1, 3)
        ends = np.interp(table[:, :2], self._edges, self._clock)
        kept = ends[:, 1] - ends[:, 0] > _SLIVER
        return table[kept], ends[kept]


def merged(intervals: Iterable[Interval]) -> list[Interval]:
    """Those of one label that touch or overlap become one."""
    result: list[Interval] = []
    for each in sorted(intervals, key=lambda each: (each.label, each.start)):
        if result and result[-1].label == each.label and each.start <= result[-1].end + _SLIVER / 2:
            result[-1] = result[-1]._replace(end=max(result[-1].end, each.end))
        else:
            result.append(each)
    return result


def kappa(confusion: np.ndarray) -> float | None:
    """Cohen's. None where both readings keep to one class, so that chance alone would agree."""
    total = confusion.sum()
    by_chance = confusion.sum(axis=0) @ confusion.sum(axis=1) / total**2 if total > 0 else 1.0
    return float((np.trace(confusion) / total - by_chance) / (1 - by_chance)) if by_chance < 1 - 1e-9 else None


def kappa_interval(confusions: Sequence[np.ndarray]) -> tuple[float, float] | None:
    """95%, by leaving out each video in turn. Unlike a bootstrap, this stays wide for a handful of videos."""
    from scipy.special import stdtrit

    count, whole = len(confusions), np.sum(confusions, axis=0)
    without = [value for each in confusions if (value := kappa((whole - each).round(9))) is not None]
    if (middle := kappa(whole)) is None or len(without) < count:
        return None
    margin = stdtrit(count - 1, 0.975) * np.sqrt((count - 1) * np.var(without))
    return float(max(middle - margin, -1)), float(min(middle + margin, 1))
