import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.face.flow import Flow
from seqfer.face.geometry import crop_region, fit_head
from seqfer.video.picture import Picture


def shifted(picture, x, y):
    return cv2.warpAffine(picture, np.array([[1.0, 0, x], [0, 1, y]]), (640, 360), borderMode=cv2.BORDER_REPLICATE)


def flow_from(follow, picture):
    points = follow([picture], one_face=True)[1].points[0]
    region = crop_region(points)
    return Flow(Picture.from_array(picture), region._replace(side=1.25 * region.side), points), points[:, :2]


@given(x=st.floats(-12, 12), y=st.floats(-12, 12))
def test_flow_recovers_a_shift(follow, sample_pictures, x, y):
    flow, points = flow_from(follow, sample_pictures[300])
    moved = flow.advance(Picture.from_array(shifted(sample_pictures[300], x, y)))
    assert np.abs(np.median(moved - points, axis=0) - (x, y)).max() < 0.3


def test_flow_does_not_run_across_a_cut(follow, sample_pictures):
    flow, _ = flow_from(follow, sample_pictures[30])
    assert flow.advance(Picture.from_array(sample_pictures[300])) is None


def test_frames_between_keyframes_follow_motion_that_the_keyframes_miss(follow, sample_pictures):
    shifts = [0, 6, -6] * 4 + [0]
    track = follow([shifted(sample_pictures[300], x, 0) for x in shifts])[1]
    assert np.allclose(track.key_times, track.times[::3])
    x = track.points[:, :, 0].mean(axis=1)
    assert np.abs(x - x[0] - shifts).max() < 1.5


def test_flow_is_steadier_than_the_mesh_and_stays_near_it(follow, sample_pictures):
    flowed = follow(sample_pictures[260:330])[1]
    meshed = follow(sample_pictures[260:330], keyframe_seconds=0)[1]

    def jitter(points):
        return np.abs(np.diff(fit_head(points).remove_from(points)[..., :2], 2, axis=0)).mean()

    assert len(meshed.key_times) == 70 > 2.5 * len(flowed.key_times)
    assert jitter(flowed.points) < 0.6 * jitter(meshed.points)
    distances = np.linalg.norm((flowed.points - meshed.points)[..., :2], axis=2)
    assert distances.mean() < 0.012 * fit_head(meshed.points).scale.mean()


def test_a_crowd_is_followed_in_every_frame_up_to_a_cut(follow, head, room):
    crowd = cv2.copyMakeBorder(np.tile(head(60), (3, 4, 1)), 30, 33, 100, 144, cv2.BORDER_REPLICATE)
    tracks = follow([shifted(crowd, x / 2, 0) for x in range(14)] + [room(640, 360)] * 4, rate=30)
    assert len(tracks) == 12
    for track in tracks.values():
        assert track.frames.tolist() == list(range(14))
        assert np.abs((track.points - track.points[0])[:, :, 0].mean(axis=1) - np.arange(14) / 2).max() < 0.7


def test_a_noisy_camera_is_not_taken_for_cuts(follow, head):
    face, rng = head(70), np.random.default_rng(0)
    noisy = [(face + rng.normal(0, 8, (*face.shape[:2], 1))).clip(0, 255).astype(np.uint8) for _ in range(30)]
    (track,) = follow(noisy).values()
    assert len(track.frames) == 30
    assert len(track.key_times) <= 12


def test_a_face_that_only_shifts_is_seldom_fitted_and_still_followed(follow, sample_pictures):
    track = follow([shifted(sample_pictures[300], -x, 0) for x in range(25)])[1]
    assert np.allclose(track.key_times, track.times[::3])
    assert 3 <= len(np.unique(track.crops, axis=0)) <= 4
    assert np.abs(track.points[:, :, 0] - track.points[0, :, 0] + np.arange(25)[:, None]).mean() < 1


@pytest.mark.parametrize("part", [slice(36, 48), slice(48, 68)], ids=["eyes", "mouth"])
@pytest.mark.parametrize("dark", [False, True])
def test_a_part_that_moves_is_fitted_at_the_next_keyframe(follow, sample_pictures, part, dark):
    still = sample_pictures[300] // 4 if dark else sample_pictures[300]
    if dark:  # before a bright wall, whose contrast must not hide the face's
        still[:, :335] = still[:, 555:] = 255
    x, y, width, height = cv2.boundingRect(follow([still])[1].points[0, part, :2].copy())
    moved = still.copy()
    moved[y - 8 : y + height + 8, x : x + width] = still[y - 13 : y + height + 3, x : x + width]
    crops = follow([still] * 5 + [moved] * 2)[1].crops
    assert [(each == crops[0]).all() for each in crops] == [True, True, False]
