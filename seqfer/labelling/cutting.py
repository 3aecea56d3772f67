"""Cuts each face out as a JPEG, or as a small silent WebM, which browsers play whatever the source was."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from seqfer.export.jpeg import jpeg
from seqfer.labelling.answers import Face
from seqfer.labelling.stretches import Excerpt
from seqfer.support.errors import SeqferError
from seqfer.video.picture import Frame, Picture, Region, blacken_outside
from seqfer.video.reader import Video

_PHOTO_SIZE = 480  # pixels; about what the page has room for
_CLIP_SIZE = 320  # smaller, since every clip is encoded and kept in the study
_MARGIN = 1.7  # times the points' box, which takes in the head and a hand on it
_SHORTEST_STEP_SECONDS = 0.03  # raters gain nothing from over 30 frames a second
_STEADYING_SECONDS = 0.3  # longer than a syllable, and shorter than a turn of the head
_TICK = Fraction(1, 1000)
_ENCODING = {"deadline": "realtime", "cpu-used": "-8", "qmax": "24", "b": "500k", "lag-in-frames": "0", "threads": "1"}


def cut(path: Path, stretches: Sequence[Excerpt]) -> Iterator[tuple[Face, bytes]]:
    """In one reading of the file, which holds no more than a frame and the clips that are under way."""
    waiting, clips = deque(sorted(stretches, key=lambda each: each.frames[0])), list[_Clip]()
    for frame in Video(path) if waiting else ():
        while waiting and waiting[0].frames[0] == frame.number:
            if (stretch := waiting.popleft()).face.start is None:
                yield stretch.face, jpeg(_square(frame.picture, Region(*_regions(stretch)[0]), _PHOTO_SIZE), 85)
            else:
                clips.append(_Clip(stretch))
        for clip in list(clips):
            clip.add(frame)
            if frame.number == clip.stretch.frames[-1]:
                clips.remove(clip)
                yield clip.stretch.face, clip.finish()
        if not waiting and not clips:
            return
    if waiting or clips:
        raise SeqferError(f"{path} changed while it was read")


class _Clip:
    def __init__(self, stretch: Excerpt) -> None:
        self.stretch, self._regions, self._file, self._due = stretch, _regions(stretch), io.BytesIO(), 0.0
        self._container = av.open(self._file, "w", "webm")
        self._stream = self._container.add_stream("libvpx", 30, _ENCODING)
        assert isinstance(self._stream, av.VideoStream)
        encoder = self._stream.codec_context
        encoder.width, encoder.height, encoder.time_base = _CLIP_SIZE, _CLIP_SIZE, _TICK

    def add(self, frame: Frame) -> None:
        if frame.time < self._due:
            return
        self._due, times = frame.time + _SHORTEST_STEP_SECONDS, self.stretch.times
        region = Region(*(float(np.interp(frame.time, times, column)) for column in self._regions.T))
        shown = av.VideoFrame.from_ndarray(_square(frame.picture, region, _CLIP_SIZE), format="rgb24")
        shown.pts, shown.time_base = round((frame.time - times[0]) / _TICK), _TICK
        self._encode(shown)

    def finish(self) -> bytes:
        self._encode(None)
        self._container.close()
        return self._file.getvalue()

    def _encode(self, frame: av.VideoFrame | None) -> None:
        assert isinstance(self._stream, av.VideoStream)
        self._container.mux(self._stream.encode(frame))


def _regions(stretch: Excerpt) -> np.ndarray:
    """(n, 3): squares that follow the head steadily, and do not shake with the mouth."""
    x, y, width, height = stretch.boxes.T
    # The points end at the brows, so the head's middle lies above theirs.
    squares = np.column_stack([x + width / 2, y + height * 0.38, np.maximum(width, height) * _MARGIN])
    step = max(np.ptp(stretch.times) / len(squares), 1e-3)
    return gaussian_filter1d(squares, _STEADYING_SECONDS / step, axis=0, mode="nearest")


def _square(picture: Picture, region: Region, size: int) -> np.ndarray:
    sampled = size if region.side < 1.5 * size else 2 * size
    pixels = cv2.resize(picture.rgb(region, sampled), (size, size), interpolation=cv2.INTER_AREA)
    blacken_outside(pixels, picture, region)
    return pixels
