"""Chooses from a timeline what raters get to see: each episode, and a sample of what lies between."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqfer.face.pose import BOX
from seqfer.face.track import tracklet_starts
from seqfer.labelling.answers import Face
from seqfer.measures.status import OK, PICTURE, STATUSES

_SHORTEST_SECONDS = 1.0  # a shorter loop flickers
_LONGEST_SECONDS = 4.0  # a rater watches each loop at least once
_GLIMPSE_SECONDS = 0.5  # a face seen for less is only passing
_SECONDS_PER_NEUTRAL = 30  # so that a long quiet video still gives examples
_EPISODES_PER_NEUTRAL = 3  # so that raters cannot count on an expression being there


class Excerpt(NamedTuple):
    face: Face
    frames: np.ndarray
    times: np.ndarray
    boxes: np.ndarray
    """(n, 4), for the n frames that show the face."""
    in_company: bool = False
    """Whether its face is ever in view together with another that raters get to see."""


def stretches(path: str, timeline: pd.DataFrame, episodes: pd.DataFrame) -> list[Excerpt]:
    """A photo has one of a single frame for each face. A picture in the scene, such as a poster, has none."""
    still, found = timeline["frame"].max() == 0, []
    glimpse = min(_GLIMPSE_SECONDS, timeline["time"].max() / 2)
    faces = {
        number: (rows, [slice(0, 1)] if still else _chosen(rows, episodes[episodes["face"] == number], glimpse))
        for number, rows in timeline[timeline["status"] != STATUSES[PICTURE]].groupby("face")
    }
    shown = timeline[timeline["face"].isin([number for number, (_, chosen) in faces.items() if chosen])]
    in_company = set(shown["face"][shown["frame"].duplicated(keep=False)])
    for number, (rows, chosen) in faces.items():
        frames, times, boxes = rows["frame"].to_numpy(), rows["time"].to_numpy(), rows[list(BOX)].to_numpy()
        for part in chosen:
            # Rounded outwards, so that the stretch keeps its first and last frames.
            start = math.floor(round(times[part][0] * 100, 3))
            end = max(math.ceil(round(times[part][-1] * 100, 3)), start + 1)
            span = (None, None) if still else (start / 100, end / 100)
            face = Face(path, *span, *boxes[part.start].tolist())
            found.append(Excerpt(face, frames[part], times[part], boxes[part], number in in_company))
    return found


def _chosen(rows: pd.DataFrame, episodes: pd.DataFrame, glimpse: float) -> list[slice]:
    """The slices of one face's rows that are offered for labelling."""
    times = rows["time"].to_numpy()
    starts = tracklet_starts(rows["frame"].to_numpy(), times)
    tracklet = np.searchsorted(starts, np.arange(len(times)), side="right")
    chosen = []
    for start, apex, end in episodes[["start", "apex", "end"]].to_numpy():
        seen = times[tracklet == tracklet[np.searchsorted(times, apex)]]
        length = float(np.clip(end - start, _SHORTEST_SECONDS, _LONGEST_SECONDS))
        # A long episode is cut to what leads up to its apex, and a flash is padded until it can be seen.
        wish = (
            np.clip(apex - 0.75 * length, start, end - length) if end - start > length else (start + end - length) / 2
        )
        chosen.append(_window(times, wish, length, seen[0], seen[-1]))
    between, clear = rows["episode"].isna().to_numpy(), (rows["status"] == STATUSES[OK]).to_numpy()
    runs = _runs(times, between & clear, tracklet, _SHORTEST_SECONDS)
    if not runs and not chosen:
        runs = _runs(times, between, tracklet, glimpse)
    lengths = [times[part.stop - 1] - times[part.start] for part in chosen]
    return chosen + list(_sampled(times, runs, lengths))


def _runs(times: np.ndarray, wanted: np.ndarray, tracklet: np.ndarray, shortest: float) -> list[tuple[float, float]]:
    edges = np.flatnonzero(np.diff(np.where(wanted, tracklet, -1), prepend=-1, append=-1))
    runs = [(times[first], times[stop - 1]) for first, stop in pairwise(edges) if wanted[first]]
    return [(start, end) for start, end in runs if end - start >= shortest]


def _sampled(times: np.ndarray, runs: list[tuple[float, float]], lengths: list[float]) -> Iterator[slice]:
    """Spread evenly over the runs, and as long as the episodes are, so that length does not tell them apart."""
    if not runs:
        return
    passed = np.cumsum([end - start for start, end in runs])
    count = math.ceil(max(passed[-1] / _SECONDS_PER_NEUTRAL, len(lengths) / _EPISODES_PER_NEUTRAL, 1))
    usual = lengths or [_LONGEST_SECONDS, 2.5, _LONGEST_SECONDS, 1.5]
    free = 0
    for index in range(count):
        middle, length = (index + 0.5) / count * passed[-1], max(usual[index % len(usual)], _SHORTEST_SECONDS)
        start, end = runs[run := int(np.searchsorted(passed, middle))]
        part = _window(times, end - (passed[run] - middle) - length / 2, length, start, end)
        if part.start >= free:
            free = part.stop
            yield part


def _window(times: np.ndarray, start: float, length: float, earliest: float, latest: float) -> slice:
    """The rows of that stretch, moved or cut to lie within the limits. Never empty."""
    start = max(min(start, latest - length), earliest)
    first = int(np.searchsorted(times, start - 1e-6))
    return slice(first, max(int(np.searchsorted(times, min(start + length, latest) + 1e-6)), first + 1))
