"""Writes the merged labels for `seqfer train`, with paths that start at the table's own folder."""

import hashlib
import io
import os
import posixpath
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from seqfer.labelling.ratings import path_cell
from seqfer.support.errors import SeqferError
from seqfer.support.paths import location_of
from seqfer.support.sheets.reading import MOST_BYTES
from seqfer.support.sheets.writing import write_csv
from seqfer.support.writing import require_writable, written_whole

FORMAT = "seqfer labels v1"
"""Ends every row. A hash of the table follows it, which shows whether someone has edited that since."""
_SEAL = re.compile(rb"(?<=,%b) ([0-9a-f]{8})$" % FORMAT.encode(), re.MULTILINE)


def located(paths: Collection[str], folders: Sequence[Path]) -> tuple[Path, dict[str, str]]:
    """The first folder that holds most of the files, and how it spells each of those."""

    def held(folder: Path) -> dict[str, str]:
        found = {}
        for path in paths:
            spellings = (path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")))
            if spelling := next((each for each in spellings if os.path.isfile(folder / each)), None):  # noqa: PTH113
                found[path] = spelling
        return found

    return max(((folder, held(folder)) for folder in dict.fromkeys(folders)), key=lambda each: len(each[1]))


def write_labels(labels: pd.DataFrame, study: Path, output: Path) -> None:
    _require_replaceable(output)
    require_writable(output.parent)
    way = location_of(study, output.parent)
    paths = [path_cell(posixpath.join(way, path).removeprefix("./")) for path in labels["path"]]
    table = labels.assign(path=paths, format=FORMAT)
    write_csv(table, unsealed := io.StringIO())
    seal = _seal(unsealed.getvalue().encode(errors="backslashreplace"))
    with written_whole(output) as scratch:
        write_csv(table.assign(format=f"{FORMAT} {seal}"), scratch)


def _require_replaceable(output: Path) -> None:
    if not os.path.lexists(output):
        return
    data = output.read_bytes() if output.is_file() and output.stat().st_size <= MOST_BYTES else b""
    seal = _SEAL.search(data)
    if not seal or seal[1].decode() != _seal(_SEAL.sub(b"", data)):
        why = "was edited since it was merged" if FORMAT.encode() in data else "is not an earlier merge"
        raise SeqferError(f"{output} {why}: move it, or name another file")


def _seal(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]
