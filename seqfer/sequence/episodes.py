"""Cuts one face's observations into episodes, and has each named."""

from dataclasses import dataclass, replace

import numpy as np

from seqfer.features.linear import Linear
from seqfer.features.observation import observe, summarise
from seqfer.sequence.grid import Grid, runs
from seqfer.sequence.hmm import APEX, OFFSET, ONSET, REST, CompositeHMM
from seqfer.sequence.prior import ClassPrior
from seqfer.sequence.verdict import EnsembleClassifier, MeanScoreClassifier, SegmentFeatures

_DOUBTFUL_WEIGHT = 0.1  # enough to carry an episode across a passing hand, and too little to start one
_SMOOTHING_STEPS = 2  # on either side: a third of a second in all, which evens out syllables
_RISING_WEIGHT = 0.1  # of an onset or offset in an episode's summary, which the training apexes are compared with


@dataclass(frozen=True)
class Segment:
    """A stretch of one face with one reading. Classes are indices into the model's."""

    steps: slice
    label: int
    confidence: float
    votes: tuple[int, int, int] | None
    """The HMMs', the KNN's and the SVM's. None where the HMMs found no episode to vote on."""
    is_episode: bool


@dataclass(frozen=True)
class Decoding:
    """One face on its grid."""

    segments: list[Segment]
    scores: np.ndarray
    """(steps, classes) each step's own log-odds, a little smoothed."""
    weights: np.ndarray
    """(steps,) what each step counts for in its segment."""
    intensity: np.ndarray
    """(steps,) 0 at the neutral face and 1 at a typical apex; it may pass either."""
    phase: np.ndarray
    """(steps,) ONSET, APEX or OFFSET within episodes, and REST elsewhere."""


@dataclass(frozen=True)
class SequenceDecoder:
    """From a face's features to its segments and their verdicts."""

    projection: Linear
    """From features and their displacement to the HMMs' observations."""
    classifier: EnsembleClassifier | MeanScoreClassifier
    prior: ClassPrior
    speech_weight: float = 1.0
    """What a step counts for while the face speaks, since speech moves the brows and the mouth too."""
    speech_doubt: float = 0.0
    """How much lower the log-odds of being right are for a segment that is all speech."""
    dissent_doubt: float = 0.0
    """The same for one in which every step alone would name another class."""
    vote_seconds: float = 6.0
    """In footage shorter than this, a face is voted on even if the HMMs find nothing but rest in it."""

    def __call__(
        self,
        grid: Grid,
        features: np.ndarray,
        neutral: np.ndarray,
        trusted: np.ndarray,
        speaking: np.ndarray,
        seconds: float,
    ) -> Decoding:
        """`features` is (steps, width), and `trusted` and `speaking` are (steps,). The footage lasts `seconds`."""
        hmm, log_prior = self.classifier.hmm, self.prior.at(seconds)
        observed = observe(self.projection, features, neutral)
        trust = np.where(trusted, 1, _DOUBTFUL_WEIGHT)
        states = hmm.decode(
            observed, trust * np.where(speaking, self.speech_weight, 1), speaking, grid.lengths, log_prior
        )
        decoded_phase = hmm.state_phase[states]
        tracklet = np.repeat(np.arange(len(grid.lengths)), grid.lengths)
        spans = runs(hmm.state_class[states] + tracklet * log_prior.shape[1])

        weights = trust * np.where((decoded_phase == ONSET) | (decoded_phase == OFFSET), _RISING_WEIGHT, 1)
        stretches = [
            SegmentFeatures(observed[span], weights[span], summarise(features[span], neutral, weights[span]))
            for span in spans
        ]
        settled = np.array([decoded_phase[span.start] == REST for span in spans])
        settled &= not (settled.all() and seconds < self.vote_seconds)
        speech = np.array([speaking[span].mean() for span in spans])
        votes = self.classifier(stretches, log_prior[0] + speech[:, None] * log_prior[1], settled)
        confidence = self.classifier.confidence(votes)
        scores = hmm.frame_scores(observed) + log_prior[0] + speaking[:, None] * log_prior[1]
        dissent = [
            np.average(scores[span].argmax(axis=1) != label, weights=weights[span])
            for span, label in zip(spans, votes.verdict, strict=True)
        ]
        doubt = self.speech_doubt * speech + self.dissent_doubt * np.array(dissent)
        confidence = confidence / (confidence + (1 - confidence) * np.exp(doubt))

        has_neutral = REST in hmm.state_phase
        segments: list[Segment] = []
        for index, (span, label) in enumerate(zip(spans, votes.verdict.tolist(), strict=True)):
            cast = None if settled[index] else (int(votes.hmm[index]), int(votes.knn[index]), int(votes.svm[index]))
            expressive = not (has_neutral and label == 0)
            segment = Segment(span, label, float(confidence[index]), cast, expressive and bool(trusted[span].any()))
            follows = segments and segments[-1].label == label and tracklet[span.start - 1] == tracklet[span.start]
            segments.append(_joined(segments.pop(), segment) if expressive and follows else segment)

        rest = observe(self.projection, neutral[None], neutral)[0]
        intensity, phase = _intensity_and_phase(hmm, segments, observed, rest, decoded_phase)
        return Decoding(segments, _smoothed(scores, tracklet), weights, intensity, phase)


def _intensity_and_phase(
    hmm: CompositeHMM, segments: list[Segment], observed: np.ndarray, rest: np.ndarray, decoded_phase: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`rest` is the observation of the person's neutral face."""
    has_neutral = REST in hmm.state_phase
    intensity, phase = np.zeros(len(observed)), np.full(len(observed), REST)
    for segment in segments:
        if not (has_neutral and segment.label == 0):
            start = rest if has_neutral else hmm.means.mean(axis=0)
            axis = hmm.typical(segment.label) - (hmm.typical(0) if has_neutral else start)
            intensity[segment.steps] = (observed[segment.steps] - start) @ axis / (axis @ axis + 1e-9)
        if segment.is_episode:
            phase[segment.steps] = _phases(decoded_phase[segment.steps] == APEX, intensity[segment.steps])
    return intensity, phase


def _smoothed(rows: np.ndarray, tracklet: np.ndarray) -> np.ndarray:
    """A moving average that stays within each tracklet."""
    steps = np.arange(len(rows))
    first = np.maximum(steps - _SMOOTHING_STEPS, np.searchsorted(tracklet, tracklet))
    stop = np.minimum(steps + _SMOOTHING_STEPS + 1, np.searchsorted(tracklet, tracklet, "right"))
    sums = np.vstack([np.zeros(rows.shape[1]), np.cumsum(rows, axis=0, dtype=float)])
    return (sums[stop] - sums[first]) / (stop - first)[:, None]


def _joined(first: Segment, second: Segment) -> Segment:
    """Neighbours with the same verdict are one episode, with the votes of the longer."""
    longer = max(first, second, key=lambda segment: segment.steps.stop - segment.steps.start)
    steps = slice(first.steps.start, second.steps.stop)
    return replace(longer, steps=steps, is_episode=first.is_episode or second.is_episode)


def _phases(at_apex: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    at_apex = at_apex | (intensity == intensity.max())
    begun, to_come = np.maximum.accumulate(at_apex), np.maximum.accumulate(at_apex[::-1])[::-1]
    return np.select([~begun, to_come], [ONSET, APEX], OFFSET)
