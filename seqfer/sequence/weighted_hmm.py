"""hmmlearn's Gaussian HMM, with a weight for each observation."""

import numpy as np
from hmmlearn.hmm import GaussianHMM

from seqfer.sequence.emissions import log_densities


class WeightedHMM(GaussianHMM):
    """The last two columns of X say whether the face speaks, and how much of one independent observation a row is."""

    @classmethod
    def of(cls, means: np.ndarray, variances: np.ndarray, startprob: np.ndarray, transmat: np.ndarray) -> "WeightedHMM":
        """Means and variances are (states, dimensions). Fitting it changes the transitions alone."""
        hmm = cls(len(means), "diag", params="t", init_params="", n_iter=5, tol=-np.inf)
        # Those two columns are dimensions to hmmlearn's checks, and to nothing else.
        hmm.means_ = np.column_stack([means, np.zeros((len(means), 2))])
        hmm.covars_ = np.column_stack([variances, np.ones((len(means), 2))])
        hmm.startprob_, hmm.transmat_ = startprob / startprob.sum(), transmat / transmat.sum(axis=1, keepdims=True)
        hmm.log_prior_ = np.zeros((2, len(means)))
        return hmm

    def _compute_log_likelihood(self, rows: np.ndarray) -> np.ndarray:
        densities = log_densities(rows[:, :-2], self.means_[:, :-2], self._covars_[:, :-2])
        return (densities + self.log_prior_[0] + rows[:, -2:-1] * self.log_prior_[1]) * rows[:, -1:]
