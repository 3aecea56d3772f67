"""Reads a table however a spreadsheet saved it."""

import csv
import datetime
import io
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from seqfer.support.errors import SeqferError, not_a
from seqfer.support.names import as_typed

MOST_BYTES = 64 * 2**20
_SEPARATORS = ",;\t|"
_END = "\uffff"  # put after the text, where only a quotation that never closes can take it into a cell
_MOST_TITLE_ROWS = 50
_MOST_MISTAKES_SHOWN = 50

Rows = Iterator[tuple[int, list[str]]]
Sheet = list[tuple[int, dict[str, str]]]


class NoHeader(SeqferError):
    """The file may be a table of another kind."""


def read_sheet(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """Each row below the header that names the `required` columns, with its number as a spreadsheet shows it.

    The required and optional columns' keys are in lower case, and the others' as they were written.
    """
    if not path.is_file():
        raise not_a("file", path)
    if path.stat().st_size > MOST_BYTES:
        raise SeqferError(f"{path} is larger than {MOST_BYTES >> 20} MB")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise SeqferError(f"{path} cannot be read: save it as xlsx or CSV")
    known = {*required, *optional}

    def merit(cells: list[str]) -> tuple[int, int]:
        """A title may read `Video` too, but the header has more of the known columns, or else more columns."""
        header = set(_header(cells, known))
        return (len(header & known), len(header - {""})) if header >= set(required) else (0, 0)

    for rows in _worksheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _readings(path, merit):
        for first in rows:
            if any(merit(first[1])):
                top = [first, *islice(rows, _MOST_TITLE_ROWS)]
                best = max(
                    range(len(top)), key=lambda index: merit(top[index][1])[: 2 if merit(first[1])[1] == 1 else 1]
                )
                return _below(_header(top[best][1], known), chain(top[best + 1 :], rows), path)
    raise NoHeader(f"{path} has no header row with the column{'s' * (len(required) > 1)} {', '.join(required)}")


def require_no_mistakes(mistakes: Iterable[tuple[int, str]], sheet: Path | str) -> None:
    """Lists them by row, in one error."""
    raise_listed([f"{sheet}, row {number}: {text}" for number, text in sorted(mistakes, key=lambda each: each[0])])


def raise_listed(lines: list[str]) -> None:
    if lines:
        more = [f"and {len(lines) - _MOST_MISTAKES_SHOWN} more"] * (len(lines) > _MOST_MISTAKES_SHOWN)
        raise SeqferError("\n".join(lines[:_MOST_MISTAKES_SHOWN] + more))


def _header(cells: list[str], known: set[str]) -> list[str]:
    names = [*map(as_typed, cells)]
    names = [name if name in known else re.sub("[ -]", "_", name) for name in names]
    return [name if name in known else cell for name, cell in zip(names, cells, strict=True)]


def _below(header: list[str], rows: Rows, path: Path) -> Sheet:
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise SeqferError(f"{path} has two columns called '{twice[0]}'")
    repeated = [name.lower() for name in header]
    filled = [(number, cells) for number, cells in rows if any(cells) and [*map(str.lower, cells)] != repeated]
    for number, cells in filled:
        if cells[-1].endswith(_END):
            raise SeqferError(f"{path}, row {number}: a quotation mark is never closed")
        if extra := [cell for cell in cells[len(header) :] if cell]:
            raise SeqferError(f"{path}, row {number}: '{extra[0]}' stands beyond the last column of the header")
    used = {index for _, cells in filled for index, cell in enumerate(cells) if cell}
    names = [name or (f"column_{index + 1}" if index in used else "") for index, name in enumerate(header)]
    return [
        (number, {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name})
        for number, cells in filled
    ]


def _readings(path: Path, merit: Callable[[list[str]], tuple[int, int]]) -> Iterator[Rows]:
    """The file's rows under each separator, starting with the one that shows the best header."""
    data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))  # UTF-8, or what a byte-order mark declares
    except UnicodeDecodeError:
        # A legacy code page does not say which one it is, and a wrong guess would garble names.
        raise SeqferError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8' or xlsx") from None

    def rows(separator: str) -> Rows:
        reader = csv.reader(io.StringIO(f"{text}\n{_END}", newline=None), delimiter=separator, skipinitialspace=True)
        number = 0
        try:
            for number, row in enumerate(reader, 1):
                if row != [_END]:
                    yield number, [cell.strip() for cell in row]
        except csv.Error:  # a cell of over 128 kB
            yield number + 1, [_END]

    def best_merit(separator: str) -> tuple[int, int]:
        return max((merit(cells) for _, cells in islice(rows(separator), _MOST_TITLE_ROWS)), default=(0, 0))

    return map(rows, sorted(_SEPARATORS, key=best_merit, reverse=True))


def _worksheets(path: Path) -> list[Rows]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > MOST_BYTES:
                raise SeqferError(f"{path} unpacks to more than {MOST_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it leaves out
            book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, OSError):
        raise SeqferError(f"{path} is not an xlsx file, or is damaged") from None
    return [_rows_of(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _rows_of(sheet: Any) -> Rows:
    # Formatting can stretch a sheet to a million empty rows, which `iter_rows` would fill with cells.
    cells = {place: text for place, cell in sheet._cells.items() if (text := _shown(cell))}
    for merged in sheet.merged_cells.ranges:
        if merged.min_col == merged.max_col and (first := (merged.min_row, merged.min_col)) in cells:
            cells |= dict.fromkeys(merged.cells, cells[first])
    width = max((column for _, column in cells), default=0)
    for row in sorted({row for row, _ in cells}):
        yield row, [cells.get((row, column), "") for column in range(1, width + 1)]


def _shown(cell: Any) -> str:
    """The cell as it looks. Someone who types 1:30 sees 1:30, though the spreadsheet stores an hour and a half."""
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        shows_seconds = seconds or "s" in cell.number_format.lower()
        return f"{clock}:{seconds:06.3f}".removesuffix(".000") if shows_seconds else clock
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0  # as in participant 007
        return f"{value:.15g}".zfill(digits)
    return "" if value is None else str(value).strip()
