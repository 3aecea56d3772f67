from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from seqfer.features.linear import Linear
from seqfer.learning.fitting.members import fit_svm
from seqfer.sequence.knn import NearestNeighbours


def overlapping_classes(classes):
    rng = np.random.default_rng(classes)
    labels = np.arange(400) % classes
    rows = (rng.normal(0, 0.8, (classes, 6))[labels] + rng.normal(0, 1, (400, 6))).astype(np.float32)
    return rows[:200], labels[:200], rows[200:]


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_the_svm_run_from_arrays_agrees_with_scikit_learn(classes):
    rows, labels, unseen = overlapping_classes(classes)
    ours = fit_svm(rows, labels, np.ones(len(labels)))
    cost = np.abs(ours.margins.weights).max()  # the classes overlap, so some vector is at the bound
    theirs = SVC(C=float(cost), gamma=ours.kernel.gamma, break_ties=True).fit(ours.projection(rows), labels)
    same = ours.predict(unseen, np.zeros((1, classes))) == theirs.predict(ours.projection(unseen))
    # scikit-learn counts wins, so the two may differ where a class is beaten by a hair.
    plain = np.abs(ours.margins(ours.kernel(ours.projection(unseen)))).min(axis=1) > 0.1
    assert plain.sum() > 20 and same[plain].all() and same.mean() >= 0.95


def test_the_svm_keeps_to_the_allowed_classes():
    rows, labels, unseen = overlapping_classes(4)
    chosen = fit_svm(rows, labels, np.ones(len(labels))).predict(unseen, np.array([[-np.inf, 0, -np.inf, 0]]))
    assert set(chosen) == {1, 3}


def test_the_knn_agrees_with_scikit_learn_and_weighs_its_exemplars():
    rows, labels, unseen = overlapping_classes(3)
    ours = NearestNeighbours(Linear(np.eye(6), np.zeros(6)), rows, labels, np.ones(len(labels)), 9)
    theirs = KNeighborsClassifier(9, weights="distance").fit(rows, labels).predict_proba(unseen)
    np.testing.assert_allclose(ours.predict_proba(unseen), theirs, atol=1e-4)
    assert (
        not replace(ours, weights=np.where(labels == 0, 1e-9, 1))
        .predict_proba(unseen)[theirs[:, 0] < 0.99, 0]
        .round(3)
        .any()
    )
