from collections import defaultdict
from itertools import combinations

import cv2
import numpy as np
import pytest

from seqfer.face.track import joined
from seqfer.face.tracker import Tracker
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame, Picture


@pytest.fixture(scope="session")
def follow():
    """RGB arrays to each id's whole track, checking on the way what the tracker promises of its pieces."""

    def run(arrays, rate=24, **options):
        tracker, pieces, previous = Tracker(**options), defaultdict(list), None
        with one_thread_each():
            for number, array in enumerate(arrays):
                if array is not previous:
                    picture, previous = Picture.from_array(np.ascontiguousarray(array)), array
                for face, piece in tracker.feed(Frame(number, number / rate, picture)):
                    assert number / rate - piece.times[0] < 0.1 + 1 / rate
                    pieces[face].append(piece)
        for face, piece in tracker.finish():
            pieces[face].append(piece)
        assert list(pieces) == list(range(1, len(pieces) + 1))
        assert all(len(each[0].key_times) for each in pieces.values())
        tracks = {face: joined(each) for face, each in pieces.items()}
        assert all((np.diff(track.frames) > 0).all() for track in tracks.values())
        noses = [dict(zip(track.frames, track.points[:, 30, :2], strict=True)) for track in tracks.values()]
        for first, second in combinations(noses, 2):  # no two rows of a frame are one face
            assert all(np.linalg.norm(first[frame] - second[frame]) > 10 for frame in first.keys() & second.keys())
        return tracks

    return run


@pytest.fixture(scope="session")
def room(sample_pictures):
    """The sample's background, at any size."""
    return lambda width, height: cv2.resize(sample_pictures[0][:, :240], (width, height))


@pytest.fixture(scope="session")
def head(sample_pictures):
    """The sample's smiling head as a square picture in which the face has a given width."""

    def scaled(face_width):
        side = round(360 * face_width / 218)
        return cv2.resize(sample_pictures[300][:, 250:610], (side, side), interpolation=cv2.INTER_AREA)

    return scaled
