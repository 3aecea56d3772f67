"""FER2013 as Kaggle gives it out: one table that holds the pictures themselves."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.support.errors import SeqferError
from seqfer.support.sheets.cells import number

_FILES = ("fer2013.csv", "icml_face_data.csv")
_LABELS = ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")
SPLITS = {"training": "train", "publictest": "validation", "privatetest": "test"}
_SIDE = 48
_LONGEST_HEADER = 1000


def recognises(root: Path) -> bool:
    return table_in(root) is not None


def table_in(folder: Path) -> Path | None:
    return next((folder / name for name in _FILES if (folder / name).is_file()), None)


def is_table(file: Path) -> bool:
    return file.name in _FILES or _separator(file) is not None


def read(path: Path) -> Dataset:
    """`path` is the table or its folder."""
    dataset = Dataset("FER2013", "Goodfellow et al., 2013", starts_at_rest=False, same_faces_as="FER+")
    dataset.samples += faces_in(table_in(path) or path)
    return dataset


def faces_in(file: Path) -> Iterator[Sample]:
    """Row by row, as the file is some 300 MB."""
    if (separator := _separator(file)) is None:
        raise SeqferError(f"{file} does not begin with FER2013's header: emotion,pixels,Usage")
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        rows = csv.reader(text, delimiter=separator, skipinitialspace=True)
        header = [name.strip().lower() for name in next(rows)]
        try:
            for cells in rows:
                if any(cells := [cell.strip() for cell in cells]):
                    yield _face(file, rows.line_num, dict(zip(header, cells + [""] * len(header), strict=False)))
        except (SeqferError, csv.Error) as error:
            raise SeqferError(f"{file}, row {rows.line_num}: {error}") from None


def _separator(file: Path) -> str | None:
    """The one under which the first line names the columns."""
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        line = text.readline(_LONGEST_HEADER).lower()
    columns = {separator: {name.strip('" \n') for name in line.split(separator)} for separator in ",;\t"}
    return next((separator for separator, names in columns.items() if {"emotion", "pixels"} <= names), None)


def _face(file: Path, row: int, cells: dict[str, str]) -> Sample:
    try:
        greys = np.loadtxt([cells["pixels"] or "none"], np.int32, comments=None, ndmin=1)
    except ValueError:
        greys = np.empty(0, np.int32)
    if len(greys) != _SIDE**2 or greys.min() < 0 or greys.max() > 255:
        raise SeqferError(f"pixels: these are not {_SIDE**2:,} numbers from 0 to 255. Is the file cut short?")
    if (code := number(cells["emotion"])) not in range(len(_LABELS)):
        raise SeqferError(f"emotion: '{cells['emotion']}' is not a code from 0 to 6")
    split = SPLITS.get(cells.get("usage", "").lower())
    if "usage" in cells and split is None:
        raise SeqferError(f"Usage: '{cells['usage']}' is none of Training, PublicTest and PrivateTest")
    return Sample(_LABELS[int(code)], (file,), split=split, row=row, pixels=greys.astype(np.uint8).tobytes())
