"""Fits a method for sequences, stage by stage.

Each stage learns from what the stage before it gives for people it has not seen, as it will in use.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import compress
from typing import cast

import numpy as np

from seqfer.features.channels import EMBEDDING, PARTS, Signal
from seqfer.features.extractor import FeatureExtractor
from seqfer.features.linear import Linear
from seqfer.features.net import AppearanceNet
from seqfer.features.neutral import NEUTRAL, NeutralEstimator, blend, seconds_each
from seqfer.features.observation import summarise, with_displacement
from seqfer.learning.fitting.clips import Clip
from seqfer.learning.fitting.examples import Examples, evenly, examples_in, frame_rows, inner_folds
from seqfer.learning.fitting.held_out import class_means, cross_fit, fit_view, leaves_every_class
from seqfer.learning.fitting.hmms import fit_hmm
from seqfer.learning.fitting.linear_maps import class_logits, then
from seqfer.learning.fitting.members import USUAL_CALIBRATION, fit_calibration, fit_svm
from seqfer.learning.fitting.pipelines import fit_steps
from seqfer.learning.method import Recipe, SequenceMethod
from seqfer.model.model import Model
from seqfer.sequence.grid import STEP_SECONDS, grid_for
from seqfer.sequence.hmm import CompositeHMM
from seqfer.sequence.knn import NearestNeighbours
from seqfer.sequence.verdict import HYBRID, EnsembleClassifier, SegmentFeatures

_PART_WEIGHT = 0.3
_MOST_CLIPS_FOR_AXES = 1500
_NEUTRAL_PENALTY, _HMM_PENALTY, _KNN_PENALTY = 3e-5, 1.5e-4, 5e-5
_NEIGHBOURS = 50


def fit_sequence_model(clips: Sequence[Clip], classes: list[str], recipe: Recipe, net: AppearanceNet) -> Model:
    method = recipe.method
    assert isinstance(method, SequenceMethod)
    examples = examples_in(clips, classes, recipe.soft)
    extractor = _fit_extractor(clips, method, net)
    described = [extractor.reduce(clip.measured).at(clip.times) for clip in clips]
    finder, neutrals = _fit_neutral(clips, described, examples, classes)
    displaced = [with_displacement(*pair) for pair in zip(described, neutrals, strict=True)]
    projection, observed, hmm = _fit_hmms(clips, displaced, examples, classes)
    stretches = [
        _stretch(clips[clip].times[frames], described[clip][frames], observed[clip][frames], neutrals[clip])
        for clip, frames in zip(examples.clips, examples.frames, strict=True)
    ]
    width = len(finder.population)
    # Spread and course tell how a data set was recorded as much as what it shows, and do not carry to other
    # footage. A model of several data sets is meant for other footage, so it learns from the means alone.
    several = len({clip.dataset for clip in clips}) > 1
    for stretch in stretches:
        stretch.summary[2 * width :] *= not several
        stretch.summary[:width] *= not method.displacements_only
    classifier = _fit_classifier(method.decider, hmm, stretches, examples)
    return Model(classes, recipe.name, recipe.features, recipe.source, [], extractor, finder, projection, classifier)


def neutral_faces(
    clips: Sequence[Clip], described: Sequence[np.ndarray], finders: Sequence[NeutralEstimator], baseline: str
) -> list[np.ndarray]:
    """Each clip's neutral face, from that `clip` alone or from all of that `subject`'s, never from labels."""
    groups = defaultdict(list)
    for index, clip in enumerate(clips):
        groups[(clip.person, clip.mirrored) if baseline == "subject" else index].append(index)
    faces: dict[int, np.ndarray] = {}
    for group in groups.values():
        seconds = np.concatenate([seconds_each(clips[index].times) for index in group])
        finder, frames = finders[group[0]], np.vstack([described[index] for index in group])
        faces |= dict.fromkeys(group, blend(finder.shares(frames, seconds), frames, finder.population))
    return [faces[index] for index in range(len(clips))]


def _fit_extractor(clips: Sequence[Clip], method: SequenceMethod, net: AppearanceNet) -> FeatureExtractor:
    chosen = [clips[index] for index in evenly(len(clips), _MOST_CLIPS_FOR_AXES)]
    reductions = {}
    for channel in clips[0].measured:
        values = [clip.measured[channel].values for clip in chosen]
        rows = np.vstack([each[evenly(len(each), 3)] for each in values])
        if channel == PARTS:
            unit = np.eye(rows.shape[1], dtype=np.float32)
            reductions[channel] = Linear(_PART_WEIGHT * unit, 0 * unit[0])
        else:
            steps, _ = fit_steps([estimator for _, estimator in method.channels[channel].steps], rows)
            reductions[channel] = reduce(then, cast(list[Linear], steps))
    return FeatureExtractor(reductions, net if EMBEDDING in reductions else None)


def _fit_neutral(
    clips: Sequence[Clip], described: list[np.ndarray], examples: Examples, classes: list[str]
) -> tuple[NeutralEstimator, list[np.ndarray]]:
    rows, owners, weights = frame_rows(examples, described)
    labels = examples.labels[owners]
    if classes[0] != NEUTRAL:
        finder = NeutralEstimator(np.average(rows, 0, weights).astype(np.float32), None)
        return finder, [finder.population] * len(clips)
    population = np.average(rows[labels == 0], 0, weights[labels == 0]).astype(np.float32)
    whole, by_fold = cross_fit(class_logits, _NEUTRAL_PENALTY, rows, labels, weights, examples.folds[owners])
    finders = [NeutralEstimator(population, by_fold[fold]) for fold in inner_folds(clips)]
    alone, pooled = (neutral_faces(clips, described, finders, baseline) for baseline in ("clip", "subject"))
    # A short video gives a rough neutral face and a long one a good one. Of a clip and its mirror image,
    # which follow each other, one teaches each case.
    heads = np.random.default_rng(0).random(len(clips)) < 0.5
    neutrals = [(pooled if clip.mirrored == heads[index // 2] else alone)[index] for index, clip in enumerate(clips)]
    return NeutralEstimator(population, whole), neutrals


def _fit_hmms(
    clips: Sequence[Clip], displaced: list[np.ndarray], examples: Examples, classes: list[str]
) -> tuple[Linear, list[np.ndarray], CompositeHMM]:
    rows, owners, weights = frame_rows(examples, displaced)
    labels = examples.labels[owners]
    projection, by_fold, held_out = fit_view(_HMM_PENALTY, rows, labels, weights, examples.folds[owners])
    observed = [by_fold[fold](values) for fold, values in zip(inner_folds(clips), displaced, strict=True)]
    onsets = [
        (classes.index(clip.sample.label), Signal(clip.times, values))
        for clip, values in zip(clips, observed, strict=True)
        if clip.progress is not None and len(clip.times) > 2 and np.diff(clip.times).max() < 2 * STEP_SECONDS
    ]
    return projection, observed, fit_hmm(class_means(held_out, labels, weights), classes[0] == NEUTRAL, onsets)


def _stretch(times: np.ndarray, described: np.ndarray, observed: np.ndarray, neutral: np.ndarray) -> SegmentFeatures:
    steps = grid_for(np.arange(len(times)), times).times
    trust = np.ones(len(steps))
    summary = summarise(Signal(times, described).at(steps), neutral, trust)
    return SegmentFeatures(Signal(times, observed).at(steps), trust, summary)


def _fit_classifier(
    decider: str, hmm: CompositeHMM, stretches: list[SegmentFeatures], examples: Examples
) -> EnsembleClassifier:
    summaries = np.array([stretch.summary for stretch in stretches])
    labels, weights, folds = examples.labels, examples.weights, examples.folds
    view, by_fold, exemplars = fit_view(_KNN_PENALTY, summaries, labels, weights, folds)

    def classifier_from(kept: np.ndarray, view: Linear, calibration: Linear = USUAL_CALIBRATION) -> EnsembleClassifier:
        neighbours = min(_NEIGHBOURS, int(np.bincount(labels[kept]).min()))
        knn = NearestNeighbours(view, exemplars[kept], labels[kept], weights[kept].astype(np.float32), neighbours)
        svm = fit_svm(summaries[kept], labels[kept], weights[kept]) if decider in (HYBRID, "svm") else None
        return EnsembleClassifier(decider, hmm, knn, svm, calibration)

    support, right, judged = np.zeros((len(labels), 2)), np.zeros(len(labels), bool), np.zeros(len(labels), bool)
    for fold, unseen in enumerate(by_fold):
        if leaves_every_class(labels, held := folds == fold):
            votes = classifier_from(~held, unseen)(list(compress(stretches, held)), np.ones(labels.max() + 1, bool))
            support[held], right[held], judged[held] = votes.support, votes.verdict == labels[held], True
    calibration = fit_calibration(support[judged], right[judged], weights[judged])
    return classifier_from(np.ones(len(labels), bool), view, calibration)
