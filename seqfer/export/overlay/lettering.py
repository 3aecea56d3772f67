"""Labels as small pictures, in whichever font has their letters."""

from functools import cache
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from seqfer.export.overlay.canvas import Planes, planes_of
from seqfer.export.palette import ink, rgb

_FONT_FOLDERS = "/usr/share/fonts ~/.local/share/fonts /System/Library/Fonts /Library/Fonts C:/Windows/Fonts"


def label(text: str, colour: str, height: int) -> Planes:
    """`text` on a ground of this colour. The height is even."""
    mask = _written(text, height, _font_for(text) or "")
    width = int(np.flatnonzero(mask.any(axis=0)).max(initial=0)) + height // 3
    share = mask[:, : width + width % 2, None] / 255
    return planes_of((share * rgb(ink(colour)) + (1 - share) * rgb(colour)).astype(np.uint8))


def can_write(text: str) -> bool:
    return _font_for(text) is not None


@cache
def _font_for(text: str) -> str | None:
    """A font's path, or "" for the one in OpenCV."""
    if text.isascii():
        return ""
    if not hasattr(cv2, "FontFace"):  # OpenCV 4
        return None
    installed = (
        str(path) for folder in _FONT_FOLDERS.split() for path in sorted(Path(folder).expanduser().rglob("*.[ot]t[fc]"))
    )
    for font in chain([""], installed):
        # OpenCV writes a letter that it lacks as it writes those that do not exist.
        unknown = {_written(mark, 24, font).tobytes() for mark in "?\uffff\u0378"}
        if not any(_written(letter, 24, font).tobytes() in unknown for letter in set(text) - {"?", " "}):
            return font
    return None


def _written(text: str, height: int, font: str) -> np.ndarray:
    mask = np.zeros((height, height * (len(text) + 1)), np.uint8)
    start = height // 3, round(height * 0.74)
    if font:
        cv2.putText(mask, text, start, (255,), cv2.FontFace(font), round(height * 0.7))
    else:
        cv2.putText(mask, text, start, cv2.FONT_HERSHEY_SIMPLEX, height / 42, 255, 1 + height // 40, cv2.LINE_AA)
    return mask
