"""Writes pictures in the odd ways that cameras and programs do."""

from fractions import Fraction

import av
import cv2
import numpy as np

RATE = 24
H264 = {"preset": "ultrafast", "crf": "20"}
_QUICK = {
    "libx264": H264,
    "libx265": {"preset": "ultrafast", "crf": "20", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


def encode(path, pictures, codec="libx264", *, pixels="yuv420p", rate=RATE, options=None, muxer=None, **how):
    """`how`: `prepare(container, stream)`, `stamps` in frames, `sound` in seconds, `format`."""
    with av.open(f"file:{path}", "w", how.get("format"), container_options=muxer or {}) as container:
        stream = container.add_stream(codec, rate, _QUICK.get(codec, {}) | (options or {}))
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape[:2]
        encoder.pix_fmt, encoder.bit_rate = pixels, 0 if codec.startswith("libx") else 3_000_000
        sound = container.add_stream(how.get("sound_codec", "aac"), 44100, layout="mono") if "sound" in how else None
        extra = how["prepare"](container, stream) if "prepare" in how else None
        packets = []
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts, frame.time_base = number, Fraction(1, rate)
            packets += stream.encode(frame)
        packets += stream.encode()
        for packet, stamp in zip(packets, how.get("stamps", ()), strict=False):
            packet.pts = packet.dts = stamp
        packets += (extra or []) + (silence(sound, how["sound"]) if sound else [])
        container.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base) if sound else packets)
    return path


def silence(stream, seconds):
    frame = av.AudioFrame.from_ndarray(np.zeros((1, int(44100 * seconds)), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 44100, 0
    return stream.encode(frame) + stream.encode()


def other_picture(container, size, frames=1, disposition=None):
    """The packets of one more stream, which is black."""
    stream = container.add_stream("mjpeg", RATE)
    encoder = stream.codec_context
    encoder.width, encoder.height, encoder.pix_fmt = *size, "yuvj420p"
    if disposition:
        stream.disposition = disposition
    black = np.zeros((size[1], size[0], 3), np.uint8)
    return [packet for _ in range(frames) for packet in stream.encode(av.VideoFrame.from_ndarray(black))]


def resized(pictures, width, height):
    return [cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA) for picture in pictures]


def spliced(path, codec, *parts, pixels="yuv420p", **how):
    """One stream from runs of pictures that differ in size."""
    with av.open(f"file:{path}", "w", **how) as container:
        stream, number = container.add_stream(codec, RATE), 0
        stream.codec_context.height, stream.codec_context.width = parts[0][0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        stream.codec_context.flags &= ~av.codec.context.Flags.global_header
        stream.codec_context.options = _QUICK.get(codec, {})
        for pictures in parts:
            encoder = av.CodecContext.create(codec, "w")
            encoder.height, encoder.width = pictures[0].shape[:2]
            encoder.pix_fmt, encoder.time_base, encoder.options = pixels, Fraction(1, RATE), _QUICK.get(codec, {})
            encoder.bit_rate = 3_000_000
            for frame in [*map(av.VideoFrame.from_ndarray, pictures), None]:
                for packet in encoder.encode(frame):
                    packet.stream, packet.pts, packet.dts = stream, number, number
                    container.mux(packet)
                    number += 1
    return path


def patch(path, marker, offset, new):
    data = bytearray(path.read_bytes())
    place = data.index(marker) + offset
    data[place : place + len(new)] = new
    path.write_bytes(data)
    return path
