import numpy as np
import pytest

from seqfer.features.net import standardised
from seqfer.features.steps.chain import run
from seqfer.learning.estimators.networks import ConvolutionalNet, Layer
from seqfer.learning.registry import method_named

torch = pytest.importorskip("torch")

from seqfer.learning.nets.classic import ClassicNet, locally_normalised  # noqa: E402


def small_net():
    return ConvolutionalNet(12, (Layer(8, normalised=True, pool="max"),), hidden=(64,))


def lit_left_or_right(count):
    """Each class is the other's mirror image."""
    labels = np.arange(count) % 2
    light = np.where(labels, 1, -1)[:, None, None] * np.linspace(-50, 50, 64)
    faces = np.random.default_rng(count).normal(128, 20, (count, 64, 64)) + light
    return faces.reshape(count, -1).astype(np.float32), np.eye(2)[labels]


def test_normalisation_is_pytorchs_own():
    maps = torch.linspace(0, 4, 2 * 9 * 16).cos().reshape(2, 9, 4, 4) * 3
    expected = torch.nn.functional.local_response_norm(maps, 5, alpha=5 * 0.2, beta=0.75, k=1)
    torch.testing.assert_close(locally_normalised(maps, 0.2), expected)


@pytest.mark.parametrize("name", ["fernet-1", "fernet-2", "fernet-3", "cnn-mcf-elm"])
def test_the_frozen_net_computes_what_pytorch_does(name):
    torch.manual_seed(0)
    plan = method_named(name).pipeline[0]
    net = ClassicNet(plan.size, plan.layers, [*plan.hidden, 5], extras=3).eval()
    rows, extras = lit_left_or_right(4)[0], 5 * np.eye(4, 3, dtype=np.float32)
    pictures = torch.from_numpy(standardised(rows.reshape(4, 64, 64)))[:, None]
    expected = net(pictures, torch.from_numpy(extras)).detach().numpy()
    estimator = ConvolutionalNet(**plan.get_params())
    estimator.convolutions_, estimator.dense_ = net.frozen()
    np.testing.assert_allclose(run(estimator.frozen(), np.hstack([rows, extras])), expected, atol=np.ptp(expected) / 20)


def test_it_tells_left_from_right_and_repeats_itself():
    threads, rng = torch.get_num_threads(), torch.get_rng_state()
    rows, targets = lit_left_or_right(20)
    first, second = (run(small_net().fit(*lit_left_or_right(16), np.ones(16)).frozen(), rows) for _ in range(2))
    assert (first.argmax(axis=1) == targets.argmax(axis=1)).all() and (first == second).all()
    assert torch.get_num_threads() == threads and torch.equal(torch.get_rng_state(), rng)


def test_it_learns_from_columns_after_the_crop():
    targets = np.eye(2)[[0, 1] * 8]
    rows = np.hstack([np.zeros((16, 4096)), targets])
    scores = run(small_net().fit(rows, targets, np.ones(16)).frozen(), rows)
    assert (scores.argmax(axis=1) == targets.argmax(axis=1)).all()


def test_weights_count_even_among_few_rows():
    rows, targets = np.zeros((4, 4096)), np.eye(2)[[0, 0, 0, 1]]
    assert run(small_net().fit(rows, targets, np.array([1, 1, 1, 30])).frozen(), rows[:1]).argmax() == 1
