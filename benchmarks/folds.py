"""Lets a benchmark read CK+'s people with measures that never learned from them."""

from collections.abc import Iterable, Iterator
from functools import cache
from unittest.mock import patch

import pandas as pd
from common import data_folder

from seqfer.analysis import Analysis
from seqfer.learning.datasets import ckplus
from seqfer.learning.datasets.dataset import Sample
from seqfer.learning.default.coded_faces import coded_faces
from seqfer.learning.default.heads import HeadFitter
from seqfer.measures.heads import Heads, measure_model
from seqfer.model.model import default_net
from seqfer.support.progress import no_progress
from seqfer.video.picture import Frame

FOLDS = 5


def unseen_subjects() -> Iterator[list[Sample]]:
    """Each subject's sequences. Until the next is asked for, `analyze` uses heads that were fitted without them."""
    samples = ckplus.read(data_folder() / "ckplus").samples
    subjects = sorted({str(sample.subject) for sample in samples})
    for fold in (tuple(subjects[first::FOLDS]) for first in range(FOLDS)):
        with patch.dict(vars(measure_model()), heads=_heads_without(fold)):
            for subject in fold:
                yield [sample for sample in samples if sample.subject == subject]


@cache
def _heads_without(subjects: tuple[str, ...]) -> Heads:
    return _fitter().fit(subjects)


@cache
def _fitter() -> HeadFitter:
    return HeadFitter(coded_faces(data_folder(), default_net(), no_progress))


def main_face(frames: Iterable[Frame], **options: object) -> pd.DataFrame:
    """The timeline's row of the largest face in each frame."""
    analysis = Analysis(**options)
    for frame in frames:
        analysis.feed(frame)
    timeline = analysis.finish().timeline
    return timeline.sort_values(["frame", "width"], ascending=[True, False]).drop_duplicates("frame").set_index("frame")
