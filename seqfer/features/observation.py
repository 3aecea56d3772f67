"""What the HMMs, the KNN and the SVM see: features beside their displacement from the neutral face."""

import numpy as np

from seqfer.features.linear import Linear, blocks

_SPREAD_WEIGHT = 4.0  # beside the mean, in which people differ far more
_COURSE_WEIGHT = 7.0  # a trend is smaller still than the spread


def with_displacement(features: np.ndarray, neutral: np.ndarray) -> np.ndarray:
    """(n, width) to (n, 2 * width). The absolute values stay, because the neutral face is only an estimate."""
    return np.hstack([features, features - neutral])


def observe(projection: Linear, features: np.ndarray, neutral: np.ndarray) -> np.ndarray:
    """(n, width) to the HMMs' (n, few) observations."""
    return np.vstack([projection(with_displacement(features[block], neutral)) for block in blocks(len(features))])


def summarise(features: np.ndarray, neutral: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A stretch's (n, width) to what the KNN and the SVM compare, whatever its length.

    That is its mean, its mean displacement, its spread, and its course: how it rises and how it arches.
    """
    shares = (weights / weights.sum()).astype(np.float32)
    mean = shares @ features
    along = 2 * np.cumsum(shares) - shares - 1
    trends = np.array([along, 1.5 * along**2 - 0.5]) * shares
    course, variance = np.zeros((2, len(mean)), np.float32), np.zeros_like(mean)
    for block in blocks(len(features)):
        varying = features[block] - mean
        course += trends[:, block] @ varying
        variance += shares[block] @ np.square(varying)
    spread = np.sqrt(variance)
    return np.hstack([mean, mean - neutral, _SPREAD_WEIGHT * spread, _COURSE_WEIGHT * course.ravel()])
