from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from making import write_video

import seqfer
from seqfer.face.track import Track
from seqfer.features.channels import PARTS, Signal, one_hot
from seqfer.learning.datasets.dataset import Sample
from seqfer.learning.fitting.clips import Clip, with_rated_parts
from seqfer.learning.fitting.examples import examples_in


def still(label, measured=None, **given):
    return Clip("set", Sample(label, (Path(label),), **given), np.zeros(1), measured or {}, None, False)


def test_a_soft_label_is_an_example_of_each_class_by_its_share():
    clips = [still("a", soft=(("a", 3), ("b", 1), ("leads nowhere", 2))), still("b")]
    examples = examples_in(clips, ["a", "b"], soft=True)
    assert (examples.clips.tolist(), examples.labels.tolist()) == ([0, 0, 1], [0, 1, 1])
    assert examples.weights / examples.weights[0] == pytest.approx([1, 0.2, 0.8])
    assert examples_in(clips, ["a", "b"]).labels.tolist() == [0, 1]


def test_raters_states_replace_only_the_parts_that_they_agreed_on():
    own = {PARTS: Signal(np.zeros(1), one_hot(np.array([[1, 2, 0]])))}
    rated = with_rated_parts(still("a", own, parts=(("head", "up"), ("mouth", "open"))))
    np.testing.assert_equal(rated.measured[PARTS].values, one_hot(np.array([[1, 2, 3]])))


def table(path, own_dataset, extra_header, extra):
    rows = [f"{clip},{clip.parts[-3][-1]},{clip.parts[-2]},{extra(clip)}" for clip in sorted(own_dataset.glob("*/*/*"))]
    path.write_text("\n".join([f"path,label,subject,{extra_header}", *rows]), encoding="utf-8")
    return path


@pytest.mark.parametrize("method", ["hybrid", "lbp-svm"])
def test_soft_labels_make_a_model_less_sure(own_dataset, smiling_clip, tmp_path, method):
    labels = table(tmp_path / "l.csv", own_dataset, "soft_],soft_顔", lambda c: "2,3" if "顔" in str(c) else "3,2")
    hard, soft = (
        seqfer.analyze(smiling_clip, model=seqfer.train(labels, method=method, labels=kind))
        .timeline["confidence"]
        .mean()
        for kind in ("hard", "soft")
    )
    assert 0.4 < soft < hard - 0.02


def test_frontal_goes_by_the_raters_in_training_and_test(own_dataset, tmp_path):
    labels = table(tmp_path / "l.csv", own_dataset, "head", lambda clip: "left" if "anna" in clip.parts else "frontal")
    assert seqfer.train(labels, method="ratio-svm", frontal=True).trained_on[0].skipped == {"not frontal": 2}
    scores = seqfer.evaluate(labels, method="ratio-svm", frontal=True)
    assert set(scores.predictions["subject"]) == {"ben", "cleo", "dev"}


def smirks(folder, sample_pictures, names):
    """Three people's clips for each of two classes, of which one is the other's mirror image."""
    for label, step in zip(names, (1, -1), strict=True):
        for index in range(3):
            pictures = [np.ascontiguousarray(each[:, ::step]) for each in sample_pictures[280 + 8 * index :][:4]]
            write_video(folder / label / f"person {'abc'[index]}" / "1.mp4", pictures)
    return folder


def test_classes_that_name_a_side_are_told_apart(sample_pictures, tmp_path):
    folder = smirks(tmp_path, sample_pictures, ["smirk left", "smirk right"])
    assert seqfer.evaluate(folder, method="gabor-svm").accuracy == 1


@pytest.mark.parametrize("run", [seqfer.train, seqfer.evaluate])
@pytest.mark.parametrize(("names", "mirrored"), [(["smirk left", "smirk right"], False), (["smirk", "grin"], True)])
def test_only_classes_that_name_no_side_are_learned_from_mirror_images(sample_pictures, tmp_path, run, names, mirrored):
    with patch.object(Track, "mirrored", autospec=True, side_effect=Track.mirrored) as mirror:
        run(smirks(tmp_path, sample_pictures, names))
    assert mirror.called == mirrored
