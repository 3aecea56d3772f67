"""The page that compares a batch's videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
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
    """A row for each face: `face`, `seconds_seen`, and `share_<class>` from 0 to 1, or NaN if always in doubt."""
    problem: str | None = None
    """Why the video has no results, or where it is damaged."""


def write_index(entries: Sequence[IndexEntry], path: Path) -> None:
    """`path` may have any name, but lies in the folder where the page will stay."""
    columns = list(dict.fromkeys(name for entry in entries for name in entry.shares if name.startswith(_SHARE)))
    rows = []
    for entry in entries:
        video = {"name": entry.name, "link": entry.report and link(entry.report, path), "problem": entry.problem}
        faces = entry.shares.reindex(columns=["face", "seconds_seen", *columns]).dropna(subset="face").astype(float)
        seen = [
            video | {"face": int(face), "seconds": seconds, "shares": None if np.isnan(shares).all() else shares}
            for face, seconds, *shares in faces.to_numpy().tolist()
        ]
        rows += seen or [video | {"face": None}]
    write_page(
        "index.html",
        path,
        rows=rows,
        videos=len(entries),
        problems=sum(entry.problem is not None for entry in entries),
        colours=colours(name.removeprefix(_SHARE) for name in columns),
    )
