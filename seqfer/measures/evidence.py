"""Turns the heads' evidence into degrees from 0 to 1, against the person's neutral face."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from seqfer.features.channels import EMBEDDING, GRADIENTS, SHAPE
from seqfer.measures.declaration import MeasureInput, RawSignal, TrackBatch
from seqfer.measures.heads import HEADS, Heads, measure_model
from seqfer.measures.smoothing import moving_average

PRESENT = 0.5
"""The degree at which a sign counts as present."""
PERSONAL_SHARE = 0.7
"""This share of a neutral face's offset from the population's is taken off. The rest is that face's own noise."""

_SMOOTHING_SECONDS = 0.11  # each way, which takes in the neighbouring keyframes
_BELOW = (2, 1, 0.6, 0)  # knots up to the threshold, in units of the head's evidence at `rest`
_ABOVE = (1, 2.5)  # knots past it, in units of its evidence at the `apex`
# At those knots. The scale is nearly flat among resting faces, and leaves room above a strong pose.
_DEGREES = np.array([0, 0.03, 0.17, PRESENT, 0.9, 1])


def _unexplained(batch: TrackBatch) -> np.ndarray:
    heads, track = measure_model().heads, batch.track
    shapes = batch.channel(SHAPE)[np.searchsorted(track.times, track.key_times)]
    evidence = heads.evidence(np.hstack([batch.channel(EMBEDDING), batch.channel(GRADIENTS), shapes]))
    return (evidence - heads.motion(shapes)).astype(np.float16)


# The two add up to the evidence on a keyframe. Between keyframes, the first moves with the flow.
_MOTION = RawSignal(
    "evidence of motion",
    lambda batch: measure_model().heads.motion(batch.channel(SHAPE)).astype(np.float16),
    population=lambda: measure_model().heads.population[1],
)
_APPEARANCE = RawSignal(
    "evidence of appearance",
    _unexplained,
    on_keyframes=True,
    population=lambda: np.subtract(*measure_model().heads.population),
)
EVIDENCE_SIGNALS = (_MOTION, _APPEARANCE)


def degrees(face: MeasureInput, names: Sequence[str], *parts: str) -> dict[str, np.ndarray]:
    """(n,) for each of these HEADS. Frames in which one of `parts` cannot be read do not touch their neighbours."""
    heads, times = [HEADS.index(name) for name in names], face.poses.times
    motion, appearance = (face.signals[each.name] for each in EVIDENCE_SIGNALS)
    evidence = np.array([np.interp(times, appearance.times, appearance.values[:, head]) for head in heads])
    evidence += motion.values[:, heads].T
    smoothed = moving_average(times, evidence, face.readable(*parts), _SMOOTHING_SECONDS)
    smoothed -= _offsets(face, measure_model().heads)[heads, None]
    graded = [np.interp(each, knots, _DEGREES) for each, knots in zip(smoothed, _knots()[heads], strict=True)]
    return dict(zip(names, np.array(graded, np.float32), strict=True))


@cache
def _knots() -> np.ndarray:
    """(heads, knots) the evidence at which each head reaches each of _DEGREES."""
    heads = measure_model().heads
    return np.hstack([np.outer(heads.rest, _BELOW), np.outer(heads.apex, _ABOVE)])


def _offsets(face: MeasureInput, heads: Heads) -> np.ndarray:
    """(heads,) how much of the evidence is the person's build, such as a lined forehead or a low brow."""
    baseline, population = face.baseline, heads.population[0]
    own = baseline.values[_MOTION.name] + baseline.values[_APPEARANCE.name]
    if baseline.origin != "automatic":  # the user's word holds, so a named face is at rest however it looks
        return np.maximum(PERSONAL_SHARE * (own - population), own - heads.rest)
    if len(face.poses.times) == 1:  # a photo that is compared with itself shows nothing
        return heads.margin
    # An estimate may have taken a held expression for rest, so it can explain no more than a neutral face shows.
    return PERSONAL_SHARE * (np.minimum(own, heads.margin) - population) + (1 - baseline.own_share) * heads.margin
