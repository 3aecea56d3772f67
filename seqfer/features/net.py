"""The appearance net: a small frozen CNN that turns an aligned face into an embedding."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.net_graph import Convolution, build_graph
from seqfer.support.litert import LiteModel

_FLAT_CONTRAST = 4.0  # grey levels; keeps the noise of a flat picture from being blown up


def standardised(crops: np.ndarray) -> np.ndarray:
    """(n, side, side) to float32, each with the same brightness and contrast."""
    pixels = crops.astype(np.float32)
    pixels -= pixels.mean(axis=(1, 2), keepdims=True)
    return pixels / (np.sqrt(np.square(pixels).mean(axis=(1, 2), keepdims=True)) + _FLAT_CONTRAST)


@dataclass(frozen=True)
class AppearanceNet:
    layers: list[Convolution]
    head: np.ndarray
    """(channels + 1, classes) from the last layer's mean to each class's logit; the last row is the bias."""
    classes: list[str]
    trained_on: dict[str, list[str]]
    """For each data set, the subjects or the official split that the net has seen."""

    def maps(self, crops: np.ndarray) -> np.ndarray:
        """(n, side, side) grey to the last layer's (n, rows, columns, channels)."""
        return np.array([self._model(face[:, :, None])[0] for face in standardised(crops)])

    def logits(self, crops: np.ndarray) -> np.ndarray:
        """(n, classes) the net's own reading."""
        return self.maps(crops).mean(axis=(1, 2)) @ self.head[:-1] + self.head[-1]

    def same_as(self, other: "AppearanceNet | None") -> bool:
        """Whether the two give the same maps, so that one run serves both."""
        return other is self or (
            other is not None
            and len(self.layers) == len(other.layers)
            and all(
                map(
                    np.array_equal,
                    *([value for each in net.layers for value in vars(each).values()] for net in (self, other)),
                )
            )
        )

    @cached_property
    def _model(self) -> LiteModel:
        return LiteModel(build_graph(self.layers, CROP_SIZE, [len(self.layers)]))
