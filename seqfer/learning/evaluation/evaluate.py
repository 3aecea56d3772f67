"""`seqfer.evaluate`: how often a model is right on people it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

from seqfer.learning.class_names import named_as
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.evaluation.comparison import MethodComparison
from seqfer.learning.evaluation.scores import Evaluation
from seqfer.learning.evaluation.trial import Trial, default_can_score
from seqfer.learning.registry import DEFAULT, in_order, method_named, recipe_for, recipe_from, require_options
from seqfer.model.model import Model, ModelSource, load_model
from seqfer.support.errors import NotForThisMethod, SeqferError, require_choice
from seqfer.support.paths import AnyPath
from seqfer.support.progress import Progress, no_progress
from seqfer.support.workers import Workers

_QUICK_FOLDS = 3


@overload
def evaluate(dataset: AnyPath, *, method: Literal["all"], **options: Any) -> MethodComparison: ...
@overload
def evaluate(dataset: AnyPath, **options: Any) -> Evaluation: ...
def evaluate(  # type: ignore[misc]
    dataset: AnyPath,
    *,
    method: str | None = None,
    model: ModelSource = None,
    forced_choice: bool = False,
    start_from: ModelSource = None,
    folds: int | None = None,
    baseline: str = "clip",
    features: str | None = None,
    source: str = "images",
    split: str = "subject",
    labels: str = "hard",
    parts: bool = False,
    frontal: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation | MethodComparison:
    """Cross-validates on a data set, or uses its official split. With `model`, scores that finished model.

    A finished model is scored by what `analyze` writes. With `forced_choice` it must name each whole clip among the
    set's classes instead, as in cross-validation and in papers.
    `baseline` says where each neutral face is estimated from: the `clip` alone, or all of the `subject`'s clips.
    `split` is `subject`, or `image` to let one person be in both training and test. `method="all"` compares every
    method that the other options allow. The rest is as for `train`, and `frontal` applies to the test too.
    """
    require_choice("baseline", baseline, ("clip", "subject"))
    require_choice("split", split, ("subject", "image"))
    require_options(features, source, labels)
    if model is not None and (
        method
        or folds is not None
        or features
        or parts
        or start_from is not None
        or (split, labels) != ("subject", "hard")
    ):
        raise SeqferError(
            "--model is already trained, and --method, --from, --folds, --features, --split, --labels and --parts "
            "are for training"
        )
    if method == "all" and start_from is not None:
        raise SeqferError("--from keeps that model's method, so it does not go with --method all")
    trains_one = method != "all" and model is None
    recipe = recipe_from(start_from, method, features, source, labels, parts) if trains_one else None
    finished = None if model is None else load_model(model)
    data, workers = read_dataset(Path(dataset), source), Workers(jobs)
    if known := finished or (recipe and recipe.start_from):
        data = named_as(data, known.classes)
    trial = Trial(data, source, baseline, folds, split, frontal, progress, workers)
    if finished:
        # `analyze` reads no landmark files, and knows nothing of a subject's other clips.
        forced = forced_choice or source == "landmarks" or baseline == "subject"
        scores = replace(trial.score(finished, "a finished model", forced), model=_named(model))
        return scores if finished.sha256 == load_model().sha256 else trial.beside_default(scores)
    if recipe:
        origin = "trained afresh" if start_from is None else f"adapted from {_named(start_from)}"
        return trial.beside_default(replace(trial.run(recipe), model=f"{recipe.name}, {origin}"))
    evaluations, left_out = [], {}
    for name in in_order():
        trial.progress = partial(_named_progress, progress, name)
        try:
            evaluations.append(trial.run(recipe_for(name, features, source, labels, parts)))
        except NotForThisMethod as error:
            left_out[name] = str(error)
    if not evaluations:
        raise SeqferError(f"no method can be tested so: {left_out[DEFAULT]}")
    return MethodComparison(evaluations, left_out)


def quick_check(datasets: Sequence[Path], options: dict[str, Any], progress: Progress) -> Evaluation | str:
    """A short cross-validation of what `train` was asked for, beside the default model, or why there is none."""
    advice = "`seqfer evaluate` tests it on people whom it has not seen"
    if len(datasets) > 1 or method_named(options["method"]).extra:
        return advice
    data = read_dataset(datasets[0], options["source"])
    if not default_can_score(data) or data.samples[0].split:
        return advice
    named = all(sample.subject for sample in data.samples)
    people = len({sample.subject for sample in data.samples})
    split = "subject" if named and people > 1 else "image"
    folds = min(people, _QUICK_FOLDS) if split == "subject" else _QUICK_FOLDS
    try:
        return evaluate(datasets[0], folds=folds, split=split, progress=progress, **options)
    except SeqferError as error:
        return str(error)


def _named(source: ModelSource) -> str:
    if load_model(source).sha256 == load_model().sha256:
        return "the default model"
    return f"the model {source.sha256[:12]}" if isinstance(source, Model) else str(source)


def _named_progress(progress: Progress, name: str, what: str, done: float, total: float | None) -> None:
    progress(f"{name}: {what}", done, total)
