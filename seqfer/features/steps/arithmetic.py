"""Steps that are a line or two of arithmetic."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scale:
    factors: np.ndarray
    """(width,)"""
    offsets: np.ndarray
    """(width,)"""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows * self.factors + self.offsets


@dataclass(frozen=True)
class Clamp:
    """At 0, a ReLU."""

    least: float

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.maximum(rows, self.least)


@dataclass(frozen=True)
class RBFKernel:
    """The Gaussian kernel between each row and each of some vectors."""

    vectors: np.ndarray
    """(vectors, width)"""
    gamma: float

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        vectors = self.vectors.astype(np.float32, copy=False)
        distances = np.square(rows).sum(axis=1)[:, None] - 2 * rows @ vectors.T + np.square(vectors).sum(axis=1)
        return np.exp(-self.gamma * distances)


@dataclass(frozen=True)
class OneVsOne:
    """From a one-vs-one SVM's margins to each class's log-probability of beating every other."""

    pairs: np.ndarray
    """(pairs, 2) the classes of each margin. A positive margin favours the first."""
    sharpness: float = 4.0
    """The log-odds of a margin of 1. By default, a point on the edge of the margin is all but sure."""

    def __call__(self, margins: np.ndarray, allowed: np.ndarray | None = None) -> np.ndarray:
        """(n, pairs) to (n, classes). A class that is not `allowed` takes no part."""
        allowed = np.ones(len(np.unique(self.pairs)), bool) if allowed is None else allowed
        held = allowed[self.pairs].all(axis=1)
        first, second = np.eye(len(allowed), dtype=np.float32)[self.pairs[held].T]
        odds = self.sharpness * margins[:, held]
        return np.where(allowed, -np.logaddexp(0, -odds) @ first - np.logaddexp(0, odds) @ second, -np.inf)


@dataclass(frozen=True)
class MatrixAxes:
    """Reads each row as a matrix, and projects every line of that onto the same axes."""

    axes: np.ndarray
    """(the matrix's columns, count)"""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows.reshape(len(rows), -1, len(self.axes)) @ self.axes).reshape(len(rows), -1)
