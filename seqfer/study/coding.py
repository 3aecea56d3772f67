"""Reads a researcher's own coding: an ELAN file, events exported from BORIS, or a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seqfer.study.eaf import Annotation, read_eaf
from seqfer.support.errors import SeqferError
from seqfer.support.sheets.cells import number, seconds, shows_decimal_comma
from seqfer.support.sheets.reading import NoHeader, Sheet, read_sheet, require_no_mistakes
from seqfer.support.sheets.times import Cells, TimeColumns
from seqfer.support.sheets.writing import unguarded

SUFFIXES = (".eaf", ".csv", ".tsv", ".txt", ".xlsx")
_BORIS_MEDIA = ("media file name", "media file path", "media file")  # the last two up to BORIS 7
_BORIS_COLUMNS = (
    *_BORIS_MEDIA,
    "observation id",
    "subject",
    "behavior type",
    "status",
    "source",
    "time offset (s)",
    "media duration (s)",
)
_NOBODY = ("no focal subject", "")


@dataclass(frozen=True)
class Code:
    """One coded stretch. An empty `text` only says that its video was coded."""

    media: tuple[str, ...]
    """What may name its video, best first."""
    start: float
    end: float
    text: str
    subject: str = ""
    """Whose face it is, as the file says."""
    tier: str = ""
    on_player_clock: bool = False
    """Times then count as a player shows them, and not from the first frame."""
    place: str = ""
    typed: bool = False
    """Its video was named by hand, so that a path which is only like the right one is a mistake."""
    results: str = ""
    """The token of the analysis whose face it names, if any."""


def read_coding(path: Path) -> list[Code]:
    if path.suffix.lower() == ".eaf":
        return list(_elan(path))
    readers: list[tuple[list[str], Iterable[str], Callable[[Sheet, Path], list[Code]]]] = [
        (["video", "expression"], ["face", "start", "end"], _table),
        (["behavior", "start (s)", "stop (s)"], _BORIS_COLUMNS, _boris),
        (["behavior", "time"], _BORIS_COLUMNS, _boris),
    ]
    for required, optional, read in readers:
        try:
            rows = read_sheet(path, required, list(optional))
        except NoHeader:
            continue
        if not rows:
            raise SeqferError(f"{path} has no rows below its header")
        return read(rows, path)
    raise SeqferError(
        f"{path} is not an ELAN file, events from BORIS, or a table with the columns video, start, end, expression"
    )


def _elan(path: Path) -> Iterator[Code]:
    document = read_eaf(path)
    media, origin, on_player_clock = tuple(document.media), document.origin or 0, document.origin is not None
    for tier in document.tiers:
        subject = f"face {tier.face}" if tier.face else tier.participant * bool(tier.annotations)
        # Some coders give each behaviour a tier, and leave its annotations empty.
        for start, end, text in tier.annotations or [Annotation(0, 0, "")]:
            code = (text or tier.name) * (end > 0)
            place = f"tier '{tier.name}' at {start:g} s"
            yield Code(
                media,
                start + origin,
                end + origin,
                code,
                subject,
                tier.name,
                on_player_clock,
                place,
                results=document.token,
            )


def _table(rows: Sheet, path: Path) -> list[Code]:
    times = TimeColumns([cells for _, cells in rows], path)
    codes, mistakes = [], []
    for row, cells in rows:
        try:
            start, end = times.stretch(cells)
            if not cells["video"]:
                raise SeqferError("it names no video")
            if end < start:
                raise SeqferError(f"it ends at {end:g} s, before its start at {start:g} s")
            if not cells["expression"] and (times.text(cells, "start") or times.text(cells, "end")):
                raise SeqferError("the expression is empty")
            if cells["expression"]:
                times.require_whole_video_meant(cells)
        except SeqferError as error:
            mistakes.append((row, str(error)))
            continue
        text, face = unguarded(cells["expression"]), cells.get("face", "")
        codes.append(Code((cells["video"],), start, end, text, face, face, place=f"row {row}", typed=True))
    require_no_mistakes(mistakes, path)
    return codes


def _boris(rows: Sheet, path: Path) -> list[Code]:
    """Aggregated events have a row for each stretch. Tabular ones have a row for its start, and one for its stop."""
    comma = shows_decimal_comma(cells.get(name, "") for _, cells in rows for name in ("time", "start (s)", "stop (s)"))
    begun: dict[tuple[str, ...], list[tuple[int, float, Cells]]] = defaultdict(list)
    codes, mistakes = [], []

    def time(text: str) -> float:
        return -seconds(text[1:], comma) if text.startswith("-") else seconds(text, comma)

    def add(row: int, start: float, end: float, cells: Cells) -> None:
        media = next((cells[name] for name in _BORIS_MEDIA if name in cells), "")
        zero = time(cells.get("time offset (s)") or "0") + _earlier_media(cells, media)
        subject = "" if cells.get("subject", "").lower() in _NOBODY else cells["subject"]
        names = tuple(
            each for each in (media, cells.get("observation id"), path.stem) if each and each not in ("NA", "Not found")
        )
        codes.append(Code(names, start - zero, end - zero, cells["behavior"], subject, subject, True, f"row {row}"))

    for row, cells in rows:
        kind = cells.get("behavior type", cells.get("status", "")).upper()
        modifiers = [text for name, text in cells.items() if name.lower().startswith("modifier")]
        key = (*(cells.get(name, "") for name in ("observation id", "subject", "behavior")), *modifiers)
        try:
            if "start (s)" in cells:
                start = time(cells["start (s)"])
                add(row, start, start if kind == "POINT" else time(cells["stop (s)"]), cells)
            elif kind == "POINT":
                add(row, time(cells["time"]), time(cells["time"]), cells)
            elif kind == "START":
                begun[key].append((row, time(cells["time"]), cells))
            elif kind == "STOP" and begun[key]:
                first, start, opening = begun[key].pop()
                add(first, start, time(cells["time"]), opening)
            else:
                raise SeqferError(
                    f"'{cells['behavior']}' stops without a start"
                    if kind == "STOP"
                    else "it is no START, STOP or POINT"
                )
        except SeqferError as error:
            mistakes.append((row, str(error)))
    mistakes += [
        (row, f"'{cells['behavior']}' starts and never stops") for each in begun.values() for row, _, cells in each
    ]
    require_no_mistakes(mistakes, path)
    return codes


def _earlier_media(cells: Cells, media: str) -> float:
    """BORIS plays an observation's videos one after another, on one clock."""
    files = re.sub("^player #1:", "", cells.get("source", "").split("|")[0]).split(";")
    lengths = cells.get("media duration (s)", "").split("|")[0].split(";")
    return sum(number(each) for each in lengths[: files.index(media)]) if media in files else 0.0
