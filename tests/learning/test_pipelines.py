"""What the author of a new method, or a user with an odd set, can put through a pipeline."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler
from sklearn.svm import SVC

import seqfer
from seqfer import methods
from seqfer.features.steps.arithmetic import Clamp
from seqfer.features.steps.chain import run
from seqfer.learning import registry
from seqfer.learning.fitting import pipelines
from seqfer.learning.fitting.pipelines import fit_classifier, fit_steps
from seqfer.support.progress import no_progress

LABELS = np.arange(90) % 3
ROWS = np.random.default_rng(0).normal(LABELS[:, None], [3, 3, 3, 0.5, 0.5, 0.5]).astype(np.float32)
TARGETS, WEIGHTS = np.eye(3)[LABELS], np.ones(90)


def test_the_method_in_the_docs_is_one_new_file(own_dataset, smiling_clip, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/methods.md").read_text(encoding="utf-8")
    (tmp_path / "my_own.py").write_text(re.search(r'```text\n(""".*?)```', page, re.DOTALL)[1])
    monkeypatch.setattr(methods, "__path__", [str(tmp_path)])
    monkeypatch.setattr(registry, "NAMES", ["my-own"])
    first, second = (seqfer.train(own_dataset, method="my-own", output=tmp_path / "m") for _ in range(2))
    assert first.sha256 == second.sha256
    assert set(seqfer.analyze(smiling_clip, model=tmp_path / "m").timeline["expression"]) == {"笑顔"}


def test_components_may_be_given_as_a_share_of_the_variance():
    assert fit_steps([PCA(0.9)], ROWS)[1].shape == (90, 3)


def test_discriminant_analysis_projects_or_classifies_by_its_place():
    assert fit_steps([LinearDiscriminantAnalysis(n_components=1)], ROWS, TARGETS, WEIGHTS)[1].shape == (90, 1)
    logits = run(fit_classifier(LinearDiscriminantAnalysis(), ROWS, TARGETS, WEIGHTS, no_progress), ROWS)
    expected = LinearDiscriminantAnalysis().fit(ROWS, LABELS).predict_proba(ROWS)
    np.testing.assert_allclose(softmax(logits, axis=1), expected, atol=1e-4)


@pytest.mark.parametrize("estimator", [MinMaxScaler(), SVC(kernel="poly"), FunctionTransformer(np.abs)])
def test_what_cannot_be_stored_is_named(estimator):
    with pytest.raises(seqfer.SeqferError, match=f"cannot hold {type(estimator).__name__}"):
        fit_steps([estimator], ROWS, TARGETS, WEIGHTS)


def test_a_wide_measure_is_held_for_some_of_the_rows_alone(monkeypatch):
    sizes, fit = [], PCA.fit
    monkeypatch.setattr(PCA, "fit", lambda self, rows: sizes.append(rows.size) or fit(self, rows))
    monkeypatch.setattr(pipelines, "_MOST_MEASURED", 120)
    _, reduced = fit_steps([FunctionTransformer(Clamp(0.0)), PCA(2)], ROWS, TARGETS, WEIGHTS)
    assert (sizes, reduced.shape) == ([120], (90, 2))


@pytest.fixture
def one_photo_each(tmp_path, sample_pictures):
    for name, frame in (("left", 30), ("right", 300)):  # such classes are not mirrored
        (tmp_path / name).mkdir()
        Image.fromarray(sample_pictures[frame]).save(tmp_path / name / "a.png")
    return tmp_path


def test_too_few_samples_for_a_method_is_one_line(one_photo_each):
    with pytest.raises(seqfer.SeqferError, match="needs more than one sample"):
        seqfer.train(one_photo_each, method="ica-svc")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_discriminants_of_classes_without_any_scatter():
    rows, targets = np.repeat([[1.0, 2, 3], [2, 2, 5]], 4, axis=0), np.repeat(np.eye(2), 4, axis=0)
    _, placed = fit_steps([LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.1)], rows, targets, np.ones(8))
    assert placed[0] == pytest.approx(-placed[-1], rel=0.01) and abs(placed[0]) > 1


def test_copies_of_one_photo_train_without_a_warning(one_photo_each):
    for photo in list(one_photo_each.glob("*/a.png")):
        for letter in "bcdefghijk":
            shutil.copy(photo, photo.with_stem(letter))
    model = seqfer.train(one_photo_each, method="ica-svc")
    assert seqfer.analyze(photo, model=model).timeline["expression"].tolist() == [photo.parent.name]
