"""Support vector clustering as a classifier."""

from typing import Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.decomposition import FactorAnalysis
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import RBFKernel
from seqfer.features.steps.chain import Step

_FEWEST_IN_AN_ANALYSER = 10


class SupportVectorClusters(ClassifierMixin, BaseEstimator):
    """Encloses each class in a sphere in a Gaussian kernel's space (Ben-Hur et al., 2001).

    A row's score is how little that sphere's radius would grow to take it in, to first order. Inside a sphere the
    growth goes on below zero, so that of two overlapping spheres the one that holds the row deeper wins.
    """

    def __init__(self, gamma: float = 1.0, outside: float = 0.5, analysers: int = 2, factors: int = 2) -> None:
        """`gamma` is for rows of total variance 1. `outside` is the share of a class that its sphere may leave out."""
        self.gamma, self.outside, self.analysers, self.factors = gamma, outside, analysers, factors

    def fit(self, rows: np.ndarray, labels: np.ndarray, sample_weight: np.ndarray) -> Self:
        self.classes_ = np.unique(labels)
        gamma = self.gamma / (float(rows.var(axis=0).sum()) + 1e-9)
        spheres = [self._sphere(rows[labels == each], sample_weight[labels == each], gamma) for each in self.classes_]
        vectors, slopes, offsets = zip(*spheres, strict=True)
        scores = Linear(block_diag(*slopes).T.astype(np.float32), np.array(offsets, np.float32))
        self.steps_: list[Step] = [RBFKernel(np.vstack(vectors).astype(np.float32), gamma), scores]
        return self

    def frozen(self) -> list[Step]:
        return self.steps_

    def _sphere(self, rows: np.ndarray, weights: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray, float]:
        """The support vectors, and the map from their kernel values to (radius² - distance²) / (2 radius)."""
        # With a Gaussian kernel the smallest sphere is the one-class SVM's solution. A row's weight bounds its pull.
        weights = weights * self._centrality(rows)
        svm = OneClassSVM(gamma=gamma, nu=self.outside).fit(rows, sample_weight=weights / weights.mean())
        total = svm.dual_coef_.sum()
        shares, edge = svm.dual_coef_[0] / total, svm.offset_[0] / total
        centre = shares @ rbf_kernel(svm.support_vectors_, gamma=gamma) @ shares
        radius = np.sqrt(max(1 - 2 * edge + centre, 1e-4))
        return svm.support_vectors_, shares / radius, -edge / radius

    def _centrality(self, rows: np.ndarray) -> np.ndarray:
        """(n,) up to 1: each row's rank in likelihood under a mixture of factor analysers, one for each cluster."""
        count = min(self.analysers, len(rows) // _FEWEST_IN_AN_ANALYSER)
        if not count:
            return np.ones(len(rows))
        clusters = KMeans(count, n_init=1, random_state=0).fit_predict(rows)
        members = [rows[clusters == each] for each in range(count) if (clusters == each).sum() > self.factors + 1]
        analyser = FactorAnalysis(min(self.factors, rows.shape[1]), max_iter=30, random_state=0)
        likelihoods = [np.log(len(each)) + analyser.fit(each).score_samples(rows) for each in members]
        return rankdata(logsumexp(likelihoods, axis=0)) / len(rows)
