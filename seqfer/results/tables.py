"""Lays the faces' readings out as the timeline and the table of episodes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqfer.face.pose import BOX, Poses
from seqfer.features.channels import Signal
from seqfer.measures import declared_columns
from seqfer.measures.declaration import Column
from seqfer.measures.status import NO_FACE, OK, STATUSES
from seqfer.sequence.episodes import Decoding
from seqfer.sequence.grid import Grid, runs
from seqfer.sequence.hmm import PHASES
from seqfer.sequence.probabilities import frame_probabilities
from seqfer.sequence.verdict import MEMBERS, NOT_ASKED

VOTE_COLUMNS = [*MEMBERS, "decided_by"]
EPISODE_TYPES = {
    **dict.fromkeys(["episode", "face"], "Int64"),
    "expression": "object",
    **dict.fromkeys(["start", "apex", "end"], "float64"),
    **dict.fromkeys(["start_frame", "end_frame"], "int64"),
    **dict.fromkeys(["confidence", "intensity"], "float64"),
    **dict.fromkeys(VOTE_COLUMNS, "object"),
    "speaking": "float64",
}
_SUREST = 0.99  # the labels that a model learns from are no surer
_DOUBT = 0.7  # in a doubtful frame, the probabilities and the confidence go this share of the way to a guess
_INTENSITY_SLOPE = np.arctanh(0.5)  # a typical apex is at 0.5, so that the strongest ones still differ

Columns = dict[str, np.ndarray]
"""A table's columns, by name. An unknown value is NaN."""


def tables(times: np.ndarray, faces: Sequence[Columns], types: dict[str, str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The timeline and the episodes of a video whose frames have these times."""
    timeline = _laid_out(np.arange(len(times)), times, faces, types)
    # Until here each face counts its own episodes.
    inside = ~np.isnan(timeline["episode"])
    pairs = timeline["episode"] * np.nanmax(timeline["face"], initial=0) + timeline["face"]
    timeline["episode"][inside] = pd.factorize(pairs[inside])[0] + 1
    return _table(timeline, types), _table(_episodes(timeline), EPISODE_TYPES)


def timeline_of(frames: np.ndarray, times: np.ndarray, faces: Sequence[Columns], types: dict[str, str]) -> pd.DataFrame:
    """Part of a timeline: the rows of these frames, from faces' columns that hold no others."""
    return _table(_laid_out(frames, times, faces, types), types)


def _laid_out(frames: np.ndarray, times: np.ndarray, faces: Sequence[Columns], types: dict[str, str]) -> Columns:
    faceless = np.setdiff1d(frames, np.concatenate([frames[:0], *(face["frame"] for face in faces)]))
    parts = [{"frame": faceless, "status": _named(STATUSES, np.full(len(faceless), NO_FACE))}, *faces]

    def gathered(name: str) -> np.ndarray:
        return np.concatenate([part[name] if name in part else np.full(len(part["frame"]), np.nan) for part in parts])

    order = np.lexsort([gathered("face"), gathered("frame")])
    columns = {name: gathered(name)[order] for name in types}
    columns |= {each.name: _written(each, columns[each.name]) for each in declared_columns(types)}
    return columns | {"time": times[np.searchsorted(frames, columns["frame"])].round(6)}


def _table(columns: Columns, types: dict[str, str]) -> pd.DataFrame:
    # All else is done on plain arrays: each step in pandas costs more than a frame of video does.
    columns = columns | {"intensity": np.tanh(_INTENSITY_SLOPE * columns["intensity"].clip(0)).round(3)}
    index = pd.RangeIndex(len(columns["face"]))
    return pd.DataFrame({name: _typed(columns[name], kind, index) for name, kind in types.items()}, index, copy=False)


def _typed(values: np.ndarray, kind: str, index: pd.Index) -> np.ndarray | pd.Series:
    return values.astype(kind, copy=False) if kind in ("int64", "float64") else pd.Series(values, index, kind)


def timeline_types(classes: Sequence[str], measured: Sequence[Column]) -> dict[str, str]:
    """The timeline's columns in their order, with their types in pandas."""
    return {
        "frame": "int64",
        "time": "float64",
        "face": "Int64",
        "status": "object",
        "expression": "object",
        "confidence": "float64",
        "intensity": "float64",
        "episode": "Int64",
        "phase": "object",
        **{f"p_{name}": "float64" for name in classes},
        **dict.fromkeys(VOTE_COLUMNS, "object"),
        **dict.fromkeys(BOX, "float64"),
        **{column.name: column.dtype for column in measured},
    }


def face_columns(
    face: int, poses: Poses, status: np.ndarray, grid: Grid, reading: Decoding, classes: list[str]
) -> Columns:
    """All but the measures. Its `episode` tells this face's episodes apart, and is not yet their number."""
    segments, nearest = reading.segments, grid.nearest
    segment = np.searchsorted([each.steps.stop for each in segments], nearest, side="right")
    hmm, knn, svm = np.array([each.votes or (NOT_ASKED,) * 3 for each in segments]).T
    both_voted = (hmm != NOT_ASKED) & (knn != NOT_ASKED)
    scores, doubtful = Signal(grid.times, reading.scores).at(poses.times).astype(float), status != OK
    probabilities, confidence = np.empty_like(scores), np.empty(len(scores))
    episode = np.full(len(scores), np.nan)
    for rows in runs(segment):
        each = segments[segment[rows.start]]
        # An episode bridges doubtful frames, but nobody can say that it began or went on in them.
        if each.is_episode and len(clear := rows.start + np.flatnonzero(~doubtful[rows])):
            episode[clear[0] : clear[-1] + 1] = segment[rows.start]
        weights, sure = reading.weights[nearest[rows]], min(each.confidence, _SUREST)
        probabilities[rows] = frame_probabilities(scores[rows], each.label, sure, weights)
        # A verdict cannot be less likely than its rivals, so the least confidence is what that gives it.
        confidence[rows] = min(max(sure, np.average(probabilities[rows, each.label], weights=weights)), _SUREST)
    for values in (probabilities, confidence):
        values[doubtful] += (1 / len(classes) - values[doubtful]) * _DOUBT
    return {
        "frame": poses.frames,
        "face": np.full(len(nearest), face),
        "status": _named(STATUSES, status),
        "expression": _named(classes, np.array([each.label for each in segments])[segment]),
        "confidence": confidence.round(3),
        "intensity": reading.intensity[nearest],
        "episode": episode,
        "phase": _named(PHASES, np.where(np.isnan(episode), -1, reading.phase[nearest])),
        **{f"p_{name}": column for name, column in zip(classes, _rounded_to_one(probabilities).T, strict=True)},
        "hmm": _named(classes, hmm[segment]),
        "knn": _named(classes, knn[segment]),
        "svm": _named(classes, svm[segment]),
        "decided_by": _named(("agreement", "svm"), np.where(both_voted, svm != NOT_ASKED, -1)[segment]),
        **dict(zip(BOX, poses.boxes.astype(float).round(1).T + 0.0, strict=True)),
    }


def _written(column: Column, values: np.ndarray) -> np.ndarray:
    if column.kind == "state":
        return _named(column.states, np.nan_to_num(values, nan=-1).astype(int))
    return values.astype(float).round(column.decimals) + 0.0  # adding 0 takes the sign off -0


def _named(names: Sequence[str], indices: np.ndarray) -> np.ndarray:
    """An index just before or just past the names is an unknown value."""
    return np.array([*names, np.nan], object)[indices]


def _rounded_to_one(probabilities: np.ndarray) -> np.ndarray:
    rounded = probabilities.round(4)
    rounded[np.arange(len(rounded)), rounded.argmax(axis=1)] += 1 - rounded.sum(axis=1)
    return rounded.round(4)


def _mean_by(episodes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each episode in order, the mean of its known values."""
    index, known = episodes.astype(int) - 1, ~np.isnan(values)
    counts = np.bincount(index, known)
    return np.bincount(index, np.nan_to_num(values)) / np.where(counts, counts, np.nan)


def _episodes(timeline: Columns) -> Columns:
    inside = np.flatnonzero(~np.isnan(timeline["episode"]))

    def first_of_each(rows: np.ndarray) -> np.ndarray:
        return rows[np.unique(timeline["episode"][rows], return_index=True)[1]]

    first, last = first_of_each(inside), first_of_each(inside[::-1])
    # The apex is the strongest frame that can be trusted.
    apex = first_of_each(
        inside[np.lexsort([-timeline["intensity"][inside], timeline["status"][inside] != STATUSES[OK]])]
    )
    return {name: column[first] for name, column in timeline.items()} | {
        "start": timeline["time"][first],
        "apex": timeline["time"][apex],
        "end": timeline["time"][last],
        "start_frame": timeline["frame"][first],
        "end_frame": timeline["frame"][last],
        "intensity": timeline["intensity"][apex],
        "confidence": timeline["confidence"][apex],
        "speaking": _mean_by(timeline["episode"][inside], timeline["speaking"][inside]).round(3),
    }
