"""Tests methods and finished models on one data set, under one protocol."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from time import process_time

import pandas as pd

from seqfer.features.channels import EMBEDDING
from seqfer.learning.class_names import named_as
from seqfer.learning.datasets.dataset import Dataset
from seqfer.learning.datasets.tracking import TrackedDataset
from seqfer.learning.evaluation.as_analysed import analysed_predictions
from seqfer.learning.evaluation.folds import deal_folds, no_subjects
from seqfer.learning.evaluation.overlap import caution_for, refuse_what_the_net_has_seen
from seqfer.learning.evaluation.scores import Evaluation
from seqfer.learning.evaluation.scoring import name_clips
from seqfer.learning.fitting.clips import measure_clips
from seqfer.learning.fitting.fit import fit_model
from seqfer.learning.fitting.selection import for_training
from seqfer.learning.method import Recipe
from seqfer.learning.training import require_soft_labels, train_on_tracks, usable
from seqfer.model.model import Model, default_net, load_model
from seqfer.support.errors import SeqferError
from seqfer.support.progress import Progress
from seqfer.support.threads import one_thread_each
from seqfer.support.workers import Workers

_SPLIT_BY_IMAGE = "Split by image: people may repeat between training and test, which can flatter the result."


def default_can_score(data: Dataset) -> bool:
    default = load_model()
    if {data.name, data.same_faces_as} & {each.name for each in default.trained_on} and not data.samples[0].split:
        return False
    return len({sample.label for sample in named_as(data, default.classes).samples} & {*default.classes}) >= 2


class Trial:
    """One data set and one protocol, under which any number of methods are tested on the same tracks."""

    def __init__(
        self,
        data: Dataset,
        source: str,
        baseline: str,
        folds: int | None,
        split: str,
        frontal: bool,
        progress: Progress,
        workers: Workers | None = None,
    ) -> None:
        if baseline == "subject" and not all(sample.subject for sample in data.samples):
            raise no_subjects(data, "use --baseline clip")
        self._data, self._source, self._baseline, self._frontal = data, source, baseline, frontal
        self._folds, self._split, self.progress = folds, split, progress
        self._workers = workers or Workers()

    def run(self, recipe: Recipe) -> Evaluation:
        require_soft_labels([self._data], recipe)
        if self._split == "image" or not any(sample.split for sample in self._data.samples):
            return self._cross_validate(recipe)
        if self._folds is not None:
            raise SeqferError(f"{self._data.name} has an official split, so --folds does not apply")
        tracked = usable(for_training(self._data, recipe), self._frontal, self.progress, self._workers)
        started = process_time()
        model = train_on_tracks([tracked], recipe, self.progress)
        seconds = process_time() - started
        return replace(self.score(model, "the official split"), training_seconds=seconds)

    def score(self, model: Model, protocol: str, forced_choice: bool = True) -> Evaluation:
        data = named_as(self._data, model.classes)
        if self._source == "landmarks" and model.source != "landmarks":
            raise SeqferError("this model was trained from images, so it cannot be scored on landmark files")
        tested = [sample for sample in data.samples if sample.split in (None, "test")]
        unknown = Counter(
            f"the model has no class '{each.label}'" for each in tested if each.label not in model.classes
        )
        samples = [sample for sample in tested if sample.label in model.classes]
        if len({sample.label for sample in samples}) < 2 and (unknown or samples):  # one class alone is always right
            raise SeqferError(
                f"scoring needs two classes that the model knows: {data.name} has "
                f"{', '.join(sorted({each.label for each in tested}))}, and the model has {', '.join(model.classes)}"
            )
        data = replace(data, samples=samples, skipped=data.skipped + unknown)
        if not forced_choice:
            predictions, skipped = analysed_predictions(model, data, self._frontal, self._workers, self.progress)
            caution = caution_for(model, data, samples)
            return Evaluation(
                data.name, protocol, "clip", predictions, dict(skipped), caution, model.method, forced_choice=False
            )
        if self._source == "images":
            model = replace(model, extractor=model.video_extractor)
        tracked = usable(data, self._frontal, self.progress, self._workers)
        net, started = model.extractor.net or default_net(), process_time()
        with one_thread_each():
            clips = measure_clips(tracked, model.extractor.channels, net, self.progress, mirror=False)
            predictions = name_clips(model, clips, self._baseline, {sample.label for sample in samples})
        frame_seconds = (process_time() - started) / sum(len(clip.times) for clip in clips)
        caution = caution_for(model, data, samples)
        return Evaluation(
            data.name,
            protocol,
            self._baseline,
            predictions,
            dict(tracked.skipped),
            caution,
            model.method,
            None,
            frame_seconds,
        )

    def beside_default(self, scores: Evaluation) -> Evaluation:
        """With the default model's answers under the same rule, where it knows the classes and not the faces."""
        if not default_can_score(self._data) or self._source != "images":
            return scores
        try:
            return replace(scores, default=self.score(load_model(), "a finished model", scores.forced_choice))
        except SeqferError:  # the samples that are tested, or usable, have too few of its classes
            return scores

    @cached_property
    def _tracked(self) -> TrackedDataset:
        return usable(self._data, self._frontal, self.progress, self._workers)

    def _cross_validate(self, recipe: Recipe) -> Evaluation:
        """Every sample's prediction is by the model that was fitted without its fold."""
        data, net = self._data, recipe.net
        if EMBEDDING in recipe.channels:
            refuse_what_the_net_has_seen(net, data)
        dealt = deal_folds(data, self._folds, self._split, recipe.method.most_folds)
        tracked, started = self._tracked, process_time()
        with one_thread_each():
            clips = measure_clips(tracked, recipe.measured, net, self.progress, recipe.method.mirror)
        frames = sum(len(clip.times) for clip in clips if not clip.mirrored)
        measuring = (process_time() - started) / sum(len(clip.times) for clip in clips)  # for each frame
        labels, folds = {clip.sample.label for clip in clips}, sorted({dealt[clip.sample] for clip in clips})
        seen = caution_for(recipe.start_from, data, data.samples) if recipe.start_from else None
        predictions, fitting, naming = [], 0.0, 0.0
        for done, fold in enumerate(folds):
            self.progress("Cross-validating", done, len(folds))
            training = [clip for clip in clips if dealt[clip.sample] != fold]
            if len({clip.sample.label for clip in training}) < 2:
                raise SeqferError(
                    f"{data.name} is too small to cross-validate: without fold {fold + 1} it has no two classes "
                    "to train on, and each class needs usable samples in two folds or more"
                )
            held_out = [clip for clip in clips if dealt[clip.sample] == fold and not clip.mirrored]
            started = process_time()
            model = fit_model(training, recipe)
            fitted = process_time()
            with one_thread_each():
                predictions.append(name_clips(model, held_out, self._baseline, labels))
            fitting += fitted - started + measuring * sum(len(clip.times) for clip in training)
            naming += process_time() - fitted
        return Evaluation(
            data.name,
            f"{max(dealt.values()) + 1} folds, split by {self._split}",
            self._baseline,
            pd.concat(predictions, ignore_index=True),
            dict(tracked.skipped),
            _SPLIT_BY_IMAGE if self._split == "image" else seen,
            recipe.name,
            fitting / len(folds),
            measuring + naming / frames,
        )
