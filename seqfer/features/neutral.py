"""Estimates a person's neutral face from whichever of their frames look neutral."""

from dataclasses import dataclass

import numpy as np

from seqfer.features.linear import Linear

NEUTRAL = "neutral"
"""The class of the face at rest."""
_LONGEST_FRAME_SECONDS = 0.35
# Only this much of the most neutral footage counts as evidence, or an hour of smiling would add up to a neutral face.
_BEST_SECONDS = 2.0
# Powers of a frame's chance of being neutral: one picks among the frames, the other says how far to believe them.
_CHOOSINESS, _CAUTION = 5, 3
_POPULATION_SECONDS = 0.0015  # of a certainly neutral face, that the population's is worth


@dataclass(frozen=True)
class NeutralEstimator:
    population: np.ndarray
    """(width,) the description of the training population's neutral face."""
    classifier: Linear | None
    """From a description to each class's logit, neutral's first. None in a model that knows no neutral."""

    def probabilities(self, described: np.ndarray) -> np.ndarray:
        """(n,) how likely each frame is to be neutral, judged without knowing the person."""
        if self.classifier is None:
            return np.zeros(len(described))
        logits = self.classifier(described)
        return np.exp(logits[:, 0] - np.logaddexp.reduce(logits, axis=1))

    def shares(self, described: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """(n,) each frame's share in the neutral face. What they leave short of 1 is the population's.

        `described` is (n, width), and `seconds` (n,) is how much time each frame stands for.
        """
        probabilities = self.probabilities(described).astype(float)
        order = np.argsort(-probabilities)
        best_seconds = np.diff(np.minimum(np.cumsum(seconds[order]), _BEST_SECONDS), prepend=0)
        if not (evidence := probabilities[order] ** _CAUTION @ best_seconds):
            return np.zeros(len(probabilities))
        near_best = probabilities >= np.average(probabilities[order], weights=best_seconds) / 2
        weights = probabilities**_CHOOSINESS * seconds * near_best
        return weights / weights.sum() * evidence / (evidence + _POPULATION_SECONDS)


def blend(shares: np.ndarray, frames: np.ndarray, population: np.ndarray) -> np.ndarray:
    """The neutral face, in whatever terms `frames` (n, width) and `population` (width,) are given."""
    return shares.astype(np.float32) @ frames + np.float32(1 - shares.sum()) * population


def seconds_each(times: np.ndarray) -> np.ndarray:
    """How much time each frame stands for.

    A still counts as a face held for a while. Training on stills thus teaches that a face which never moves
    may be showing an expression all the same.
    """
    return np.minimum(np.gradient(times), _LONGEST_FRAME_SECONDS) if len(times) > 1 else np.full(1, _BEST_SECONDS)
