"""Reads a video or a still image as frames with their true times."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import av

from seqfer.support.errors import SeqferError
from seqfer.video.clock import timed
from seqfer.video.container import is_heic, is_photo, is_still, open_container
from seqfer.video.conversion import picture_of, turn_of
from seqfer.video.cut_short import is_cut_short
from seqfer.video.damage import GAP_IN_STEPS, Damage
from seqfer.video.decoding import Decoded, Decoder
from seqfer.video.heic import heic_picture
from seqfer.video.limits import PHOTO_LIMIT
from seqfer.video.picture import Frame, Picture

_USUAL_RATE = 30  # for a stream that states none
# A higher rate is the unit of the timestamps, mistaken for one.
_HIGHEST_RATE = 999


class Footage(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def damage(self) -> list[str]:
        """One line for each place where the latest reading found the file broken, or paused."""

    @property
    def damaged_seconds(self) -> list[tuple[float, float]]:
        """The start and end of each of those places."""

    @property
    def duration(self) -> float | None:
        """Seconds, as far as the file says before it is read."""

    def __iter__(self) -> Iterator[Frame]:
        """At least one frame, all of one size, numbered from 0, at times that strictly increase."""


class Video:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._damage = Damage()

    @property
    def damage(self) -> list[str]:
        return self._damage.lines()

    @property
    def damaged_seconds(self) -> list[tuple[float, float]]:
        return self._damage.seconds()

    @property
    def duration(self) -> float | None:
        if is_photo(self.path):
            return None
        with open_container(self.path) as (container, _):
            return container.duration / av.time_base if container.duration and container.duration > 0 else None

    @property
    def start(self) -> float:
        """The first frame's timestamp in seconds, on the clock that the file's sound shares."""
        if is_photo(self.path):
            return 0.0
        with open_container(self.path) as (container, stream):
            return next((decoded.stamp or 0.0 for decoded in Decoder(self.path, container, stream)), 0.0)

    def __iter__(self) -> Iterator[Frame]:
        damage = self._damage = Damage()
        if is_heic(self.path):
            yield Frame(0, 0.0, heic_picture(self.path))
            if is_cut_short(self.path):
                damage.note_cut(0.0)
            return
        number, before = -1, 0.0
        with open_container(self.path) as (container, stream):
            decoder = Decoder(self.path, container, stream)
            rate, still = stream.guessed_rate, is_still(container)
            step = 1 / float(rate if rate and rate <= _HIGHEST_RATE else _USUAL_RATE)
            for number, (time, (decoded, picture)) in enumerate(timed(_shown(decoder, stream, still), step)):
                if decoded.broken or (decoded.doubtful and time - before > GAP_IN_STEPS * step):
                    damage.note(before, time)
                damage.note_frame(time)
                before = time
                yield Frame(number, time, picture)
        cut_short = is_cut_short(self.path)
        if number < 0:
            # An image decoder takes an absurd size for damage.
            damaged = f"is damaged, of an unknown kind, or above {PHOTO_LIMIT.words}" if still else "is damaged"
            broken = "is cut short" if cut_short else damaged
            cause = broken if cut_short or decoder.ended_badly else "holds no frames"
            raise SeqferError(f"{self.path} {cause}: no picture in it can be decoded")
        if cut_short or decoder.ended_badly:
            damage.note_cut(before)


def _shown(
    decoder: Decoder, stream: av.VideoStream, still: bool
) -> Iterator[tuple[float | None, tuple[Decoded, Picture]]]:
    """Each frame's timestamp, and its picture as a player shows it in a window of the first one's size."""
    stated_shape = stream.sample_aspect_ratio
    stored_size = window = first_shape = pixel_shape = turn = None
    for decoded in decoder:
        frame = decoded.frame
        if frame.key_frame or (frame.width, frame.height) != stored_size:
            stored_size, coded_shape = (frame.width, frame.height), stream.codec_context.sample_aspect_ratio
            if window is None:
                first_shape = coded_shape
            # The container overrules the codec, but speaks only of the start. Image viewers heed neither.
            pixel_shape = None if still else (coded_shape == first_shape and stated_shape) or coded_shape
            turn = turn if (asked := turn_of(frame, stream.codec_context.name)) is None else asked
        picture = picture_of(frame, pixel_shape, turn)
        window = window or (picture.width, picture.height)
        yield decoded.stamp, (decoded, picture.fitted(*window))
