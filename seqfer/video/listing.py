"""Which files in a folder are images or videos, and the order in which they come."""

import re
from collections.abc import Iterable
from pathlib import Path

from seqfer.video.numbering import in_order_of_time

_IMAGE_ENDINGS = "avif bmp heic heif hif jfif jpe jpeg jpg pgm png ppm tif tiff webp"
IMAGE_SUFFIXES = frozenset(f".{ending}" for ending in _IMAGE_ENDINGS.split())
_VIDEO_ENDINGS = (
    "264 265 3g2 3gp apng asf avi dv f4v flv gif h264 h265 hevc ivf m2t m2ts m2v m4v mjpeg mjpg mkv mod mov mp4 mpeg "
    "mpg mts mxf nut ogv qt tod ts vob webm wmv y4m"
)
VIDEO_SUFFIXES = frozenset(f".{ending}" for ending in _VIDEO_ENDINGS.split())


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sorted so that 2 comes before 10, without hidden files."""

    def key(path: Path) -> tuple[list[int | str], str]:
        parts = re.split(r"([0-9]+)", path.as_posix().casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name

    return sorted((path for path in paths if not path.name.startswith(".")), key=key)


def images_in(folder: Path) -> list[Path]:
    images = (path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES)
    return in_order_of_time(in_natural_order(images))
