"""Turns frames into timeline rows a fixed lag later, which are then never revised."""

import itertools
from collections import deque
from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqfer.face.choice import chosen_face
from seqfer.face.follower import KEYFRAME_SECONDS
from seqfer.face.geometry import CROP_SIZE, mean_face
from seqfer.face.track import Track
from seqfer.face.tracker import Tracker
from seqfer.features.neutral_face import NeutralFace, NeutralSource, Span
from seqfer.live.window import WINDOW_SECONDS, FaceWindow
from seqfer.measures.status import assess, people_spans
from seqfer.model.model import ModelSource
from seqfer.reading.reader import FaceReader
from seqfer.results.tables import Columns, timeline_of
from seqfer.video.picture import Frame, Picture

LAG_SECONDS = 0.3
"""The most that may pass between a frame and its rows."""
LONGEST_WAIT_SECONDS = 0.22  # for later frames; the rest of the lag is for the work
_MOST_FACES_REMEMBERED = 64


class LiveDecoder:
    def __init__(self, *, model: ModelSource = None, neutral: NeutralSource = None, landmarker: str = "litert") -> None:
        self._reader = FaceReader(model, neutral, streaming=True)
        self.classes = self._reader.model.classes
        self._awaits_rest = self._reader.span is not None
        self._damaged: Sequence[tuple[float, float]] = ()
        self._tracker = Tracker(landmarker)
        self._faces: dict[int, FaceWindow] = {}  # the one seen longest ago comes first
        self._living: set[int] = set()  # faces that have moved, and so are no pictures
        self._episode_numbers = itertools.count(1)
        self._waiting: deque[tuple[int, float]] = deque()
        self._time: float | None = None
        self._size = 0, 0
        self._warm_up(landmarker)

    @property
    def waiting_since(self) -> float | None:
        """The time of the oldest frame that has no rows yet."""
        return self._waiting[0][1] if self._waiting else None

    def no_rows(self) -> pd.DataFrame:
        """The timeline's columns."""
        return timeline_of(np.empty(0, int), np.empty(0), [], self._reader.types)

    def feed(self, frame: Frame, damaged: Sequence[tuple[float, float]] = ()) -> pd.DataFrame | None:
        """The rows that cannot wait for another frame, and with them all that the tracker has settled.

        `damaged` is where the source has lost time so far.
        """
        step, self._time = 0 if self._time is None else frame.time - self._time, frame.time
        self._size, self._damaged = (frame.picture.width, frame.picture.height), damaged
        self._waiting.append((frame.number, frame.time))
        self._reader.sampler.keep(frame)
        self._take(self._tracker.feed(frame))
        if frame.time + step - self._waiting[0][1] <= LONGEST_WAIT_SECONDS:
            return None
        # The tracker holds back the frames since its last keyframe. After a long step, this frame is one.
        held = KEYFRAME_SECONDS if step < KEYFRAME_SECONDS else 0
        return self._commit(sum(time <= frame.time - held for _, time in self._waiting))

    def flush(self) -> pd.DataFrame | None:
        """The rows of every waiting frame: for the end of the stream, or a pause in it."""
        self._take(self._tracker.finish())
        return self._commit(len(self._waiting))

    @property
    def missed_neutral(self) -> Span | None:
        """The stretch that was named as neutral, once it has passed without a face."""
        written_until = self._waiting[0][1] if self._waiting else self._time or 0
        span = self._reader.span
        return span if self._awaits_rest and span and written_until > span.end else None

    def _take(self, pieces: list[tuple[int, Track]]) -> None:
        for number, piece in pieces:
            face = self._faces.pop(number, None)
            self._faces[number] = face or FaceWindow(number, self._reader, self._episode_numbers)
            self._faces[number].add(piece)

    def _commit(self, count: int) -> pd.DataFrame | None:
        if not count:
            return None
        frames, times = map(np.array, zip(*(self._waiting.popleft() for _ in range(count)), strict=True))
        shown = [number for number, face in self._faces.items() if face.last_frame >= frames[0]]
        # Faces lately seen count too, so that nobody inherits the neutral file when its owner looks away.
        lately = {
            number: face.record() for number, face in self._faces.items() if face.last_time > times[0] - WINDOW_SECONDS
        }
        qualities = assess(lately, self._size, self._living)
        owner = (
            chosen_face("largest", people_spans(lately, qualities), self._size[0]) if self._reader.calibrated else None
        )
        columns: list[Columns] = []
        for number in sorted(shown):
            face, calibrated = self._faces[number], self._reader.calibrated if number == owner else None
            columns.append(face.read(lately[number], qualities[number], frames, calibrated, self._damaged))
            self._awaits_rest = self._awaits_rest and not face.named_baseline
        for number in [number for number in self._faces if number not in shown][:-_MOST_FACES_REMEMBERED]:
            del self._faces[number]
        return timeline_of(frames, times, columns, self._reader.types)

    def _warm_up(self, landmarker: str) -> None:
        """The nets load on first use, which would cost the stream its first frames."""
        blank = Picture.from_array(np.zeros((360, 640), np.uint8))
        Tracker(landmarker).feed(frame := Frame(0, 0.0, blank))
        self._reader.sampler.keep(frame)
        made_up = NeutralFace(100 * mean_face()[None], np.zeros((1, CROP_SIZE, CROP_SIZE), np.uint8))
        face = FaceWindow(0, self._reader, itertools.count())
        face.add(made_up.as_track())
        face.read(record := face.record(), assess({0: record}, (640, 360))[0], np.zeros(1, int), None, ())
