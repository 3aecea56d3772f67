"""Tells a printed or painted face from a living one.

A picture may be moved, tilted, blurred and lit differently. Once that is undone, what is left is noise, which is
spread evenly. A living face, however quiet, changes more at the eyes and the mouth than elsewhere.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

import cv2
import numpy as np

from seqfer.measures.declaration import Observations, RawSignal, TrackBatch

_SIDE = 24  # pixels of a thumbnail: the fewest in which a blink shows
_INNER = 20  # pixels that are compared, which leaves room to align them
_SHORTEST_SECONDS = 1.5  # a living face can hold still for less than this
_NOISY = 0.25  # of the face's contrast: noise with such peaks can hide a blink or a word
_SHORTEST_NOISY_SECONDS = 7.0  # by which a noisy face has moved more than that, if it lives. `live` remembers 8
_FEWEST_KEYFRAMES = 4  # in fewer, noise cannot be told from change
_FIRST_LOOK = 8  # keyframes, which settle it for most people
_MOST_LOOKS = 120  # keyframes, spread over the video: enough to catch several blinks
_RARE = 0.015  # of the keyframes: a shadow that passes is rarer than this, and blinks are commoner
_LARGE_CHANGE = 0.65  # of the face's contrast, which no noise reaches
_BRIEF_CHANGE = 5.5  # times the noise, in a few keyframes, as in a blink
_LASTING_CHANGE = 2.2  # times the noise, over all keyframes
_LEAST_NOISE = 0.3  # grey levels, which rounding alone gives
_SAME_PRINT = 4.0  # face widths, within which a glimpsed face is taken to be on the same print as a picture
_MOST_LARGER = 1.5  # times as wide as that picture, beyond which it is someone passing in front

_DOWN, _ACROSS = np.meshgrid(*[np.linspace(-1, 1, _INNER, dtype=np.float32)] * 2, indexing="ij")
_EYES = (np.abs(_DOWN + 0.6) < 0.22) & (np.abs(np.abs(_ACROSS) - 0.6) < 0.32)
_MOVING = _EYES | ((_DOWN > 0.35) & (np.abs(_ACROSS) < 0.5))


class Sight(NamedTuple):
    """How well a face is seen."""

    clear: np.ndarray
    """(n,) the frames in which it is neither covered nor cut off."""
    small: bool
    """Whether it is `small` throughout."""


def _thumbnails(batch: TrackBatch) -> np.ndarray:
    softened = (cv2.GaussianBlur(crop, (0, 0), 1.3)[4:-4, 4:-4] for crop in batch.track.crops)
    return np.array([cv2.resize(each, (_SIDE, _SIDE)).ravel() for each in softened])


THUMBNAILS = RawSignal("thumbnails", _thumbnails, on_keyframes=True)


def pictures_among(faces: Mapping[int, Observations], sights: Mapping[int, Sight], living: set[int]) -> set[int]:
    """The faces that never change, beside one that does. Those that do join `living`."""
    verdicts = {number: _verdict(faces[number], sights[number].clear) for number in faces.keys() - living}
    living |= {number for number, verdict in verdicts.items() if verdict == "changes"}
    # What changes in a small face may be noise, so it proves nothing about its neighbours.
    people = [faces[number] for number in living & faces.keys() if not sights[number].small]
    still, unsure = ([number for number in verdicts if verdicts[number] == each] for each in ("still", "unsure"))
    found = {number for number in still if any(_together(faces[number], person) for person in people)}
    return found | {number for number in unsure if any(_same_print(faces[number], faces[each]) for each in found)}


def _together(one: Observations, other: Observations) -> bool:
    frames, others = one.poses.frames, other.poses.frames
    return bool((others[np.searchsorted(others, frames).clip(max=len(others) - 1)] == frames).any())


def _same_print(glimpse: Observations, picture: Observations) -> bool:
    box = glimpse.poses.boxes[0]
    other = picture.poses.boxes[np.abs(picture.poses.times - glimpse.poses.times[0]).argmin()]
    return bool(np.hypot(*(box - other)[:2]) < _SAME_PRINT * other[2] and box[2] < _MOST_LARGER * other[2])


def _verdict(face: Observations, clear: np.ndarray) -> Literal["changes", "still", "unsure"]:
    kept = face.signals[THUMBNAILS.name]
    seen = np.flatnonzero(clear[np.searchsorted(face.poses.times, kept.times)])
    seconds = np.diff(kept.times[seen]).clip(max=1).sum()
    # A hand that passes over a picture is no sign of life. A face that is never clear has only such frames.
    rows = seen if len(seen) > 1 else np.arange(len(kept.times))
    if len(rows) < 2:
        return "unsure"
    for count in (_FIRST_LOOK, _MOST_LOOKS):
        chosen = kept.values[rows[np.unique(np.linspace(0, len(rows) - 1, count).astype(int))]]
        peak, brief, lasting = _change(chosen.reshape(-1, _SIDE, _SIDE).astype(np.float32))
        if peak > _LARGE_CHANGE:
            return "changes"
    if len(seen) < _FEWEST_KEYFRAMES or seconds < _SHORTEST_SECONDS:
        return "unsure"
    if brief > _BRIEF_CHANGE or lasting > _LASTING_CHANGE:
        return "changes"
    return "unsure" if peak > _NOISY and seconds < _SHORTEST_NOISY_SECONDS else "still"


def _change(thumbnails: np.ndarray) -> tuple[float, float, float]:
    """At the eyes and mouth: the peak over the contrast, the peak over the noise, and the mean over the noise."""
    aligned = _aligned(thumbnails)
    mean = aligned.mean(axis=0)
    energy = np.array([cv2.blur(each, (3, 3)) for each in np.square(_unexplained(aligned, mean))]).clip(0)
    noise = max(np.sqrt(np.median(energy[:, ~_MOVING])), _LEAST_NOISE)
    peak = np.sqrt(np.quantile(energy[:, _MOVING].max(axis=1), 1 - _RARE))
    contrast = max((mean - cv2.GaussianBlur(mean, (0, 0), 2.5)).std(), _LEAST_NOISE)
    return peak / contrast, peak / noise, np.sqrt(energy[:, _MOVING].mean(axis=0).max()) / noise


def _aligned(thumbnails: np.ndarray) -> np.ndarray:
    """(n, _INNER, _INNER): each carried onto the most typical by an affine map, as a flat thing can be."""
    margin = (_SIDE - _INNER) // 2
    typical = thumbnails[np.abs(thumbnails - np.median(thumbnails, axis=0)).sum(axis=(1, 2)).argmin()]
    target = typical[margin:-margin, margin:-margin].copy()
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 1e-3)
    flags, everywhere, aligned = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, np.ones_like(typical, np.uint8), []
    new = np.append(True, (thumbnails[1:] != thumbnails[:-1]).any(axis=(1, 2)))  # a still face repeats its keyframes
    for each in thumbnails[new]:
        warp: np.ndarray = np.array([[1, 0, margin], [0, 1, margin]], np.float32)
        with suppress(cv2.error):  # it gives up on pictures that are too unlike, which then count as changed
            warp = cv2.findTransformECC(target, each, warp.copy(), cv2.MOTION_AFFINE, stop, everywhere, 1)[1]
        aligned.append(cv2.warpAffine(each, warp, (_INNER, _INNER), flags=flags, borderMode=cv2.BORDER_REPLICATE))
    return np.array(aligned)[new.cumsum() - 1]


def _unexplained(aligned: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """What is left of each after the best change of light, of focus and of place."""
    down, across = np.gradient(mean)
    gain_offset_and_shifts = mean, np.ones_like(mean), across, down
    light_and_place = [each * slope for each in gain_offset_and_shifts for slope in (1, _ACROSS, _DOWN)]
    glare, focus = [_ACROSS**2, _DOWN**2, _ACROSS * _DOWN], [*np.gradient(down), np.gradient(across, axis=1)]
    basis = np.linalg.qr(np.reshape(light_and_place + glare + focus, (-1, mean.size)).T)[0]
    rows = aligned.reshape(len(aligned), -1)
    return (rows - rows @ basis @ basis.T).reshape(aligned.shape)
