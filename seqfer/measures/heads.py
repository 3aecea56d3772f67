"""What the measures have learned, as `learning/default/measures.py` makes it and models/measures.seqfer stores it."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from seqfer.features.channels import EMBEDDING, GRADIENTS, SHAPE
from seqfer.features.linear import Linear
from seqfer.features.net import AppearanceNet, standardised
from seqfer.support import archive
from seqfer.support.paths import shipped

KIND, FORMAT_VERSION = "measures", 1

UPPER_UNITS = ("au01", "au02", "au04", "au05", "au06", "au07", "au09")
LOWER_UNITS = ("au12", "au15", "au17", "au20", "au23", "au24", "au25", "au27")
UNITS = UPPER_UNITS + LOWER_UNITS
NEGATIVE = ("anger", "disgust", "fear", "sadness")
HEADS = (*UNITS, "smile", *NEGATIVE)
CHANNELS = (EMBEDDING, GRADIENTS, SHAPE)
"""What the heads read, side by side."""


@dataclass(frozen=True)
class Heads:
    """A linear head for each of HEADS. Its output is its evidence: a logit that is 0 where the sign becomes present."""

    evidence: Linear
    """From a keyframe's CHANNELS."""
    motion: Linear
    """From a frame's shape alone: how the evidence moves between keyframes."""
    population: np.ndarray
    """(2, heads) `evidence` and `motion` on the population's neutral face."""
    rest: np.ndarray
    """(heads,) the evidence that most neutral faces stay under."""
    apex: np.ndarray
    """(heads,) the evidence of a strong pose."""
    margin: np.ndarray
    """(heads,) how much more evidence it takes where the person's own neutral face is not known."""


@dataclass(frozen=True)
class Lids:
    """A perceptron with one hidden layer, from an eye's patch to its opening as a share of the population's."""

    hidden: Linear
    output: Linear

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """(n, side, side) grey to (n,)."""
        return self.output(np.maximum(self.hidden(standardised(patches).reshape(len(patches), -1)), 0))[:, 0]


@dataclass(frozen=True)
class MeasureModel:
    heads: Heads
    lids: Lids
    net: str
    """The `net_digest` of the appearance net whose embedding the heads read."""

    def save(self, path: Path) -> None:
        archive.save(path, KIND, FORMAT_VERSION, asdict(self))


@cache
def measure_model() -> MeasureModel:
    with archive.opened(shipped("measures.seqfer"), KIND, FORMAT_VERSION) as stored:
        return MeasureModel(Heads(**_restored(stored["heads"])), Lids(**_restored(stored["lids"])), stored["net"])


def _restored(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: Linear(**each) if isinstance(each, dict) else each for name, each in fields.items()}


def net_digest(net: AppearanceNet) -> str:
    return hashlib.sha256(b"".join(layer.weights.tobytes() for layer in net.layers)).hexdigest()
