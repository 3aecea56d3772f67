"""The researcher's sheet: which videos, whose face in them, and which segments."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from seqfer.face.choice import CHOICES
from seqfer.features.neutral_face import NeutralFace, Span
from seqfer.study.recording import FaceChoice
from seqfer.study.settings import Neutral
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed, folded
from seqfer.support.paths import normal
from seqfer.support.sheets.cells import seconds
from seqfer.support.sheets.reading import Sheet, read_sheet
from seqfer.support.sheets.times import TimeColumns

COLUMNS = ("video", "participant", "neutral", "face", "segment", "start", "end")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class SheetRow:
    """A part of a video to sum up. Without a sheet, each video has one such row with nothing set."""

    video: Path
    number: int = 0
    face: FaceChoice = None
    start: float = 0.0
    end: float = math.inf
    neutral: Neutral = None
    cells: dict[str, str] = field(default_factory=dict)
    names_neutral: bool = True
    """False where `neutral` comes from another row, which may mean another person."""


def read_table(sheet: Path) -> Sheet:
    if not (table := read_sheet(sheet, COLUMNS[:1], COLUMNS[1:])):
        raise SeqferError(f"{sheet} has no rows below its header")
    return table


def read_study(
    sheet: Path,
    table: Sheet,
    folders: Sequence[Path],
    found: Sequence[Path],
    saved: Callable[[str], Path | None] = lambda text: None,
) -> tuple[list[SheetRow], list[tuple[int, str]]]:
    """As `sheet_rows`, for an analysis. Videos and neutral files are sought in the inputs and beside the sheet.

    `saved` gives the run file that stands in for a video that is gone.
    """
    check_neutral = cache(NeutralFace.load)

    def neutral_of(text: str, decimal_comma: bool) -> Neutral:
        for path in (folder / text.replace("\\", "/") for folder in (sheet.parent, *folders)):
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a long name)
                check_neutral(path)
                return path
        return stretch(text, decimal_comma)

    return sheet_rows(sheet, table, _locator([*folders, sheet.parent], found, saved), neutral_of)


def sheet_rows(
    sheet: Path,
    table: Sheet,
    locate: Callable[[str], Path],
    neutral_of: Callable[[str, bool], Neutral] = lambda *_: None,
) -> tuple[list[SheetRow], list[tuple[int, str]]]:
    """The rows that could be read, and the mistakes by row."""
    rows: list[SheetRow] = []
    mistakes: list[tuple[int, str]] = []

    def cell(column: str, parse: Callable[[str], _Value], default: _Value) -> _Value:
        try:
            return parse(cells[column]) if cells.get(column) else default
        except SeqferError as error:
            mistakes.append((number, f"{column}: {error}"))
            return default

    times = TimeColumns([cells for _, cells in table], sheet)
    for number, cells in table:
        before = len(mistakes)
        if not cells["video"]:
            mistakes.append((number, "it names no video"))
        video, face, neutral = (
            cell("video", locate, Path()),
            cell("face", face_choice, None),
            cell("neutral", lambda text: neutral_of(text, times.decimal_comma), None),
        )
        try:
            start, end = times.stretch(cells)
        except SeqferError as error:
            mistakes.append((number, str(error)))
            continue
        # A duration beside both a start and an end is only carried along.
        used = [name for role, name in times.names.items() if role != "duration" or len(times.names) < 3]
        given = {role: times.text(cells, role) for role in ("start", "end") if times.names}
        cells = {name: text for name, text in cells.items() if name not in used} | given
        if start >= end:
            mistakes.append((number, f"the segment ends at {end:g} s, which is not after its start at {start:g} s"))
        if len(mistakes) == before:
            rows.append(SheetRow(video, number, face, start, end, neutral, cells))
    return _reconciled(rows, mistakes), mistakes


def rows_by_video(rows: Sequence[SheetRow]) -> dict[Path, list[SheetRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.video].append(row)
    return dict(groups)


def stretch(text: str, decimal_comma: bool = False) -> Span:
    """START-END in any form of time, or START:END in seconds as on the command line."""
    if not re.fullmatch(r"[0-9.,:\s]*[:\-\u2013][0-9.,:\s]*", text):
        raise SeqferError(f"'{text}' is neither a file nor a stretch such as 0-3 or 1:30-1:35")
    if len(ends := re.split(r"\s*[-\u2013]\s*", text)) == 2:
        return Span.of((seconds(ends[0], decimal_comma), seconds(ends[1], decimal_comma)))
    if text.count(":") > 1:
        raise SeqferError(f"'{text}' is a time, not a stretch: write START-END, such as 0:00-0:03")
    return Span.of(text.replace(",", "."))


def past_the_end(rows: Sequence[SheetRow], durations: Mapping[Path, float]) -> list[tuple[int, str]]:
    mistakes = []
    for row in rows:
        duration = durations.get(row.video, math.inf)
        times = {"start": row.start, "neutral": row.neutral.start if isinstance(row.neutral, Span) else 0}
        # An end may overshoot, unless it looks like m:ss that a spreadsheet took for hours and minutes.
        if re.fullmatch("[0-9]+:[0-9]+:00", row.cells.get("end", "")) and row.end > duration + 60:
            times["end"] = row.end
        mistakes += [
            (row.number, f"{column}: '{row.cells[column]}' is {time:g} s, but the video lasts {duration:.1f} s")
            for column, time in times.items()
            if time >= duration and row.cells.get(column)
        ]
    return mistakes


def face_id(text: str) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"0*([1-9][0-9]{0,8})(?:[.,]0{1,2})?", text.strip())) else None


def face_choice(text: str) -> FaceChoice:
    if (text := as_typed(text)) in CHOICES:
        return text
    found = [face_id(part) for part in text.split("+")]
    if None in found:
        raise SeqferError(f"'{text}' is not a face's id from 1 up, several as in 1+3, or one of {', '.join(CHOICES)}")
    ids = tuple(sorted(set(filter(None, found))))
    return ids if len(ids) > 1 else ids[0]


def _locator(
    folders: Sequence[Path], found: Sequence[Path], saved: Callable[[str], Path | None]
) -> Callable[[str], Path]:
    """Finds a video by its path from one of the folders, or else by the end of its path, with or without suffix."""
    known = {normal(video): video for video in found}
    endings = defaultdict(set)
    for path, video in known.items():
        for parts in (path.parts, path.with_name(path.stem).parts):
            for first in range(len(parts)):
                endings[folded("/".join(parts[first:]))].add(video)

    @cache
    def locate(text: str) -> Path:
        name = text.replace("\\", "/")
        paths = {normal(path): path for folder in folders for path in (folder / text, folder / name)}
        matches = {known[path] for path in paths if path in known} or endings.get(folded(name))
        if not matches and (there := [path for path in paths.values() if os.path.exists(path)]):  # noqa: PTH110
            return known.setdefault(normal(there[0]), there[0])
        if not matches and (run_file := saved(text)):
            return run_file
        if not matches:
            raise SeqferError(f"'{text}' is not found in {' or '.join(dict.fromkeys(map(str, map(normal, folders))))}")
        if len(matches) > 1:
            raise SeqferError(f"'{text}' could be {' or '.join(sorted(map(str, matches))[:3])}")
        return next(iter(matches))

    return locate


def _reconciled(rows: list[SheetRow], mistakes: list[tuple[int, str]]) -> list[SheetRow]:
    """A video's neutral face and a participant's face need only be given once. Rows must not contradict each other."""
    neutrals: dict[Path, SheetRow] = {}
    faces = defaultdict(set)
    for row in rows:
        if row.neutral and (first := neutrals.setdefault(row.video, row)).neutral != row.neutral:
            mistakes.append((row.number, f"neutral: a video has one, and row {first.number} gives it another"))
        if row.face:
            faces[row.video, row.cells.get("participant")].add(row.face)
    reconciled = []
    seen: dict[object, SheetRow] = {}
    for row in rows:
        given = faces[row.video, row.cells.get("participant")]
        face = row.face or (next(iter(given)) if len(given) == 1 else None)
        naming = neutrals.get(row.video, row)
        row = replace(row, face=face, neutral=naming.neutral, names_neutral=naming is row)
        if (first := seen.setdefault((row.video, face, row.start, row.end), row)) is not row:
            mistakes.append((row.number, f"it has the same video, face, start and end as row {first.number}"))
        reconciled.append(row)
    return reconciled
