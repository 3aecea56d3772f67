"""Joins the names that people give their classes to those that a model knows."""

from collections.abc import Sequence
from dataclasses import replace

from seqfer.learning.datasets.dataset import Dataset

_ADJECTIVES = {
    "angry": "anger",
    "contemptuous": "contempt",
    "disgusted": "disgust",
    "afraid": "fear",
    "fearful": "fear",
    "happy": "happiness",
    "sad": "sadness",
    "surprised": "surprise",
}


def named_as(dataset: Dataset, classes: Sequence[str]) -> Dataset:
    """With `Happy` as the model's `happiness`, and so on: it would otherwise be a rival class for the same faces."""
    known = {usual_name(name): name for name in classes}

    def renamed(label: str) -> str:
        return label if label in classes else known.get(usual_name(label), label)

    samples = [
        replace(sample, label=renamed(sample.label), soft=tuple((renamed(name), share) for name, share in sample.soft))
        for sample in dataset.samples
    ]
    return replace(dataset, samples=samples)


def usual_name(name: str) -> str:
    return _ADJECTIVES.get(name.casefold(), name.casefold())
