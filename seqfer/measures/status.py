"""Whether a face can be trusted in each frame, and if not, why."""

from collections.abc import Mapping

import numpy as np

from seqfer.face.track import Track
from seqfer.features.channels import Signal
from seqfer.measures.declaration import FACE_PARTS, Observations, Quality, RawSignal, TrackBatch
from seqfer.measures.pictures import THUMBNAILS, Sight, pictures_among
from seqfer.measures.visibility import OCCLUSION, PART_BOXES, occluded, shares_outside
from seqfer.model.model import default_net

STATUSES = ("ok", "no_face", "small", "turned", "covered", "cut_off", "picture")
OK, NO_FACE, SMALL, TURNED, COVERED, CUT_OFF, PICTURE = range(len(STATUSES))
STATUS_SIGNALS: tuple[RawSignal, ...] = (OCCLUSION, PART_BOXES, THUMBNAILS)

_SMALLEST_EYE_DISTANCE = 18.0  # pixels between the outer corners: a face about 27 wide
_MOST_YAW = 50.0  # degrees, at which the far eye goes behind the nose
_MOST_PITCH = 40.0  # degrees, at which the brows or the nose begin to hide what is below them
_MOST_OUTSIDE = 0.35  # of a part's width or height: a tight crop may still clip a corner or the lower lip
_LEAST_PRESENCE = 0.0  # log-odds from Face Mesh, below which only the detectors vouch for a face: its points are rough
_UNSURE_PRESENCE = 4.0  # log-odds, below which the mesh makes too little of a turn
_UNSURE_YAW = 30.0  # degrees, which may then be a profile


def assess(
    faces: Mapping[int, Observations], size: tuple[int, int], living: set[int] | None = None
) -> dict[int, Quality]:
    """For all the faces of a video whose pictures have this width and height.

    A stream passes the same `living` each time. It gathers the faces that were seen to change, which are then no
    pictures however long they freeze.
    """
    qualities = {number: _quality(face, size) for number, face in faces.items()}
    if len(faces) > 1 or living is not None:
        sights = {
            number: Sight(~np.isin(each.status, (COVERED, CUT_OFF)), bool((each.status == SMALL).all()))
            for number, each in qualities.items()
        }
        for number in pictures_among(faces, sights, set() if living is None else living):
            qualities[number].status[:], qualities[number].readable[:] = PICTURE, False
    return qualities


def track_status(track: Track, size: tuple[int, int]) -> np.ndarray:
    """(n,) indices into STATUSES, for a lone face's track that holds a keyframe."""
    batch = TrackBatch(track, default_net())
    signals = {
        each.name: Signal(track.key_times if each.on_keyframes else track.times, each.extract(batch))
        for each in (OCCLUSION, PART_BOXES)
    }
    return _quality(Observations(batch.poses, signals), size).status


def people_spans(faces: Mapping[int, Observations], qualities: Mapping[int, Quality]) -> dict[int, np.ndarray]:
    """What `chosen_face` takes, for the faces that are not pictures."""
    return {key: face.poses.boxes[:, ::2] for key, face in faces.items() if (qualities[key].status != PICTURE).any()}


def _quality(face: Observations, size: tuple[int, int]) -> Quality:
    hidden, outside = occluded(face), shares_outside(face, size)
    covered, cut = hidden[:, 0], outside[:, [FACE_PARTS.index("eyes"), FACE_PARTS.index("mouth")]].max(axis=1)
    yaw, pitch, _ = np.abs(face.poses.angles.T)
    keyed = ~np.isnan(face.poses.presence)
    presence = np.interp(face.poses.times, face.poses.times[keyed], face.poses.presence[keyed])
    rough = presence < _LEAST_PRESENCE
    doubts = {
        SMALL: face.poses.eye_distances < _SMALLEST_EYE_DISTANCE,
        TURNED: (yaw > _MOST_YAW) | (pitch > _MOST_PITCH) | ((presence < _UNSURE_PRESENCE) & (yaw > _UNSURE_YAW)),
        CUT_OFF: (cut > _MOST_OUTSIDE) | ((covered | rough) & (cut > 0)),  # the edge is then what hides it
        COVERED: covered | rough,
    }
    status = np.select([*doubts.values()], [*doubts], OK)
    unreadable = hidden[:, 1:] | (outside > _MOST_OUTSIDE) | (doubts[SMALL] | doubts[TURNED] | rough)[:, None]
    return Quality(status, ~unreadable)
