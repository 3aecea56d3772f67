"""hmmlearn's Gaussian HMM, with a weight for each observation."""

import numpy as np
from hmmlearn.hmm import GaussianHMM
from hmmlearn.stats import log_multivariate_normal_density

from seqfer.features.linear import blocks


class WeightedHMM(GaussianHMM):
    """The last column of X is the weight: how much of one independent observation that row is worth."""

    @classmethod
    def of(cls, means: np.ndarray, variances: np.ndarray, start: np.ndarray, transmat: np.ndarray) -> "WeightedHMM":
        """Means and variances are (states, dimensions). Fitting it changes the transitions alone."""
        hmm = cls(len(means), "diag", params="t", init_params="", n_iter=5, tol=-np.inf)
        # The weight column is a dimension to hmmlearn's checks, and to nothing else.
        hmm.means_ = np.column_stack([means, np.zeros(len(means))])
        hmm.covars_ = np.column_stack([variances, np.ones(len(means))])
        hmm.startprob_, hmm.transmat_ = start / start.sum(), transmat / transmat.sum(axis=1, keepdims=True)
        return hmm

    def _compute_log_likelihood(self, rows: np.ndarray) -> np.ndarray:
        means, variances = self.means_[:, :-1], self._covars_[:, :-1]
        parts = [
            log_multivariate_normal_density(rows[block, :-1], means, variances, "diag") for block in blocks(len(rows))
        ]
        return np.vstack(parts) * rows[:, -1:]
