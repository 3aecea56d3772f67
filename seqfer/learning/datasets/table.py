"""A user's table of labels: a row for each photo, clip, or stretch of a recording."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from seqfer.face.pose import BOX
from seqfer.features.parts import STATES
from seqfer.learning.datasets.dataset import EXPRESSIONS, Box, Dataset, Sample
from seqfer.measures.head import DIRECTIONS
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text, plain
from seqfer.support.sheets.cells import number
from seqfer.support.sheets.reading import read_sheet
from seqfer.support.sheets.times import TimeColumns
from seqfer.support.sheets.writing import unguarded
from seqfer.video.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from seqfer.video.reader import Video

SUFFIXES = frozenset([".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers"])
_TIMES = ("start", "end")
_PARTS = {"head": DIRECTIONS, **STATES}
_SOFT = re.compile(r"soft[_ ](.+)", re.IGNORECASE)
# Passing over one of these would put the label on another face.
_OTHER_BOX = re.compile(r"x[\W_]*(1|min)|(face|b?box)[\W_]*(x|left)", re.IGNORECASE)
_MOST_OVERSHOOT = 1.0  # seconds: people round a video's length up
_Value = TypeVar("_Value")
Cells = dict[str, str]


def read(table: Path) -> Dataset:
    rows = read_sheet(table, ("path", "label"), ("subject", "participant", *_TIMES, *BOX, *_PARTS))
    if not rows:
        raise SeqferError(f"{table} has no rows below its header")
    dataset, reader = Dataset(as_text(table.name)), _Reader(table, [cells for _, cells in rows])
    samples: dict[object, Sample] = {}
    mistakes = []
    for row, cells in rows:
        try:
            sample = reader.sample(row, cells)
            first = samples.setdefault((sample.files, sample.stretch, sample.box), sample)
            if replace(sample, row=first.row) != first:
                raise SeqferError(f"it has the same path, start, end and box as row {first.row}, but says otherwise")
            dataset.skipped.update(["a repeated row"] * (first is not sample))
        except SeqferError as error:
            mistakes.append((row, error))
    if mistakes:
        (row, cause), others = mistakes[0], [str(row) for row, _ in mistakes[1:]]
        more = f" (also wrong: row{'s' * (len(others) > 1)} {', '.join(others[:10])}{', ...' * (len(others) > 10)})"
        raise SeqferError(f"{table}, row {row}: {cause}{more if others else ''}")
    dataset.samples = _with_subjects_filled(list(samples.values()))
    _refuse_two_people_for_one_face(dataset.samples, table)
    return dataset


class _Reader:
    """Makes samples of rows. Each label, subject and file keeps the spelling that it first had."""

    def __init__(self, table: Path, rows: Sequence[Cells]) -> None:
        header = list(rows[0])
        _refuse_other_boxes(header, table)
        self._has_box = {"x", "y"} <= set(header)
        if self._has_box and (lacking := [column for column in BOX if column not in header]):
            raise SeqferError(f"{table} has the columns x and y but no '{lacking[0]}': a box needs {', '.join(BOX)}")
        self._folder = table.parent
        self._labels = {name: name for name in EXPRESSIONS}
        self._subjects: dict[str, str] = {}
        self._files: dict[Path, Path] = {}
        for cells in rows:
            _spelled(cells["label"], self._labels)
        soft = {column: match[1] for column in sorted(header, key=plain) if (match := _SOFT.fullmatch(column))}
        self._soft = {column: _spelled(name, self._labels) for column, name in soft.items()}
        if len(set(self._soft.values())) < len(soft):
            raise SeqferError(f"{table} has two soft_ columns for one class")
        self._times = TimeColumns(rows, table, (*BOX, *soft))
        self._file, self._duration = cache(self._locate), cache(lambda file: Video(file).duration or math.inf)

    def sample(self, row: int, cells: Cells) -> Sample:
        for column in ("path", "label"):
            if not cells[column]:
                raise SeqferError(f"the {column} is empty")
        file = self._file(cells["path"])
        weights = ((name, _cell(cells, column, self._weight, 0.0)) for column, name in self._soft.items())
        return Sample(
            _spelled(cells["label"], self._labels),
            (file,),
            subject=_spelled(cells.get("subject", cells.get("participant", "")), self._subjects) or None,
            soft=tuple((name, weight) for name, weight in weights if weight),
            parts=tuple((part, _state(part, cells[part])) for part in _PARTS if cells.get(part)),
            stretch=self._stretch(file, cells),
            box=self._box(cells),
            row=row,
        )

    def _locate(self, text: str) -> Path:
        names = [each for name in (unguarded(text), text) for each in (name.replace("\\", "/"), name)]
        paths = [self._folder / name for name in names]
        # Path.is_file raises for a long name.
        if not (file := next(filter(os.path.isfile, paths), None)):
            cause = "is a folder, not a video or a photo" if os.path.isdir(paths[0]) else "does not exist"  # noqa: PTH112
            raise SeqferError(f"{paths[0]} {cause}")
        if file.suffix.lower() not in IMAGE_SUFFIXES | VIDEO_SUFFIXES:
            self._duration(file)  # says so if it is no video
        return self._files.setdefault(file.resolve(), file)

    def _stretch(self, file: Path, cells: Cells) -> tuple[float, float] | None:
        start, end = self._times.stretch(cells)
        if end < start:
            raise SeqferError(f"it ends at {end:g} s, before its start at {start:g} s")
        if file.suffix.lower() in IMAGE_SUFFIXES:
            if start:
                raise SeqferError(f"start: {file} is a photo, so leave start and end empty")
            return None
        if (start, end) == (0, math.inf):
            return None
        duration = self._duration(file)
        if start > duration or duration + _MOST_OVERSHOOT < end < math.inf:
            column, time = ("start", start) if start > duration else ("end", end)
            given = self._times.text(cells, column) or self._times.text(cells, "duration")
            raise SeqferError(f"{column}: '{given}' is {time:g} s, but {file} lasts {duration:.1f} s")
        return start, end

    def _box(self, cells: Cells) -> Box | None:
        if not self._has_box or not (cells["x"] or cells["y"]):
            return None
        if empty := [column for column in BOX if not cells[column]]:
            raise SeqferError(f"{empty[0]} is empty, and a box needs all of {', '.join(BOX)}")
        x, y, width, height = (_cell(cells, column, self._number, 0.0) for column in BOX)
        if min(width, height) <= 1 or max(abs(x), abs(y), width, height) > 1e5:
            raise SeqferError(f"x {x:g}, y {y:g}, width {width:g} and height {height:g} are not a face's box in pixels")
        return x, y, width, height

    def _number(self, text: str) -> float:
        return number(text, self._times.decimal_comma)

    def _weight(self, text: str) -> float:
        if (weight := self._number(text)) < 0:
            raise SeqferError(f"'{text}' is below 0")
        return weight


def _refuse_other_boxes(header: Sequence[str], table: Path) -> None:
    has_left = "left" in map(str.lower, header)
    for name in header if "x" not in header else ():
        if _OTHER_BOX.fullmatch(name) or (has_left and name.lower() == "top"):
            raise SeqferError(
                f"{table} has the column '{name}' but no 'x': give x, y, width and height in pixels, or add an empty "
                "column 'x'"
            )


def _cell(cells: Cells, column: str, parse: Callable[[str], _Value], default: _Value) -> _Value:
    try:
        return parse(unguarded(cells[column])) if cells.get(column) else default
    except SeqferError as error:
        raise SeqferError(f"{column}: {error}") from None


def _spelled(text: str, spellings: dict[str, str]) -> str:
    text = " ".join(unguarded(text).split())
    return spellings.setdefault(plain(text), text)


def _state(part: str, text: str) -> str:
    state = "_".join(text.lower().replace("-", " ").split())
    state = "straight" if (part, state) == ("head", "frontal") else state
    if state not in _PARTS[part]:
        raise SeqferError(f"{part}: '{text}' is none of {', '.join(_PARTS[part])}")
    return state


def _refuse_two_people_for_one_face(samples: list[Sample], table: Path) -> None:
    """Without boxes both rows would follow the largest face. Stretches may overlap a little where one takes over."""
    latest: dict[tuple[Path, ...], tuple[float, Sample]] = {}
    named = [(each.stretch or (0, math.inf), each) for each in samples if each.subject and not each.box]
    for (start, end), sample in sorted(named, key=lambda each: each[0]):
        until, other = latest.get(sample.files, (-1, sample))
        if other.subject != sample.subject and (start + end) / 2 <= until:
            raise SeqferError(
                f"{table}, rows {other.row} and {sample.row} name two people at one time in {sample.files[0]}: "
                f"give each a box ({', '.join(BOX)})"
            )
        if end > until:
            latest[sample.files] = end, sample


def _with_subjects_filled(samples: list[Sample]) -> list[Sample]:
    """A recording's one subject need only be given once. Left empty, its other rows would pass for someone else."""
    named = defaultdict(set)
    for sample in samples:
        if sample.subject:
            named[sample.files].add(sample.subject)
    only = {files: subjects.pop() for files, subjects in named.items() if len(subjects) == 1}
    return [each if each.subject or each.box else replace(each, subject=only.get(each.files)) for each in samples]
