"""Each frame's class probabilities, which agree with the verdict on its segment and with the confidence in it."""

import numpy as np

# A frame's own log-odds are those of an observation like the training data's, and too sure of any other.
_FRAME_WEIGHT = 0.35
_LEAD = 0.05  # of the verdict over the next class: enough to be seen in a chart


def frame_probabilities(scores: np.ndarray, verdict: int, confidence: float, weights: np.ndarray) -> np.ndarray:
    """(n, classes), from each frame's own log-scores and (n,) weight in its segment.

    The verdict's probability moves round the confidence as the frames' evidence does. The other classes share the
    rest by their own evidence, and none overtakes the verdict.
    """
    others = np.delete(scores, verdict, axis=1) * _FRAME_WEIGHT
    rivals = np.logaddexp.reduce(others, axis=1)
    margin = scores[:, verdict] * _FRAME_WEIGHT - rivals
    confidence = min(max(confidence, 1e-3), 1 - 1e-4)
    log_odds = np.log(confidence / (1 - confidence)) + margin - np.average(margin, weights=weights)
    shares = np.exp(others - rivals[:, None])
    strongest = shares.max(axis=1)
    # Where the strongest rival would pass the verdict, the two meet halfway.
    leading = np.exp(-np.logaddexp(0, -log_odds))
    rest = shares * (1 - leading)[:, None]
    level = np.maximum((leading + strongest * (1 - leading)) / 2, leading)
    rest = np.minimum(rest, (level - np.minimum(_LEAD, level / 2))[:, None])
    return np.insert(rest, verdict, 1 - rest.sum(axis=1), axis=1)
