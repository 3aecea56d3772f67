"""Face Mesh: 468 points in three dimensions for the face in a region."""

import math
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from seqfer.face.detector import MESH_MARGIN
from seqfer.support.errors import missing_extra, require_choice
from seqfer.support.litert import LiteModel, native_stderr_silenced
from seqfer.support.paths import shipped
from seqfer.video.picture import Picture, Region

_OUTER_EYE_CORNERS = (33, 263)
_MOST_PASSES = 6  # a fit that has not settled by then never does
_SETTLED_SHIFT = 0.06  # sides of the region: a smaller error in it does not move the points
_SETTLED_ROLL = 0.1  # radians, likewise


class Fit(NamedTuple):
    mesh: np.ndarray
    """(468, 3) in the picture's pixels."""
    presence: float
    """Face Mesh's log-odds of a face."""
    region: Region
    """Around the face."""


class Landmarker(Protocol):
    def __call__(self, picture: Picture, region: Region) -> tuple[np.ndarray, float]:
        """(468, 3) points in the picture's pixels, z away from the camera, and the log-odds of a face."""


class LiteRTMesh:
    _SIZE = 192

    def __init__(self) -> None:
        self._model = LiteModel(shipped("face_landmark.tflite").read_bytes())

    def __call__(self, picture: Picture, region: Region) -> tuple[np.ndarray, float]:
        image = picture.rgb(region, self._SIZE).astype(np.float32)
        image *= np.float32(1 / 255)
        points, presence = self._model(image)
        return _in_picture(points.reshape(-1, 3), region, self._SIZE), presence.item()


class MediaPipeMesh:
    """The same model through the `mediapipe` package, which finds the face in our region by itself.

    The package says only whether there is a face, so the presence is LiteRT's, as are the points where it finds none.
    """

    _SIZE = 384
    _ROOM = 1.3  # so that the package's own crop stays inside ours

    def __init__(self) -> None:
        with native_stderr_silenced():
            try:
                from mediapipe.python.solutions.face_mesh import FaceMesh
            except ImportError:
                raise missing_extra("The mediapipe landmarker", "mediapipe") from None
            self._mesh = FaceMesh(static_image_mode=True)
            self._mesh.process(np.zeros((8, 8, 3), np.uint8))  # its threads log until the first result

    def __call__(self, picture: Picture, region: Region) -> tuple[np.ndarray, float]:
        points, presence = load_landmarker("litert")(picture, region)
        region = region._replace(side=region.side * self._ROOM)
        with native_stderr_silenced():
            faces = self._mesh.process(picture.rgb(region, self._SIZE)).multi_face_landmarks
        if not faces:
            return points, presence
        points = np.array([(point.x, point.y, point.z) for point in faces[0].landmark])
        return _in_picture(points, region, 1), presence


@cache
def load_landmarker(name: str) -> Landmarker:
    require_choice("landmarker", name, ("litert", "mediapipe"))
    return LiteRTMesh() if name == "litert" else MediaPipeMesh()


def fit_mesh(landmarker: Landmarker, picture: Picture, region: Region) -> Fit:
    """The face in a region, refitted while the region was a poor guess."""
    fit = None
    for _ in range(_MOST_PASSES):
        mesh, presence = landmarker(picture, region)
        if presence < 0:  # these points are no guide to a better region
            return fit or Fit(mesh, presence, region)
        guess, region = region, region_around(mesh)
        fit = Fit(mesh, presence, region)
        shift = math.hypot(region.x - guess.x, region.y - guess.y, region.side - guess.side) / region.side
        if shift < _SETTLED_SHIFT and abs(math.remainder(region.angle - guess.angle, math.tau)) < _SETTLED_ROLL:
            break
    return Fit(mesh, presence, region)


def region_around(mesh: np.ndarray) -> Region:
    """The region that MediaPipe would use for this face in the next frame."""
    first, second = _OUTER_EYE_CORNERS
    across, down, _ = (mesh[second] - mesh[first]).tolist()
    x, y = mesh[:, 0], mesh[:, 1]
    left, right, top, bottom = float(x.min()), float(x.max()), float(y.min()), float(y.max())
    side = max(right - left, bottom - top) * MESH_MARGIN
    return Region((left + right) / 2, (top + bottom) / 2, side, math.atan2(down, across))


def _in_picture(points: np.ndarray, region: Region, size: int) -> np.ndarray:
    (a, b, x), (c, d, y) = region.to_picture(size).tolist()
    return points @ np.array([[a, c, 0], [b, d, 0], [0, 0, region.side / size]]) + (x, y, 0)
