"""Draws each face's points, their flow, its label and the timeline strip."""

from collections import defaultdict
from functools import cache

import numpy as np

from seqfer.export.captions import spoken
from seqfer.export.lanes import Lanes
from seqfer.export.overlay.canvas import Canvas, Planes, planes_of
from seqfer.export.overlay.lettering import can_write, label
from seqfer.export.palette import rgb
from seqfer.measures.status import OK, PICTURE, STATUSES
from seqfer.results.data import ResultData

_TRAIL_SECONDS = 0.2  # long enough to show a movement, and too short to smear the face
_TRAIL_POINTS = 3  # the fewest that show a bend
_MOST_LANES = 8  # more would hide the picture
_WHITE, _DARK = "#ffffff", "#16181d"


class Painter:
    def __init__(self, result: ResultData, lanes: Lanes, width: int, height: int) -> None:
        self._lanes, self._landmarks, self._size = lanes, result.landmarks, (width, height)
        self._scale = np.array([width / result.run["input"]["width"], height / result.run["input"]["height"]])
        self._label_height = _even(max(min(width, height) / 18, 14))
        self._strip = planes_of(_strip(lanes, width, height))
        self._label = cache(self._new_label)
        self._in_frame: dict[int, list[tuple[int, int, int, str, str]]] = defaultdict(list)
        for face, rows in lanes.faces.items():
            frames, times = rows["frame"].to_numpy(), rows["time"].to_numpy()
            since = np.searchsorted(times, times - _TRAIL_SECONDS).tolist()
            for row, (frame, *rest) in enumerate(
                zip(frames.tolist(), since, rows["expression"], rows["status"], strict=True)
            ):
                self._in_frame[frame].append((face, row, *rest))  # type: ignore[arg-type]
        self._pictures = [rows.set_index("frame")[["x", "y"]] for rows in lanes.pictures.values()]
        self._picture_label = label(STATUSES[PICTURE], _DARK, _even(self._label_height * 0.7))

    def paint(self, canvas: Canvas, frame: int) -> None:
        for corners in self._pictures:
            if frame in corners.index:
                left, top = corners.loc[frame].to_numpy() * self._scale
                canvas.paste(self._picture_label, left, top - self._label_height)
        for face, row, since, expression, status in self._in_frame.get(frame, ()):
            rows = [since + (row - since) * step // (_TRAIL_POINTS - 1) for step in range(_TRAIL_POINTS)]
            trails = self._landmarks[face].points[rows].transpose(1, 0, 2) * self._scale
            (left, top), (right, _) = trails[:, -1].min(axis=0), trails[:, -1].max(axis=0)
            dot = max(round((right - left) / 70), 2)
            canvas.lines(trails, self._lanes.colours[expression], max(dot // 2, 1))
            canvas.lines(trails[:, [-1, -1]], _WHITE, dot)
            # Clear of the brows.
            canvas.paste(self._label(face, expression, status), left, top - self._label_height - (right - left) / 8)
        width, height = self._size
        canvas.paste(self._strip, 0, height)
        x = self._lanes.edges[frame] / self._lanes.duration * width
        playhead = np.array([[[x, height - len(self._strip[0]) - 2], [x, height]]])
        canvas.lines(playhead, _WHITE, max(width // 400, 2))

    def _new_label(self, face: int, expression: str, status: str) -> Planes:
        name = expression if can_write(expression) else f"class {list(self._lanes.colours).index(expression) + 1}"
        doubt = "" if status == STATUSES[OK] else f" ({spoken(status)})"
        who = self._lanes.names.get(face, "")
        return label(
            f"{who if who and can_write(who) else face}  {name}{doubt}",
            self._lanes.colours[expression],
            self._label_height,
        )


def _strip(lanes: Lanes, width: int, height: int) -> np.ndarray:
    """RGB: a lane for each of the faces that are seen longest, dark without the face and hatched in doubt."""
    faces = lanes.most_seen(_MOST_LANES)
    tall = _even(max(height / max(30, 8 * len(faces)), 4))
    palette = np.array([rgb(colour) for colour in [*lanes.colours.values(), _DARK]], np.uint8)
    strip = np.full((max(len(faces), 1) * tall, width, 3), palette[-1])
    stripes = np.add.outer(np.arange(2, tall), np.arange(width)) // max(tall // 4, 2) % 2 == 0
    for index, face in enumerate(faces):
        classes, doubtful = lanes.columns(face, width)
        lane = strip[index * tall + 2 : (index + 1) * tall]
        lane[:] = palette[classes]
        lane[stripes & doubtful] //= 2
    return strip


def _even(size: float) -> int:
    return round(size / 2) * 2
