"""A user's own data: one folder for each class, and optionally one inside it for each person."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from seqfer.features.neutral import NEUTRAL
from seqfer.learning.datasets.dataset import EXPRESSIONS, FRAMES_PER_SECOND, Dataset, Sample
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text, plain
from seqfer.video.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES, images_in, in_natural_order
from seqfer.video.numbering import are_frames

_OCCASION = re.compile(r"(block|clip|day|frames|seq|sequence|session|take|trial|vid|video|visit)s?[\W_\d]*")
_NUMBER = re.compile(r"[\W_\d]*")
_PERSON = re.compile(r"[ps][\W_]*\d\d+|(actor|participant|person|pp|sub|subj|subject)[\W_]*\d+")
_ORDINAL = re.compile(r"\A[0-9]+\.\s*(?=[^\d\s.])")  # as in 0.straight, but not 1.5x
_FEWEST_FRAMES_OF_A_PERSON = 10  # fewer numbered images of one person are more likely photos
_SPLIT_NAMES = {"train", "training", "val", "valid", "validation", "test", "testing"}
_CLASS_NAMES = {*EXPRESSIONS, "angry", "happy", "sad", "surprised"}


def read(root: Path) -> Dataset:
    dataset, classes = Dataset(as_text(root.resolve().name)), folders_in(root)
    inner = [folder for each in classes for folder in folders_in(each)]
    _refuse_classes_further_down(root, classes, inner)
    # Anna and anna are one person, or cross-validation would put her on both sides.
    spellings = {_plain(folder): as_text(folder.name) for folder in reversed(inner)}
    recurring = Counter(map(_plain, inner))
    for folder, label in _labels(classes).items():
        for path in in_natural_order(folder.iterdir()):
            name = _plain(path)
            recurs = recurring[name] > 1 and not _NUMBER.fullmatch(name)
            # Two takes may well show one person, who would then be on both sides of a test.
            if path.is_dir() and (recurs or _holds_clips(path)) and not _OCCASION.fullmatch(name):
                dataset.samples += _samples_at(path, label, spellings.get(name), dataset, _FEWEST_FRAMES_OF_A_PERSON)
            else:
                dataset.samples += _samples_at(path, label, None, dataset)
    if len({sample.label for sample in dataset.samples}) < 2:
        raise SeqferError(
            f"{root} is not a data set: expected CK+, RAVDESS, FER+, FER2013, JAFFE, CREMA-D, or two or more folders, "
            "one for each class, that hold videos, photos or folders of frames. Name a table of labels by its file"
        )
    return dataset


def folders_in(folder: Path) -> list[Path]:
    return in_natural_order(path for path in folder.iterdir() if path.is_dir() and path.name != "__MACOSX")


def _labels(folders: list[Path]) -> dict[Path, str]:
    firsts: dict[str, Path] = {}
    labels = {}
    for folder in folders:
        name = plain(_class_name(folder))
        if _plain(first := firsts.setdefault(name, folder)) != _plain(folder):
            raise SeqferError(
                f"{first} and {folder} would both be the class '{_class_name(first)}': join or rename them"
            )
        labels[folder] = NEUTRAL if name == NEUTRAL else _class_name(first)
    return labels


def _class_name(folder: Path) -> str:
    return _ORDINAL.sub("", as_text(folder.name))


def _samples_at(
    path: Path, label: str, subject: str | None, dataset: Dataset, fewest_frames: int = 1
) -> Iterator[Sample]:
    if not path.is_dir():
        if path.is_file() and path.suffix.lower() in VIDEO_SUFFIXES | IMAGE_SUFFIXES:
            yield Sample(label, (path,), subject=subject)
        else:
            dataset.skipped["not a video or an image"] += 1
    elif path.is_symlink() and path.resolve() in map(Path.resolve, path.parents):
        dataset.skipped["a link to a folder above it"] += 1
    elif not _holds_clips(path) and len(frames := images_in(path)) >= fewest_frames and are_frames(frames):
        yield Sample(label, tuple(frames), tuple(number / FRAMES_PER_SECOND for number in range(len(frames))), subject)
    else:
        for inside in in_natural_order(path.iterdir()):
            yield from _samples_at(inside, label, subject, dataset)


def _holds_clips(folder: Path) -> bool:
    return any(path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES for path in in_natural_order(folder.iterdir()))


def _plain(path: Path) -> str:
    return plain(path.name)


def _refuse_classes_further_down(root: Path, outer: list[Path], inner: list[Path]) -> None:
    """Such a folder would train without complaint, and tell apart its people or its splits."""
    outer_names, inner_names = ({plain(_class_name(each)) for each in folders} for folders in (outer, inner))
    if len(outer_names) > 1 and outer_names <= _SPLIT_NAMES:
        raise SeqferError(f"{root} holds splits, not classes: name one of {', '.join(map(str, outer))}")
    if len(inner_names) > 1 and inner_names <= _SPLIT_NAMES:
        raise SeqferError(f"{root} has splits inside its classes, such as {inner[0]}: move their files up a folder")
    if len(outer_names) > 1 and all(map(_PERSON.fullmatch, outer_names)):
        raise SeqferError(
            f"{root} has a folder for each person, such as {outer[0].name}, and not for each class: put the class "
            "first, as in happy/p01/1.mp4, or name a table of labels"
        )
    # One such name among many may be a person's, as Joy is.
    are_classes = len(inner_names & _CLASS_NAMES) >= (1 if len(inner_names) == 2 else 2)
    if len(outer_names) > 1 and are_classes and not outer_names & _CLASS_NAMES:
        raise SeqferError(
            f"{root} has its classes inside other folders: put the class first and the person second, "
            "as in happy/anna/1.mp4, or name a table of labels"
        )
