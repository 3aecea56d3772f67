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
_FLOORS = np.array([1e-4, 0.03])  # the least probability that the HMMs, and the KNN's few votes, can tell from 0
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
        self, stretches: Sequence[SegmentFeatures], log_prior: np.ndarray, settled: np.ndarray | bool = False
    ) -> Votes:
        """Names each stretch. One `settled` as neutral is weighed but not voted on.

        A class whose `log_prior`, (classes,) or (stretches, classes), is -inf cannot be named.
        """
        log_prior = np.broadcast_to(log_prior, (len(stretches), log_prior.shape[-1]))
        summaries = np.array([stretch.summary for stretch in stretches])
        opinions = self.hmm.predict_proba([each[:2] for each in stretches]), self.knn.predict_proba(summaries)
        hmm, knn = (np.where(settled, 0, _under(scores, log_prior).argmax(axis=1)) for scores in opinions)

        def ask_svm(which: np.ndarray | slice) -> np.ndarray:
            assert self.svm is not None
            return self.svm.predict(summaries[which], log_prior[which])

        if self.decider == HYBRID:
            verdict, svm = arbitrate(hmm, knn, ask_svm)
        else:
            voted = {"hmm": hmm, "knn": knn}
            verdict = voted[self.decider] if self.decider in voted else np.where(settled, 0, ask_svm(slice(None)))
            hmm, knn, svm = (np.where(member == self.decider, verdict, NOT_ASKED) for member in MEMBERS)
        # A prior against neutral helps to name a mild expression, but is no evidence for it.
        cautious = log_prior.copy()
        cautious[np.isfinite(cautious[:, 0]) & (cautious[:, 0] < 0), 0] = 0
        both = np.hstack(
            [np.minimum(*(_of(verdict, _under(scores, each)) for each in (log_prior, cautious))) for scores in opinions]
        )
        return Votes(verdict, hmm, knn, svm, np.log((both + _FLOORS) / (1 - both + _FLOORS)))

    def confidence(self, votes: Votes) -> np.ndarray:
        """(n,) the probability that each verdict is right."""
        return 1 / (1 + np.exp(-self.calibration(votes.support)[:, 0]))


@dataclass(frozen=True)
class MeanScoreClassifier:
    """For a method that scores single frames. A stretch goes to the class with the best mean; nobody votes."""

    hmm: CompositeHMM

    def __call__(
        self, stretches: Sequence[SegmentFeatures], log_prior: np.ndarray, settled: np.ndarray | bool = False
    ) -> Votes:
        probabilities = _under(
            np.array([each.summary[: log_prior.shape[-1]] for each in stretches], float).clip(0), log_prior
        )
        verdict, silent = np.where(settled, 0, probabilities.argmax(axis=1)), np.full(len(stretches), NOT_ASKED)
        return Votes(verdict, silent, silent, silent, _of(verdict, probabilities))

    def confidence(self, votes: Votes) -> np.ndarray:
        return votes.support[:, 0]


def _of(verdict: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.take_along_axis(scores, verdict[:, None], 1)


def _under(scores: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    scores = (scores + 1e-300) * np.exp(log_prior)
    return scores / scores.sum(axis=1, keepdims=True)
