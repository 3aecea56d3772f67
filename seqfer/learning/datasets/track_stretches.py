"""Tracks all the samples that lie in one file, in a single pass over its frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from seqfer.face.search import Detections
from seqfer.face.track import Track, joined
from seqfer.face.tracker import Tracker
from seqfer.learning.datasets.dataset import Box, Sample
from seqfer.video.picture import Frame, Region

_REGION_PER_BOX = 1.6  # Face Mesh wants the forehead and a margin too
LEAST_OVERLAP = 0.2  # of two boxes' union: a box drawn round the whole head passes, and the next face's does not
_BOX_SECONDS = 0.5  # for this long the box still says where the face is
_LEAST_LAST_FRAME_SECONDS = 0.05


def track_stretches(frames: Iterable[Frame], samples: Sequence[Sample]) -> Iterator[tuple[Sample, Track | None]]:
    """Each sample's track, timed from its start, or None if it has no face. Those beyond the frames are left out."""
    waiting = deque(sorted(samples, key=lambda sample: _stretch(sample)[0]))
    begun: list[tuple[Sample, _Following]] = []
    for frame, until, last in _nearest_until(frames):
        while waiting and _stretch(waiting[0])[0] < until:
            sample = waiting.popleft()
            alone = _stretch(sample)[1] < until or (last and not frame.number)
            begun.append((sample, _Following(frame, sample.box, alone)))
        for sample, following in begun:
            following.feed(frame)
            if _stretch(sample)[1] < until:
                yield sample, following.finish()
        begun = [(sample, following) for sample, following in begun if _stretch(sample)[1] >= until]
        if not begun and not waiting:
            return
    yield from ((sample, following.finish()) for sample, following in begun)


def _stretch(sample: Sample) -> tuple[float, float]:
    return sample.stretch or (0, math.inf)


def _nearest_until(frames: Iterable[Frame]) -> Iterator[tuple[Frame, float, bool]]:
    """Each frame, the time up to which it is the nearest, and whether it is the last, which covers the video's end."""
    held, step = None, 0.0
    for frame in frames:
        if held is not None:
            step = frame.time - held.time
            yield held, held.time + step / 2, False
        held = frame
    if held is not None:
        yield held, held.time + 1.5 * max(step, _LEAST_LAST_FRAME_SECONDS), True


class _Following:
    """One sample's face: that in the box, or else the largest."""

    def __init__(self, first: Frame, box: Box | None, alone: bool) -> None:
        """`alone` says that no frame follows the first."""
        self._number, self._time, self._box, self._alone = first.number, first.time, box, alone
        # With a box the other faces are followed too, so that none is taken for this one while it is hidden.
        self._tracker = Tracker(one_face=box is None)
        self._face: int | None = None
        self._pieces: list[Track] = []

    def feed(self, frame: Frame) -> None:
        frame = Frame(frame.number - self._number, frame.time - self._time, frame.picture)
        if self._box is None or self._face is not None:
            self._keep(self._tracker.feed(frame))
        elif frame.time <= _BOX_SECONDS:
            self._keep(self._seek(frame, self._box))

    def finish(self) -> Track | None:
        self._keep(self._tracker.finish())
        return joined(self._pieces) if self._pieces else None

    def _keep(self, pieces: list[tuple[int, Track]]) -> None:
        self._pieces += [piece for face, piece in pieces if self._box is None or face == self._face]

    def _seek(self, frame: Frame, box: Box) -> list[tuple[int, Track]]:
        x, y, width, height = box
        hint = Region(x + width / 2, y + height * 0.4, _REGION_PER_BOX * max(width, height))
        if self._alone:  # searching a group photo for each of its faces would cost their number squared
            pieces = Tracker().feed(frame, Detections(None, [hint]))
            if self._choose(pieces, box):
                return pieces
        detections = self._tracker.detect(frame)
        pieces = self._tracker.feed(frame, detections._replace(in_tiles=[*detections.in_tiles, hint]))
        self._choose(pieces, box)
        return pieces

    def _choose(self, pieces: list[tuple[int, Track]], box: Box) -> bool:
        overlaps = {face: overlap(piece.points[0, :, :2], box) for face, piece in pieces}
        self._face = max(
            (face for face in overlaps if overlaps[face] >= LEAST_OVERLAP), key=overlaps.__getitem__, default=None
        )
        return self._face is not None


def overlap(points: np.ndarray, box: Box) -> float:
    """The intersection over union of the points' box and another."""
    low, high, corner, size = points.min(axis=0), points.max(axis=0), np.array(box[:2]), np.array(box[2:])
    shared = np.maximum(np.minimum(high, corner + size) - np.maximum(low, corner), 0).prod()
    return float(shared / ((high - low).prod() + size.prod() - shared))
