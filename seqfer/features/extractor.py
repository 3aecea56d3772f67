"""Reduces a track's measurements to a few hundred numbers for each moment: its features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seqfer.face.track import Track, joined
from seqfer.features.channels import Signal, measure_all
from seqfer.features.linear import Linear, blocks
from seqfer.features.net import AppearanceNet


def joined_signals(pieces: Sequence[Mapping[str, Signal]]) -> dict[str, Signal]:
    """End to end. A piece without a keyframe lacks some signals, so the first must have one."""
    return {name: joined([piece[name] for piece in pieces if name in piece]) for name in pieces[0]}


@dataclass(frozen=True)
class Features:
    signals: dict[str, Signal]

    def at(self, times: np.ndarray) -> np.ndarray:
        """(len(times), width) every channel, side by side."""
        signals = self.signals.values()
        result = np.empty((len(times), sum(signal.values.shape[1] for signal in signals)), np.float32)
        for block in blocks(len(times)):
            result[block] = np.hstack([signal.at(times[block]) for signal in signals])
        return result


@dataclass(frozen=True)
class FeatureExtractor:
    reductions: dict[str, Linear]
    """For each channel that the model uses."""
    net: AppearanceNet | None

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(self.reductions)

    def __call__(self, track: Track) -> Features:
        return self.reduce(measure_all(track, self.channels, self.net))

    def reduce(self, measured: dict[str, Signal]) -> Features:
        return Features(
            {
                channel: Signal(signal.times, self.reductions[channel](signal.values))
                for channel, signal in measured.items()
            }
        )
