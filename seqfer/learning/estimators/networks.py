"""The published CNNs as estimators. Only fitting one needs PyTorch."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.steps.arithmetic import Clamp
from seqfer.features.steps.net import ConvolutionStack, PooledMaps
from seqfer.learning.estimators.soft import SoftLearner
from seqfer.support.errors import missing_extra

_BATCH = 32
_LEARNING_RATE = 8e-4
_FEWEST_STEPS = 60  # the learning rate's cycle needs this many, however small the set
_MOST_EPOCHS = 25  # a small set is learned by heart after these
_STEPS_BY_ROOT = 24


@dataclass(frozen=True)
class Layer:
    """A convolution and its ReLU, and what follows them."""

    channels: int
    kernel: int = 3
    stride: int = 1
    normalised: bool = False
    """By local response normalisation."""
    pool: Literal["max", "mean"] | None = None
    """Over 2x2."""


def training_steps(rows: int) -> int:
    """A set four times as large trains for twice as long."""
    return int(max(_FEWEST_STEPS, min(_MOST_EPOCHS * rows / _BATCH, _STEPS_BY_ROOT * rows**0.5)))


class ConvolutionalNet(SoftLearner):
    """Classifies crops, resized to `size`. Columns after the crop's join the first dense layer's input.

    `hidden` gives the width of each dense layer before the one that scores the classes.
    """

    gives_logits = True

    def __init__(self, size: int, layers: tuple[Layer, ...], hidden: tuple[int, ...] = ()) -> None:
        self.size, self.layers, self.hidden = size, layers, hidden

    def fit(self, rows: np.ndarray, targets: np.ndarray, sample_weight: np.ndarray) -> Self:
        try:
            from seqfer.learning.nets.augment import reframed
            from seqfer.learning.nets.classic import ClassicNet
            from seqfer.learning.nets.loop import TrainingSchedule, trained
        except ImportError:
            raise missing_extra("Training a CNN", "torch") from None

        def build() -> ClassicNet:
            dense, extras = [*self.hidden, targets.shape[1]], rows.shape[1] - CROP_SIZE**2
            return ClassicNet(self.size, self.layers, dense, extras)

        schedule = TrainingSchedule("Training the net", training_steps(len(rows)), _BATCH, _LEARNING_RATE, reframed)
        self.convolutions_, self.dense_ = trained(build, rows, targets, sample_weight, schedule, self.progress).frozen()
        return self

    def frozen(self) -> list[Any]:
        hidden = [step for dense in self.dense_[:-1] for step in (dense, Clamp(0.0))]
        return [ConvolutionStack(self.convolutions_, self.size), *hidden, self.dense_[-1]]


class PooledFeatureNet(ConvolutionalNet):
    """Trained to classify, then used for the pooled maps of its layers. Their sides must be multiples of 6."""

    gives_logits = False

    def frozen(self) -> list[Any]:
        return [PooledMaps(ConvolutionStack(self.convolutions_, self.size))]
