"""The HMMs' emission densities, which fitting and decoding share."""

import numpy as np


def log_densities(observed: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """(n, dimensions) to (n, states) under diagonal Gaussians, but for a constant. It needs no array of all three."""
    observed, precisions = observed.astype(float), 1 / variances
    constants = (np.square(means) * precisions + np.log(variances)).sum(axis=1)
    return observed @ (means * precisions).T - (np.square(observed) @ precisions.T + constants) / 2
