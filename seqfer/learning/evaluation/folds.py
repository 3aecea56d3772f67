"""Deals a data set out for cross-validation."""

from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.support.errors import SeqferError


def deal_folds(data: Dataset, folds: int | None, split: str, most: int | None = None) -> dict[Sample, int]:
    """Subjects, or else samples, are dealt out in sorted order. `most` limits the default number of folds."""
    if split == "subject" and not all(sample.subject for sample in data.samples):
        raise no_subjects(data, "ask for --split image")
    groups = {sample: str(sample.subject if split == "subject" else sample.name) for sample in data.samples}
    order = {group: index for index, group in enumerate(sorted(set(groups.values())))}
    count = min(data.folds, most or data.folds, len(order)) if folds is None else folds
    if not 2 <= count <= len(order):
        raise SeqferError(
            f"cross-validation needs from 2 folds to one for each {split}, and {data.name} has {len(order)} {split}(s)"
        )
    return {sample: order[group] % count for sample, group in groups.items()}


def no_subjects(data: Dataset, otherwise: str) -> SeqferError:
    example = next(sample for sample in data.samples if not sample.subject)
    if any(sample.split for sample in data.samples):
        return SeqferError(f"{data.name} names no subjects: {otherwise}")
    if example.row:
        return SeqferError(f"{data.name} names no subject in row {example.row}: fill in that column, or {otherwise}")
    return SeqferError(
        f"{data.name} names no subject for {example.name}: put each person's clips in a folder of their own "
        f"inside each class, as in happy/anna/take-1/0001.png or happy/anna/1.mp4, or {otherwise}"
    )
