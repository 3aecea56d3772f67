"""Cuts clips into the labelled stretches that a model learns from, and weighs them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqfer.features.neutral import NEUTRAL
from seqfer.learning.datasets.dataset import Sample
from seqfer.learning.fitting.clips import Clip
from seqfer.learning.fitting.unfamiliar import set_weight

INNER_FOLDS = 4
AT_REST = 0.1  # of the way from the resting start to the apex: less is within the landmarks' jitter
AT_APEX = 0.85  # from here on, a rise has levelled off


@dataclass(frozen=True)
class Examples:
    """n stretches. Each shows one class throughout: a whole clip, or a clip's rest, or its apex."""

    clips: np.ndarray
    """(n,) indices of their clips."""
    frames: list[np.ndarray]
    """Indices into each clip's frames."""
    labels: np.ndarray
    weights: np.ndarray
    """(n,) every class sums to the same."""
    folds: np.ndarray
    """(n,) keeps each person's examples together."""


def classes_of(clips: Sequence[Clip], known: Sequence[str] = ()) -> list[str]:
    names = {clip.sample.label for clip in clips} | {NEUTRAL for clip in clips if clip.progress is not None}
    return sorted(names | {*known}, key=lambda name: (name != NEUTRAL, name))


def inner_folds(clips: Sequence[Clip]) -> np.ndarray:
    people = {person: index for index, person in enumerate(dict.fromkeys(clip.person for clip in clips))}
    return np.array([people[clip.person] % INNER_FOLDS for clip in clips])


def examples_in(clips: Sequence[Clip], classes: list[str], soft: bool = False) -> Examples:
    """With `soft`, a stretch is an example of each class that people gave it, weighed by its share."""
    found = []
    for index, clip in enumerate(clips):
        shares = shares_of(clip.sample, classes) if soft else np.equal(classes, clip.sample.label)
        shown = np.arange(len(clip.times)) if clip.progress is None else np.flatnonzero(clip.progress >= AT_APEX)
        found += [(index, shown, label, float(shares[label])) for label in np.flatnonzero(shares).tolist()]
        if clip.progress is not None:
            found.append((index, np.arange(np.argmax(clip.progress > AT_REST)), classes.index(NEUTRAL), 1.0))
    indices, frames, labels, parts = (list(column) for column in zip(*found, strict=True))
    # Within a class a data set's say is not its size, or its look would hint at its commonest class.
    groups = [(clips[index].dataset, label) for index, label in zip(indices, labels, strict=True)]
    sizes: dict[tuple[str, int], float] = defaultdict(float)
    for group, part in zip(groups, parts, strict=True):
        sizes[group] += part
    weights = np.divide(parts, [sizes[group] / set_weight(group[0], classes[group[1]]) for group in groups])
    weights /= np.bincount(labels, weights)[labels]
    return Examples(np.array(indices), frames, np.array(labels), weights / weights.mean(), inner_folds(clips)[indices])


def shares_of(sample: Sample, classes: list[str]) -> np.ndarray:
    """(classes,) its soft label, which sums to 1. A class that leads in no sample is not learned."""
    given = dict(sample.soft)
    if not given.get(sample.label):
        given = {sample.label: 1}
    shares = np.array([given.get(name, 0) for name in classes], float)
    return shares / shares.sum()


def priority_sample(weights: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` indices, and their new weights: an unlikely draw stands for those that were not drawn."""
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    ranks = np.random.default_rng(0).random(len(weights)) / weights
    kept = np.sort(np.argsort(ranks)[:most])
    return kept, np.maximum(weights[kept], 1 / ranks[kept].max())


def evenly(count: int, most: int) -> np.ndarray:
    """At most `most` indices below `count`, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
