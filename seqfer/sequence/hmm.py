"""One Gaussian HMM for each expression, all joined with the neutral model into one composite HMM."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# These are the routines behind `GaussianHMM.predict` and `predict_proba`. That class would bring in scikit-learn,
# which doubles the time to start and takes 70 MB.
from hmmlearn._hmmc import forward_log, viterbi

from seqfer.sequence.emissions import log_densities
from seqfer.sequence.grid import STEP_SECONDS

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
        weights = _weights(trust, lengths, max(_STEP_WORTH, _LEAST_TO_CUT / len(observed)))
        always, in_speech = log_prior[:, self.state_class]
        scores = (self._log_densities(observed) + always + speaking[:, None] * in_speech) * weights[:, None]
        startprob, transmat = normalised(self.startprob), normalised(self.transmat)
        return np.concatenate([viterbi(startprob, transmat, each)[1] for each in _sequences(scores, lengths)])

    def frame_scores(self, observed: np.ndarray) -> np.ndarray:
        """(steps, classes) each step's own log-odds, by the states in which a class is held."""
        return log_densities(observed, self.means[self._held], self.variances[self._held])

    def predict_proba(self, stretches: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """(stretches, classes) the probability that each class's own HMM made each (observed, trust) stretch.

        It is as sure as one observation could make it: a stretch shows one face, however long it lasts.
        """
        startprob = normalised(self.startprob)
        transmat = normalised(self.transmat * (self.state_class[:, None] == self.state_class))
        lengths = [len(trust) for _, trust in stretches]
        observed, trust = (np.concatenate(parts) for parts in zip(*stretches, strict=True))
        # Half of the length is taken out here, which keeps the states' timing in play, and half from the result.
        surplus = np.sqrt(np.maximum(np.array(lengths) * _STEP_WORTH, 1))
        scores = self._log_densities(observed) * (_weights(trust, lengths) / np.repeat(surplus, lengths))[:, None]
        lattices = (forward_log(startprob, transmat, each) for each in _sequences(scores, lengths))
        last_states = np.exp([lattice[-1] - total for total, lattice in lattices])
        return normalised(self._by_class(last_states) ** (1 / surplus[:, None]))

    def typical(self, label: int) -> np.ndarray:
        """The usual observation of a class at its apex, or at rest."""
        return self.means[(self.state_class == label) & self._held][0]

    @cached_property
    def _held(self) -> np.ndarray:
        return np.isin(self.state_phase, (APEX, REST))

    def _log_densities(self, observed: np.ndarray) -> np.ndarray:
        return log_densities(observed, self.means.astype(float), self.variances.astype(float))

    def _by_class(self, by_state: np.ndarray) -> np.ndarray:
        return by_state @ np.eye(self.state_class.max() + 1)[self.state_class]


def normalised(rows: np.ndarray) -> np.ndarray:
    """Each row adds up to 1."""
    return rows / rows.sum(axis=-1, keepdims=True)


def weighted(observed: np.ndarray, trust: np.ndarray, lengths: list[int]) -> np.ndarray:
    """Rows for a `WeightedHMM`."""
    return np.column_stack([observed, _weights(trust, lengths)])


def _weights(trust: np.ndarray, lengths: list[int], worth: float = _STEP_WORTH) -> np.ndarray:
    """No step is worth more than one observation, and no sequence less."""
    return trust * np.repeat(np.clip(worth, 1 / np.array(lengths), 1), lengths)


def _sequences(rows: np.ndarray, lengths: list[int]) -> list[np.ndarray]:
    return np.split(rows, np.cumsum(lengths[:-1], dtype=int))
