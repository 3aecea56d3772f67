"""Trains the occlusion net, in two rounds.

The first sees only pasted coverings. It then sorts the web photos, some thousands of which show real hands, hair and
sunglasses. The second round learns from those as well, and pastes only on faces that are clear.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from seqfer.features.net import AppearanceNet
from seqfer.learning.datasets.dataset import Dataset
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.learning.default.fairface import read_fairface
from seqfer.learning.default.genki import read_genki
from seqfer.learning.default.occlusion_examples import AlignedFace, Coverings, filmed
from seqfer.learning.nets.occlusion import OcclusionTrainer
from seqfer.measures.visibility import OUTPUTS, save_occlusion_net
from seqfer.support.progress import Progress

TEST_HANDS = ("id07", "id08", "id09")
_SHARES = {"FairFace": 0.28, "GENKI-4K": 0.14, "CK+": 0.06, "RAVDESS": 0.14, "FER+": 0.38}  # of the faces drawn
_POSED = ("CK+", "RAVDESS")  # nothing covers these
_OFTEN_COVERED = "FER+"  # one in twenty has a hand on it, which the first round would learn as clear
_TRAINING_ACTORS = 16
_TEXTURES = 200  # photos
_FIRST_STEPS = 700  # enough to sort the photos
_SECOND_STEPS = 2200  # with the rest, three minutes on one core
_EXAMPLES_PER_STEP = 24  # so that each is seen about twice
_REAL_SHARE = 0.09  # of the second round's examples: more would teach their few hundred people by heart
_SURE = 2.5  # log-odds, from which the first round's answer is taken as a label
_CLEAR = -0.5  # log-odds, under which a face is taken as clear
_HARD = -3.0  # log-odds, above which a clear face is a hard one: beards, shadows, profiles
_HARD_WEIGHT = 3.0  # they are few, and they are where the false alarms come from
_SUSPECT_WEIGHT = 0.4  # enough to keep the grimaces among them
_WIDE_OPEN = 6.0  # pixels between the lips. The mesh sees that only in a free mouth, which the first round mistrusts


def rebuild(data: Path, output: Path, progress: Progress) -> None:
    """From the folders fairface, genki, ckplus, ravdess, ferplus and hands in `data`."""
    rng, trainer = np.random.default_rng(0), OcclusionTrainer(progress)
    others = [read_dataset(data / name) for name in ("ckplus", "ravdess", "ferplus")]
    datasets = [*map(_training_part, [read_genki(data / "genki"), read_fairface(data / "fairface"), *others])]
    named = [(dataset.name, face) for dataset in datasets for face in _faces(dataset, progress)]
    sets, faces = np.array([name for name, _ in named]), [face for _, face in named]
    counts = Counter(sets)
    weights = np.array([_SHARES[name] / counts[name] for name in sets])
    hands = [file for file in sorted(data.glob("hands/*.png")) if not any(each in file.name for each in TEST_HANDS)]
    photos = [np.fromfile(sample.files[0], np.uint8) for sample in datasets[0].samples[:_TEXTURES]]
    coverings = Coverings(hands, [np.asarray(cv2.imdecode(each, cv2.IMREAD_GRAYSCALE)) for each in photos], rng)
    seen = {each.name: sorted({str(one.subject or one.split) for one in each.samples}) for each in datasets}

    def trained(examples: Sequence[tuple[np.ndarray, Sequence[float]]], steps: int) -> AppearanceNet:
        crops, labels = map(np.array, zip(*examples, strict=True))
        return AppearanceNet(*trainer.train(crops, labels, steps), list(OUTPUTS), seen)

    def pasted(probabilities: np.ndarray, steps: int) -> list[tuple[np.ndarray, Sequence[float]]]:
        drawn = rng.choice(len(faces), steps * _EXAMPLES_PER_STEP, p=probabilities / probabilities.sum())
        return [coverings.example(faces[at], kind) for at, kind in zip(drawn, coverings.kinds(len(drawn)), strict=True)]

    first = trained(pasted(weights * (sets != _OFTEN_COVERED), _FIRST_STEPS), _FIRST_STEPS)
    log_odds = first.logits(np.array([face.crop for face in faces]))
    doubt = log_odds.max(axis=1)
    wide_open = np.array([face.points[66, 1] - face.points[62, 1] > _WIDE_OPEN for face in faces])
    clear = np.isin(sets, _POSED) | (doubt < _CLEAR) | (wide_open & (log_odds[:, OUTPUTS.index("eyes")] < _SURE))
    # Among the faces that are often covered, a hard one is as likely to be a hand that was missed.
    hard, suspect = doubt > _HARD, (sets == _OFTEN_COVERED) & ~wide_open
    emphasis = np.select([hard & suspect, hard], [_SUSPECT_WEIGHT, _HARD_WEIGHT], 1)
    examples = pasted(weights * clear * emphasis, _SECOND_STEPS)
    examples += _real(faces, log_odds, ~clear & (doubt > _SURE), int(_REAL_SHARE * len(examples)), rng)
    save_occlusion_net(trained(examples, _SECOND_STEPS), output)


def _training_part(dataset: Dataset) -> Dataset:
    """The official training split, or else the subjects that the default model's settings were chosen on."""
    subjects = sorted({sample.subject for sample in dataset.samples if sample.subject})
    chosen = subjects[:_TRAINING_ACTORS] if dataset.name == "RAVDESS" else subjects[::2]
    return replace(
        dataset, samples=[each for each in dataset.samples if each.split == "train" or each.subject in chosen]
    )


def _faces(dataset: Dataset, progress: Progress) -> list[AlignedFace]:
    """The first, middle and last keyframes of each clip."""
    tracks = [track for _, track in track_dataset(dataset, progress).clips]
    return [
        AlignedFace.of(each, at) for each in tracks for at in sorted({0, len(each.crops) // 2, len(each.crops) - 1})
    ]


def _real(
    faces: Sequence[AlignedFace], log_odds: np.ndarray, hidden: np.ndarray, count: int, rng: Generator
) -> list[tuple[np.ndarray, Sequence[float]]]:
    """Faces that are `hidden` as they are, with those of the first round's answers of which it was sure."""
    labels = np.where(np.abs(log_odds) > _SURE, log_odds > 0, np.nan)
    return [
        (filmed(faces[at].crop, rng), labels[at].tolist())
        for at in rng.choice(np.flatnonzero(hidden), count * hidden.any())
    ]
