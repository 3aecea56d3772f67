"""A rater's file: a row for each face, in any order, which says by itself which face it is."""

import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from seqfer.face.pose import BOX
from seqfer.labelling.answers import CONFIDENCES, PARTS, Answer, Face
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.names import folded
from seqfer.support.sheets.cells import number, seconds, shows_decimal_comma
from seqfer.support.sheets.reading import MOST_BYTES, read_sheet
from seqfer.support.sheets.writing import unguarded

FORMAT = "seqfer ratings v1"
"""Ends every row, as text that no spreadsheet reformats. A row without it was not written to its end."""
_ANY_FORMAT = "seqfer ratings v[0-9]+"
_TICK = "tick_"
_FIRST = ("number", "rater", "path", "start", "end", *BOX)
_LAST = ("confidence", *PARTS)
_COLUMNS = (*_FIRST, *_LAST, "format")
_YES, _NO = ("1", "true", "yes", "x", "wahr", "vrai", "verdadero"), ("", "0", "false", "no", "falsch", "faux", "falso")
_Value = TypeVar("_Value")


class Rating(NamedTuple):
    number: int
    """Counts the answers in the order that they were given."""
    face: Face
    answer: Answer
    others: dict[str, str]
    """Columns that someone added, such as notes."""


@dataclass
class Ratings:
    rater: str
    expressions: tuple[str, ...]
    rows: dict[str, Rating] = field(default_factory=dict)
    """By the face's key."""
    is_cut_short: bool = False
    """Whether the file ends inside a row, as after a crash or a copy that broke off."""

    def table(self, rows: Iterable[Rating]) -> pd.DataFrame:
        """These rows as they are written."""
        others = next((row.others for row in self.rows.values() if row.others), {})
        columns = [*_FIRST, *(_TICK + name for name in self.expressions), *_LAST, *others, "format"]
        return pd.DataFrame(map(self._cells, rows), columns=columns)

    def _cells(self, row: Rating) -> dict[str, object]:
        answer = row.answer
        ticks = {_TICK + name: int(name in answer.ticks) for name in self.expressions}
        own = {"number": row.number, "rater": self.rater, "confidence": answer.confidence, "format": FORMAT}
        return {**row.others, **own, **asdict(row.face), "path": path_cell(row.face.path), **ticks, **answer.parts}


def path_cell(path: str) -> str:
    """Readers of tables drop a space or an apostrophe at the start of a cell."""
    return f"./{path}" if path[0].isspace() or path[0] == "'" else path


def read_ratings(path: Path, expressions: Sequence[str] = ()) -> Ratings:
    """With `expressions`, the file must have just those."""
    table, is_cut_short = _whole_rows(path)
    if not table:
        return Ratings("", tuple(expressions), {}, is_cut_short)
    for line, cells in table:
        _require_format(" ".join(cells["format"].lower().split()), f"{path}, row {line}")
    first = table[0][1]
    if missing := [column for column in _COLUMNS if column not in first]:
        raise SeqferError(f"{path} lacks the column '{missing[0]}'")
    own = {column: column[len(_TICK) :] for column in first if column.lower().startswith(_TICK)}
    spelling = {folded(name): name for name in expressions or own.values()}
    if not own or sorted(map(folded, own.values())) != sorted(spelling):
        wanted = ", ".join(spelling.values()) or f"columns such as {_TICK}neutral"
        raise SeqferError(f"{path} rates {', '.join(own.values()) or 'no expression'}, where {wanted} are expected")
    ticks = {column: spelling[folded(name)] for column, name in own.items()}
    comma = shows_decimal_comma(cells[column] for _, cells in table for column in ("start", "end", *BOX))
    ratings, lines = Ratings(unguarded(first["rater"]), tuple(spelling.values()), {}, is_cut_short), dict[str, int]()
    for line, cells in table:
        try:
            row = _row(cells, ticks, comma)
        except SeqferError as error:
            raise SeqferError(f"{path}, row {line}: {error}") from None
        earlier = lines.setdefault(row.face.key, line)
        if ratings.rows.setdefault(row.face.key, row).answer != row.answer:
            raise SeqferError(f"{path}, rows {earlier} and {line} answer differently for one face: delete one of them")
    return ratings


def _whole_rows(path: Path) -> tuple[list[tuple[int, dict[str, str]]], bool]:
    """The rows, and whether a last line was left out because it is torn, perhaps inside a quotation or a character."""
    data = path.read_bytes() if path.is_file() and path.stat().st_size <= MOST_BYTES else b""
    whole, _, tail = data.rpartition(b"\n")
    as_we_write = re.match(rb"number,rater,.*,format\n", data)
    if not as_we_write or not tail or re.fullmatch(b"[^\0]*,%b[^\0]*" % _ANY_FORMAT.encode(), tail):
        return read_sheet(path, ("path", "format"), _COLUMNS), False
    with tempfile.TemporaryDirectory() as folder:
        (mended := Path(folder, "ratings.csv")).write_bytes(whole)
        try:
            return read_sheet(mended, ("path", "format"), _COLUMNS), bool(tail.strip(b", \t\r"))
        except SeqferError as error:
            raise SeqferError(str(error).replace(str(mended), str(path))) from None


def _require_format(text: str, where: str) -> None:
    if text == FORMAT:
        return
    if FORMAT.startswith(text):
        raise SeqferError(f"{where} is incomplete: delete it, or put '{FORMAT}' in its column 'format'")
    if re.fullmatch(_ANY_FORMAT, text):
        raise SeqferError(f"{where} is in the format '{text}', which needs a later seqfer")
    raise SeqferError(f"{where} is not a rater's answer from `seqfer label`: its format is '{text}'")


def _row(cells: dict[str, str], ticks: dict[str, str], decimal_comma: bool) -> Rating:
    def cell(column: str, parse: Callable[[str], _Value]) -> _Value:
        try:
            return parse(cells[column])
        except SeqferError as error:
            raise SeqferError(f"{column}: {error}") from None

    path = unguarded(cells["path"]).removeprefix("./")
    if not path or bool(cells["start"]) != bool(cells["end"]):
        raise SeqferError("it has only one of start and end" if path else "it names no file")
    start, end = (cell(name, lambda text: seconds(text, decimal_comma) if text else None) for name in ("start", "end"))
    face = Face(path, start, end, *(cell(name, lambda text: number(text, decimal_comma)) for name in BOX))
    parts = {part: cells[part].lower() for part in PARTS if cells[part]}
    for part, state in parts.items():
        require_choice(part, state, PARTS[part])
    ticked = frozenset(name for column, name in ticks.items() if cell(column, _is_ticked))
    others = {name: unguarded(text) for name, text in cells.items() if name not in ticks and name not in _COLUMNS}
    return Rating(int(cell("number", number)), face, Answer(ticked, cell("confidence", _confidence), parts), others)


def _is_ticked(text: str) -> bool:
    if (word := re.sub("[.,]0+$", "", text.lower())) not in _YES + _NO:
        raise SeqferError(f"'{text}' is neither 1 nor 0")
    return word in _YES


def _confidence(text: str) -> int:
    if (value := number(text)) not in CONFIDENCES:
        raise SeqferError(f"'{text}' is not a whole number from 0 to 5")
    return int(value)
