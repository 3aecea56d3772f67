"""Says where new faces may be, and spreads the cost of the search over time."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from seqfer.face.detector import Detection, short_range_detector, tile_detector
from seqfer.face.geometry import is_alike, is_among
from seqfer.face.identity import EXPECTED_SECONDS
from seqfer.video.picture import Frame, Picture, Region

_ROUND_SECONDS = 0.44  # two rounds fit in a second, also at 10 frames a second
_ROUNDS_IN_SWEEP = 10  # for what came gradually amid other movement: a fine tile's turn comes within five seconds
_ROUNDS_IN_COARSE_SWEEP = 3  # the same for larger faces, of which a picture has room for fewer
LIKELY_LOGIT = 0.3
"""Nine in ten faces reach it in some tile, and one in ten false detections."""
_CLEAR_LOGIT = 1.0  # hardly any false detection reaches it
_FINE_TILES_ACROSS = 6.2  # the detector then finds the faces of a 7x7 gallery
_SMALLEST_TILE = 128  # pixels: a face too small for it is too small to read
_LARGEST_FINE_TILE = 224  # pixels: the detector finds a face of 40 in it
_LEVEL_STEP = 3.0  # at most, from one size of tile to the next: the range of face sizes that the detector covers
_TILE_OVERLAP = 0.25  # so that most of a face lies in some tile
_SAMPLES = 24  # a side, by which a tile's change is judged: about four across the smallest face
_NOISE_LEVELS = 10  # a sample that differs by less has not changed
_FEWEST_CHANGED = 3  # samples: fewer are noise
_SUDDEN_LEVELS = 1.0  # the least mean change that is sudden: about half of what the smallest face makes
_SUDDEN_RATIO = 2.5  # times the tile's recent change: gestures stay below it
_RECENT_DECAY = 0.95  # each round, so that a gesture is remembered for some seconds
_CUT_LEVELS = 8.0  # after a sudden change so great the next round searches again, as the first may catch a fade
_ON_A_FACE = 0.4  # a large face's region's sides from its centre: no small face is there
_CROWD = 6  # faces in one search: fewer are seldom small or close together
_CROWD_TILE = 2.0  # sides of a face's region: the middle of the detector's range
_FINEST_CROWD_TILE = 0.65  # of the finest tile, which bounds the cost at 2.4 sweeps
_REVISIT_SECONDS = 0.15  # short enough that a passing hand leaves no gap to speak of
_RETURNED_LOGIT = -0.3  # on so good a view, a face that Face Mesh can fit gives more
_PLACES_REVISITED = 4  # more are lost at once only at a cut, which the tiles notice
_THUMBNAIL_PIXELS = 128  # a picture this small is most likely a face crop
_MOST_CROP_ASPECT = 1.5  # a longer picture is no face crop
QUARTER_TURNS = (math.pi, math.pi / 2, -math.pi / 2)


class Detections(NamedTuple):
    """Where the detector saw faces in one frame."""

    whole: list[Region] | None
    """In the coarse tiles, the largest first. None if the whole picture was not searched."""
    in_tiles: Sequence[Region]
    """In the other tiles."""
    faint: Sequence[Detection] = ()
    """Those of any tile that may well be false, the surest first."""


class _Changes:
    """How each of a picture's tiles has changed."""

    def __init__(self, picture: Picture, tiles: list[Region], is_coarse: np.ndarray) -> None:
        self._view = _whole_view(picture)
        self._pixels = round(_SAMPLES * self._view.side / tiles[-1].side)
        x, y, side, _ = np.array(tiles).T[..., None]
        offsets = side * ((np.arange(_SAMPLES) + 0.5) / _SAMPLES - 0.5)
        columns, rows = (
            ((places.clip(0, length) - length / 2) / self._view.side + 0.5) * (self._pixels - 1)
            for places, length in ((x + offsets, picture.width), (y + offsets, picture.height))
        )
        self._indices = (rows.astype(int)[:, :, None] * self._pixels + columns.astype(int)[:, None]).reshape(len(x), -1)
        self._previous = self._samples(picture)
        self._searched = self._previous.copy()
        self._last_change, self._recent_change = np.zeros((2, len(x)))
        self._was_cut = np.zeros(len(x), bool)
        self._periods = np.where(is_coarse, _ROUNDS_IN_COARSE_SWEEP, _ROUNDS_IN_SWEEP)
        self._periods[0] = 1  # the whole picture
        self._turns = np.arange(len(x)) % self._periods

    def due(self, picture: Picture, rounds: int) -> tuple[np.ndarray, bool]:
        """So many rounds later: the changed tiles that are in turn or urgent, and whether the scene is new."""
        samples = self._samples(picture)
        change = (np.maximum(cv2.absdiff(samples, self._previous), _NOISE_LEVELS) - _NOISE_LEVELS).mean(axis=1)
        sudden = change > _SUDDEN_LEVELS + _SUDDEN_RATIO * self._recent_change
        lasting = np.minimum(change, self._last_change)  # a lone cut must not hide the next
        self._recent_change = np.maximum(lasting, _RECENT_DECAY * self._recent_change)
        self._previous, self._last_change = samples, change
        due = sudden | self._was_cut | (self._turns < rounds)
        is_new_scene = bool(change[0] > _CUT_LEVELS and sudden[0])
        due |= is_new_scene
        self._was_cut = sudden & (change > _CUT_LEVELS + _SUDDEN_RATIO * self._recent_change)
        self._turns = (self._turns - rounds) % self._periods
        # Compared with the last search rather than the last round, a slow change adds up.
        due &= (cv2.absdiff(samples, self._searched) > _NOISE_LEVELS).sum(axis=1) >= _FEWEST_CHANGED
        self._searched[due] = samples[due]
        return due, is_new_scene

    def _samples(self, picture: Picture) -> np.ndarray:
        return picture.grey(self._view, self._pixels).take(self._indices)


class _Pyramid:
    """Overlapping tiles of several sizes over pictures of one size."""

    def __init__(self, picture: Picture) -> None:
        self.size, self._first = (picture.width, picture.height), picture
        coarse, fine = _tiles(picture)
        self.tiles, self.is_coarse = coarse + fine, np.arange(len(coarse + fine)) < len(coarse)
        self._x, self._y, self._sides, _ = np.array(self.tiles).T

    @cached_property
    def changes(self) -> _Changes:
        """Made on first use, which for a photo is never."""
        return _Changes(self._first, self.tiles, self.is_coarse)

    def on_faces(self, faces: Iterable[Region]) -> np.ndarray:
        """Which tiles show little but a part of one of these faces."""
        covered = np.zeros(len(self.tiles), bool)
        for x, y, side, _ in faces:
            covered |= np.hypot(self._x - x, self._y - y) + self._sides / 4 < _ON_A_FACE * side
        return covered


class DetectionScheduler:
    """Searches the whole picture twice a second, and its tiles in turn or when they change suddenly.

    It depends on the frames alone, so it can run ahead of the tracker.
    """

    def __init__(self) -> None:
        self._pyramid: _Pyramid | None = None
        self._last_round = -math.inf

    def __call__(self, frame: Frame) -> Detections:
        """The first frame, and so a still, gets all the tiles."""
        picture, elapsed = frame.picture, frame.time - self._last_round
        if self._pyramid is None or self._pyramid.size != (picture.width, picture.height):
            self._pyramid = _Pyramid(picture)
            due, is_new_scene = np.ones(len(self._pyramid.tiles), bool), True
        elif elapsed >= _ROUND_SECONDS:
            due, is_new_scene = self._pyramid.changes.due(picture, int(elapsed / _ROUND_SECONDS))
        else:
            return Detections(None, ())
        self._last_round = frame.time
        pyramid = self._pyramid
        coarse = _search(picture, [*compress(pyramid.tiles, due & pyramid.is_coarse)])
        wanted = due & ~pyramid.is_coarse & ~pyramid.on_faces(_reaching(_CLEAR_LOGIT, coarse))
        fine = _search(picture, [*compress(pyramid.tiles, wanted)])
        sides = [region.side for region in _reaching(LIKELY_LOGIT, _distinct(coarse + fine))]
        if len(sides) >= _CROWD and is_new_scene:
            # A gallery's faces are all of one size, so tiles that suit it find those that the others cut or blurred.
            side = max(_CROWD_TILE * float(np.median(sides)), _FINEST_CROWD_TILE * pyramid.tiles[-1].side)
            fine += _search(picture, _level(picture, side))
        whole, in_tiles = _reaching(_CLEAR_LOGIT, coarse), _reaching(_CLEAR_LOGIT, fine)
        faint = _distinct(each for each in coarse + fine if each.logit < _CLEAR_LOGIT)
        return Detections(_largest_first(whole) if due[0] else None, in_tiles if due[0] else whole + in_tiles, faint)


class LostPlaces:
    """Searches often where faces were lost."""

    def __init__(self) -> None:
        self._places: list[tuple[float, Region]] = []
        self._next_revisit = -math.inf

    def add(self, time: float, region: Region) -> None:
        others = [(then, place) for then, place in self._places if not is_among(place, [region])]
        self._places = [*others, (time, region)][-_PLACES_REVISITED:]
        self._next_revisit = time

    def faces(self, frame: Frame, followed: list[Region]) -> Iterator[Region]:
        if self._places and frame.time >= self._next_revisit:
            self._next_revisit = frame.time + _REVISIT_SECONDS
            self._places = [
                (time, place)
                for time, place in self._places
                if frame.time - time < EXPECTED_SECONDS and not is_among(place, followed)
            ]
            views = [place._replace(side=2 * place.side) for _, place in self._places]
            yield from _reaching(_RETURNED_LOGIT, _search(frame.picture, views))


def large_faces(picture: Picture) -> list[Region]:
    """What the coarse tiles hold, the largest first."""
    return _largest_first(region for region, _ in _search(picture, _tiles(picture)[0]))


def close_faces(picture: Picture) -> list[Region]:
    """Faces too large for any tile."""
    view = _whole_view(picture)
    view = view._replace(side=max(view.side, 1.5 * min(picture.width, picture.height)))
    return [detection.region for detection in short_range_detector()(picture, view)]


def rotated_faces(picture: Picture) -> list[Region]:
    """Large faces that are upside down or on their side."""
    views = [_whole_view(picture)._replace(angle=angle) for angle in QUARTER_TURNS]
    return _reaching(LIKELY_LOGIT, _search(picture, views))


def is_thumbnail(picture: Picture) -> bool:
    return _whole_view(picture).side <= _THUMBNAIL_PIXELS


def tight_crop(picture: Picture) -> list[Region]:
    """Where the face is if the picture holds nothing else. No detector vouches for it."""
    shorter, longer = sorted([picture.width, picture.height])
    if longer > shorter * _MOST_CROP_ASPECT:
        return []
    return [Region(picture.width / 2, picture.height * 0.54, longer * 1.38)]


def _search(picture: Picture, tiles: list[Region]) -> list[Detection]:
    return _distinct(detection for tile in tiles for detection in tile_detector()(picture, tile))


def _distinct(detections: Iterable[Detection]) -> list[Detection]:
    """Non-maximum suppression. The surest comes first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda detection: -detection.logit):
        x, _, side, _ = region = detection.region
        if not any(is_alike(region, other) for other, _ in kept if abs(other.x - x) < side):
            kept.append(detection)
    return kept


def _reaching(logit: float, detections: Iterable[Detection]) -> list[Region]:
    return [detection.region for detection in detections if detection.logit >= logit]


def _largest_first(regions: Iterable[Region]) -> list[Region]:
    return sorted(regions, key=lambda region: -region.side)


def _whole_view(picture: Picture) -> Region:
    return Region(picture.width / 2, picture.height / 2, max(picture.width, picture.height))


def _tiles(picture: Picture) -> tuple[list[Region], list[Region]]:
    """The coarse tiles, which are the whole picture and the next size, and the fine ones."""
    longer = max(picture.width, picture.height)
    finest = min(max(longer / _FINE_TILES_ACROSS, _SMALLEST_TILE), _LARGEST_FINE_TILE)
    steps = math.ceil(math.log(longer / finest, _LEVEL_STEP)) if longer > 1.5 * finest else 0
    sides = [longer * (finest / longer) ** (step / max(steps, 1)) for step in range(steps + 1)]
    levels = [_level(picture, side) for side in sides]
    return [tile for level in levels[:2] for tile in level], [tile for level in levels[2:] for tile in level]


def _level(picture: Picture, side: float) -> list[Region]:
    return [Region(x, y, side) for y in _centres(picture.height, side) for x in _centres(picture.width, side)]


def _centres(length: int, side: float) -> list[float]:
    if length <= side:
        return [length / 2]
    steps = math.ceil((length - side) / (side * (1 - _TILE_OVERLAP)))
    return [side / 2 + (length - side) * step / steps for step in range(steps + 1)]
