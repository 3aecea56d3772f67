"""Tables as CSV files that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd

_FORMULA = re.compile(r"(?![+-][0-9]*[.,]?[0-9]+\Z)[=+\-@\t\r]")


def write_csv(table: pd.DataFrame, target: Path | IO[str], header: bool = True) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    guarded = table.copy(deep=False)
    for column, kind in table.dtypes.items():
        if kind.kind == "O" and (changes := _changes(set(table[column].to_numpy()))):
            guarded[column] = table[column].replace(changes)
    if changes := _changes(table.columns):
        guarded = guarded.rename(columns=changes)
    guarded.to_csv(target, header=header, index=False, lineterminator="\n", errors="backslashreplace")


def as_written(text: str) -> str:
    """What `write_csv` puts in a cell for this text."""
    # Before Python 3.13 a lone carriage return is not quoted, and would start a new row.
    return re.sub("\r\n?", "\n", f"'{text}" if _FORMULA.match(text) else text)


def unguarded(text: str) -> str:
    """A cell's text without the apostrophe that `write_csv` puts before what a spreadsheet would run."""
    return text[1:] if text.startswith("'") and as_written(text[1:]) == text else text


def _changes(cells: Iterable[object]) -> dict[str, str]:
    return {cell: written for cell in cells if isinstance(cell, str) and (written := as_written(cell)) != cell}
