"""The parts' states, from the same evidence as the action units, without flicker at a limit or in a blink."""

from collections.abc import Mapping

import numpy as np

from seqfer.face.track import tracklet_starts
from seqfer.features.neutral import seconds_each
from seqfer.features.parts import STATES
from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput
from seqfer.measures.evidence import EVIDENCE_SIGNALS, PRESENT, degrees
from seqfer.measures.eyes import EYE_OPENING, openness
from seqfer.measures.heads import HEADS
from seqfer.measures.valence import valence

# Each state shows where any of its signs is present. Where several of a part's states show, the first counts.
_SIGNS = {
    "brows": {"raised": ["au02"], "furrowed": ["au04", "au09"], "flat": ["au01"]},
    "eyes": {"narrowed": ["au07", "closure"], "wide": ["au05"]},
    "mouth": {"corners_up": ["valence"], "open": ["au25"], "corners_down": ["au15"]},
}
_SHORTEST_SECONDS = {"brows": 0.24, "eyes": 0.49, "mouth": 0.24}  # a blink takes up to 0.4
_RELEASE = 0.38  # a sign that was present lasts until it is weaker than this


def steady_states(part: str, signs: Mapping[str, np.ndarray], seconds: np.ndarray) -> np.ndarray:
    """(n,) indices into the part's STATES, from its signs' degrees in an unbroken run of frames that last `seconds`."""
    shortest = _SHORTEST_SECONDS[part]
    if seconds.sum() < shortest:
        return np.full(len(seconds), np.nan)
    # Each state is steadied alone first, or lips that open and close would keep a past smile alive.
    strengths = [np.max([signs[name] for name in names], axis=0) for names in _SIGNS[part].values()]
    seen = [_seen(each >= PRESENT, each < _RELEASE, seconds, shortest) for each in strengths]
    return _lasting(np.select(seen, [STATES[part].index(state) for state in _SIGNS[part]], 0), seconds, shortest)


def _seen(begins: np.ndarray, ends: np.ndarray, seconds: np.ndarray, shortest: float) -> np.ndarray:
    """True from each beginning to the next end. Both must last, or a blink would tip eyes that are near the limit."""
    begins = _lasting(begins, seconds, shortest)
    return _lasting(begins[_latest(begins | ends, 0)], seconds, shortest)


def _lasting(values: np.ndarray, seconds: np.ndarray, shortest: float) -> np.ndarray:
    """A value that lasts under `shortest` gives way to the one before it, which in `live` is already written."""
    if not (changes := values[1:] != values[:-1]).any():
        return values
    run = np.cumsum(np.append(False, changes))
    lasts = (np.bincount(run, seconds) >= shortest)[run]
    if not lasts.any():
        return np.full_like(values, np.bincount(values, seconds).argmax())
    return values[_latest(lasts, int(lasts.argmax()))]


def _latest(marked: np.ndarray, otherwise: int) -> np.ndarray:
    """For each position, the last marked one up to it."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), otherwise))


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    poses, seconds, columns = face.poses, seconds_each(face.poses.times), {}
    for part, states in _SIGNS.items():
        signs = degrees(face, [name for names in states.values() for name in names if name in HEADS], part)
        if part == "eyes":
            signs["closure"] = 1 - openness(face)
        elif part == "mouth":  # crying draws the corners back too, which `smile` alone may take for a slight smile
            signs["valence"] = valence(face)
        columns[part], clear = np.full(len(seconds), np.nan, np.float32), np.flatnonzero(face.readable(part))
        for rows in np.split(clear, tracklet_starts(poses.frames[clear], poses.times[clear])):
            columns[part][rows] = steady_states(part, {name: each[rows] for name, each in signs.items()}, seconds[rows])
    return columns


MEASURE = FrameMeasure(
    order=30,
    columns=tuple(Column(part, part.capitalize(), "state", states, needs=(part,)) for part, states in STATES.items()),
    compute=_compute,
    signals=(*EVIDENCE_SIGNALS, EYE_OPENING),
)
