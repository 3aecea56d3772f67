"""The parts' states through time: no flicker at a limit, no blink, and no change that the head's pose could explain."""

import numpy as np

from seqfer.face.pose import Poses
from seqfer.face.track import tracklet_starts
from seqfer.features.neutral import seconds_each
from seqfer.features.parts import POPULATION, STATES, Rest, part_measures, state_of, strengths
from seqfer.measures.declaration import FACE_PARTS, Column, FrameMeasure, MeasureInput, RawSignal

UNKNOWN = -1
PART_DISTANCES = RawSignal(
    "parts", lambda batch: part_measures(batch.track.points), population=lambda: POPULATION.measures
)
_SHORTEST_SECONDS = {"brows": 0.24, "eyes": 0.49, "mouth": 0.24}  # a blink takes up to 0.4
_RELEASE = 0.65  # a sign that was seen lasts until it is weaker than this
_BLUR_PIXELS, _SHARP_EYE_DISTANCE = 0.4, 100.0  # in a smaller face, the slightest signs are less than a pixel


def steady_states(poses: Poses, measures: np.ndarray, trusted: np.ndarray, rest: Rest) -> np.ndarray:
    """(n, 3) indices into STATES, or UNKNOWN, from one face's (n, 8) measures."""
    states = np.full((len(measures), len(STATES)), UNKNOWN)
    seconds, clear = seconds_each(poses.times), np.flatnonzero(trusted)
    blur = _BLUR_PIXELS * np.maximum(1 / poses.eye_distances - 1 / _SHARP_EYE_DISTANCE, 0)
    for rows in np.split(clear, tracklet_starts(poses.frames[clear], poses.times[clear])):
        for column, (part, shortest) in enumerate(_SHORTEST_SECONDS.items()):
            if seconds[rows].sum() >= shortest:
                strength, doubt = strengths(measures[rows], rest, part, blur[rows])
                begins, ends = (strength >= 1 + doubt).T, (strength < _RELEASE).T
                # Each sign is steadied alone first, or lips that open and close would keep a past smile alive.
                seen = [_seen(*each, seconds[rows], shortest) for each in zip(begins, ends, strict=True)]
                states[rows, column] = _lasting(state_of(np.column_stack(seen), part), seconds[rows], shortest)
    return states


def _seen(begins: np.ndarray, ends: np.ndarray, seconds: np.ndarray, shortest: float) -> np.ndarray:
    """True from each beginning to the next end. Both must last, or a blink would tip eyes that are near the limit."""
    begins = _lasting(begins, seconds, shortest)
    return _lasting(begins[_latest(begins | ends, 0)], seconds, shortest)


def _lasting(values: np.ndarray, seconds: np.ndarray, shortest: float) -> np.ndarray:
    """A value that lasts under `shortest` gives way to the one before it, which in `live` is already written."""
    run = np.cumsum(np.append(False, values[1:] != values[:-1]))
    lasts = (np.bincount(run, seconds) >= shortest)[run]
    if not lasts.any():
        return np.full_like(values, np.bincount(values, seconds).argmax())
    return values[_latest(lasts, int(lasts.argmax()))]


def _latest(marked: np.ndarray, otherwise: int) -> np.ndarray:
    """For each position, the last marked one up to it."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), otherwise))


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    rest = Rest(face.baseline.values[PART_DISTANCES.name], face.baseline.own_share)
    states = steady_states(face.poses, face.per_frame(PART_DISTANCES), face.readable(*FACE_PARTS), rest)
    return dict(zip(STATES, np.where(states == UNKNOWN, np.nan, states).T, strict=True))


MEASURE = FrameMeasure(
    order=30,
    columns=tuple(Column(part, part.capitalize(), "state", states, needs=(part,)) for part, states in STATES.items()),
    compute=_compute,
    signals=(PART_DISTANCES,),
)
