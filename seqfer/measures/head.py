"""The head's angles, and the direction that they amount to in the picture."""

import numpy as np

from seqfer.measures.declaration import Column, FrameMeasure, MeasureInput

DIRECTIONS = ("straight", "up", "down", "left", "right")
_SIDEWAYS = 20.0  # degrees of yaw
_UP = 7.0  # degrees of pitch
_DOWN = -17.0  # further from 0 than `up`, since people hold their heads about 5 degrees below upright
_ANGLES = {"yaw": "Head yaw", "pitch": "Head pitch", "roll": "Head roll"}


def directions(angles: np.ndarray) -> np.ndarray:
    """(n, 3) yaw, pitch and roll to (n,) indices into DIRECTIONS."""
    yaw, pitch, _ = angles.T
    # The limit that is passed by most names the direction.
    excess = [np.zeros(len(yaw)), pitch - _UP, _DOWN - pitch, 2 * (yaw - _SIDEWAYS), 2 * (-yaw - _SIDEWAYS)]
    return np.argmax(excess, axis=0)


def _compute(face: MeasureInput) -> dict[str, np.ndarray]:
    return dict(zip(_ANGLES, face.poses.angles.T, strict=True)) | {"head": directions(face.poses.angles)}


MEASURE = FrameMeasure(
    order=10,
    columns=(
        *(Column(name, label, decimals=1, scale=(-60, 60)) for name, label in _ANGLES.items()),
        Column("head", "Head direction", "state", DIRECTIONS),
    ),
    compute=_compute,
)
