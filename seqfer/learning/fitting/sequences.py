"""The labelled stretches of features that the HMMs, the KNN and the SVM learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqfer.learning.fitting.clips import Clip
from seqfer.learning.fitting.examples import Examples, priority_sample
from seqfer.model.parts import Exemplars

_MILD_SHARES = (0.4, 0.65)  # of the way from rest to the apex: most footage is milder than a posed apex
_MOST_ROWS = 4  # each is the mean of a part of its sequence, as a segment is named by many frames together
_MOST_EXEMPLARS = 3000  # they add about 2 MB to the model's file
_HALF_WEIGHT_EXAMPLES = 60  # so many new examples of a class count half as much as all the kept ones
_NEW_CLASS_WEIGHT = 0.25  # of that say: at more, a new class takes still more faces from the known ones


class LabelledSequence(NamedTuple):
    times: np.ndarray
    features: np.ndarray
    """(frames, width)"""
    baseline: np.ndarray
    """(width,) the neutral face, as far as it is known."""
    label: int
    weight: float
    fold: int


def sequences_of(
    examples: Examples,
    clips: Sequence[Clip],
    features: Sequence[np.ndarray],
    baselines: Sequence[np.ndarray],
    mild: bool,
) -> list[LabelledSequence]:
    """With `mild`, where a clip rises from rest, milder blends of its apex share that apex's weight."""
    found = []
    for index, frames, label, weight, fold in zip(*vars(examples).values(), strict=True):
        clip, shown = clips[index], features[index][frames]
        copies = [shown]
        if mild and clip.progress is not None and label:
            rest = features[index][0]
            copies += [rest + share * (shown - rest) for share in _MILD_SHARES]
        weights = [weight / 2, *[weight / 2 / len(_MILD_SHARES)] * len(_MILD_SHARES)] if copies[1:] else [weight]
        found += [
            LabelledSequence(clip.times[frames], copy, baselines[index], label, share, fold)
            for copy, share in zip(copies, weights, strict=True)
        ]
    return found


def columns_of(sequences: Sequence[LabelledSequence]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their labels, weights and folds."""
    labels, weights, folds = map(np.array, zip(*(each[3:] for each in sequences), strict=True))
    return labels, weights, folds


def rows_of(sequences: Sequence[LabelledSequence]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A few rows of features for each sequence, with each row's baseline, label, weight and fold."""
    counts = np.array([min(len(each.features), _MOST_ROWS) for each in sequences])
    rows = [
        each.features
        if len(each.features) == count
        else [part.mean(axis=0) for part in np.array_split(each.features, count)]
        for each, count in zip(sequences, counts, strict=True)
    ]
    labels, weights, folds = columns_of(sequences)
    baselines = np.array([each.baseline for each in sequences], np.float32).repeat(counts, axis=0)
    return np.vstack(rows), baselines, labels.repeat(counts), (weights / counts).repeat(counts), folds.repeat(counts)


def exemplars_of(sequences: Sequence[LabelledSequence]) -> Exemplars:
    labels, weights, folds = columns_of(sequences)
    kept, weights = priority_sample(weights, _MOST_EXEMPLARS)
    means = np.array([sequences[index].features.mean(axis=0) for index in kept], np.float16)
    baselines = np.array([sequences[index].baseline for index in kept], np.float16)
    distinct, rows = np.unique(baselines, axis=0, return_inverse=True)
    return Exemplars(means, distinct, rows.ravel(), labels[kept], weights.astype(np.float32), folds[kept])


def with_exemplars(
    sequences: Sequence[LabelledSequence], exemplars: Exemplars, labels: np.ndarray
) -> list[LabelledSequence]:
    """With another model's exemplars, whose classes have these `labels` now.

    A few new examples say little of their class, and must not outweigh the thousands behind the exemplars.
    """
    features, baselines = exemplars.features.astype(np.float32), exemplars.baselines.astype(np.float32)
    kept = zip(
        features, exemplars.baseline_rows, labels[exemplars.labels], exemplars.weights, exemplars.folds, strict=True
    )
    old = [LabelledSequence(np.zeros(1), row[None], baselines[at], *rest) for row, at, *rest in kept]
    counts = np.bincount(columns_of(sequences)[0], minlength=labels.max() + 1)
    says = counts / (counts + _HALF_WEIGHT_EXAMPLES)
    both = _summing_to(old, np.ones(len(says))) + _summing_to(sequences, says)
    # A new class at full weight would claim every face that is filmed as its examples are.
    totals = np.where(np.isin(np.arange(len(says)), labels), 1, _NEW_CLASS_WEIGHT * says)
    return _summing_to(both, totals * len(both) / totals.sum())


def _summing_to(sequences: Sequence[LabelledSequence], totals: np.ndarray) -> list[LabelledSequence]:
    labels, weights, _ = columns_of(sequences)
    weights = weights * totals[labels] / np.bincount(labels, weights)[labels]
    return [each._replace(weight=weight) for each, weight in zip(sequences, weights, strict=True)]
