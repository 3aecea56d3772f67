"""The arbitration rule (Zhang and Wang, 2010): the HMMs and the KNN vote, and the SVM settles a split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqfer.features.linear import Linear
from seqfer.sequence.hmm import CompositeHMM
from seqfer.sequence.knn import NearestNeighbours
from seqfer.sequence.svm import KernelSVM

NOT_ASKED = -1
HYBRID, MEMBERS = "hybrid", ("hmm", "knn", "svm")


def arbitrate(
    hmm: np.ndarray, knn: np.ndarray, ask_svm: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Each stretch's verdict, and the SVM's answer or NOT_ASKED. `ask_svm` gets the indices of the splits."""
    svm = np.full(len(hmm), NOT_ASKED)
    if len(split := np.flatnonzero(hmm != knn)):
        svm[split] = ask_svm(split)
    return np.where(hmm == knn, hmm, svm), svm


class SegmentFeatures(NamedTuple):
    observed: np.ndarray
    """(steps, dimensions) for the HMMs."""
    trust: np.ndarray
    """(steps,) from 0 to 1."""
    summary: np.ndarray
    """For the KNN and the SVM."""


@dataclass(frozen=True)
class Votes:
    """For n stretches. Classes are indices into the model's, and a vote that was not cast is NOT_ASKED."""

    verdict: np.ndarray
    hmm: np.ndarray
    knn: np.ndarray
    svm: np.ndarray
    support: np.ndarray
    """(n, few) what speaks for each verdict."""


@dataclass(frozen=True)
class EnsembleClassifier:
    decider: str
    """HYBRID, or the one member that gives the verdict alone."""
    hmm: CompositeHMM
    knn: NearestNeighbours
    svm: KernelSVM | None
    """None where it would never be asked."""
    calibration: Linear
    """From the log-odds that the HMMs and the KNN give to a verdict, to the log-odds that it is right."""

    def __call__(
        self, stretches: Sequence[SegmentFeatures], allowed: np.ndarray, settled: np.ndarray | bool = False
    ) -> Votes:
        """Names each stretch among the (classes,) `allowed`. One `settled` as neutral is weighed but not voted on."""
        summaries = np.array([stretch.summary for stretch in stretches])
        probabilities = _among(self.hmm.name([stretch[:2] for stretch in stretches]), allowed)
        shares = _among(self.knn.shares(summaries), allowed)
        hmm, knn = (np.where(settled, 0, scores.argmax(axis=1)) for scores in (probabilities, shares))

        def ask_svm(which: np.ndarray | slice) -> np.ndarray:
            assert self.svm is not None
            return self.svm.predict(summaries[which], allowed)

        if self.decider == HYBRID:
            verdict, svm = arbitrate(hmm, knn, ask_svm)
        else:
            voted = {"hmm": hmm, "knn": knn}
            verdict = voted[self.decider] if self.decider in voted else np.where(settled, 0, ask_svm(slice(None)))
            hmm, knn, svm = (np.where(member == self.decider, verdict, NOT_ASKED) for member in MEMBERS)
        both, floor = np.hstack([_of(verdict, probabilities), _of(verdict, shares)]), np.array([1e-4, 0.03])
        return Votes(verdict, hmm, knn, svm, np.log((both + floor) / (1 - both + floor)))

    def confidence(self, votes: Votes) -> np.ndarray:
        """(n,) the chance that each verdict is right."""
        return 1 / (1 + np.exp(-self.calibration(votes.support)[:, 0]))


@dataclass(frozen=True)
class MeanScoreClassifier:
    """For a method that scores single frames. A stretch goes to the class with the best mean chance; nobody votes."""

    hmm: CompositeHMM

    def __call__(
        self, stretches: Sequence[SegmentFeatures], allowed: np.ndarray, settled: np.ndarray | bool = False
    ) -> Votes:
        probabilities = _among(
            np.array([stretch.summary[: len(allowed)] for stretch in stretches], float).clip(0), allowed
        )
        verdict, silent = np.where(settled, 0, probabilities.argmax(axis=1)), np.full(len(stretches), NOT_ASKED)
        return Votes(verdict, silent, silent, silent, _of(verdict, probabilities))

    def confidence(self, votes: Votes) -> np.ndarray:
        return votes.support[:, 0]


def _of(verdict: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.take_along_axis(scores, verdict[:, None], 1)


def _among(scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    scores = (scores + 1e-300) * allowed
    return scores / scores.sum(axis=1, keepdims=True)
