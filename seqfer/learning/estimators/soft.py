"""The base of the estimators that learn from soft labels as they are."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from seqfer.support.progress import Progress, no_progress


class SoftLearner(BaseEstimator):
    progress: Progress = staticmethod(no_progress)
    gives_logits = False
    """Whether its scores are already each class's log-odds, and need no calibration."""

    def fit(self, rows: np.ndarray, targets: np.ndarray, sample_weight: np.ndarray) -> Self:
        """`rows` is (n, width), and `targets` (n, classes) sums to 1 in each row."""
        raise NotImplementedError

    def frozen(self) -> list[Any]:
        """What it has learned, as steps from `seqfer.features.steps`."""
        raise NotImplementedError
