"""A result as stretches of time, which every picture, page and annotation file is drawn from."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqfer.export.palette import colours
from seqfer.measures.status import OK, STATUSES
from seqfer.results.data import ResultData
from seqfer.results.timing import frame_ends
from seqfer.sequence.verdict import MEMBERS


class LaneBar(NamedTuple):
    value: str
    start: float
    stop: float


class Lanes:
    """A stretch's `stop` is where its last frame ends, one frame after that frame's time."""

    def __init__(self, result: ResultData) -> None:
        self._result = result
        self.colours = colours(result.run["model"]["classes"])
        self.name = Path(result.run["input"].get("path", "")).name or "frames"
        times = result.timeline.drop_duplicates("frame")["time"].to_numpy()
        self._ends = frame_ends(times, result.run)
        self.edges = np.append(times, self._ends[-1])
        """(frames + 1,) when each frame begins, and when the last ends."""
        self.duration = float(self.edges[-1])

    @cached_property
    def faces(self) -> dict[int, pd.DataFrame]:
        """Each face's rows of the timeline."""
        return {int(face): rows for face, rows in self._result.timeline.groupby("face")}

    @cached_property
    def episodes(self) -> pd.DataFrame:
        episodes = self._result.episodes
        return episodes.assign(stop=self._ends[episodes["end_frame"].to_numpy(int)])

    def most_seen(self, count: int) -> list[int]:
        return sorted(sorted(self.faces, key=lambda face: -len(self.faces[face]))[:count])

    def expressions(self, face: int) -> list[LaneBar]:
        """Wherever the face is seen."""
        return list(self._stretches(face, "expression"))

    def doubts(self, face: int) -> list[LaneBar]:
        """Where the face is seen but cannot be trusted, with the reason."""
        return [stretch for stretch in self._stretches(face, "status") if stretch.value != STATUSES[OK]]

    def columns(self, face: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The lane in `width` columns: each one's class index, or -1 without the face, and whether it is in doubt."""
        rows = self.faces[face].set_index("frame")
        middles = (np.arange(width) + 0.5) * self.duration / width
        frames = np.searchsorted(self.edges, middles, side="right") - 1
        shown = rows[["expression", "status"]].reindex(np.where(middles < self._ends[frames], frames, -1))
        classes = pd.Index(list(self.colours)).get_indexer(shown["expression"])
        return classes, (classes >= 0) & (shown["status"] != STATUSES[OK]).to_numpy()

    def _stretches(self, face: int, column: str) -> Iterator[LaneBar]:
        frames, values = (self.faces[face][name].to_numpy() for name in ("frame", column))
        starts, stops = self.edges[frames], self._ends[frames]
        lasts = np.append(np.flatnonzero((starts[1:] > stops[:-1]) | (values[1:] != values[:-1])), len(frames) - 1)
        firsts = np.append(0, lasts[:-1] + 1)
        return map(LaneBar, values[firsts], starts[firsts].tolist(), stops[lasts].tolist())


def votes_of(episode: Any) -> str:
    """How a row of the episodes was decided, in words."""
    votes = [f"{member.upper()} {vote}" for member in MEMBERS if pd.notna(vote := getattr(episode, member))]
    if pd.notna(episode.decided_by) and pd.isna(episode.svm):
        votes.append("SVM not asked")
    confidence = f"confidence {episode.confidence:.2f}"
    return f"{', '.join(votes)}; {confidence}" if votes else confidence
