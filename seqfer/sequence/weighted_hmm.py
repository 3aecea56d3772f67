"""hmmlearn's Gaussian HMM, with a weight for each observation, for fitting transitions."""

import numpy as np
from hmmlearn.hmm import GaussianHMM

from seqfer.sequence.emissions import log_densities
from seqfer.sequence.hmm import normalised


class WeightedHMM(GaussianHMM):
    """The last column of X says how much of one independent observation a row is."""

    @classmethod
    def of(cls, means: np.ndarray, variances: np.ndarray, startprob: np.ndarray, transmat: np.ndarray) -> "WeightedHMM":
        """Means and variances are (states, dimensions). Fitting it changes the transitions alone."""
        hmm = cls(len(means), "diag", params="t", init_params="", n_iter=5, tol=-np.inf)
        # That column is a dimension to hmmlearn's checks, and to nothing else.
        hmm.means_ = np.column_stack([means, np.zeros(len(means))])
        hmm.covars_ = np.column_stack([variances, np.ones(len(means))])
        hmm.startprob_, hmm.transmat_ = normalised(startprob), normalised(transmat)
        return hmm

    def _compute_log_likelihood(self, rows: np.ndarray) -> np.ndarray:
        return log_densities(rows[:, :-1], self.means_[:, :-1], self._covars_[:, :-1]) * rows[:, -1:]
