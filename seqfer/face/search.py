"""Says where new faces may be, and spreads the cost of looking over time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from seqfer.face.detector import ALL, Part, far_detector, near_detector
from seqfer.face.identity import EXPECTED_SECONDS, is_among
from seqfer.video.picture import Frame, Picture, Region

_WHOLE_SECONDS, _SWEEP_SECONDS, _REVISIT_SECONDS = 0.44, 2.8, 0.15
_FINE_TILE = 600  # pixels: the detector finds a face of 40 in it
_LARGEST_HALF = 720  # a picture no larger than two of these is simply halved
_TILE_STEP = 3.0  # from one size of tile to the next
_TILE_OVERLAP = 0.14  # so that a face too small for the size above lies whole in some tile
_PLACES_REVISITED = 3
_THUMBNAIL_PIXELS, _CHANGED_LEVELS, _FEWEST_CHANGED = 64, 10, 3
_MARGIN_PIXELS = 4  # of the thumbnail, searched round what has changed
_THUMBNAIL_CROP_PIXELS = 128  # a picture this small is taken for a tight crop before anything else
_MOST_CROP_ASPECT = 1.5


@dataclass
class _View:
    """A square that is searched again and again, where it has changed."""

    region: Region
    searched: np.ndarray | None = None

    def changed_part(self, picture: Picture) -> Part | None:
        """What is to be searched now, if anything."""
        thumbnail = picture.grey(self.region, _THUMBNAIL_PIXELS)
        if self.searched is None:
            self.searched = thumbnail
            return ALL
        ys, xs = np.nonzero(cv2.absdiff(thumbnail, self.searched) > _CHANGED_LEVELS)
        if len(ys) < _FEWEST_CHANGED:
            return None
        rows, columns = self._span(ys, self.region.y, picture.height), self._span(xs, self.region.x, picture.width)
        # Elsewhere the old pixels stay, so that a slow change adds up.
        self.searched[rows, columns] = thumbnail[rows, columns]
        down, across = ((span.start / _THUMBNAIL_PIXELS, span.stop / _THUMBNAIL_PIXELS) for span in (rows, columns))
        return down, across

    def _span(self, changed: np.ndarray, centre: float, length: int) -> slice:
        """Along one side of the thumbnail: from the first changed pixel to the last, inside the picture."""
        start, stop = ((np.array([0, length]) - centre) / self.region.side + 0.5).clip(0, 1) * _THUMBNAIL_PIXELS
        first, last = np.clip([changed.min(), changed.max()], start, stop)
        return slice(int(max(first - _MARGIN_PIXELS, start)), math.ceil(min(last + 1 + _MARGIN_PIXELS, stop)))


class Detections(NamedTuple):
    """Where the detector saw faces in one frame."""

    whole: list[Region] | None
    """None if the whole picture was not searched."""
    in_tiles: Iterable[Region]


class DetectionScheduler:
    """Searches the whole picture twice a second, and its tiles in turn.

    It depends on the frames alone, so it can run ahead of the tracker.
    """

    def __init__(self) -> None:
        self._size, self._next_whole = (0, 0), -math.inf

    def __call__(self, frame: Frame) -> Detections:
        in_tiles, whole = list(self.tiles(frame)), None
        if frame.time >= self._next_whole:
            self._next_whole = frame.time + _WHOLE_SECONDS
            if part := self._whole.changed_part(frame.picture):
                whole = plain_faces(frame.picture, part)
        return Detections(whole, in_tiles)

    def tiles(self, frame: Frame) -> Iterator[Region]:
        """Faces in the tiles whose turn it is. In the first frame, and so in a still, that is all."""
        picture = frame.picture
        if self._size != (picture.width, picture.height):
            self._size = picture.width, picture.height
            self._whole, self._tiles = _View(_whole_view(picture)), [*map(_View, _tiles(picture))]
            self._next_whole, self._turn, self._swept = -math.inf, 0, -math.inf
        self._swept = max(self._swept, frame.time - _SWEEP_SECONDS * 1.001)
        while self._tiles and frame.time - self._swept >= (turn_seconds := _SWEEP_SECONDS / len(self._tiles)):
            self._swept += turn_seconds
            self._turn = (self._turn + 1) % len(self._tiles)
            if part := (tile := self._tiles[self._turn]).changed_part(frame.picture):
                yield from far_detector()(frame.picture, tile.region, part)


class LostPlaces:
    """Looks often where faces were lost."""

    def __init__(self) -> None:
        self._places: list[tuple[float, Region]] = []
        self._next_revisit = -math.inf

    def add(self, time: float, region: Region) -> None:
        self._places = [*self._places, (time, region)][-_PLACES_REVISITED:]
        self._next_revisit = time

    def faces(self, frame: Frame, followed: list[Region]) -> Iterator[Region]:
        if self._places and frame.time >= self._next_revisit:
            self._next_revisit = frame.time + _REVISIT_SECONDS
            self._places = [
                (time, place)
                for time, place in self._places
                if frame.time - time < EXPECTED_SECONDS and not is_among(place, followed)
            ]
            for _, place in self._places:
                yield from near_detector()(frame.picture, Region(place.x, place.y, 2 * place.side))


def plain_faces(picture: Picture, part: Part = ALL) -> list[Region]:
    """What one pass of the detector finds, the largest first."""
    if _whole_view(picture).side <= _THUMBNAIL_CROP_PIXELS and (crop := tight_crop(picture)):
        return crop
    return sorted(far_detector()(picture, _whole_view(picture), part), key=lambda region: -region.side)


def close_faces(picture: Picture) -> list[Region]:
    """Faces too large for `plain_faces`."""
    view = _whole_view(picture)
    return near_detector()(picture, view._replace(side=max(view.side, 1.5 * min(picture.width, picture.height))))


def tight_crop(picture: Picture) -> list[Region]:
    """Where the face is if the picture holds nothing else. No detector vouches for it."""
    shorter, longer = sorted([picture.width, picture.height])
    if longer > shorter * _MOST_CROP_ASPECT:
        return []
    return [Region(picture.width / 2, picture.height * 0.54, longer * 1.38)]


def _whole_view(picture: Picture) -> Region:
    return Region(picture.width / 2, picture.height / 2, max(picture.width, picture.height))


def _tiles(picture: Picture) -> Iterator[Region]:
    shorter, longer = sorted([picture.width, picture.height])
    half = max(shorter, longer / 2)
    side = half if half <= _LARGEST_HALF else _FINE_TILE
    largest = 0.9 * longer
    while side < largest:
        for y in _centres(picture.height, side):
            yield from (Region(x, y, side) for x in _centres(picture.width, side))
        side, largest = side * _TILE_STEP, 0.75 * longer


def _centres(length: int, side: float) -> list[float]:
    if length <= side:
        return [length / 2]
    count = 1 + math.ceil((length - side) / (side * (1 - _TILE_OVERLAP)))
    return np.linspace(side / 2, length - side / 2, count).tolist()
