from xml.etree import ElementTree

import cv2
import pytest
from browser import chromium, opened
from playwright.sync_api import expect
from saving import face, save, table
from scipy import stats

from seqfer import summarize

SMILES = [0.2, 0.3, 0.7]


def test_the_index_draws_saves_warns_and_keeps_its_sort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["video,participant,Condition,start,end", "v0,P0,<b>,6,8"]
    for number, smile in enumerate([*SMILES, 0.9]):
        covered = [(0, 4.5, "covered")] * (number == 3)
        save("out", f"v{number}.mp4", face(smile=lambda times, smile=smile: smile, status=covered))
        rows.append(f"v{number},P{number},{'other' if covered else '<b>'},2,6")
    summarize("out", study=table("sheet.csv", "\n".join(rows)), by="condition", before=1)
    with chromium() as browser, opened(browser, tmp_path / "out/index.html") as page:
        expect(page.locator("#scarce li")).to_have_text("P3, v3.mp4, face 1: 1.5 s of 4.0 s")
        curve, at = page.evaluate("[courses.curves[0], courses.measures.findIndex((each) => each.name == 'smile')]")
        assert (curve["group"], curve["people"], curve["first"]) == ("<b>", 3, -1)
        assert curve["mean"][at] == [0.4] * 5
        assert curve["margin"][at] == pytest.approx([stats.t.ppf(0.975, 2) * stats.sem(SMILES)] * 5, abs=0.001)
        for kind in ("SVG", "PNG"):
            with page.expect_download() as download:
                page.locator("[data-measure=smile]").get_by_text(f"Save {kind}").click()
            download.value.save_as(download.value.suggested_filename)
        assert {"Smile", "<b>", "other"} <= set(ElementTree.parse("smile.svg").getroot().itertext())
        assert cv2.imread("smile.png").shape[1] > 1500
        for _ in range(2):
            page.get_by_role("button", name="Participant").click()
        page.reload()
        expect(page.locator("tbody th").first).to_have_text("v3.mp4")
