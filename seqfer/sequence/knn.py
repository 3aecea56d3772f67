"""Names a stretch after the training examples nearest to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqfer.features.linear import Linear


@dataclass(frozen=True)
class NearestNeighbours:
    projection: Linear
    """From a summary to the few dimensions in which neighbours are sought."""
    exemplars: np.ndarray
    """(n, dimensions)"""
    labels: np.ndarray
    """(n,)"""
    weights: np.ndarray
    """(n,) makes up for classes and data sets of unequal size."""
    neighbours: int

    def predict_proba(self, summaries: np.ndarray) -> np.ndarray:
        """(n, width) to (n, classes): each class's share of the neighbours' votes."""
        shares = np.zeros((len(summaries), self.labels.max() + 1))
        for row, point in zip(shares, self.projection(summaries), strict=True):
            distances = self._squared_lengths - 2 * (self.exemplars @ point) + point @ point
            nearest = np.argpartition(distances, self.neighbours - 1)[: self.neighbours]
            np.add.at(row, self.labels[nearest], self.weights[nearest] / np.maximum(distances[nearest], 1e-4) ** 0.5)
        return shares / shares.sum(axis=1, keepdims=True)

    @cached_property
    def _squared_lengths(self) -> np.ndarray:
        return np.square(self.exemplars).sum(axis=1)
