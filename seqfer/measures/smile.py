"""How broadly a face smiles."""

from seqfer.measures.declaration import Column, FrameMeasure
from seqfer.measures.evidence import EVIDENCE_SIGNALS, PRESENT, degrees

MEASURE = FrameMeasure(
    order=40,
    columns=(Column("smile", "Smile", present_from=PRESENT, summary="mean", shown=True, needs=("mouth",)),),
    compute=lambda face: degrees(face, ["smile"], "mouth"),
    signals=EVIDENCE_SIGNALS,
)
