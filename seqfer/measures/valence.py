"""A formula over graded evidence, as in FaceReader: the smile, less the strongest negative expression."""

import numpy as np

from seqfer.measures.declaration import FACE_PARTS, Column, FrameMeasure, MeasureInput
from seqfer.measures.evidence import EVIDENCE_SIGNALS, degrees
from seqfer.measures.heads import NEGATIVE


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    return {"valence": face.computed["smile"] - np.max([*degrees(face, NEGATIVE, *FACE_PARTS).values()], axis=0)}


MEASURE = FrameMeasure(
    order=60,
    columns=(Column("valence", "Valence", scale=(-1, 1), summary="mean", shown=True, needs=FACE_PARTS),),
    compute=_compute,
    signals=EVIDENCE_SIGNALS,
)
