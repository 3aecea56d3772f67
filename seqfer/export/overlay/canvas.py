"""A frame for the encoder, drawn on in YUV: a trip through RGB would cost as much as the encoding."""

from collections.abc import Sequence
from functools import cache
from typing import cast

import av
import cv2
import numpy as np

from seqfer.export.palette import rgb
from seqfer.video.picture import Picture

Planes = Sequence[np.ndarray]
"""Limited-range luma, and two chroma planes of half its width and height."""

_FRACTION_BITS = 4  # points are drawn to a sixteenth of a pixel, so that they do not jitter


def planes_of(pixels: np.ndarray) -> Planes:
    """From RGB of an even width and height."""
    height, width = pixels.shape[:2]
    stacked = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
    return [stacked[:height], *stacked[height:].reshape(2, height // 2, width // 2)]


class Canvas:
    def __init__(self, picture: Picture, width: int, height: int) -> None:
        self.frame = av.VideoFrame(width, height, "yuv420p")
        self._planes = [
            np.ndarray((plane.height, plane.width), np.uint8, cast(memoryview, plane), strides=(plane.line_size, 1))
            for plane in self.frame.planes
        ]
        if len(picture.planes) == 3 and _fills_the_frame(picture):
            for index, plane in enumerate(self._planes):
                plane[:] = _as_shown(picture, index, plane.shape[1], len(plane))
        else:
            self.paste(planes_of(picture.whole(width, height)), 0, 0)

    def lines(self, paths: np.ndarray, colour: str, thickness: int) -> None:
        """(paths, points, 2) pixels. A path that stays in place is a dot."""
        lines = list(((paths - 0.5) * 2**_FRACTION_BITS).astype(np.int32, order="C"))
        luma, *chroma = _yuv(colour)
        cv2.polylines(self._planes[0], lines, False, luma, thickness, cv2.LINE_AA, _FRACTION_BITS)
        for plane, value in zip(self._planes[1:], chroma, strict=True):
            cv2.polylines(plane, lines, False, value, max(thickness // 2, 1), cv2.LINE_8, _FRACTION_BITS + 1)

    def paste(self, planes: Planes, x: float, y: float) -> None:
        """Moved as far as is needed to lie inside the frame."""
        (height, width), (tall, wide) = self._planes[0].shape, planes[0].shape
        left, top = max(min(int(x), width - wide), 0) // 2, max(min(int(y), height - tall), 0) // 2
        for target, source, scale in zip(self._planes, planes, (2, 1, 1), strict=True):
            room = target[top * scale :, left * scale :][: len(source), : source.shape[1]]
            room[:] = source[: len(room), : room.shape[1]]


@cache
def _yuv(colour: str) -> list[int]:
    return [int(plane[0, 0]) for plane in planes_of(np.full((2, 2, 3), rgb(colour), np.uint8))]


def _fills_the_frame(picture: Picture) -> bool:
    """False where the video changed shape on the way, and the picture needs bars."""
    if picture.to_stored is None:
        return True
    covered = np.abs(picture.to_stored[:, :2] @ (picture.width, picture.height))
    return bool(np.abs(covered - picture.planes[0].shape[::-1]).max() < 1)


def _as_shown(picture: Picture, index: int, width: int, height: int) -> np.ndarray:
    plane = picture.planes[index]
    if picture.full_range or picture.bits != 8:
        scale, floor = (1, 0) if not picture.full_range else (224 / 255, 15.56) if index else (219 / 255, 16)
        plane = cv2.convertScaleAbs(plane, alpha=scale * 2.0 ** (8 - picture.bits), beta=floor)
    if picture.to_stored is not None:
        turn = picture.to_stored[:, :2]
        if turn[0, 1]:
            plane = cv2.transpose(plane)
        for flip, direction in zip((1, 0), turn.sum(axis=0), strict=True):
            plane = cv2.flip(plane, flip) if direction < 0 else plane
    return plane if plane.shape == (height, width) else cv2.resize(plane, (width, height))
