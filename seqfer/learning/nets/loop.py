"""The training loop of every net."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.net import standardised
from seqfer.support.progress import Progress

AnyNet = TypeVar("AnyNet", bound=nn.Module)

_PIXELS = CROP_SIZE**2
_WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class TrainingSchedule:
    title: str
    """Shown as progress."""
    steps: int
    batch: int
    learning_rate: float
    augment: Callable[[Tensor], Tensor]
    repeats: bool = True
    """Whether a batch may hold a row twice. Among few rows, the weights would otherwise count for nothing."""


def trained(
    build: Callable[[], AnyNet],
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    schedule: TrainingSchedule,
    progress: Progress,
) -> AnyNet:
    """A new net, taught the (n, classes) soft `targets` from batches that are drawn by `weights`.

    Each row is a crop's grey levels. Any columns after those are the net's second argument.
    """
    probabilities = torch.tensor(weights, dtype=torch.float32)
    with _repeatable():
        net = build().to(memory_format=torch.channels_last)
        optimiser = torch.optim.AdamW(net.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        scheduler = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, schedule.learning_rate, schedule.steps, pct_start=0.1
        )
        for step in range(schedule.steps):
            batch = torch.multinomial(probabilities, schedule.batch, schedule.repeats).numpy()
            inputs = _inputs(torch.tensor(rows[batch], dtype=torch.float32), schedule)
            with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
                logits = net(*inputs)
            optimiser.zero_grad()
            functional.cross_entropy(logits.float(), torch.tensor(targets[batch], dtype=torch.float32)).backward()
            optimiser.step()
            scheduler.step()
            progress(schedule.title, step + 1, schedule.steps)
    return net.eval()


def _inputs(rows: Tensor, schedule: TrainingSchedule) -> list[Tensor]:
    faces = schedule.augment(rows[:, :_PIXELS].reshape(-1, 1, CROP_SIZE, CROP_SIZE))
    pictures = torch.from_numpy(standardised(faces[:, 0].numpy()))[:, None]
    pictures = pictures.contiguous(memory_format=torch.channels_last)
    return [pictures, rows[:, _PIXELS:]] if rows.shape[1] > _PIXELS else [pictures]


def _has_bfloat16() -> bool:
    """Emulated, it is several times slower than full precision. PyTorch 2.6 has no public way to ask."""
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def _repeatable() -> Iterator[None]:
    """Leaves the caller's own random numbers and threads as they were."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # the result would otherwise depend on the number of cores
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(threads)
