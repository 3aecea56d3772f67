"""Needs the extra `mediapipe`, which pins NumPy and OpenCV: run it in an environment of its own."""

import numpy as np
import pytest

from seqfer.face.tracker import track_one_face
from seqfer.measures.gaze import irises
from seqfer.video.picture import Frame, Picture

mediapipe = pytest.importorskip("mediapipe")

IRIS_CENTRES = 468, 473


def test_the_irises_match_the_packages_within_a_sixtieth_of_the_eye_distance(sample_pictures):
    errors = []
    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True) as mesh:
        for pixels in sample_pictures[160:380:5]:  # her eyes are open, and look to either side
            marks = mesh.process(pixels).multi_face_landmarks[0].landmark
            reference = np.array([(marks[index].x * 640, marks[index].y * 360) for index in IRIS_CENTRES])
            picture = Picture.from_array(pixels)
            (points,) = track_one_face([Frame(0, 0.0, picture)]).points
            distances = np.linalg.norm(irises(picture, points)[:, 0] - reference, axis=1)
            errors.append(distances.mean() / np.linalg.norm(points[36] - points[45]))
    print(f"{np.median(errors):.2%} of the eye distance")
    assert np.median(errors) < 1 / 60
