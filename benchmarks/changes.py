"""The same footage at another frame rate, or redrawn."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from seqfer.video.picture import Frame, Picture


def at_rate(frames: Iterator[Frame], rate: int) -> Iterator[Frame]:
    """Drops or repeats frames, as a video converter does."""
    number = 0
    for frame, following in pairwise(frames):
        while number / rate < (frame.time + following.time) / 2:
            yield Frame(number, number / rate, frame.picture)
            number += 1


def redrawn(frames: Iterator[Frame], change: Callable[[np.ndarray], np.ndarray]) -> Iterator[Frame]:
    for number, time, picture in frames:
        yield Frame(number, time, Picture.from_array(change(picture.whole(picture.width, picture.height))))
