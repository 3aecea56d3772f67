"""The measurements taken from a track, before anything is learned: its shapes and its appearance."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from seqfer.face.geometry import CROP_SIZE, fit_head
from seqfer.face.track import Track
from seqfer.features import parts
from seqfer.features.net import AppearanceNet, standardised

SHAPE, EMBEDDING, GRADIENTS = "shape", "embedding", "gradients"
PICTURE, EVENED, MESH, PARTS = "picture", "evened", "mesh", "parts"
MOTION = (SHAPE, MESH)
"""The channels that come from landmarks alone."""

_CELL = 8  # pixels: about half an eye
_DIRECTIONS = 12  # round the full circle, so that a ridge differs from a furrow
_WRAPPED = np.arange(_DIRECTIONS + 2) % _DIRECTIONS  # looked up, which is quicker than dividing
_FIRST_VOTES = np.arange(CROP_SIZE**2) * _DIRECTIONS  # where each pixel's votes begin
_PIXELS = np.arange(CROP_SIZE, dtype=np.float32)
# (cells, pixels): each row or column of pixels counts towards its two nearest cells.
_CELL_SHARES = np.maximum(0, 1 - np.abs(_PIXELS - (_PIXELS[::_CELL, None] + (_CELL - 1) / 2)) / _CELL)
_FROM_MIDDLE = np.linspace(-1, 1, CROP_SIZE, dtype=np.float32)
_INSIDE = np.clip(3 * (1.1 - np.hypot(1.15 * _FROM_MIDDLE, 0.8 * _FROM_MIDDLE[:, None])), 0, 1)


@dataclass(frozen=True)
class Signal:
    times: np.ndarray
    """(n,) seconds."""
    values: np.ndarray
    """(n, width)"""

    def compact(self) -> "Signal":
        """At half precision, for keeping."""
        return Signal(self.times, self.values.astype(np.float16))

    def nearest(self, times: np.ndarray) -> np.ndarray:
        """The indices of the moments that are nearest to any of the times."""
        return np.unique(np.interp(times, self.times, np.arange(len(self.times))).round().astype(int))

    def at(self, times: np.ndarray) -> np.ndarray:
        """(len(times), width), interpolated, and held beyond the ends."""
        position = np.interp(times, self.times, np.arange(len(self.times)))
        before = position.astype(int)
        result = self.values[np.minimum(before + 1, len(self.times) - 1)].astype(np.float32, copy=False)
        result -= self.values[before]
        result *= (position - before)[:, None]
        result += self.values[before]
        return result


def features_of(channels: Iterable[str]) -> str:
    """`motion`, `appearance` or `both`."""
    kinds = {"motion" if each in MOTION else "appearance" for each in channels if each != PARTS}
    return kinds.pop() if len(kinds) == 1 else "both"


def measure_all(track: Track, channels: Iterable[str], net: AppearanceNet | None) -> dict[str, Signal]:
    """Those of the channels that the track has: most need a keyframe."""
    return {each: measure(track, each, net) for each in channels if each in (SHAPE, PARTS) or len(track.key_times)}


def measure(track: Track, channel: str, net: AppearanceNet | None) -> Signal:
    """Shapes and part states come from every frame, and the rest from the keyframes."""
    if channel == SHAPE:
        return Signal(track.times, shapes(track.points).reshape(len(track.times), -1))
    if channel == PARTS:
        return Signal(track.times, one_hot(parts.momentary_states(track.points)))
    if channel == EMBEDDING:
        assert net is not None
        values = np.sqrt(net.maps(track.crops))
    elif channel in (PICTURE, MESH):
        values = track.crops if channel == PICTURE else track.meshes
    else:
        of_face = {GRADIENTS: _gradient_histograms, EVENED: _evenly_lit}[channel]
        values = np.array([of_face(face) for face in standardised(track.crops)])
    return Signal(track.key_times, values.reshape(len(values), -1))


def one_hot(states: np.ndarray) -> np.ndarray:
    """(n, parts) indices to (n, all the parts' states)."""
    counts = [len(names) for names in parts.STATES.values()]
    return np.hstack([np.eye(count, dtype=np.float32)[column] for count, column in zip(counts, states.T, strict=True)])


def shapes(points: np.ndarray) -> np.ndarray:
    """(n, 68, 3) in the picture to (n, 68, 2) as if the head were frontal, upright and at one distance."""
    return fit_head(points).remove_from(points)[:, :, :2].astype(np.float32)


def _evenly_lit(face: np.ndarray) -> np.ndarray:
    """(32, 32) with the same brightness and contrast everywhere, and faded out towards the hair and the background."""
    detail = face - cv2.GaussianBlur(face, (0, 0), 4)
    detail /= np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 6)) + 0.1
    return cv2.pyrDown(np.tanh(detail) * _INSIDE)


def _gradient_histograms(face: np.ndarray) -> np.ndarray:
    """(8, 8, 12) signed HOG, which keeps the wrinkles that the net has learned to overlook."""
    across, down = (cv2.Sobel(face, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    strength, angle = (values.ravel() for values in cv2.cartToPolar(across, down))
    angle = angle * (_DIRECTIONS / (2 * np.pi))
    lower = angle.astype(np.intp)
    upper_share = (angle - np.floor(angle)) * strength
    votes = np.zeros(face.size * _DIRECTIONS, np.float32)
    votes[_FIRST_VOTES + _WRAPPED.take(lower)] = strength - upper_share
    votes[_FIRST_VOTES + _WRAPPED[1:].take(lower)] = upper_share
    rows = _CELL_SHARES @ votes.reshape(CROP_SIZE, -1)
    cells = _CELL_SHARES @ rows.reshape(-1, CROP_SIZE, _DIRECTIONS)
    totals = cells.sum(axis=2, keepdims=True)
    return np.sqrt(np.maximum(cells, 0) / (totals + 0.3 * totals.mean() + 1e-6))
