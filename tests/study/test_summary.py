from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.study.sheet import SheetRow
from seqfer.study.summary import TIMELINE_COLUMNS, VideoSummary
from seqfer.support.sheets.writing import write_csv
from seqfer.video.damage import Damage

RUN = {"model": {"classes": ["neutral", "happiness"]}, "faces": [], "input": {"width": 1000}}


def summary_of(*rows, damage=()):
    run = RUN | {"input": RUN["input"] | {"damage": damage}}
    return VideoSummary(pd.DataFrame(rows, columns=TIMELINE_COLUMNS), run)


def face(number, frames, x, width):
    return [(frame, frame / 10, number, "ok", "neutral", None, x, width) for frame in frames]


def uneven():
    return summary_of(
        (0, 0.0, 1, "ok", "neutral", None, 0, 9),
        (1, 1.0, 1, "ok", "happiness", 1, 0, 9),
        (2, 4.0, 1, "covered", "happiness", 1, 0, 9),
        (3, 6.0, None, "no_face", None, None, None, None),
        (4, 7.0, None, "no_face", None, None, None, None),
    )


def test_frames_count_by_their_length_and_doubtful_time_apart():
    [line] = uneven().lines(SheetRow(Path()))
    assert (line["seconds_seen"], line["seconds_doubtful"]) == (6, 2)
    assert (line["share_neutral"], line["share_happiness"], line["count_happiness"]) == (0.25, 0.75, 1)


@pytest.mark.parametrize(
    ("broken", "seen", "share"), [((0.3, 9), 0.8, 0.5), ((5, 5), 0.8, 0.5), ((9.1, 9.2), 9.4, 0.0426)]
)
def test_time_lost_to_damage_is_not_time_seen(broken, seen, share):
    (damage := Damage()).note(*broken)
    after = [(4 + frame, 9 + frame / 10, 1, "ok", "happiness", 1, 0, 9) for frame in range(4)]
    [line] = summary_of(*face(1, range(4), 0, 9), *after, damage=damage.lines()).lines(SheetRow(Path()))
    assert (line["seconds"], line["seconds_seen"], line["share_happiness"]) == (9.4, seen, share)


def test_a_wholly_doubtful_segment_has_no_shares():
    [line] = uneven().lines(SheetRow(Path(), start=4, end=6))
    assert line["seconds_doubtful"] == 2
    assert np.isnan(line["share_happiness"])


def test_a_still_image_has_shares_but_no_time():
    [line] = summary_of((0, 0.0, 1, "ok", "happiness", 1, 0, 9)).lines(SheetRow(Path()))
    assert (line["seconds_seen"], line["share_happiness"]) == (0, 1)


@given(st.floats(0.01, 10))
def test_two_segments_add_up_to_the_whole(cut):
    lines = [*uneven().lines(SheetRow(Path(), end=cut)), *uneven().lines(SheetRow(Path(), start=cut))]
    assert sum(line["seconds_seen"] for line in lines) == pytest.approx(6, abs=0.002)


@pytest.mark.parametrize(("named", "expected"), [("left", [1]), ("right", [2]), ("largest", [2]), (3, [3]), (4, [])])
def test_a_passer_by_is_never_taken_for_the_participant(named, expected):
    summary = summary_of(*face(1, range(20), 200, 90), *face(2, range(20), 700, 120), *face(3, range(2), 0, 300))
    assert summary.faces_of(SheetRow(Path(), face=named)) == expected


def test_a_lone_face_on_the_right_is_not_the_left_one():
    summary = summary_of(*face(1, range(20), 700, 120))
    assert [summary.faces_of(SheetRow(Path(), face=side)) for side in ("left", "right")] == [[], [1]]


@given(st.text("=+-@\t\r\n,\"' a", min_size=1))
def test_text_stays_one_cell_and_no_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_csv(pd.DataFrame({text: [text], "n": [-1.5]}), path)
    cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False)
    assert cells[1].tolist() == ["n", "-1.5"]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells[0])
