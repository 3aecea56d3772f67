"""A formula over graded evidence, as in FaceReader: the smile, less the strongest negative expression."""

import numpy as np

from seqfer.measures.declaration import FACE_PARTS, Column, FrameMeasure, MeasureInput
from seqfer.measures.evidence import EVIDENCE_SIGNALS, degrees
from seqfer.measures.heads import NEGATIVE


def valence(face: MeasureInput, *parts: str) -> np.ndarray:
    """(n,) from the frames in which these parts can be read."""
    smile, *negative = degrees(face, ["smile", *NEGATIVE], *parts).values()
    return smile - np.max(negative, axis=0)


MEASURE = FrameMeasure(
    order=60,
    columns=(Column("valence", "Valence", scale=(-1, 1), summary="mean", shown=True, needs=FACE_PARTS),),
    compute=lambda face: {"valence": valence(face, *FACE_PARTS)},
    signals=EVIDENCE_SIGNALS,
)
