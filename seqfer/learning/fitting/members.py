"""Fits the SVM, and the calibration of the verdict's confidence."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import OneVsOne, RBFKernel
from seqfer.learning.estimators.freezing import pairwise_margins
from seqfer.learning.fitting.linear_maps import class_logits, principal_axes
from seqfer.sequence.svm import KernelSVM

_SVM_DIMENSIONS = 300
_MOST_SVM_EXAMPLES = 5000
_SVM_COST, _SVM_GAMMA = 3.0, 0.3
USUAL_CALIBRATION = Linear(np.array([[0.2], [0.4]], np.float32), np.zeros(1, np.float32))
"""For a data set too small or too easy to calibrate on."""
_FEWEST_MISTAKES = 8


def fit_svm(summaries: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> KernelSVM:
    if len(labels) > _MOST_SVM_EXAMPLES:
        rng = np.random.default_rng(0).random(len(labels)) / weights
        kept = np.sort(np.argsort(rng)[:_MOST_SVM_EXAMPLES])
        # Priority sampling: an example that was lucky to be drawn stands for those that were not.
        summaries, labels, weights = summaries[kept], labels[kept], np.maximum(weights[kept], 1 / rng[kept].max())
    view = principal_axes(summaries, _SVM_DIMENSIONS, whitening=0)
    points = view(summaries).astype(np.float16)
    kernel = rbf_kernel(points.astype(float), gamma=_SVM_GAMMA)
    fitted = SVC(C=_SVM_COST, kernel="precomputed").fit(kernel, labels, weights / weights.mean())
    pairs, margins = pairwise_margins(fitted)
    return KernelSVM(view, RBFKernel(points[fitted.support_], _SVM_GAMMA), margins, OneVsOne(pairs))


def fit_calibration(support: np.ndarray, right: np.ndarray, weights: np.ndarray) -> Linear:
    """From the support for verdicts on people who were held out, and whether those were right."""
    if min(right.sum(), (~right).sum()) < _FEWEST_MISTAKES:
        return USUAL_CALIBRATION
    logits = class_logits(support, right.astype(int), weights, 2, penalty=1e-3)
    return Linear(logits.weights[:, 1:], logits.bias[1:])
