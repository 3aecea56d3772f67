"""Makes models/measures.seqfer."""

from pathlib import Path

from seqfer.features.net import AppearanceNet
from seqfer.learning.default.coded_faces import coded_faces
from seqfer.learning.default.heads import HeadFitter
from seqfer.learning.default.lids import fit_lids
from seqfer.measures.heads import MeasureModel, net_digest
from seqfer.support.progress import Progress


def rebuild(data: Path, net: AppearanceNet, output: Path, progress: Progress) -> None:
    """From the folders ckplus, ferplus, ravdess, genki, fairface and eyes in `data`."""
    heads = HeadFitter(coded_faces(data, net, progress)).fit()
    MeasureModel(heads, fit_lids(data, progress), net_digest(net)).save(output)
