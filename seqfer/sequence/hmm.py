"""One Gaussian HMM for each expression, all joined with the neutral model into one composite HMM."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seqfer.sequence.emissions import log_densities
from seqfer.sequence.grid import STEP_SECONDS

if TYPE_CHECKING:
    from seqfer.sequence.weighted_hmm import WeightedHMM

PHASES = ("onset", "apex", "offset")
ONSET, APEX, OFFSET, REST = range(4)
_STEP_WORTH = STEP_SECONDS / 0.4  # neighbouring frames repeat each other: 0.4 s of them are one observation
# With fewer observations than this, no change within a very short clip could pay for its transitions.
_LEAST_TO_CUT = 8


@dataclass(frozen=True)
class CompositeHMM:
    state_class: np.ndarray
    """(states,) the class that each state belongs to."""
    state_phase: np.ndarray
    """(states,) ONSET, APEX or OFFSET, and REST for neutral."""
    means: np.ndarray
    """(states, dimensions)"""
    variances: np.ndarray
    """(states, dimensions)"""
    startprob: np.ndarray
    """(states,)"""
    transmat: np.ndarray
    """(states, states) the probability of each transition in one step of the grid."""

    def decode(
        self, observed: np.ndarray, trust: np.ndarray, speaking: np.ndarray, lengths: list[int], log_prior: np.ndarray
    ) -> np.ndarray:
        """Viterbi's (steps,) states, under a (2, classes) prior as `ClassPrior.at` gives it."""
        rows = weighted(observed, trust, lengths, max(_STEP_WORTH, _LEAST_TO_CUT / len(observed)), speaking)
        hmm = self._hmm(self.transmat)
        hmm.log_prior_ = log_prior[:, self.state_class]
        return hmm.predict(rows, lengths)

    def frame_scores(self, observed: np.ndarray) -> np.ndarray:
        """(steps, classes) each step's own log-odds, by the states in which a class is held."""
        held = np.isin(self.state_phase, (APEX, REST))
        return log_densities(observed, self.means[held], self.variances[held])

    def predict_proba(self, stretches: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """(stretches, classes) the probability that each class's own HMM made each (observed, trust) stretch.

        It is as sure as one observation could make it: a stretch shows one face, however long it lasts.
        """
        hmm = self._hmm(self.transmat * (self.state_class[:, None] == self.state_class))
        lengths = [len(trust) for _, trust in stretches]
        observed, trust = (np.concatenate(parts) for parts in zip(*stretches, strict=True))
        rows = weighted(observed, trust, lengths)
        # Half of the length is taken out here, which keeps the states' timing in play, and half from the result.
        surplus = np.sqrt(np.maximum(np.array(lengths) * _STEP_WORTH, 1))
        rows[:, -1] /= np.repeat(surplus, lengths)
        probabilities = self._by_class(hmm.predict_proba(rows, lengths)[np.cumsum(lengths) - 1]) ** (
            1 / surplus[:, None]
        )
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def typical(self, label: int) -> np.ndarray:
        """The usual observation of a class at its apex, or at rest."""
        return self.means[(self.state_class == label) & np.isin(self.state_phase, (APEX, REST))][0]

    def _hmm(self, transmat: np.ndarray) -> "WeightedHMM":
        # hmmlearn brings in scikit-learn, which takes a second: what only opens a model need not wait for that.
        from seqfer.sequence.weighted_hmm import WeightedHMM

        return WeightedHMM.of(self.means, self.variances, self.startprob, transmat)

    def _by_class(self, by_state: np.ndarray) -> np.ndarray:
        return by_state @ np.eye(self.state_class.max() + 1)[self.state_class]


def weighted(
    observed: np.ndarray,
    trust: np.ndarray,
    lengths: list[int],
    worth: float = _STEP_WORTH,
    speaking: np.ndarray | bool = False,
) -> np.ndarray:
    """Rows for a `WeightedHMM`. No step is worth more than one observation, and no sequence less."""
    each = np.clip(worth, 1 / np.array(lengths), 1)
    return np.column_stack([observed, np.broadcast_to(speaking, len(trust)), trust * np.repeat(each, lengths)]).astype(
        float
    )
