import json
import shutil
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from making import write_video
from sklearn import metrics

import seqfer
from seqfer.learning import registry
from seqfer.learning.evaluation import trial
from seqfer.learning.evaluation.scores import Evaluation, interval_of


def test_subjects_are_dealt_in_order_and_never_trained_on_when_tested(own_dataset, monkeypatch):
    trained, tested = [], []

    def watch(name, subjects, clips_at):
        real = getattr(trial, name)
        monkeypatch.setattr(
            trial, name, lambda *given: subjects.append({c.sample.subject for c in given[clips_at]}) or real(*given)
        )

    watch("fit_model", trained, 0)
    watch("name_clips", tested, 1)
    scores = seqfer.evaluate(own_dataset, folds=2)
    assert tested == trained[::-1] == [{"anna", "cleo"}, {"ben", "dev"}]
    assert (scores.samples, scores.accuracy, scores.caution) == (8, 1, None)


def test_the_command_prints_and_writes_its_figures(own_dataset, tmp_path, run_seqfer):
    run = run_seqfer("evaluate", own_dataset, "--json", "a/b.json", "--plot", "b.png")
    assert run.returncode == 0
    assert "=frown [1]" in run.stdout
    figures = json.loads((tmp_path / "a/b.json").read_text())
    assert (figures["samples"], figures["confusion"]) == (8, [[4, 0], [0, 4]])
    assert figures["members"] == {"hmm": 1, "knn": 1, "svm": 1}
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")


def test_a_model_scored_on_its_own_subjects_says_so(own_dataset):
    scores = seqfer.evaluate(own_dataset, model=seqfer.train(own_dataset))
    assert "trained on 4 of these 4 subjects" in scores.caution


def test_a_set_without_subjects_must_ask_for_the_split_by_image(own_dataset, tmp_path):
    for clip in own_dataset.glob("*/*/1.mp4"):
        (folder := tmp_path / clip.parts[-3]).mkdir(exist_ok=True)
        shutil.copy(clip, folder / f"{clip.parts[-2]}.mp4")
    with pytest.raises(seqfer.SeqferError, match=r"happy/anna/1\.mp4, or ask for --split image"):
        seqfer.evaluate(tmp_path)
    assert "people may repeat" in seqfer.evaluate(tmp_path, split="image", features="motion").caution


def test_subjects_that_the_net_has_seen_are_refused(own_dataset, monkeypatch):
    net = replace(registry.default_net(), trained_on={own_dataset.name: ["ben"]})
    monkeypatch.setattr(registry, "default_net", lambda: net)
    with pytest.raises(seqfer.SeqferError, match=r"net was trained on .* \(ben\)"):
        seqfer.evaluate(own_dataset)


def test_a_comparison_that_leaves_out_every_method_says_why(own_dataset, monkeypatch):
    net = replace(registry.default_net(), trained_on={own_dataset.name: ["ben"]})
    monkeypatch.setattr(registry, "default_net", lambda: net)
    with pytest.raises(seqfer.SeqferError, match="no method can be tested so: the appearance net was trained on"):
        seqfer.evaluate(own_dataset, method="all", features="both")


def test_the_figures_on_an_example_worked_by_hand():
    columns = {
        "subject": "ppqqrr",
        "label": "aaaabb",
        "verdict": "aaabba",
        "hmm": "aaabba",
        "knn": "aababb",
        "svm": "bbabba",
    }
    table = pd.DataFrame({name: list(letters) for name, letters in columns.items()})
    scores = Evaluation("set", "folds", "clip", table.assign(file="x", confidence=[0.95] * 3 + [0.25] * 3), {}, None)
    assert scores.accuracy == pytest.approx(4 / 6)
    assert scores.balanced_accuracy == metrics.balanced_accuracy_score(table["label"], table["verdict"]) == 0.625
    assert scores.confusion.to_numpy().tolist() == [[3, 1], [1, 1]]
    assert scores.members == pytest.approx({"hmm": 4 / 6, "knn": 5 / 6, "svm": 2 / 6})
    assert scores.svm_asked == 0.5
    assert scores.calibration_error == pytest.approx((0.15 + 0.25) / 6)
    assert scores.interval == pytest.approx((0.3, 1), abs=0.001)  # Wilson's below, and the resampled one above


@pytest.mark.parametrize(("options", "least"), [({}, 0.96), ({"source": "landmarks"}, 0.93)])
def test_accuracy_on_ckplus_has_not_slipped(data, options, least):
    scores = seqfer.evaluate(data / "ckplus", **options)
    assert scores.samples == 327
    assert scores.accuracy >= least


def copied(own_dataset, root, names):
    """`names` are class/person, or a class alone. The classes alternate between the set's two."""
    for index, name in enumerate(names):
        shutil.copytree(sorted(own_dataset.iterdir())[index % 2] / "anna", root / name)
    return root


def test_one_shared_class_is_not_scored_as_perfect(own_dataset, tmp_path):
    with pytest.raises(seqfer.SeqferError, match=r"has bored, neutral, and the model has .*happiness"):
        seqfer.evaluate(copied(own_dataset, tmp_path, ["neutral/a", "bored/a"]), model=seqfer.load_model())


def test_a_model_trained_on_unnamed_people_may_have_seen_these(own_dataset, tmp_path):
    model = seqfer.train(copied(own_dataset, tmp_path / "loose", ["down", "up"]), features="motion")
    scores = seqfer.evaluate(copied(own_dataset, tmp_path / "named", ["down/a", "up/a"]), model=model)
    assert "loose does not name every subject" in scores.caution
    assert scores.interval == (0, 1)


def test_a_fold_that_leaves_one_class_says_so(own_dataset, tmp_path):
    with pytest.raises(seqfer.SeqferError, match="too small to cross-validate"):
        seqfer.evaluate(copied(own_dataset, tmp_path, ["down/a", "up/b"]), features="motion")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_names_that_are_not_utf8(own_dataset, tmp_path):
    names = [f"{label}/{person}" for person in ("a", "Ren\udce9") for label in ("tr\udce8s", "up")]
    scores = seqfer.evaluate(copied(own_dataset, tmp_path, names), features="motion")
    assert scores.recall == {"tr\\xe8s": 1, "up": 1}


def test_the_figures_never_replace_a_model(own_dataset, tmp_path, run_seqfer):
    (tmp_path / "my.seqfer").write_text("a model")
    assert "is not a .json file" in run_seqfer("evaluate", own_dataset, "--json", "my.seqfer").stderr
    assert (tmp_path / "my.seqfer").read_text() == "a model"


def test_two_subjects_who_score_alike_give_a_wide_interval():
    low, high = interval_of(pd.Series([True, False] * 20), pd.Series(["p"] * 20 + ["q"] * 20))
    assert low < 0.25 and high > 0.75


def test_a_finished_model_is_scored_by_what_analyze_writes(own_dataset, tmp_path):
    folder = copied(own_dataset, tmp_path / "set", ["Angry/a", "happy/a"])
    write_video(folder / "happy/b/wall.mp4", [np.full((90, 160, 3), 90, np.uint8)] * 3)
    scores = seqfer.evaluate(folder, model="default")
    timelines = [seqfer.analyze(file).timeline for file in scores.predictions["file"][:2]]
    assert scores.predictions["verdict"].tolist() == [
        *(each["expression"].mode()[0] for each in timelines),
        "(no face)",
    ]
    assert (scores.model, scores.forced_choice, scores.accuracy) == ("the default model", False, pytest.approx(1 / 3))
    forced = seqfer.evaluate(folder, model="default", forced_choice=True)
    assert set(forced.predictions["verdict"]) <= {"anger", "happiness"} and forced.skipped == {"no face found": 1}


def test_workers_give_the_same_answers_for_a_model_that_has_run(own_dataset, monkeypatch):
    model = seqfer.train(own_dataset)
    alone = seqfer.evaluate(own_dataset, model=model).predictions
    monkeypatch.setattr("seqfer.learning.evaluation.as_analysed._FEWEST_FOR_WORKERS", 0)
    pd.testing.assert_frame_equal(seqfer.evaluate(own_dataset, model=model, jobs=2).predictions, alone)


def test_the_default_models_score_stands_beside_any_other(own_dataset, tmp_path, run_seqfer):
    copied(own_dataset, tmp_path / "set", ["sad/a", "happy/a", "sad/b", "happy/b"])
    trained = run_seqfer("train", "set", "-o", "my.seqfer").stdout
    assert "Scored: hybrid, trained afresh, in 2 folds" in trained and "The default model: 100.0%" in trained
    scores = seqfer.evaluate(tmp_path / "set", model=tmp_path / "my.seqfer")
    assert scores.model.endswith("my.seqfer") and scores.to_dict()["beside_default"]["samples"] == 4
