"""A one-vs-one SVM with an RBF kernel, run from its arrays so that any scikit-learn can have fitted it."""

from dataclasses import dataclass

import numpy as np

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import OneVsOne, RBFKernel

_LOG_ODDS_OF_MARGIN = 2.0  # about the slope that Platt scaling finds between classes that overlap


@dataclass(frozen=True)
class KernelSVM:
    projection: Linear
    """From a summary to the space of the support vectors."""
    kernel: RBFKernel
    margins: Linear
    """From the kernel's values to the margin of each pair of classes."""
    decoding: OneVsOne

    def predict(self, summaries: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
        """(n, width) to (n,) classes. A class whose (n, classes) `log_prior` is -inf takes no part."""
        first, second = (np.nan_to_num(log_prior, neginf=0)[:, side] for side in self.decoding.pairs.T)
        margins = self.margins(self.kernel(self.projection(summaries))) + (first - second) / _LOG_ODDS_OF_MARGIN
        return self.decoding(margins, np.isfinite(log_prior).all(axis=0)).argmax(axis=1)
