"""What is remembered of one face in a stream: its last few seconds, and its neutral face so far."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from seqfer.face.track import Track
from seqfer.features.neutral import seconds_each
from seqfer.live.running_baseline import RunningBaseline
from seqfer.measures.declaration import Baseline, Quality
from seqfer.measures.status import OK
from seqfer.reading.baseline import merged
from seqfer.reading.reader import FaceReader
from seqfer.reading.recorder import Record, Recorder
from seqfer.results.tables import Columns

WINDOW_SECONDS = 8.0


class FaceWindow:
    def __init__(self, number: int, reader: FaceReader, episode_numbers: Iterator[int]) -> None:
        """All faces draw on one `episode_numbers`."""
        self._number, self._reader, self._episode_numbers = number, reader, episode_numbers
        self._recorder = Recorder(reader.record)
        self._records: deque[Record] = deque()
        self._has_news = False
        self._estimates = [RunningBaseline(each) for each in reader.populations]
        self._stretch = reader.stretch_mean()
        self._estimated_until = -math.inf
        self.last_frame, self.last_time = -1, -math.inf
        self._episode, self._episode_expression, self._episode_seen = math.nan, None, -math.inf

    def add(self, piece: Track) -> None:
        self._recorder.add(self._reader.sampler(piece))
        self._has_news, self.last_frame, self.last_time = True, int(piece.frames[-1]), float(piece.times[-1])

    def record(self) -> Record:
        """The face's last few seconds."""
        records = self._records
        if self._has_news:
            records.append(self._recorder.finish())
            self._has_news = False
            start = records[-1].poses.times[0] - WINDOW_SECONDS
            while len(records) > 1 and (records[0].poses.times[-1] < start or not _holds_keyframe(records[0])):
                records.popleft()
        return Record.join(list(records))

    @property
    def named_baseline(self) -> Baseline | None:
        """From the stretch that the user named as neutral, once the face was seen in it."""
        return self._stretch.baseline() if self._stretch else None

    def read(
        self,
        record: Record,
        quality: Quality,
        frames: np.ndarray,
        calibrated: Baseline | None,
        damaged: Sequence[tuple[float, float]],
    ) -> Columns:
        """Reads the whole of `record`, and gives the columns of `frames`, which follow those asked for before."""
        self._learn_baseline(record, quality.status == OK)
        baseline = calibrated or self.named_baseline or merged([each.baseline() for each in self._estimates])
        columns, _, tracklets = self._reader.read(self._number, record, quality, baseline, damaged, self.last_time)
        times, wanted = record.poses.times, np.isin(record.poses.frames, frames)
        seen_since = np.concatenate([np.full_like(times[each], times[each.start]) for each in tracklets])
        columns = {name: values[wanted] for name, values in columns.items()}
        return columns | {"episode": self._numbered(columns, times[wanted], seen_since[wanted])}

    def _learn_baseline(self, record: Record, clear: np.ndarray) -> None:
        times = record.poses.times
        new, self._estimated_until = times > self._estimated_until, times[-1]
        # A first frame is no still that was held for a while: more will follow.
        if new.any() and len(times) > 1:
            for each in self._estimates:
                each.add(record, times[new], (seconds_each(times) * clear)[new])
        if self._stretch:
            self._stretch.add(record, new, clear)

    def _numbered(self, columns: Columns, times: np.ndarray, seen_since: np.ndarray) -> np.ndarray:
        """An episode keeps its number while the rows go on naming it, however the past has been read again since."""
        numbers = np.full(len(times), np.nan)
        for row, (segment, label) in enumerate(zip(columns["episode"], columns["expression"], strict=True)):
            expression = None if math.isnan(segment) else label
            if expression is not None:
                if expression != self._episode_expression or self._episode_seen < seen_since[row]:
                    self._episode = next(self._episode_numbers)
                numbers[row] = self._episode
            self._episode_expression, self._episode_seen = expression, times[row]
        return numbers


def _holds_keyframe(record: Record) -> bool:
    return not np.isnan(record.poses.presence).all()
