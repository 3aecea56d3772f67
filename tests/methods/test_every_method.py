import json
import shutil
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import seqfer
from seqfer.learning import registry
from seqfer.learning.datasets import tracking

PUBLISHED = """hybrid hmm knn svm flow-svm ica-hmm brow-hmm ratio-svm mesh-svm gabor-svm lbp-svm gabor-2dpca-svm
curvelet-2dpca-mlp pca-ica ica-svc fernet-1 fernet-2 fernet-3 cnn-mcf-elm""".split()
# One of each kind of method, and of each kind of classifier that takes the part states.
WITH_PARTS = {"hybrid", "flow-svm", "mesh-svm", "curvelet-2dpca-mlp", "fernet-2", "cnn-mcf-elm"}
VOTERS = {"hybrid": {"hmm", "knn", "decided_by"}, "flow-svm": {"svm"}, "ica-hmm": {"hmm"}, "brow-hmm": {"hmm"}}
VOTERS |= {member: {member} for member in ("hmm", "knn", "svm")}


def test_the_command_lists_them_all(run_seqfer):
    listed = [line.split()[0] for line in run_seqfer("methods").stdout.splitlines()[1:]]
    assert set(listed) >= set(PUBLISHED) and listed[0] == "hybrid"


@pytest.mark.parametrize("name", registry.NAMES)
def test_it_trains_saves_and_analyses(name, own_dataset, smiling_clip, sample_result, tmp_path, monkeypatch):
    if extra := registry.method_named(name).extra:
        pytest.importorskip(extra)
    trained = seqfer.train(own_dataset, output=tmp_path / "m", method=name, parts=name in WITH_PARTS)
    monkeypatch.setitem(sys.modules, "torch", None)
    result = seqfer.analyze(smiling_clip, model=tmp_path / "m")
    timeline = result.timeline
    pd.testing.assert_frame_equal(timeline, seqfer.analyze(smiling_clip, model=trained).timeline)
    assert list(timeline.filter(regex="^(?!p_)")) == list(sample_result.timeline.filter(regex="^(?!p_)"))
    assert set(timeline["expression"]) == set(result.episodes["expression"]) == {"笑顔"}
    voted = {column for column in ("hmm", "knn", "svm", "decided_by") if timeline[column].notna().any()}
    assert voted == VOTERS.get(name, set())
    assert timeline["confidence"].between(0.5, 1).all() and np.allclose(timeline.filter(regex="^p_").sum(axis=1), 1)
    assert result.run["model"]["method"] == name


def test_frame_scores_are_cut_into_episodes(own_dataset, sample_pictures, tmp_path):
    from making import write_video

    shutil.copytree(own_dataset / "笑顔", tmp_path / "set/smile")
    shutil.copytree(own_dataset / "=frown [1]", tmp_path / "set/neutral")
    rest, smile = sample_pictures[16:52], sample_pictures[280:316]
    video = write_video(tmp_path / "v.mp4", rest + smile[:1] + rest + smile + rest)
    model = seqfer.train(tmp_path / "set", method="lbp-svm")
    for neutral in (None, (0, 1), seqfer.calibrate(video, span=(0, 1))):
        episodes = seqfer.analyze(video, model=model, neutral=neutral).episodes
        assert episodes["expression"].tolist() == ["smile"]  # the single smiling frame is no episode
        assert episodes[["start_frame", "end_frame"]].iloc[0].tolist() == pytest.approx([73, 108], abs=6)


def test_all_tracks_once_and_says_what_it_left_out(own_dataset, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SEQFER_CACHE", str(tmp_path / "file/unwritable"))
    tracked, real = [], tracking.track_stretches
    monkeypatch.setattr(tracking, "track_stretches", lambda *given: tracked.append(1) or real(*given))
    comparison = seqfer.evaluate(own_dataset, method="all", features="motion", folds=2)
    assert len(tracked) == 8
    assert sorted([*comparison.table["method"], *comparison.left_out]) == registry.NAMES
    assert "reads pictures alone" in comparison.left_out["lbp-svm"]
    assert (comparison.table[["training_seconds", "frame_seconds"]] > 0).all(axis=None)


def test_the_command_prints_one_table(own_dataset, tmp_path, run_seqfer):
    options = "--method all --features motion --folds 2 --json all.json --plot all.svg".split()
    run = run_seqfer("evaluate", own_dataset, *options)
    figures = json.loads((tmp_path / "all.json").read_text())["methods"]
    assert list(figures["knn"]["members"]) == ["knn"] and figures["ratio-svm"]["members"] == {}
    for name, scores in figures.items():
        assert any(line.split()[:2] == [name, f"{scores['accuracy']:.1%}"] for line in run.stdout.splitlines())
    assert "mesh-svm" in (tmp_path / "all.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "lbp"}, "'lbp' is no choice of method"),
        ({"method": "lbp-svm", "features": "motion"}, "reads pictures alone"),
        ({"method": "mesh-svm", "source": "landmarks"}, "needs images"),
        ({"labels": "soft"}, "has one label for each face"),
    ],
)
def test_options_that_do_not_go_together(own_dataset, options, cause):
    for call in (seqfer.train, seqfer.evaluate):
        with pytest.raises(seqfer.SeqferError, match=cause):
            call(own_dataset, **options)


def test_a_net_without_pytorch_names_the_extra(own_dataset, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda name: None if name == "torch" else find_spec(name))
    with pytest.raises(seqfer.SeqferError, match="fernet-1 needs the extra 'torch'"):
        seqfer.train(own_dataset, method="fernet-1")


def test_a_frame_method_from_landmark_files_analyses_video(data, sample):
    model = seqfer.train(data / "ckplus", method="ratio-svm", source="landmarks")
    timeline = seqfer.analyze(sample, model=model).timeline
    assert (timeline["expression"][timeline["time"] > 10.5] == "happiness").mean() > 0.9


@pytest.mark.parametrize("name", ["lbp-svm", "gabor-svm"])
def test_accuracy_on_ckplus_has_not_slipped(data, name):
    assert seqfer.evaluate(data / "ckplus", method=name).accuracy >= 0.89
