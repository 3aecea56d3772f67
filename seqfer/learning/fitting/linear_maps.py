"""Fits the linear maps of a model."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.extmath import randomized_svd

from seqfer.features.linear import Linear


def principal_axes(
    values: np.ndarray, count: int, whitening: float, emphasis: np.ndarray | float = 1, spread: float = 1
) -> Linear:
    """Onto the `count` main axes, each divided by its spread to the power `whitening`, with this total `spread`.

    `emphasis` scales each column first.
    """
    mean = values.mean(axis=0, dtype=np.float32)
    emphasis = np.asarray(emphasis, np.float32)
    _, spreads, axes = randomized_svd((values - mean) * emphasis, min(count, *values.shape), n_iter=2, random_state=0)
    spreads = np.maximum(spreads, spreads[0] * 0.01 + 1e-9) / np.sqrt(len(values))
    scales = spread * spreads**-whitening / np.linalg.norm(spreads ** (1 - whitening))
    # Half precision halves the model's file. Rounding here keeps the saved model the same as the fitted one.
    weights = ((axes * emphasis).T * scales).clip(-6e4, 6e4).astype(np.float16).astype(np.float32)
    return Linear(weights, -mean @ weights)


def class_scores(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int, penalty: float) -> Linear:
    """Ridge regression onto the classes, which spans the same space as regularised discriminant analysis."""
    ridge = Ridge(penalty).fit(values, np.eye(classes, dtype=np.float32)[labels], weights / weights.sum())
    return Linear(ridge.coef_.T.astype(np.float32), ridge.intercept_.astype(np.float32))


def class_logits(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int, penalty: float) -> Linear:
    """Logistic regression. A class that is absent gets a logit too low to matter."""
    present = np.unique(labels)
    slopes, bias = np.zeros((values.shape[1], classes), np.float32), np.full(classes, -20, np.float32)
    bias[present] = 0
    if len(present) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = LogisticRegression(C=1 / penalty, tol=1e-4, max_iter=40).fit(
                values, labels, (weights / weights.sum()).astype(values.dtype)
            )
        scored = present[-len(fitted.coef_) :]  # of two classes, scikit-learn scores the second alone
        slopes[:, scored], bias[scored] = fitted.coef_.T, fitted.intercept_
    return Linear(slopes, bias)


def then(first: Linear, second: Linear) -> Linear:
    return Linear((first.weights @ second.weights).astype(np.float32), second(first.bias).astype(np.float32))


def side_by_side(*scaled: tuple[float, Linear]) -> Linear:
    """All their outputs, each times its factor. One that takes fewer inputs reads the first ones."""
    inputs = max(len(each.weights) for _, each in scaled)
    weights = [factor * np.pad(each.weights, [(0, inputs - len(each.weights)), (0, 0)]) for factor, each in scaled]
    return Linear(
        np.hstack(weights, dtype=np.float32),
        np.hstack([factor * each.bias for factor, each in scaled], dtype=np.float32),
    )
