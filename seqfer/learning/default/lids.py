"""Fits the perceptron that reads an eye's opening. Face Mesh teaches it open eyes, and people's labels shut ones."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from seqfer.features.channels import shapes
from seqfer.features.linear import Linear
from seqfer.features.net import standardised
from seqfer.learning.datasets.tracking import frames_of
from seqfer.learning.default.coded_faces import read_fairface, training_photos
from seqfer.learning.default.genki import read_genki
from seqfer.measures.eyes import PATCH_PIXELS, PATCH_SIDE
from seqfer.measures.heads import Lids
from seqfer.measures.patches import EYE_CORNERS, regions_around
from seqfer.support.progress import Progress

_SOURCE_PIXELS = 24  # of Closed Eyes in the Wild's patches
_UPPER_LIDS, _LOWER_LIDS = [[37, 38], [43, 44]], [[41, 40], [47, 46]]
_MESH_SHUT = 0.02  # eye distances between Face Mesh's lids, which never quite meet
_MESH_USUAL = 0.088  # the same on the population's neutral face
_LEAST_MESH_OPENING = 0.35  # of the usual: below it, Face Mesh cannot tell narrow eyes from shut ones
_COPIES = 6  # varied copies of each patch, so that light and framing do not count
_SHUT_COPIES = 12  # more, since shut eyes are the fewer
_HIDDEN = 96  # few units, as the perceptron runs on both eyes in every frame
_EPOCHS = 14
_PENALTY = 0.02


def fit_lids(data: Path, progress: Progress) -> Lids:
    """From the folders eyes, genki and fairface in `data`."""
    rng = np.random.default_rng(0)
    patches, openings = _measured_eyes(data, progress)
    shut, opened = (
        [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in sorted(data.glob(f"eyes/*/{state}/*.jpg"))]
        for state in ("closed", "open")
    )
    # That set's open eyes are there so that its look does not give the answer away. They have no measured opening.
    groups: list[tuple[list, np.ndarray | float, int]] = [
        (patches, openings, _COPIES),
        (shut, 0, _SHUT_COPIES),
        (opened, float(np.median(openings)), _COPIES // 2),
    ]
    inputs = [_varied(patch, rng) for group, _, copies in groups for patch in group * copies]
    targets = np.concatenate([np.resize(target, len(group) * copies) for group, target, copies in groups])
    perceptron = MLPRegressor(
        hidden_layer_sizes=(_HIDDEN,), alpha=_PENALTY, max_iter=_EPOCHS, batch_size=256, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        perceptron.fit(standardised(np.array(inputs)).reshape(len(inputs), -1), targets.astype(np.float32))
    return Lids(*map(Linear, perceptron.coefs_, perceptron.intercepts_))


def _measured_eyes(data: Path, progress: Progress) -> tuple[list[np.ndarray], np.ndarray]:
    """The open eyes in web photos, many of them narrowed by a smile, and how far each is open."""
    patches, openings = [], []
    for dataset in read_genki(data / "genki"), read_fairface(data / "fairface"):
        for sample, track in training_photos(dataset, progress):
            picture, heights = next(iter(frames_of(sample))).picture, shapes(track.points)[0, :, 1]
            gaps = (heights[_LOWER_LIDS] - heights[_UPPER_LIDS]).mean(axis=1)
            for region, gap in zip(regions_around(track.points[0], EYE_CORNERS, PATCH_SIDE), gaps, strict=True):
                if (opening := (gap - _MESH_SHUT) / (_MESH_USUAL - _MESH_SHUT)) > _LEAST_MESH_OPENING:
                    patches.append(picture.smooth_grey(region, _SOURCE_PIXELS))
                    openings.append(opening)
    return patches, np.array(openings)


def _varied(patch: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At the size that is read, with another framing, side, sharpness and noise."""
    warp = cv2.getRotationMatrix2D(((_SOURCE_PIXELS - 1) / 2,) * 2, rng.uniform(-8, 8), rng.uniform(0.94, 1.08))
    warp = warp + np.pad(rng.uniform(-1.5, 1.5, (2, 1)), ((0, 0), (2, 0)))
    moved = cv2.warpAffine(patch.astype(np.float32), warp, patch.shape, borderMode=cv2.BORDER_REPLICATE)
    small = cv2.resize(
        cv2.GaussianBlur(moved, (5, 5), rng.uniform(0.1, 1.2)), (PATCH_PIXELS,) * 2, interpolation=cv2.INTER_AREA
    )
    return (small * rng.uniform(0.5, 1.2) + rng.normal(0, rng.uniform(0, 2), small.shape))[:, :: rng.choice([-1, 1])]
