from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqfer.features.net_graph import ClassicConvolution, build_graph, checked_output_shape
from seqfer.features.steps.net import ConvolutionStack, PooledMaps, multi_scale_pooled
from seqfer.support.litert import LiteModel

FACES = np.random.default_rng(0).integers(0, 256, (3, 4096)).astype(np.float32)


def copies(factors, **more):
    """A layer whose channels are the picture times each factor."""
    weights = np.array(factors, np.int8).reshape(-1, 1, 1, 1)
    return ClassicConvolution(weights, np.ones(len(factors)), np.zeros(len(factors)), 0, 1, True, **more)


def output(layer, picture):
    return LiteModel(build_graph([layer], len(picture), [1]))(np.float32(picture)[:, :, None])[0]


def test_normalisation_divides_by_the_five_channels_around():
    squares = np.array([1 + 4 + 9, 1 + 4 + 9 + 16, 1 + 4 + 9 + 16 + 25, 4 + 9 + 16 + 25, 9 + 16 + 25, 16 + 25])
    expected = np.array([1, 2, 3, 4, 5, 0]) / (1 + 0.5 * squares) ** 0.75
    assert output(copies([1, 2, 3, 4, 5, -6], normalisation=0.5), [[1]])[0, 0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("average", "expected"), [(False, 7), (True, 2.5)])
def test_a_pool_follows_the_relu(average, expected):
    assert output(copies([1], pool=True, average=average), [[1, 2], [7, -4]]).item() == pytest.approx(expected)


def test_pooling_at_three_scales():
    pooled = multi_scale_pooled(np.arange(36.0).reshape(1, 6, 6, 1))
    assert pooled[0] == pytest.approx([17.5, 7, 10, 25, 28, 3.5, 5.5, 7.5, 15.5, 17.5, 19.5, 27.5, 29.5, 31.5])


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from([6, 12, 24]), st.integers(1, 4), st.integers(0, 99))
def test_pooling_keeps_faces_and_channels_apart(side, channels, seed):
    maps = np.random.default_rng(seed).random((2, side, side, channels))
    cells = [cell for grid in (1, 2, 3) for band in np.split(maps, grid, 1) for cell in np.split(band, grid, 2)]
    assert multi_scale_pooled(maps) == pytest.approx(np.hstack([cell.mean(axis=(1, 2)) for cell in cells]))


def test_every_layer_is_pooled_and_joined():
    stack = ConvolutionStack([copies([1], pool=True), replace(copies([2, 3]), source=1)], 12)
    first, second = np.split(PooledMaps(stack)(FACES), [14], axis=1)
    assert first.min() > 0 and second == pytest.approx(np.kron(first, [2, 3]), rel=1e-4)


def test_columns_after_the_crop_are_passed_on():
    stack, parts = ConvolutionStack([copies([1, -1], pool=True)], 8), np.eye(3, 11)
    assert stack(FACES).shape == (3, 4 * 4 * 2)
    assert (stack(np.hstack([FACES, parts])) == np.hstack([stack(FACES), parts])).all()


def test_the_shape_follows_strides_and_pools():
    assert checked_output_shape([replace(copies([1, 2]), stride=3, pool=True)], 120) == (20, 2)


@pytest.mark.parametrize(
    ("layers", "size"),
    [
        ([], 8),
        ([copies([1])], 0),
        ([copies([1])], 10**6),
        ([copies([1], pool=True)], 7),
        ([copies([1], normalisation=-1.0)], 8),
        ([copies([1] * 5000, normalisation=1.0)], 1),
        ([copies([1, 2]), replace(copies([1]), source=1)], 8),
        ([replace(copies([1]), bias=np.zeros(2))], 8),
        ([copies([1])] * 1000, 8),
    ],
)
def test_a_wrong_net_is_refused(layers, size):
    with pytest.raises(ValueError, match="do not fit"):
        ConvolutionStack(layers, size)(FACES)
