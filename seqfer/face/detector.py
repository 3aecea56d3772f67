"""Finds faces with MediaPipe's two BlazeFace models."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from seqfer.support.litert import LiteModel, resized
from seqfer.support.paths import shipped
from seqfer.video.picture import Picture, Region

MESH_MARGIN = 1.5
"""Face Mesh expects a square this much larger than the face."""
TILE_PIXELS = 64
"""The full-range model is made for 192, where it overlooks most small faces that have others around them."""
_LEAST_LOGIT = -1.0  # a score of 0.27, far below MediaPipe's 0.5, since every detection is verified
_MOST_ROLL = 0.75  # radians: the models know no more, and give more only where they misplace the eyes


class Detection(NamedTuple):
    region: Region
    """What to give Face Mesh."""
    logit: float


class Detector:
    def __init__(self, content: bytes, size: int, grids: list[tuple[int, int]]) -> None:
        """`grids` gives, for each output layer, its cells a side and its anchors in each cell."""
        self._model, self._size = LiteModel(content), size
        self._anchors = np.concatenate([_anchors(size, *grid) for grid in grids])

    def __call__(self, picture: Picture, view: Region) -> list[Detection]:
        """The faces that are roughly upright in `view`, the surest first."""
        to_picture = view.to_picture(self._size)
        image = picture.rgb(view, self._size).astype(np.float32)
        _blacken_outside(image, picture, to_picture)
        image *= np.float32(1 / 127.5)
        image -= 1
        boxes, logits = self._model(image)
        found = np.flatnonzero(logits[:, 0] > _LEAST_LOGIT)
        if not len(found):
            return []
        found = found[np.argsort(-logits[found, 0])]
        # Each row: the box's centre, its size, then the two eyes.
        rows, logits = boxes[found, :8].reshape(-1, 4, 2), logits[found, 0]
        rows[:, 0] += self._anchors[found]
        detections = []
        while len(rows):
            same_face = np.abs(rows[:, 0] - rows[0, 0]).max(axis=1) <= abs(rows[0, 1].max()) / 2
            centre, extent, first_eye, second_eye = rows[same_face].mean(axis=0).tolist()
            x, y = (to_picture @ (*centre, 1)).tolist()
            roll = math.atan2(second_eye[1] - first_eye[1], second_eye[0] - first_eye[0])
            roll = min(max(roll, -_MOST_ROLL), _MOST_ROLL)
            side = max(*extent, 1) * view.side / self._size * MESH_MARGIN
            detections.append(Detection(Region(x, y, side, view.angle + roll), float(logits[0])))
            rows, logits = rows[~same_face], logits[~same_face]
        return detections


def _blacken_outside(image: np.ndarray, picture: Picture, to_picture: np.ndarray) -> None:
    """Beyond the picture its edge repeats in stripes, whereas the models were trained on black borders."""
    (a, b, x), (c, d, y) = to_picture.tolist()
    size = len(image)
    corners = (0, 0), (size, 0), (0, size), (size, size)
    if all(0 <= a * u + b * v + x <= picture.width and 0 <= c * u + d * v + y <= picture.height for u, v in corners):
        return
    u = np.arange(0.5, size, dtype=np.float32)
    xs, ys = a * u + (b * u + x)[:, None], c * u + (d * u + y)[:, None]
    image[(xs < 0) | (xs > picture.width) | (ys < 0) | (ys > picture.height)] = 0


def _anchors(size: int, cells: int, per_cell: int) -> np.ndarray:
    centres = (np.arange(cells, dtype=np.float32) + 0.5) * size / cells
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


@cache
def short_range_detector() -> Detector:
    """For faces that fill a fifth of the view or more."""
    return Detector(shipped("face_detection_short_range.tflite").read_bytes(), 128, [(16, 2), (8, 6)])


@cache
def tile_detector() -> Detector:
    """For faces from a sixth of the view to over half, at a third of the cost."""
    content = resized(shipped("face_detection_full_range_sparse.tflite").read_bytes(), TILE_PIXELS, TILE_PIXELS)
    return Detector(content, TILE_PIXELS, [(TILE_PIXELS // 4, 1)])
