"""Fits a linear map several times over, to learn what it gives for people whom it has not seen."""

from collections.abc import Callable

import numpy as np

from seqfer.features.linear import Linear
from seqfer.learning.fitting.examples import INNER_FOLDS
from seqfer.learning.fitting.linear_maps import then

_HALF_HELD_OUT_ROWS = 30

Fitter = Callable[[np.ndarray, np.ndarray, np.ndarray, int, float], Linear]


def cross_fit(
    fit: Fitter, penalty: float, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[Linear, list[Linear]]:
    """The map fitted to all rows, and for each fold one fitted without it, where the data is enough for that."""

    def fitted(kept: np.ndarray | slice) -> Linear:
        return fit(rows[kept], labels[kept], weights[kept], labels.max() + 1, penalty)

    whole = fitted(slice(None))
    held_out = [folds == fold for fold in range(INNER_FOLDS)]
    return whole, [fitted(~held) if leaves_every_class(labels, held) else whole for held in held_out]


def fit_projection(
    fit: Fitter, penalty: float, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[Linear, list[Linear], np.ndarray]:
    """Class scores, scaled so that held-out rows scatter round their class by 1 in every direction.

    Returns the map, the map that has not seen each fold, and the held-out rows' places.
    """
    whole, by_fold = cross_fit(fit, penalty, rows, labels, weights, folds)
    scores = np.empty((len(rows), len(whole.bias)))
    for fold, unseen in enumerate(by_fold):
        scores[folds == fold] = unseen(rows[folds == fold])
    # Left out, one of a class's few examples lands anywhere, and would teach the later stages a wrong place for it.
    counts = np.bincount(labels)[labels, None]
    scores += (whole(rows) - scores) / (1 + np.square(counts / _HALF_HELD_OUT_ROWS))
    contrasts = np.linalg.svd(np.ones((1, scores.shape[1])))[2][1:].T  # only differences between scores mean anything
    scores = scores @ contrasts
    strays = scores - class_means(scores, labels, weights)[labels]
    scatter = np.atleast_2d(np.cov(strays, rowvar=False, aweights=weights, ddof=0))
    variances, axes = np.linalg.eigh(scatter)
    axes /= np.sqrt(variances + 0.01 * scores.var(axis=0).mean() + 1e-9)
    whiten = Linear(contrasts @ axes, np.zeros(len(axes)))
    return then(whole, whiten), [then(unseen, whiten) for unseen in by_fold], (scores @ axes).astype(np.float32)


def class_means(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.array([np.average(rows[labels == label], 0, weights[labels == label]) for label in np.unique(labels)])


def leaves_every_class(labels: np.ndarray, held: np.ndarray) -> bool:
    return bool(held.any()) and len(np.unique(labels[~held])) == labels.max() + 1
