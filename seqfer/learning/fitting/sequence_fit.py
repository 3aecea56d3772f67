"""Fits a method for sequences, stage by stage.

Each stage learns from what the stage before it gives for people it has not seen, as it will in use.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from typing import cast

import numpy as np

from seqfer.features.channels import EMBEDDING, PARTS, Signal
from seqfer.features.extractor import FeatureExtractor
from seqfer.features.linear import Linear
from seqfer.features.net import AppearanceNet
from seqfer.features.neutral import NEUTRAL, NeutralEstimator, blend, seconds_each
from seqfer.features.observation import observe, summarise, with_displacement
from seqfer.learning.fitting.clips import Clip
from seqfer.learning.fitting.examples import AT_REST, evenly, examples_in, inner_folds
from seqfer.learning.fitting.held_out import cross_fit, fit_projection, leaves_every_class
from seqfer.learning.fitting.hmms import Onset, fit_emissions, fit_hmm
from seqfer.learning.fitting.linear_maps import class_logits, class_scores, side_by_side, then
from seqfer.learning.fitting.members import USUAL_CALIBRATION, fit_calibration, fit_svm
from seqfer.learning.fitting.pipelines import fit_steps
from seqfer.learning.fitting.sequences import (
    LabelledSequence,
    columns_of,
    exemplars_of,
    rows_of,
    sequences_of,
    with_exemplars,
)
from seqfer.learning.fitting.unfamiliar import for_unfamiliar_footage
from seqfer.learning.method import Recipe, SequenceMethod
from seqfer.model.model import Model
from seqfer.sequence.episodes import SequenceDecoder
from seqfer.sequence.grid import STEP_SECONDS, grid_for
from seqfer.sequence.hmm import CompositeHMM
from seqfer.sequence.knn import NearestNeighbours
from seqfer.sequence.prior import ClassPrior
from seqfer.sequence.verdict import HYBRID, EnsembleClassifier, SegmentFeatures

_PART_WEIGHT = 0.3  # of a state, beside channels that each have a total variance of 1
_MOST_CLIPS_FOR_AXES = 1500  # more change the main axes no further
# Weaker penalties gain within one data set, and lose on a set that is left out.
_NEUTRAL_PENALTY = 1.5e-3
_HMM_PENALTY = 1.8e-3
_KNN_PENALTY = 5e-5  # for each column of a summary
_NEIGHBOURS = 100  # enough for their shares to serve as probabilities
_ENOUGH_TO_CALIBRATE = 2000  # verdicts, for three parameters; each further fold costs an SVM
# For other footage, the KNN leans this much on what the HMMs observe, so that it seldom undoes their reading.
_KNN_OBSERVED = 2.0
CAUTIOUS = {"population_evidence": 1000.0, "length_power": 3.0}
"""A mild expression looks neutral, so only a long or a changing face gives its own baseline."""
TRUSTING = {"population_evidence": 0.01, "length_power": 1.0}
"""For a model of one set whose clips rise from rest: such clips hold the neutral face, however short they are."""
_MILD = 0.5  # of the way to the apex: a face that is less far is still rising


def fit_sequence_model(clips: Sequence[Clip], classes: list[str], recipe: Recipe) -> Model:
    method, start = recipe.method, recipe.start_from
    assert isinstance(method, SequenceMethod)
    examples = examples_in(clips, classes, recipe.soft)
    several = start is not None or len({clip.dataset for clip in clips}) > 1  # and so meant for other footage
    extractor = start.extractor if start else _fit_extractor(clips, method, recipe.net)
    features = [extractor.reduce(clip.measured).at(clip.times) for clip in clips]

    def sequences_with(baselines: Sequence[np.ndarray]) -> list[LabelledSequence]:
        own = sequences_of(examples, clips, features, baselines, mild=several)
        if not (start and start.exemplars):
            return own
        return with_exemplars(own, start.exemplars, np.array([classes.index(name) for name in start.classes]))

    estimator, baselines = _fit_neutral(
        clips, features, sequences_with([each[0] for each in features]), classes, several
    )
    sequences = sequences_with(baselines)
    rows, row_baselines, labels, weights, folds = rows_of(sequences)
    projection, by_fold, held_out = fit_projection(
        class_logits, _HMM_PENALTY, with_displacement(rows, row_baselines), labels, weights, folds
    )
    onsets = [
        Onset(
            classes.index(clip.sample.label),
            Signal(clip.times, observe(by_fold[fold], frames, baseline)),
            (clip.progress > AT_REST) & (clip.progress < _MILD),
        )
        for clip, frames, baseline, fold in zip(clips, features, baselines, inner_folds(clips), strict=True)
        if clip.progress is not None and len(clip.times) > 2 and np.diff(clip.times).max() < 2 * STEP_SECONDS
    ]
    hmm = fit_hmm(fit_emissions(held_out, labels, weights), classes[0] == NEUTRAL, onsets)
    segments = [_segment(each, by_fold[each.fold]) for each in sequences]
    width = len(estimator.population)
    # Spread and course tell how a data set was recorded as much as what it shows, and do not carry to other footage.
    for segment in segments:
        segment.summary[2 * width :] *= not several
        segment.summary[:width] *= not method.displacements_only
    classifier = _fit_classifier(method.decider, hmm, projection, by_fold, segments, sequences, several)
    decoder = SequenceDecoder(projection, classifier, ClassPrior.even(len(classes)))
    if several:
        decoder = for_unfamiliar_footage(decoder, classes)
    parts = extractor, estimator, decoder, exemplars_of(sequences)
    return Model(classes, recipe.name, recipe.features, recipe.source, [], *parts)


def neutral_faces(
    clips: Sequence[Clip], features: Sequence[np.ndarray], estimators: Sequence[NeutralEstimator], baseline: str
) -> list[np.ndarray]:
    """Each clip's neutral face, from that `clip` alone or from all of that `subject`'s, never from labels."""
    groups = defaultdict(list)
    for index, clip in enumerate(clips):
        groups[(clip.person, clip.mirrored) if baseline == "subject" else index].append(index)
    faces: dict[int, np.ndarray] = {}
    for group in groups.values():
        seconds = np.concatenate([seconds_each(clips[index].times) for index in group])
        estimator, frames = estimators[group[0]], np.vstack([features[index] for index in group])
        faces |= dict.fromkeys(group, blend(estimator.shares(frames, seconds), frames, estimator.population))
    return [faces[index] for index in range(len(clips))]


def _fit_extractor(clips: Sequence[Clip], method: SequenceMethod, net: AppearanceNet) -> FeatureExtractor:
    chosen = [clips[index] for index in evenly(len(clips), _MOST_CLIPS_FOR_AXES)]
    reductions, variances = {}, {}
    for channel in clips[0].measured:
        values = [clip.measured[channel].values for clip in chosen]
        rows = np.vstack([each[evenly(len(each), 3)] for each in values])
        if channel == PARTS:
            unit = np.eye(rows.shape[1], dtype=np.float32)
            reductions[channel] = Linear(_PART_WEIGHT * unit, 0 * unit[0])
        else:
            steps, reduced = fit_steps([estimator for _, estimator in method.channels[channel].steps], rows)
            reductions[channel], variances[channel] = reduce(then, cast(list[Linear], steps)), reduced.var(axis=0).sum()
    if len(variances) == 1:  # a channel's spread weighs it against the others, and the penalties expect 1
        ((channel, variance),) = variances.items()
        reductions[channel] = side_by_side((float(variance + 1e-9) ** -0.5, reductions[channel]))
    return FeatureExtractor(reductions, net if EMBEDDING in reductions else None)


def _fit_neutral(
    clips: Sequence[Clip],
    features: list[np.ndarray],
    sequences: list[LabelledSequence],
    classes: list[str],
    several: bool,
) -> tuple[NeutralEstimator, list[np.ndarray]]:
    """The estimator, and the baseline that each clip is learned with."""
    rows, _, labels, weights, folds = rows_of(sequences)
    if classes[0] != NEUTRAL:
        estimator = NeutralEstimator(np.average(rows, 0, weights).astype(np.float32), None)
        return estimator, [estimator.population] * len(clips)
    population = np.average(rows[labels == 0], 0, weights[labels == 0]).astype(np.float32)
    whole, by_fold = cross_fit(class_logits, _NEUTRAL_PENALTY, rows, labels, weights, folds)
    rises = not several and any(clip.progress is not None for clip in clips)
    estimator = NeutralEstimator(population, whole, **(TRUSTING if rises else CAUTIOUS))
    estimators = [replace(estimator, classifier=by_fold[fold]) for fold in inner_folds(clips)]
    alone, pooled = (neutral_faces(clips, features, estimators, baseline) for baseline in ("clip", "subject"))
    # A short video gives a rough neutral face and a long one a good one. Of a clip and its mirror image,
    # which follow each other, one teaches each case.
    heads = np.random.default_rng(0).random(len(clips)) < 0.5
    baselines = [(pooled if clip.mirrored == heads[index // 2] else alone)[index] for index, clip in enumerate(clips)]
    return estimator, baselines


def _segment(sequence: LabelledSequence, projection: Linear) -> SegmentFeatures:
    times, features = sequence[:2]
    if len(times) > 1:
        features = Signal(times, features).at(grid_for(np.arange(len(times)), times).times)
    trust = np.ones(len(features))
    observed = observe(projection, features, sequence.baseline)
    return SegmentFeatures(observed, trust, summarise(features, sequence.baseline, trust))


def _fit_classifier(
    decider: str,
    hmm: CompositeHMM,
    projection: Linear,
    by_fold: list[Linear],
    segments: list[SegmentFeatures],
    sequences: Sequence[LabelledSequence],
    several: bool,
) -> EnsembleClassifier:
    labels, weights, folds = columns_of(sequences)
    summaries = np.array([segment.summary for segment in segments])
    observed_weight = _KNN_OBSERVED if several else 0
    observed = np.array([segment.observed.mean(axis=0) for segment in segments])
    scorer, scorers, scores = fit_projection(
        class_scores, _KNN_PENALTY * summaries.shape[1], summaries, labels, weights, folds
    )
    exemplars = np.hstack([observed_weight * observed, scores], dtype=np.float32)

    def classifier_from(kept: np.ndarray, observer: Linear, scorer: Linear) -> EnsembleClassifier:
        neighbours, svm = min(_NEIGHBOURS, int(np.bincount(labels[kept]).min())), None
        to_exemplars = side_by_side((observed_weight, observer), (1, scorer))
        knn = NearestNeighbours(
            to_exemplars, exemplars[kept], labels[kept], weights[kept].astype(np.float32), neighbours
        )
        if decider in (HYBRID, "svm"):
            svm = fit_svm(summaries[kept], labels[kept], weights[kept])
        return EnsembleClassifier(decider, hmm, knn, svm, USUAL_CALIBRATION)

    support, right, voted = np.zeros((len(labels), 2)), np.zeros(len(labels), bool), np.zeros(len(labels), bool)
    for fold, unseen in enumerate(zip(by_fold, scorers, strict=True)):
        if voted.sum() < _ENOUGH_TO_CALIBRATE and leaves_every_class(labels, held := folds == fold):
            votes = classifier_from(~held, *unseen)(list(compress(segments, held)), np.zeros(labels.max() + 1))
            support[held], right[held], voted[held] = votes.support, votes.verdict == labels[held], True
    calibration = fit_calibration(support[voted], right[voted], weights[voted])
    return replace(classifier_from(np.ones(len(labels), bool), projection, scorer), calibration=calibration)
