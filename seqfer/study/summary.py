"""Sums up a video's timeline for each face, or for each row of the study's sheet."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from seqfer.face.choice import chosen_face
from seqfer.features.neutral import NEUTRAL
from seqfer.measures.status import OK, STATUSES
from seqfer.results.tables import Columns
from seqfer.results.timing import frame_ends
from seqfer.study.sheet import COLUMNS, SheetRow

TIMELINE_COLUMNS = ("frame", "time", "face", "status", "expression", "episode", "x", "width")
_TEXTS = ("status", "expression")

Line = dict[str, Any]


class VideoSummary:
    def __init__(self, timeline: pd.DataFrame, run: dict[str, Any]) -> None:
        self._run = run
        # Plain arrays: pandas' steps would add up to a good part of a short clip's analysis.
        columns = {
            name: timeline[name].to_numpy(object if name in _TEXTS else float, na_value=np.nan)
            for name in TIMELINE_COLUMNS
        }
        _, firsts, frame = np.unique(columns["frame"], return_index=True, return_inverse=True)
        columns["until"] = frame_ends(columns["time"][firsts], run, still_seconds=0)[frame]
        self._duration = float(columns["until"][-1])
        self._faces = {int(face): _where(columns, columns["face"] == face) for face in _distinct(columns["face"])}

    def lines(self, row: SheetRow) -> list[Line]:
        """One for each face that the row means, or one without a face."""
        length = {"seconds": round(max(min(row.end, self._duration) - row.start, 0), 3)}
        nobody = length | {"seconds_seen": 0.0, "seconds_doubtful": 0.0}
        faces = self.faces_of(row)
        if row.face and not faces:
            return [nobody | {"problem": f"the video has no face '{row.face}'"}]
        lines = [{"face": face, **length, **self._figures(self._within(face, row))} for face in faces]
        return [line for line in lines if row.face or "share_" + self._run["model"]["classes"][0] in line] or [nobody]

    def episodes(self, episodes: pd.DataFrame, rows: Sequence[SheetRow]) -> list[Line]:
        """Those of the faces that the rows mean, each once, with its participant and the segments that it touches."""
        participants, segments = defaultdict(list), defaultdict(list)
        for row in rows:
            for face in self.faces_of(row):
                participants[face].append(row.cells.get("participant"))
                for episode in _distinct(self._within(face, row)["episode"]):
                    segments[episode].append(row)
        lines = [dict(zip(episodes.columns, cells, strict=True)) for cells in episodes.to_numpy(object)]
        meant = [line for line in lines if line["face"] in participants]
        for line in meant:
            touched = segments[line["episode"]]
            line["participant"] = _joined(
                [row.cells.get("participant") for row in touched] or participants[line["face"]]
            )
            line["segment"] = _joined([row.cells.get("segment") for row in touched])
        return meant

    def faces_of(self, row: SheetRow) -> list[int]:
        """Chosen over the whole video, so that a participant is the same person in every segment."""
        if row.face is None:
            return list(self._faces)
        spans = {face: np.column_stack([rows["x"], rows["width"]]) for face, rows in self._faces.items()}
        face = chosen_face(row.face, spans, self._run["input"]["width"])
        return [] if face is None else [face]

    def _within(self, face: int, row: SheetRow) -> Columns:
        rows = self._faces[face]
        rows = _where(rows, ((rows["until"] > row.start) | (rows["time"] >= row.start)) & (rows["time"] < row.end))
        return rows | {"seconds": np.minimum(rows["until"], row.end) - np.maximum(rows["time"], row.start)}

    def _figures(self, rows: Columns) -> Line:
        seconds, trusted = rows["seconds"], rows["status"] == STATUSES[OK]
        figures = {"seconds_seen": seconds.sum(), "seconds_doubtful": seconds[~trusted].sum()}
        figures = {name: round(float(value), 3) for name, value in figures.items()}
        if not len(seconds):
            return figures
        shows = {name: rows["expression"] == name for name in self._run["model"]["classes"]}
        weights = (seconds if self._duration else seconds + 1) * trusted
        total = weights.sum() or math.nan
        return {
            **figures,
            **{f"share_{name}": round(weights[shown].sum() / total, 4) for name, shown in shows.items()},
            **{f"count_{name}": len(_distinct(rows["episode"][shows[name]])) for name in shows if name != NEUTRAL},
        }


def summary_table(lines: Sequence[tuple[str, SheetRow, Line]], classes: Sequence[str]) -> pd.DataFrame:
    """From each line with its video's name and its row."""
    given = list(lines[0][1].cells)
    counts = [f"count_{name}" for name in classes if name != NEUTRAL]
    figures = ["seconds", "seconds_seen", "seconds_doubtful", *(f"share_{name}" for name in classes), *counts]
    labels = [name for name in ("participant", "segment") if name in given]
    times = ["start", "end"] if {"start", "end"} & {*given} else []
    own = ["video", *labels, *times, "face", *figures, "problem", "damage"]
    carried = {name: f"sheet_{name}" if name in own else name for name in given if name not in COLUMNS}
    records = [
        {
            **{new: row.cells[name] or None for name, new in (carried | {name: name for name in labels}).items()},
            **{"video": video, "start": row.start, "end": row.end if math.isfinite(row.end) else math.nan},
            **line,
        }
        for video, row, line in lines
    ]
    columns = [*own[: own.index("face")], *carried.values(), *own[own.index("face") :]]
    return pd.DataFrame(records, columns=columns).astype(dict.fromkeys(["face", *counts], "Int64"))


def _joined(names: Sequence[str | None]) -> str | None:
    return " | ".join(dict.fromkeys(filter(None, names))) or None


def _where(columns: Columns, chosen: np.ndarray) -> Columns:
    return {name: column[chosen] for name, column in columns.items()}


def _distinct(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers[~np.isnan(numbers)])
