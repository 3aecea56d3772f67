"""The extractor of a method for single frames: a frame's features are the classes' probabilities."""

from dataclasses import dataclass

import numpy as np

from seqfer.face.track import Track
from seqfer.features.channels import PARTS, Signal, measure_all
from seqfer.features.extractor import Features
from seqfer.features.steps.chain import Step, run


@dataclass(frozen=True)
class FrameScorer:
    channel: str
    steps: list[Step]
    """From the channel's rows to the classifier's."""
    part_weight: float
    """What a part's state counts for beside those. At 0 the classifier takes none."""
    classifier: list[Step]
    """To each class's logit."""

    net = None

    @property
    def channels(self) -> tuple[str, ...]:
        return (self.channel, PARTS) if self.part_weight else (self.channel,)

    def __call__(self, track: Track) -> Features:
        return self.reduce(measure_all(track, self.channels, None))

    def reduce(self, measured: dict[str, Signal]) -> Features:
        if (signal := measured.get(self.channel)) is None:  # the track has no keyframe
            return Features({})
        rows = run(self.steps, signal.values)
        if self.part_weight:
            rows = np.hstack([rows, self.part_weight * measured[PARTS].at(signal.times)])
        logits = run(self.classifier, rows)
        return Features(
            {"probabilities": Signal(signal.times, np.exp(logits - np.logaddexp.reduce(logits, 1)[:, None]))}
        )
