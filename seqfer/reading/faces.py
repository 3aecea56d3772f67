"""Reads all the faces of one piece of footage, each against the neutral face that belongs to it."""

from collections.abc import Mapping, Sequence

import numpy as np

from seqfer.face.choice import chosen_face
from seqfer.features.neutral_face import NO_STRETCH_IN_A_PHOTO
from seqfer.measures.declaration import Quality
from seqfer.measures.status import OK, assess, people_spans
from seqfer.reading.reader import FaceReader, FaceReading
from seqfer.reading.recorder import Record
from seqfer.support.errors import SeqferError


def read_faces(
    reader: FaceReader,
    records: Mapping[int, Record],
    size: tuple[int, int],
    seconds: float,
    damaged: Sequence[tuple[float, float]] = (),
    neutral_of: int | str = "largest",
) -> dict[int, FaceReading]:
    """The footage has pictures of this width and height, and lasts `seconds`."""
    if reader.span and not seconds:
        raise SeqferError(NO_STRETCH_IN_A_PHOTO)
    if reader.span and not any(reader.span.holds(each.poses.times).any() for each in records.values()):
        raise SeqferError(f"no face is seen in the neutral stretch {reader.span}")
    qualities = assess(records, size)
    owner = _owner(neutral_of, records, qualities, size[0]) if reader.calibrated and records else None
    readings = {}
    for face, record in records.items():
        baseline = reader.calibrated if face == owner else None
        if stretch := reader.stretch_mean():
            stretch.add(record, np.ones(len(record.poses.times), bool), qualities[face].status == OK)
            baseline = stretch.baseline()
        readings[face] = reader.read(face, record, qualities[face], baseline, damaged, seconds)
    return readings


def _owner(choice: int | str, records: Mapping[int, Record], qualities: Mapping[int, Quality], width: int) -> int:
    """The face that the neutral file is of."""
    if (owner := chosen_face(choice, people_spans(records, qualities), width)) is None:
        found = ", ".join(map(str, records))
        raise SeqferError(f"the neutral file is for the face '{choice}', and there is none; found: {found}")
    return owner
