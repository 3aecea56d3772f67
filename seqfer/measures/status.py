"""Whether a face can be trusted in each frame, and if not, why."""

from collections.abc import Mapping

import numpy as np

from seqfer.face.pose import Poses
from seqfer.measures.declaration import FACE_PARTS, Observations, Quality, RawSignal

STATUSES = ("ok", "no_face", "small", "turned", "covered", "cut_off", "picture")
OK, NO_FACE, SMALL, TURNED, COVERED, CUT_OFF, PICTURE = range(len(STATUSES))
STATUS_SIGNALS: tuple[RawSignal, ...] = ()

_SMALLEST_EYE_DISTANCE = 18.0  # pixels between the outer corners: a face about 27 wide
_MOST_YAW, _MOST_PITCH = 50.0, 40.0
# Face Mesh is less sure of a covered face: in log-odds, than of any face, or than of this one at its best.
_LEAST_PRESENCE, _MOST_PRESENCE_LOST = 4.0, 12.5
# It is also less sure of a turned face or a small one: so much for each degree or pixel past these.
_LOST_PER_UNIT, _EASY_YAW, _EASY_PITCH, _EASY_EYE_DISTANCE = 0.35, 20.0, 15.0, 32.0


def assess(faces: Mapping[int, Observations], size: tuple[int, int]) -> dict[int, Quality]:
    """For all the faces of a video whose pictures have this width and height."""
    statuses = {number: status_of(face.poses) for number, face in faces.items()}
    return {number: Quality(each, np.tile((each == OK)[:, None], len(FACE_PARTS))) for number, each in statuses.items()}


def people_spans(faces: Mapping[int, Observations], qualities: Mapping[int, Quality]) -> dict[int, np.ndarray]:
    """What `chosen_face` takes, for the faces that are not pictures."""
    return {key: face.poses.boxes[:, ::2] for key, face in faces.items() if (qualities[key].status != PICTURE).any()}


def status_of(poses: Poses) -> np.ndarray:
    """(n,) indices into STATUSES."""
    known = ~np.isnan(poses.presence)
    keyed = np.pad(poses.presence[known], 1, mode="edge")
    keyed = np.median([keyed[:-2], keyed[1:-1], keyed[2:]], axis=0)  # one odd keyframe is no hand
    presence = np.interp(poses.times, poses.times[known], keyed)
    yaw, pitch, _ = np.abs(poses.angles.T)
    hardships = [yaw - _EASY_YAW, pitch - _EASY_PITCH, _EASY_EYE_DISTANCE - poses.eye_distances]
    excused = _LOST_PER_UNIT * np.maximum(hardships, 0).sum(axis=0)
    doubts = [
        poses.eye_distances < _SMALLEST_EYE_DISTANCE,
        (yaw > _MOST_YAW) | (pitch > _MOST_PITCH),
        presence + excused < max(_LEAST_PRESENCE, np.percentile(presence, 90) - _MOST_PRESENCE_LOST),
    ]
    return np.select(doubts, [SMALL, TURNED, COVERED], OK)
