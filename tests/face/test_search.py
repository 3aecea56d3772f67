import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqfer.face.detector import Detector
from seqfer.face.pose import Poses


def pasted(scene, picture, x, y):
    scene = scene.copy()
    scene[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return scene


@settings(max_examples=8)
@given(x=st.integers(0, 1840), y=st.integers(0, 1000), before=st.integers(1, 30))
def test_a_face_of_40_pixels_in_1080p_is_found_within_a_second(follow, room, head, x, y, before):
    empty = room(1920, 1080)
    (track,) = follow([empty] * before + [pasted(empty, head(40), x, y)] * 11, rate=10).values()
    assert np.abs(track.points[-1, 30, :2] - (x + 33, y + 33)).max() < 20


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
def test_a_tight_crop_is_one_face(follow, sample_pictures, size, one_face):
    whole = follow([sample_pictures[300]])[1].points[0, :, :2]
    (x, y), side = whole.min(axis=0).astype(int) - (5, 10), 210
    crop = cv2.resize(sample_pictures[300][y : y + side, x : x + side], (size, size), interpolation=cv2.INTER_AREA)
    (track,) = follow([crop], one_face=one_face).values()
    assert np.abs(track.points[0, :, :2] * side / size + (x, y) - whole).mean() < 0.025 * side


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


def gallery(room, head, across, width, height):
    wide, high = width // across, height // across
    face = head(0.3125 * high)
    return np.tile(pasted(room(wide, high), face, (wide - len(face)) // 2, high // 4), (across, across, 1))


@pytest.mark.parametrize(("across", "size"), [(2, (1280, 720)), (5, (1280, 720)), (7, (1280, 720)), (7, (1920, 1080))])
def test_everyone_in_a_gallery_is_found_within_a_second_of_a_change_of_layout(follow, room, head, across, size):
    before, after = (cv2.resize(gallery(room, head, each, *size), size) for each in (3, across))
    tracks = follow([before] * 3 + [after] * 9, rate=8)
    assert sum(track.frames[-1] == 11 for track in tracks.values()) == across**2


def test_tight_crops_side_by_side_are_all_found(follow, room, sample_pictures):
    crop = cv2.resize(sample_pictures[300][100:350, 320:570], (140, 140), interpolation=cv2.INTER_AREA)
    assert len(follow([pasted(room(1280, 720), np.tile(crop, (5, 5, 1)), 290, 10)])) == 25


@pytest.mark.parametrize("place", [(20, 20), (1100, 620)])
def test_an_inset_is_found_within_a_second_beside_a_moving_speaker(follow, head, sample_pictures, place):
    scenes = [cv2.resize(picture, (1280, 720)) for picture in sample_pictures[252:330:3]]
    tracks = follow(scenes[:17] + [pasted(scene, head(46), *place) for scene in scenes[17:]], rate=8)
    assert len(tracks) == 2


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("one_face", [False, True])
def test_a_rotated_face_gives_the_upright_crops(follow, sample_pictures, quarters, one_face):
    upright = follow(sample_pictures[300:310])[1]
    (track,) = follow([np.rot90(each, -quarters) for each in sample_pictures[300:310]], one_face=one_face).values()
    extra_roll = Poses.of(track).angles[:, 2] - Poses.of(upright).angles[:, 2]
    assert np.abs(extra_roll % 360 - 90 * quarters).max() < 5
    assert np.abs(track.crops.astype(int) - upright.crops).mean() < 6


def test_a_camera_that_is_turned_over_keeps_the_person_and_reads_them_upright(follow, head):
    (track,) = follow([head(150)] * 6 + [head(150)[::-1, ::-1]] * 6).values()
    assert np.abs(Poses.of(track).angles[:, 2]) == pytest.approx([0] * 6 + [180] * 6, abs=12)


def test_someone_lying_beside_an_upright_person_is_found(follow, room, head):
    scene = pasted(pasted(room(640, 360), head(100), 20, 80), np.rot90(head(100)), 400, 150)
    rolls = [Poses.of(track).angles[0, 2] for track in follow([scene]).values()]
    assert rolls[0] - rolls[1] == pytest.approx(90, abs=10)


@pytest.mark.parametrize("hidden", ["mask", "sunglasses", "below the edge", "beside the edge"])
def test_a_partly_hidden_face_is_followed(follow, sample_pictures, hidden):
    scenes = [picture.copy() for picture in sample_pictures[300:330]]
    for scene, points in zip(scenes, follow(scenes)[1].points[:, :, :2].astype(np.int32), strict=True):
        if hidden == "mask":
            cv2.fillPoly(scene, [points[[*range(1, 16), 28]]], (150, 190, 225))
        for eye in (points[36:42], points[42:48]) if hidden == "sunglasses" else ():
            cv2.ellipse(scene, eye.mean(axis=0).astype(int).tolist(), (44, 32), 0, 0, 360, (12, 12, 15), -1)
    shown = {"below the edge": np.s_[:200], "beside the edge": np.s_[:, :455]}.get(hidden, np.s_[:])
    (track,) = follow([scene[shown] for scene in scenes]).values()
    assert len(track.frames) == 30


@given(
    words=st.sampled_from(["e.g.", "GOOD", "big", "2008", "Google"]), width=st.integers(100, 400), dark=st.booleans()
)
def test_stretched_letters_are_no_face(follow, words, width, dark):
    paper, ink = [(100, 20, 100), (240, 200, 220)][:: 1 if dark else -1]
    card = np.full((90, width, 3), paper, np.uint8)
    cv2.putText(card, f"{words} {words}", (5, 55), cv2.FONT_HERSHEY_SIMPLEX, 1.2, ink, 3, cv2.LINE_AA)
    assert follow([cv2.resize(card, (640, 360))]) == {}


def test_a_face_that_fades_in_is_found_while_something_else_moves(follow, room, head):
    empty = room(640, 360)
    scenes = [cv2.addWeighted(pasted(empty, head(70), 500, 200), n / 30, empty, 1 - n / 30, 0) for n in range(31)]
    for number, scene in enumerate(scenes):
        scene[10:50, 10:50] = 255 * (number % 2)
    assert len(follow(scenes, rate=2)) == 1
