"""The points and their displacements as a CSV table, with a row for each face in each frame."""

from pathlib import Path

import numpy as np

from seqfer.export.lanes import Lanes
from seqfer.results.data import ResultData

_FORMATS = {"x": "%.2f", "y": "%.2f", "dx": "%.4f", "dy": "%.4f"}
_COLUMNS = {"frame": "%d", "time": "%.6f", "face": "%d"} | {
    f"{name}_{point}": format for name, format in _FORMATS.items() for point in range(68)
}
_FRAMES_AT_ONCE = 2000


def write(result: ResultData, path: Path) -> None:
    times = Lanes(result).edges
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_COLUMNS) + "\n")
        # Several times quicker than pandas on so many numbers.
        line = ",".join(_COLUMNS.values()) + "\n"
        for first in range(0, len(times), _FRAMES_AT_ONCE):
            file.writelines(line % tuple(row) for row in _rows(result, times, first).tolist())


def _rows(result: ResultData, times: np.ndarray, first: int) -> np.ndarray:
    parts = [np.empty((0, len(_COLUMNS)))]
    for face, marks in sorted(result.landmarks.items()):
        within = slice(*np.searchsorted(marks.frames, [first, first + _FRAMES_AT_ONCE]))
        frames = marks.frames[within]
        values = [*np.moveaxis(marks.points[within], 2, 0), *np.moveaxis(marks.displacements[within], 2, 0)]
        parts.append(np.column_stack([frames, times[frames], np.full(len(frames), face), *values]))
    rows = np.vstack(parts)
    return rows[np.argsort(rows[:, 0], kind="stable")]
