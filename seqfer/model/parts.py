"""What a trained model is made of."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqfer.face.geometry import mean_face
from seqfer.features.channels import SHAPE
from seqfer.features.extractor import FeatureExtractor
from seqfer.features.frame_scorer import FrameScorer
from seqfer.features.linear import Linear
from seqfer.features.neutral import NEUTRAL, NeutralEstimator
from seqfer.sequence.episodes import SequenceDecoder


@dataclass(frozen=True)
class TrainingSet:
    """What one data set gave to a model."""

    name: str
    credit: str
    used: dict[str, int]
    """Samples of each class."""
    skipped: dict[str, int]
    """Samples left out for each reason."""
    seen: list[str]
    """Its subjects, or the parts of its official split."""


@dataclass(frozen=True)
class Exemplars:
    """A sample of the training examples, which a model that starts from this one learns again."""

    features: np.ndarray
    """(n, width) each example's mean."""
    baselines: np.ndarray
    """(m, width) neutral faces, which several examples may share."""
    baseline_rows: np.ndarray
    """(n,) indices into `baselines`."""
    labels: np.ndarray
    weights: np.ndarray
    folds: np.ndarray
    """(n,) keeps each person's examples together."""


@dataclass(frozen=True)
class ModelParts:
    classes: list[str]
    """Neutral, where the model knows it, comes first."""
    method: str
    features: str
    source: str
    trained_on: list[TrainingSet]
    extractor: FeatureExtractor | FrameScorer
    neutral: NeutralEstimator
    decoder: SequenceDecoder
    exemplars: Exemplars | None = None

    @property
    def knows_neutral(self) -> bool:
        return self.classes[0] == NEUTRAL

    @cached_property
    def video_extractor(self) -> FeatureExtractor | FrameScorer:
        """Face Mesh puts the 68 points in slightly other places than CK+'s landmark files do.

        For a model trained on those files, this makes the two neutral faces meet.
        """
        if self.source != "landmarks":
            return self.extractor
        if isinstance(self.extractor, FrameScorer):
            return replace(self.extractor, steps=self.extractor.steps[1:])
        reduction = self.extractor.reductions[SHAPE]
        shift = self.neutral.population[: len(reduction.bias)] - reduction(mean_face()[:, :2].ravel())
        return FeatureExtractor(
            self.extractor.reductions | {SHAPE: Linear(reduction.weights, reduction.bias + shift)}, None
        )
