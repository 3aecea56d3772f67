"""Which of a data set's samples a model is trained on."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from seqfer.face.pose import Poses
from seqfer.face.track import Track
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.datasets.tracking import TrackedDataset
from seqfer.learning.fitting.examples import evenly
from seqfer.learning.method import Recipe
from seqfer.measures.head import DIRECTIONS, directions
from seqfer.model.parts import TrainingSet


def for_training(dataset: Dataset, recipe: Recipe) -> Dataset:
    """The samples to train on: an even spread of an official split's training part, or else all."""
    skipped = Counter(dataset.skipped)
    by_class: dict[str, list[Sample]] = defaultdict(list)
    for sample in dataset.samples:
        if sample.split not in (None, "train"):
            skipped[f"the official {sample.split} split"] += 1
        elif sample.unclear and not recipe.soft:
            skipped["fewer than half of the votes for any class"] += 1
        else:
            by_class[sample.label].append(sample)
    kept, most = set(), recipe.method.most_of_a_class
    for samples in by_class.values():
        if most and samples[0].split and len(samples) > most:
            skipped[f"beyond {most:,} of its class"] += len(samples) - most
            samples = [samples[index] for index in evenly(len(samples), most)]
        kept |= set(samples)
    return replace(dataset, samples=[sample for sample in dataset.samples if sample in kept], skipped=skipped)


def frontal_only(tracked: TrackedDataset) -> TrackedDataset:
    """The faces that look straight ahead: by their raters, or else by the `head` column in most of their frames."""

    def is_frontal(sample: Sample, track: Track) -> bool:
        head = dict(sample.parts).get("head") or DIRECTIONS[np.bincount(directions(Poses.of(track).angles)).argmax()]
        return head == "straight"

    clips = [clip for clip in tracked.clips if is_frontal(*clip)]
    return replace(
        tracked, clips=clips, skipped=tracked.skipped + Counter({"not frontal": len(tracked.clips) - len(clips)})
    )


def account_of(tracked: TrackedDataset) -> TrainingSet:
    samples = [sample for sample, _ in tracked.clips]
    used = dict(sorted(Counter(sample.label for sample in samples).items()))
    seen = sorted({name for sample in samples if (name := sample.subject or sample.split)})
    return TrainingSet(tracked.dataset.name, tracked.dataset.credit, used, dict(tracked.skipped), seen)
