import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqfer.face.detector import Detector
from seqfer.face.pose import Poses
from seqfer.face.search import DetectionScheduler, plain_faces
from seqfer.measures.status import OK, status_of
from seqfer.video.picture import Frame, Picture


def pasted(scene, picture, x, y):
    scene = scene.copy()
    scene[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return scene


@settings(max_examples=8)
@given(x=st.integers(0, 1840), y=st.integers(0, 1000), before=st.integers(1, 30))
def test_a_face_of_40_pixels_in_1080p_is_found_within_3_seconds(follow, room, head, x, y, before):
    empty = room(1920, 1080)
    (track,) = follow([empty] * before + [pasted(empty, head(40), x, y)] * 31, rate=10).values()
    assert np.abs(track.points[-1, 30, :2] - (x + 33, y + 33)).max() < 20
    assert (status_of(Poses.of(track)) == OK).all()


@pytest.mark.parametrize("before", [1, 7, 12])
def test_a_second_face_is_noticed_within_half_a_second(follow, room, head, before):
    one = pasted(room(640, 360), head(100), 20, 80)
    tracks = follow([one] * before + [pasted(one, head(70), 420, 100)] * 13)
    assert len(tracks) == 2
    assert tracks[2].frames[0] - before <= 12


def test_a_still_gets_every_face_large_and_small(follow, room, head):
    scene = room(1920, 1080)
    for width, x, y in (40, 10, 10), (300, 200, 300), (45, 930, 500), (90, 1200, 100), (40, 1830, 990):
        scene = pasted(scene, head(width), x, y)
    widths = [Poses.of(track).boxes[0, 2] for track in follow([scene]).values()]
    assert widths == pytest.approx([40, 300, 45, 90, 40], rel=0.15)


@pytest.mark.parametrize("size", [48, 96, 224, 500, 1500])
@pytest.mark.parametrize("one_face", [False, True])
def test_a_tight_crop_is_one_trusted_face(follow, sample_pictures, size, one_face):
    whole = follow([sample_pictures[300]])[1].points[0, :, :2]
    (x, y), side = whole.min(axis=0).astype(int) - (5, 10), 210
    crop = cv2.resize(sample_pictures[300][y : y + side, x : x + side], (size, size), interpolation=cv2.INTER_AREA)
    (track,) = follow([crop], one_face=one_face).values()
    assert np.abs(track.points[0, :, :2] * side / size + (x, y) - whole).mean() < 0.025 * side
    assert status_of(Poses.of(track)) == [OK]


@pytest.mark.parametrize("size", [(1, 1), (48, 48), (300, 300), (640, 360), (2000, 16)])
def test_an_empty_room_gives_no_face(follow, room, size):
    assert follow([room(*size)] * 3) == {}


def test_a_face_is_let_go_when_only_hair_is_left(follow, sample_pictures):
    face = sample_pictures[300]
    hair = face.copy()
    hair[30:, 335:555] = np.tile(face[:330, 550:594], (1, 5, 1))
    turning = [cv2.addWeighted(face, 1 - share, hair, share, 0) for share in np.linspace(0, 1, 24)]
    (track,) = follow(turning + [hair] * 24).values()
    assert track.frames[-1] < 27


def test_an_unchanged_picture_is_not_searched_again(follow, room, monkeypatch):
    views, detect = [], Detector.__call__
    monkeypatch.setattr(Detector, "__call__", lambda *arguments: views.append(arguments[2]) or detect(*arguments))
    follow([room(1920, 1080)])
    once = len(views)
    follow([room(1920, 1080)] * 100)
    assert len(views) == 2 * once > 0


@settings(max_examples=12)
@given(x=st.integers(0, 520), y=st.integers(0, 240), upright=st.booleans())
def test_searching_the_changed_part_finds_what_the_whole_search_does(room, head, x, y, upright):
    empty, (x, y) = (room(360, 640), (y, x)) if upright else (room(640, 360), (x, y))
    scene, detect = Picture.from_array(pasted(empty, head(70), x, y)), DetectionScheduler()
    detect(Frame(0, 0.0, Picture.from_array(empty)))
    (found,), (wanted,) = detect(Frame(1, 0.5, scene)).whole, plain_faces(scene)
    assert found[:2] == pytest.approx(wanted[:2], abs=0.1 * wanted.side)
    assert found.side == pytest.approx(wanted.side, rel=0.2)  # only a first guess, which Face Mesh refits


def test_a_face_that_fades_in_is_found_while_something_else_moves(follow, room, head):
    empty = room(640, 360)
    scenes = [cv2.addWeighted(pasted(empty, head(70), 500, 200), n / 30, empty, 1 - n / 30, 0) for n in range(31)]
    for number, scene in enumerate(scenes):
        scene[10:50, 10:50] = 255 * (number % 2)
    assert len(follow(scenes, rate=2)) == 1
