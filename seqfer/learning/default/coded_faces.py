"""The faces that the measures' heads learn from: CK+ with its FACS codes, and other sets with weak labels."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from scipy.special import softmax

from seqfer.face.geometry import CROP_SIZE, MIRRORED
from seqfer.face.track import Track
from seqfer.features.channels import measure
from seqfer.features.linear import blocks
from seqfer.features.net import AppearanceNet
from seqfer.features.neutral import NEUTRAL
from seqfer.learning.datasets.dataset import EXPRESSIONS, Dataset, Sample
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.learning.default.genki import SMILE, read_genki
from seqfer.measures.heads import CHANNELS, HEADS, NEGATIVE, UNITS
from seqfer.support.progress import Progress

COPIES = 6
"""The copies of each CK+ frame: as it is, mirrored, and twice more of each under other light."""

# By split, the most faces of a class. The net has seen the training split, so its embedding flatters those.
_FERPLUS_FACES = {"train": 600, "validation": 900}
_LAST_ACTOR = "Actor_16"  # RAVDESS's later actors are kept for tests
_GENKI_WEIGHT = 10.0  # people judged these smiles, and `smile` follows their judgement
# The lips' gap, in eye distances, from where a unit is surely absent to where it is surely present.
_GAPS = {"au25": (0.025, 0.05), "au27": (0.15, 0.3)}
_UNPRESSED_GAP = 0.08  # lips this far apart are neither tightened nor pressed

# The units that an expression implies or rules out, after FACS's prototypes. It says nothing of any other.
_IMPLIED = {
    NEUTRAL: dict.fromkeys([1, 2, 4, 5, 6, 7, 9, 12, 15, 17, 20, 23, 24], 0.0),
    "anger": {4: 0.9, **dict.fromkeys([1, 2, 12], 0)},
    "contempt": dict.fromkeys([5, 6, 9, 20], 0.0),
    "disgust": {4: 0.8, 7: 0.8, 9: 0.8, **dict.fromkeys([1, 2, 5, 12], 0)},
    "fear": {1: 0.8, 5: 0.8, **dict.fromkeys([9, 12, 23, 24], 0)},
    "happiness": {12: 1.0, **dict.fromkeys([4, 5, 9, 15, 17, 20, 23, 24], 0)},
    "sadness": {4: 0.8, **dict.fromkeys([2, 5, 12], 0)},
    "surprise": {1: 0.9, 2: 0.9, 5: 0.8, **dict.fromkeys([4, 6, 7, 9, 15, 17, 23, 24], 0)},
}


class _Face(NamedTuple):
    points: np.ndarray
    crop: np.ndarray
    votes: dict[str, float]
    """Where this is empty, the net's own reading stands in."""
    known: dict[str, bool]
    """What people judged of any of the HEADS."""
    subject: str = ""
    """CK+'s alone."""
    original: int = 0
    """How many rows back the face stands of which this is a copy."""
    rest: int = 0
    """How many rows on the same person's neutral face stands."""
    typical: bool = False
    """Whether it is a photo that the net has not seen, like those that users bring."""


@dataclass(frozen=True)
class CodedFaces:
    """n faces."""

    features: np.ndarray
    """(n, width) the heads' CHANNELS, side by side."""
    targets: np.ndarray
    """(n, HEADS) the probability that each sign is present."""
    weights: np.ndarray
    """(n, HEADS) 0 where nothing is known."""
    subjects: np.ndarray
    """(n,) CK+'s, and empty for the other sets."""
    originals: np.ndarray
    """(n,) the row of which each is a mirrored or relit copy, or its own."""
    rests: np.ndarray
    """(n,) in CK+, the row of the sequence's first frame under another light."""
    neutral: np.ndarray
    """(n,) whether it is a typical photo of a clearly neutral face."""


def coded_faces(data: Path, net: AppearanceNet, progress: Progress) -> CodedFaces:
    rng = np.random.default_rng(0)
    faces = [
        *_posed(data / "ckplus", rng, progress),
        *_voted(data / "ferplus", rng, progress),
        *_spoken(data / "ravdess", progress),
        *_photos(data, progress),
    ]
    parts = []
    for block in blocks(len(faces)):
        parts.append(_described(faces[block], net))
        progress("Describing faces for the measures", min(block.stop, len(faces)), len(faces))
    features, votes = map(np.vstack, zip(*parts, strict=True))
    rows, table = np.arange(len(faces)), pd.DataFrame(faces)
    subjects = table["subject"].to_numpy(str)
    neutral = (votes[:, EXPRESSIONS.index(NEUTRAL)] > 0.6) & table["typical"].to_numpy()
    originals, rests = rows - table["original"].to_numpy(), rows + table["rest"].to_numpy()
    return CodedFaces(features, *_labels(faces, votes, features), subjects, originals, rests, neutral)


def read_facs(ckplus: Path) -> dict[tuple[str, ...], set[str]]:
    """The units at the last frame, by the names of a sequence's two folders. One file has 1.7 for 17."""
    return {
        file.parts[-3:-1]: {f"au{round(unit if unit % 1 == 0 else 10 * unit):02}" for unit in units}
        for file in ckplus.glob("**/FACS/S*/*/*_facs.txt")
        for units in [np.loadtxt(file, ndmin=2)[:, 0]]
    }


def _posed(ckplus: Path, rng: np.random.Generator, progress: Progress) -> Iterator[_Face]:
    codes = read_facs(ckplus)
    for sample, track in track_dataset(read_dataset(ckplus), progress).clips:
        units, subject = codes.get(sample.files[0].parts[-3:-1]), str(sample.subject)
        ends = (
            _keyframe(track, 0, {NEUTRAL: 1}, dict.fromkeys(UNITS, False)),
            _keyframe(track, -1, {sample.label: 1}, {unit: unit in units for unit in UNITS} if units else {}),
        )
        for copy in range(COPIES):
            for end, face in enumerate(ends):
                face = _mirrored(face) if copy % 2 else face
                crop = _relit(face.crop, rng) if copy > 1 else face.crop
                rest = 2 * ((copy + 2) % COPIES - copy) - end
                yield face._replace(crop=crop, subject=subject, original=2 * copy, rest=rest)


def _voted(ferplus: Path, rng: np.random.Generator, progress: Progress) -> Iterator[_Face]:
    dataset, counts, chosen = read_dataset(ferplus), Counter[tuple[str | None, str]](), []
    for sample in (dataset.samples[index] for index in rng.permutation(len(dataset.samples))):
        counts[sample.split, sample.label] += 1
        if counts[sample.split, sample.label] <= _FERPLUS_FACES.get(str(sample.split), 0):
            chosen.append(sample)
    for index, (sample, track) in enumerate(track_dataset(replace(dataset, samples=chosen), progress).clips):
        face = _keyframe(track, 0, dict(sample.soft), {})._replace(typical=sample.split != "train")
        yield _mirrored(face) if index % 2 else face


def _spoken(ravdess: Path, progress: Progress) -> Iterator[_Face]:
    """Neutral speech teaches that a vowel is no expression."""
    dataset = read_dataset(ravdess)
    chosen = [each for each in dataset.samples if each.label == NEUTRAL and str(each.subject) <= _LAST_ACTOR]
    for _, track in track_dataset(replace(dataset, samples=chosen), progress).clips:
        yield from (_keyframe(track, index, {NEUTRAL: 1}, {}) for index in range(len(track.key_times)))


def _photos(data: Path, progress: Progress) -> Iterator[_Face]:
    """Sharp web photos of many kinds of people, which the other sets lack."""
    for sample, track in training_photos(read_genki(data / "genki"), progress):
        face = _keyframe(track, 0, {}, {"smile": sample.label == SMILE})._replace(typical=True)
        yield from (face, _mirrored(face)._replace(original=1))
    for _, track in training_photos(read_fairface(data / "fairface"), progress):
        yield _keyframe(track, 0, {}, {})._replace(typical=True)


def training_photos(dataset: Dataset, progress: Progress) -> list[tuple[Sample, Track]]:
    samples = [sample for sample in dataset.samples if sample.split == "train"]
    return track_dataset(replace(dataset, samples=samples), progress).clips


def read_fairface(folder: Path) -> Dataset:
    """It has no expression labels. Every third row is kept for tests."""
    files = enumerate(pd.read_csv(folder / "labels.csv")["file"])
    samples = [Sample("", (folder / file,), split="test" if row % 3 == 2 else "train") for row, file in files]
    return Dataset("FairFace", "Kärkkäinen and Joo, 2021; CC BY 4.0", samples=samples)


def _keyframe(track: Track, index: int, votes: dict[str, float], known: dict[str, bool]) -> _Face:
    return _Face(track.points[np.searchsorted(track.times, track.key_times[index])], track.crops[index], votes, known)


def _mirrored(face: _Face) -> _Face:
    return face._replace(points=face.points[MIRRORED] * (-1, 1, 1), crop=face.crop[:, ::-1])


def _relit(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With another framing, light, sharpness and noise."""
    warp = cv2.getRotationMatrix2D(((CROP_SIZE - 1) / 2,) * 2, rng.uniform(-4, 4), rng.uniform(0.95, 1.05))
    warp = warp + np.pad(rng.uniform(-1.2, 1.2, (2, 1)), ((0, 0), (2, 0)))
    face = cv2.warpAffine(crop.astype(np.float32) / 255, warp, crop.shape, borderMode=cv2.BORDER_REPLICATE)
    ramp = np.linspace(-1, 1, CROP_SIZE)
    light = 200 * (1 + rng.uniform(-0.3, 0.3) * ramp + rng.uniform(-0.2, 0.2) * ramp[:, None])
    face = cv2.GaussianBlur(light * face ** np.exp(rng.uniform(-0.5, 0.5)), (0, 0), rng.uniform(0.2, 1.1))
    return (face + rng.normal(0, rng.uniform(0, 4), face.shape)).clip(0, 255).astype(np.uint8)


def _described(faces: list[_Face], net: AppearanceNet) -> tuple[np.ndarray, np.ndarray]:
    """Their features, and their (n, EXPRESSIONS) shares of the votes."""
    rows = np.arange(len(faces))
    points, crops = np.array([face.points for face in faces]), np.array([face.crop for face in faces])
    track = Track(rows, rows, points, rows, crops, rows, rows)
    embedding, *others = (measure(track, channel, net).values for channel in CHANNELS)
    pooled = np.square(embedding).reshape(len(faces), -1, len(net.head) - 1).mean(axis=1)
    votes = softmax(pooled @ net.head[:-1] + net.head[-1], axis=1)
    for row, face in enumerate(faces):
        if face.votes:
            votes[row] = [face.votes.get(name, 0) / sum(face.votes.values()) for name in EXPRESSIONS]
    return np.hstack([embedding, *others]).astype(np.float16), votes


def _labels(faces: list[_Face], votes: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Targets and weights: from people where they judged the sign itself, or else from the lips' gap or the votes."""
    implied = pd.DataFrame(_IMPLIED).rename(index="au{:02}".format).T.reindex(index=EXPRESSIONS, columns=HEADS)
    for head, expression in ("smile", "happiness"), *zip(NEGATIVE, NEGATIVE, strict=True):
        implied[head] = implied.index == expression
    implied = implied.astype(float)
    implied.loc["contempt", "smile"] = np.nan
    shares = np.square(votes) / np.square(votes).sum(axis=1, keepdims=True)  # a lone vote is mostly noise
    said = shares @ implied.notna().to_numpy()
    targets = pd.DataFrame(shares @ implied.fillna(0).to_numpy() / np.maximum(said, 1e-9), columns=HEADS)
    weights = pd.DataFrame(np.square(said), columns=HEADS)

    heights = features[:, -2 * 68 :].reshape(-1, 68, 2)[:, :, 1].astype(float)
    gaps = (heights[:, 65:68] - heights[:, 61:64]).mean(axis=1)
    for unit, span in _GAPS.items():
        targets[unit] = np.interp(gaps, span, (0, 1))
        weights[unit] = (2 * targets[unit] - 1).abs()
    targets.loc[gaps > _UNPRESSED_GAP, ["au23", "au24"]], weights.loc[gaps > _UNPRESSED_GAP, ["au23", "au24"]] = 0, 1

    known = pd.DataFrame([face.known for face in faces], columns=HEADS, dtype=float)
    weights = weights.mask(known.notna(), 1)
    weights.loc[known["smile"].notna(), "smile"] = _GENKI_WEIGHT
    weights.loc[[bool(face.subject and not face.known) for face in faces], list(UNITS)] = 0  # posed, but not coded
    return known.fillna(targets).to_numpy(np.float32), weights.to_numpy(np.float32)
