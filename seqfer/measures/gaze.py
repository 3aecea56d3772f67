"""Where the eyes point, from MediaPipe's iris model and the head's pose."""

import math
from functools import cache

import numpy as np

from seqfer.face.geometry import fit_head
from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput, RawSignal
from seqfer.measures.patches import EYE_CORNERS
from seqfer.support.litert import LiteModel
from seqfer.support.paths import shipped
from seqfer.video.picture import Picture, Region

_SIZE = 64  # pixels a side, as the model takes them
_MARGIN = 2.3  # its view in eye widths, as in MediaPipe's own graph
_CORNERS = [0, 8]  # among the model's points round the eye
# In eye distances from between an eye's corners, across and down the face. These two make GENKI's training photos,
# whose people mostly look at the camera, read 0 at every turn of the head.
_RESTING_IRIS = np.array([0, -0.016])
_PIVOT_DEPTHS = np.array([0.058, 0.017])  # less for up and down, where the corners follow the iris
_IRIS_AHEAD = 0.05  # of the corners: about 4.5 mm, which is assumed and sets the size of the angles
_LEAST_OPENNESS = 0.55  # the lids hide more of the iris than the model can make up
_ANGLES = {"gaze_yaw": "Gaze yaw", "gaze_pitch": "Gaze pitch"}


@cache
def _model() -> LiteModel:
    return LiteModel(shipped("iris_landmark.tflite").read_bytes())


def irises(picture: Picture, points: np.ndarray) -> np.ndarray:
    """(2 eyes, 2, 2) in the picture's pixels: the iris's centre, and the middle of the eye's corners."""
    found = []
    for side, corners in zip((1, -1), EYE_CORNERS, strict=True):  # the model knows the eye on the picture's left
        first, second = points[list(corners[::side])]
        (x, y, _), (across, down, _) = (first + second) / 2, second - first
        region = Region(x, y, _MARGIN * math.hypot(across, down), math.atan2(down, across))
        contour, iris = _model()(picture.rgb(region, _SIZE)[:, ::side] / np.float32(255))
        places = np.array([iris[:2], contour.reshape(-1, 3)[_CORNERS, :2].mean(axis=0)])
        places[:, 0] = _SIZE / 2 + side * (places[:, 0] - _SIZE / 2)
        found.append(np.column_stack([places, [1, 1]]) @ region.to_picture(_SIZE).T)
    return np.array(found)


def _angles(picture: Picture, points: np.ndarray) -> np.ndarray:
    (rotation,), (scale,), _ = fit_head(points[None])
    iris, middle = irises(picture, points).mean(axis=0)
    across, down = rotation[:2, 0] / np.linalg.norm(rotation[:2, 0])
    upright = np.array([[across, down], [-down, across]])
    from_pivot = upright @ (iris - middle) / scale - _RESTING_IRIS - _PIVOT_DEPTHS * (upright @ rotation[:2, 2])
    x, y = upright.T @ (from_pivot / (_PIVOT_DEPTHS + _IRIS_AHEAD))
    return np.degrees([math.asin(np.clip(-x, -1, 1)), math.atan2(-y, math.sqrt(max(1 - x * x - y * y, 0)))])


_GAZE = RawSignal("gaze", lambda batch: batch.samples["gaze"].astype(np.float16), on_keyframes=True, sample=_angles)


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    times, gaze = face.poses.times, face.signals[_GAZE.name]
    seen = face.computed["eye_openness"] >= _LEAST_OPENNESS
    kept = seen[np.searchsorted(times, gaze.times)]
    if not kept.any():
        return dict.fromkeys(_ANGLES, np.full(len(times), np.nan))
    angles = (np.interp(times, gaze.times[kept], each) for each in gaze.values[kept].T)
    return {name: np.where(seen, each, np.nan) for name, each in zip(_ANGLES, angles, strict=True)}


MEASURE = FrameMeasure(
    order=80,
    columns=tuple(Column(name, label, decimals=1, scale=(-60, 60), needs=("eyes",)) for name, label in _ANGLES.items()),
    compute=_compute,
    signals=(_GAZE,),
    option="gaze",
)
