"""Measurements that learn nothing. A model's file names them, so what each gives is part of its format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import cv2
import numpy as np

from seqfer.face.geometry import CROP_SIZE

RATIO_POINTS = np.array([5, 9, 13, 18, 22, 23, 27, 28, 32, 34, 36, 37, 40, 43, 46, 49, 52, 55, 58, 61, 63, 65, 67]) - 1
_SHORTEST_DISTANCE = 0.03  # eye distances, added to each: closed lips would otherwise divide by zero
_WAVELENGTHS = (3.0, 4.5, 6.75, 10.0)  # pixels: from a wrinkle to an eye
_ORIENTATIONS = 6
GABOR_FILTERS = len(_WAVELENGTHS) * _ORIENTATIONS
CURVELET_BANDS = 19
_CELLS = 8  # along each side of the face


@dataclass(frozen=True)
class Measure:
    name: str

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return _MEASURES[self.name](rows)


def _ratios(shapes: np.ndarray) -> np.ndarray:
    """(n, 136) to (n, 26565) logarithms, so that it does not matter which distance divides which."""
    points = shapes.reshape(-1, 68, 2)[:, RATIO_POINTS]
    distances = np.linalg.norm(points[:, :, None] - points[:, None], axis=3).reshape(len(points), -1)
    logarithms, (above, below) = np.log(distances + _SHORTEST_DISTANCE), _pairings()
    return logarithms.take(above, axis=1) - logarithms.take(below, axis=1)


@cache
def _pairings() -> tuple[np.ndarray, np.ndarray]:
    """The three ways to pair every four points, as indices into their flattened matrix of distances."""
    count = len(RATIO_POINTS)
    a, b, c, d = np.array(list(combinations(range(count), 4))).T
    return np.r_[a, a, a] * count + np.r_[b, c, d], np.r_[c, b, b] * count + np.r_[d, d, c]


def _binary_patterns(face: np.ndarray) -> np.ndarray:
    """(cells, 59): each cell's histogram of the 58 uniform 3x3 patterns and of all the others."""
    from skimage.feature import local_binary_pattern

    codes = local_binary_pattern(face.round().clip(0, 255).astype(np.uint8), 8, 1, "nri_uniform").astype(np.intp)
    present = np.eye(59, dtype=np.float32)[codes]
    return np.sqrt(_cell_means(present))


def _gabor(face: np.ndarray) -> np.ndarray:
    """(cells, 24): each cell's mean magnitude under each filter."""
    from scipy.fft import fft2, ifft2

    responses = np.abs(ifft2(fft2(face - face.mean()) * _gabor_spectra())).transpose(1, 2, 0)
    return _by_contrast(_cell_means(responses))


@cache
def _gabor_spectra() -> np.ndarray:
    from scipy.fft import fft2
    from skimage.filters import gabor_kernel

    spectra = []
    for wavelength in _WAVELENGTHS:
        for angle in np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS:
            kernel = gabor_kernel(1 / wavelength, angle, bandwidth=1.5)
            padded = np.pad(kernel - kernel.mean(), [(0, CROP_SIZE - side) for side in kernel.shape])
            spectra.append(fft2(np.roll(padded, [-(side // 2) for side in kernel.shape], (0, 1))))
    return np.array(spectra, np.complex64)


def _curvelets(face: np.ndarray) -> np.ndarray:
    """(cells, 19): each cell's mean magnitude in the coarse band and in each wedge of two finer scales."""
    bands = [np.abs(wedge) for scale in _curvelet_transform().forward(face) for side in scale for wedge in side]
    cells = np.hstack([_cell_means(band[:, :, None]) for band in bands])
    return np.hstack([cells[:, :1] / (cells[:, :1].mean() + 1e-3), _by_contrast(cells[:, 1:])])


@cache
def _curvelet_transform() -> Any:
    from curvelets.numpy import UDCT

    return UDCT((CROP_SIZE, CROP_SIZE), num_scales=3, wedges_per_direction=3)


def _cell_means(maps: np.ndarray) -> np.ndarray:
    """(rows, columns, bands) to (cells, bands)."""
    rows, columns, bands = maps.shape
    down = _cell_shares(rows) @ maps.reshape(rows, -1)
    return (_cell_shares(columns) @ down.reshape(_CELLS, columns, bands)).reshape(-1, bands)


@cache
def _cell_shares(pixels: int) -> np.ndarray:
    """(cells, pixels). Cells overlap, so that a wrinkle does not jump from one to the next."""
    shares = cv2.resize(np.eye(_CELLS, dtype=np.float32), (pixels, _CELLS), interpolation=cv2.INTER_LINEAR)
    return shares / shares.sum(axis=1, keepdims=True)


def _by_contrast(cells: np.ndarray) -> np.ndarray:
    totals = cells.sum(axis=1, keepdims=True)
    return np.sqrt(cells / (totals + totals.mean() + 1e-6))


def _for_each_face(measure: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    def measured(rows: np.ndarray) -> np.ndarray:
        faces = rows.reshape(len(rows), CROP_SIZE, CROP_SIZE)
        return np.array([measure(face).ravel() for face in faces], np.float32)

    return measured


_MEASURES = {
    "ratios": _ratios,
    "binary patterns": _for_each_face(_binary_patterns),
    "gabor": _for_each_face(_gabor),
    "curvelets": _for_each_face(_curvelets),
}
