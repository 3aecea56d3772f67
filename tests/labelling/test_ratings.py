import csv
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqfer
from seqfer.labelling.answers import Answer, Face, checked_expressions
from seqfer.labelling.rater_file import RaterFile, file_name
from seqfer.labelling.ratings import read_ratings

EXPRESSIONS = ("neutral", "happiness", "confusion")
SMILE = Answer(frozenset(["happiness"]), 4, {"head": "up"})
NOTHING = Answer(frozenset(), 0)


def face(index=0, path="new.mp4"):
    return Face(path, 1.0, 2.0, float(index), 0.0, 50.0, 50.0)


def answers(path):
    return {row.face: row.answer for row in read_ratings(path).rows.values()}


def test_version_1_opens(stored_study):
    sitting = seqfer.label(stored_study, rater="Anna")
    assert (sitting.done, len(sitting.faces), sitting.expressions) == (4, 4, EXPRESSIONS)
    assert {sitting._pictures.picture(each) for each in sitting.faces} == {b"picture"}
    photo = Face("p02/café, left.jpg", None, None, -3.5, 40, 90, 95)
    parts = {"head": "left", "brows": "furrowed", "mouth": "open"}
    assert answers(sitting.path)[photo] == Answer(frozenset(["happiness", "confusion"]), 3, parts)


def test_a_line_torn_anywhere_loses_nothing_else(stored_study):
    path = stored_study / "ratings-anna.csv"
    header, first, quoted, *_ = path.read_bytes().splitlines(keepends=True)
    earlier = dict(list(answers(path).items())[:1])
    for torn in [*(quoted[:length] for length in range(len(quoted) - 1)), b"\0" * 40]:
        path.write_bytes(header + first + torn)
        assert answers(path) == earlier
    RaterFile(stored_study, "anna", EXPRESSIONS).add(face(), SMILE)
    assert answers(path) == earlier | {face(): SMILE}


def test_a_merge_names_a_file_that_was_cut_short(stored_study):
    anna, ben = stored_study / "ratings-anna.csv", stored_study / "ratings-ben.csv"
    lines = anna.read_bytes().replace(b"anna", b"ben").splitlines(keepends=True)
    ben.write_bytes(b"".join(lines[:2]) + lines[2][:20])
    merge = seqfer.merge_labels(anna, ben)
    assert (merge.left_out, merge.cut_short, merge.unanswered) == ({f"{ben} is cut short": 3}, [ben], {ben: 3})
    ben.write_bytes(lines[0] + lines[1][:20])
    with pytest.raises(seqfer.SeqferError, match="is cut short before its first answer"):
        seqfer.merge_labels(anna, ben)


def test_a_file_from_a_spreadsheet_resumes_and_keeps_its_notes(stored_study):
    path = stored_study / "ratings-anna.csv"
    before = answers(path)
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    for row in rows:
        row[3:9] = [cell.removesuffix(".0").replace(".", ",") for cell in row[3:9]]
        row[9:12] = ["TRUE" if cell == "1" else "FALSE" for cell in row[9:12]]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([[*header, "Note"], *([*row, "=ask"] for row in reversed(rows))])
    file = RaterFile(stored_study, "anna", EXPRESSIONS)
    file.add(face(1), SMILE)
    file.add(face(2), SMILE)
    assert list(answers(path).items()) == [*before.items(), (face(1), SMILE), (face(2), SMILE)]
    assert path.read_text(encoding="utf-8").count(",'=ask,") == 4


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("v1", "v2", "row 2 is in the format 'seqfer ratings v2', which needs a later seqfer"),
        (",5,frontal", ",6,frontal", "row 2: confidence: '6' is not a whole number"),
        ("0,1,0,5", "0,2,0,5", "row 2: tick_happiness: '2' is neither 1 nor 0"),
        ("frontal", "sideways", "row 2: 'sideways' is no choice of head"),
        ("3601.0,3603.75,125.0,82.5,198.0,209.0", "1.25,4.5,120.5,80,200,210.5", "rows 2 and 5 answer differently"),
        ("tick_confusion", "tick_boredom", "rates neutral, happiness, boredom"),
    ],
)
def test_a_mistake_is_named_and_the_file_left_alone(stored_study, old, new, why):
    path = stored_study / "ratings-anna.csv"
    path.write_bytes(edited := path.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(seqfer.SeqferError, match=why):
        seqfer.label(stored_study, rater="anna")
    assert path.read_bytes() == edited


def test_one_rater_in_several_places_loses_nothing(tmp_path):
    def work(seat):
        file = RaterFile(tmp_path, "anna", EXPRESSIONS)
        for index in range(seat, 18, 3):
            assert file.add(face(index), SMILE)
        assert file.add(face(seat), NOTHING, replace=True)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert not RaterFile(tmp_path, "anna", EXPRESSIONS).add(face(5), NOTHING)
    assert answers(tmp_path / "ratings-anna.csv") == {
        face(index): NOTHING if index < 3 else SMILE for index in range(18)
    }


def test_an_answer_is_flushed_whole_before_it_counts(tmp_path, monkeypatch):
    file, flushed = RaterFile(tmp_path, "anna", EXPRESSIONS), []
    monkeypatch.setattr(os, "fsync", lambda _: flushed.append(answers(file.path)))
    file.add(face(), SMILE)
    assert flushed == [{face(): SMILE}]


NAMES = st.text("aé笑 ,;\"'=+-@./\\<", min_size=1, max_size=6).filter(str.strip)


@given(rater=NAMES, expression=NAMES, name=NAMES)
def test_users_text_stays_text(tmp_path_factory, rater, expression, name):
    folder, expressions = tmp_path_factory.mktemp("names"), checked_expressions(["neutral", expression])
    mine, answer = face(path=f"{name.replace('/', '')}.mp4"), Answer(frozenset(expressions[1:]), 1)
    file = RaterFile(folder, rater, expressions)
    file.add(mine, answer)
    assert file.path.parent == folder
    assert answers(file.path) == {mine: answer}
    cells = [cell for row in csv.reader(file.path.read_text(encoding="utf-8").splitlines()) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_each_rater_has_one_file():
    assert file_name("Zoë") == file_name("zoe\u0308") == "ratings-zoë.csv"
    assert len({file_name(name) for name in ("a b", "a/b", "a_b")}) == 3
