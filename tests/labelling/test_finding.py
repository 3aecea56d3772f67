import io
import shutil

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from output.invented import invented, with_picture

import seqfer
from seqfer.labelling.answers import Face
from seqfer.labelling.cutting import cut
from seqfer.labelling.face_list import FaceList
from seqfer.labelling.stretches import Excerpt, stretches


def chosen(*pieces):
    """From a face at 10 frames a second. A piece is its seconds, and what it is: episode, neutral or away."""
    kinds = np.repeat([kind for _, kind in pieces], [round(10 * seconds) for seconds, _ in pieces])
    numbers = np.repeat(np.arange(len(pieces)), [round(10 * seconds) for seconds, _ in pieces])
    frames = np.arange(len(kinds))
    timeline = pd.DataFrame({"frame": frames, "time": frames / 10, "status": "ok", "x": frames + 0.5}).assign(
        y=0.0,
        width=50.0,
        height=50.0,
        face=np.where(kinds == "away", np.nan, 1),
        episode=np.where(kinds == "episode", numbers, np.nan),
    )
    episodes = timeline.groupby("episode")["time"].agg(start="min", apex="max", end="max").assign(face=1)
    return stretches("a.mp4", timeline, episodes), kinds


def test_episodes_and_a_sample_of_the_rest_have_the_same_lengths():
    found, _ = chosen((20.1, "neutral"), (2.1, "episode"), (40.1, "neutral"), (0.3, "episode"), (600, "episode"))
    spans = [(each.face.start, each.face.end) for each in found]
    assert spans == [(20.1, 22.1), (61.9, 62.9), (658.5, 662.5), (14.0, 16.0), (46.7, 47.7)]
    assert found[0].face.x == 201.5


@given(
    st.lists(st.tuples(st.sampled_from([0.7, 1.5, 9, 70]), st.sampled_from(["episode", "neutral", "away"])), min_size=1)
)
def test_every_stretch_is_short_and_shows_its_face_throughout(pieces):
    found, kinds = chosen(*pieces)
    assert len(found) >= max(sum(kind == "episode" for _, kind in pieces), (kinds != "away").any())
    for each in found:
        assert 0 < each.face.end - each.face.start <= 4.01
        assert "away" not in kinds[each.frames[0] : each.frames[-1] + 1]


def test_a_picture_on_the_wall_is_not_offered():
    result = with_picture(invented(), 2)
    found = stretches("a.mp4", result.timeline, result.episodes)
    assert found and all(each.face.x < 250 and not each.in_company for each in found)


def test_a_clip_holds_its_own_frames_whatever_the_codec(tmp_path):
    with av.open(tmp_path / "old.avi", "w") as container:
        stream = container.add_stream("mpeg4", 10, {"bf": "2"}, width=64, height=64)
        for number in range(30):
            pixels = np.zeros((64, 64, 3), np.uint8)
            pixels[:, : 2 * number] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    frames = np.arange(10, 21)
    stretch = Excerpt(Face("old.avi", 1, 2, 22, 22, 20, 20), frames, frames / 10, np.tile([22.0, 22, 20, 20], (11, 1)))
    [(_, clip)] = cut(tmp_path / "old.avi", [stretch])
    with av.open(io.BytesIO(clip)) as container:
        white = {frame.time: frame.to_ndarray(format="rgb24").mean() / 255 for frame in container.decode(video=0)}
    shown = [(time, (15 + 34 * share) / 2) for time, share in white.items()]  # the cut spans pixels 15 to 49
    assert np.allclose(shown, np.column_stack([frames / 10 - 1, frames]), atol=(0.001, 0.49))


def test_a_moved_study_keeps_its_faces_and_gains_those_of_a_group_photo(stored_study, sample_pictures, tmp_path):
    before = seqfer.label(stored_study, rater="anna").faces
    study = shutil.move(stored_study, tmp_path / "elsewhere")
    (study / "p02/café, left.jpg").rename(study / "p02/cafe\u0301, left.jpg")  # as macOS may
    cv2.imwrite(str(study / "pair.png"), np.hstack([sample_pictures[30], sample_pictures[300]])[..., ::-1])
    sitting = seqfer.label(study, rater="anna", warn=pytest.fail)
    assert [face for face in sitting.faces if face.path != "pair.png"] == before
    assert sorted((face.start, face.x > 640) for face in sitting.faces if face not in before) == [
        (None, False),
        (None, True),
    ]
    assert sitting.done == 4


def test_files_that_cannot_be_used_are_reported_and_skipped(stored_study, smiling_clip):
    (stored_study / "broken.mp4").write_text("no video")
    (stored_study / "link.mp4").symlink_to(smiling_clip)
    (stored_study / "=group.jpg").write_text("another photo")
    (stored_study / "p02/café, left.jpg").unlink()
    lines = []
    assert {face.path for face in seqfer.label(stored_study, rater="ben", warn=lines.append).faces} == {"p01/talk.mp4"}
    reasons = ("leads out of the study", "broken.mp4 is not a video", "changed after", "no longer in the folder")
    assert all(reason in line for reason, line in zip(reasons, lines, strict=True))


def test_the_rater_hears_of_faceless_files_and_of_answers_that_lost_their_face(stored_study):
    cv2.imwrite(str(stored_study / "wall.png"), np.zeros((64, 64), np.uint8))
    ratings = stored_study / "ratings-anna.csv"
    ratings.write_bytes(ratings.read_bytes().replace(b"-3.5", b"-4"))
    lines = []
    assert seqfer.label(stored_study, rater="anna", warn=lines.append).done == 3
    assert lines[0] == "files in which no face is found: 1, such as wall.png"
    assert "no listed face: 1, such as number 2." in lines[1]


def test_whoever_lists_a_file_first_decides_for_all(tmp_path):
    first, second = (Face("a.mp4", 0.0, end, 1.0, 1.0, 9.0, 9.0) for end in (1.0, 2.0))

    def overtaken():
        yield second, b"second"
        FaceList.of(tmp_path).add("a.mp4", 5, [(first, b"first")])

    FaceList.of(tmp_path).add("a.mp4", 5, overtaken())
    assert FaceList.of(tmp_path).faces() == [first]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"rater": " "}, "cannot name a rater"),
        ({"expressions": "a,A"}, "named twice"),
        ({"expressions": "a"}, "name 2 to 100"),
        ({"expressions": "a,b"}, "is being rated for neutral, happiness, confusion"),
    ],
)
def test_bad_options_are_refused(stored_study, options, why):
    with pytest.raises(seqfer.SeqferError, match=why):
        seqfer.label(stored_study, **{"rater": "ben"} | options)
    assert [path.name for path in stored_study.glob("*.csv")] == ["ratings-anna.csv"]


def test_a_folder_without_footage_is_left_untouched(tmp_path):
    with pytest.raises(seqfer.SeqferError, match="holds no photos or videos"):
        seqfer.label(tmp_path, rater="anna")
    assert not list(tmp_path.iterdir())
