"""Carries points from frame to frame with pyramidal Lucas-Kanade flow on a small crop."""

import cv2
import numpy as np

from seqfer.video.picture import Picture, Region

_SIZE = 64  # pixels a side: an eye is then about six
_WINDOW = (16, 16)  # OpenCV's vector code works in eights
_LEVELS = 1  # above the crop itself: enough for a quarter of a face from frame to frame
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)  # the next keyframe corrects what is left
_CHECKED = slice(1, None, 6)  # following these few back says as much as following all
_LOST_PIXELS = 0.6  # forward-backward error, in the crop, at which a point is not believed
_MOST_LOST = 0.25  # of the points: a blink or a word loses fewer
_MOST_MISMATCH = 0.1  # of the crop's contrast: flow can settle on a like face after a cut, but the patches then differ
_NOISE_LEVELS = 1.5  # what a camera's noise adds to any difference, in grey levels
_PLAIN_MISMATCH = 0.6  # of the most: a patch that differs less is plainly the same
_FEWEST_PLAIN = 0.89  # of the patches: with so many plain ones, there is no need to follow them back
_REPEATED_LEVELS = 2  # where no pixel differs by more, the frame is a repeat, as many are in a recorded call
_PATCH = (6, 6)  # about an eye
_JAW_POINTS = 17


class Flow:
    """Follows points inside one region of the picture, from one keyframe to the next."""

    def __init__(self, picture: Picture, region: Region, points: np.ndarray) -> None:
        self._region = region
        self._crop = self._cut(picture)
        self._most_mismatch = _MOST_MISMATCH * _contrast(self._crop) + _NOISE_LEVELS
        self._to_picture = region.to_picture(_SIZE)
        self._to_picture[:, 2] += self._to_picture[:, :2].sum(axis=1) / 2  # OpenCV counts from pixel centres
        to_crop = cv2.invertAffineTransform(self._to_picture)
        self._points = cv2.transform(points[None, :, :2].astype(np.float32), to_crop)[0]
        self._first_crop, self._first_points = self._crop, self._points

    def advance(self, picture: Picture) -> np.ndarray | None:
        """The (points, 2) positions in this picture, or None if flow cannot follow them there."""
        crop = self._cut(picture)
        if cv2.norm(crop, self._crop, cv2.NORM_INF) <= _REPEATED_LEVELS:
            return cv2.transform(self._points[None], self._to_picture)[0]
        moved, found, mismatches = _lucas_kanade(self._crop, crop, self._points)
        plain = np.count_nonzero(found & (mismatches < _PLAIN_MISMATCH * self._most_mismatch))
        if plain < _FEWEST_PLAIN * len(moved) and not self._leads_back(crop, moved):
            return None
        self._crop, self._points = crop, moved
        return cv2.transform(moved[None], self._to_picture)[0]

    def change(self) -> float:
        """How far the most changed part of the face is from its first crop, as a share of the face's contrast.

        Shifting, rolling and coming nearer do not count.
        """
        # As complex numbers, a turn and a scale are one factor.
        first, now = (points.view(np.complex64).ravel() for points in (self._first_points, self._points))
        centred = first - first.sum() / len(first)
        turn = complex(np.vdot(centred, now) / np.vdot(centred, centred))
        shift = complex((now - turn * first).sum()) / len(first)
        warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        back = cv2.warpAffine(self._crop, warp, (_SIZE, _SIZE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        x, y, width, height = cv2.boundingRect(self._first_points[_JAW_POINTS:].clip(0, _SIZE - 1))
        face = slice(y, y + height), slice(x, x + width)
        # Softened first, as sharp edges change whenever they are sampled between pixels.
        changes = cv2.blur(
            cv2.absdiff(*(cv2.GaussianBlur(crop, (3, 3), 0) for crop in (back, self._first_crop))), _PATCH
        )
        return int(changes[face].max()) / (_contrast(self._first_crop[face]) + _NOISE_LEVELS)

    def _leads_back(self, crop: np.ndarray, moved: np.ndarray) -> bool:
        returned, found, mismatches = _lucas_kanade(crop, self._crop, moved[_CHECKED].copy())
        if sorted(np.where(found, mismatches, 0).ravel().tolist())[len(mismatches) // 2] > self._most_mismatch:
            return False
        error = returned - self._points[_CHECKED]
        return int(np.count_nonzero(np.hypot(*error.T) > _LOST_PIXELS)) <= _MOST_LOST * len(error)

    def _cut(self, picture: Picture) -> np.ndarray:
        if self._region.side < 1.5 * _SIZE:
            return picture.grey(self._region, _SIZE)
        # Sampled sparsely, hair and pores would shimmer, and the points with them.
        return cv2.resize(picture.grey(self._region, 2 * _SIZE), (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)


def _contrast(pixels: np.ndarray) -> float:
    return cv2.meanStdDev(pixels)[1].item()


def _lucas_kanade(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where the points went, which were found, and for those the mean difference in grey between their patches."""
    return cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=_WINDOW, maxLevel=_LEVELS, criteria=_STOP
    )
