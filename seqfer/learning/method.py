"""What a file in `seqfer/methods/` declares, and what a user adds to it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import Pipeline

from seqfer.features.channels import PARTS, features_of
from seqfer.features.net import AppearanceNet
from seqfer.model.model import Model

_MOST_OF_A_CLASS = 1000


@dataclass(frozen=True, kw_only=True)
class _Method:
    reported: str = ""
    """What its source reports."""
    most_of_a_class: int | None = _MOST_OF_A_CLASS
    """From a large set's official training split. An SVM's cost grows with the square of it."""
    most_folds: int | None = None
    """Unless the user asks for more: for a method that is slow to train."""
    extra: str | None = None
    """The extra that training it needs."""
    mirror: bool = True
    """Whether it also learns from each face's mirror image."""


@dataclass(frozen=True, kw_only=True)
class SequenceMethod(_Method):
    """Judges an episode from all its frames."""

    channels: dict[str, Pipeline]
    """For each channel, the linear pipeline that reduces it."""
    decider: str
    """`hmm`, `knn` or `svm`, or `hybrid` for the rule that joins them."""
    displacements_only: bool = False
    """Whether the KNN and the SVM go without the face's absolute values."""


@dataclass(frozen=True, kw_only=True)
class FrameMethod(_Method):
    """Scores each frame alone."""

    channel: str
    pipeline: Pipeline
    """From the channel's rows to class scores. Part states, if asked for, join the last step's input."""
    variants: Callable[[np.ndarray], list[np.ndarray]] | None = None
    """From the training rows to altered copies of them, which it learns from too."""


Method = SequenceMethod | FrameMethod


def channels_of(method: Method) -> tuple[str, ...]:
    return (method.channel,) if isinstance(method, FrameMethod) else tuple(method.channels)


@dataclass(frozen=True)
class Recipe:
    """A method, with the user's options."""

    name: str
    method: Method
    channels: tuple[str, ...]
    """Those of the method's that are used."""
    source: str
    soft: bool
    parts: bool
    net: AppearanceNet
    """Gives the embedding, and tells whether clips start at rest."""
    start_from: Model | None = None
    """A model whose features are used, and whose exemplars are learned beside the new data."""

    @property
    def features(self) -> str:
        return features_of(self.channels)

    @property
    def measured(self) -> tuple[str, ...]:
        return (*self.channels, PARTS) if self.parts else self.channels
