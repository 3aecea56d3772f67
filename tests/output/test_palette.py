import re

from hypothesis import given
from hypothesis import strategies as st

from seqfer.export.palette import colours

USUAL = "neutral anger contempt disgust fear happiness sadness surprise".split()


@given(st.lists(st.sampled_from(USUAL) | st.text(), unique=True, max_size=30))
def test_each_class_has_a_colour_of_its_own_and_the_usual_ones_keep_theirs(classes):
    given, usual = colours(classes), colours(USUAL)
    assert list(given) == classes
    assert len(set(given.values())) == len(classes)
    assert all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in given.values())
    assert all(given[name] == usual[name] for name in classes if name in usual)


def test_colours_do_not_run_out():
    many = list(colours(map(str, range(5000))).values())
    assert (len(many), len(set(many[:200]))) == (5000, 200)
