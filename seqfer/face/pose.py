"""Where each face is and which way it points."""

from dataclasses import dataclass, replace

import numpy as np

from seqfer.face.geometry import fit_head
from seqfer.face.track import Track

BOX = ("x", "y", "width", "height")


@dataclass(frozen=True)
class Poses:
    """One face in n frames."""

    frames: np.ndarray
    times: np.ndarray
    boxes: np.ndarray
    """(n, 4) x, y, width and height of the 68 points."""
    angles: np.ndarray
    """(n, 3) yaw, pitch and roll in degrees."""
    eye_distances: np.ndarray
    presence: np.ndarray
    """(n,) Face Mesh's log-odds of a face on keyframes, and NaN between them."""

    @classmethod
    def of(cls, track: Track) -> "Poses":
        head = fit_head(track.points)
        corner = track.points[:, :, :2].min(axis=1)
        boxes = np.hstack([corner, track.points[:, :, :2].max(axis=1) - corner])
        return cls(track.frames, track.times, boxes, head.angles(), head.scale, _presence(track))

    def with_keyframes_of(self, track: Track) -> "Poses":
        """For a track with the same frames and other keyframes."""
        return replace(self, presence=_presence(track))


def _presence(track: Track) -> np.ndarray:
    presence = np.full(len(track.times), np.nan)
    presence[np.searchsorted(track.times, track.key_times)] = track.presence
    return presence
