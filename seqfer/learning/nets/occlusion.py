"""The occlusion net in PyTorch: the start of the same ImageNet ResNet-18, with a yes or no for each output."""

import numpy as np
import torch
from torch import Tensor

from seqfer.features.net_graph import Convolution
from seqfer.learning.nets.augment import reframed
from seqfer.learning.nets.backbone import Net, pretrained_net
from seqfer.learning.nets.loop import TrainingSchedule, trained
from seqfer.support.progress import Progress

_LAYERS = 13  # up to the first block of the third stage
_FIRST_STRIDE = 3  # in place of 2, which halves the cost: coverings are coarse
_FIXED_LAYERS = 5  # the first stage stays as ImageNet left it, which halves the time to train
_BATCH = 48
_LEARNING_RATE = 3e-3


class _OcclusionNet(Net):
    def __init__(self, outputs: int) -> None:
        super().__init__(pretrained_net(outputs).units[:_LAYERS], outputs)
        self.units[0].stride, self.units[0].convolution.stride = _FIRST_STRIDE, (_FIRST_STRIDE, _FIRST_STRIDE)
        self.body[:_FIXED_LAYERS].requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        """(n, 2, outputs) the logits of no and yes."""
        log_odds = super().forward(pictures)
        return torch.stack([torch.zeros_like(log_odds), log_odds], 1)


class OcclusionTrainer:
    """Each round goes on from the net that the last one left."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._net: _OcclusionNet | None = None

    def train(self, crops: np.ndarray, labels: np.ndarray, steps: int) -> tuple[list[Convolution], np.ndarray]:
        """The layers and the head, from (n, outputs) labels of 0, 1, or NaN for one that is not taught."""
        targets = np.nan_to_num(np.stack([1 - labels, labels], axis=1))
        schedule = TrainingSchedule("Training the occlusion net", steps, _BATCH, _LEARNING_RATE, _augmented)

        def start() -> _OcclusionNet:
            return (self._net or _OcclusionNet(labels.shape[1])).train()

        self._net = trained(
            start, crops.reshape(len(crops), -1), targets, np.ones(len(crops)), schedule, self._progress
        )
        return self._net.frozen()


def _augmented(faces: Tensor) -> Tensor:
    gamma = (torch.rand(len(faces), 1, 1, 1) - 0.5).mul(0.8).exp()
    return 255 * (reframed(faces, mirror=True) / 255).clamp(min=1e-4) ** gamma
