"""The report and the index, in real Chromium."""

import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from browser import chromium, opened
from output.acting import drag, press, seek
from output.invented import AWKWARD, invented, measured, voted_by, with_picture
from PIL import Image
from playwright.sync_api import expect
from video.encoding import encode

from seqfer.export.palette import colours, rgb
from seqfer.measures import declared_columns
from seqfer.report.index import IndexEntry, write_index
from seqfer.video.reader import Video

SETTLED = "() => document.body.dataset.video === 'true' && !document.querySelector('video').seeking"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def counting(path, **how):
    """An invented result over a video in which frame n is grey 20 + 5 * (n % 40)."""
    pictures = [np.full((72, 128, 3), 20 + 5 * (number % 40), np.uint8) for number in range(120)]
    return replace(invented(name=path.name), footage=Video(encode(path, pictures, rate=10, **how)))


def pixels(page, selector):
    return np.array(Image.open(BytesIO(page.screenshot(clip=page.locator(selector).bounding_box()))).convert("RGB"))


def count_shown(page):
    stage = pixels(page, "#stage")
    return round((stage[len(stage) // 2, 10].mean() - 20) / 5)


def test_the_sample_plays_offline_with_its_episodes_apexes_and_votes(browser, sample_result, tmp_path):
    with opened(browser, sample_result.write("report", tmp_path / "a.html")) as page:
        page.wait_for_function(SETTLED)
        loaded = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
        assert not [address for address in loaded if not address.startswith("file:")]
        cards = page.locator(".card")
        expect(cards).to_have_count(len(sample_result.episodes))
        for card, episode in zip(cards.all(), sample_result.episodes.fillna("not asked").itertuples(), strict=True):
            assert card.locator(".votes bdi").all_text_contents() == [episode.hmm, episode.knn, episode.svm]
            assert card.locator("img").get_attribute("src").startswith("data:image/jpeg")
        cards.last.click()
        expect(page.locator("#now-expression")).to_have_text("happiness")
        page.wait_for_function(SETTLED)
        assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(episode.apex, abs=0.05)
        before = page.inner_text("#frame")
        page.keyboard.press("Space")
        expect(page.locator("#frame")).not_to_have_text(before)


@pytest.mark.parametrize("members", [[], ["svm"]])
def test_another_method_shows_its_own_votes_alone_and_the_parts(browser, tmp_path, members):
    with opened(browser, voted_by(invented(), members).write("report", tmp_path / "a.html")) as page:
        card = page.locator(".card", has_text="face 1").nth(1)
        card.click()
        expect(page.locator("#now-details")).to_contain_text("brows relaxed eyes open mouth corners up")
        assert card.locator(".votes small").all_text_contents() == [member.upper() for member in members]
        assert page.inner_text("#now-face") == "Face 1"
        assert not re.search("ruled|not asked|agreement|null|NaN", page.inner_text("body"))


@pytest.mark.parametrize("how", [{}, {"stamps": range(30, 150)}, {"stamps": range(30, 150), "sound": 15}])
def test_clicks_and_keys_bring_up_the_very_frame(browser, tmp_path, how):
    result = counting(tmp_path / "#1 100%?.mp4", **how)
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        page.wait_for_function(SETTLED)
        width = page.locator("#lanes canvas").first.bounding_box()["width"]
        page.click("#lanes canvas", position={"x": width * 65.5 / 120, "y": 10})
        page.keyboard.press(".")
        page.wait_for_function(SETTLED)
        assert (page.inner_text("#frame"), page.inner_text("#now-expression")) == ("frame 66", AWKWARD[3])
        assert count_shown(page) == 66 % 40


def test_lanes_faces_keys_and_filters(browser, tmp_path):
    result = invented(name="<img src=x>.mp4")
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        page.wait_for_selector("[data-ready]")
        assert page.inner_text("h1") == "<img src=x>.mp4"
        assert page.locator(".name").all_text_contents() == result.episodes["expression"].tolist()
        lane = pixels(page, "#lanes canvas >> nth=0")[2]
        covered, plain, faceless = (lane[len(lane) * frame // 120 :][:20] for frame in (22, 33, 112))
        assert (plain == rgb(colours(AWKWARD)["=1+1"])).all()
        assert 0 < (covered == plain).all(axis=1).sum() < 20
        assert np.median(faceless) == 255

        for episode in result.episodes.head(3).itertuples():
            page.keyboard.press("ArrowRight")
            assert page.inner_text("#frame") == f"frame {round(episode.apex * 10)}"
            assert page.inner_text("#now-face").startswith(f"Face {episode.face}")
        page.keyboard.press("ArrowLeft")
        assert page.inner_text("[aria-current] .who") == "#2, face 2"
        drawn = page.evaluate("document.querySelector('#stage canvas').toDataURL()").partition(",")[2]
        stage = np.array(Image.open(BytesIO(b64decode(drawn))))
        x, y = (result.landmarks[2].points[10] * len(stage) / 360).astype(int).T
        assert np.median(stage[y, x].min(axis=1)) > 150, "the points"

        page.evaluate("window.setTimeout = () => {}")  # a busy browser lets keys overtake its timers
        page.get_by_role("button", name="SVM ruled").click()
        page.keyboard.press("ArrowRight")
        assert page.inner_text("[aria-current] .who") == "#5, face 1"
        page.select_option("#speed", "4")
        page.keyboard.press("Enter")
        expect(page.locator("#frame")).to_have_text("frame 79")
        expect(page.locator("#play")).not_to_have_class("on")


def test_snapshots_stand_in_for_a_video_that_the_browser_cannot_play(browser, tmp_path):
    result = counting(tmp_path / "a.avi", codec="mpeg4")
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        expect(page.locator("#notice")).to_contain_text("cannot play")
        page.keyboard.press("ArrowRight")
        page.evaluate("document.querySelector('#snapshot').decode()")
        assert (page.inner_text("#frame"), count_shown(page)) == ("frame 30", 30)


def test_a_snapshot_never_comes_from_another_stretch(browser, tmp_path):
    result = counting(tmp_path / "a.mp4")
    report = result.write("report", tmp_path / "a.html")
    result.footage.path.unlink()
    with opened(browser, report) as page:
        expect(page.locator("#notice")).to_contain_text("missing")
        for frame, has_one in [(18, True), (21, True), (81, True), (115, False)]:
            seek(page, frame)
            assert page.is_visible("#snapshot") == has_one
            if has_one:
                page.evaluate("document.querySelector('#snapshot').decode()")
                assert count_shown(page) // 20 == frame % 40 // 20


def test_a_chosen_video_is_kept_in_step_and_checked(browser, tmp_path):
    result = counting(tmp_path / "a.ts", stamps=range(15, 135))
    copy = counting(tmp_path / "copy.mp4").footage.path
    stripes = np.zeros((72, 128, 3), np.uint8)
    stripes[:, :64] = 200
    others = {
        "it lasts 0:03.0": [stripes] * 30,
        "another shape": [stripes[:, :72]] * 120,
        "another picture": [stripes] * 120,
    }
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        for at, (why, pictures) in enumerate(others.items()):
            page.set_input_files("#notice input", encode(tmp_path / f"{at}.mp4", pictures, rate=10))
            expect(page.locator("#notice.mismatch")).to_contain_text(why)
        page.set_input_files("#notice input", copy)
        expect(page.locator("#notice")).to_contain_text("Showing copy.mp4")
        seek(page, 47)
        page.wait_for_function(SETTLED)
        assert count_shown(page) == 47 % 40


def test_the_end_of_an_mp4_that_starts_late_can_be_reached(browser, tmp_path):
    result = counting(tmp_path / "a.mp4", stamps=range(30, 150))
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        page.wait_for_function(SETTLED)
        seek(page, 117)
        page.wait_for_function(f"{SETTLED} && document.querySelector('video').currentTime > 14.7")
        assert count_shown(page) == 117 % 40
        page.set_input_files("#notice input", result.footage.path)
        expect(page.locator("#notice span")).to_have_text("Showing a.mp4.")


def test_a_photo_and_a_video_without_faces_bear_every_key(browser, tmp_path):
    photo = measured(invented(["happiness"], frames=1, faces=1))
    empty = replace(photo, timeline=photo.timeline.assign(face=np.nan, status="no_face"), episodes=photo.episodes[:0])
    for result, reading in [(photo, "happiness"), (empty, "no face")]:
        with opened(browser, result.write("report", tmp_path / "a.html")) as page:
            expect(page.locator("#now-expression")).to_have_text(reading)
            press(page, "ArrowRight", "Enter", "Space", *"+-0,.fasem2xzXj", "Delete", "ArrowLeft", "Escape", "n")


def test_choosing_a_face_narrows_the_list_and_the_keys(browser, tmp_path):
    result = invented()
    result.run["faces"] = [{"face": 2, "name": "</script>Zoë"}]
    own = result.episodes[result.episodes["face"] == 2]
    with opened(browser, result.write("report", tmp_path / "a.html")) as page:
        page.click("#lanes button >> text=</script>Zoë")
        expect(page.locator(".card")).to_have_count(len(own))
        for episode in own.itertuples():
            page.keyboard.press("ArrowRight")
            assert page.inner_text("#frame") == f"frame {round(episode.apex * 10)}"
            assert page.inner_text("#now-face").startswith("</script>Zoë, face 2")
        stage = page.locator("#stage").bounding_box()
        page.click("#stage", position={"x": stage["width"] / 3, "y": stage["height"] / 2})
        assert page.inner_text("#lanes [aria-pressed=true]") == "face 1"
        page.keyboard.press("a")
        expect(page.locator(".card")).to_have_count(len(result.episodes))


def test_enter_plays_the_episode_in_view_to_its_end_and_no_further(browser, tmp_path):
    with opened(browser, invented(faces=1).write("report", tmp_path / "a.html")) as page:
        page.wait_for_selector("[data-ready]")
        press(page, "Tab", "Enter", "ArrowRight")
        expect(page.locator(".card:focus .who")).to_have_text("#2")
        page.select_option("#speed", "4")
        page.focus("[aria-current]")
        press(page, "Enter", "Space", "Space")
        expect(page.locator("#frame")).to_have_text("frame 59")
        expect(page.locator("#play")).not_to_have_class("on")

        seek(page, 3)
        drag(page, 62, 90)
        page.dblclick("#lanes canvas")
        assert page.inner_text("#frame") == "frame 3"
        drag(page, 62, 90)
        press(page, "Enter")
        expect(page.locator("#frame")).to_have_text("frame 79")


def test_declared_measures_are_shown_or_offered_and_a_picture_is_no_person(browser, tmp_path):
    result = with_picture(measured(invented(faces=3)), 3)
    result.episodes["speaking"] = [0.8] + [0.1] * (len(result.episodes) - 1)
    result.timeline.loc[result.timeline["frame"] == 7, "status"] = "cut_off"
    columns = declared_columns(result.timeline.columns)
    with opened(browser, result.write("report", tmp_path / "a.html"), 700, 650) as page:
        labels = page.locator("[data-measure] .label > span")
        expect(labels).to_have_text([column.label for column in columns if column.shown])
        offered = page.locator("#add-measure option:enabled").all_text_contents()
        assert offered == [column.label for column in columns if not column.shown]
        page.select_option("#add-measure", label="Head yaw")
        seek(page, 5)
        assert int(page.inner_text("[data-measure=yaw] output")) == round(result.timeline["yaw"][5])
        seek(page, 7)
        assert page.inner_text("#now-note") == "but the face is partly out of view"
        assert page.locator("#lanes button").all_inner_texts() == ["face 1", "face 2"]
        assert "2 faces" in page.inner_text("header")
        expect(page.locator(".card", has_text="speaking")).to_have_count(1)


@pytest.mark.parametrize("size", [(1366, 650), (700, 650)])
def test_the_leading_probability_is_in_sight_among_many_classes(browser, tmp_path, size):
    result = measured(invented([f"class {number}" for number in range(20)], hold=5))
    with opened(browser, result.write("report", tmp_path / "a.html"), *size) as page:
        seek(page, 97)
        page.evaluate("scrollTo(0, 0)")
        expect(page.locator(".probability.leading")).to_contain_text("class 19")
        expect(page.locator(".probability.leading")).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_hour_stays_small_and_can_be_zoomed_to_single_frames(browser, tmp_path):
    report = measured(invented(frames=108_000, faces=1, hold=150, rate=30)).write("report", tmp_path / "a.html")
    assert report.stat().st_size < 6e6
    with opened(browser, report) as page:
        expect(page.locator("#curves-title")).to_contain_text("averaged", timeout=20_000)
        box = page.locator("#curves canvas").first.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 30)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2 + 8, box["y"] + 30, steps=2)
        page.mouse.up()
        expect(page.locator("#curves-title")).not_to_contain_text("averaged")
        assert page.inner_text("#frame") == "frame 0", "a drag is not a click"
        page.click("#curves canvas")
        assert re.match(r"30:[12]", page.inner_text("#time"))


def test_the_index_compares_sorts_and_links(browser, tmp_path):
    def shares(share):
        return pd.DataFrame({"face": [1], "seconds_seen": 75.0, "share_neutral": 1 - share, "share_<b>": share})

    (tmp_path / "sub").mkdir()
    report = invented(name="#1 <i>.mp4").write("report", tmp_path / "sub" / "#1 <i>.report.html")
    entries = [
        IndexEntry("bad\udcff.mp4", None, pd.DataFrame(), "<s> is empty"),
        IndexEntry("low.mp4", None, shares(0.1), "cut short"),
        IndexEntry("far.mp4", None, shares(float("nan"))),
        IndexEntry("#1 <i>.mp4", report, shares(0.8)),
    ]
    write_index(entries, tmp_path / "index.html")
    with opened(browser, tmp_path / "index.html") as page:
        page.get_by_role("button", name="<b>").click()
        rows = [" ".join(row.split()) for row in page.locator("tbody tr").all_inner_texts()]
        assert rows == [
            "#1 <i>.mp4 1 1 min 15 s 20% 80%",
            "low.mp4 cut short 1 1 min 15 s 90% 10%",
            "bad?.mp4 <s> is empty",
            "far.mp4 1 1 min 15 s Never seen clearly.",
        ]
        page.click("tbody a")
        expect(page.locator("h1")).to_have_text("#1 <i>.mp4")
