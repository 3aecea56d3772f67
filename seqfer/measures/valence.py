"""A formula over graded evidence, as in FaceReader: the smile, less the strongest negative expression."""

import numpy as np

from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput
from seqfer.measures.evidence import EVIDENCE_SIGNALS, degrees
from seqfer.measures.heads import NEGATIVE


def valence(face: MeasureInput) -> np.ndarray:
    """(n,) from the frames in which the mouth can be read, so that sunglasses or a fringe do not empty it."""
    smile, *negative = degrees(face, ["smile", *NEGATIVE], "mouth").values()
    return smile - np.max(negative, axis=0)


MEASURE = FrameMeasure(
    order=60,
    columns=(Column("valence", "Valence", scale=(-1, 1), summary="mean", shown=True, needs=("mouth",)),),
    compute=lambda face: {"valence": valence(face)},
    signals=EVIDENCE_SIGNALS,
)
