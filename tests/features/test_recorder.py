import numpy as np

import seqfer
from seqfer.face.tracker import Tracker, track_one_face
from seqfer.features.net import AppearanceNet
from seqfer.reading.reader import FaceReader
from seqfer.reading.recorder import Recorder
from seqfer.reading.sampling import Piece
from seqfer.video.picture import Frame, Picture


def test_repeated_keyframes_are_measured_once_for_the_model_and_the_measures(sample_pictures, monkeypatch):
    pictures = [sample_pictures[300]] * 12 + sample_pictures[301:313]
    track = track_one_face(Frame(n, n / 24, Picture.from_array(picture)) for n, picture in enumerate(pictures))
    extractor = seqfer.load_model().video_extractor
    wanted, counts, maps = extractor(track).at(track.times), [], AppearanceNet.maps
    monkeypatch.setattr(AppearanceNet, "maps", lambda net, faces: counts.append((net, len(faces))) or maps(net, faces))
    assert np.allclose(
        FaceReader(None, None).record([Piece(track, {})]).features.at(track.times), wanted, rtol=0.01, atol=0.01
    )
    counts = [count for net, count in counts if net is extractor.net]
    assert counts == [len(np.unique(track.crops, axis=0))]
    assert counts[0] < len(track.key_times)


def test_a_long_track_is_joined_on_the_way_without_losing_or_repeating_a_frame(sample_pictures, monkeypatch):
    monkeypatch.setattr("seqfer.reading.recorder._PIECES_AT_ONCE", 2)
    monkeypatch.setattr("seqfer.reading.recorder._RECORDS_AT_ONCE", 2)
    tracker, recorder = Tracker(), Recorder(FaceReader(None, None).record)
    frames = [Frame(n, n / 24, Picture.from_array(picture)) for n, picture in enumerate(sample_pictures[300:340])]
    for _, piece in [piece for frame in frames for piece in tracker.feed(frame)] + tracker.finish():
        recorder.add(Piece(piece, {}))
    assert recorder.finish().poses.frames.tolist() == list(range(40))
