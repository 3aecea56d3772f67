import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from seqfer.face.geometry import mean_face
from seqfer.face.pose import Poses
from seqfer.face.track import Track
from seqfer.measures.head import DIRECTIONS, directions

NOSE = 30


def posed(angles):
    """The mean face at each yaw, pitch and roll."""
    turns = Rotation.from_euler("XYZ", np.array(angles)[:, [1, 0, 2]] * [-1, 1, 1], degrees=True).as_matrix()
    points, times = 100 * mean_face() @ turns.transpose(0, 2, 1), np.arange(len(angles)) / 10
    presence = np.full(len(times), 25.0)
    return Track(np.arange(len(times)), times, points, times, np.empty(0), presence, np.empty(0))


@given(st.tuples(*[st.floats(-60, 60)] * 3))
def test_angles_are_recovered(angles):
    assert Poses.of(posed([angles])).angles[0] == pytest.approx(angles, abs=1e-6)


@pytest.mark.parametrize(
    ("angles", "nose_moves", "direction"),
    [
        ((30, 0, 0), (-1, 0), "left"),
        ((-30, 0, 0), (1, 0), "right"),
        ((0, 25, 0), (0, -1), "up"),
        ((0, -25, 0), (0, 1), "down"),
    ],
)
def test_directions_are_those_of_the_nose_in_the_picture(angles, nose_moves, direction):
    track = posed([(0, 0, 0), angles])
    assert (track.points[1, NOSE, :2] - track.points[0, NOSE, :2]) @ nose_moves > 5
    assert [DIRECTIONS[index] for index in directions(Poses.of(track).angles)] == ["straight", direction]


def test_roll_is_clockwise_and_a_mirror_negates_yaw(follow, sample_pictures):
    picture = sample_pictures[150]
    clockwise = cv2.warpAffine(picture, cv2.getRotationMatrix2D((430, 190), -20, 1), (640, 360))
    plain, rolled, mirrored = (Poses.of(follow([each])[1]).angles[0] for each in (picture, clockwise, picture[:, ::-1]))
    assert rolled - plain == pytest.approx([0, 0, 20], abs=5)
    assert plain[0] > 5  # her head, though not her gaze, is turned to the picture's left
    assert mirrored == pytest.approx(plain * [-1, 1, -1], abs=4)


def test_angles_are_within_4_degrees_on_aflw2000(follow, data):
    table = pd.read_csv(data / "aflw2000" / "pose.csv", index_col=0).query("abs(yaw_deg) <= 45")[::3]
    files = {file.name: file for file in (data / "aflw2000").rglob("*.jpg")}
    errors = [
        Poses.of(tracks[1]).angles[0] - truth.to_numpy()
        for name, truth in table[["yaw_deg", "pitch_deg", "roll_deg"]].iterrows()
        if (tracks := follow([cv2.imread(str(files[name]), cv2.IMREAD_COLOR_RGB)], one_face=True))
    ]
    assert len(errors) > 0.97 * len(table)
    assert np.abs(errors).mean() < 4
