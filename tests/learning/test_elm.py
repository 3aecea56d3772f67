import numpy as np
import pytest
from sklearn.linear_model import Ridge

from seqfer.features.steps.chain import run
from seqfer.learning.estimators.elm import ExtremeLearningMachine


def quadrants(count, seed=0):
    """Two classes that no line parts."""
    rows = np.random.default_rng(seed).normal(size=(count, 2)).astype(np.float32)
    return rows, np.eye(2)[(rows.prod(axis=1) > 0).astype(int)]


@pytest.mark.parametrize("count", [20, 50, 51, 5000])  # fewer rows than units, more, and several blocks
def test_the_output_weights_are_the_weighted_ridge_solution(count):
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(3, 5, (count, 9)).astype(np.float32), rng.dirichlet([1, 1, 1], count)
    weights = rng.uniform(0.2, 1.8, count)
    steps = ExtremeLearningMachine(50, ridge=0.02).fit(rows, targets, weights).frozen()
    scale, units = steps[:2]
    assert units.weights.dtype == np.int8 and set(units.weights.flat) == {-1, 1}
    hidden = np.maximum(scale(rows).astype(float) @ units.weights + units.bias, 0)
    prior = weights @ targets / weights.sum()
    reference = Ridge(50 * 0.02, fit_intercept=False).fit(hidden, targets - prior, weights / weights.mean())
    assert run(steps, rows) == pytest.approx(reference.predict(hidden) + prior, abs=1e-3)


@pytest.mark.parametrize("count", [400, 4000])
def test_it_learns_what_no_line_can(count):
    steps = ExtremeLearningMachine(300, ridge=0.001, most_rows=400).fit(*quadrants(count), np.ones(count)).frozen()
    rows, targets = quadrants(400, seed=1)
    assert (run(steps, rows).argmax(axis=1) == targets.argmax(axis=1)).mean() > 0.9


def test_a_feature_that_was_dead_in_training_does_not_take_over():
    rows, targets = quadrants(100)
    steps = ExtremeLearningMachine(300).fit(np.c_[rows, np.zeros(100, np.float32)], targets, np.ones(100)).frozen()
    assert run(steps, np.c_[rows, np.full(100, 0.01)]) == pytest.approx(run(steps, np.c_[rows, np.zeros(100)]), abs=0.1)
