"""Finds faces with MediaPipe's two BlazeFace models."""

import math
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from seqfer.support.litert import LiteModel, resized
from seqfer.support.paths import shipped
from seqfer.video.picture import Picture, Region, blacken_outside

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
        image = picture.rgb(view, self._size)
        _blacken_outside(image, picture, view)
        boxes, logits = self._model(image * np.float32(1 / 127.5) - 1)
        if not len(found := (logits[:, 0] > _LEAST_LOGIT).nonzero()[0]):
            return []
        # Each row: the logit, the box's centre, its size, then the two eyes. Plain floats are quicker for so few.
        table = np.concatenate([logits[found], boxes[found, :8]], axis=1)
        table[:, 1:3] += self._anchors[found]
        rows, detections = sorted(table.tolist(), reverse=True), []
        (a, b, left), (c, d, top) = view.to_picture(self._size).tolist()
        while rows:
            logit, u, v, *extent = rows[0][:5]
            near = [max(abs(row[1] - u), abs(row[2] - v)) <= abs(max(extent)) / 2 for row in rows]
            same_face = compress(rows, near)
            _, u, v, *extent, x1, y1, x2, y2 = (sum(each) / len(each) for each in zip(*same_face, strict=True))
            roll = min(max(math.atan2(y2 - y1, x2 - x1), -_MOST_ROLL), _MOST_ROLL)
            side = max(*extent, 1) * view.side / self._size * MESH_MARGIN
            region = Region(a * u + b * v + left, c * u + d * v + top, side, view.angle + roll)
            detections.append(Detection(region, logit))
            rows = [row for row, taken in zip(rows, near, strict=True) if not taken]
        return detections


def _blacken_outside(image: np.ndarray, picture: Picture, view: Region) -> None:
    """Beyond the picture its edge repeats in stripes, whereas the models were trained on black borders."""
    if not view.angle:
        blacken_outside(image, picture, view)
        return
    (a, b, x), (c, d, y) = view.to_picture(size := len(image)).tolist()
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
