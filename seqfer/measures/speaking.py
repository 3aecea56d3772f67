"""Visible speech: the mouth leaves a shape and comes back to it again and again, where an expression moves it once.

Flow is too coarse for lips, so the mouth's shape is taken from its pixels in every frame, beside its landmarks.
"""

import numpy as np

from seqfer.features.channels import SHAPE
from seqfer.features.linear import blocks
from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput, RawSignal, TrackBatch
from seqfer.measures.evidence import EVIDENCE_SIGNALS, degrees
from seqfer.measures.patches import regions_around
from seqfer.measures.smoothing import moving_maximum
from seqfer.video.picture import Picture

_LIPS = (48, 51, 54, 57)
_PATCH_SIDE = 0.62  # eye distances across: the lips and little else
_PATCH_PIXELS = 20  # a side, which is enough for the quickest of the waves
_PATCH_ROWS = slice(2, 18)  # the mouth is wider than it is high
_WAVES_DOWN = range(2, 10)  # cosine waves down the patch: slower ones are light
_WAVES_ACROSS = (0, 2)  # the same across it: odd ones are the head's turning
_DARKNESS = 10.0  # grey levels; keeps the noise of a dark picture from being blown up
_LANDMARK_WEIGHT = 0.55  # of the lips' gap and width in eye distances, against the waves

# These were chosen together, on the footage that docs/measures.md names.
_LAGS = np.array([0.1, 0.2, 0.4, 0.8]) + 0.025  # seconds each way; the addition allows for frames that fall between
_NET_CHANGE_WEIGHT = 0.55  # how much it counts against a swing that the mouth ends in another shape than it began in
_MOST_SWING_PER_STEP = 1.7  # a mouth that is still is in a pause, whatever it does before and after
_LEAST_SWING = 0.009  # a smaller one counts as a mouth at rest
_QUIVERING = ("smile", "sadness")  # laughing and sobbing shake the mouth without a word
_QUIVERING_DEGREES = (0.3, 0.6)  # of either, from a hint to plainly present, over which the least swing grows
_QUIVERING_FACTOR = 4.5  # by so much, so that only words still pass it
_LEAST_SHARE = 0.24  # of the largest swing nearby: less is a breath before or after the words
_NEARBY_SECONDS = 1.0  # each way, which reaches from such a breath to the words
_LONGEST_PAUSE = 1.25  # seconds; a breath within a sentence is shorter
_SHORTEST_SPEECH = 0.8  # seconds; an expression's onset is over sooner
_PLAIN_SIZE = 1.5  # in least swings: less may be a slight twitch
_FEWEST_PLAIN_SECONDS = 0.45  # of plain swings in all: a few twitches are no speech
_LAST_SOUND_SECONDS = 0.13  # the voice outlasts the last swing
_UNDECIDED_SECONDS = 0.4  # a swing shows only once it returns, so this near the last frame speech is taken to go on
_LONGEST_STEP = 0.4  # seconds between frames; with fewer, whole words pass unseen


def _patch(picture: Picture, points: np.ndarray) -> np.ndarray:
    (region,) = regions_around(points, (_LIPS,), _PATCH_SIDE)
    return picture.smooth_grey(region, _PATCH_PIXELS)[_PATCH_ROWS]


def _waves(numbers: range | tuple[int, ...], length: int) -> np.ndarray:
    """(waves, length), such that each gives its share of a patch's root mean square."""
    waves = np.cos(np.pi / length * np.outer(numbers, np.arange(length) + 0.5))
    return waves / np.sqrt(length * np.square(waves).sum(axis=1, keepdims=True))


def _mouth_shapes(batch: TrackBatch) -> np.ndarray:
    patches, points = batch.samples[_MOUTH.name], batch.channel(SHAPE).reshape(-1, 68, 2)
    waves = _waves(_WAVES_DOWN, patches.shape[1]) @ patches @ _waves(_WAVES_ACROSS, patches.shape[2]).T
    waves = waves.reshape(len(waves), -1) / (patches.mean(axis=(1, 2))[:, None] + _DARKNESS)
    gap, width = (points[:, 65:68, 1] - points[:, 61:64, 1]).mean(axis=1), points[:, 54, 0] - points[:, 48, 0]
    return np.column_stack([waves, _LANDMARK_WEIGHT * gap, _LANDMARK_WEIGHT * width]).astype(np.float16)


_MOUTH = RawSignal("mouth", _mouth_shapes, sample=_patch)


def speaking(times: np.ndarray, shapes: np.ndarray, quivering: np.ndarray) -> np.ndarray:
    """(n,) True within speech, from the mouth's (n, width) shapes and the (n,) degree of a smile or of sadness."""
    step = np.median(np.diff(times))
    lags = np.maximum(_LAGS, 1.25 * step)  # each must reach a neighbouring frame
    swings = np.concatenate([_swings(times, shapes, lags, block) for block in blocks(len(times))])
    largest = moving_maximum(times, swings, _NEARBY_SECONDS, _NEARBY_SECONDS)
    sizes = swings / (_LEAST_SWING * np.interp(quivering, _QUIVERING_DEGREES, (1, _QUIVERING_FACTOR)))
    moving, result = np.flatnonzero(sizes > 1), np.zeros(len(times), bool)
    for rows in np.split(moving, np.flatnonzero(np.diff(times[moving]) > _LONGEST_PAUSE) + 1):
        run = times[rows[swings[rows] > _LEAST_SHARE * largest[rows]]]
        plain_seconds = step * np.count_nonzero(sizes[rows] > _PLAIN_SIZE)
        if len(run) and run[-1] - run[0] >= _SHORTEST_SPEECH and plain_seconds >= _FEWEST_PLAIN_SECONDS:
            end = np.inf if times[-1] - run[-1] < _UNDECIDED_SECONDS else run[-1] + _LAST_SOUND_SECONDS
            result[slice(*np.searchsorted(times, [run[0], end]))] = True
    return result


def _swings(times: np.ndarray, shapes: np.ndarray, lags: np.ndarray, block: slice) -> np.ndarray:
    """How far the mouth in each of the block's frames is from where it both was before and will be after."""
    now = shapes[block].astype(np.float32)
    before = shapes[np.searchsorted(times, times[block] - lags[:, None])].astype(np.float32)
    after = shapes[np.searchsorted(times, times[block] + lags[:, None]) - 1].astype(np.float32)
    came, goes, net = (
        np.sqrt(np.einsum("...w,...w->...", each, each))
        for each in (now - before, after - now, after - before[:, None])
    )
    swings = (np.minimum(came[:, None], goes) - _NET_CHANGE_WEIGHT * net).max(axis=(0, 1))
    return np.minimum(swings, _MOST_SWING_PER_STEP * np.maximum(came[0], goes[0]))


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    times, clear = face.poses.times, face.readable("mouth")
    marked = np.full(len(times), np.nan, np.float32)
    if clear.sum() > 2 and np.ptp(times) >= _SHORTEST_SPEECH and np.median(np.diff(times)) < _LONGEST_STEP:
        quivering = np.maximum(*degrees(face, _QUIVERING, "mouth").values())
        marked[clear] = speaking(times[clear], face.per_frame(_MOUTH)[clear], quivering[clear])
    return {"speaking": marked}


MEASURE = FrameMeasure(
    order=20,
    columns=(Column("speaking", "Speaking", "flag", summary="share", shown=True, needs=("mouth",), in_stills=False),),
    compute=_compute,
    signals=(_MOUTH, *EVIDENCE_SIGNALS),
)
