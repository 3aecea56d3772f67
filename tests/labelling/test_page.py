import shutil
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError

import cv2
import numpy as np
import pytest
from browser import chromium, opened
from playwright.sync_api import expect

import seqfer
from seqfer.labelling.answers import Answer
from seqfer.labelling.ratings import read_ratings
from seqfer.support.server import Response

MARKUP = "<b>grin</b>"
NEUTRAL = {"ticks": ["neutral"], "confidence": 3, "parts": {}}


def press(page, *keys):
    for key in keys:
        page.wait_for_selector("body:not([data-state=busy])")
        page.keyboard.press(key)
    page.wait_for_selector("body:not([data-state=busy])")


def test_a_rater_works_by_keyboard(tmp_path, smiling_clip, sample_pictures):
    shutil.copy(smiling_clip, tmp_path / "happiness.mp4")
    seqfer.label(tmp_path, rater="ben", expressions=["neutral", MARKUP, *"abcdefghi"])
    cv2.imwrite(str(tmp_path / "sadness.jpg"), sample_pictures[30][..., ::-1])
    sitting = seqfer.label(tmp_path, rater="<i>anna</i>")

    def saved():
        return [row.answer for row in read_ratings(sitting.path).rows.values()]

    with sitting.server() as server, chromium() as browser, opened(browser, server.url, 760, 480) as page:
        press(page, "Enter")
        assert page.inner_text("#notice").startswith("Tick an expression")
        assert page.inner_text("#rater") == "<i>anna</i>"
        assert page.locator("#ticks bdi").all_inner_texts()[1] == MARKUP
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
        for done, face in enumerate(sitting.faces):
            assert page.inner_text("#count") == f"{done} of 2 rated"
            if face.start is None:
                assert page.evaluate("!photo.hidden && photo.naturalWidth")
            else:
                page.evaluate("clip.currentTime = clip.duration - 0.1")
                page.wait_for_function("() => !clip.hidden && !clip.paused && clip.currentTime < 1")
            assert not any(word in page.content() for word in ("happiness", "sadness", "episode"))
            press(page, "w", "Shift+Q", "q", "q", "a", "s", "j", "j", "b", "4", "Enter")
        answer = Answer(frozenset([MARKUP, "i"]), 4, {"head": "left", "mouth": "corners_up"})
        assert saved() == [answer] * 2
        assert page.is_visible("#finished")

        press(page, "Backspace")
        page.focus("#back")
        press(page, "Enter")
        assert saved() == [answer] * 2, "going back loses nothing"
        press(page, "0", "Enter")
        assert page.inner_text("#notice").startswith("Confidence 0 means")
        page.click("#confidence label:nth-child(3)")
        press(page, "Enter")
        assert saved() == [Answer(answer.ticks, 2, answer.parts), answer]
        assert "your saved answer" in page.inner_text("#notice")
        server.__exit__()
        press(page, "Enter")
        assert page.inner_text("#notice").startswith("Not saved")


def test_a_slow_save_says_so_and_keeps_what_is_typed(stored_study, ask):
    (stored_study / "ratings-anna.csv").unlink()
    sitting = seqfer.label(stored_study, rater="ben", expressions=[f"embarrassment{at}" for at in range(20)])
    picture = cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1].tobytes()
    sitting._picture = lambda _: Response(picture, "image/jpeg")
    with sitting.server() as server, chromium() as browser, opened(browser, server.url, 1366, 650) as page:
        press(page, "q", "3")
        expect(page.locator("#confidence")).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("[...ticks.querySelectorAll('bdi')].every(name => name.scrollWidth <= name.clientWidth)")
        with sitting._file.rows():  # which holds the save up
            for key in ("Enter", "w", "4", "Enter"):
                page.keyboard.press(key)
            expect(page.get_by_text("Saving…")).to_be_visible()
        expect(page.locator("#notice")).to_contain_text("press Enter again")
        assert sitting.done == 1
        press(page, "Enter")
        assert read_ratings(sitting.path).rows[sitting.faces[1].key].answer == Answer(frozenset(["embarrassment1"]), 4)

        ask(f"{server.url}answer?face={sitting.faces[2].key}", NEUTRAL | {"ticks": ["embarrassment0"]})
        press(page, "0", "Enter")
        assert "another tab" in page.inner_text("#notice")
        assert read_ratings(sitting.path).rows[sitting.faces[2].key].answer.confidence == 3


def test_the_server_gives_keys_alone_and_takes_whole_answers(stored_study, ask):
    sitting = seqfer.label(stored_study, rater="ben")
    key = sitting.faces[0].key
    with sitting.server() as server:
        assert ask(f"{server.url}state") == {"face": key, "answer": None, "previous": None, "done": 0, "of": 4}
        wrong = [{"ticks": []}, {"ticks": ["joy"]}, {"confidence": 6}, {"confidence": 0}, {"parts": {"head": "open"}}]
        wrong.append({"parts": None})
        for route, value in [
            ("picture?face=ratings-anna.csv", None),
            ("ratings-anna.csv", None),
            *((f"answer?face={key}", NEUTRAL | change) for change in wrong),
        ]:
            with pytest.raises(HTTPError, match=r"40[04]"):
                ask(server.url + route, value)
    assert sitting.done == 0


def test_killing_the_command_loses_no_answer(stored_study, ask):
    command = [Path(sys.executable).with_name("seqfer"), "label", stored_study, "--rater", "ben", "--no-browser", "-q"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[-1]
            state = ask(f"{url}state")
            for _ in range(3):
                state = ask(f"{url}answer?face={state['face']}", NEUTRAL)
            for _ in range(3):
                state = ask(f"{url}state?face={state['previous']}")
            ask(f"{url}answer?face={state['face']}&replace=yes", NEUTRAL | {"confidence": 5})
        finally:
            process.kill()
    rows = read_ratings(seqfer.label(stored_study, rater="ben").path).rows
    assert [row.answer.confidence for row in rows.values()] == [5, 3, 3]
