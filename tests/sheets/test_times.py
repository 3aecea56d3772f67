import math
from pathlib import Path

import pytest

from seqfer import SeqferError
from seqfer.support.sheets.times import TimeColumns


def stretch(header, row):
    cells = dict(zip(header.split(";"), row.split(";"), strict=True))
    return TimeColumns([cells], Path("sheet.csv")).stretch(cells)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("start;Stop", "1,5;1:30"),
        ("start;duration", "1.5;88.5"),
        ("end;Length (s)", "90;88.5"),
        ("From;To", "1.5;90"),
        ("start_ms;end_ms", "1 500;90000 ms"),
        ("condition;onset;offset", "1;1.5;90"),
        ("StartTime;End (min)", "1.5;1.5"),
        ("Begin Time - ss.msec;End Time - hh:mm:ss.ms", "1.5;00:01:30.000"),
        ("start;end;onset;duration", "1.5;90;7;3"),
    ],
)
def test_the_usual_spellings_and_units_mean_the_same(header, row):
    assert stretch(header, row) == (1.5, 90)


def test_a_duration_fills_in_for_a_missing_end():
    rows = [{"start": "1", "end": end, "duration": "4"} for end in ("", "2")]
    assert [*map(TimeColumns(rows, Path()).stretch, rows)] == [(1, 5), (1, 2)]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("start_frame;end_frame", "10;20"),
        ("ad_start;ad_end", "10;20"),
        ("onset", "10"),
        *(
            (pair, "3;6")
            for pair in "time;duration stim_on;stim_off cueIn;cueOut ad_from;ad_to xmin;xmax t1;t2".split()
        ),
        *((pair, "3;6") for pair in "adstart;adend von;bis début;fin start;ad_length start;till start;seconds".split()),
        ("start;duration_frames", "10;20"),
        ("segment;duration", "a;20"),
        ("time", "0:10-0:20"),
        ("segment;Anfang;Ende", "a;0:10;0:20"),
    ],
)
def test_times_that_would_go_unused_are_refused_until_empty_columns_say_so(header, row):
    with pytest.raises(SeqferError, match=r"but no '(start|end)'"):
        stretch(header, row)
    lacking = [name for name in ("start", "end") if name not in header.split(";")]
    assert stretch(";".join([header, *lacking]), row + ";" * len(lacking))[1] == math.inf


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("from;to", "Paris;Rome"),
        ("start date;gender;age", "2024-02-01;1;18-25"),
        ("time;age_min;age_max", "2;18;60"),
        ("duration", "60"),
        ("t1;t2", "7;4"),
    ],
)
def test_other_columns_are_not_taken_for_times(header, row):
    assert stretch(header, row) == (0, math.inf)


def test_a_point_in_milliseconds_may_mark_thousands():
    assert stretch("start_ms;end_ms", "0.5;1.500") == (0.0005, 0.0015)
    with pytest.raises(SeqferError, match="two ways"):
        stretch("start_ms;end_ms", "1.500;2.500")


def test_a_plain_decimal_comma_settles_a_doubtful_one():
    assert stretch("start;end", "9,5;9,593") == (9.5, 9.593)
