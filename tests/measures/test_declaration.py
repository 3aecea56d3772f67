import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seqfer
from seqfer import measures
from seqfer.live.decoder import LiveDecoder
from seqfer.video.reader import Video

BRIGHTNESS = """
import numpy as np

from seqfer.measures.declaration import Column, FrameMeasure, RawSignal
from seqfer.video.picture import Region

NOSE = RawSignal(
    "nose",
    lambda batch: batch.samples["nose"].mean(axis=(1, 2))[:, None],
    population=lambda: np.zeros(1),
    sample=lambda picture, points: picture.grey(Region(*points[30, :2].tolist(), 8), 4),
)
MEASURE = FrameMeasure(
    order=99,
    columns=(Column("glow", "Glow"), Column("glow_change", "Change of glow")),
    compute=lambda face: {
        "glow": face.per_frame(NOSE)[:, 0],
        "glow_change": face.per_frame(NOSE)[:, 0] - face.baseline.values["nose"],
    },
    signals=(NOSE,),
)
"""


@pytest.fixture
def add_measure(tmp_path, monkeypatch):
    def add(source):
        (tmp_path / "added.py").write_text(source)
        monkeypatch.setattr(measures, "__path__", [*measures.__path__, str(tmp_path)])
        measures._discovered.cache_clear()

    yield add
    sys.modules.pop("seqfer.measures.added", None)
    measures._discovered.cache_clear()


def test_one_new_file_reaches_analyze_and_live_with_its_baseline(add_measure, smiling_clip):
    add_measure(BRIGHTNESS)
    decoder = LiveDecoder(neutral="0:9")
    live = pd.concat([*map(decoder.feed, Video(smiling_clip)), decoder.flush()])
    timeline = seqfer.analyze(smiling_clip, neutral="0:9").timeline
    assert list(timeline)[-2:] == list(live)[-2:] == ["glow", "glow_change"]
    assert timeline["glow"].between(50, 255).all()
    np.testing.assert_allclose(live["glow"], timeline["glow"])
    assert timeline["glow_change"].mean() == pytest.approx(0, abs=0.01)


def test_the_measure_in_the_docs_reaches_the_timeline_and_the_report(add_measure, smiling_clip, tmp_path):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    add_measure(re.search(r"```text\n(import.*?)```", page, re.DOTALL)[1])
    result = seqfer.analyze(smiling_clip, keep_landmarks=True)
    assert result.timeline["widening"].between(0.05, 0.4).all()
    assert "Mouth widening" in result.write("report", tmp_path / "a.html").read_text(encoding="utf-8")
