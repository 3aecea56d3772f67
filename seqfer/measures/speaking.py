"""Visible speech: the lips open and close again and again, where an expression moves them once."""

import numpy as np

from seqfer.features.parts import LIP_OPENING
from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput
from seqfer.measures.part_states import PART_DISTANCES

_LEAST_STROKE = 0.012  # eye distances; less is jitter
_LONGEST_STROKE_SECONDS = 0.75
_FEWEST_STROKES = 3
_SHORTEST_SECONDS = 0.5  # a face seen for less cannot show that many


def speaking(times: np.ndarray, opening: np.ndarray) -> np.ndarray:
    """(n,) True wherever several quick strokes of the lips follow one another."""
    strokes = _strokes(opening.tolist())
    result = np.zeros(len(times), bool)
    for first, last in zip(strokes, strokes[_FEWEST_STROKES - 1 :], strict=False):
        if times[last] - times[first] <= (_FEWEST_STROKES - 1) * _LONGEST_STROKE_SECONDS:
            result[first : last + 1] = True
    return result


def _strokes(opening: list[float]) -> list[int]:
    """The frames at which the lips are first seen to have changed direction."""
    found, direction = [], 0
    low = high = opening[0] if opening else 0.0
    for index, value in enumerate(opening):
        low, high = min(low, value), max(high, value)
        opens = direction <= 0 and value - low > _LEAST_STROKE
        closes = direction >= 0 and high - value > _LEAST_STROKE
        if opens or closes:
            found.append(index)
            direction, low, high = 1 if opens else -1, value, value
    return found


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    times, clear = face.poses.times, face.readable("mouth")
    marked = np.zeros(len(times))
    marked[clear] = speaking(times[clear], face.per_frame(PART_DISTANCES)[clear, LIP_OPENING])
    return {"speaking": np.where(np.ptp(times) < _SHORTEST_SECONDS, np.nan, marked)}


MEASURE = FrameMeasure(
    order=20,
    columns=(Column("speaking", "Speaking", "flag", summary="share", shown=True, needs=("mouth",), in_stills=False),),
    compute=_compute,
    signals=(PART_DISTANCES,),
)
