import shutil
from pathlib import Path

import numpy as np
import pytest
from making import write_video

import seqfer
from seqfer.learning.datasets import tracking
from seqfer.learning.datasets.layouts import read_dataset


@pytest.mark.parametrize("features", ["both", "motion", "appearance"])
def test_any_class_names_train_and_analyse(own_dataset, smiling_clip, tmp_path, features):
    seqfer.train(own_dataset, output=tmp_path / "my.seqfer", features=features)
    timeline = seqfer.analyze(smiling_clip, model=tmp_path / "my.seqfer").timeline
    assert list(timeline.filter(regex="^p_")) == ["p_=frown [1]", "p_笑顔"]
    assert set(timeline["expression"]) == {"笑顔"}


def test_the_second_run_tracks_nothing_and_gives_the_same_file(own_dataset, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQFER_CACHE", str(tmp_path))
    seqfer.train(own_dataset, output=tmp_path / "first")
    monkeypatch.delattr(tracking, "track_stretches")
    model = seqfer.train(own_dataset, output=tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert model.sha256 == seqfer.load_model(tmp_path / "first").sha256


def test_a_changed_file_is_tracked_again_and_every_skip_has_its_reason(own_dataset, tmp_path, run_seqfer):
    copy = shutil.copytree(own_dataset, tmp_path / "copy")
    seqfer.train(copy, features="motion")
    write_video(copy / "笑顔/anna/1.mp4", [np.zeros((64, 96, 3), np.uint8)] * 2)
    (copy / "笑顔/ben/1.mp4").write_text("not a video")
    run = run_seqfer("train", copy, "-o", "my.seqfer")
    assert (run.returncode, run.stderr) == (0, "")
    for text in (run.stdout, run_seqfer("info", "my.seqfer").stdout):
        assert "found 8, used 6, skipped 2" in text
        assert "skipped 1: no face found" in text
        assert "1.mp4 is not a video" in text


def test_one_clip_of_each_class_is_enough(tmp_path, sample_pictures, smiling_clip):
    write_video(tmp_path / "down/1.mp4", sample_pictures[30:36])
    write_video(tmp_path / "up/1.mp4", sample_pictures[330:336])
    assert set(seqfer.analyze(smiling_clip, model=seqfer.train(tmp_path)).timeline["expression"]) == {"up"}


def test_a_folder_that_is_no_data_set_gets_one_line(tmp_path, run_seqfer):
    (tmp_path / "papers").mkdir()
    run = run_seqfer("train", "papers", "-o", "my.seqfer")
    assert run.returncode == 1
    assert run.stderr.startswith("seqfer: papers is not a data set")
    assert run.stderr.count("\n") == 1
    assert not (tmp_path / "my.seqfer").exists()


@pytest.mark.parametrize("options", [{}, {"features": "motion"}, {"source": "landmarks"}])
def test_each_ckplus_model_analyses_real_video(data, sample, options):
    model = seqfer.train(data / "ckplus", **options)
    assert model.classes == seqfer.load_model().classes
    assert sum(model.trained_on[0].used.values()) == 327
    timeline = seqfer.analyze(sample, model=model).timeline
    assert (timeline["expression"][timeline["time"] > 10.5] == "happiness").mean() > 0.9


def test_resting_starts_in_a_users_folders_become_neutral(data, tmp_path):
    for name in ("S010/006", "S011/006", "S052/004", "S074/005"):
        shutil.copytree(data / "ckplus/cohn-kanade-images" / name, tmp_path / "smile" / name)
    for name in ("S010/002", "S011/001", "S052/001", "S074/002"):
        shutil.copytree(data / "ckplus/cohn-kanade-images" / name, tmp_path / "gasp" / name)
    assert seqfer.train(tmp_path).classes == ["neutral", "gasp", "smile"]


def test_a_small_set_gives_a_model_that_knows_its_own_clips(data, tmp_path):
    samples = read_dataset(data / "ckplus").samples[::11]
    for sample in samples:
        shutil.copytree(sample.files[0].parent, tmp_path / sample.label / sample.subject / sample.files[0].parent.name)
    scores = seqfer.evaluate(tmp_path, model=seqfer.train(tmp_path))
    assert scores.samples == len(samples) == 30
    assert scores.accuracy >= 0.9 and scores.predictions["confidence"].min() > 0.3


def test_a_model_from_the_default_keeps_its_classes_and_takes_new_ones(own_dataset, smiling_clip, tmp_path):
    shutil.copytree(own_dataset / "=frown [1]", tmp_path / "set/wince")
    shutil.copytree(own_dataset / "笑顔/anna", tmp_path / "set/Happy/anna")
    model, default = seqfer.train(tmp_path / "set", start_from="default", output=tmp_path / "m"), seqfer.load_model()
    assert model.classes == [*default.classes, "wince"]
    in_speech = dict(zip(model.classes, model.decoder.prior.at(60)[1], strict=True))
    assert in_speech["wince"] == in_speech["happiness"] > in_speech["disgust"]
    assert [each.name for each in model.trained_on] == [*(each.name for each in default.trained_on), "set"]
    for clip, expression in (smiling_clip, "happiness"), (tmp_path / "set/wince/ben/1.mp4", "wince"):
        assert set(seqfer.analyze(clip, model=tmp_path / "m").timeline["expression"]) == {expression}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start_from": Path(__file__).parent / "stored/model-v2-flow-svm.seqfer"}, "keeps examples"),
        ({"start_from": "default", "method": "lbp-svm"}, "keeps that model's --method"),
    ],
)
def test_what_cannot_be_started_from_is_refused(own_dataset, options, cause):
    with pytest.raises(seqfer.SeqferError, match=cause):
        seqfer.train(own_dataset, **options)
