"""Gets every frame that can be had out of a file, and notices where some could not."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from seqfer.video.container import is_still, limit_of, open_container
from seqfer.video.packets import Packets

# An error is heard of when its packet goes in, a few frames before its gap comes out.
_MOST_FRAMES_REORDERED = 8
_MOST_PIXELS_FOR_ONE_THREAD = 640 * 480  # see `_gains_from_threads`
_MOST_THREADS = 16  # FFmpeg advises against more


class Decoded(NamedTuple):
    frame: av.VideoFrame
    stamp: float | None
    broken: bool
    """This frame, or one just before it, did not decode cleanly."""
    doubtful: bool
    """Something was odd near here, so a gap in time means lost frames and not a variable rate."""


class Decoder:
    """One pass over a stream."""

    def __init__(self, path: Path, container: InputContainer, stream: av.VideoStream) -> None:
        self._path, self._container, self._stream = path, container, stream
        self._packets, self._limit = Packets(container, stream), limit_of(container)
        self._wary = 0
        # Both since the latest frame.
        self._failed = self._oversized = False

    @property
    def ended_badly(self) -> bool:
        return self._failed or self._packets.stopped_early

    def __iter__(self) -> Iterator[Decoded]:
        still, tick = is_still(self._container), float(self._stream.time_base or 0)
        # AVI stores only the order of decoding. FFmpeg's guess at the times of showing can be a frame out.
        guessed = self._container.format.name == "avi"
        for frame in self._frames(threaded=not still and _gains_from_threads(self._stream.codec_context)):
            if self._limit.is_passed_by(frame.width, frame.height):
                raise self._limit.error(self._path)
            ticks = frame.dts if guessed else frame.best_effort_timestamp
            stamp = None if ticks is None else ticks * tick
            broken, self._failed, self._oversized = self._failed or frame.is_corrupt, False, False
            self._wary = _MOST_FRAMES_REORDERED if broken else self._wary - 1
            doubtful = self._wary > 0 or (stamp is not None and self._packets.odd_near(stamp))
            yield Decoded(frame, stamp, broken, doubtful)
            if still:
                return
        if self._oversized:
            raise self._limit.error(self._path)

    def _frames(self, threaded: bool) -> Iterator[av.VideoFrame]:
        stream = self._stream
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", _threads() if threaded else 1
        keyframes: deque[tuple[int, int]] = deque([(0, 0)], maxlen=64)
        owed, latest, due = 0, None, None
        for number, packet in enumerate(self._packets):
            if packet is not None and not packet.is_discard:
                owed += 1
                if (pts := packet.pts) is not None:
                    due = pts if due is None else max(due, pts)
                    if packet.is_keyframe:
                        keyframes.append((number, pts))
            # Without threads, the frames that waited to be reordered come out after the last error, and hide it.
            failed_last = packet is None and not threaded and self._failed
            for frame in self._decode(stream, packet):
                owed, latest = owed - 1, frame.pts
                yield frame
            self._failed |= failed_last
        if threaded and owed > 0 and latest is not None and due is not None and latest < due:
            for frame in self._tail(max((number for number, pts in keyframes if pts <= latest), default=0), latest):
                latest = frame.pts
                yield frame
            self._failed |= self._wary > 0 and (latest or 0) < due

    def _tail(self, first_packet: int, after: int) -> Iterator[av.VideoFrame]:
        """An error while the threads are emptied hides the frames behind it: decode the end again without threads."""
        with open_container(self._path) as (container, stream):
            stream.codec_context.thread_count = 1
            caught_up = False
            for number, packet in enumerate(Packets(container, stream)):
                for frame in self._decode(stream, packet) if number >= first_packet else ():
                    if caught_up:
                        yield frame
                    elif frame.pts == after:
                        caught_up, self._failed = True, False

    def _decode(self, stream: av.VideoStream, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            return stream.decode(packet)
        except av.FFmpegError as error:
            codec = stream.codec_context
            if self._limit.is_passed_by(codec.width, codec.height):
                raise self._limit.error(self._path) from None
            # Some decoders forget the size that they refuse. If good frames follow, it was only a damaged header.
            self._oversized |= isinstance(error, av.error.ArgumentError) and not codec.width
            self._failed = True
            return []


def _gains_from_threads(codec: av.VideoCodecContext) -> bool:
    """On small frames threads cost a third more work, which pays only if there is a core to spare for it."""
    return _cores() > (1 if codec.width * codec.height > _MOST_PIXELS_FOR_ONE_THREAD else 2)


def _threads() -> int:
    """Two more than FFmpeg would take, since its threads often wait for each other's frames."""
    return min(_cores() + 3, _MOST_THREADS)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
