"""The appearance net in PyTorch: the first three stages of an ImageNet ResNet-18, on grey pictures."""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from seqfer.features.net_graph import Convolution
from seqfer.learning.nets.freezing import in_eight_bits

PRETRAINED = "timm/resnet18.a1_in1k"
_REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
_DROPOUT = 0.2


class ConvBlock(nn.Module):
    """A `Convolution` that can be trained, with batch normalisation."""

    def __init__(
        self, weights: Tensor, source: int, stride: int = 1, relu: bool = True, shortcut: int | None = None
    ) -> None:
        super().__init__()
        outputs, inputs, kernel, _ = weights.shape
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.convolution.weight.data = weights.clone()
        self.norm = nn.BatchNorm2d(outputs)
        self.source, self.stride, self.relu, self.shortcut, self.pool = source, stride, relu, shortcut, False

    def forward(self, activations: list[Tensor]) -> Tensor:
        result = self.norm(self.convolution(activations[self.source]))
        if self.shortcut is not None:
            result = result + activations[self.shortcut]
        if self.pool:
            result = functional.max_pool2d(result, 2)
        return result.relu() if self.relu else result

    def frozen(self) -> Convolution:
        fused = nn.utils.fuse_conv_bn_eval(self.convolution, self.norm)
        return Convolution(*in_eight_bits(fused), self.source, self.stride, self.relu, self.shortcut, self.pool)


class Net(nn.Module):
    def __init__(self, units: list[ConvBlock], classes: int) -> None:
        super().__init__()
        self.units = units
        self.body = nn.ModuleList(units)
        self.head = nn.Linear(units[-1].norm.num_features, classes)

    def forward(self, pictures: Tensor) -> Tensor:
        activations = [pictures]
        for unit in self.units:
            activations.append(unit(activations))
        return self.head(functional.dropout(activations[-1].mean((2, 3)), _DROPOUT, self.training))

    def frozen(self) -> tuple[list[Convolution], np.ndarray]:
        """The layers and the head of an `AppearanceNet`."""
        head = torch.vstack([self.head.weight.T, self.head.bias]).detach().numpy()
        return [unit.frozen() for unit in self.eval().units], head


def pretrained_net(classes: int) -> Net:
    weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors", revision=_REVISION))
    weights["conv1.weight"] = weights["conv1.weight"].sum(1, keepdim=True)
    units: list[ConvBlock] = []

    def add(convolution: str, norm: str, source: int, stride: int, relu: bool, shortcut: int | None) -> int:
        units.append(ConvBlock(weights[f"{convolution}.weight"], source, stride, relu, shortcut))
        units[-1].norm.load_state_dict({name: weights[f"{norm}.{name}"] for name in units[-1].norm.state_dict()})
        return len(units)

    last = add("conv1", "bn1", 0, 2, True, None)
    units[0].pool = True
    for block in (f"layer{stage}.{index}" for stage in (1, 2, 3) for index in (0, 1)):
        shortcut, stride = last, 1
        if f"{block}.downsample.0.weight" in weights:
            stride = 2
            shortcut = add(f"{block}.downsample.0", f"{block}.downsample.1", last, stride, False, None)
        inner = add(f"{block}.conv1", f"{block}.bn1", last, stride, True, None)
        last = add(f"{block}.conv2", f"{block}.bn2", inner, 1, True, shortcut)
    return Net(units, classes)
