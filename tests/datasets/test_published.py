"""FER2013, JAFFE and CREMA-D, each faked from the sample."""

import cv2
import numpy as np
import pytest
from making import write_video
from PIL import Image

from seqfer import SeqferError
from seqfer.face.pose import Poses
from seqfer.face.tracker import track_one_face
from seqfer.learning.datasets import tracking
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import frames_of, track_dataset
from seqfer.video.picture import Frame, Picture

USAGES = ("Training", "PublicTest", "PrivateTest")
VOTES = "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF\n"


@pytest.fixture(scope="module")
def greys(sample_pictures):
    """A sad face, a happy one, and a black square, as FER2013 has a few of."""
    faces = []
    for frame in (30, 300):
        track = track_one_face([Frame(0, 0, Picture.from_array(sample_pictures[frame]))])
        x, y, width, height = Poses.of(track).boxes[0].astype(int)
        crop = sample_pictures[frame][max(y - height // 4, 0) : y + height, x - width // 8 : x + width * 9 // 8]
        faces.append(cv2.resize(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (48, 48), interpolation=cv2.INTER_AREA))
    return [*faces, np.zeros((48, 48), np.uint8)]


def write_fer2013(file, greys, header="emotion,pixels,Usage", row="{0},{1},{2}"):
    rows = zip((4, 3, 6), (" ".join(map(str, grey.ravel())) for grey in greys), USAGES, strict=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join([header, *(row.format(*each) for each in rows)]) + "\n", encoding="utf-8")
    return file


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("fer2013/fer2013.csv", "emotion,pixels,Usage", "{0},{1},{2}"),
        ("icml_face_data.csv", "emotion, Usage, pixels", "{0},{2},{1}"),
        ("fer2013.csv", '\ufeff"Emotion";"Pixels";"Usage"\r', '{0};"{1}";{2}\r'),
    ],
)
def test_fer2013_by_its_file_or_its_folder(tmp_path, greys, name, header, row):
    file = write_fer2013(tmp_path / name, greys, header, row)
    dataset = read_dataset(file)
    assert dataset == read_dataset(tmp_path)
    assert dataset.same_faces_as == "FER+"
    found = [(each.label, each.split) for each in dataset.samples]
    assert found == [("sadness", "train"), ("happiness", "validation"), ("neutral", "test")]
    assert [each.person for each in dataset.samples] == [f"{file}, row {row}" for row in (2, 3, 4)]
    np.testing.assert_array_equal([next(iter(frames_of(each))).picture.planes[0] for each in dataset.samples], greys)


def test_fer2013_is_tracked_once_faces_or_not(tmp_path, greys, monkeypatch):
    first = track_dataset(read_dataset(write_fer2013(tmp_path / "a.csv", greys)))
    assert (len(first.clips), first.skipped) == (2, {"no face found": 1})
    assert not np.array_equal(*(track.crops for _, track in first.clips))
    monkeypatch.setattr(tracking, "_track", None)
    swapped = track_dataset(read_dataset(write_fer2013(tmp_path / "a.csv", greys[::-1])))
    np.testing.assert_array_equal(swapped.clips[1][1].points, first.clips[0][1].points)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("7,{1},{2}", "emotion"),
        ("{0},{1} 0,{2}", "pixels"),
        ("{0},999{1},{2}", "pixels"),
        ("{0}", "pixels"),
        ("{0},{1},Train", "Usage"),
    ],
)
def test_a_wrong_fer2013_row_is_named(tmp_path, greys, row, message):
    with pytest.raises(SeqferError, match=f"row 2: {message}"):
        read_dataset(write_fer2013(tmp_path / "fer2013.csv", greys, row=row))


def test_votes_beside_fer2013_are_ferplus(tmp_path, greys):
    table, votes = write_fer2013(tmp_path / "fer2013.csv", greys), tmp_path / "fer2013new.csv"
    rows = ["Training,a.png,0,0,0,1,0,0,0,9,0,0", "PublicTest,,0,0,0,0,0,0,0,0,0,10", "PrivateTest,b.png,9" + ",0" * 9]
    votes.write_text(VOTES + "\n".join(rows))
    found = [(each.label, each.split, each.pixels) for each in read_dataset(tmp_path).samples]
    assert found == [("contempt", "train", greys[0].tobytes()), ("neutral", "test", greys[2].tobytes())]
    assert (read_dataset(tmp_path).name, read_dataset(table).name) == ("FER+", "FER2013")
    for wrong in (rows[::-1], rows[:2]):
        votes.write_text(VOTES + "\n".join(wrong))
        with pytest.raises(SeqferError, match="use both"):
            read_dataset(tmp_path)
    (tmp_path / "FER2013Train").mkdir()
    (tmp_path / "FER2013Train/a.png").touch()
    assert [each.files[0].name for each in read_dataset(tmp_path).samples] == ["a.png"]


def test_jaffe_decodes_to_the_right_greys_with_any_palette(tmp_path, greys):
    (folder := tmp_path / "jaffedbase").mkdir()
    (folder / "README_FIRST.txt").touch()
    for number, code in enumerate(("AN", "DI", "FE", "HA", "NE", "SA", "SU")):
        palette = np.random.default_rng(number).permutation(256).astype(np.uint8)
        image = Image.fromarray(np.argsort(palette).astype(np.uint8)[greys[0]] if number else greys[0])
        if number:
            image.putpalette(palette.repeat(3).tobytes())
        image.save(folder / f"{'KA' if number < 6 else 'NA'}.{code}1.{number + 39}.tiff")
    dataset = read_dataset(tmp_path)
    labels = " ".join(each.label for each in dataset.samples)
    assert (dataset.name, labels) == ("JAFFE", "anger disgust fear happiness neutral sadness surprise")
    assert {each.subject for each in dataset.samples} == {"KA", "NA"}
    for sample in dataset.samples:
        np.testing.assert_array_equal(next(iter(frames_of(sample))).picture.planes[0], greys[0])


def test_jaffe_sorted_into_ones_own_classes_is_class_folders(tmp_path):
    for name in ("good/KA.HA1.29.tiff", "good/KA.SU1.36.tiff", "bad/KA.AN1.39.tiff", "bad/KA.SA1.33.tiff"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert {each.label for each in read_dataset(tmp_path).samples} == {"good", "bad"}


def test_crema_d_with_its_quirks(tmp_path, sample_pictures):
    clip = write_video(tmp_path / "clip.flv", sample_pictures[300:303]).read_bytes()
    stems = [f"1001_DFA_{code}_XX" for code in ("ANG", "DIS", "FEA", "HAP", "NEU")]
    for folder, suffix in (("VideoFlash", "flv"), ("AudioWAV", "wav"), ("AudioMP3", "mp3")):
        (tmp_path / "CREMA-D" / folder).mkdir(parents=True)
        for stem in (*stems, "1040_ITH_SAD_X", "1064_IEO_DIS_MD"):
            (tmp_path / "CREMA-D" / folder / f"{stem}.{suffix}").write_bytes(clip)
    dataset = read_dataset(tmp_path)
    assert dataset == read_dataset(tmp_path / "CREMA-D/VideoFlash")
    assert [each.label for each in dataset.samples] == ["anger", "disgust", "fear", "happiness", "neutral", "sadness"]
    assert [each.subject for each in dataset.samples] == ["1001"] * 5 + ["1040"]
    tracked = track_dataset(dataset)
    assert [len(track.times) for _, track in tracked.clips] == [3] * 6
    assert tracked.skipped == {"listed as faulty by its makers": 1}
    dataset.samples[0].files[0].write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(SeqferError, match="Git LFS"):
        read_dataset(tmp_path)
