"""The page that shows a study: its mean courses, and its videos side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from seqfer.export.linking import link
from seqfer.export.palette import colours
from seqfer.report.templates import write_page

_SHARE = "share_"


@dataclass(frozen=True)
class IndexEntry:
    name: str
    report: Path | None
    """Where the video's report will stay."""
    shares: pd.DataFrame
    """By face: `face`, `seconds_seen`, any `name` or `note`, and `share_<class>`, NaN if always in doubt."""
    problem: str | None = None
    """Why the video has no results, or where it is damaged."""


def write_index(
    entries: Sequence[IndexEntry],
    path: Path,
    courses: Mapping[str, Any] | None = None,
    scarce: Sequence[Mapping[str, Any]] = (),
    methods: str = "",
) -> None:
    """`path` may have any name, but lies in the folder where the page will stay."""
    columns = list(dict.fromkeys(name for entry in entries for name in entry.shares if name.startswith(_SHARE)))
    rows = []
    for entry in entries:
        video = {"video": entry.name, "link": entry.report and link(entry.report, path), "problem": entry.problem}
        for cells in entry.shares.to_numpy(object).tolist() or [[None] * entry.shares.shape[1]]:
            face = {name: cell for name, cell in zip(entry.shares, cells, strict=True) if pd.notna(cell)}
            shares = [face.get(name, 0) for name in columns] if face.keys() & columns else None
            rows.append(video | dict.fromkeys(["face", "name", "note"]) | face | {"shares": shares})
    write_page(
        "index.html",
        path,
        rows=rows,
        videos=len(entries),
        named=any(row["name"] for row in rows),
        problems=sum(entry.problem is not None for entry in entries),
        colours=colours(name.removeprefix(_SHARE) for name in columns),
        courses=courses,
        scarce=scarce,
        methods=methods,
    )
