"""Keeps what is needed of one face while its pieces of track arrive, and lets the bulky rest go."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np

from seqfer.face.track import joined
from seqfer.features.extractor import Features, joined_signals
from seqfer.measures.declaration import Observations
from seqfer.reading.sampling import Piece

_PIECES_AT_ONCE = 32  # about three seconds: fewer would spend the time on NumPy's overhead
# Records made on the helper's thread leave memory that no other thread reuses, so few are left lying there.
_RECORDS_AT_ONCE = 64


@dataclass(frozen=True)
class Record(Observations):
    features: Features
    """What the model reads."""
    points: np.ndarray
    """(n, 68, 3), or empty where they were not to be kept."""

    @classmethod
    def join(cls, records: Sequence["Record"]) -> "Record":
        """End to end. The first must hold a keyframe."""
        if len(records) == 1:
            return records[0]
        return cls(
            joined([record.poses for record in records]),
            joined_signals([record.signals for record in records]),
            Features(joined_signals([record.features.signals for record in records])),
            np.concatenate([record.points for record in records]),
        )


class Recorder:
    def __init__(self, record: Callable[[Sequence[Piece]], Record], helper: Executor | None = None) -> None:
        """With a `helper`, one batch of pieces is recorded while the next is tracked."""
        self._record, self._helper = record, helper
        self._under_way: Future[Record] | None = None
        self._pieces: list[Piece] = []
        self._records: list[Record] = []
        self._joined: list[Record] = []

    def add(self, piece: Piece) -> None:
        self._pieces.append(piece)
        if len(self._pieces) == _PIECES_AT_ONCE:
            self._collect()
            if len(self._records) == _RECORDS_AT_ONCE:
                self._joined.append(Record.join(self._records))
                self._records = []
            pieces, self._pieces = self._pieces, []
            if self._helper:
                self._under_way = self._helper.submit(self._record, pieces)
            else:
                self._records.append(self._record(pieces))

    def finish(self) -> Record:
        last = [self._record(self._pieces)] if self._pieces else []
        self._collect()
        records = self._joined + self._records + last
        self._joined, self._records, self._pieces = [], [], []
        return Record.join(records)

    def _collect(self) -> None:
        if self._under_way:
            self._records.append(self._under_way.result())
            self._under_way = None
