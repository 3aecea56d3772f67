"""The measures as a CSV table under OpenFace 2's column names, units and signs."""

from pathlib import Path

import numpy as np
import pandas as pd

from seqfer.measures.evidence import PRESENT
from seqfer.measures.status import OK, STATUSES
from seqfer.results.data import ResultData

# OpenFace writes each group of columns whole, and its readers count on that. What seqfer does not measure is empty.
_GRADED_UNITS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 45)
_MARKED_UNITS = tuple(sorted((*_GRADED_UNITS, 28)))
_BLINK = 45
_DEGREES, _INTENSITIES = (0, PRESENT, 1), (0, 1, 5)  # OpenFace's 1 is a unit that is just present
_ROWS_AT_ONCE = 2000

Columns = dict[str, tuple[str, np.ndarray]]
"""By name, each with its format."""


def write(result: ResultData, path: Path) -> None:
    timeline = result.timeline
    with path.open("w", encoding="utf-8", newline="") as file:
        for first in range(0, len(timeline), _ROWS_AT_ONCE):
            rows = timeline[first : first + _ROWS_AT_ONCE]
            success = (rows["status"] == STATUSES[OK]).to_numpy()
            columns = _basics(rows, success) | _gaze(rows) | _pose(rows) | _points(rows, result) | _units(rows)
            if not first:
                file.write(",".join(columns) + "\n")
            formats, values = zip(*columns.values(), strict=True)
            table, line = np.column_stack(values), ",".join(formats) + "\n"
            table[~success] = np.nan_to_num(table[~success])  # as OpenFace has it where it fails
            file.writelines((line % tuple(row)).replace("nan", "") for row in (table + 0.0).tolist())


def _numbers(rows: pd.DataFrame, name: str) -> np.ndarray:
    """A result of an older release, or of a photo, lacks some columns."""
    return rows[name].to_numpy(float, na_value=np.nan) if name in rows else np.full(len(rows), np.nan)


def _basics(rows: pd.DataFrame, success: np.ndarray) -> Columns:
    return {
        "frame": ("%d", _numbers(rows, "frame") + 1),
        "face_id": ("%d", _numbers(rows, "face") - 1),
        "timestamp": ("%.3f", _numbers(rows, "time")),
        "confidence": ("%.2f", success),
        "success": ("%d", success),
    }


def _gaze(rows: pd.DataFrame) -> Columns:
    """Its x runs to the picture's right, y down and z away from the camera. Both eyes get the one direction."""
    if "gaze_yaw" not in rows:
        return {}
    yaw, pitch = (np.radians(_numbers(rows, name)) for name in ("gaze_yaw", "gaze_pitch"))
    ray = {"x": -np.sin(yaw), "y": -np.cos(yaw) * np.sin(pitch), "z": -np.cos(yaw) * np.cos(pitch)}
    rays = {f"gaze_{eye}_{axis}": ("%.6f", values) for eye in (0, 1) for axis, values in ray.items()}
    return rays | {f"gaze_angle_{axis}": ("%.3f", np.arctan2(ray[axis], -ray["z"])) for axis in "xy"}


def _pose(rows: pd.DataFrame) -> Columns:
    """OpenFace splits a rotation in the same order as seqfer, but counts a lowered head as positive."""
    angles = {"x": -_numbers(rows, "pitch"), "y": _numbers(rows, "yaw"), "z": _numbers(rows, "roll")}
    place = {f"pose_T{axis}": ("%.1f", np.full(len(rows), np.nan)) for axis in angles}
    return place | {f"pose_R{axis}": ("%.3f", np.radians(values)) for axis, values in angles.items()}


def _points(rows: pd.DataFrame, result: ResultData) -> Columns:
    points, faces, frames = np.full((len(rows), 68, 2), np.nan), _numbers(rows, "face"), rows["frame"].to_numpy()
    for face in set(faces.tolist()) & set(result.landmarks):
        marks = result.landmarks[face]
        # OpenFace counts from the centre of the first pixel, and seqfer from its corner.
        points[faces == face] = marks.points[np.searchsorted(marks.frames, frames[faces == face])] - 0.5
    return {f"{axis}_{point}": ("%.1f", points[:, point, at]) for at, axis in enumerate("xy") for point in range(68)}


def _units(rows: pd.DataFrame) -> Columns:
    degrees = {unit: _numbers(rows, f"au{unit:02}") for unit in _MARKED_UNITS}
    marks = {unit: np.where(np.isnan(each), np.nan, each >= PRESENT) for unit, each in degrees.items()}
    degrees[_BLINK], marks[_BLINK] = 1 - _numbers(rows, "eye_openness"), _numbers(rows, "blink")
    graded = {f"AU{unit:02}_r": ("%.2f", np.interp(degrees[unit], _DEGREES, _INTENSITIES)) for unit in _GRADED_UNITS}
    return graded | {f"AU{unit:02}_c": ("%.2f", marks[unit]) for unit in _MARKED_UNITS}
