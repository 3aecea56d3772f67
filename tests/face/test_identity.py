import cv2
import numpy as np
import pytest

from seqfer.video.reader import Video


@pytest.fixture(scope="module")
def posers(data):
    """The first and last frame of each sequence of three people in CK+, who share one background."""
    people = []
    for subject in sorted((data / "ckplus" / "cohn-kanade-images").glob("S*"))[2:8:2]:
        sequences = [sorted(folder.glob("S*")) for folder in sorted(subject.glob("0*"))]
        files = [file for frames in sequences if frames for file in (frames[0], frames[-1])]
        people.append([cv2.resize(cv2.imread(str(file))[:420], (548, 360)) for file in files])
    return [[cv2.copyMakeBorder(each, 0, 0, 92, 0, cv2.BORDER_REPLICATE) for each in own] for own in people]


def ids_by_frame(tracks):
    return {int(frame): face for face, track in tracks.items() for frame in track.frames}


@pytest.mark.parametrize(("step", "grey"), [(1, False), (8, False), (3, True)])
def test_the_sample_is_one_face_through_the_hand_and_the_smile(follow, sample_pictures, step, grey):
    pictures = [picture[..., 1] if grey else picture for picture in sample_pictures[:280:step]]
    (track,) = follow(pictures, rate=24 / step).values()
    assert len(track.frames) >= 0.97 * len(pictures)


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(
    ("gains", "lift", "frames"),
    [((0.6, 0.5, 0.4), 0, 20), ((0.2, 0.15, 0.1), 0, 20), (1.8, 60, 2), (3, 100, 12), (1, 255, 2)],
    ids=["lamp", "dark", "flash", "glare", "white-out"],
)
def test_a_change_of_light_keeps_the_id(follow, sample_pictures, gains, lift, frames, grey):
    pictures, rng = sample_pictures[300:335], np.random.default_rng(0)
    for number in range(10, 10 + frames):
        lit = pictures[number] * np.array(gains, np.float32) + lift + rng.normal(0, 2, (360, 640, 1))
        pictures[number] = lit.clip(0, 255).astype(np.uint8)
    (track,) = follow([picture[..., 1] if grey else picture for picture in pictures]).values()
    assert len(track.frames) >= 35 - frames * (lift > 0) - 3


@pytest.mark.parametrize(("step", "rate", "loops"), [(3, 8, 2), (43, 0.56, 1), (43, 10, 1), (24, 1, 1)])
def test_the_sample_is_one_face_in_a_loop_and_in_a_few_frames(follow, sample_pictures, step, rate, loops):
    pictures = sample_pictures[::step] * loops
    (track,) = follow(pictures, rate=rate).values()
    assert len(track.frames) >= 0.8 * len(pictures)


def test_someone_who_returns_to_their_tile_after_long_is_the_same_person(follow, room, head, sample_pictures):
    sad = cv2.resize(sample_pictures[30][:, 250:610], (175, 175), interpolation=cv2.INTER_AREA)
    other, dim = head(106)[:, ::-1], (head(106) * 0.9).astype(np.uint8)
    shots = [np.hstack([other, tile]) for tile in (sad, room(175, 175), dim)]
    tracks = follow([shots[0]] * 8 + [shots[1]] * 80 + [shots[2]] * 8, rate=8)
    assert [track.frames[-1] for track in tracks.values()] == [95, 95]


def test_someone_hidden_for_seconds_comes_back_elsewhere_with_another_expression(follow, room, sample_pictures):
    later = [np.roll(picture, -250, axis=1) for picture in sample_pictures[300:320]]
    (track,) = follow(sample_pictures[24:55] + [room(640, 360)] * 72 + later).values()
    assert track.frames[-1] == 122


def test_people_who_look_the_same_keep_their_places(follow, room, head):
    both, nobody = np.hstack([head(106), head(106)]), room(350, 175)
    tracks = follow([both] * 5 + [nobody] * 24 + [both] * 15)
    assert [set(track.points[:, 30, 0] // 175) for track in tracks.values()] == [{0}, {1}]


def test_speakers_get_their_own_ids_and_get_them_again(follow, posers, sample_pictures):
    first, second, third = posers
    shots = [first[0], second[0], sample_pictures[30], third[0], first[-1], sample_pictures[300], second[-1]]
    tracks = follow([shot for shot in shots for _ in range(14)])
    ids = ids_by_frame(tracks)
    seen = [{ids[frame] for frame in range(start, start + 14) if frame in ids} for start in range(0, 98, 14)]
    assert seen == [{1}, {2}, {3}, {4}, {1}, {3}, {2}]
    # Nothing of the next speaker's shape is blended into the frames before a cut.
    assert np.abs(tracks[1].points[13] - tracks[1].points[9])[:, :2].mean() < 0.5


@pytest.mark.parametrize("sequence", ["S011/001", "S014/001", "S035/001", "S050/002"])
def test_the_last_of_two_frames_keeps_its_row_and_id_in_surprise(follow, data, sequence):
    files = sorted((data / "ckplus" / "cohn-kanade-images" / sequence).glob("S*"))
    (track,) = follow([cv2.imread(str(file)) for file in (files[0], files[-1])], rate=2).values()
    assert len(track.frames) == 2


def test_ids_stay_with_people_who_cross(follow, posers, room):
    behind, in_front = (cv2.resize(own[0][:, 250:510], (116, 160)) for own in posers[:2])
    scenes = [room(640, 240) for _ in range(80)]
    for number, scene in enumerate(scenes):
        scene[30:190, 96 + 4 * number :][:, :116], scene[40:200, 416 - 4 * number :][:, :116] = behind, in_front
    tracks = follow(scenes)
    assert len(tracks) == 2
    for track, speed in zip(tracks.values(), (4, -4), strict=True):
        assert (track.frames[0], track.frames[-1]) == (0, 79)
        assert np.ptp(track.points[:, 30, 0] - speed * track.frames) < 20


def test_an_actors_joined_clips_keep_one_id_and_the_next_actor_gets_another(follow, data):
    first, second = (
        [
            frame.picture.whole(224, 224)
            for file in sorted((data / "ravdess" / actor).glob("*.mp4"))[::15]
            for frame in Video(file)
        ]
        for actor in ("Actor_01", "Actor_03")
    )
    ids = ids_by_frame(follow(first + second, rate=3))
    assert len(ids) >= len(first + second) - 2
    assert all(face == 1 + (frame >= len(first)) for frame, face in ids.items())


@pytest.mark.parametrize("grey", [False, True])
def test_strangers_before_one_plain_wall_get_their_own_ids(follow, data, grey):
    clips = [min((data / "ravdess" / f"Actor_0{actor}").glob("*.mp4")) for actor in (1, 2, 3, 4, 1)]
    faces = [next(iter(Video(clip))).picture.whole(224, 224) for clip in clips]
    shots = [np.pad(face, [(48, 48), (96, 96), (0, 0)], constant_values=250) for face in faces]
    ids = ids_by_frame(follow([shot[..., 1] if grey else shot for shot in shots for _ in range(24)]))
    assert [ids[frame] for frame in range(23, 120, 24)] == [1, 2, 3, 4, 1]
