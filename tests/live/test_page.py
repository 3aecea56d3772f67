import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from browser import chromium, opened
from output.invented import invented, measured, with_picture
from playwright.sync_api import expect

import seqfer
from seqfer.live.decoder import LiveDecoder
from seqfer.live.view import View
from seqfer.measures import declared_columns
from seqfer.video.picture import Frame, Picture

MARKUP = "<b>grin</b>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def test_the_page_follows_the_stream_to_its_end(browser, sample_pictures):
    model = seqfer.load_model()
    decoder = LiveDecoder(model=replace(model, classes=[name.replace("happiness", MARKUP) for name in model.classes]))
    view = View("<i>clip</i>", decoder.classes)

    def show(number, pixels):
        frame = Frame(number, number, Picture.from_array(pixels))
        rows = decoder.feed(frame)
        rows = decoder.flush() if rows is None else rows
        view.add([frame], rows, frame.time, {"dropped": 3, "late": 0, "lag": 0.2})
        return rows.iloc[0]

    # Through the private file, as a browser that the command opens comes.
    with view.server() as server, opened(browser, server.private_link()) as page:
        page.wait_for_url(server.url)
        row = show(0, sample_pictures[300])
        page.wait_for_selector(".face")
        assert page.inner_text(".expression") == row["expression"] == MARKUP
        states = "head direction {head} · brows {brows} · eyes {eyes} · mouth {mouth}".format(**row)
        assert page.inner_text(".states") == states.replace("_", " ")
        page.select_option("#add-measure", label="Head yaw")
        shown = [column.label for column in declared_columns() if column.shown]
        assert page.locator(".measures .label").all_inner_texts() == [*shown, "Head yaw"]
        assert float(page.locator(".measures .value").last.inner_text()) == pytest.approx(row["yaw"], abs=0.5)
        assert page.inner_text("#source") == "<i>clip</i>"
        assert page.inner_text("#health") == "0:00 · lag 200 ms · 3 dropped"
        assert page.locator(".probability .name").all_inner_texts() == decoder.classes
        cheek = page.evaluate(
            "() => [...picture.getContext('2d').getImageData(picture.width * .7, picture.height * .5, 1, 1).data]"
        )
        assert np.allclose(cheek[:3], sample_pictures[300][180, 448], atol=30)

        show(1, np.zeros_like(sample_pictures[0]))
        page.wait_for_selector("#nobody")
        assert page.locator(".face").count() == 0
        server.__exit__()
        page.wait_for_selector("[data-state=ended]")


def test_three_cards_fit_and_a_stall_and_a_failure_are_told(browser):
    result = with_picture(measured(invented(list("abcdefgh"), faces=4)), 4)
    view = View("clip", list("abcdefgh"), result.timeline.columns)
    view.add([Frame(70, 7, Picture.from_array(np.zeros((360, 640), np.uint8)))], result.timeline, 8, {"lag": 0})
    with view.server() as server, opened(browser, server.url, 1280, 800) as page:
        expect(page.locator(".face")).to_have_count(3)
        expect(page.locator(".face").last).to_be_in_viewport(ratio=0.99)
        with view._changed:  # which keeps the server from answering
            page.wait_for_selector("[data-state=stalled]")
        with pytest.raises(seqfer.SeqferError), view.running():
            raise seqfer.SeqferError("<b> stopped giving pictures")
        expect(page.locator("#failure")).to_have_text("<b> stopped giving pictures")
        expect(page.locator("#state")).to_have_text("Failed")


def test_a_replay_waits_for_its_page(browser, smiling_clip, tmp_path):
    command = [Path(sys.executable).with_name("seqfer"), "live", smiling_clip, "--no-browser", "-o", tmp_path / "a.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        url = process.stderr.readline().split()[-1]
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        assert len((tmp_path / "a.csv").read_text().splitlines()) == 1
        with opened(browser, url) as page:
            page.wait_for_selector("[data-state=ended] .face")
    assert process.returncode == 0


def test_a_view_that_nobody_watches_holds_one_lag_of_pictures():
    view = View("camera 0", ["neutral"])
    for number in range(100):
        view.add([Frame(number, number, None)], None, number + 1, {})
    assert [moment.frame.number for moment in view._moments] == [99]
