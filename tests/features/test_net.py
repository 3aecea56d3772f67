import numpy as np
import pytest
from scipy.signal import correlate

from seqfer.features.net import AppearanceNet, standardised
from seqfer.features.net_graph import Convolution


def layer(rng, inputs, outputs, kernel, **wiring):
    weights = rng.integers(-127, 128, (outputs, kernel, kernel, inputs)).astype(np.int8)
    return Convolution(weights, np.full(outputs, 0.002), rng.normal(0, 0.1, outputs), **wiring)


def by_hand(layers, face):
    activations = [face[:, :, None]]
    for each in layers:
        margin = each.weights.shape[1] // 2
        padded = np.pad(activations[each.source], [(margin, margin), (margin, margin), (0, 0)])
        filters = each.weights * each.scales[:, None, None, None]
        result = (
            np.dstack([correlate(padded, one, "valid") for one in filters])[:: each.stride, :: each.stride] + each.bias
        )
        if each.shortcut is not None:
            result = result + activations[each.shortcut]
        if each.pool:
            result = result.reshape(len(result) // 2, 2, len(result) // 2, 2, -1).max(axis=(1, 3))
        activations.append(np.maximum(result, 0) if each.relu else result)
    return activations[-1]


def test_the_graph_computes_what_its_layers_say():
    rng = np.random.default_rng(0)
    layers = [
        layer(rng, 1, 8, 7, source=0, stride=2, relu=True, pool=True),
        layer(rng, 8, 16, 1, source=1, stride=2, relu=False),
        layer(rng, 8, 16, 3, source=1, stride=2, relu=True),
        layer(rng, 16, 16, 3, source=3, stride=1, relu=True, shortcut=2),
    ]
    faces = rng.integers(0, 256, (1, 64, 64)).astype(np.uint8)
    expected = by_hand(layers, standardised(faces)[0])
    maps = AppearanceNet(layers, np.zeros((17, 2)), ["a", "b"], {}).maps(faces)
    np.testing.assert_allclose(maps[0], expected, atol=0.02 * expected.max())


def test_brightness_does_not_reach_the_net():
    face = np.random.default_rng(0).integers(0, 150, (1, 64, 64))
    assert standardised(face + 90) == pytest.approx(standardised(face), abs=1e-5)
