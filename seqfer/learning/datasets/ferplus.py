"""FER2013's images with the FER+ votes."""

from dataclasses import replace
from pathlib import Path

from seqfer.learning.datasets import fer2013
from seqfer.learning.datasets.dataset import EXPRESSIONS, Dataset, Sample
from seqfer.support.errors import SeqferError
from seqfer.support.sheets.reading import read_sheet
from seqfer.video.listing import IMAGE_SUFFIXES

VOTES = "fer2013new.csv"
_SPLITS = {"FER2013Train": "train", "FER2013Valid": "validation", "FER2013Test": "test"}
_NO_EXPRESSION = ("unknown", "nf")
_CLEAR_VOTES = 5  # of ten


def recognises(root: Path) -> bool:
    return (root / VOTES).is_file() or any((root / folder).is_dir() for folder in _SPLITS)


def read(root: Path) -> Dataset:
    if not (root / VOTES).is_file():
        raise SeqferError(f"{root} looks like FER+ but has no {VOTES}")
    dataset = Dataset("FER+", "Goodfellow et al., 2013; votes by Barsoum et al., 2016", starts_at_rest=False)
    rows = read_sheet(root / VOTES, ("image name", *EXPRESSIONS, *_NO_EXPRESSION), ["usage"])
    images = _images(root) or _pictures_in_table(root, [row for _, row in rows])
    seen = set()
    for line, row in rows:
        name = row["image name"]
        if name not in images or name in seen:
            dataset.skipped["a repeated name" if name in seen else "no image"] += 1
            continue
        seen.add(name)
        try:
            votes = tuple(int(row[expression]) for expression in EXPRESSIONS)
            against = max(int(row[column]) for column in _NO_EXPRESSION)
        except ValueError:
            raise SeqferError(f"{root / VOTES}, line {line}: the votes are not all whole numbers") from None
        if against > max(votes):
            dataset.skipped["voted unknown or not a face"] += 1
        else:
            soft = tuple((name, count) for name, count in zip(EXPRESSIONS, votes, strict=True) if count)
            label, unclear = EXPRESSIONS[votes.index(max(votes))], max(votes) < _CLEAR_VOTES
            dataset.samples.append(replace(images[name], label=label, soft=soft, unclear=unclear))
    return dataset


def _images(root: Path) -> dict[str, Sample]:
    return {
        file.name: Sample("", (file,), split=split)
        for parent in (root / "data", root)  # the FER+ repository keeps them in data/
        for folder, split in _SPLITS.items()
        for file in (parent / folder).glob("*")
        if file.suffix.lower() in IMAGE_SUFFIXES
    }


def _pictures_in_table(root: Path, rows: list[dict[str, str]]) -> dict[str, Sample]:
    """Only their order ties the votes to FER2013's rows."""
    if not (table := fer2013.table_in(root) or fer2013.table_in(root / "fer2013")):
        raise SeqferError(f"{root} has FER+'s votes but not its pictures: put fer2013.csv beside {VOTES}")
    faces, names = list(fer2013.faces_in(table)), [row["image name"] for row in rows]
    if len(faces) != len(names):
        raise SeqferError(f"{table} has {len(faces):,} faces but {VOTES} has {len(names):,}: use both as downloaded")
    if [face.split for face in faces] != [fer2013.SPLITS.get(row.get("usage", "").lower()) for row in rows]:
        raise SeqferError(f"{table} and {VOTES} differ in their Usage columns: use both in the order of the download")
    return {name: face for name, face in zip(names[::-1], faces[::-1], strict=True) if name}  # a name's first row wins
