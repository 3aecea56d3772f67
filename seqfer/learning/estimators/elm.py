"""The extreme learning machine: fixed random units, and output weights by least squares."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import ssyrk

from seqfer.features.linear import Linear, blocks
from seqfer.features.steps.arithmetic import Clamp, Scale
from seqfer.learning.estimators.soft import SoftLearner


class ExtremeLearningMachine(SoftLearner):
    """Minimises the weighted squared error plus `ridge * units` times the squared output weights.

    Of more than `most_rows` rows, it takes that many at random: each costs the square of the units.
    """

    def __init__(self, units: int = 10_000, ridge: float = 0.02, most_rows: int = 60_000) -> None:
        self.units, self.ridge, self.most_rows = units, ridge, most_rows

    def fit(self, rows: np.ndarray, targets: np.ndarray, sample_weight: np.ndarray) -> Self:
        rng = np.random.default_rng(0)
        if len(rows) > self.most_rows:
            some = rng.permutation(len(rows))[: self.most_rows]
            rows, targets, sample_weight = rows[some], targets[some], sample_weight[some]
        signs = rng.integers(0, 2, (rows.shape[1], self.units), np.int8) * 2 - 1
        self.units_ = Linear(signs, rng.uniform(-1, 1, self.units).astype(np.float32))
        self.scale_ = standardising(rows)
        roots = np.sqrt(sample_weight / sample_weight.mean()).astype(np.float32)[:, None]
        prior = np.average(targets, axis=0, weights=sample_weight).astype(np.float32)
        solve = self._by_rows if len(rows) <= self.units else self._by_units
        self.readout_ = Linear(solve(rows, roots, roots * (targets - prior).astype(np.float32)), prior)
        return self

    def frozen(self) -> list[Any]:
        return [self.scale_, self.units_, Clamp(0.0), self.readout_]

    def _by_rows(self, rows: np.ndarray, roots: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """The dual form: an equation for each row."""
        hidden = self._hidden(rows, roots)
        return hidden.T @ self._solved(ssyrk(1, hidden.T, trans=True), goals)

    def _by_units(self, rows: np.ndarray, roots: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """An equation for each unit, summed over blocks of rows: the memory does not grow with them."""
        products = np.zeros((self.units, self.units), np.float32, order="F")
        sums = np.zeros((self.units, goals.shape[1]), np.float32)
        for block in blocks(len(rows)):
            hidden = self._hidden(rows[block], roots[block])
            products = ssyrk(1, hidden.T, 1, products, overwrite_c=True)
            sums += hidden.T @ goals[block]
        return self._solved(products, sums)

    def _hidden(self, rows: np.ndarray, roots: np.ndarray) -> np.ndarray:
        values = self.units_(self.scale_(rows))
        return np.multiply(np.maximum(values, 0, out=values), roots, out=values)

    def _solved(self, products: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """Overwrites `products`, of which only the upper triangle is filled."""
        products[np.diag_indices_from(products)] += self.ridge * self.units
        return cho_solve(cho_factor(products, overwrite_a=True, check_finite=False), goals, check_finite=False)


def standardising(rows: np.ndarray) -> Scale:
    """To rows about 1 long, so that a sum of them with random signs spreads as far as the units' biases."""
    mean = rows.mean(axis=0, dtype=np.float64)
    spread = np.sqrt(sum(np.square(rows[block] - mean).sum(axis=0) for block in blocks(len(rows))) / len(rows))
    # A feature that was all but dead in training must not be blown up when it does fire.
    factors = 1 / (spread + 0.1 * spread.mean() + 1e-6) / np.sqrt(len(mean))
    return Scale(factors.astype(np.float32), (-mean * factors).astype(np.float32))
