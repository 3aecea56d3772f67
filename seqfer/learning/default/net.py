"""Trains the appearance net on FER+, with the votes as soft labels."""

import numpy as np

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.net import AppearanceNet
from seqfer.learning.datasets.dataset import EXPRESSIONS
from seqfer.learning.datasets.tracking import TrackedDataset, frames_of
from seqfer.learning.nets.augment import augmented
from seqfer.learning.nets.backbone import pretrained_net
from seqfer.learning.nets.loop import TrainingSchedule, trained
from seqfer.support.progress import Progress
from seqfer.video.picture import Region

EPOCHS = 32
_BATCH = 64
_LEARNING_RATE = 2e-3
_BALANCE = 0.4  # 0 draws faces as they come, 1 draws every class equally often


def train_net(crops: np.ndarray, votes: np.ndarray, progress: Progress) -> AppearanceNet:
    """From FER+'s training split: (n, 64, 64) faces and their (n, classes) votes."""
    rows, targets = crops.reshape(len(crops), -1), votes / votes.sum(axis=1, keepdims=True)
    weights = targets @ targets.mean(axis=0) ** -_BALANCE
    steps = EPOCHS * len(rows) // _BATCH
    schedule = TrainingSchedule("Training the appearance net", steps, _BATCH, _LEARNING_RATE, augmented, repeats=False)
    layers, head = trained(
        lambda: pretrained_net(len(EXPRESSIONS)), rows, targets, weights, schedule, progress
    ).frozen()
    head[-1] += np.log(targets.mean(axis=0) / np.average(targets, axis=0, weights=weights))  # undoes the balancing
    return AppearanceNet(layers, head, list(EXPRESSIONS), {"FER+": ["train"]})


_USUAL_PLACE = Region(24, 25, 46)


def crops_and_votes(ferplus: TrackedDataset, split: str) -> tuple[np.ndarray, np.ndarray]:
    """Every face of the split: aligned where Face Mesh fits it, and else cut from where faces usually are."""
    tracks = dict(ferplus.clips)
    samples = [sample for sample in ferplus.dataset.samples if sample.split == split]
    crops = [
        tracks[sample].crops[0]
        if sample in tracks
        else next(iter(frames_of(sample))).picture.smooth_grey(_USUAL_PLACE, CROP_SIZE)
        for sample in samples
    ]
    votes = [[dict(sample.soft).get(name, 0) for name in EXPRESSIONS] for sample in samples]
    return np.array(crops), np.array(votes)
