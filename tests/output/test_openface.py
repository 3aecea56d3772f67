from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from seqfer.export.openface import write
from seqfer.face.geometry import fit_head, mean_face


@pytest.fixture
def exported(sample_result, tmp_path):
    def export(**columns):
        write(replace(sample_result, timeline=sample_result.timeline.assign(**columns)), tmp_path / "openface.csv")
        return pd.read_csv(tmp_path / "openface.csv")

    return export


def test_rows_and_points_are_counted_as_openface_counts_them(exported, sample_result):
    table, marks = exported(), sample_result.landmarks[1]
    assert list(table.columns[:6]) == ["frame", "face_id", "timestamp", "confidence", "success", "pose_Tx"]
    assert table.select_dtypes("number").shape == table.shape
    assert table["frame"].tolist() == list(range(1, 473))
    assert set(table["face_id"]) == {0}
    assert table["y_30"][marks.frames].to_numpy() == pytest.approx(marks.points[:, 30, 1] - 0.5, abs=0.051)


def test_units_run_from_0_to_5_and_are_present_from_1(exported):
    table = exported(status="ok", au12=np.resize([0, 0.25, 0.5, 1, np.nan], 472))[:5]
    np.testing.assert_equal(table["AU12_r"].to_numpy(), [0, 0.5, 1, 5, np.nan])
    np.testing.assert_equal(table["AU12_c"].to_numpy(), [0, 0, 1, 1, np.nan])
    assert table["AU14_r"].isna().all()


def test_a_frame_without_a_face_fails_with_zeros(exported):
    table = exported(status="no_face", face=np.nan, yaw=np.nan, au12=np.nan)
    assert not table[["success", "confidence", "face_id", "pose_Ry", "x_0", "AU12_r"]].to_numpy().any()


def test_the_angles_give_back_the_heads_rotation_and_the_gaze_along_it(exported):
    rotation = Rotation.from_euler("XYZ", [0.3, -0.5, 0.2]).as_matrix()  # OpenFace's R = Rx Ry Rz
    ((yaw, pitch, roll),) = fit_head(mean_face()[None] @ rotation.T).angles()
    row = exported(yaw=yaw, pitch=pitch, roll=roll, gaze_yaw=yaw, gaze_pitch=pitch).iloc[0]
    assert row[["pose_Rx", "pose_Ry", "pose_Rz"]].tolist() == [0.3, -0.5, 0.2]
    assert row[["gaze_0_x", "gaze_0_y", "gaze_0_z"]].tolist() == pytest.approx(-rotation[:, 2], abs=1e-5)
    assert row["gaze_angle_x"] > 0, "to the picture's right"
    assert row["gaze_angle_y"] == 0.3, "down"
