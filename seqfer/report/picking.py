"""Gets a few chosen frames of a video without decoding all the others."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import av
import numpy as np
from av.container import InputContainer

from seqfer.video.container import open_container
from seqfer.video.conversion import picture_of
from seqfer.video.listing import images_in
from seqfer.video.picture import Picture
from seqfer.video.reader import Footage, Video

_SAME_SECONDS = 2e-5  # the timeline rounds its times, and 90 kHz is the finest usual clock
_PACKETS_CHECKED = 60  # enough to meet a reordered frame, if the video has any


def picked(footage: Footage, times: np.ndarray, numbers: set[int]) -> Iterator[tuple[int, Picture]]:
    """The frames with these numbers, in any order. `times` has the time of every frame."""
    if not (missing := set(numbers)):
        return
    with suppress(av.FFmpegError):
        if isinstance(footage, Video):
            quick = _by_timestamp(footage, {number: times[number] for number in numbers})
        else:
            quick = _by_file(footage, len(times), numbers)
        for number, picture in quick:
            missing.discard(number)
            yield number, picture
    # Where the reader had to mend timestamps or skip images, only counting frames as it did finds the right ones.
    for frame in footage if missing else ():
        if frame.number in missing:
            missing.remove(frame.number)
            yield frame.number, frame.picture
            if not missing:
                return


def _by_file(folder: Footage, frames: int, numbers: set[int]) -> Iterator[tuple[int, Picture]]:
    if len(images := images_in(folder.path)) == frames:
        first = next(iter(folder)).picture
        for number in numbers:
            yield number, next(iter(Video(images[number]))).picture.fitted(first.width, first.height)


def _by_timestamp(video: Video, wanted: dict[int, float]) -> Iterator[tuple[int, Picture]]:
    # The first picture says how all of its size are turned and stretched.
    first, start = next(iter(video)).picture, video.start
    if 0 in wanted:
        yield 0, first
    with open_container(video.path) as (container, stream):
        stream.codec_context.thread_type = "AUTO"
        tick = float(stream.time_base or 1)
        stamps = {round((start + time) / tick): number for number, time in wanted.items() if number}
        stamps = {
            at: number for at, number in stamps.items() if abs(at * tick - start - wanted[number]) < _SAME_SECONDS
        }
        for frame in _decoded(container, stream, set(stamps)):
            if frame.pts in stamps and (planes := picture_of(frame).planes)[0].shape == first.planes[0].shape:
                yield stamps.pop(frame.pts), replace(first, planes=planes)


def _decoded(container: InputContainer, stream: av.VideoStream, due: set[int]) -> Iterator[av.VideoFrame]:
    """The frames with these timestamps, and only those others that they are built from."""
    decoder, wanted, waiting = stream.codec_context, frozenset(due), list[av.Packet]()
    soonest, running = min(due, default=0), False
    if not due:
        return
    packets = container.demux(stream)
    opening = list(islice(packets, _PACKETS_CHECKED))
    stamps = [packet.pts for packet in opening if packet.pts is not None]
    if decoder.has_b_frames and stamps == sorted(stamps):
        return  # Frames are shown in another order than they are stored in, and as in AVI the stamps do not say which.
    for packet in chain(opening, packets):
        if not due or packet.pts is None:
            break
        if packet.is_keyframe and packet.pts <= soonest:
            if running:
                yield from decoder.decode(None)
                decoder.flush_buffers()
            waiting, running = [], False
        waiting.append(packet)
        if packet.pts in due:
            for each in waiting:
                decoder.skip_frame = "DEFAULT" if each.pts in wanted else "NONREF"
                yield from decoder.decode(each)
            due.remove(packet.pts)
            waiting, running, soonest = [], True, min(due, default=0)
    yield from decoder.decode(None)
