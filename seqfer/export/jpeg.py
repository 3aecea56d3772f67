"""Pictures for pages."""

import base64

import cv2
import numpy as np

from seqfer.video.picture import Picture


def shrunk(picture: Picture, longest_side: int) -> np.ndarray:
    """RGB, and no larger than it was."""
    scale = min(longest_side / max(picture.width, picture.height), 1)
    return picture.whole(max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))


def jpeg(pixels: np.ndarray, quality: int) -> bytes:
    """From RGB."""
    settings = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), settings)[1].tobytes()


def jpeg_url(pixels: np.ndarray, quality: int) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg(pixels, quality)).decode()}"
