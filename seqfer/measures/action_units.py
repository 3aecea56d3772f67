"""Fifteen action units of the Facial Action Coding System."""

import numpy as np

from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput
from seqfer.measures.evidence import EVIDENCE_SIGNALS, PRESENT, degrees

# By the part of the face in which each shows.
_NAMES = {
    "brows": {1: "inner brow raiser", 2: "outer brow raiser", 4: "brow lowerer"},
    "eyes": {5: "upper lid raiser", 6: "cheek raiser", 7: "lid tightener", 9: "nose wrinkler"},
    "mouth": {
        12: "lip corner puller",
        15: "lip corner depressor",
        17: "chin raiser",
        20: "lip stretcher",
        23: "lip tightener",
        24: "lip pressor",
        25: "lips part",
        27: "mouth stretch",
    },
}


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    for part, units in _NAMES.items():
        columns |= degrees(face, [f"au{unit:02}" for unit in units], part)
    return columns


MEASURE = FrameMeasure(
    order=50,
    columns=tuple(
        Column(f"au{unit:02}", f"AU{unit} {name}", present_from=PRESENT, needs=(part,))
        for part, units in _NAMES.items()
        for unit, name in units.items()
    ),
    compute=_compute,
    signals=EVIDENCE_SIGNALS,
)
