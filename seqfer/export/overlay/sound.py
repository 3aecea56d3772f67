"""Carries a video's sound over into the overlay."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
from av.container import InputContainer, OutputContainer

_BROWSERS_PLAY = {"aac", "mp3"}
_RATE = 48_000  # the usual one in video


class Sound:
    """The first sound track that can be decoded, moved by `start` seconds so that the first frame is at 0."""

    def __init__(self, source: InputContainer, output: OutputContainer, start: float) -> None:
        self._output = output
        self._packets: Iterator[av.Packet] = iter(())
        self._reached = -math.inf
        track = next((each for each in source.streams.audio if each.codec_context and each.codec_context.rate), None)
        if track is None:
            return
        # Other containers' timestamps may be coarse, missing or restarted, and MP4 would refuse them.
        if track.codec_context.codec.canonical_name in _BROWSERS_PLAY and "mp4" in source.format.name:
            self._packets = _copied(source, track, output.add_stream_from_template(track), start)
        else:
            stream = output.add_stream("aac", _RATE, layout="mono" if track.codec_context.channels == 1 else "stereo")
            self._packets = _encoded(source, track, stream, start)

    def carry_until(self, time: float) -> None:
        while self._reached < time and (packet := next(self._packets, None)) is not None:
            self._reached = float((packet.pts or 0) * (packet.time_base or 0))
            self._output.mux(packet)

    def finish(self) -> None:
        self.carry_until(math.inf)


def _readable(source: InputContainer, track: av.AudioStream) -> Iterator[av.Packet]:
    """As far as the file is whole. The analysis has already reported any damage."""
    with suppress(av.FFmpegError):
        yield from source.demux(track)


def _copied(source: InputContainer, track: av.AudioStream, stream: av.AudioStream, start: float) -> Iterator[av.Packet]:
    shift, last = round(start / (track.time_base or 1)), -math.inf
    for packet in _readable(source, track):
        if packet.pts is not None and packet.pts > last:
            last = packet.pts
            packet.pts = packet.dts = packet.pts - shift
            packet.stream = stream
            yield packet


def _encoded(
    source: InputContainer, track: av.AudioStream, stream: av.AudioStream, start: float
) -> Iterator[av.Packet]:
    resampler, form, position = av.AudioResampler(), None, None
    for packet in _readable(source, track):
        try:
            frames = track.codec_context.decode(packet)
        except av.FFmpegError:
            continue
        for frame in frames:
            if form != (form := (frame.format.name, frame.layout.name, frame.rate)):
                resampler = av.AudioResampler(stream.format, stream.layout, _RATE)
            stamped = None if frame.pts is None else round((float(frame.pts * (track.time_base or 0)) - start) * _RATE)
            if position is None:
                position = stamped or 0
            # A gap stays a gap, so that the sound after it keeps in step. Jitter does not make one.
            elif stamped is not None and _RATE // 10 < stamped - position < 10 * _RATE:
                yield from stream.encode(_silence(stream, position, stamped - position))
                position = stamped
            frame.pts = None
            for piece in resampler.resample(frame):
                piece.pts, piece.time_base = position, Fraction(1, _RATE)
                position += piece.samples
                yield from stream.encode(piece)
    yield from stream.encode(None)


def _silence(stream: av.AudioStream, position: int, samples: int) -> av.AudioFrame:
    frame = av.AudioFrame(stream.format, stream.layout, samples)
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    frame.rate, frame.pts, frame.time_base = _RATE, position, Fraction(1, _RATE)
    return frame
