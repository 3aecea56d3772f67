"""Each export is read back by a library other than the one that wrote it, or for Parquet by pandas."""

import json
import sys
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from output.invented import AWKWARD, invented
from python_calamine import CalamineWorkbook
from speach import elan
from video.encoding import encode, resized

import seqfer
from seqfer.export.elan import media_urls
from seqfer.export.formats import FORMATS
from seqfer.export.linking import lead_in
from seqfer.video.reader import Video


def read_sheet(path):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    return pd.DataFrame(rows, columns=header)


@pytest.fixture(scope="module")
def result():
    return invented()


def test_elan_has_a_tier_for_each_face_with_its_votes_and_doubts(result, tmp_path):
    document = elan.read_eaf(result.write("elan", tmp_path / "a.eaf"))
    for face, episodes in result.episodes.groupby("face"):
        tier, votes = list(document[f"face {face}"]), list(document[f"face {face} votes"])
        assert [each.value for each in tier] == episodes["expression"].tolist()
        assert [each.from_ts.sec for each in tier] == pytest.approx(episodes["start"].tolist())
        assert [each.to_ts.sec for each in tier] == pytest.approx((episodes["end"] + 0.1).tolist())
        assert [each.ref_id for each in votes] == [each.ID for each in tier]
    assert document["face 1 votes"][0].value == "HMM neutral, KNN =1+1, SVM =1+1; confidence 0.75"
    doubt = document["face 1 doubt"][0]
    assert (doubt.value, doubt.from_ts.sec, doubt.to_ts.sec) == ("covered", 2, 3)


def test_elan_links_to_the_video(result, sample, tmp_path):
    (video := tmp_path / "a & é.mp4").write_bytes(sample.read_bytes())
    (tmp_path / "out").mkdir()
    document = elan.read_eaf(replace(result, footage=Video(video)).write("elan", tmp_path / "out" / "a.eaf"))
    assert (document.media_url, document.relative_media_url) == (video.as_uri(), "../a & é.mp4")


def test_elan_links_to_a_windows_share_by_a_valid_uri():
    video = PureWindowsPath(r"\\host\lab\100% [a].mp4")
    whole, second = media_urls(video, video.as_posix())
    assert (whole, second) == ("file://host/lab/100%25%20%5Ba%5D.mp4", "file://host/lab/100%25 %5Ba%5D.mp4")


@pytest.mark.parametrize(("suffix", "lead"), [("mp4", 2), ("mkv", 0)])
def test_only_an_mp4s_first_timestamp_shows_in_the_player(sample_pictures, tmp_path, suffix, lead):
    video = encode(tmp_path / f"late.{suffix}", resized(sample_pictures[:6], 64, 36), stamps=range(48, 54))
    assert lead_in(Video(video)) == pytest.approx(lead)


def test_annotations_follow_the_player_where_the_sound_starts_first(result, sample_pictures, tmp_path):
    video = encode(tmp_path / "late.mp4", resized(sample_pictures[:6], 64, 36), stamps=range(24, 30), sound=2)
    late = replace(result, footage=Video(video))
    assert 'TIME_ORIGIN="1000"' in late.write("elan", tmp_path / "a.eaf").read_text(encoding="utf-8")
    assert read_sheet(late.write("boris", tmp_path / "a.xlsx"))["time"][0] == result.episodes["start"][0] + 1


@settings(max_examples=8)
@given(faces=st.integers(1, 3), hold=st.integers(1, 20), rate=st.sampled_from([3, 29.97, 240]), count=st.integers(2, 4))
def test_boris_pairs_the_rows_into_the_episodes(tmp_path_factory, faces, hold, rate, count):
    result = invented(AWKWARD[1:count], 60, faces, hold, rate)
    events = read_sheet(result.write("boris", tmp_path_factory.mktemp("boris") / "a.xlsx"))
    assert list(events) == ["time", "subject", "code", "modifier", "comment"]
    assert events["time"].is_monotonic_increasing
    assert not events.duplicated(["time", "subject"]).any()
    begun, states = {}, []
    for time, *key in events.iloc[:, :4].to_numpy():
        if (key := tuple(key)) in begun:
            states.append((begun.pop(key), *key[:2], time))
        else:
            begun[key] = time
    assert not begun
    for state, episode in zip(sorted(states), result.episodes.itertuples(), strict=True):
        assert state[1:3] == (f"face {episode.face}", episode.expression)
        assert state[::3] == pytest.approx((episode.start, episode.end + 1 / rate), abs=0.002)


def test_characters_that_xml_cannot_hold_are_marked(tmp_path):
    result = invented(["bell\a"], faces=1)
    assert read_sheet(result.write("boris", tmp_path / "a.xlsx"))["code"][0] == "bell\ufffd"
    assert elan.read_eaf(result.write("elan", tmp_path / "a.eaf"))["face 1"][0].value == "bell\ufffd"


def test_parquet_holds_the_timeline_and_the_run(sample_result, tmp_path):
    path = sample_result.write("parquet", tmp_path / "a.parquet")
    assert pd.read_parquet(path).to_csv() == sample_result.timeline.to_csv()
    assert json.loads(pq.read_schema(path).metadata[b"seqfer"]) == sample_result.run


def test_parquet_without_its_extra_says_how_to_install_it(result, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "seqfer.export.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(seqfer.SeqferError, match=r'pip install "\.\[parquet\]"'):
        result.write("parquet", tmp_path / "a.parquet")


def test_landmarks_line_up_with_the_timeline(tmp_path):
    result = invented(frames=2300)
    table = pd.read_csv(result.write("landmarks", tmp_path / "a.csv"))
    keys = ["frame", "time", "face"]
    assert np.array_equal(table[keys], result.timeline[keys].dropna().astype(float))
    for face, marks in result.landmarks.items():
        for name, values in zip(["x", "y", "dx", "dy"], np.dstack([marks.points, marks.displacements]).T, strict=True):
            written = table[table["face"] == face][[f"{name}_{point}" for point in range(68)]]
            assert np.allclose(written, values.T, atol=0.006 if len(name) == 1 else 6e-5)


def test_every_format_copes_with_a_video_without_a_face(sample_result, tmp_path):
    empty = seqfer.analyze(encode(tmp_path / "wall.mp4", [np.zeros((48, 64, 3), np.uint8)] * 3))
    paths = {name: empty.write(name, tmp_path / f"wall.{format.suffix}") for name, format in FORMATS.items()}
    assert read_sheet(paths["boris"]).empty
    assert pd.read_csv(paths["landmarks"]).empty
    assert not any(len(tier) for tier in elan.read_eaf(paths["elan"]))
    assert len(list(Video(paths["overlay"]))) == 3
    assert "No face was found" in paths["report"].read_text(encoding="utf-8")
    assert pq.read_schema(paths["parquet"]) == pq.read_schema(sample_result.write("parquet", tmp_path / "a.parquet"))
    assert empty.plot().get_suptitle() == "wall.mp4: no face"
    assert "0 faces" in empty._repr_html_()
