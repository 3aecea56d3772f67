"""How far the eyes are open, and blinks. A blink can fall between two keyframes, so each frame's pixels are read."""

import numpy as np

from seqfer.features.neutral import seconds_each
from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput, RawSignal, TrackBatch
from seqfer.measures.heads import measure_model
from seqfer.measures.patches import EYE_CORNERS, regions_around
from seqfer.measures.smoothing import moving_maximum
from seqfer.video.picture import Picture

PATCH_SIDE = 0.45  # eye distances, as in Closed Eyes in the Wild
PATCH_PIXELS = 16  # a side: the perceptron's input, and few enough to cut from every frame

_SHUT = 0.15  # what the perceptron gives for most shut eyes: a regression never quite reaches its extremes
_LEAST_OPEN = 0.3  # of the population's opening; frames below it say nothing of a person's usual one
_POPULATION_SECONDS = 0.1  # of the person's own open eyes, that the population's opening is worth
_BLINK_OPENNESS = 0.55  # many blinks do not shut the eye, or are shut only between two frames
_BLINK_SHARE = 0.6  # of the opening just before and just after, so that eyes which stay narrow do not blink
_LEAST_DROP = 0.3  # likewise, so that eyes which stay shut do not
_CLOSING_SECONDS = 0.35  # a glance down or a smile narrows the eyes more slowly
_OPENING_SECONDS = 0.42  # a little longer, since lids rise more slowly than they fall
_LEAST_REOPENING = 0.17  # lids that rise so far between two falls blink twice
_FLUTTER_SECONDS = 0.17  # each way, within which those two falls are sought
_UNDECIDED_SECONDS = 0.25  # of a stream's newest frames, in which the lids may not have had time to rise
_NEARLY_SHUT = 0.4  # there, eyes that are less open than this are taken to open again
_ONE_EYED_YAW = 40  # degrees, from which the far eye is too foreshortened to count
_LONGEST_STEP = 0.105  # seconds between frames; the lids are down for little longer


def eye_patches(picture: Picture, points: np.ndarray) -> np.ndarray:
    """(2, side, side)"""
    return np.array([picture.smooth_grey(eye, PATCH_PIXELS) for eye in regions_around(points, EYE_CORNERS, PATCH_SIDE)])


def _openings(batch: TrackBatch) -> np.ndarray:
    """Each eye is also read mirrored, so that a mirror changes nothing. Of a turned head, the nearer eye counts."""
    patches, lids = batch.samples[EYE_OPENING.name].reshape(-1, PATCH_PIXELS, PATCH_PIXELS), measure_model().lids
    left, right = ((lids(patches) + lids(patches[:, :, ::-1])) / 2).reshape(-1, 2).T
    mean = right + (left - right) * np.interp(batch.poses.angles[:, 0], (-_ONE_EYED_YAW, _ONE_EYED_YAW), (1, 0))
    return ((mean - _SHUT) / (1 - _SHUT)).clip(0).astype(np.float16)[:, None]


EYE_OPENING = RawSignal("eye opening", _openings, sample=eye_patches)


def openness(face: MeasureInput) -> np.ndarray:
    """(n,) 1 at the median of the person's open eyes. A photo has only the population's to go by."""
    opening, times = face.per_frame(EYE_OPENING)[:, 0].astype(np.float32), face.poses.times
    usual = face.readable("eyes") & (opening > _LEAST_OPEN)
    if len(times) == 1 or not usual.any():
        return opening
    seconds = seconds_each(times)[usual].sum()
    return opening / np.float32(np.average([np.median(opening[usual]), 1], weights=[seconds, _POPULATION_SECONDS]))


def blinks(times: np.ndarray, openness: np.ndarray) -> np.ndarray:
    """(n,) True while the lids are down, where they fell and rose again quickly."""
    before = moving_maximum(times, openness, _CLOSING_SECONDS, 0)
    undecided = (times > times[-1] - _UNDECIDED_SECONDS) & (openness < _NEARLY_SHUT)
    around = np.where(undecided, before, np.minimum(before, moving_maximum(times, openness, 0, _OPENING_SECONDS)))
    down = openness < np.minimum(np.minimum(_BLINK_SHARE * around, around - _LEAST_DROP), _BLINK_OPENNESS)
    troughs = -np.minimum(*(moving_maximum(times, -openness, *span) for span in np.eye(2) * _FLUTTER_SECONDS))
    return down & (openness < troughs + _LEAST_REOPENING)


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    times, clear, opened = face.poses.times, face.readable("eyes"), openness(face)
    blink = np.full(len(times), np.nan, np.float32)
    if clear.sum() > 2 and np.median(np.diff(times)) < _LONGEST_STEP:
        blink[clear] = blinks(times[clear], opened[clear])
    return {"eye_openness": opened, "blink": blink}


MEASURE = FrameMeasure(
    order=70,
    columns=(
        Column("eye_openness", "Eye openness", scale=(0, 1.5), needs=("eyes",)),
        Column("blink", "Blink", "flag", summary="per_minute", needs=("eyes",), in_stills=False),
    ),
    compute=_compute,
    signals=(EYE_OPENING,),
)
