"""Cuts one face's observations into episodes, and has each judged."""

from dataclasses import dataclass, replace

import numpy as np

from seqfer.features.linear import Linear
from seqfer.features.observation import observe, summarise
from seqfer.sequence.grid import Grid, runs
from seqfer.sequence.hmm import APEX, OFFSET, ONSET, REST
from seqfer.sequence.verdict import EnsembleClassifier, MeanScoreClassifier, SegmentFeatures

_DOUBTFUL_WEIGHT = 0.1
_RISING_WEIGHT = 0.1  # of an onset or offset in an episode's summary, which the training apexes are compared with


@dataclass(frozen=True)
class Segment:
    """A stretch of one face with one reading. Classes are indices into the model's."""

    steps: slice
    label: int
    confidence: float
    votes: tuple[int, int, int] | None
    """The HMMs', the KNN's and the SVM's. None where the HMMs found no episode to judge."""
    is_episode: bool


@dataclass(frozen=True)
class Decoding:
    """One face on its grid."""

    segments: list[Segment]
    probabilities: np.ndarray
    """(steps, classes)"""
    intensity: np.ndarray
    """(steps,) 0 at the neutral face and 1 at a typical apex; it may pass either."""
    phase: np.ndarray
    """(steps,) ONSET, APEX or OFFSET within episodes, and REST elsewhere."""


def decode_face(
    classifier: EnsembleClassifier | MeanScoreClassifier,
    projection: Linear,
    grid: Grid,
    described: np.ndarray,
    neutral: np.ndarray,
    trusted: np.ndarray,
) -> Decoding:
    """`described` is (steps, width), and `trusted` (steps,) is False where the face's status gives a doubt."""
    hmm = classifier.hmm
    observed = observe(projection, described, neutral)
    trust = np.where(trusted, 1, _DOUBTFUL_WEIGHT)
    states, probabilities = hmm.decode(observed, trust, grid.lengths)
    decoded_phase = hmm.state_phase[states]
    tracklet = np.repeat(np.arange(len(grid.lengths)), grid.lengths)
    spans = runs(hmm.state_class[states] + tracklet * len(probabilities[0]))

    weights = trust * np.where(np.isin(decoded_phase, (ONSET, OFFSET)), _RISING_WEIGHT, 1)
    stretches = [
        SegmentFeatures(observed[span], weights[span], summarise(described[span], neutral, weights[span]))
        for span in spans
    ]
    at_rest = np.array([decoded_phase[span.start] == REST for span in spans])
    votes = classifier(stretches, np.ones(len(probabilities[0]), bool), settled=at_rest)
    confidence = classifier.confidence(votes)

    has_neutral = REST in hmm.state_phase
    segments: list[Segment] = []
    for index, (span, label) in enumerate(zip(spans, votes.verdict.tolist(), strict=True)):
        cast = None if at_rest[index] else (int(votes.hmm[index]), int(votes.knn[index]), int(votes.svm[index]))
        expressive = not (has_neutral and label == 0)
        segment = Segment(span, label, float(confidence[index]), cast, expressive and bool(trusted[span].any()))
        if expressive and segments and segments[-1].label == label and tracklet[span.start - 1] == tracklet[span.start]:
            segment = _joined(segments.pop(), segment)
        segments.append(segment)

    rest = observe(projection, neutral[None], neutral)[0]
    intensity, phase = np.zeros(len(states)), np.full(len(states), REST)
    for segment in segments:
        if not (has_neutral and segment.label == 0):
            start = rest if has_neutral else hmm.means.mean(axis=0)
            axis = hmm.typical(segment.label) - (hmm.typical(0) if has_neutral else start)
            intensity[segment.steps] = (observed[segment.steps] - start) @ axis / (axis @ axis + 1e-9)
        if segment.is_episode:
            phase[segment.steps] = _phases(decoded_phase[segment.steps] == APEX, intensity[segment.steps])
    return Decoding(segments, probabilities, intensity, phase)


def _joined(first: Segment, second: Segment) -> Segment:
    """Neighbours with the same verdict are one episode, with the votes of the longer."""
    longer = max(first, second, key=lambda segment: segment.steps.stop - segment.steps.start)
    steps = slice(first.steps.start, second.steps.stop)
    return replace(longer, steps=steps, is_episode=first.is_episode or second.is_episode)


def _phases(at_apex: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    at_apex = at_apex | (intensity == intensity.max())
    begun, to_come = np.maximum.accumulate(at_apex), np.maximum.accumulate(at_apex[::-1])[::-1]
    return np.select([~begun, to_come], [ONSET, APEX], OFFSET)
