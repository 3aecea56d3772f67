import numpy as np
import pytest
from PIL import Image

from seqfer import SeqferError
from seqfer.learning.datasets.ckplus import read_landmarks
from seqfer.learning.datasets.layouts import read_dataset


def lay_out(root, files):
    for name, text in (files if isinstance(files, dict) else dict.fromkeys(files, "x")).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture
def ckplus(tmp_path):
    (tmp_path / "Emotion/S010/003").mkdir(parents=True)
    return lay_out(
        tmp_path,
        {
            "cohn-kanade-images/S005/001/S005_001_00000001.png": "",
            "cohn-kanade-images/S005/001/S005_001_00000016.jpg": "",
            "cohn-kanade-images/S005/001/.DS_Store": "",
            "cohn-kanade-images/S005/001/._S005_001_00000001.png": "",
            "cohn-kanade-images/S005/.DS_Store": "",
            "cohn-kanade-images/S010/002/S010_002_00000001.png": "",
            "cohn-kanade-images/S010/003/S010_003_00000001.png": "",
            "Emotion/S005/001/S005_001_00000016_emotion.txt": "   3.0000000e+00\n",
            "FACS/S005/001/S005_001_00000016_facs.txt": "   9.0000000e+00   0.0000000e+00\n",
            **{f"Landmarks/S005/001/S005_001_000000{frame}_landmarks.txt": "" for frame in ("01", "16", "17")},
        },
    )


def test_ckplus_with_its_quirks(ckplus):
    dataset = read_dataset(ckplus)
    (sample,) = dataset.samples
    assert (sample.label, sample.subject, sample.times) == ("disgust", "S005", (0, 0.5))
    assert dataset.skipped == {"no label": 2}
    assert len(read_dataset(ckplus, "landmarks").samples[0].files) == 3


@pytest.mark.parametrize("text", ["", "9", "2.5", "happy", "3 4"])
def test_a_wrong_ckplus_label_names_its_file(ckplus, text):
    lay_out(ckplus, {"Emotion/S005/001/S005_001_00000016_emotion.txt": text})
    with pytest.raises(SeqferError, match=r"S005_001_00000016_emotion\.txt"):
        read_dataset(ckplus)


@pytest.mark.parametrize("text", ["   1.5000000e+00   2.0000000e+00\n" * 68, "\ufeff" + "1.5\t2\r\n\r\n" * 68])
def test_landmark_files_however_saved(tmp_path, text):
    (tmp_path / "points.txt").write_text(text, encoding="utf-8")
    np.testing.assert_array_equal(read_landmarks(tmp_path / "points.txt"), [[1.5, 2]] * 68)


def test_a_ravdess_take_counts_once(tmp_path):
    takes = ["Actor_01/01-01-03-01-01-01-01", "Actor_01/02-01-03-01-01-01-01", "Actor_02/02-01-02-01-01-01-02"]
    dataset = read_dataset(lay_out(tmp_path, [f"{take}.mp4" for take in takes]))
    assert [(each.subject, each.label) for each in dataset.samples] == [("Actor_01", "happiness"), ("Actor_02", "calm")]
    assert dataset.skipped == {"the same take again": 1}


def test_ferplus_leaves_out_what_is_no_face(tmp_path):
    votes = """Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF
Training,a.png,1,0,9,0,0,0,0,0,0,0
Training,a.png,1,0,9,0,0,0,0,0,0,0
Training,,0,0,0,0,0,0,0,0,0,10
PrivateTest,b.png,0,0,0,0,0,0,0,6,4,0
PrivateTest,c.png,3,0,0,0,0,0,0,0,7,0
"""
    lay_out(tmp_path, ["FER2013Train/a.png", "FER2013Test/b.png", "FER2013Test/c.png"])
    dataset = read_dataset(lay_out(tmp_path, {"fer2013new.csv": votes}))
    assert [(each.label, each.split) for each in dataset.samples] == [("surprise", "train"), ("contempt", "test")]
    assert dataset.skipped == {"a repeated name": 1, "no image": 1, "voted unknown or not a face": 1}


def test_class_folders_with_videos_frames_and_people(tmp_path):
    files = [
        "Neutral/a.MP4",
        "困惑/take/10.png",
        "困惑/take/2.png",
        "困惑/anna/b.mov",
        "困惑/notes.txt",
        "困惑/.DS_Store",
    ]
    dataset = read_dataset(lay_out(tmp_path, files))
    found = [(each.label, each.subject, [file.name for file in each.files]) for each in dataset.samples]
    assert found == [("neutral", None, ["a.MP4"]), ("困惑", "anna", ["b.mov"]), ("困惑", None, ["2.png", "10.png"])]
    assert dataset.skipped == {"not a video or an image": 1}


def summary(root):
    return [(each.label, each.subject, len(each.files)) for each in read_dataset(root).samples]


def test_ckplus_with_each_archive_in_its_own_folder_below_a_parent(tmp_path):
    lay_out(
        tmp_path / "downloads/CK+",
        {
            "extended-cohn-kanade-images/cohn-kanade-images/S005/001/S005_001_00000001.png": "",
            "Landmarks/Landmarks/S005/001/S005_001_00000001_landmarks.txt": "",
            "Emotion_labels/Emotion/S005/001/S005_001_00000001_emotion.txt": "5",
        },
    )
    assert summary(tmp_path / "downloads/CK+") == summary(tmp_path) == [("happiness", "S005", 1)]
    assert read_dataset(tmp_path, "landmarks").samples[0].files[0].suffix == ".txt"


def test_ferplus_as_its_repository_lays_it_out(tmp_path):
    votes = "Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF\na.png,9" + ",0" * 9
    lay_out(tmp_path, {"FERPlus/fer2013new.csv": votes, "FERPlus/data/FER2013Train/a.png": ""})
    assert summary(tmp_path) == [("neutral", None, 1)]


def test_a_ravdess_archive_is_told_from_its_clips_sorted_into_classes(tmp_path):
    clips = [f"Actor_01/01-01-0{emotion}-01-01-01-01.mp4" for emotion in range(1, 9)]
    assert (
        read_dataset(lay_out(tmp_path / "a", [f"RAVDESS/Video_Speech_Actor_01/{c}" for c in clips])).name == "RAVDESS"
    )
    lay_out(tmp_path / "b", [f"good/{clips[2]}", f"bad/{clips[3]}"])
    assert summary(tmp_path / "b") == [("bad", "Actor_01", 1), ("good", "Actor_01", 1)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a/Landmarks/S005/001/S005_001_1.txt", "b/fer2013new.csv"], "several data sets"),
        (["S005/001/S005_001_1.png", "S010/001/S010_001_1.png"], "one part of CK"),
        (["FER2013Train/a.png", "FER2013Test/b.png"], "has no fer2013new.csv"),
        (["train/up/1.png", "test/up/1.png"], "splits, not classes"),
        (["anna/happy/1.mp4", "ben/sad/1.mp4"], "class first"),
        (["anna/happy/1.mp4", "anna/confused/1.mp4", "ben/happy/1.mp4"], "class first"),
    ],
)
def test_folders_that_are_no_classes_are_not_trained_as_classes(tmp_path, files, message):
    with pytest.raises(SeqferError, match=message):
        read_dataset(lay_out(tmp_path, files))


def test_one_person_however_spelled_and_however_deep(tmp_path):
    lay_out(tmp_path, ["a/Zo\u00eb/1.mp4", "b/zoe\u0308/monday/1.mp4"])
    (tmp_path / "a/Zo\u00eb/up").symlink_to(tmp_path)
    assert summary(tmp_path) == [("a", "Zo\u00eb", 1), ("b", "Zo\u00eb", 1)]


def test_a_persons_photos_are_stills_and_numbered_frames_are_a_clip(tmp_path):
    photos = ["a/anna/1.jpg", "a/anna/2.jpg", "a/web/cat.jpg", "a/web/hat.jpg"]
    takes = [f"{label}/take-1/{frame}.png" for label in "ab" for frame in (1, 2)]
    lay_out(tmp_path, [*photos, *takes, *(f"b/anna/{frame}.png" for frame in range(12))])
    assert summary(tmp_path) == [
        *[("a", "anna", 1)] * 2,
        ("a", None, 2),
        *[("a", None, 1)] * 2,
        ("b", "anna", 12),
        ("b", None, 2),
    ]


def test_a_take_is_no_person_but_a_number_may_be(tmp_path):
    lay_out(tmp_path, ["a/07/1.mp4", "a/take-1/1.mp4", "b/Session 2/anna/1.mp4"])
    assert summary(tmp_path) == [("a", "07", 1), ("a", None, 1), ("b", None, 1)]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (["p01/interview.mp4", "p02/bored/1.mp4"], "a folder for each person"),
        (["a/train/1.jpg", "b/test/1.jpg"], "splits inside its classes"),
    ],
)
def test_people_and_splits_are_not_learned_as_classes_or_subjects(tmp_path, files, why):
    with pytest.raises(SeqferError, match=why):
        read_dataset(lay_out(tmp_path, files))


def test_a_number_that_only_orders_the_classes_is_dropped(tmp_path):
    folders = ["0.straight", "0", "1.5x", "2. Neutral", "3."]
    lay_out(tmp_path, [f"{folder}/{photo}.jpg" for folder in folders for photo in ("001", "002")])
    labels = ["straight", "0", "1.5x", "neutral", "3."]
    assert sorted(summary(tmp_path)) == sorted([(label, None, 1) for label in labels] * 2)


def test_two_folders_do_not_become_one_class_unnoticed(tmp_path):
    with pytest.raises(SeqferError, match="would both be the class 'up'"):
        read_dataset(lay_out(tmp_path, ["0.up/a.jpg", "1.Up/b.jpg", "2.down/c.jpg"]))


@pytest.mark.parametrize("folder", ["", "downloads/RAVDESS/"])
def test_ravdess_with_all_its_files_in_one_folder(folder, tmp_path):
    takes = [f"01-0{emotion}-01-01-01-0{actor}" for emotion in range(1, 9) for actor in (1, 2)]
    dataset = read_dataset(lay_out(tmp_path, [f"{folder}0{kind}-{take}.mp4" for kind in (1, 2) for take in takes]))
    assert (dataset.name, len(dataset.samples)) == ("RAVDESS", 16)
    assert {each.subject for each in dataset.samples} == {"Actor_01", "Actor_02"}


def test_ravdess_clips_sorted_loosely_into_two_classes_stay_classes(tmp_path):
    lay_out(tmp_path, [f"{'other' if code < 8 else 'wow'}/01-01-0{code}-01-01-01-01.mp4" for code in range(1, 9)])
    assert [label for label, _, _ in summary(tmp_path)] == ["other"] * 7 + ["wow"]


@pytest.mark.parametrize("folder", ["anna", "holiday"])
@pytest.mark.parametrize(
    ("names", "samples"),
    [
        ([f"IMG_{1007 + 7 * n}.jpg" for n in range(12)], 12),
        ([f"IMG_{1007 + n}.JPG" for n in range(12)], 12),
        ([f"IMG_E{1007 + n}.JPG" for n in range(12)], 12),
        ([f"IMG-20240101-WA{n:04}.jpg" for n in range(12)], 12),
        ([f"img_{1007 + 7 * n}.jpg" for n in range(12)], 12),
        ([f"DSC0{1007 + n}.JPG" for n in range(12)], 12),
        ([f"PXL_202401{10 + n}_10{10 + n}33123.jpg" for n in range(12)], 12),
        ([f"{n**3}.jpg" for n in range(12)], 12),
        ([f"{n}.heic" for n in range(12)], 12),
        ([f"img_{n:05}.jpg" for n in range(250, 262)], 1),
        ([f"img_{5 * n:05}.jpg" for n in range(12)], 1),
        ([f"frame{300 + 5 * n}.png" for n in range(12)], 1),
        ([f"{n}.png" for n in range(15) if n not in (3, 8, 9)], 1),
        ([f"{round(n / 30, 3):g}.png" for n in range(12)], 1),
        ([f"S1.{n}.png" for n in range(1, 13)], 1),
    ],
)
def test_photos_are_told_from_frames_by_their_names(names, samples, folder, tmp_path):
    lay_out(tmp_path, ["b/anna/1.mp4", *(f"a/{folder}/{name}" for name in names)])
    found = [[file.name for file in each.files] for each in read_dataset(tmp_path).samples if each.label == "a"]
    assert found == ([names] if samples == 1 else [[name] for name in names])


def test_renamed_photos_are_told_from_frames_by_their_camera(tmp_path):
    lay_out(tmp_path, ["a/anna/notes.txt", "b/anna/1.mp4"])
    exif = Image.Exif()
    exif[0x010F] = "Canon"
    for number in range(12):
        Image.new("L", (8, 8)).save(tmp_path / f"a/anna/{number}.jpg", exif=exif)
    assert summary(tmp_path) == [("a", "anna", 1)] * 12 + [("b", "anna", 1)]
