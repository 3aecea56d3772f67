"""What a model of several data sets assumes, since it is meant for footage that is like none of them.

The values were chosen with CK+ and RAVDESS each left out, on their tuning subjects, and on neutral talk.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.neutral import NEUTRAL
from seqfer.learning.class_names import usual_name
from seqfer.learning.fitting.linear_maps import side_by_side
from seqfer.sequence.episodes import SequenceDecoder
from seqfer.sequence.prior import ClassPrior
from seqfer.sequence.verdict import EnsembleClassifier

_SET_WEIGHTS = {
    "FER+": 2.0,  # it has far more people than any other
    "GENKI-4K": 0.4,  # it gives smiles alone, and its look must not come to mean one
}
_WEB_NEUTRAL_WEIGHT = 6.0  # resting faces vary widely on the web, and hardly at all in a studio

# The prior's log-odds. A clip's expressions are as a rule milder than the data sets', and a recording is mostly rest.
# Contempt is rare, and its few examples resemble a slight smile.
# fmt: off
#                  a still   a clip       a recording
_SECONDS =        [0,        1,     5,    12]
_LOG_ODDS = {
    NEUTRAL:      [0,        -0.5,  -0.5, 0.7],
    "happiness":  [-0.5,     0,     0,    0],
    "contempt":   [-3,       -3,    -3,   -1],
}
_SPEECH_LOG_ODDS = {
    NEUTRAL:      [0,        0,     0,    0],
    "surprise":   [0,        -0.6,  -0.6, -3],
    **{name:      [0,        -1,    -1,   -5] for name in ("anger", "contempt", "disgust", "fear", "sadness")},
}
_OTHERS_IN_SPEECH = [0,      0,     0,    -1]  # happiness, and a user's own classes, which talk is not known to mimic
# fmt: on
_SPEECH_WEIGHT = 0.4  # a raised brow in talk then seldom pays for an episode, and a broad smile still does
# On a data set that was left out, the support for a verdict says less than it does for held-out people.
_CONFIDENCE_SLOPE = 0.55
_SPEECH_DOUBT = 0.7  # in speech, verdicts are right less often still
_DISSENT_DOUBT = 1.8  # and so they are where the frames disagree


def set_weight(dataset: str, label: str) -> float:
    """A data set's say within a class, beside 1 for most."""
    return _WEB_NEUTRAL_WEIGHT if (dataset, label) == ("FER+", NEUTRAL) else _SET_WEIGHTS.get(dataset, 1.0)


def refilmed(crops: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One clip's (n, side, side) crops, all with the same other framing, gamma, sharpness, side light and noise."""
    warp = cv2.getRotationMatrix2D(((CROP_SIZE - 1) / 2,) * 2, rng.uniform(-8, 8), rng.uniform(0.93, 1.1))
    warp = warp + np.pad(rng.uniform(-2, 2, (2, 1)), [(0, 0), (2, 0)])
    gamma, sharpening = np.exp(rng.uniform(-0.5, 0.5)), rng.uniform(-1, 1.5)
    light, noise = (
        1 + rng.uniform(-0.3, 0.3) * np.linspace(-1, 1, CROP_SIZE),
        rng.normal(0, rng.uniform(0, 4), crops.shape),
    )
    varied = np.empty(crops.shape)
    for result, crop in zip(varied, crops, strict=True):
        moved = cv2.warpAffine(crop, warp, (CROP_SIZE, CROP_SIZE), borderMode=cv2.BORDER_REPLICATE)
        toned = 255 * (moved / 255) ** gamma
        result[:] = toned + sharpening * (toned - cv2.blur(toned, (3, 3)))
    return (varied * light + noise).clip(0, 255).astype(np.uint8)


def for_unfamiliar_footage(decoder: SequenceDecoder, classes: Sequence[str]) -> SequenceDecoder:
    classifier = decoder.classifier
    assert isinstance(classifier, EnsembleClassifier)
    calibration = side_by_side((_CONFIDENCE_SLOPE, classifier.calibration))
    decoder = replace(
        decoder,
        classifier=replace(classifier, calibration=calibration),
        speech_weight=_SPEECH_WEIGHT,
        speech_doubt=_SPEECH_DOUBT,
        dissent_doubt=_DISSENT_DOUBT,
    )
    if NEUTRAL not in classes:
        return decoder
    log_odds = [_LOG_ODDS.get(usual_name(name), [0] * len(_SECONDS)) for name in classes]
    in_speech = [_SPEECH_LOG_ODDS.get(usual_name(name), _OTHERS_IN_SPEECH) for name in classes]
    return replace(decoder, prior=ClassPrior(*(np.array(table, float).T for table in (_SECONDS, log_odds, in_speech))))
