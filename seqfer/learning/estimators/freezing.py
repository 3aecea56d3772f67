"""Turns a fitted estimator into plain arrays, so that a model's file needs no pickle and no given scikit-learn."""

from functools import singledispatch
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.decomposition import PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import Clamp, OneVsOne, RBFKernel, Scale
from seqfer.features.steps.chain import Step
from seqfer.support.errors import SeqferError


@singledispatch
def frozen(estimator: Any) -> list[Step]:
    """Steps that give what a transformer's `transform` gives, or a score for each of a classifier's classes."""
    _require(hasattr(estimator, "frozen"), estimator)
    return estimator.frozen()


def frozen_classifier(estimator: Any) -> list[Step]:
    """For the end of a pipeline, where discriminant analysis classifies and does not project."""
    return _logistic(estimator) if isinstance(estimator, LinearDiscriminantAnalysis) else frozen(estimator)


@frozen.register(FunctionTransformer)
def _step(estimator: Any) -> list[Step]:
    _require(isinstance(estimator.func, Step), estimator)
    return [estimator.func]


@frozen.register(StandardScaler)
def _scaler(estimator: Any) -> list[Step]:
    spreads = estimator.scale_ if estimator.with_std else np.ones(estimator.n_features_in_)
    means = estimator.mean_ if estimator.with_mean else 0
    return [Scale((1 / spreads).astype(np.float32), (-means / spreads).astype(np.float32))]


@frozen.register(PCA)
def _principal_components(estimator: Any) -> list[Step]:
    spreads = np.sqrt(np.maximum(estimator.explained_variance_, 1e-6 * estimator.explained_variance_[0] + 1e-12))
    return [centred(estimator.components_.T / (spreads if estimator.whiten else 1), estimator.mean_)]


@frozen.register(FastICA)
def _independent_components(estimator: Any) -> list[Step]:
    return [centred(estimator.components_.T, estimator.mean_ if estimator.whiten else 0)]


@frozen.register(LinearDiscriminantAnalysis)
def _discriminants(estimator: Any) -> list[Step]:
    count = estimator.n_components or len(estimator.classes_) - 1
    return [centred(estimator.scalings_[:, :count], estimator.means_.mean(axis=0))]


@frozen.register(LogisticRegression)
def _logistic(estimator: Any) -> list[Step]:
    return [_logits(estimator.coef_.T, estimator.intercept_)]


@frozen.register(MLPClassifier)
def _perceptron(estimator: Any) -> list[Step]:
    _require(estimator.activation == "relu", estimator)
    *hidden, last = zip(estimator.coefs_, estimator.intercepts_, strict=True)
    return [*(step for layer in hidden for step in (_linear(*layer), Clamp(0.0))), _logits(*last)]


@frozen.register(SVC)
def _support_vectors(estimator: Any) -> list[Step]:
    pairs, margins = pairwise_margins(estimator)
    vectors = estimator.support_vectors_.astype(np.float32)
    if estimator.kernel == "linear":
        return [Linear(vectors.T @ margins.weights, margins.bias), OneVsOne(pairs)]
    _require(estimator.kernel == "rbf", estimator)
    return [RBFKernel(vectors, float(estimator._gamma)), margins, OneVsOne(pairs)]


def pairwise_margins(svm: SVC) -> tuple[np.ndarray, Linear]:
    """The (contests, 2) classes that meet, and the map from the support vectors' kernel values to each margin."""
    # libsvm keeps each vector's coefficient against class j in row j, or in row j - 1 past its own class.
    owner = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
    pairs = list(combinations(range(len(svm.classes_)), 2))
    coefficients = np.column_stack(
        [(owner == i) * svm.dual_coef_[j - 1] + (owner == j) * svm.dual_coef_[i] for i, j in pairs]
    )
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns the margin round for two classes
    return svm.classes_[np.array(pairs)], _linear(sign * coefficients, sign * svm.intercept_)


def centred(axes: np.ndarray, mean: np.ndarray | float) -> Linear:
    return _linear(axes, -np.broadcast_to(mean, len(axes)) @ axes)


def _require(storable: bool, estimator: Any) -> None:
    if not storable:
        raise SeqferError(f"a model's file cannot hold {' '.join(repr(estimator).split())}: see docs/methods.md")


def _logits(weights: np.ndarray, bias: np.ndarray) -> Linear:
    if len(bias) > 1:
        return _linear(weights, bias)
    return _linear(np.hstack([0 * weights, weights]), np.r_[0, bias])  # of two classes, the second alone is scored


def _linear(weights: np.ndarray, bias: np.ndarray) -> Linear:
    return Linear(np.ascontiguousarray(weights, np.float32), bias.astype(np.float32))
