from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.video.listing import images_in, in_natural_order
from seqfer.video.numbering import in_order_of_time


def ordered(stems):
    return [path.stem for path in in_order_of_time(in_natural_order(Path(f"{stem}.jpg") for stem in stems))]


@pytest.mark.parametrize(
    "stems",
    [
        "0.033 0.067 0.1",
        "0.067 0.1",
        "0 0.1 0.2",
        "0 0.5 1 1.5 2",
        "0,033 0,067 0,1",
        "t0s t0.25s t0.5s t0.75s t1s",
        "p01.0.04 p01.0.08 p01.0.12 p01.0.16 p01.0.2",
        "a0.25 a0.5 a0.75 b0.25 b0.5 b0.75 cover",
        "S1.9 S1.10",
        "S1.9 S1.10 S1.11 S2.1 S2.2",
        "S1.1 S1.10",
        "S1.5 S1.10 S1.15 S1.20",
        "1.2.9 1.2.10 1.3.1",
    ],
)
def test_seconds_and_counters_keep_their_order(stems, tmp_path):
    for stem in stems.split():
        (tmp_path / f"{stem}.jpg").touch()
    assert [path.stem for path in images_in(tmp_path)] == stems.split()


@given(
    st.sampled_from([2, 4, 5, 8, 10, 12.5, 20, 24, 25, 29.97, 30, 50, 60, 100]),
    st.integers(0, 500),
    st.integers(12, 200),
    st.sampled_from([3, 12]),
    st.sampled_from(["", ".0"]),
)
def test_frames_named_by_seconds(rate, first, count, digits, left_off):
    stems = [str(round(number / rate, digits)).removesuffix(left_off) for number in range(first, first + count)]
    assert ordered(stems) == stems


@given(st.integers(0, 120), st.integers(2, 200), st.integers(1, 10))
def test_frames_named_by_a_counter_after_a_dot(first, count, step):
    stems = [f"S1.{first + number * step}" for number in range(count)]
    assert ordered(stems) == stems
