"""Reads corrections from a table, or from the difference between an edited ELAN file and the results."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from seqfer.export.elan import milliseconds
from seqfer.export.lanes import Lanes
from seqfer.export.linking import for_xml
from seqfer.features.neutral import NEUTRAL
from seqfer.results.data import ResultData
from seqfer.study.correction import Correction
from seqfer.study.eaf import AnnotationFile, face_named
from seqfer.study.sheet import face_id
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed
from seqfer.support.sheets.reading import read_sheet
from seqfer.support.sheets.times import Cells, TimeColumns
from seqfer.support.sheets.writing import unguarded

_ACTIONS = ("expression", "name", "same_as", "exclude")
_PERSON_COLUMNS = ("participant", "subject", "person")
_YES, _NO = "yes|y|true|1([.,]0+)?|x", "no|n|false|0([.,]0+)?|"


def read_table(path: Path) -> tuple[list[Correction], list[tuple[int, str]]]:
    """The rows that could be read, and the mistakes by row. Each `video` is as it was typed."""
    rows = read_sheet(path, ["video"], ["face", "start", "end", *_ACTIONS, *_PERSON_COLUMNS, "results"])
    if rows and rows[0][1].keys().isdisjoint(_ACTIONS):
        raise SeqferError(f"{path} has none of the columns {', '.join(_ACTIONS)}")
    times = TimeColumns([cells for _, cells in rows], path)
    corrections, mistakes = [], []
    for number, cells in rows:
        try:
            corrections.append(_correction(cells, times, number))
        except SeqferError as error:
            mistakes.append((number, str(error)))
    return corrections, mistakes


def _correction(cells: Cells, times: TimeColumns, number: int) -> Correction:
    expression, name, exclude, results = (
        unguarded(cells.get(key, "")) for key in ("expression", "name", "exclude", "results")
    )
    face, same_as = _id(cells, "face"), _id(cells, "same_as")
    start, end = times.stretch(cells)
    if not re.fullmatch(f"{_YES}|{_NO}", exclude, re.IGNORECASE):
        raise SeqferError(f"exclude: '{exclude}' is neither yes nor no")
    excluded = bool(re.fullmatch(_YES, exclude, re.IGNORECASE))
    if not cells["video"]:
        raise SeqferError("it names no video")
    if not (expression or name or same_as or excluded):
        raise SeqferError(f"it corrects nothing: fill in one of {', '.join(_ACTIONS)}")
    if same_as and not face:
        raise SeqferError("same_as joins two ids, and face is empty")
    if end < start:
        raise SeqferError(f"it ends at {end:g} s, before its start at {start:g} s")
    if expression or excluded:
        times.require_whole_video_meant(cells)
    until, of_one = end if end < math.inf else None, any(map(cells.get, _PERSON_COLUMNS))
    actions = expression, name, same_as, excluded
    return Correction(cells["video"], face, start, until, *actions, of_one, results.lower(), place=f"row {number}")


def _id(cells: Cells, column: str) -> int | None:
    if (text := cells.get(column)) and not (face := face_id(text) or face_named(text)):
        raise SeqferError(f"{column}: '{text}' is not a face's id")
    return face if text else None


def edits_in(document: AnnotationFile, video: str, result: ResultData) -> Iterator[Correction]:
    """What the faces' tiers lack is deleted, and then what they have besides is added."""
    episodes = Lanes(result).episodes
    for tier in document.tiers:
        if tier.face is None:
            continue
        own = episodes[episodes["face"] == tier.face].itertuples()
        exported = {(*milliseconds(each.start, each.stop), for_xml(each.expression)) for each in own}
        edited = {(*milliseconds(start, end), text) for start, end, text in tier.annotations}
        deleted = [(start, end, NEUTRAL) for start, end, _ in sorted(exported - edited)]
        for start, end, text in deleted + sorted(edited - exported):
            exclude = as_typed(text) == "exclude" and text not in result.run["model"]["classes"]
            expression = "" if exclude else text or "(empty)"
            place = f"tier '{tier.name}' at {start / 1000:g} s"
            yield Correction(video, tier.face, start / 1000, end / 1000, expression, exclude=exclude, place=place)
        if tier.given_name:
            yield Correction(video, tier.face, name=tier.given_name, place=f"tier '{tier.name}'")
