"""The 68 tracked points, the mean face, and the head motion that separates a face from it.

Face coordinates have x to the picture's right, y down and z away from the camera. Their unit is the
distance between the outer corners of the eyes.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from seqfer.support.paths import shipped
from seqfer.video.picture import Region

MESH_POINTS = 468
# fmt: off
MESH_TO_68 = np.array([
    127, 234, 93, 132, 172, 136, 150, 176, 152, 400, 379, 365, 397, 361, 323, 454, 356,  # jaw
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,  # brows
    168, 197, 5, 4, 98, 97, 2, 326, 327,  # nose
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,  # eyes
    61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91,  # outer lips
    78, 81, 13, 311, 308, 402, 14, 178,  # inner lips
])
MIRRORED = np.array([
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31,
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65,
])
# fmt: on
RIGID = np.array([0, 1, 2, 14, 15, 16, 27, 28, 29, 30, 31, 33, 35, 36, 39, 42, 45])
"""Points that expressions hardly move: the temples, the nose and the corners of the eyes."""

CROP_SIZE = 64
_CROP_CENTRE = np.array([0.0, 0.0, 0.1])  # inside the head, so that a turned face stays in the crop
_CROP_SIDE = 1.65  # brow to chin, inside what FER+'s tight crops show
_SAME_FACE = 0.3  # regions' sides between centres: under half a face, which two heads never are
_SAME_SIZE = 1.6  # the detectors' and Face Mesh's regions for one face differ by a smaller factor


@cache
def mean_face() -> np.ndarray:
    """(68, 3): an upright neutral face."""
    return np.array(json.loads(shipped("mean_face.json").read_bytes()))


class Head(NamedTuple):
    """The motion that carries the mean face onto each of n faces."""

    rotation: np.ndarray
    """(n, 3, 3), acting on column vectors."""
    scale: np.ndarray
    """(n,) pixels between the outer corners of the eyes, had the face been frontal."""
    origin: np.ndarray
    """(n, 3)"""

    def remove_from(self, points: np.ndarray) -> np.ndarray:
        """(n, points, 3) in the picture to face coordinates."""
        return (points - self.origin[:, None]) @ self.rotation / self.scale[:, None, None]

    def angles(self) -> np.ndarray:
        """(n, 3) degrees: yaw towards the picture's left, pitch up, roll clockwise."""
        rotation = self.rotation
        yaw = np.arcsin(np.clip(rotation[:, 0, 2], -1, 1))
        pitch = np.arctan2(rotation[:, 1, 2], rotation[:, 2, 2])
        roll = np.arctan2(-rotation[:, 0, 1], rotation[:, 0, 0])
        return np.degrees(np.column_stack([yaw, pitch, roll]))


def fit_head(points: np.ndarray, reference: np.ndarray | None = None) -> Head:
    """Least-squares fit of the reference's rigid points, by default the mean face's, to (n, 68, 3) points."""
    target, centre, spread = _mean_target() if reference is None else _target(reference)
    seen = points.take(RIGID, axis=1)
    left, strengths, right = np.linalg.svd(seen.transpose(0, 2, 1) @ target)
    rotation = left @ right
    scale = strengths.sum(axis=1) / spread
    return Head(rotation, scale, seen.sum(axis=1) / len(RIGID) - scale[:, None] * (rotation @ centre))


def _target(face: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The rigid points about their centre, that centre, and their sum of squares."""
    centre = face[RIGID].mean(axis=0)
    centred = face[RIGID] - centre
    return centred, centre, np.square(centred).sum()


@cache
def _mean_target() -> tuple[np.ndarray, np.ndarray, float]:
    return _target(mean_face())


def with_depth(flat: np.ndarray) -> np.ndarray:
    """(n, 68, 2) points of frontal faces to (n, 68, 3), with the mean face's depth."""
    scale = flat[:, RIGID].std(axis=1) / np.linalg.norm(mean_face()[RIGID, :2].std(axis=0))
    return np.dstack([flat, np.linalg.norm(scale, axis=1)[:, None] * mean_face()[:, 2]])


def in_bounding_square(mesh: np.ndarray) -> np.ndarray:
    """(points, 3) in the picture to (points, 2) from 0 to 255."""
    flat = np.ascontiguousarray(mesh[:, :2].T)
    low, high = flat.min(axis=1, keepdims=True), flat.max(axis=1, keepdims=True)
    return ((flat - (low + high) / 2) * (255 / (high - low).max()) + 128).T.astype(np.uint8)


def crop_region(points: np.ndarray, head: Head | None = None) -> Region:
    """The upright square that the appearance net sees of a face's (68, 3) points, whose `head` may be known."""
    (rotation,), (scale,), (origin,) = head or fit_head(points[None])
    x, y, _ = (origin + scale * (rotation @ _CROP_CENTRE)).tolist()
    # Halfway between the turn of the eye line and that of the nose line, which differ on a turned head.
    angle = math.atan2(rotation[1, 0] - rotation[0, 1], rotation[0, 0] + rotation[1, 1])
    return Region(x, y, float(scale) * _CROP_SIDE, angle)


def centre_distance(first: Region, second: Region) -> float:
    """In sides of the larger region."""
    return math.hypot(first.x - second.x, first.y - second.y) / max(first.side, second.side)


def is_alike(first: Region, second: Region) -> bool:
    """Whether two regions are round one thing."""
    return 1 / _SAME_SIZE < first.side / second.side < _SAME_SIZE and centre_distance(first, second) < _SAME_FACE


def is_among(region: Region, others: Iterable[Region]) -> bool:
    """Whether one of the others holds the same face."""
    return any(centre_distance(region, other) < _SAME_FACE for other in others)
