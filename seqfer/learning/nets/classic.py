"""The published CNNs in PyTorch: a plain chain of convolutions, then dense layers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from seqfer.features.linear import Linear
from seqfer.features.net_graph import ClassicConvolution, neighbours
from seqfer.learning.nets.freezing import in_eight_bits, in_half_precision

if TYPE_CHECKING:
    from seqfer.learning.estimators.networks import Layer

_DROPOUT = 0.3
_EXTRA_GAIN = 4  # a few extra inputs would otherwise go unheard among the maps' many
_NORMALISATION = 0.2  # AlexNet's 0.0001 suits grey levels, and would do nothing to standardised pictures


def locally_normalised(maps: Tensor, strength: float) -> Tensor:
    """Local response normalisation. As a 1x1 convolution of the squares, it is far quicker than PyTorch's own."""
    weights = torch.from_numpy(strength * neighbours(maps.shape[1])).permute(0, 3, 1, 2)
    energy = functional.conv2d(maps * maps, weights, torch.ones(len(weights)))
    return maps * (-0.75 * energy.log()).exp()  # quicker than a power


class _Stage(nn.Module):
    def __init__(self, inputs: int, layer: "Layer") -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, layer.channels, layer.kernel, layer.stride, layer.kernel // 2)
        self.pool, self.normalisation = layer.pool, _NORMALISATION if layer.normalised else 0.0

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.convolution(maps).relu_()
        if self.normalisation:
            maps = locally_normalised(maps, self.normalisation)
        if self.pool:
            maps = (functional.max_pool2d if self.pool == "max" else functional.avg_pool2d)(maps, 2)
        return maps

    def frozen(self, source: int) -> ClassicConvolution:
        return ClassicConvolution(
            *in_eight_bits(self.convolution),
            source=source,
            stride=self.convolution.stride[0],
            relu=True,
            pool=self.pool is not None,
            average=self.pool == "mean",
            normalisation=self.normalisation,
        )


class ClassicNet(nn.Module):
    """Works at `size` pixels a side. `dense` ends with the classes, and its first layer takes `extras` more inputs."""

    def __init__(self, size: int, layers: Sequence["Layer"], dense: Sequence[int], extras: int) -> None:
        super().__init__()
        self.size = size
        self.stages = nn.Sequential(*map(_Stage, [1, *(layer.channels for layer in layers)], layers))
        self.flat = self.stages(torch.zeros(1, 1, size, size)).numel()
        self.dense = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([self.flat + extras, *dense]))
        for module in [*(stage.convolution for stage in self.stages), *self.dense[:-1]]:
            nn.init.kaiming_normal_(module.weight)
            nn.init.zeros_(module.bias)

    def forward(self, pictures: Tensor, *extras: Tensor) -> Tensor:
        maps = self.stages(functional.interpolate(pictures, self.size, mode="bilinear"))
        values = functional.dropout(maps.permute(0, 2, 3, 1).flatten(1), _DROPOUT, self.training)
        values = torch.hstack([values, *(_EXTRA_GAIN * extra.to(values.dtype) for extra in extras)])
        for dense in self.dense[:-1]:
            values = dense(values).relu()
        return self.dense[-1](values)

    def frozen(self) -> tuple[list[ClassicConvolution], list[Linear]]:
        convolutions = [stage.frozen(source) for source, stage in enumerate(self.stages)]
        dense = [in_half_precision(layer) for layer in self.dense]
        dense[0].weights[self.flat :] *= _EXTRA_GAIN
        return convolutions, dense
