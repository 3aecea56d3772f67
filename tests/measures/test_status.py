from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import write_video

import seqfer
from seqfer.face.geometry import mean_face
from seqfer.face.pose import Poses
from seqfer.face.track import Track
from seqfer.features.channels import Signal
from seqfer.measures.declaration import Observations, TrackBatch
from seqfer.measures.pictures import THUMBNAILS
from seqfer.measures.status import COVERED, CUT_OFF, OK, PICTURE, SMALL, TURNED, assess
from seqfer.measures.visibility import OCCLUSION, OUTPUTS, PART_BOXES, occlusion_net

SIZE = (640, 480)
SMILING = slice(276, 324, 2)
TEXTURE = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 250, (24, 24)), (0, 0), 1.5)


def analysed(pictures, rate=12):
    analysis = seqfer.Analysis()
    for number, picture in enumerate(pictures):
        analysis.add(picture, number / rate)
    return analysis.finish().timeline


def invented(count=40, *, hidden=-9.0, thumbnails=None, centre=(320, 240), scale=100, yaw=0, start=0, presence=20.0):
    """A face at ten keyframes a second, with the net's log-odds as given."""
    frames = start + np.arange(count)
    points = scale * mean_face() @ cv2.Rodrigues(np.array([0, np.radians(yaw), 0]))[0].T + (*centre, 0)
    track = Track.of_points(frames, frames / 10, np.tile(points, (count, 1, 1)))
    values = {
        OCCLUSION.name: np.broadcast_to(hidden, (count, len(OUTPUTS))),
        PART_BOXES.name: PART_BOXES.extract(TrackBatch(track, None)),
        THUMBNAILS.name: (printed(count) if thumbnails is None else thumbnails).reshape(count, -1),
    }
    poses = replace(Poses.of(track), presence=np.full(count, presence))
    return Observations(poses, {name: Signal(track.times, each) for name, each in values.items()})


def printed(count):
    return TEXTURE * np.linspace(1, 0.7, count)[:, None, None] + np.random.default_rng(1).normal(0, 1, (count, 24, 24))


def blinking(count, at=slice(20, 22)):
    thumbnails = printed(count)
    thumbnails[at, 5:8, 4:9] += 30
    return thumbnails


def quality(face):
    return assess({1: face}, SIZE)[1]


def pictures(faces, living=None):
    return {number for number, each in assess(faces, SIZE, living).items() if (each.status == PICTURE).all()}


@pytest.fixture(scope="module")
def paint(sample_result, sample_pictures):
    """The sample's smile, with whatever `draw` adds to each picture, given the face's points."""
    marks = sample_result.landmarks[1]

    def painted(draw):
        points = marks.points[np.searchsorted(marks.frames, np.arange(472)[SMILING])].astype(np.int32)
        return [draw(each.copy(), at) for each, at in zip(sample_pictures[SMILING], points, strict=True)]

    return painted


def test_the_samples_hand_is_covered_and_the_rest_is_ok(sample_result):
    timeline = sample_result.timeline
    assert (timeline.query("3 <= time <= 9").status == "covered").mean() > 0.9
    assert set(timeline.query("time < 2.2 or time > 10.2").status) == {"ok"}


@pytest.mark.parametrize("colour", [(150, 190, 220), (20, 20, 20), (190, 150, 135)])
def test_a_mask_that_is_there_throughout_is_covered(paint, colour):
    timeline = analysed(paint(lambda picture, at: cv2.fillPoly(picture, [at[[*range(2, 15), 29]]], colour)))
    assert set(timeline.status) == {"covered"}
    assert timeline.mouth.isna().all()


def test_sunglasses_empty_the_eyes_alone(paint):
    def sunglasses(picture, at):
        for eye in (at[36:42], at[42:48]):
            cv2.ellipse(picture, (eye.mean(axis=0).tolist(), (76, 50), 0), (15, 15, 15), -1)
        return picture

    timeline = analysed(paint(sunglasses))
    assert set(timeline.status) == {"ok"}
    assert timeline.eyes.isna().all()
    assert timeline.valence.notna().all()


@pytest.mark.parametrize(("height", "status"), [(200, "cut_off"), (300, "ok")])
def test_a_mouth_below_the_edge_is_cut_off_and_a_chin_is_not(sample_pictures, height, status):
    assert set(analysed([each[:height] for each in sample_pictures[SMILING]]).status) == {status}


def test_a_photo_on_the_wall_is_a_picture_only_beside_someone(sample_pictures, tmp_path):
    photo = cv2.resize(sample_pictures[30][:, 240:560], (160, 180), interpolation=cv2.INTER_AREA)
    scenes = [each.copy() for each in sample_pictures[300:400:2]]
    for scene in scenes:
        scene[40:220, 10:170] = photo
    timeline = seqfer.analyze(write_video(tmp_path / "wall.mp4", scenes, 12)).timeline
    assert set(timeline.query("x < 170").status) == {"picture"}
    assert set(timeline.query("x > 170").status) == {"ok"}
    assert set(analysed([scene[:, :200] for scene in scenes[:24]]).status) == {"ok"}


def test_the_dvd_covers_faces_are_pictures(data):
    timeline = seqfer.analyze(data / "talk" / "128059.mp4").timeline
    assert set(timeline.query("width < 70").status) == {"picture"}
    assert (timeline.query("width >= 70").status == "ok").mean() > 0.9


def test_one_blink_tells_a_quiet_listener_from_a_picture():
    assert pictures({1: invented(thumbnails=blinking(40)), 2: invented(thumbnails=blinking(40)), 3: invented()}) == {3}


def test_a_still_face_is_no_picture_unless_someone_is_there_at_the_time():
    assert pictures({1: invented(), 2: invented()}) == set()
    assert pictures({1: invented(thumbnails=blinking(40)), 2: invented(start=50)}) == set()


def test_a_glimpsed_face_is_a_picture_only_next_to_one():
    faces = {1: invented(thumbnails=blinking(40)), 2: invented(centre=(50, 50), scale=25)}
    faces |= {3: invented(3, centre=(100, 50), scale=25), 4: invented(3, centre=(550, 50), scale=25)}
    assert pictures(faces) == {2, 3}


@pytest.mark.parametrize(("count", "found"), [(40, set()), (80, {2})])
def test_a_noisy_face_must_keep_still_for_longer(count, found):
    noisy = printed(count) + np.random.default_rng(2).normal(0, 8, (count, 24, 24))
    assert pictures({1: invented(thumbnails=blinking(40)), 2: invented(count, thumbnails=noisy)}) == found


def test_distant_people_who_sit_still_are_no_pictures(data):
    assert "picture" not in set(seqfer.analyze(data / "clips" / "classroom.gif").timeline.status)


def test_a_hand_that_passes_over_a_picture_leaves_it_one():
    hidden = np.where((np.arange(40) > 14) & (np.arange(40) < 27), 9, -9)[:, None]
    assert pictures({1: invented(thumbnails=blinking(40)), 2: invented(thumbnails=blinking(40), hidden=hidden)}) == {2}


def test_a_stream_remembers_that_a_frozen_face_once_moved():
    living, speaker = set(), invented(thumbnails=blinking(40))
    assert pictures({2: speaker}, living) == set()
    assert pictures({1: speaker, 2: invented(), 3: invented()}, living) == {3}


@pytest.mark.parametrize(
    ("face", "status"), [({"scale": 17}, SMALL), ({"scale": 19}, OK), ({"yaw": 55}, TURNED), ({"yaw": 45}, OK)]
)
def test_small_and_turned_faces_have_no_readable_part(face, status):
    found = quality(invented(**face))
    assert set(found.status) == {status}
    assert set(found.readable.ravel()) == {status == OK}


@pytest.mark.parametrize(
    ("face", "status", "readable"),
    [
        ({"hidden": [9, -9, -9, 9]}, COVERED, [True, True, False]),
        ({"hidden": [9, -9, -2, -2]}, COVERED, [True, False, False]),
        ({"hidden": [-9, -2, 9, -9]}, OK, [True, False, True]),
        ({"presence": -3.0}, COVERED, [False, False, False]),
        ({"presence": -3.0, "yaw": 35}, TURNED, [False, False, False]),
        ({"centre": (320, 450)}, CUT_OFF, [True, True, False]),
        ({"centre": (320, 48)}, OK, [False, True, True]),
        ({"centre": (25, 240)}, CUT_OFF, [True, False, True]),
    ],
)
def test_only_the_hidden_parts_are_unreadable(face, status, readable):
    found = quality(invented(**face))
    assert set(found.status) == {status}
    assert (found.readable == readable).all()


@given(st.integers(0, 39))
def test_one_odd_keyframe_changes_nothing(odd):
    hidden = np.where(np.arange(40) == odd, 30.0, -9)[:, None]
    assert set(quality(invented(hidden=hidden)).status) == {OK}
    assert set(quality(invented(hidden=-hidden)).status) == {COVERED}


def test_a_faint_covering_counts_only_near_a_plain_one():
    status = quality(invented(80, hidden=np.r_[np.full(10, 9), np.full(70, -1)][:, None])).status
    assert (set(status[:28]), set(status[35:])) == ({COVERED}, {OK})


def test_the_shipped_net_has_seen_no_test_faces():
    seen = occlusion_net().trained_on
    assert seen["FairFace"] == seen["GENKI-4K"] == seen["FER+"] == ["train"]
    assert max(seen["RAVDESS"]) == "Actor_16"
