"""A coarse descriptor of a head: enough to tell apart the few people in one video, and no more."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from seqfer.face.geometry import crop_region, fit_head, mean_face
from seqfer.video.picture import Picture

_HEAD_PIXELS = 128  # the face is half of that, which the next size needs
_FACE_PIXELS = 48  # finer detail would depend on the video's resolution
_TEXTURE_CELLS = 16  # a side: with 8, half as many again of returning faces are missed
_CELLS = 8  # a side, for colours and surroundings, which shift with the pose
_DIRECTIONS = np.stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)]).astype(np.float32)
_MIRRORED_DIRECTIONS = [4, 3, 2, 1, 0, 7, 6, 5]
_CELLS_COMPARED = 0.9  # the closest ones, so that an open mouth does not decide
_LEAST_COLOUR = 0.1  # a face with less is grey, and its colour says nothing about whose it is
_FACE_GREY = 128  # the head is brought to this level, so that dim light does not make its surroundings plain
_PLAIN_EDGES = 6.0  # grey levels: a cell of the surroundings with weaker edges is plain wall
_CELLS_FOR_MISMATCH = (0, 16)  # how many must not be plain for the surroundings to count at all, and in full
_CELLS_FOR_MATCH = (13, 17)  # the same: any head on a plain wall has an outline of 13
_CLEAR_PRESENCE = 16.0  # Face Mesh gives a covered, blurred or turned face less
_UNCLEAR_PRESENCE = 4.0  # from here down, its points are too far off to compare the face
_BURNT_OUT = 250  # a colour channel above this has lost its detail, as in a flash
_WEIGHT_BY_GLARE = (0.3, 0.6), (1, 0)  # by the share of the face burnt out beyond the other's: pale skin makes 0.3
_RELIT = math.log(1.35)  # where face and surroundings both change by more, the light has, and its colour with it
_TEXTURE_BY_TURN = (10, 25), (1, 0.4)  # degrees from the nearest known pose, and the weight of a mismatch there


class _Cue(NamedTuple):
    """Turns a distance into log-odds of the same person."""

    even_distance: float
    """As likely between strangers as within one person."""
    slope: float
    """Against the distance's logarithm."""
    limits: tuple[float, float]

    def log_odds(self, distance: float) -> float:
        return min(max(self.slope * math.log(self.even_distance / (distance + 1e-6)), self.limits[0]), self.limits[1])


# From pairs of faces of the tuning subjects and of `talk`. benchmarks/tracking.py measures the result.
_TEXTURE = _Cue(0.324, 14.0, (-4.0, 8.0))  # limited, as a shadow or a blur makes anyone a stranger
_COLOURS = _Cue(0.029, 7.0, (-4.0, 6.0))  # limited, as a lamp changes them all
_SURROUNDINGS = _Cue(0.48, 9.0, (-3.5, 4.0))  # limited, as people move and strangers share a backdrop


class Appearance(NamedTuple):
    """The first three parts are (cells, values)."""

    texture: np.ndarray
    """Histograms of the gradients' directions in the face."""
    colours: np.ndarray
    """The face's colours, whatever its brightness."""
    surroundings: np.ndarray
    """Such histograms of hair, clothes and background: 0 where plain, and NaN beyond the picture."""
    levels: np.ndarray
    """(2,) the logarithms of the face's brightness and of the whole head's."""
    angles: np.ndarray
    """(2,) yaw and pitch."""
    burnt_out: float
    """The share of the face."""
    clarity: float
    """From 1 for a face in plain view to 0 for one that is hidden."""


def appearance_of(picture: Picture, points: np.ndarray, presence: float) -> Appearance:
    pose = fit_head(points[None])
    region = crop_region(points, pose)
    region = region._replace(side=2 * region.side)
    head = picture.rgb(region, _HEAD_PIXELS)
    in_head = cv2.transform(points[None, :, :2], cv2.invertAffineTransform(region.to_picture(_HEAD_PIXELS)))[0]
    # Bent onto the mean face and averaged with its mirror image, it changes less with pose, expression and light.
    places = (_bending() @ (in_head - 0.5)).astype(np.float32)
    face = cv2.remap(head, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    texture = _gradient_histograms(_grey(face), _TEXTURE_CELLS, by_strength=False)
    texture /= np.sqrt(np.square(texture).sum(axis=2, keepdims=True) + 0.02)
    colours = np.log(_shrunk(face.astype(np.float32), _CELLS) + 12)
    texture = (texture + texture[:, ::-1, _MIRRORED_DIRECTIONS])[:, : _TEXTURE_CELLS // 2] / 2
    colours = (colours + colours[:, ::-1])[:, : _CELLS // 2] / 2
    colours -= colours.mean(axis=2, keepdims=True)

    level, around = cv2.mean(_grey(face))[0] + 1, _grey(_shrunk(head, 32))
    surroundings = _gradient_histograms(around * (_FACE_GREY / level), _CELLS, by_strength=True)
    surroundings /= np.sqrt(np.square(surroundings).sum(axis=2, keepdims=True) + _PLAIN_EDGES**2)
    centres = cv2.transform(np.dstack(np.meshgrid(*[np.arange(_CELLS) + 0.5] * 2)), region.to_picture(_CELLS))
    margin = 0.4 * region.side / _CELLS
    surroundings[((centres < margin) | (centres + margin > (picture.width, picture.height))).any(axis=2)] = np.nan
    surroundings[2:-2, 2:-2] = np.nan  # the face itself
    return Appearance(
        texture=texture.reshape(-1, 8),
        colours=colours.reshape(-1, 3),
        surroundings=surroundings.reshape(-1, 8),
        levels=np.log([level, around.mean() + 1]),
        angles=pose.angles()[0, :2],
        burnt_out=np.count_nonzero(face > _BURNT_OUT) / face.size,
        clarity=_clipped((presence - _UNCLEAR_PRESENCE) / (_CLEAR_PRESENCE - _UNCLEAR_PRESENCE)),
    )


def match_log_odds(appearance: Appearance, known: Sequence[Appearance]) -> float:
    """That `appearance` is of the person who had the `known` ones."""
    textures, colours, surroundings, levels, angles, *_ = (np.array(parts) for parts in zip(*known, strict=True))
    texture = _TEXTURE.log_odds(_least_distance(appearance.texture, textures))
    if texture < 0:  # seen from a new side, anyone differs
        texture *= np.interp(_lengths(angles - appearance.angles).min(), *_TEXTURE_BY_TURN)
    colour = _COLOURS.log_odds(_least_distance(appearance.colours, colours))
    saturation = max(_lengths(each).mean() for each in (appearance.colours, colours))
    changes = appearance.levels - levels
    relit = ((changes.min(axis=1) > _RELIT) | (changes.max(axis=1) < -_RELIT)).all()
    face = texture + (0 if relit and colour < 0 else colour * _clipped(2 * saturation / _LEAST_COLOUR - 1))
    if face < 0:  # so does a face that is hardly seen
        face *= comparability(appearance, known)
    distance, cells = _surroundings_distance(appearance.surroundings, surroundings)
    around = _SURROUNDINGS.log_odds(distance)
    return float(face + around * np.interp(cells, _CELLS_FOR_MATCH if around > 0 else _CELLS_FOR_MISMATCH, (0, 1)))


def comparability(appearance: Appearance, known: Sequence[Appearance]) -> float:
    """From 1 to 0, as this face or all the known ones are hidden, or only one side is burnt out."""
    clarities, burnt_out = np.array([(each.clarity, each.burnt_out) for each in known]).T
    weights = np.interp(abs(burnt_out - appearance.burnt_out), *_WEIGHT_BY_GLARE)
    return float((np.minimum(clarities, appearance.clarity) * weights).max())


def _clipped(share: float) -> float:
    return min(max(share, 0.0), 1.0)


def _least_distance(cells: np.ndarray, known: np.ndarray) -> float:
    """From (cells, values) to the nearest of `known`, or to their mean."""
    distances = np.sort(_lengths(np.concatenate([known, known.mean(axis=0, keepdims=True)]) - cells))
    return float(distances[:, : int(len(cells) * _CELLS_COMPARED)].mean(axis=1).min())


def _surroundings_distance(cells: np.ndarray, known: np.ndarray) -> tuple[float, float]:
    """To the nearest of `known`, and how many cells that rests on. Plain wall in both is no evidence."""
    weights = np.nan_to_num(np.maximum(_lengths(cells), _lengths(known)))
    totals = np.square(weights).sum(axis=1)
    distances = (np.nansum(weights * _lengths(known - cells), axis=1) + 1e-3) / (totals + 1e-3)
    nearest = distances.argmin()
    return float(distances[nearest]), float(totals[nearest])


def _lengths(cells: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...v,...v->...", cells, cells))


def _gradient_histograms(grey: np.ndarray, cells: int, by_strength: bool) -> np.ndarray:
    """(cells, cells, 8): how much of each cell rises in each direction. Every pixel has one vote, or `by_strength`."""
    power = 2 if by_strength else 3
    slopes = np.dstack([cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)])
    along = np.maximum(slopes @ _DIRECTIONS, 0)
    votes = along * along * along / (cv2.magnitude(slopes[..., 0], slopes[..., 1])[..., None] ** power + 1e-6)
    step = len(grey) // cells
    return votes.reshape(cells, step, -1).sum(axis=1).reshape(cells, cells, step, -1).sum(axis=2) / step**2


def _grey(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)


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
