"""HEIC photos, through libheif: PyAV hands out the tiles of an iPhone's photo, but not their places."""

from pathlib import Path

import av
import numpy as np

from seqfer.support.errors import SeqferError
from seqfer.video.conversion import picture_of
from seqfer.video.limits import PHOTO_LIMIT
from seqfer.video.picture import Picture

_PIXEL_FORMATS = {
    "L": "gray",
    "I;16": "gray16le",
    "RGB": "rgb24",
    "RGBA": "rgba",
    "RGBa": "rgba",
    "RGB;16": "rgb48le",
    "RGBA;16": "rgba64le",
    "RGBa;16": "rgba64le",
}


def heic_picture(path: Path) -> Picture:
    """The file's main image, turned and cropped as the file asks."""
    import pillow_heif

    try:
        photo = pillow_heif.open_heif(path, convert_hdr_to_8bit=False)
        if PHOTO_LIMIT.is_passed_by(*photo.size):
            raise PHOTO_LIMIT.error(path)
        pixels = np.asarray(photo)[:, : photo.size[0]]
        frame = av.VideoFrame.from_numpy_buffer(pixels, _PIXEL_FORMATS[photo.mode])
    except (EOFError, KeyError, OSError, RuntimeError, SyntaxError, ValueError):
        raise SeqferError(f"{path} is damaged, or a rare kind of HEIC: no picture in it can be decoded") from None
    if colours := photo.info.get("nclx_profile"):
        frame.color_trc = colours["transfer_characteristics"]
    return picture_of(frame)
