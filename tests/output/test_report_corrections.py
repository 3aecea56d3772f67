"""Correcting a result in its report, in real Chromium."""

import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from browser import chromium, opened
from output.acting import drag, press, seek
from output.invented import AWKWARD, invented
from playwright.sync_api import expect

from seqfer.results.token import faces_token
from seqfer.study.correction_files import read_table
from seqfer.study.recording import Recording
from seqfer.support.sheets.writing import as_written

NAME = '=Zoë, "Z" <b>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def returning():
    """Face 1 leaves at frame 90, and comes back as face 3."""
    result = invented(name="@a, b.mp4")
    for table, frame in ((result.timeline, "frame"), (result.episodes, "start_frame")):
        table.loc[(table["face"] == 1) & (table[frame] >= 90), "face"] = 3
    marks = result.landmarks[1]
    halves = {face: replace(marks, points=marks.points[part]) for face, part in ((1, slice(90)), (3, slice(90, None)))}
    return replace(result, landmarks=result.landmarks | halves)


def listed(page):
    page.wait_for_selector("[data-ready]")
    names, times = (page.locator(f".card .{part}").all_text_contents() for part in ("name", "when"))
    return [(AWKWARD.index(name), when.split()[0], when.split()[2]) for name, when in zip(names, times, strict=True)]


def saved(page, path):
    with page.expect_download() as download:
        press(page, "Control+s")
    download.value.save_as(path)
    return download.value.suggested_filename


def correct_everything(page):
    page.click("#lanes button >> text=face 1")
    seek(page, 45)
    press(page, "Delete")
    seek(page, 25)
    press(page, "s", "3")
    seek(page, 82)
    page.click("#end-here")
    seek(page, 4)
    press(page, "m", ".", ".", "2")
    page.keyboard.down("Shift")
    drag(page, 70, 74)
    page.keyboard.up("Shift")
    press(page, "x", "n")
    page.keyboard.type(NAME)
    press(page, "Enter", "f", "Shift+X", "f")
    assert page.locator("#same-as option:enabled").all_text_contents() == [NAME], "face 2 is seen beside it"
    page.select_option("#same-as", "1")


def test_each_edit_is_shown_kept_undone_and_saved(browser, tmp_path):
    result = returning()
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        before = listed(page)
        correct_everything(page)
        after = [(1, "0:00.4", "0:00.7"), (2, "0:02.5", "0:04.0"), (3, "0:06.0", "0:07.0")]
        after += [(3, "0:07.5", "0:08.3"), (1, "0:10.0", "0:10.8")]
        assert listed(page) == after
        page.reload()
        assert listed(page) == after
        assert page.locator("#lanes button").all_inner_texts() == [NAME, "face 2", f"{NAME} (id 3)"]

        assert saved(page, tmp_path / "a.csv") == "@a, b.corrections.csv"
        header, *rows = csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines())
        assert header == "video,face,start,end,expression,name,same_as,exclude,results".split(",")
        assert {(row[0], row[-1]) for row in rows} == {("'@a, b.mp4", faces_token(result))}
        assert [row[1:-1] for row in rows] == [
            ["1", "4", "6", "neutral", "", "", ""],
            ["1", "2", "2.5", "neutral", "", "", ""],
            ["1", "2.5", "4", AWKWARD[2], "", "", ""],
            ["1", "6", "8.3", AWKWARD[3], "", "", ""],
            ["1", "0.4", "0.7", as_written(AWKWARD[1]), "", "", ""],
            ["1", "7", "7.5", "", "", "", "yes"],
            ["1", "", "", "", as_written(NAME), "", ""],
            ["2", "", "", "", "", "", "yes"],
            ["3", "", "", "", "", "1", ""],
        ]
        expect(page.locator("#history summary")).to_have_text("9 corrections, saved")
        press(page, *"z" * len(rows))
        assert listed(page) == before


@pytest.mark.parametrize("seed", range(2))
def test_the_summaries_get_the_episodes_that_the_page_shows(browser, tmp_path, seed):
    result, rng = returning(), random.Random(seed)
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        correct_everything(page)
        for _ in range(12):
            seek(page, rng.randrange(120))
            press(page, *rng.choice(["s", "e", "x", "2", "4", "1", "f", "m..3", "m,,,x", "m.1"]), "Escape")
        press(page, "a")
        shown = listed(page)
        saved(page, tmp_path / "a.csv")
    recording, (corrections, mistakes) = Recording(result), read_table(tmp_path / "a.csv")
    for correction in corrections:
        correction.apply(recording)
    [person] = recording.people()
    assert (mistakes, person.ids, recording.name_of(person)) == ([], (1, 3), NAME)
    episodes = recording.frames_of(person)[1]
    summed = [(each["expression"], each["start_frame"], each["end_frame"] + 1) for each in episodes]
    expected = [(AWKWARD.index(name), *(f"0:{frame / 10:04.1f}" for frame in ends)) for name, *ends in summed]
    assert sorted(shown) == sorted(expected)


def test_an_added_episode_bridges_a_lost_frame_but_not_an_absence(browser, tmp_path):
    result = replace(invented(["neutral", AWKWARD[1]], faces=1, hold=200), landmarks={})
    result.timeline.loc[[10, *range(30, 60)], ["face", "status"]] = pd.NA, "no_face"
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        page.keyboard.down("Shift")
        drag(page, 5, 69)
        page.keyboard.up("Shift")
        press(page, "2")
        assert listed(page) == [(1, "0:00.5", "0:03.0"), (1, "0:06.0", "0:07.0")]


def test_another_analysis_at_the_same_path_starts_without_corrections(browser, tmp_path):
    result, path = invented(), tmp_path / "a.html"
    with opened(browser, result.write("report", path)) as page:
        seek(page, 25)
        press(page, "Delete")
        reread = replace(result, episodes=result.episodes.head(3))
        for other, count in [(invented(seed=1), 0), (reread, 0), (result, 1)]:
            other.write("report", path)
            page.reload()
            page.wait_for_selector("[data-ready]")
            assert page.locator("#history li").count() == count


def test_what_version_1_left_in_the_browser_opens(browser, tmp_path):
    stored = json.loads((Path(__file__).parent.parent / "stored/report-corrections-v1.json").read_text("utf-8"))
    with opened(browser, returning().write("report", tmp_path / "a.html")) as page:
        page.evaluate("stored => Object.assign(localStorage, stored) && null", stored)
        page.reload()
        expect(page.locator("#history summary")).to_have_text("9 corrections, not saved as a table yet")
        assert page.locator("#lanes button").all_inner_texts() == [NAME, "face 2", f"{NAME} (id 3)"]


def test_a_browser_that_stores_nothing_says_so(browser, tmp_path):
    with opened(browser, invented().write("report", tmp_path / "a.html")) as page:
        seek(page, 25)
        page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full') } }")
        press(page, "Delete")
        expect(page.locator("#not-kept")).to_be_visible()
        expect(page.locator("#now-expression")).to_have_text("neutral")
        saved(page, tmp_path / "a.csv")
        expect(page.locator("#not-kept")).to_be_hidden()
