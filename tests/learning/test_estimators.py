import warnings
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.decomposition import PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from seqfer.features.steps.chain import run
from seqfer.features.steps.measures import RATIO_POINTS, Measure
from seqfer.learning.estimators.axes import IndependentImages, TwoDimensionalPCA
from seqfer.learning.estimators.clustering import SupportVectorClusters
from seqfer.learning.estimators.freezing import frozen
from seqfer.learning.fitting.pipelines import fit_classifier
from seqfer.support.progress import no_progress

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def blobs(classes):
    rng, labels = np.random.default_rng(classes), np.arange(300) % classes
    return (rng.normal(0, 1.2, (classes, 6))[labels] + rng.laplace(0, 0.7, (300, 6))).astype(np.float32), labels


@pytest.mark.parametrize(
    "estimator",
    [StandardScaler(), StandardScaler(with_mean=False), PCA(3), PCA(3, whiten=True), FastICA(3, random_state=0)],
)
def test_a_frozen_transformer_gives_the_same(estimator):
    rows, _ = blobs(3)
    np.testing.assert_allclose(run(frozen(estimator.fit(rows)), rows), estimator.transform(rows), atol=1e-4)


def test_frozen_discriminants_differ_by_a_constant():
    rows, labels = blobs(4)
    fitted = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.1).fit(rows, labels)
    assert np.ptp(run(frozen(fitted), rows) - fitted.transform(rows), axis=0) == pytest.approx([0] * 3, abs=1e-4)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("estimator", [LogisticRegression(), MLPClassifier((8, 8), max_iter=20, random_state=0)])
def test_a_frozen_classifier_gives_the_same_probabilities(estimator, classes):
    rows, labels = blobs(classes)
    logits = run(frozen(estimator.fit(rows, labels)), rows)
    np.testing.assert_allclose(softmax(logits, axis=1), estimator.predict_proba(rows), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_frozen_svm_names_the_same_classes(kernel, classes):
    rows, labels = blobs(classes)
    fitted = SVC(kernel=kernel).fit(rows, labels)
    assert (run(frozen(fitted), rows).argmax(axis=1) == fitted.predict(rows)).mean() >= 0.98


def test_soft_labels_become_sample_weights():
    rows, targets = np.array([[0.0], [1.0]]), np.array([[0.7, 0.3], [0.2, 0.8]])
    steps = fit_classifier(LogisticRegression(C=1e6), rows, targets, np.ones(2), no_progress)
    np.testing.assert_allclose(softmax(run(steps, rows), axis=1), targets, atol=1e-2)


def test_2dpca_on_an_example_worked_by_hand():
    # The mean is [[1, 1], [1, 1]]. The scatter of the lines is [[10, 8], [8, 10]], whose main axis is (1, 1) / √2.
    matrices = np.array([[[3, 2], [2, 3]], [[-1, 0], [0, -1]]], np.float32).reshape(2, 4)
    projected = TwoDimensionalPCA(columns=2, count=1).fit(matrices).transform(matrices)
    np.testing.assert_allclose(projected * np.sign(projected[0, 0]), np.array([[5, 5], [-1, -1]]) / 2**0.5, rtol=1e-5)


def test_independent_images_finds_the_pictures_that_were_mixed():
    rng = np.random.default_rng(0)
    pictures = rng.laplace(size=(3, 4000))
    rows = (rng.normal(size=(60, 3)) @ pictures).astype(np.float32)
    (step,) = IndependentImages(3).fit(rows).frozen()
    assert (np.abs(np.corrcoef(pictures, step.weights.T)[:3, 3:]).max(axis=1) > 0.99).all()


def test_many_independent_images_are_uncorrelated_to_the_last_stored_digit():
    rows = np.random.default_rng(0).laplace(size=(130, 256)).astype(np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        (step,) = IndependentImages(60).fit(rows).frozen()
    np.testing.assert_allclose(np.corrcoef(step.weights.T), np.eye(60), atol=2e-7)


def test_each_cluster_is_the_smallest_sphere_that_a_general_solver_finds():
    rows, labels = (each[:16] for each in blobs(2))  # too few for factor analysers, so every row weighs the same
    scores = run(SupportVectorClusters(outside=0.3).fit(rows, labels, np.ones(16)).frozen(), rows)
    for label in (0, 1):
        own, gamma, most = rows[labels == label], 1 / rows.var(axis=0).sum(), 1 / (0.3 * 8)
        kernel, to_one = rbf_kernel(own, gamma=gamma).astype(float), {"type": "eq", "fun": lambda b: b.sum() - 1}
        best = minimize(
            lambda b, k=kernel: b @ k @ b, [1 / 8] * 8, bounds=[(0, most)] * 8, constraints=to_one, tol=1e-12
        )
        squares = 1 - 2 * rbf_kernel(rows, own, gamma=gamma) @ best.x + best.fun
        radius = np.sqrt(squares[labels == label][(best.x > 1e-3) & (best.x < most - 1e-3)].mean())
        np.testing.assert_allclose(scores[:, label], (radius**2 - squares) / (2 * radius), atol=5e-3)


def test_a_stray_row_hardly_pulls_its_cluster():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(0, 1, (80, 3)), [[9, 9, 9]], rng.normal(-6, 1, (80, 3))]).astype(np.float32)
    labels = (np.arange(161) > 80).astype(int)
    pulls = [
        run(SupportVectorClusters(analysers=count).fit(rows, labels, np.ones(161)).frozen(), rows[80:81])[0, 0]
        for count in (0, 1)
    ]
    assert pulls[1] < pulls[0] < 0


@given(st.integers(0, 2**32 - 1))
def test_the_ratios_are_those_of_every_pairing_even_with_closed_lips(seed):
    rng = np.random.default_rng(seed)
    face = rng.normal(size=(68, 2))
    face[66] = face[62]
    ratios = Measure("ratios")(face.reshape(1, -1)).reshape(3, 8855)
    four = list(combinations(RATIO_POINTS, 4))[index := rng.integers(8855)]
    a, b, c, d = face[list(four)]
    lengths = np.linalg.norm([[a - b, c - d], [a - c, b - d], [a - d, b - c]], axis=2) + 0.03
    np.testing.assert_allclose(np.exp(ratios[:, index]), lengths[:, 0] / lengths[:, 1])
    assert np.isfinite(ratios).all()


@pytest.mark.parametrize("name", ["binary patterns", "gabor", "curvelets"])
def test_textures_tell_stripes_apart_and_bear_a_blank_picture(name):
    stripes = np.tile(128 + 60 * np.sin(np.arange(64) * 1.4), (64, 1))
    across, dimmer, down, blank = run(
        [Measure(name)], np.reshape([stripes, stripes / 2, stripes.T, 0 * stripes], (4, -1))
    )
    assert np.linalg.norm(across - dimmer) < 0.2 * np.linalg.norm(across - down)
    assert np.isfinite(blank).all()


def test_soft_labels_do_not_stiffen_a_perceptrons_penalty():
    rows, targets = np.tile([[-1.0], [1.0]], (200, 1)), np.tile([[0.9, 0.1], [0.1, 0.9]], (200, 1))
    drawn = np.eye(2)[
        np.where(np.arange(400) % 20 < 18, 0, 1) ^ (np.arange(400) % 2)
    ]  # the same shares, as hard labels
    net = MLPClassifier((8,), alpha=20, learning_rate_init=0.02, max_iter=150, tol=0, random_state=0)
    soft, hard = (
        softmax(run(fit_classifier(net, rows, each, np.ones(400), no_progress), rows[:1])) for each in (targets, drawn)
    )
    np.testing.assert_allclose(soft, hard, atol=0.02)
