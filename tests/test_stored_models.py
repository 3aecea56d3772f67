"""Versions 2 and 3 of the model format, held to the kept examples. A change that fails here needs a new version."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import seqfer
from seqfer.face.geometry import in_bounding_square
from seqfer.face.track import Track
from seqfer.features.channels import measure
from seqfer.features.observation import observe, summarise
from seqfer.features.steps.chain import run
from seqfer.features.steps.measures import Measure
from seqfer.model.file import FORMAT_VERSION, PARTS, to_stored
from seqfer.sequence.verdict import SegmentFeatures
from seqfer.support import archive

STORED = Path(__file__).parent / "stored"
FRAME_METHODS = ["gabor-2dpca-svm", "ratio-svm", "fernet-1", "cnn-mcf-elm"]
METHODS = ["flow-svm", "ica-hmm", *FRAME_METHODS]
MEASURED = ["shape", "parts", "mesh", "evened", "gradients", "ratios", "binary patterns", "gabor", "curvelets"]


def stored(method):
    return seqfer.load_model(STORED / f"model-v2-{method}.seqfer")


@pytest.fixture(scope="module")
def kept():
    with np.load(STORED / "model-v2-answers.npz") as file:
        return dict(file)


def drawn_track(kept):
    """A frame of each of the models' three classes, in their order."""
    times, mesh = np.arange(3) / 10, in_bounding_square(kept["mesh_points"].astype(float))
    return Track(np.arange(3), times, kept["points"], times, kept["portraits"], np.ones(3), np.array([mesh] * 3))


def answers(model, track):
    features, neutral = model.video_extractor(track).at(track.times), model.neutral.population
    observed, one = observe(model.decoder.projection, features, neutral), np.ones(1)
    stretches = [SegmentFeatures(observed[[at]], one, summarise(features[[at]], neutral, one)) for at in range(3)]
    votes = model.decoder.classifier(stretches, np.zeros(3))
    return {
        "described": features,
        "observed": observed,
        "verdict": votes.verdict,
        "confidence": model.decoder.classifier.confidence(votes),
    }


def measured(name, track):
    """A measure or a channel for the last frame. The part states are for all three."""
    if name == "ratios":
        return run([Measure(name)], measure(track, "shape", None).values)[-1, ::13]
    if name in ("binary patterns", "gabor", "curvelets"):
        return run([Measure(name)], measure(track, "picture", None).values)[-1]
    values = measure(track, name, None).values
    return values.ravel() if name == "parts" else values[-1]


@pytest.mark.parametrize("method", METHODS)
def test_it_opens_whole_and_gives_the_kept_answers(method, kept):
    model = stored(method)
    with archive.opened(STORED / f"model-v2-{method}.seqfer", "model", 2) as contents:
        assert arrays_in(contents) < arrays_in(to_stored(model))
    given = answers(model, drawn_track(kept))
    assert given["verdict"].tolist() == [0, 1, 2]
    tolerance = 0.05 if method in ("fernet-1", "cnn-mcf-elm") else 0.005  # 8-bit kernels round by processor
    for name, values in given.items():
        np.testing.assert_allclose(values, kept[f"{method} {name}"], tolerance, tolerance, err_msg=name)


@pytest.mark.parametrize("method", ["hybrid", *FRAME_METHODS])
def test_version_3_opens_whole_and_names_the_drawn_faces(method, kept):
    model = seqfer.load_model(path := STORED / f"model-v3-{method}.seqfer")
    with archive.opened(path, "model", 3) as contents:
        np.testing.assert_equal({"version": 3, **to_stored(model)}, contents)
    assert answers(model, drawn_track(kept))["verdict"].tolist() == [0, 1, 2]


def test_every_kind_of_part_has_an_example():
    models = [to_stored(seqfer.load_model(path)) for path in STORED.glob("model-v3-*.seqfer")]
    assert {part[key] for part, key in leaves(models) if key == "$type"} == set(PARTS)


@pytest.mark.parametrize("name", MEASURED)
def test_what_a_model_is_fed_has_not_changed(name, kept):
    np.testing.assert_allclose(measured(name, drawn_track(kept)), kept[name], rtol=1e-3, atol=1e-3)


def leaves(part):
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        yield from leaves(value) if isinstance(value, dict | list) else [(part, key)]


def arrays_in(contents):
    return {part[key].tobytes() for part, key in leaves(contents) if isinstance(part[key], np.ndarray)}


def spoiled(value):
    if isinstance(value, np.ndarray):
        others = [value[1:], value[..., :1], value[None], value[:0], value.ravel()[0][...]]
        return [each for each in others if each.shape != value.shape]
    return [float("nan"), float("inf"), "text"] if isinstance(value, float) else []


def is_refused(contents, path):
    path.write_bytes(archive.pack("model", FORMAT_VERSION, contents))
    try:
        seqfer.load_model(path)
    except seqfer.SeqferError as error:
        return str(error).endswith("is damaged")
    return False


@pytest.mark.parametrize("method", FRAME_METHODS)
def test_any_spoiled_step_is_refused_on_opening(method, tmp_path):
    contents, opened = to_stored(stored(method)), []
    for part, key in list(leaves(contents["extractor"])):
        whole = part[key]
        for part[key] in spoiled(whole):
            if not is_refused(contents, tmp_path / "m"):
                opened.append((key, np.shape(part[key]) or part[key]))
        part[key] = whole
    assert opened == []


def with_step(model, where, index, **changes):
    steps = list(getattr(model.extractor, where))
    steps[index] = replace(steps[index], **changes)
    return replace(model, extractor=replace(model.extractor, **{where: steps}))


def test_parts_that_contradict_each_other_are_refused_on_opening(tmp_path):
    gabor, points, flow = map(stored, ("gabor-2dpca-svm", "ratio-svm", "flow-svm"))
    wrong = {
        "a kernel that grows with distance": with_step(gabor, "classifier", 0, gamma=-1e-6),
        "a contest of no class": with_step(gabor, "classifier", 2, pairs=np.array([[0, 1], [0, -1], [1, -1]])),
        "an unknown measure": with_step(gabor, "steps", 0, name="sound"),
        "no shift to drop": replace(points, extractor=replace(points.extractor, steps=points.extractor.steps[1:])),
        "a hybrid without votes": replace(gabor, method="hybrid"),
        "a hybrid of one member": replace(flow, method="hybrid"),
        "a rest that is no class": replace(flow, classes=["gape", "neutral", "grin"]),
    }
    assert [name for name, model in wrong.items() if not is_refused(to_stored(model), tmp_path / "m")] == []


def test_info_says_which_member_decides(run_seqfer):
    assert "The verdict is the SVM's alone" in run_seqfer("info", STORED / "model-v2-flow-svm.seqfer").stdout
