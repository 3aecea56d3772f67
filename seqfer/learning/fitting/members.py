"""Fits the SVM, and the calibration of the verdict's confidence."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import OneVsOne, RBFKernel
from seqfer.learning.estimators.freezing import pairwise_margins
from seqfer.learning.fitting.examples import priority_sample
from seqfer.learning.fitting.linear_maps import class_logits, principal_axes
from seqfer.sequence.svm import KernelSVM

_MOST_SVM_EXAMPLES = 5000  # the cost grows with the square of it
_SVM_DIMENSIONS = 250  # beyond these, a summary holds noise
_SVM_COST = 1.5  # more gains within a data set, and misses mild expressions outside it
_SVM_GAMMA = 0.3  # of a total variance of 1: a wide kernel, which carries to other footage
USUAL_CALIBRATION = Linear(np.array([[0.2], [0.4]], np.float32), np.zeros(1, np.float32))
"""For a data set too small or too easy to calibrate on."""
_FEWEST_MISTAKES = 8
_HALF_TRUSTED_VERDICTS = 100  # with so many, the fitted calibration and the usual one count the same


def fit_svm(summaries: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> KernelSVM:
    kept, weights = priority_sample(weights, _MOST_SVM_EXAMPLES)
    projection = principal_axes(summaries[kept], _SVM_DIMENSIONS, whitening=0)
    points = projection(summaries[kept]).astype(np.float16)
    kernel = rbf_kernel(points.astype(np.float32), gamma=_SVM_GAMMA)
    fitted = SVC(C=_SVM_COST, kernel="precomputed").fit(kernel, labels[kept], weights / weights.mean())
    pairs, margins = pairwise_margins(fitted)
    return KernelSVM(projection, RBFKernel(points[fitted.support_], _SVM_GAMMA), margins, OneVsOne(pairs))


def fit_calibration(support: np.ndarray, right: np.ndarray, weights: np.ndarray) -> Linear:
    """From the support for verdicts on people who were held out, and whether those were right."""
    if min(right.sum(), (~right).sum()) < _FEWEST_MISTAKES:
        return USUAL_CALIBRATION
    logits = class_logits(support, right.astype(int), weights, 2, penalty=1e-3)
    if logits.weights[:, 1].sum() <= 0:  # more support must never lower the confidence
        return USUAL_CALIBRATION
    trust = np.float32(len(right) / (len(right) + _HALF_TRUSTED_VERDICTS))
    return Linear(trust * logits.weights[:, 1:] + (1 - trust) * USUAL_CALIBRATION.weights, trust * logits.bias[1:])
