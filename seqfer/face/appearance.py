"""A rough note of how a head looks: enough to tell apart the few people in one video, and no more."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from seqfer.face.geometry import crop_region, mean_face
from seqfer.video.picture import Picture

_HEAD_PIXELS, _FACE_PIXELS, _CELLS = 128, 48, 8
_DIRECTIONS = np.stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)]).astype(np.float32)
_MIRRORED_DIRECTIONS = [4, 3, 2, 1, 0, 7, 6, 5]
_CELLS_COMPARED = 0.75  # the closest ones, so that a hand or a changed background does not decide
_LEAST_COLOUR = 0.1  # a face with less is grey, and its colour says nothing about whose it is

# Chosen on staged footage: benchmarks/tracking.py measures the result. Each is a distance between cells.
_NOISE = 0.02
_CLOSEST_COLOURS, _UNKNOWN_COLOURS = 0.011, 0.04
_FARTHEST_COLOURS = 0.06  # a lamp can change them all
_CLOSEST_SURROUNDINGS, _CLOSEST_IN_GREY, _UNKNOWN_SURROUNDINGS = 0.45, 0.2, 0.55
_SAME_PERSON = 0.002


class Appearance(NamedTuple):
    """Each part is (cells, values)."""

    texture: np.ndarray
    """Directions of the edges in the face."""
    colours: np.ndarray
    """Of the face, whatever its brightness."""
    surroundings: np.ndarray
    """Directions of the edges in hair and clothes, and NaN beyond the picture."""


def appearance_of(picture: Picture, points: np.ndarray) -> Appearance:
    region = crop_region(points)
    region = region._replace(side=2 * region.side)
    head = picture.rgb(region, _HEAD_PIXELS)
    in_head = cv2.transform(points[None, :, :2], cv2.invertAffineTransform(region.to_picture(_HEAD_PIXELS)))[0]
    # Bent onto the mean face and averaged with its mirror image, it changes less with pose, expression and light.
    places = (_bending() @ (in_head - 0.5)).astype(np.float32)
    face = cv2.remap(head, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    texture, colours = _edges(face), np.log(_shrunk(face.astype(np.float32), _CELLS) + 12)
    texture = (texture + texture[:, ::-1, _MIRRORED_DIRECTIONS])[:, : _CELLS // 2] / 2
    colours = (colours + colours[:, ::-1])[:, : _CELLS // 2] / 2
    colours -= colours.mean(axis=2, keepdims=True)

    surroundings = _edges(_shrunk(head, 32))
    centres = cv2.transform(np.dstack(np.meshgrid(*[np.arange(_CELLS) + 0.5] * 2)), region.to_picture(_CELLS))
    margin = 0.4 * region.side / _CELLS
    surroundings[((centres < margin) | (centres + margin > (picture.width, picture.height))).any(axis=2)] = np.nan
    surroundings[2:-2, 2:-2] = np.nan  # the face itself
    return Appearance(*(part.reshape(-1, part.shape[2]) for part in (texture, colours, surroundings)))


def appearance_distance(look: Appearance, known: Sequence[Appearance]) -> float:
    """Below 1, `look` is taken for the person who had the `known` looks."""
    texture, colours, surroundings = map(_least_distance, look, zip(*known, strict=True))
    greyness = min(max(2 - 2 * float(np.linalg.norm(look.colours, axis=1).mean()) / _LEAST_COLOUR, 0), 1)
    colours = max(min(colours, _FARTHEST_COLOURS), _CLOSEST_COLOURS, greyness * _UNKNOWN_COLOURS)
    # Strangers before one plain wall have the same surroundings, so those must not outvote the face's own colours.
    closest = greyness * _CLOSEST_IN_GREY + (1 - greyness) * _CLOSEST_SURROUNDINGS
    surroundings = _UNKNOWN_SURROUNDINGS if np.isinf(surroundings) else max(surroundings + _NOISE, closest)
    return (texture + _NOISE) * colours * surroundings / _SAME_PERSON


def _least_distance(cells: np.ndarray, known: Sequence[np.ndarray]) -> float:
    """To the nearest of `known`, or to their mean. Infinite where too few cells are seen in both."""
    stack = np.array(known)
    differences = np.concatenate([stack, stack.mean(axis=0, keepdims=True)]) - cells
    distances = np.sort(np.sqrt(np.einsum("kcv,kcv->kc", differences, differences)))  # NaN sorts last
    counts = (np.isfinite(distances).sum(axis=1) * _CELLS_COMPARED).astype(int)
    enough = np.flatnonzero(counts >= _CELLS)
    return float((distances.cumsum(axis=1)[enough, counts[enough] - 1] / counts[enough]).min(initial=np.inf))


def _edges(rgb: np.ndarray) -> np.ndarray:
    """(cells, cells, 8): how much of each cell's brightness rises in each direction."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    slopes = np.dstack([cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)])
    along = np.maximum(slopes @ _DIRECTIONS, 0)
    votes = along * along * along / (cv2.magnitude(slopes[..., 0], slopes[..., 1])[..., None] ** 2.5 + 1e-6)
    step = len(grey) // _CELLS
    cells = votes.reshape(_CELLS, step, -1).sum(axis=1).reshape(_CELLS, _CELLS, step, -1).sum(axis=2) / step**2
    return cells / np.sqrt(np.square(cells).sum(axis=2, keepdims=True) + 0.1)


def _shrunk(image: np.ndarray, size: int) -> np.ndarray:
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)


@cache
def _bending() -> np.ndarray:
    """(pixels, pixels, 68): each place on the mean face as a blend of its points, by a thin-plate spline.

    SciPy has this spline, but importing its module takes longer than tracking a short clip.
    """
    points = mean_face()[:, :2]

    def terms(places: np.ndarray) -> np.ndarray:
        distances = np.linalg.norm(places[:, None] - points, axis=2)
        return np.column_stack([distances**2 * np.log(distances + 1e-9), places, np.ones(len(places))])

    system = terms(points)
    system = np.vstack([system, np.pad(system[:, 68:].T, [(0, 0), (0, 3)])]) + np.diag([1e-3] * 68 + [0] * 3)
    grid = np.dstack(np.meshgrid(np.linspace(-0.62, 0.62, _FACE_PIXELS), np.linspace(-0.82, 0.73, _FACE_PIXELS)))
    blends = terms(grid.reshape(-1, 2)) @ np.linalg.inv(system)[:, :68]
    return blends.reshape(_FACE_PIXELS, _FACE_PIXELS, 68).astype(np.float32)
