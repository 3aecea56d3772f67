"""Fits a method for single frames, and the decoding that makes episodes of its scores."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from seqfer.face.geometry import mean_face
from seqfer.features.channels import PARTS
from seqfer.features.frame_scorer import FrameScorer
from seqfer.features.linear import Linear
from seqfer.features.neutral import NEUTRAL, NeutralEstimator
from seqfer.features.steps.arithmetic import Scale
from seqfer.features.steps.chain import Step, run
from seqfer.learning.fitting.clips import Clip
from seqfer.learning.fitting.examples import Examples, examples_in, shares_of
from seqfer.learning.fitting.hmms import Gaussian, fit_hmm
from seqfer.learning.fitting.pipelines import fit_classifier, fit_steps
from seqfer.learning.method import FrameMethod, Recipe
from seqfer.model.model import Model
from seqfer.sequence.episodes import SequenceDecoder
from seqfer.sequence.prior import ClassPrior
from seqfer.sequence.verdict import MeanScoreClassifier
from seqfer.support.progress import Progress

_ROWS_WANTED = 3000  # a small set makes up this many with more frames of each clip
_MOST_ROWS_OF_AN_EXAMPLE = 16  # more frames of one clip are near copies
_BALANCE = 0.4  # 0 weighs every example alike, 1 every class
_PARTS_SHARE = 0.3  # of the spread of the classifier's other inputs
_MOST_ROWS_TO_CALIBRATE = 4000
_CERTAINTY = 3.0  # how far from the origin a certain frame is observed, in the HMMs' standard deviations
_NEUTRAL_LOGIT = 6.0  # of a frame that is certainly neutral


def fit_frame_model(clips: Sequence[Clip], classes: list[str], recipe: Recipe, progress: Progress) -> Model:
    method = recipe.method
    assert isinstance(method, FrameMethod)
    examples = examples_in(clips, classes)
    rows, parts, owners = _rows(clips, examples, method.channel)
    labels, targets = examples.labels[owners], np.eye(len(classes), dtype=np.float32)[examples.labels]
    if recipe.soft:
        for target, index, label in zip(targets, examples.clips, examples.labels, strict=True):
            if classes[label] == clips[index].sample.label:
                target[:] = shares_of(clips[index].sample, classes)
    steps: list[Step] = []
    if recipe.source == "landmarks":  # `Model.video_extractor` leaves this step out
        rest = rows[labels == 0].mean(axis=0)
        steps = [Scale(np.ones_like(rest), (mean_face()[:, :2].ravel() - rest).astype(np.float32))]
        rows = run(steps, rows)
    if method.variants:
        copies = [rows, *method.variants(rows)]
        rows, parts, owners = np.vstack(copies), np.vstack([parts] * len(copies)), np.tile(owners, len(copies))
    weights = (targets @ targets.sum(axis=0) ** -_BALANCE / np.bincount(owners))[owners]
    targets, weights = targets[owners], weights / weights.mean()

    *transformers, last = (estimator for _, estimator in method.pipeline.steps)
    fitted, rows = fit_steps(transformers, rows, targets, weights, progress)
    part_weight = 0.0
    if recipe.parts:
        # With no step before it, the classifier is a net, which scales its own inputs.
        part_weight = _PARTS_SHARE * float(np.sqrt(rows.var(axis=0).sum())) + 1e-6 if transformers else 1.0
        rows = np.hstack([rows, part_weight * parts])
    classifier = fit_classifier(last, rows, targets, weights, progress)
    if not getattr(last, "gives_logits", False):
        factors = np.full(len(classes), _sharpness(last, rows, targets, weights, examples.folds[owners], progress))
        classifier.append(Scale(factors.astype(np.float32), np.zeros(len(classes), np.float32)))
    return _decoding(FrameScorer(method.channel, steps + fitted, part_weight, classifier), classes, recipe)


def _rows(clips: Sequence[Clip], examples: Examples, channel: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A few measured moments of each example, the part states there, and which example each is from."""
    most = min(max(_ROWS_WANTED // len(examples.clips), 1), _MOST_ROWS_OF_AN_EXAMPLE)
    rows, parts = [], []
    for index, frames in zip(examples.clips, examples.frames, strict=True):
        clip, signal = clips[index], clips[index].measured[channel]
        moments = signal.nearest(clip.times[frames])
        count = min(most, len(moments))
        moments = moments[((np.arange(count) + 0.5) * len(moments) / count).astype(int)]
        rows.append(signal.values[moments])
        parts.append(clip.measured[PARTS].at(signal.times[moments]) if PARTS in clip.measured else np.empty((count, 0)))
    owners = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    return np.vstack(rows), np.vstack(parts).astype(np.float32), owners


def _sharpness(
    classifier: object,
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    progress: Progress,
) -> float:
    """The factor that turns the classifier's scores into logits, from a fit that leaves some people out."""
    some = np.sort(np.random.default_rng(0).permutation(len(rows))[:_MOST_ROWS_TO_CALIBRATE])
    held = folds[some] == 0
    seen, unseen = some[~held], some[held]
    if not (held.any() and len(np.unique(targets[seen].argmax(axis=1))) == targets.shape[1]):
        seen, unseen = np.arange(len(rows)), some
    scores = run(fit_classifier(classifier, rows[seen], targets[seen], weights[seen], progress), rows[unseen])
    # Platt's softening: without a single mistake to learn from, the factor would grow without end.
    wanted = (targets[unseen] * len(unseen) + 1 / targets.shape[1]) / (len(unseen) + 1)

    def loss(exponent: float) -> float:
        return -float(np.sum(wanted * log_softmax(scores * np.exp(exponent), axis=1)))

    return float(np.exp(minimize_scalar(loss, bounds=(-6, 6), method="bounded").x))


def _decoding(scorer: FrameScorer, classes: list[str], recipe: Recipe) -> Model:
    """The HMMs observe the probabilities themselves, so a class's log-likelihood grows in step with its own."""
    unit, none = np.eye(len(classes), dtype=np.float32), np.zeros(len(classes), np.float32)
    has_neutral = classes[0] == NEUTRAL
    neutral = NeutralEstimator(unit[0], Linear(_NEUTRAL_LOGIT * unit, none) if has_neutral else None)
    projection = Linear(np.vstack([_CERTAINTY * unit, 0 * unit]), none)
    classifier = MeanScoreClassifier(
        fit_hmm([Gaussian(_CERTAINTY * row, np.ones(len(row))) for row in unit], has_neutral, [])
    )
    return Model(
        classes,
        recipe.name,
        recipe.features,
        recipe.source,
        [],
        scorer,
        neutral,
        SequenceDecoder(projection, classifier, ClassPrior.even(len(classes))),
    )
