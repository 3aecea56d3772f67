"""Reads many photos at once. Each is read by itself, but their faces go through the networks together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqfer.face.tracker import Tracker
from seqfer.features.channels import Signal
from seqfer.features.extractor import Features
from seqfer.reading.reader import FaceReader
from seqfer.reading.recorder import Record
from seqfer.reading.sampling import Piece
from seqfer.video.picture import Frame, Picture


class Found(NamedTuple):
    size: tuple[int, int]
    """The photo's width and height."""
    faces: dict[int, Piece]


def find_faces(reader: FaceReader, landmarker: str, picture: Picture) -> Found:
    frame, sampler = Frame(0, 0.0, picture), reader.sampler
    sampler.forget()
    sampler.keep(frame)
    faces = {face: sampler(track) for face, track in Tracker(landmarker).feed(frame)}
    return Found((picture.width, picture.height), faces)


def record_photos(reader: FaceReader, photos: Sequence[Found]) -> list[dict[int, Record]]:
    records = _records(reader, [piece for photo in photos for piece in photo.faces.values()])
    return [{face: next(records) for face in photo.faces} for photo in photos]


def _records(reader: FaceReader, pieces: list[Piece]) -> Iterator[Record]:
    """No signal of a frame depends on its neighbours, so the faces can be recorded as the frames of one."""
    times = np.arange(len(pieces), dtype=float)[:, None]
    in_a_row = [
        piece._replace(track=replace(piece.track, times=time, key_times=time))
        for piece, time in zip(pieces, times, strict=True)
    ]
    together, start = reader.record(in_a_row, skip_repeats=False), times[0]
    for index in range(len(pieces)):
        row = slice(index, index + 1)
        poses = replace(together.poses, **{name: values[row] for name, values in vars(together.poses).items()})
        signals, features = (
            {name: Signal(start, signal.values[row]) for name, signal in each.items()}
            for each in (together.signals, together.features.signals)
        )
        yield Record(replace(poses, times=start), signals, Features(features), together.points[row])
