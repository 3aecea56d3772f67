"""A person's neutral face, as a weighted mean of their frames and of the population's face."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from seqfer.face.geometry import mean_face
from seqfer.features.channels import SHAPE, Signal, shapes
from seqfer.features.extractor import Features
from seqfer.features.linear import Linear
from seqfer.features.neutral import NeutralEstimator, blend
from seqfer.features.neutral_face import Span
from seqfer.measures.declaration import Baseline, RawSignal, TrackBatch
from seqfer.model.model import load_model
from seqfer.reading.recorder import Record

FEATURES = "features"
"""Names the model's features among a baseline's values."""


class Population:
    """The population's neutral face, in terms of everything that has a baseline."""

    def __init__(
        self, estimator: NeutralEstimator, signals: Iterable[RawSignal], with_shape: bool, judged: str = FEATURES
    ) -> None:
        """`judged` names the values by which the estimator tells how neutral a frame is."""
        self.estimator, self.judged = estimator, judged
        self.values = {judged: estimator.population}
        self.values |= {each.name: each.population() for each in signals if each.population}
        if with_shape:
            self.values[SHAPE] = mean_face()[:, :2].ravel().astype(np.float32)

    def rows(self, record: Record, times: np.ndarray) -> dict[str, np.ndarray]:
        """The record at these times, in the same terms."""
        sources: dict[str, Features | Signal] = {FEATURES: record.features, **record.signals}
        if SHAPE in self.values:
            sources[SHAPE] = Signal(record.poses.times, shapes(record.points).reshape(len(record.points), -1))
        return {
            name: sources[name].at(times) if name in sources else np.tile(population, (len(times), 1))
            for name, population in self.values.items()
        }

    def blended(self, shares: np.ndarray, rows: Mapping[str, np.ndarray]) -> Baseline:
        """What the rows' (n,) `shares` leave short of 1 is the population's."""
        values = {name: blend(shares, rows[name], population) for name, population in self.values.items()}
        return Baseline(values, share := float(shares.sum()), share)


def _default_logits(batch: TrackBatch) -> np.ndarray:
    default, times = load_model(), batch.track.key_times
    assert default.neutral.classifier is not None
    features = default.extractor.reduce({name: batch.signal(name) for name in default.extractor.channels})
    return default.neutral.classifier(features.at(times))


DEFAULT_LOGITS = RawSignal("default logits", _default_logits, on_keyframes=True)
"""Kept beside another model's features, so that the measures do not depend on that model."""


def default_population(signals: Iterable[RawSignal]) -> Population:
    """For the raw signals alone, with the default model's estimator working from DEFAULT_LOGITS."""
    estimator = load_model().neutral
    assert estimator.classifier is not None
    logits = estimator.classifier(estimator.population)
    identity = Linear(np.eye(len(logits)), np.zeros_like(logits))
    return Population(replace(estimator, population=logits, classifier=identity), signals, False, DEFAULT_LOGITS.name)


def merged(baselines: Sequence[Baseline]) -> Baseline:
    """The model's features from the first, and the raw signals from the last."""
    first, last = baselines[0], baselines[-1]
    return first._replace(values={**first.values, **last.values}, own_share=last.own_share)


class StretchMean:
    """The mean of a face's clear frames within a span, or of its doubtful ones while it has no other."""

    def __init__(self, span: Span, population: Population) -> None:
        self._span, self._population = span, population
        self._counts = {True: 0, False: 0}
        self._sums = {clear: dict.fromkeys(population.values, np.zeros(1)) for clear in self._counts}

    def add(self, record: Record, frames: np.ndarray, clear: np.ndarray) -> None:
        """`frames` (n,) marks those of the record that are new, and `clear` (n,) those that can be trusted."""
        times = record.poses.times
        for kind, sums in self._sums.items():
            if (chosen := frames & (clear == kind) & self._span.holds(times)).any():
                self._counts[kind] += int(chosen.sum())
                for name, rows in self._population.rows(record, times[chosen]).items():
                    sums[name] = sums[name] + rows.sum(axis=0, dtype=float)

    def baseline(self) -> Baseline | None:
        kind = self._counts[True] > 0
        if not (count := self._counts[kind]):
            return None
        means = {name: (sums / count).astype(np.float32) for name, sums in self._sums[kind].items()}
        return Baseline(means, 1, 1, "stretch")
