"""Turns FFmpeg's frames into pictures, where possible without touching a pixel."""

import math
import re
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.plane import VideoPlane

from seqfer.video.hdr import HLG, PQ, ToneMap
from seqfer.video.limits import VIDEO_LIMIT
from seqfer.video.picture import Picture

_PLANAR = re.compile(r"(?:gray|yuv[ja]?4\d\dp)(?:(\d+)le)?")
_FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG
_BEHIND_TRANSPARENCY = 128  # mid-grey hides neither dark hair nor light
_MOST_STRETCH = 4  # a pixel that is said to be wider or taller than this comes from a wrong header


def picture_of(frame: av.VideoFrame, pixel_shape: Fraction | None = None, turn: np.ndarray | None = None) -> Picture:
    """`pixel_shape` is a pixel's width over its height, and `turn` comes from `turn_of`."""
    stored = _at_most_8k(frame)
    picture = _as_stored(stored, frame.color_trc if frame.color_trc in (PQ, HLG) else None)
    stretch = pixel_shape if pixel_shape and 1 / _MOST_STRETCH <= pixel_shape <= _MOST_STRETCH else 1
    interlaced = frame.interlaced_frame
    if stretch == 1 and turn is None and not interlaced and stored is frame:
        return picture
    size = np.array([max(round(frame.width * stretch), 1), frame.height])
    turn = np.eye(2) if turn is None else turn
    shown = np.abs(turn) @ size
    back = np.diag([stored.width, stored.height] / size) @ turn.T
    # Turns and mirrors leave the centre where it is.
    to_stored = np.column_stack([back, np.array([stored.width, stored.height]) / 2 - back @ shown / 2])
    if interlaced:
        # The two fields show different moments, and together they comb whatever moves.
        picture = replace(picture, planes=tuple(plane[::2] for plane in picture.planes))
        to_stored[1] = (to_stored[1] + [0, 0, 0.5]) / 2
    return replace(picture, width=int(shown[0]), height=int(shown[1]), to_stored=to_stored)


def turn_of(frame: av.VideoFrame, codec: str) -> np.ndarray | None:
    """The (2, 2) quarter turn or mirror from stored to shown that the file's metadata or EXIF asks for, if any."""
    if codec in ("png", "apng"):
        frame = _without_icc_profile(frame)
    # `frame.side_data` would tie the frame into a cycle, and keep its pixels until the next garbage collection.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return None
    a, b, _, c, d = np.frombuffer(matrix, np.int32, 5).tolist()
    turn = np.sign([[a, 0], [0, d]] if abs(a) >= abs(b) else [[0, c], [b, 0]])
    return turn if np.count_nonzero(turn) == 2 and turn.trace() != 2 else None


def _without_icc_profile(frame: av.VideoFrame) -> av.VideoFrame:
    """PNG's decoders give the profile a name. PyAV 18 frees that twice if it lists the side data, and crashes."""
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("sidedata", "mode=delete:type=ICC_PROFILE"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()


def _at_most_8k(frame: av.VideoFrame) -> av.VideoFrame:
    """A larger photo is averaged down: a face needs none of that detail, and each copy would cost gigabytes."""
    if frame.width * frame.height <= VIDEO_LIMIT.pixels:
        return frame
    factor = math.ceil(math.sqrt(frame.width * frame.height / VIDEO_LIMIT.pixels))
    layout = "rgba" if frame.format.has_palette else "gray" if frame.format.name.startswith("mono") else None
    return frame.reformat(frame.width // factor, frame.height // factor, layout, interpolation="AREA")


def _as_stored(frame: av.VideoFrame, transfer: int | None) -> Picture:
    layout = frame.format
    if planar := _PLANAR.fullmatch(layout.name):
        bits = int(planar[1] or 8)
        sample = np.uint8 if bits == 8 else np.uint16
        planes = tuple(_rows(plane, sample) for plane in frame.planes[:3])
        full_range = len(planes) == 1 or frame.color_range == _FULL_RANGE
        tone_map = ToneMap.exposed_for(planes[0], transfer, bits, full_range) if transfer else None
        return Picture(planes, frame.width, frame.height, full_range, bits=bits, tone_map=tone_map)
    if layout.is_rgb and transfer:
        rgb = frame.to_ndarray(format="rgb48le")
        return Picture.from_array(ToneMap.exposed_for(rgb[..., 1], transfer, 16, True).of_rgb(rgb))
    if layout.has_palette or any(component.is_alpha for component in layout.components):
        return Picture.from_array(_flattened(frame.to_ndarray(format="rgba")))
    if layout.is_rgb:
        return Picture.from_array(frame.to_ndarray(format="rgb24"))
    planar_layout = "gray" if len(layout.components) == 1 else "yuv420p10le" if transfer else "yuv420p"
    return _as_stored(frame.reformat(format=planar_layout), transfer)


def _rows(plane: VideoPlane, sample: type[np.unsignedinteger]) -> np.ndarray:
    rows = np.frombuffer(plane, sample).reshape(plane.height, -1)[:, : plane.width]  # type: ignore[call-overload]
    return rows[::-1] if plane.line_size < 0 else rows


def _flattened(rgba: np.ndarray) -> np.ndarray:
    rgb, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.extractChannel(rgba, 3)
    # One value throughout means opaque, or a channel that the writer left unused.
    if alpha.min() == alpha.max():
        return rgb
    behind = cv2.convertScaleAbs(255 - alpha, alpha=_BEHIND_TRANSPARENCY / 255)
    return cv2.add(cv2.multiply(rgb, cv2.merge([alpha] * 3), scale=1 / 255), cv2.merge([behind] * 3))
