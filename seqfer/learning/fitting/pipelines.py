"""Fits a pipeline one step at a time, each on what the frozen steps before it give."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import has_fit_parameter

from seqfer.features.steps.chain import Step, run
from seqfer.learning.estimators.freezing import frozen, frozen_classifier
from seqfer.learning.estimators.soft import SoftLearner
from seqfer.support.errors import NotForThisMethod
from seqfer.support.progress import Progress, no_progress

_MOST_MEASURED = 200_000_000  # values at once: 800 MB


def fit_steps(
    estimators: Sequence[Any],
    rows: np.ndarray,
    targets: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    progress: Progress = no_progress,
) -> tuple[list[Step], np.ndarray]:
    """The frozen steps, and the rows as they leave the last."""
    if estimators and isinstance(estimators[0], FunctionTransformer):
        # A measure can be hundreds of times as wide as its input. Some of the rows then stand for all.
        most = _MOST_MEASURED // run(frozen(estimators[0]), rows[:1]).size
        if len(rows) > most:
            some = np.random.default_rng(0).permutation(len(rows))[:most]
            targets, weights = (None if each is None else each[some] for each in (targets, weights))
            reducing = fit_steps(estimators, rows[some], targets, weights, progress)[0]
            return reducing, run(reducing, rows)
    steps = []
    for estimator in estimators:
        steps += (fitted := frozen(_fitted(estimator, rows, targets, weights, progress)))
        rows = run(fitted, rows)
    return steps, rows


def fit_classifier(
    estimator: Any, rows: np.ndarray, targets: np.ndarray | None, weights: np.ndarray | None, progress: Progress
) -> list[Step]:
    """For a pipeline's last step. `targets` is (n, classes), and each row sums to 1."""
    return frozen_classifier(_fitted(estimator, rows, targets, weights, progress))


def _fitted(
    estimator: Any, rows: np.ndarray, targets: np.ndarray | None, weights: np.ndarray | None, progress: Progress
) -> Any:
    estimator, rows = clone(estimator), rows.astype(np.float32, copy=False)
    if isinstance(getattr(estimator, "n_components", None), int):  # a small data set spans fewer
        estimator.n_components = max(min(estimator.n_components, len(rows) // 2, rows.shape[1]), 1)
    if getattr(estimator, "random_state", 0) is None:
        estimator.random_state = 0
    if isinstance(estimator, LinearDiscriminantAnalysis) and targets is not None:
        if len(rows) <= targets.shape[1]:
            raise NotForThisMethod("this method's discriminant analysis needs more than one sample of some class")
        # It divides by the scatter within the classes, and copies of one photo have none.
        rows = rows + np.random.default_rng(0).normal(0, 1e-5 * rows.std() + 1e-9, rows.shape)
    # Identical faces have no variance, of which scikit-learn takes shares and logarithms for its own reports.
    quietly = np.errstate(divide="ignore", invalid="ignore")
    with quietly, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if targets is None or weights is None or not (isinstance(estimator, SoftLearner) or is_classifier(estimator)):
            estimator.fit(rows)
        elif isinstance(estimator, SoftLearner):
            estimator.progress = progress
            estimator.fit(rows, targets, weights)
        elif has_fit_parameter(estimator, "sample_weight"):
            # A row is repeated for each of its classes. Under a cross-entropy that is the same as a soft target.
            repeated, labels = np.nonzero(targets)
            shares = weights[repeated] * targets[repeated, labels]
            if isinstance(estimator, MLPClassifier):  # it sets its penalty against each batch's weight, not the total
                shares /= shares.mean()
            estimator.fit(rows[repeated], labels, sample_weight=shares)
        else:
            estimator.fit(rows, targets.argmax(axis=1))
    return estimator
