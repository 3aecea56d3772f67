"""From PyTorch's layers to the small plain arrays that a model file holds."""

import numpy as np
from torch import nn

from seqfer.features.linear import Linear


def in_eight_bits(convolution: nn.Conv2d) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights, scales and bias of a `Convolution`."""
    weights = convolution.weight.detach().permute(0, 2, 3, 1).numpy()
    scales = np.maximum(np.abs(weights).max(axis=(1, 2, 3)) / 127, 1e-12)
    steps = np.round(weights / scales[:, None, None, None]).astype(np.int8)
    return steps, scales, convolution.bias.detach().numpy()


def in_half_precision(dense: nn.Linear) -> Linear:
    return Linear(dense.weight.detach().numpy().T.astype(np.float16, order="C"), dense.bias.detach().numpy())
