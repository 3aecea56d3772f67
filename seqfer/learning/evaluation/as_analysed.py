"""Scores a finished model by what `analyze` writes for each sample."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from seqfer.analysis import Analysis
from seqfer.face.pose import BOX
from seqfer.features.neutral import NEUTRAL
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.datasets.track_stretches import LEAST_OVERLAP, overlap
from seqfer.learning.datasets.tracking import batches_of, by_source, frames_of
from seqfer.measures.status import PICTURE, STATUSES
from seqfer.model.file import FORMAT_VERSION, from_stored, to_stored
from seqfer.model.model import Model
from seqfer.support.errors import SeqferError
from seqfer.support.progress import Progress
from seqfer.support.threads import one_thread_each
from seqfer.support.workers import Died, Workers

NO_FACE = "(no face)"
_KEPT = ["expression", "confidence", "decided_by", "head"]
_MOST_RISE_FROM_REST = 0.6  # where this share of the clips do, all are taken to
_FEWEST_FOR_WORKERS = 200  # each worker must first be sent the model


def analysed_predictions(
    model: Model, data: Dataset, frontal: bool, workers: Workers, progress: Progress
) -> tuple[pd.DataFrame, Counter[str]]:
    """The predictions of an `Evaluation`, and the samples that were skipped. A sample without a face is wrong."""
    outcomes: dict[Sample, pd.DataFrame | str] = {}
    batches = batches_of(data.samples)
    few = len(data.samples) < _FEWEST_FOR_WORKERS or workers.jobs == 1
    here = ((batch, _analysed(model, batch)) for batch in batches)
    with closing(here if few else workers.run(partial(_analysed_by_worker, to_stored(model)), batches)) as answers:
        for batch, answer in answers:
            outcomes |= dict.fromkeys(batch, answer.reason) if isinstance(answer, Died) else answer
            progress(f"Analysing {data.name}", len(outcomes), len(data.samples))
    if frontal:
        outcomes |= {sample: "not frontal" for sample, rows in outcomes.items() if _is_turned(sample, rows)}
    read = {sample: rows for sample in data.samples if not isinstance(rows := outcomes[sample], str)}
    skipped = data.skipped + Counter(reason for reason in outcomes.values() if isinstance(reason, str))
    if not read:
        raise SeqferError(f"{data.name} has no usable sample: {'; '.join(skipped) or 'it is empty'}")
    rises = _rise_from_rest(read) if data.starts_at_rest is None else data.starts_at_rest
    lines = [
        {"file": sample.name, "subject": sample.subject, "label": sample.label, **_verdict(rows, rises)}
        for sample, rows in read.items()
    ]
    return pd.DataFrame(lines), skipped


def _analysed_by_worker(stored: dict[str, Any], samples: Sequence[Sample]) -> dict[Sample, pd.DataFrame | str]:
    """A model that has run holds LiteRT's interpreter, which cannot be sent to another process."""
    model = Model(**vars(from_stored({"version": FORMAT_VERSION, **stored})))
    vars(model)["sha256"] = ""  # nobody reads this run's record, and hashing would pack the model again
    return _analysed(model, samples)


def _analysed(model: Model, samples: Sequence[Sample]) -> dict[Sample, pd.DataFrame | str]:
    """Each sample's rows of the timeline, or why its file cannot be read."""
    outcomes: dict[Sample, pd.DataFrame | str] = {}
    with one_thread_each():
        for group in by_source(samples):
            analysis, footage = Analysis(model=model), frames_of(group[0])
            try:
                for frame in footage:
                    analysis.feed(frame)
                timeline = analysis.finish(getattr(footage, "damaged_seconds", ())).timeline
                outcomes |= {sample: _rows_of(sample, timeline) for sample in group}
            except SeqferError as error:
                outcomes |= dict.fromkeys(group, str(error))
    return outcomes


def _rows_of(sample: Sample, timeline: pd.DataFrame) -> pd.DataFrame:
    """Those of its stretch, for the face in its box or else the largest."""
    if sample.stretch:
        times = timeline["time"].to_numpy()
        first, last = (times[np.abs(times - min(end, times[-1])).argmin()] for end in sample.stretch)
        timeline = timeline[(times >= first) & (times <= last)]
    faces = dict(list(timeline[timeline["status"] != STATUSES[PICTURE]].groupby("face")))
    if box := sample.box:
        corners = {face: rows[list(BOX)].to_numpy()[0].reshape(2, 2).cumsum(axis=0) for face, rows in faces.items()}
        merits = {face: share for face, each in corners.items() if (share := overlap(each, box)) >= LEAST_OVERLAP}
    else:
        merits = {face: rows["width"].sum() for face, rows in faces.items()}
    return (faces[max(merits, key=merits.__getitem__)] if merits else timeline[:0])[_KEPT]


def _is_turned(sample: Sample, rows: pd.DataFrame | str) -> bool:
    if isinstance(rows, str) or rows.empty:
        return False
    return (dict(sample.parts).get("head") or rows["head"].mode()[0]) != "straight"


def _rise_from_rest(read: dict[Sample, pd.DataFrame]) -> bool:
    """For a set that does not say. Without a neutral class, any rest in a clip is before or after what it shows."""
    if all(sample.label != NEUTRAL for sample in read):
        return True
    shown = [rows["expression"] for sample, rows in read.items() if sample.label != NEUTRAL and len(rows) > 1]
    rising = sum(each.iloc[0] == NEUTRAL and each.nunique() > 1 for each in shown)
    return bool(shown) and rising >= _MOST_RISE_FROM_REST * len(shown)


def _verdict(rows: pd.DataFrame, rises: bool) -> dict[str, object]:
    """The commonest expression. In clips that rise from rest, the rest counts only if there is nothing else."""
    if rows.empty:
        return {"verdict": NO_FACE, "confidence": 0.0, "decided_by": None}
    if rises and (expressive := rows["expression"] != NEUTRAL).any():
        rows = rows[expressive]
    rows = rows[rows["expression"] == rows["expression"].mode()[0]]
    return {
        "verdict": rows["expression"].iloc[0],
        "confidence": rows["confidence"].mean(),
        "decided_by": rows["decided_by"].iloc[0],
    }
