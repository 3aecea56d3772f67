"""What the tracker knows of one face."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from seqfer.face.geometry import CROP_SIZE, MESH_POINTS, MIRRORED

Arrays = TypeVar("Arrays", bound=Any)

_LONGEST_BRIDGED_SECONDS = 0.5  # an expression seldom comes and goes in less


@dataclass(frozen=True)
class Track:
    """One face over n frames, k of them keyframes. Where the face was not seen, frames are left out."""

    frames: np.ndarray
    """(n,) frame numbers."""
    times: np.ndarray
    """(n,) seconds."""
    points: np.ndarray
    """(n, 68, 3) in the picture's pixels."""
    key_times: np.ndarray
    """(k,) seconds."""
    crops: np.ndarray
    """(k, 64, 64) grey: the aligned face."""
    presence: np.ndarray
    """(k,) Face Mesh's log-odds that this is a face."""
    meshes: np.ndarray
    """(k, 468, 2) all of Face Mesh's points, from 0 to 255 in their bounding square."""

    @classmethod
    def of_points(cls, frames: np.ndarray, times: np.ndarray, points: np.ndarray) -> "Track":
        """Without a keyframe."""
        crops = np.empty((0, CROP_SIZE, CROP_SIZE), np.uint8)
        return cls(frames, times, points, np.empty(0), crops, np.empty(0), np.empty((0, MESH_POINTS, 2), np.uint8))

    def with_keyframes(self, kept: np.ndarray) -> "Track":
        """All the frames, but only these keyframes."""
        keyed = ("key_times", "crops", "presence", "meshes")
        return replace(self, **{name: getattr(self, name)[kept] for name in keyed})

    def mirrored(self) -> "Track":
        """All but the meshes, whose points' partners are not known."""
        points = self.points[:, MIRRORED] * np.array([-1, 1, 1], np.float32)
        return replace(self, points=points, crops=self.crops[:, :, ::-1])


def tracklet_starts(frames: np.ndarray, times: np.ndarray, damaged: Sequence[tuple[float, float]] = ()) -> np.ndarray:
    """The indices of the frames that show a face again after more than a moment without it.

    Frames lost within the `damaged` seconds have no numbers, but are as missing as those without the face.
    """
    missing, middles = np.diff(frames) > 1, (times[:-1] + times[1:]) / 2
    for start, end in damaged:
        missing |= (start < middles) & (middles < end)
    return np.flatnonzero(missing & (np.diff(times) > _LONGEST_BRIDGED_SECONDS)) + 1


def joined(pieces: Sequence[Arrays]) -> Arrays:
    """Dataclasses of arrays, such as pieces of a track, end to end."""
    names = [field.name for field in fields(pieces[0])]
    return type(pieces[0])(*(np.concatenate([getattr(piece, name) for piece in pieces]) for name in names))
