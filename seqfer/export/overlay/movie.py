"""Writes the overlay as an MP4 file that any browser plays."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from itertools import pairwise, zip_longest
from pathlib import Path

import av
from av.container import OutputContainer

from seqfer.export.lanes import Lanes
from seqfer.export.overlay.canvas import Canvas
from seqfer.export.overlay.painter import Painter
from seqfer.export.overlay.sound import Sound
from seqfer.results.data import ResultData
from seqfer.support.errors import SeqferError
from seqfer.video.container import open_container
from seqfer.video.limits import VIDEO_LIMIT
from seqfer.video.picture import Frame
from seqfer.video.reader import Footage, Video

_TICKS_A_SECOND = 90_000  # MPEG's clock, which the usual frame rates divide
ENCODING = {"preset": "veryfast", "crf": "21", "bf": "0"}  # Without reordering, uneven frame times stay exact.
_RGB, _BT601, _LIMITED_RANGE = 0, 6, 1


def write(result: ResultData, path: Path) -> None:
    footage, lanes = result.footage, Lanes(result)
    if footage is None:
        raise SeqferError("an overlay needs a video to draw on, and this result has none")
    width, height = _encoded_size(result.run["input"]["width"], result.run["input"]["height"])
    painter = Painter(result, lanes, width, height)
    ticks = (lanes.edges * _TICKS_A_SECOND).round().astype(int).tolist()
    durations = {start: stop - start for start, stop in pairwise(ticks)}
    with ExitStack() as stack:
        output = stack.enter_context(av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}))
        stream = _add_picture(output, Fraction((len(ticks) - 1) * _TICKS_A_SECOND, ticks[-1]), width, height)
        sound = None
        if isinstance(footage, Video):
            source, picture = stack.enter_context(open_container(footage.path))
            _keep_colours(picture, stream)
            sound = Sound(source, output, footage.start)

        def encode(image: av.VideoFrame | None) -> None:
            for packet in stream.encode(image):
                packet.duration = durations[packet.pts]
                output.mux(packet)

        for number, time, seen in _as_analysed(footage, lanes):
            canvas = Canvas(seen, width, height)
            painter.paint(canvas, number)
            canvas.frame.pts, canvas.frame.time_base = ticks[number], Fraction(1, _TICKS_A_SECOND)
            encode(canvas.frame)
            if sound:
                sound.carry_until(time)
        encode(None)
        if sound:
            sound.finish()


def _encoded_size(width: int, height: int) -> tuple[int, int]:
    """A photo may be larger than any video, and H.264 for browsers takes even sides only."""
    scale = min(VIDEO_LIMIT.side / max(width, height), math.sqrt(VIDEO_LIMIT.pixels / (width * height)), 1)
    width, height = (max(int(side * scale), 1) for side in (width, height))
    return width + width % 2, height + height % 2


def _as_analysed(footage: Footage, lanes: Lanes) -> Iterator[Frame]:
    for frame, time in zip_longest(footage, lanes.edges[:-1]):
        if frame is None or time is None or abs(frame.time - time) > 1e-3:
            raise SeqferError(f"{footage.path} has changed since it was analysed")
        yield frame


def _add_picture(output: OutputContainer, rate: Fraction, width: int, height: int) -> av.VideoStream:
    stream = output.add_stream("libx264", rate.limit_denominator(1001), ENCODING)
    encoder = stream.codec_context
    encoder.width, encoder.height, encoder.pix_fmt, encoder.thread_type = width, height, "yuv420p", "AUTO"
    stream.time_base = encoder.time_base = Fraction(1, _TICKS_A_SECOND)
    encoder.colorspace, encoder.color_range = _BT601, _LIMITED_RANGE
    return stream


def _keep_colours(source: av.VideoStream, stream: av.VideoStream) -> None:
    """YUV samples pass through as they are, so they mean what they meant in the source."""
    before, after = source.codec_context, stream.codec_context
    if before.colorspace != _RGB and before.format and before.format.name.startswith(("yuv", "nv")):
        after.colorspace, after.color_primaries = before.colorspace, before.color_primaries
        after.color_trc = before.color_trc
