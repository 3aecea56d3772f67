import datetime
import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from making import write_video
from PIL import Image

import seqfer
from seqfer import SeqferError
from seqfer.face.tracker import track_one_face
from seqfer.learning.datasets import tracking
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.support.sheets.writing import write_csv
from seqfer.video.reader import Video

BOX = ["x", "y", "width", "height"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sample_pictures):
    """`day/one.mp4` is sad for a second and then happy for one, at 10 frames a second."""
    folder = tmp_path_factory.mktemp("labelled")
    write_video(folder / "day/one.mp4", sample_pictures[24:44:2] + sample_pictures[280:300:2], rate=10)
    Image.fromarray(sample_pictures[300]).save(folder / "-photo.jpg")
    return folder


def read(folder, text, name="labels.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return read_dataset(folder / name)


def test_a_table_as_people_type_it(folder):
    dataset = read(
        folder,
        "My study\nPath;Label;Subject;Start;End;Notes\n"
        "day\\one.mp4;Puzzled;Anna;0;0,5;first\n"
        "./day/one.mp4;puzzled;ANNA;0:01;1,125;\n"
        "day/../day/one.mp4;Neutral;;1,5;;\n"
        "-photo.jpg;neutral;;0;0;\n"
        "-photo.jpg;neutral;;;;\n",
    )
    assert [(each.label, each.subject, each.stretch) for each in dataset.samples] == [
        ("Puzzled", "Anna", (0, 0.5)),
        ("Puzzled", "Anna", (1, 1.125)),
        ("neutral", "Anna", (1.5, math.inf)),
        ("neutral", None, None),
    ]
    assert dataset.samples[1].name == f"{folder / 'day/one.mp4'}, 1 s to 1.125 s"
    assert dataset.skipped == {"a repeated row": 1}


def test_rows_of_one_video_are_one_person_with_many_names(folder):
    samples = read(folder, "path\tlabel\tstart\nday/one.mp4\ta\t1\n./day/../day/one.mp4\tb\t0\n", "labels.tsv").samples
    assert (len({each.person for each in samples}), len({each.name for each in samples})) == (1, 2)


def test_a_workbook(folder):
    book = openpyxl.Workbook()
    book.active.append(["path", "label", "participant", "start", "end"])
    book.active.append(["day/one.mp4", 1, 7, 0.5, datetime.time(0, 0, 2)])
    book.save(folder / "labels.xlsx")
    (sample,) = read_dataset(folder / "labels.xlsx").samples
    assert (sample.label, sample.subject, sample.stretch) == ("1", "7", (0.5, 2))


def test_merged_labels_come_back_as_they_were_written(folder):
    rows = [
        ["-photo.jpg", "=wry", "@anna", -3.5, 2, 90, 80, "frontal", "Corners up", 0.75, 0.25],
        ["day/one.mp4", "calm", None, None, None, None, None, None, None, 0, 0],
    ]
    columns = ["path", "label", "subject", *BOX, "head", "mouth", "soft_=wry", "Soft Calm"]
    write_csv(pd.DataFrame(rows, columns=columns), folder / "labels.csv")
    wry, calm = read_dataset(folder / "labels.csv").samples
    assert (wry.files[0].name, wry.label, wry.subject, wry.box) == ("-photo.jpg", "=wry", "@anna", (-3.5, 2, 90, 80))
    assert wry.parts == (("head", "straight"), ("mouth", "corners_up"))
    assert wry.soft == (("calm", 0.25), ("=wry", 0.75))
    assert (calm.soft, calm.parts, calm.box, calm.subject) == ((), (), None, None)


@pytest.mark.parametrize(
    ("columns", "row", "message"),
    [
        ("", "gone.mp4,a", r"row 3: .*gone\.mp4 does not exist"),
        ("", "day,a", "row 3: .* is a folder"),
        ("", "labels.csv,a", "row 3: .* is not a video"),
        ("", "day/one.mp4,", "row 3: the label is empty"),
        ("", "-photo.jpg,b", "row 3: it has the same path.* as row 2"),
        ("start,end", "day/one.mp4,a,2,1", "row 3: it ends at 1 s, before its start"),
        ("start,end", "day/one.mp4,a,3,4", r"row 3: start: .* lasts 2\.0 s"),
        ("start,end", "day/one.mp4,a,1,1:30", r"row 3: end: '1:30' is 90 s"),
        ("start,end", 'day/one.mp4,a,"1,500",', "row 3: start: .* two ways"),
        ("start,end", "-photo.jpg,a,3,4", "row 3: start: .* is a photo"),
        ("start_frame,end_frame", "day/one.mp4,a,0,9", "'start_frame' but no 'start'"),
        ("left,top,width,height", "day/one.mp4,a,1,1,9,9", "'top' but no 'x'"),
        ("subject,start,end", "day/one.mp4,a,mum,0,1.5\nday/one.mp4,b,kid,1,1.6", "rows 3 and 4 name two people"),
        ("x,y,w,h", "day/one.mp4,a,1,1,9,9", "no 'width'"),
        ("x,y,width,height", "day/one.mp4,a,1,1,9,", "row 3: height is empty"),
        ("x,y,width,height", "day/one.mp4,a,0.1,0.1,0.4,0.5", "row 3: .* in pixels"),
        ("eyes", "day/one.mp4,a,shut", "row 3: eyes: 'shut' is none of open"),
        ("soft_a", "day/one.mp4,a,-1", "row 3: soft_a: '-1' is below 0"),
        ("soft_a", "day/one.mp4,a,nan\nday/one.mp4,,1", r"row 3: .* not a number \(also wrong: row 4\)"),
    ],
)
def test_a_mistake_is_named(folder, columns, row, message):
    with pytest.raises(SeqferError, match=message):
        read(folder, f"path,label,{columns}\n-photo.jpg,a\n{row}\n")


def test_times_may_have_other_names_and_units(folder):
    assert read(folder, "path,label,onset_ms,duration_ms\nday/one.mp4,a,500,900\n").samples[0].stretch == (0.5, 1.4)


def test_people_may_take_turns_and_a_clip_may_have_a_duration(folder):
    turns = read(folder, "path,label,subject,start,end\nday/one.mp4,a,mum,0,1.1\nday/one.mp4,b,kid,1,2\n").samples
    assert [each.subject for each in turns] == ["mum", "kid"]
    assert read(folder, "path,label,duration\nday/one.mp4,a,2\n").samples[0].stretch is None


def test_stretches_are_tracked_in_one_pass_and_cached_apart(folder, monkeypatch):
    passes, frames_of = [], tracking.frames_of
    monkeypatch.setattr(tracking, "frames_of", lambda *given: passes.append(given) or frames_of(*given))
    stretches = ["1.2,1.6", "0.1,0.3", "0.2,0.5", "1.43,1.43", "1.7,2.5", "2,2"]
    dataset = read(folder, "path,label,start,end\n" + "".join(f"day/one.mp4,a,{each}\n" for each in stretches))
    still = track_one_face(list(Video(folder / "day/one.mp4"))[14:15])
    for _ in range(2):
        tracks = [track for _, track in track_dataset(dataset).clips]
        assert [len(track.times) for track in tracks] == [5, 3, 4, 1, 3, 1]
        np.testing.assert_allclose(tracks[0].times, np.arange(5) / 10, atol=1e-6)
        np.testing.assert_array_equal(tracks[3].crops, still.crops)
        assert len(passes) == 1


@pytest.mark.parametrize("name", ["group.png", "group.mp4"])
def test_the_face_in_the_box_is_the_one_followed(tmp_path, sample_pictures, name):
    """The smaller face leaves half-way, and the larger one, who is the same woman, must not take its place."""
    pictures = [np.hstack([picture, np.zeros((360, 320, 3), np.uint8)]) for picture in sample_pictures[280:292]]
    for picture, small in zip(pictures[:6], sample_pictures[30:], strict=False):
        picture[90:270, 640:] = small[::2, ::2]
    Image.fromarray(pictures[0]).save(tmp_path / "group.png")
    write_video(tmp_path / "group.mp4", pictures)
    boxes = seqfer.analyze(tmp_path / name).timeline.query("frame == 0").sort_values("x")[BOX].to_numpy(float)
    loose = boxes[1] + boxes[1, 2] * np.array([-0.3, -0.5, 0.6, 0.7])
    table = pd.DataFrame([*boxes, loose, [0, 0, 60, 60]], columns=BOX).assign(path=name, label="a")
    write_csv(table, tmp_path / "labels.csv")
    tracked = track_dataset(read_dataset(tmp_path / "labels.csv"))
    assert tracked.skipped == {"no face found": 1}
    assert [len(track.times) for _, track in tracked.clips] == ([1, 1, 1] if name == "group.png" else [12, 6, 6])
    for (_, track), box in zip(tracked.clips, boxes[[0, 1, 1]], strict=True):
        assert np.abs(track.points[:, :, :2].min(axis=1) - box[:2]).max() < 15
