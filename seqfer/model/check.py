"""Checks that the arrays in a model's file fit together, so that a wrong one fails on opening and not in mid-video."""

from collections.abc import Sequence

import numpy as np

from seqfer.face.geometry import CROP_SIZE, MESH_POINTS
from seqfer.features.channels import EMBEDDING, EVENED, GRADIENTS, MESH, PARTS, PICTURE, SHAPE, features_of
from seqfer.features.extractor import FeatureExtractor
from seqfer.features.frame_scorer import FrameScorer
from seqfer.features.linear import Linear
from seqfer.features.net_graph import checked_output_shape
from seqfer.features.parts import STATES
from seqfer.features.steps.arithmetic import MatrixAxes, OneVsOne, RBFKernel, Scale
from seqfer.features.steps.chain import Step, run
from seqfer.model.parts import ModelParts
from seqfer.sequence.hmm import APEX, REST, CompositeHMM
from seqfer.sequence.verdict import HYBRID, MEMBERS, EnsembleClassifier

_MEASURED = {
    SHAPE: 68 * 2,
    GRADIENTS: 8 * 8 * 12,
    PICTURE: CROP_SIZE**2,
    EVENED: CROP_SIZE**2 // 4,
    MESH: MESH_POINTS * 2,
    PARTS: sum(map(len, STATES.values())),
}
_SUMMARY_PARTS = 5


def require_fitting_parts(model: ModelParts) -> None:
    """Raises ValueError or LookupError where they do not."""
    classes, extractor = len(model.classes), model.extractor
    _require(len(set(model.classes)) == classes > 1 and features_of(extractor.channels) == model.features)
    if model.source != "images":
        _require((model.source, model.features, extractor.channels[0]) == ("landmarks", "motion", SHAPE))
        _require(isinstance(extractor, FeatureExtractor) or isinstance(extractor.steps[0], Scale))
    _require(
        model.method != HYBRID
        or (isinstance(model.decoder.classifier, EnsembleClassifier) and model.decoder.classifier.decider == HYBRID)
    )
    _require(
        model.knows_neutral
        == (REST in model.decoder.classifier.hmm.state_phase)
        == (model.neutral.classifier is not None)
    )
    if isinstance(extractor, FrameScorer):
        width = _scores_given(extractor)
        _require(width == classes and not isinstance(model.decoder.classifier, EnsembleClassifier))
    else:
        width = _width_described(extractor)
        _require(isinstance(model.decoder.classifier, EnsembleClassifier))
    _require(model.neutral.population.shape == (width,))
    _require(model.neutral.classifier is None or _outputs(model.neutral.classifier, width) == classes)
    _check_hmm(model.decoder.classifier.hmm, _outputs(model.decoder.projection, 2 * width), classes)
    if isinstance(model.decoder.classifier, EnsembleClassifier):
        _check_members(model.decoder.classifier, _SUMMARY_PARTS * width, classes)
    prior = model.decoder.prior
    _require(
        prior.seconds.ndim == 1
        and prior.log_odds.shape == prior.speech_log_odds.shape == (len(prior.seconds), classes)
        and len(prior.seconds) > 0
    )
    _require(model.neutral.population_evidence > 0 and model.decoder.speech_weight > 0)
    if kept := model.exemplars:
        _require(kept.features.shape == (len(kept.labels), width) and kept.baselines.shape[1:] == (width,))
        _require(kept.labels.shape == kept.weights.shape == kept.folds.shape == kept.baseline_rows.shape)
        _require(_below(kept.labels, classes) and _below(kept.baseline_rows, len(kept.baselines)))
        _require((kept.weights > 0).all())


def _width_described(extractor: FeatureExtractor) -> int:
    measured = dict(_MEASURED)
    if extractor.net:
        side, channels = checked_output_shape(extractor.net.layers, CROP_SIZE)
        measured[EMBEDDING] = side**2 * channels
    return sum(_outputs(reduction, measured[channel]) for channel, reduction in extractor.reductions.items())


def _scores_given(scorer: FrameScorer) -> int:
    row = _through(scorer.steps, np.linspace(0, 1, _MEASURED[scorer.channel])[None])
    parts = np.zeros((1, _MEASURED[PARTS] if scorer.part_weight else 0))
    return _through(scorer.classifier, np.hstack([row, parts])).size


def _through(steps: Sequence[Step], row: np.ndarray) -> np.ndarray:
    """Tries each step on a made-up row, after checking for what NumPy would broadcast or wrap round in silence."""
    for step in steps:
        match step:
            case Linear():
                _outputs(step, row.size)
            case Scale():
                _require(step.factors.shape == step.offsets.shape == (row.size,))
            case RBFKernel():
                _require(step.vectors.shape[1:] == (row.size,) and step.gamma > 0)
            case OneVsOne():
                _require(step.pairs.shape == (row.size, 2) and _below(step.pairs, len(np.unique(step.pairs))))
                _require(step.sharpness > 0)
            case MatrixAxes():
                _require(step.axes.ndim == 2)
        with np.errstate(all="ignore"):
            row = run([step], row)
        _require(len(row) == 1 and np.isfinite(row).all())
    return row


def _check_hmm(hmm: CompositeHMM, dimensions: int, classes: int) -> None:
    states = len(hmm.means)
    _require(hmm.means.shape == hmm.variances.shape == (states, dimensions) and (hmm.variances > 0).all())
    _require(hmm.state_class.shape == hmm.state_phase.shape == hmm.startprob.shape == (states,))
    _require(_below(hmm.state_class, classes) and _below(hmm.state_phase, REST + 1))
    _require(len(set(hmm.state_class[np.isin(hmm.state_phase, (APEX, REST))])) == classes)
    probabilities = np.vstack([hmm.startprob, hmm.transmat])
    _require(len(hmm.transmat) == states and (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1))


def _check_members(classifier: EnsembleClassifier, summary: int, classes: int) -> None:
    knn, svm = classifier.knn, classifier.svm
    count = len(knn.exemplars)
    _require(knn.exemplars.shape == (count, _outputs(knn.projection, summary)) and 0 < knn.neighbours <= count)
    _require(knn.labels.shape == knn.weights.shape == (count,) and (knn.weights > 0).all())
    _require(_below(knn.labels, classes) and knn.labels.max() == classes - 1)
    _require(_outputs(classifier.calibration, 2) == 1 and classifier.decider in (HYBRID, *MEMBERS))
    _require(svm is not None or classifier.decider in ("hmm", "knn"))
    if svm is not None:
        steps: list[Step] = [svm.projection, svm.kernel, svm.margins, svm.decoding]
        _require(_through(steps, np.zeros((1, summary))).size == classes)


def _outputs(linear: Linear, inputs: int) -> int:
    _require(linear.bias.ndim == 1 and linear.weights.shape == (inputs, linear.bias.size) and linear.bias.size > 0)
    return linear.bias.size


def _below(indices: np.ndarray, count: int) -> bool:
    return indices.dtype.kind == "i" and indices.min() >= 0 and indices.max() < count


def _require(holds: bool | np.bool_) -> None:
    if not holds:
        raise ValueError("the parts do not fit together")
