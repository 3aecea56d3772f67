"""`seqfer.evaluate`: how often a model is right on people it has not seen."""

from collections import Counter
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from time import process_time
from typing import Any, Literal, overload

import pandas as pd

from seqfer.features.channels import EMBEDDING
from seqfer.learning.datasets.dataset import Dataset
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import TrackedDataset
from seqfer.learning.evaluation.comparison import Comparison
from seqfer.learning.evaluation.folds import deal_folds, no_subjects
from seqfer.learning.evaluation.overlap import caution_for, refuse_what_the_net_has_seen
from seqfer.learning.evaluation.scores import Evaluation
from seqfer.learning.evaluation.scoring import name_clips
from seqfer.learning.fitting.clips import measure_clips
from seqfer.learning.fitting.fit import fit_model
from seqfer.learning.fitting.selection import for_training
from seqfer.learning.method import Recipe
from seqfer.learning.registry import DEFAULT, in_order, recipe_for, require_options
from seqfer.learning.training import require_soft_labels, shipped_net, train_on_tracks, usable
from seqfer.model.model import Model, ModelSource, load_model
from seqfer.support.errors import NotForThisMethod, SeqferError, require_choice
from seqfer.support.paths import AnyPath
from seqfer.support.progress import Progress, no_progress
from seqfer.support.threads import one_thread_each

_SPLIT_BY_IMAGE = "Split by image: people may repeat between training and test, which can flatter the result."


@overload
def evaluate(dataset: AnyPath, *, method: Literal["all"], **options: Any) -> Comparison: ...
@overload
def evaluate(dataset: AnyPath, **options: Any) -> Evaluation: ...
def evaluate(  # type: ignore[misc]
    dataset: AnyPath,
    *,
    method: str | None = None,
    model: ModelSource = None,
    folds: int | None = None,
    baseline: str = "clip",
    features: str | None = None,
    source: str = "images",
    split: str = "subject",
    labels: str = "hard",
    parts: bool = False,
    frontal: bool = False,
    progress: Progress = no_progress,
) -> Evaluation | Comparison:
    """Cross-validates on a data set, or uses its official split. With `model`, scores that finished model.

    `baseline` says where each neutral face is estimated from: the `clip` alone, or all of the `subject`'s clips.
    `split` is `subject`, or `image` to let one person be in both training and test. `method="all"` compares every
    method that the other options allow. The rest is as for `train`, and `frontal` applies to the test too.
    """
    require_choice("baseline", baseline, ("clip", "subject"))
    require_choice("split", split, ("subject", "image"))
    require_options(features, source, labels)
    if model is not None and (
        method or folds is not None or features or parts or (split, labels) != ("subject", "hard")
    ):
        raise SeqferError(
            "--model is already trained, and --method, --folds, --features, --split, --labels and --parts are for "
            "training"
        )
    recipe = (
        None if method == "all" or model is not None else recipe_for(method or DEFAULT, features, source, labels, parts)
    )
    trial = Trial(read_dataset(Path(dataset), source), source, baseline, folds, split, frontal, progress)
    if model is not None:
        return trial.score(load_model(model), "a finished model")
    if recipe:
        return trial.run(recipe)
    evaluations, left_out = [], {}
    for name in in_order():
        trial.progress = partial(_named_progress, progress, name)
        try:
            evaluations.append(trial.run(recipe_for(name, features, source, labels, parts)))
        except NotForThisMethod as error:
            left_out[name] = str(error)
    if not evaluations:
        raise SeqferError(f"no method can be tested so: {left_out[DEFAULT]}")
    return Comparison(evaluations, left_out)


def _named_progress(progress: Progress, name: str, what: str, done: float, total: float | None) -> None:
    progress(f"{name}: {what}", done, total)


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
    ) -> None:
        if baseline == "subject" and not all(sample.subject for sample in data.samples):
            raise no_subjects(data, "use --baseline clip")
        self._data, self._source, self._baseline, self._frontal = data, source, baseline, frontal
        self._folds, self._split, self.progress = folds, split, progress

    def run(self, recipe: Recipe) -> Evaluation:
        require_soft_labels([self._data], recipe)
        if self._split == "image" or not any(sample.split for sample in self._data.samples):
            return self._cross_validate(recipe)
        if self._folds is not None:
            raise SeqferError(f"{self._data.name} has an official split, so --folds does not apply")
        tracked = usable(for_training(self._data, recipe), self._frontal, self.progress)
        started = process_time()
        model = train_on_tracks([tracked], recipe, shipped_net(), self.progress)
        seconds = process_time() - started
        return replace(self.score(model, "the official split"), training_seconds=seconds)

    def score(self, model: Model, protocol: str) -> Evaluation:
        data = self._data
        if self._source == "landmarks" and model.source != "landmarks":
            raise SeqferError("this model was trained from images, so it cannot be scored on landmark files")
        if self._source == "images":
            model = replace(model, extractor=model.video_extractor)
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
        tracked = usable(replace(data, samples=samples, skipped=data.skipped + unknown), self._frontal, self.progress)
        net, started = model.extractor.net or shipped_net(), process_time()
        with one_thread_each():
            clips = measure_clips(tracked, model.extractor.channels, net, self.progress, mirror=False)
            predictions = name_clips(model, clips, self._baseline, {sample.label for sample in samples})
        frame_seconds = (process_time() - started) / sum(len(clip.times) for clip in clips)
        caution, skipped = caution_for(model, data, samples), dict(tracked.skipped)
        return Evaluation(
            data.name, protocol, self._baseline, predictions, skipped, caution, model.method, None, frame_seconds
        )

    @cached_property
    def _tracked(self) -> TrackedDataset:
        return usable(self._data, self._frontal, self.progress)

    def _cross_validate(self, recipe: Recipe) -> Evaluation:
        """Every sample's prediction is by the model that was fitted without its fold."""
        data, net = self._data, shipped_net()
        if EMBEDDING in recipe.channels:
            refuse_what_the_net_has_seen(net, data)
        dealt = deal_folds(data, self._folds, self._split, recipe.method.most_folds)
        tracked, started = self._tracked, process_time()
        with one_thread_each():
            clips = measure_clips(tracked, recipe.measured, net, self.progress, recipe.method.mirror)
        frames = sum(len(clip.times) for clip in clips if not clip.mirrored)
        measuring = (process_time() - started) / sum(len(clip.times) for clip in clips)  # for each frame
        labels, folds = {clip.sample.label for clip in clips}, sorted({dealt[clip.sample] for clip in clips})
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
            model = fit_model(training, recipe, net)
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
            _SPLIT_BY_IMAGE if self._split == "image" else None,
            recipe.name,
            fitting / len(folds),
            measuring + naming / frames,
        )
