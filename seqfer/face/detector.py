"""Finds faces with MediaPipe's two BlazeFace models."""

import math
from functools import cache

import numpy as np

from seqfer.support.litert import LiteModel, resized
from seqfer.support.paths import shipped
from seqfer.video.picture import Picture, Region, blacken_outside

_LEAST_LOGIT = -0.85  # a score of 0.3: MediaPipe's 0.5 misses a fifth of small faces, and Face Mesh checks each find
MESH_MARGIN = 1.5
"""Face Mesh expects a square this much larger than the face."""
_CELL = 4  # pixels between the far detector's anchors
_WINDOW_SIDES = (96, 128, 192)  # few, as each shape takes a copy of the model

Part = tuple[tuple[float, float], tuple[float, float]]
"""From top to bottom and from left to right, in shares of a view's side."""
ALL: Part = (0, 1), (0, 1)


class Detector:
    def __init__(self, file: str, size: int, grids: list[tuple[int, int]]) -> None:
        """`grids` gives, for each output layer, its cells a side and its anchors in each cell."""
        self._content = shipped(file).read_bytes()
        self._models = {(size, size): LiteModel(self._content)}
        self._size = size
        self._anchors = np.concatenate([_anchors(size, *grid) for grid in grids])

    def __call__(self, picture: Picture, view: Region, part: Part = ALL) -> list[Region]:
        """The region to give Face Mesh for each face in the upright square `view`, the surest first.

        The far detector can search just a `part`, which costs less.
        """
        image = picture.rgb(view, self._size).astype(np.float32)
        blacken_outside(image, picture, view)
        anchors = self._anchors
        if part != ALL:
            window = tuple(self._window(*span) for span in part)
            cells = tuple(slice(span.start // _CELL, span.stop // _CELL) for span in window)
            image, anchors = image[window], anchors.reshape(self._size // _CELL, -1, 2)[cells].reshape(-1, 2)
        if (shape := image.shape[:2]) not in self._models:
            self._models[shape] = LiteModel(resized(self._content, *shape))
        boxes, logits = self._models[shape](image * np.float32(1 / 127.5) - 1)
        found = np.flatnonzero(logits[:, 0] > _LEAST_LOGIT)
        found = found[np.argsort(-logits[found, 0])]
        # Each row: the box's centre, its size, then the two eyes.
        rows = boxes[found, :8].reshape(-1, 4, 2)
        rows[:, [0, 2, 3]] += anchors[found, None]
        scale = view.side / self._size
        regions = []
        while len(rows):
            same_face = np.abs(rows[:, 0] - rows[0, 0]).max(axis=1) <= abs(rows[0, 1].max()) / 2
            centre, extent, first_eye, second_eye = rows[same_face].mean(axis=0).astype(float)
            x, y = (centre - self._size / 2) * scale + (view.x, view.y)
            across, down = second_eye - first_eye
            regions.append(Region(x, y, extent.max() * scale * MESH_MARGIN, math.atan2(down, across)))
            rows = rows[~same_face]
        return regions

    def _window(self, start: float, stop: float) -> slice:
        """The fewest of the model's pixels that it can take with this span in their middle."""
        side = next(side for side in _WINDOW_SIDES if side >= (stop - start) * self._size)
        first = round(((start + stop) * self._size - side) / 2 / _CELL) * _CELL
        first = min(max(first, 0), self._size - side)
        return slice(first, first + side)


def _anchors(size: int, cells: int, per_cell: int) -> np.ndarray:
    centres = (np.arange(cells, dtype=np.float32) + 0.5) * size / cells
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


@cache
def near_detector() -> Detector:
    """For faces that fill a fifth of the view or more."""
    return Detector("face_detection_short_range.tflite", 128, [(16, 2), (8, 6)])


@cache
def far_detector() -> Detector:
    """For smaller faces too, at three times the cost."""
    return Detector("face_detection_full_range_sparse.tflite", 192, [(48, 1)])
