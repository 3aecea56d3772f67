import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pympi.Elan import Eaf
from saving import CLASSES, cells, face, save, table
from sklearn.metrics import cohen_kappa_score

from seqfer import SeqferError, compare

HEADER = "video,start,end,expression,face\n"
ANNA = face(episodes=[(1, 3, "sadness"), (5, 8, "happiness")])
BORIS = "Observation id\tSource\tTime offset (s)\tMedia duration (s)\tSubject\tBehavior\tBehavior type"
BORIS += "\t{}\tMedia file name\n"
OBSERVATION = "obs\tplayer #1:C:/x/first.mp4;C:/x/v.mp4\t100\t20.000;10.000\tNo focal subject\t{}\tC:/x/v.mp4\n"


@pytest.fixture(autouse=True)
def _in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def coded(*rows, file="coding.csv"):
    return table(file, HEADER + "\n".join(rows))


@settings(max_examples=8)
@given(*[st.lists(st.sampled_from(CLASSES), min_size=10, max_size=10).filter(lambda each: len(set(each)) > 1)] * 2)
def test_kappa_is_scikit_learns(theirs, ours):
    save("out", "v.mp4", face(episodes=[(at, at + 1, name) for at, name in enumerate(ours) if name != "neutral"]))
    first, second = (
        coded(*(f"v,{at},{at + 1},{name}" for at, name in enumerate(each)), file=f"{file}.csv")
        for file, each in enumerate((theirs, ours))
    )
    for found in (compare("out", first), compare(second, first)):
        assert found.kappa == pytest.approx(cohen_kappa_score(theirs, ours))
        assert found.agreement == pytest.approx(np.mean(np.equal(theirs, ours)))


def elan():
    document = Eaf()
    document.add_linked_file("file:///D:/elsewhere/v.mp4", mimetype="video/mp4", time_origin=500)
    document.add_tier("Smile")
    document.add_annotation("Smile", 7000, 9500)
    document.add_annotation("default", 2500, 4500, "sadness")
    document.to_file("anna.eaf")
    return "anna.eaf"


def aggregated():
    rows = ["sadness\tSTATE\t123.000\t125.000", "smile\tSTATE\t127.500\t130.000", "cough\tPOINT\t124.000\t124.000"]
    return table("events.tsv", BORIS.format("Start (s)\tStop (s)") + "".join(map(OBSERVATION.format, rows)))


def tabular():
    rows = ["sadness\tSTART\t123.000", "sadness\tSTOP\t125.000", "smile\tSTART\t127.500", "smile\tSTOP\t130.000"]
    return table("events.tsv", BORIS.format("Time") + "".join(map(OBSERVATION.format, rows)))


@pytest.mark.parametrize("write", [elan, aggregated, tabular, lambda: coded("v,1,3,Sadness", "v,5.5,8,smile")])
def test_every_format_gives_the_same_figures_on_the_timelines_clock(write):
    save("out", "v.mp4", ANNA, lead_in=2)
    found = compare("out", write(), map="smile=happiness")
    assert (found.agreement, found.episode_f1, found.onset_error, found.onset_bias) == pytest.approx(
        (0.95, 1, 0.25, -0.25)
    )
    assert found.confusion.to_numpy().tolist() == [[5, 0.5, 0], [0, 2.5, 0], [0, 0, 2]]
    assert cells(found.disagreements, "start", "end", "coding", "results") == [[5, 5.5, "neutral", "happiness"]]


def test_unmapped_doubtful_and_twice_coded_time_is_left_out_and_counted():
    save("out", "v.mp4", ANNA | {"status": [(9, 10, "covered")]})
    coding = coded("v,1,3,frown", "v,5,8,happiness", "v,7,8,sadness")
    found = compare("out", coding)
    assert (found.unmapped, found.seconds, found.kappa, found.episode_f1) == ({"frown": 1}, 6, 1, 1)
    assert list(found.seconds_left_out.values()) == [1, 1, 2, 0]
    assert compare("out", coding, coded_only=True).seconds == 2


def test_the_interval_needs_several_videos_and_holds_kappa(run_seqfer):
    for name in "abcd":
        save("out", f"{name}.mp4", ANNA)
    assert compare("out", coded("a,5,8,happiness")).kappa_interval is None
    coding = coded("a,5,8,happiness", "b,4,8,happiness", "c,1,3,sadness", "d,1,3,yawn", "d,,,")
    run = run_seqfer("compare", "out", coding, "--json", "figures.json")
    figures = json.loads(Path("figures.json").read_text())
    assert figures["kappa_interval"][0] < figures["kappa"] < figures["kappa_interval"][1]
    assert figures["episodes"] == {"coding": 3, "results": 7, "matched": 3}
    assert (run.returncode, "'yawn' (1)" in run.stderr, "Episode F1: 0.60" in run.stdout) == (0, True, True)


def test_seqfers_own_export_agrees_with_its_results():
    save("out", "v.mp4", ANNA, face(x=600), formats=["elan"], rate=29.97, lead_in=2)
    found = compare("out", "out/v.eaf")
    assert (found.kappa, found.episode_f1, found.seconds) == pytest.approx((1, 1, 20.02), abs=0.001)
    assert found.disagreements.empty


def test_among_several_faces_the_coded_one_is_never_guessed():
    save("out", "v.mp4", face(x=600), ANNA)
    with pytest.raises(SeqferError, match="say who was coded"):
        compare("out", coded("v,5,8,happiness"))
    assert compare("out", coded("v,5,8,happiness"), face="left").episode_recall == 1
    assert compare("out", coded("v,5,8,happiness,1")).episode_recall == 0


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (HEADER + "w,1,2,sadness", {}, "row 2: 'w' has no results"),
        (HEADER + "v,1:00,2:00,sadness", {}, "row 2: it starts at 60 s"),
        (HEADER + "v,2,1,sadness", {}, "row 2: it ends at 1 s"),
        (HEADER + "v,1,2,smile", {"map": "smile=joy"}, "'joy', which is none of"),
        (HEADER + "v,1,2,smile", {"map": "smile"}, "maps no code"),
        (HEADER + "v,1,2,smile", {"coded_only": True}, "map the codes smile"),
        (BORIS.format("Time") + OBSERVATION.format("smile\tSTART\t121"), {}, "row 2: 'smile' starts and never stops"),
        ("a,b\n1,2", {}, "is not an ELAN file"),
    ],
)
def test_a_mistake_is_named(text, options, cause):
    save("out", "v.mp4", ANNA)
    with pytest.raises(SeqferError, match=cause):
        compare("out", table("coding.csv", text), **options)
