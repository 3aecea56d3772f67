"""Cuts what the measures need from the pictures themselves, once the tracker has settled a frame's points."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from seqfer.face.track import Track
from seqfer.measures.declaration import RawSignal
from seqfer.video.picture import Frame

_HELD_SECONDS = 0.3  # more than the tracker holds a frame back


class Piece(NamedTuple):
    track: Track
    samples: dict[str, list[np.ndarray]]
    """For each signal that samples the picture, what it cut from each frame or keyframe."""


class Sampler:
    def __init__(self, signals: Iterable[RawSignal]) -> None:
        self._signals = [(each, each.sample) for each in signals if each.sample]
        self._frames: deque[Frame] = deque()

    def keep(self, frame: Frame) -> None:
        """Call with every frame, before the pieces that it completes."""
        while self._frames and self._frames[0].time < self._frames[-1].time - _HELD_SECONDS:
            self._frames.popleft()
        self._frames.append(frame)

    def forget(self) -> None:
        self._frames.clear()

    def __call__(self, track: Track) -> Piece:
        pictures = {frame.number: frame.picture for frame in self._frames}
        every, keys = range(len(track.frames)), np.searchsorted(track.times, track.key_times)
        samples = {
            each.name: [
                sample(pictures[track.frames[at]], track.points[at]) for at in (keys if each.on_keyframes else every)
            ]
            for each, sample in self._signals
        }
        return Piece(track, samples)
