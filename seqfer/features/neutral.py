"""Estimates a person's neutral face from whichever of their frames look neutral."""

from dataclasses import dataclass

import numpy as np

from seqfer.features.linear import Linear

NEUTRAL = "neutral"
"""The class of the face at rest."""
_LONGEST_FRAME_SECONDS = 0.35
# Only this much of the most neutral footage counts as evidence, or an hour of smiling would add up to a neutral face.
_BEST_SECONDS = 2.0
_CHOOSINESS = 5  # the power of a frame's probability of being neutral that picks among the frames
_CAUTION = 3  # the power that says how far to believe them
_LONGEST_SECONDS = 60.0  # beyond this, a face that lasts is no more likely to be the resting one
_CONTRAST_SECONDS = 50.0  # a face that the person clearly leaves is as credible as one that lasts this long
_CONTRAST_POWER = 8  # speech alone gives a good part of an expression's contrast, and should count for little


@dataclass(frozen=True)
class NeutralEstimator:
    population: np.ndarray
    """(width,) the features of the training population's neutral face."""
    classifier: Linear | None
    """From features to each class's logit, neutral's first. None in a model that knows no neutral."""
    population_evidence: float = 0.05
    """The evidence at which the person's own frames and the population's face count the same."""
    length_power: float = 3.0
    """How steeply the evidence grows with the footage's length. Alone, a mild expression passes for a resting face."""

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """(n,) how likely each frame is to be neutral, without knowing the person."""
        if self.classifier is None:
            return np.zeros(len(features))
        logits = self.classifier(features)
        return np.exp(logits[:, 0] - np.logaddexp.reduce(logits, axis=1))

    def shares(self, features: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """(n,) each frame's share in the neutral face. What they leave short of 1 is the population's.

        `features` is (n, width), and `seconds` (n,) is how much time each frame stands for.
        """
        probabilities = self.probabilities(features).astype(float)
        order = np.argsort(-probabilities)
        ranked, elapsed = probabilities[order], np.cumsum(seconds[order])

        def first(length: float) -> np.ndarray:
            """The seconds of each ranked frame that fall within the most neutral `length` of the footage."""
            return np.diff(np.minimum(elapsed, length), prepend=0)

        if not (evidence := ranked**_CAUTION @ first(_BEST_SECONDS)):
            return np.zeros(len(probabilities))
        total, best = elapsed[-1], min(elapsed[-1] / 3, _BEST_SECONDS)
        contrast = 1 - (ranked @ (seconds[order] - first(2 * total / 3)) / (total / 3)) / (ranked @ first(best) / best)
        length = np.hypot(min(total, _LONGEST_SECONDS), _CONTRAST_SECONDS * max(contrast, 0) ** _CONTRAST_POWER)
        evidence *= length**self.length_power
        near_best = probabilities >= np.average(ranked, weights=first(_BEST_SECONDS)) / 2
        weights = probabilities**_CHOOSINESS * seconds * near_best
        return weights / weights.sum() * evidence / (evidence + self.population_evidence)


def blend(shares: np.ndarray, frames: np.ndarray, population: np.ndarray) -> np.ndarray:
    """The neutral face, in whatever terms `frames` (n, width) and `population` (width,) are given."""
    return shares.astype(np.float32) @ frames + np.float32(1 - shares.sum()) * population


def seconds_each(times: np.ndarray) -> np.ndarray:
    """How much time each frame stands for. A still counts as a face held for a while."""
    return np.minimum(np.gradient(times), _LONGEST_FRAME_SECONDS) if len(times) > 1 else np.full(1, _BEST_SECONDS)
