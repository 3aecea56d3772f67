"""Small pictures kept while a video is analysed.

The apexes are known only at the end, and to get back to one a decoder may have to go through ten seconds of frames.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Footage, Video

_LEAST_SIDE = 640  # the largest snapshot of a video
_MOST_SIDE = 960  # half of 1080p, which still has enough pixels on most faces
_SECONDS_APART = 0.25  # so that nearly every apex has a picture beside it
_QUALITY = 88  # high, since each is compressed again for the page
_MOST_BYTES = 200_000_000  # a third of the memory that an hour of video may take


class Album:
    """Every second picture goes when it is full, first after a quarter of an hour or so."""

    def __init__(self) -> None:
        self._packed: dict[int, Picture] = {}
        self._seconds_apart, self._due, self._bytes = _SECONDS_APART, 0.0, 0

    @property
    def frames(self) -> np.ndarray:
        """The numbers of those that are kept, in order."""
        return np.array(list(self._packed), int)

    def offer(self, frame: Frame, last: bool = False) -> None:
        """The last is always kept: an expression that the video's end cuts off is strongest there."""
        if frame.number in self._packed or (frame.time < self._due and not last):
            return
        self._due = (frame.time // self._seconds_apart + 1) * self._seconds_apart
        self._packed[frame.number] = packed = _packed(frame.picture)
        self._bytes += _bytes_of(packed)
        if self._bytes > _MOST_BYTES:
            self._packed = dict(list(self._packed.items())[::2])
            self._seconds_apart, self._bytes = 2 * self._seconds_apart, sum(map(_bytes_of, self._packed.values()))

    def picture(self, number: int) -> Picture:
        """At the size that `scale_for` gives."""
        packed = self._packed[number]
        return replace(
            packed, planes=tuple(np.asarray(cv2.imdecode(each, cv2.IMREAD_GRAYSCALE)) for each in packed.planes)
        )


class VideoWithAlbum(Video):
    """Reading it fills its album. Reading it again adds nothing."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.album = Album()

    def __iter__(self) -> Iterator[Frame]:
        for frame in super().__iter__():
            self.album.offer(frame)
            yield frame
        self.album.offer(frame, last=True)


def with_album(footage: Footage) -> Footage:
    """A folder of frames needs none: any of them is quickly read again."""
    return VideoWithAlbum(footage.path) if isinstance(footage, Video) else footage


def scale_for(longest_side: int) -> float:
    """How much smaller than the video its album's pictures are."""
    return min(max(longest_side / 2, _LEAST_SIDE), _MOST_SIDE, longest_side) / longest_side


def _packed(picture: Picture) -> Picture:
    """With a shrunken JPEG in the place of each plane. Converting to RGB first would cost several times as much."""
    scale = scale_for(max(picture.width, picture.height))
    planes = [_shrunk(plane, scale) for plane in picture.planes]
    across, down = np.divide(planes[0].shape, picture.planes[0].shape)[::-1]
    to_stored = np.diag([across, down]) @ (np.eye(2, 3) if picture.to_stored is None else picture.to_stored)
    if picture.bits != 8:
        planes = [cv2.convertScaleAbs(plane, alpha=2.0 ** (8 - picture.bits)) for plane in planes]
    jpegs = tuple(cv2.imencode(".jpg", plane, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1] for plane in planes)
    small = replace(picture, planes=jpegs, to_stored=to_stored, bits=8)
    return small.fitted(*(max(round(side * scale), 1) for side in (picture.width, picture.height)))


def _shrunk(plane: np.ndarray, scale: float) -> np.ndarray:
    width, height = (max(round(side * scale), 1) for side in plane.shape[::-1])
    if scale < 0.5:
        # OpenCV averages quickly only when it halves.
        plane = cv2.resize(plane, (2 * width, 2 * height))
    return cv2.resize(plane, (width, height))


def _bytes_of(packed: Picture) -> int:
    return sum(plane.nbytes for plane in packed.planes)
