import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saving import cells, face, result_of, save, table

from seqfer import SeqferError, summarize
from seqfer.study.recording import Recording
from seqfer.study.sheet import SheetRow
from seqfer.study.summary import Layout, VideoSummary
from seqfer.support.sheets.writing import write_csv


@pytest.fixture(autouse=True)
def _in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cases_of(result, *rows, **layout):
    recording = Recording(result)
    rows = [SheetRow(Path(), **row) for row in rows or [{}]]
    return VideoSummary("v.mp4", recording, rows, Layout(recording.classes, **layout)).cases


def uneven():
    return result_of([face((0, 6), episodes=[(1, 6, "happiness")], status=[(4, 6, "covered")])], times=[0, 1, 4, 6, 7])


def test_frames_count_by_their_length_and_doubtful_time_apart():
    [line] = [case.figures for case in cases_of(uneven())]
    assert (line["seconds_seen"], line["seconds_doubtful"]) == (6, 2)
    assert (line["share_neutral"], line["share_happiness"], line["count_happiness"]) == (0.25, 0.75, 1)


@pytest.mark.parametrize(
    ("broken", "seen", "share"), [((0.3, 9), 0.8, 0.5), ((5, 5), 0.8, 0.5), ((9.1, 9.2), 9.4, 0.0426)]
)
def test_time_lost_to_damage_is_not_time_seen(broken, seen, share):
    times = [0, 0.1, 0.2, 0.3, 9, 9.1, 9.2, 9.3]
    line = cases_of(result_of([face(episodes=[(9, 10, "happiness")])], times=times, damaged=[broken]))[0].figures
    assert (line["seconds"], line["seconds_seen"], line["share_happiness"]) == (9.4, seen, share)


def test_a_wholly_doubtful_segment_has_no_shares():
    line = cases_of(uneven(), {"start": 4, "end": 6})[0].figures
    assert line["seconds_doubtful"] == 2
    assert np.isnan(line["share_happiness"])


def test_a_still_image_has_shares_but_no_time():
    line = cases_of(result_of([face(episodes=[(0, 1, "happiness")])], times=[0]))[0].figures
    assert (line["seconds_seen"], line["share_happiness"]) == (0, 1)


@given(st.floats(0.01, 10), st.floats(0.05, 3))
def test_segments_and_bins_add_up_to_the_whole(cut, width):
    cases = cases_of(uneven(), {"end": cut}, {"start": cut}, bin=width)
    assert sum(case.figures["seconds_seen"] for case in cases) == pytest.approx(6, abs=0.002)
    bins = np.vstack([case.course for case in cases if case.course is not None])
    assert (bins[:, 1].sum(), np.nansum(bins[:, 1] * bins[:, -2])) == pytest.approx((4, 3), abs=0.003)


@pytest.mark.parametrize(("named", "expected"), [("left", [1]), ("right", [2]), ("largest", [2]), (3, [3]), (5, [])])
def test_neither_a_passer_by_nor_a_picture_is_taken_for_the_participant(named, expected):
    poster = face(x=0, width=300, status=[(0, 10, "picture")])
    faces = [face(x=200, width=90), face(x=700, width=120), face((0, 1), x=0, width=300), poster]
    assert [each.label for each in Recording(result_of(faces)).chosen(named)] == expected


def test_a_lone_face_on_the_right_is_not_the_left_one():
    recording = Recording(result_of([face(x=700)]))
    assert [len(recording.chosen(side)) for side in ("left", "right")] == [0, 1]


def test_a_picture_has_a_row_that_says_so_and_no_figures():
    save("out", "v.mp4", face(), face(x=500, status=[(0, 10, "picture")]))
    done = summarize("out")
    assert cells(done.summary, "face", "share_neutral", "note") == [[1, 1, None], [2, None, "a picture, not a person"]]
    assert (set(done.measures["face"]), set(done.timecourse["face"]), done.row_problems) == ({1}, {1}, [])


def test_the_options_of_the_last_run_stay_in_force_until_they_are_changed():
    save("out", "v.mp4", face(episodes=[(5, 6, "happiness")]))
    sheet = table("sheet.csv", "video,participant,segment,start,end,group\nv,P1,ad,4,8,x")
    first = summarize("out", study=sheet, before=2, bin=2, by="group")
    written = [file.read_bytes() for file in first.files]
    assert first.measures["baseline"].notna().any()
    assert [file.read_bytes() for file in summarize("out").files] == written

    assert summarize("out", bin=4).timecourse["time"].tolist() == [-4, 0]
    plain = summarize("out", before=0, by=())
    assert plain.measures["baseline"].isna().all()
    assert json.loads(Path("out/study.json").read_text())["options"] == {"bin": 4, "before": None, "by": []}


@pytest.mark.parametrize("rate", [4, 30])
def test_the_measures_and_the_course_are_locked_to_the_segment_at_any_frame_rate(rate):
    def smile(times):
        return np.select([times < 4, times < 5, times < 6], [0.1, 0.2, 0.8], 0.4)

    shown = face(
        episodes=[(1, 2, "sadness"), (5, 6, "happiness")], status=[(7, 8, "covered")], smile=smile, yaw=lambda times: -5
    )
    save("out", "v.mp4", shown, rate=rate)
    sheet = table("sheet.csv", "video,participant,segment,start,end,mean\nv,P1,ad,4,8.5,x")
    done = summarize("out", study=sheet, before=2, bin=2)

    measures = done.measures.set_index("measure")
    assert list(measures)[:7] == ["video", "participant", "segment", "start", "end", "sheet_mean", "face"]
    assert cells(measures.loc[["smile", "happiness", "sadness", "yaw", "valence"]], *list(measures)[7:]) == [
        [0.4571, 0.8, 0.1, 0.3571, 1, 1, 3.5],
        [0.2857, 1, 0, 0.2857, 1, 1, 3.5],
        [0, 0, 0, 0, None, 0, 3.5],
        [-5, -5, -5, 0, None, None, 3.5],
        [None, None, None, None, None, None, 0],
    ]
    assert cells(done.timecourse, "time", "seconds_used", "smile", "share_happiness") == [
        [-2, 2, 0.1, 0],
        [0, 2, 0.5, 0.5],
        [2, 1, 0.4, 0],
        [4, 0.5, 0.4, 0],
    ]
    assert cells(done.episodes, "participant", "segment", "mean") == [["P1", None, "x"], ["P1", "ad", "x"]]
    assert "22.2% was left out" in done.methods


def test_what_began_before_the_segment_or_goes_on_after_a_doubt_has_no_onset():
    save(
        "out", "v.mp4", face(episodes=[(1, 9, "happiness")], status=[(4, 5, "turned")], smile=lambda times: times >= 1)
    )
    measures = summarize("out", study=table("sheet.csv", "video,start\nv,2\nv,1")).measures
    assert cells(measures.query("measure in ('smile', 'happiness')"), "latency") == [[None], [None], [0], [0]]


def test_a_face_that_is_upside_down_does_not_average_to_upright():
    save("out", "v.mp4", face(roll=lambda times: np.where(times < 5, 176.0, -178.0)))
    assert cells(summarize("out").measures.query("measure == 'roll'"), "mean") == [[179]]


def test_declared_measures_reach_the_summary():
    save(
        "out",
        "v.mp4",
        face(smile=lambda times: 0.25, speaking=lambda times: times < 4, blink=lambda times: times % 5 > 4.75),
    )
    assert cells(summarize("out").summary, "mean_smile", "share_speaking", "mean_valence", "blinks_per_minute") == [
        [0.25, 0.4, None, 12]
    ]


def test_several_ids_are_one_person_whose_time_counts_once():
    save(
        "out",
        "v.mp4",
        face((0, 4.1), episodes=[(1, 2, "happiness")]),
        face(x=600),
        face((4, 10), episodes=[(5, 7, "happiness")]),
    )
    done = summarize("out", study=table("sheet.csv", "video,participant,face\nv,P1,1 + 3\nv,P2,2"))
    assert cells(done.summary, "face", "seconds_seen", "share_happiness", "count_happiness") == [
        ["1+3", 10, 0.3, 2],
        ["2", 10, 0, 0],
    ]
    assert done.episodes["participant"].tolist() == ["P1", "P1"]


def test_the_sheet_stays_in_force_when_it_is_gone_and_the_results_have_moved():
    save("out", "a/v.mp4", face()), save("out", "b/v.mp4", face())
    first = summarize("out", study=table("sheet.csv", "video,participant\nvideos\\a\\v.mp4,P1"))
    Path("sheet.csv").unlink()
    shutil.move("out", "elsewhere")
    pd.testing.assert_frame_equal(summarize("elsewhere").summary, first.summary)


def test_names_reach_a_written_report_and_elan_file_and_can_change_again():
    save("out", "v.mp4", face(episodes=[(1, 2, "happiness")]), formats=["report", "elan"])
    first = {path: path.read_bytes() for path in Path("out").glob("v.*")}
    for name, in_page, in_elan in [
        ("Anna", "Anna", "Anna"),
        ("</script>é", r"\u003c/script\u003e\u00e9", "&lt;/script&gt;é"),
    ]:
        summarize("out", study=table("sheet.csv", f"video,participant\nv,{name}"))
        assert f'{{"1":"{in_page}"}}' in Path("out/v.report.html").read_text(encoding="utf-8")
        assert f'PARENT_REF="face 1 ({in_elan})"' in Path("out/v.eaf").read_text(encoding="utf-8")
    summarize("out", study=table("sheet.csv", "video\nv"))
    assert {path: path.read_bytes() for path in first} == first


def test_an_episode_deleted_from_its_table_fails_that_video_alone():
    for name in "ab":
        save("out", f"{name}.mp4", face(episodes=[(1, 2, "happiness")]))
    table("out/a.episodes.csv", Path("out/a.episodes.csv").read_text().splitlines()[0])
    done = summarize("out")
    assert "--corrections" in done.row_problems[0]
    assert cells(done.summary, "count_happiness") == [[None], [1]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bin": 0}, "bin must be"),
        ({"bin": float("nan")}, "bin must be"),
        ({"before": -1}, "before must be"),
        ({"by": "mood"}, "'mood' is no column"),
        ({"study": "video\nw.mp4"}, "row 2: video: 'w.mp4' has no results"),
        ({"study": "video,start\nv.mp4,0:30"}, "row 2: start: '0:30' is 30 s, but the video lasts 10.0 s"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(options, cause):
    save("out", "v.mp4", face())
    with pytest.raises(SeqferError, match=cause):
        summarize("out", **{key: table("sheet.csv", each) if key == "study" else each for key, each in options.items()})
    assert len(list(Path("out").iterdir())) == 3


@given(st.text("=+-@\t\r\n,\"' a", min_size=1))
def test_text_stays_one_cell_and_no_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_csv(pd.DataFrame({text: [text], "n": [-1.5]}), path)
    cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False)
    assert cells[1].tolist() == ["n", "-1.5"]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells[0])
