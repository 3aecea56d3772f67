import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer import SeqferError
from seqfer.support.sheets.cells import number, seconds
from seqfer.support.sheets.writing import as_written, unguarded


@given(st.integers(0, 10**6), st.sampled_from(".,"))
def test_every_spelling_of_a_time_means_the_same(hundredths, mark):
    whole, fraction = hundredths // 100, f"{mark}{hundredths % 100:02}"
    spellings = (whole, f"{whole // 60}:{whole % 60:02}", f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}")
    assert [seconds(f"{each}{fraction}") for each in spellings] == pytest.approx([hundredths / 100] * 3)


@pytest.mark.parametrize("text", ["1,500", "1:5", "1:60", "-1", "nan", "1.2.3"])
def test_a_doubtful_time_is_not_guessed(text):
    with pytest.raises(SeqferError, match=text):
        seconds(text)


@given(st.text("=+-@'a1., "))
def test_the_guard_is_undone(text):
    assert unguarded(as_written(text)) == text or text.startswith("'")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_with_a_point_or_a_comma(value):
    assert number(repr(value)) == number(repr(value).replace(".", ","), decimal_comma=True) == value
