"""Small upright squares round the eyes and the mouth. They are cut from every frame, so plain floats keep it quick."""

import math

import numpy as np

from seqfer.video.picture import Region

EYE_CORNERS = ((36, 39), (45, 42))
"""The outer and the inner corner of the eye on the picture's left, and of the other."""


def regions_around(points: np.ndarray, groups: tuple[tuple[int, ...], ...], side: float) -> list[Region]:
    """For each group of a face's (68, 3) points, the square round its mean. `side` is in eye distances."""
    left, right = points[EYE_CORNERS[0][0]].tolist(), points[EYE_CORNERS[1][0]].tolist()
    side, angle = side * math.dist(left, right), math.atan2(right[1] - left[1], right[0] - left[0])
    regions = []
    for group in groups:
        x = y = 0.0
        for index in group:
            x, y = x + points.item(index, 0), y + points.item(index, 1)
        regions.append(Region(x / len(group), y / len(group), side, angle))
    return regions
