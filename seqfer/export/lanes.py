"""A result as stretches of time, which every picture, page and annotation file is drawn from."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqfer.export.palette import colours
from seqfer.face.track import tracklet_starts
from seqfer.measures import declared_columns
from seqfer.measures.declaration import Column
from seqfer.measures.status import OK, PICTURE, STATUSES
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
        self.ends = frame_ends(times, result.run)
        """(frames,) when each frame ends, which is before the next begins where time was lost."""
        self.edges = np.append(times, self.ends[-1])
        """(frames + 1,) when each frame begins, and when the last ends."""
        self.duration = float(self.edges[-1])
        self.names = {each["face"]: str(each["name"]) for each in result.run.get("faces", ()) if each.get("name")}
        """The participants' names, for the faces that have one."""

    @cached_property
    def faces(self) -> dict[int, pd.DataFrame]:
        """Each person's rows of the timeline."""
        return {face: rows for face, rows in self._rows.items() if face not in self.pictures}

    @cached_property
    def pictures(self) -> dict[int, pd.DataFrame]:
        """The rows of each face that is only a picture, such as a photo on the wall."""
        return {face: rows for face, rows in self._rows.items() if (rows["status"] == STATUSES[PICTURE]).all()}

    @cached_property
    def _rows(self) -> dict[int, pd.DataFrame]:
        return {int(face): rows for face, rows in self._result.timeline.groupby("face")}

    @cached_property
    def measures(self) -> list[Column]:
        """The declared columns that hold any value. A photo or an older result lacks some."""
        timeline = self._result.timeline
        return [column for column in declared_columns(timeline.columns) if timeline[column.name].notna().any()]

    @property
    def counts(self) -> str:
        """In words, such as "472 frames, 1 face, 2 episodes"."""
        counts = {"frame": len(self.ends), "face": len(self.faces), "episode": len(self.episodes)}
        counts |= {"printed face": len(self.pictures)} if self.pictures else {}
        return ", ".join(f"{count:,} {name}{'' if count == 1 else 's'}" for name, count in counts.items())

    def title(self, face: int) -> str:
        """What a face is called beside its lane."""
        return self.names.get(face, f"face {face}")

    @cached_property
    def episodes(self) -> pd.DataFrame:
        episodes = self._result.episodes
        return episodes.assign(stop=self.ends[episodes["end_frame"].to_numpy(int)])

    def most_seen(self, count: int) -> list[int]:
        return sorted(sorted(self.faces, key=lambda face: -len(self.faces[face]))[:count])

    def expressions(self, face: int) -> list[LaneBar]:
        """Wherever the face is seen."""
        return self.stretches(face, "expression")

    def doubts(self, face: int) -> list[LaneBar]:
        """Where the face is seen but cannot be trusted, with the reason."""
        return [stretch for stretch in self.stretches(face, "status") if stretch.value != STATUSES[OK]]

    def tracklet_frames(self, face: int) -> np.ndarray:
        """The frames that show the face again after more than a moment without it. No episode runs into one."""
        frames, damaged = self.faces[face]["frame"].to_numpy(), self._result.run["input"].get("damaged_seconds", ())
        return frames[tracklet_starts(frames, self.edges[frames], damaged)]

    def columns(self, face: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The lane in `width` columns: each one's class index, or -1 without the face, and whether it is in doubt."""
        rows = self.faces[face].set_index("frame")
        middles = (np.arange(width) + 0.5) * self.duration / width
        frames = np.searchsorted(self.edges, middles, side="right") - 1
        shown = rows[["expression", "status"]].reindex(np.where(middles < self.ends[frames], frames, -1))
        classes = pd.Index(list(self.colours)).get_indexer(shown["expression"])
        return classes, (classes >= 0) & (shown["status"] != STATUSES[OK]).to_numpy()

    def stretches(self, face: int, column: str) -> list[LaneBar]:
        """The runs of one value in a column, wherever it is known."""
        rows = self.faces[face][["frame", column]].dropna()
        if rows.empty:
            return []
        frames, values = rows["frame"].to_numpy(), rows[column].to_numpy()
        starts, stops = self.edges[frames], self.ends[frames]
        lasts = np.append(np.flatnonzero((starts[1:] > stops[:-1]) | (values[1:] != values[:-1])), len(frames) - 1)
        firsts = np.append(0, lasts[:-1] + 1)
        return list(map(LaneBar, values[firsts], starts[firsts].tolist(), stops[lasts].tolist()))


def votes_of(episode: Any) -> str:
    """How a row of the episodes was decided, in words."""
    votes = [f"{member.upper()} {vote}" for member in MEMBERS if pd.notna(vote := getattr(episode, member))]
    if pd.notna(episode.decided_by) and pd.isna(episode.svm):
        votes.append("SVM not asked")
    confidence = f"confidence {episode.confidence:.2f}"
    return f"{', '.join(votes)}; {confidence}" if votes else confidence
