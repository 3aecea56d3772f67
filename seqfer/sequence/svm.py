"""A one-vs-one SVM with an RBF kernel, run from its arrays so that any scikit-learn can have fitted it."""

from dataclasses import dataclass

import numpy as np

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import OneVsOne, RBFKernel


@dataclass(frozen=True)
class KernelSVM:
    projection: Linear
    """From a summary to the space of the support vectors."""
    kernel: RBFKernel
    margins: Linear
    """From the kernel's values to the margin of each pair of classes."""
    decoding: OneVsOne

    def predict(self, summaries: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """(n, width) to (n,): the best of the (classes,) allowed."""
        margins = self.margins(self.kernel(self.projection(summaries)))
        return self.decoding(margins, allowed).argmax(axis=1)
