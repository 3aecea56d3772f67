"""The Extended Cohn-Kanade data set, as its archives unpack."""

import re
from pathlib import Path

import numpy as np

from seqfer.learning.datasets.dataset import EXPRESSIONS, FRAMES_PER_SECOND, Dataset, Sample
from seqfer.support.errors import SeqferError
from seqfer.video.listing import IMAGE_SUFFIXES, in_natural_order

_TREES = {"images": "cohn-kanade-images", "landmarks": "Landmarks"}
_LABELS = "Emotion"
# Each archive may have been unpacked into a folder of its own name.
_ARCHIVES = {"cohn-kanade-images": "extended-cohn-kanade-images", "Landmarks": "Landmarks", _LABELS: "Emotion_labels"}
_FRAME_NUMBER = re.compile(r"S\d+_\d+_(\d+)")


def recognises(root: Path) -> bool:
    return any(is_tree(_tree(root, name)) for name in _TREES.values())


def is_tree(folder: Path) -> bool:
    return any(folder.glob("S[0-9][0-9][0-9]/[0-9][0-9][0-9]/S*_*_*"))


def read(root: Path, source: str = "images") -> Dataset:
    trees = {name: _tree(root, name) for name in _ARCHIVES}
    for name in (_TREES[source], _LABELS):
        if not trees[name].is_dir():
            raise SeqferError(f"{root} looks like CK+ but has no {name} folder")
    dataset = Dataset("CK+", "Lucey et al., 2010; for research only", folds=10, starts_at_rest=True)
    suffixes = IMAGE_SUFFIXES if source == "images" else {".txt"}
    sequences = {folder.relative_to(tree) for tree in trees.values() for folder in tree.glob("S*/*") if folder.is_dir()}
    for sequence in sorted(sequences):
        label_file = next((trees[_LABELS] / sequence).glob("S*_emotion.txt"), None)
        frames = {
            int(match[1]): file
            for file in in_natural_order((trees[_TREES[source]] / sequence).glob("*"))
            if file.suffix.lower() in suffixes and (match := _FRAME_NUMBER.match(file.name))
        }
        if label_file is None:
            dataset.skipped["no label"] += 1
        elif not frames:
            dataset.skipped[f"no {source}"] += 1
        else:
            times = tuple((number - min(frames)) / FRAMES_PER_SECOND for number in frames)
            dataset.samples.append(Sample(_label(label_file), tuple(frames.values()), times, sequence.parts[0]))
    return dataset


def read_landmarks(file: Path) -> np.ndarray:
    """(68, 2)"""
    numbers = _numbers(file)
    if len(numbers) != 2 * 68:
        raise SeqferError(f"{file} does not hold 68 pairs of x and y")
    return numbers.reshape(68, 2)


def _tree(root: Path, name: str) -> Path:
    nested = root / _ARCHIVES[name] / name
    return nested if nested.is_dir() else root / name


def _label(file: Path) -> str:
    numbers = _numbers(file)
    if len(numbers) != 1 or numbers[0] not in range(len(EXPRESSIONS)):
        raise SeqferError(f"{file} does not hold one emotion code from 0 to 7")
    return EXPRESSIONS[int(numbers[0])]


def _numbers(file: Path) -> np.ndarray:
    try:
        numbers = np.array(file.read_text(encoding="utf-8-sig").split(), float)
        return np.asarray_chkfinite(numbers)
    except ValueError:
        raise SeqferError(f"{file} holds something other than numbers with spaces between them") from None
