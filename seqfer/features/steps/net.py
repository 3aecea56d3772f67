"""The convolutions of a published CNN, and multi-scale pooling of their maps, as steps."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.net import standardised
from seqfer.features.net_graph import ClassicConvolution, build_graph, checked_output_shape
from seqfer.support.litert import LiteModel

_PIXELS = CROP_SIZE**2


@dataclass(frozen=True)
class ConvolutionStack:
    """From crops to the last layer's maps, flattened. Columns after the crop's are passed on after those."""

    convolutions: list[ClassicConvolution]
    size: int
    """The side to which the crop is resized first."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        flat = np.array([self.maps(row[:_PIXELS])[-1].ravel() for row in rows])
        return np.hstack([flat, rows[:, _PIXELS:]], dtype=np.float32)

    def maps(self, crop: np.ndarray) -> list[np.ndarray]:
        """For one crop's grey levels, each layer's (side, side, channels)."""
        model = self._model  # checks the size before a picture of that size is made
        face = standardised(crop.reshape(1, CROP_SIZE, CROP_SIZE))[0]
        return model(cv2.resize(face, (self.size, self.size))[:, :, None])

    @cached_property
    def _model(self) -> LiteModel:
        checked_output_shape(self.convolutions, self.size)
        return LiteModel(build_graph(self.convolutions, self.size, list(range(1, len(self.convolutions) + 1))))


_GRIDS = (1, 2, 3)
_FINEST = 6  # cells a side, of which every grid's cells are made


def multi_scale_pooled(maps: np.ndarray) -> np.ndarray:
    """(n, side, side, channels) to (n, 14 * channels): the means in the cells of a 1x1, a 2x2 and a 3x3 grid.

    The side must be a multiple of 6.
    """
    finest = _cell_means(maps, _FINEST)
    return np.hstack([_cell_means(finest, grid).reshape(len(maps), -1) for grid in _GRIDS])


def _cell_means(maps: np.ndarray, grid: int) -> np.ndarray:
    count, side, _, channels = maps.shape
    bands = maps.reshape(count, grid, side // grid, side, channels).mean(axis=2)
    return bands.reshape(count, grid, grid, side // grid, channels).mean(axis=3)


@dataclass(frozen=True)
class PooledMaps:
    """From crops to the pooled maps of every layer of a net, joined from the first layer to the last."""

    stack: ConvolutionStack

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        layers = zip(*map(self.stack.maps, rows), strict=True)
        return np.hstack([multi_scale_pooled(np.array(maps)) for maps in layers])
