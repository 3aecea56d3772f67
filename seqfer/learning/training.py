"""`seqfer.train`: from data sets to a model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seqfer.learning.class_names import named_as
from seqfer.learning.datasets.dataset import Dataset
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import TrackedDataset, track_dataset
from seqfer.learning.fitting.clips import measure_clips
from seqfer.learning.fitting.fit import fit_model
from seqfer.learning.fitting.selection import account_of, for_training, frontal_only
from seqfer.learning.method import Recipe, SequenceMethod
from seqfer.learning.registry import recipe_from
from seqfer.model.file import KIND
from seqfer.model.model import Model, ModelSource
from seqfer.support.archive import require_replaceable
from seqfer.support.errors import SeqferError
from seqfer.support.paths import AnyPath, all_paths
from seqfer.support.progress import Progress, no_progress
from seqfer.support.threads import one_thread_each
from seqfer.support.workers import Workers


def train(
    *datasets: AnyPath | Sequence[AnyPath],
    output: AnyPath | None = None,
    start_from: ModelSource = None,
    method: str | None = None,
    features: str | None = None,
    source: str = "images",
    labels: str = "hard",
    parts: bool = False,
    frontal: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Model:
    """A model of the data sets' classes, saved to `output` if that is given.

    `start_from` is a model, its file or `default`: the new model keeps what that one knows, classes included.
    `method` is one that `seqfer methods` lists, and `hybrid` by default.
    `labels` is `hard`, or `soft` to learn from all the raters' answers.
    `parts` adds the states of the brows, eyes and mouth as input, and `frontal` leaves out turned faces.
    `features` is `both`, `motion` or `appearance`. `source` is `images`, or `landmarks` for CK+'s landmark files.
    The tracking runs in `jobs` processes, or on the Dask cluster at `scheduler`.
    """
    folders = all_paths(datasets)
    if not folders:
        raise SeqferError("training needs a data set, and none was named")
    recipe, workers = recipe_from(start_from, method, features, source, labels, parts), Workers(jobs, scheduler)
    if output is not None:
        require_replaceable(Path(output), KIND)
    read = [read_dataset(folder, source) for folder in folders]
    if recipe.start_from:
        read = [named_as(dataset, recipe.start_from.classes) for dataset in read]
    require_soft_labels(read, recipe)
    model = train_on(read, recipe, progress, workers, frontal)
    if output is not None:
        model.save(output)
    return model


def train_on(
    datasets: Sequence[Dataset],
    recipe: Recipe,
    progress: Progress,
    workers: Workers | None = None,
    frontal: bool = False,
) -> Model:
    tracked = [usable(for_training(dataset, recipe), frontal, progress, workers) for dataset in datasets]
    return train_on_tracks(tracked, recipe, progress)


def train_on_tracks(tracked: Sequence[TrackedDataset], recipe: Recipe, progress: Progress) -> Model:
    mirror = recipe.method.mirror
    vary = isinstance(recipe.method, SequenceMethod) and len(tracked) > 1  # such a model is meant for other footage
    with one_thread_each():
        clips = [
            clip
            for each in tracked
            for clip in measure_clips(each, recipe.measured, recipe.net, progress, mirror, vary)
        ]
    progress("Fitting", 0, None)
    earlier = recipe.start_from.trained_on if recipe.start_from else []
    return replace(fit_model(clips, recipe, progress), trained_on=[*earlier, *map(account_of, tracked)])


def usable(dataset: Dataset, frontal: bool, progress: Progress, workers: Workers | None = None) -> TrackedDataset:
    tracked = track_dataset(dataset, progress, workers)
    if frontal:
        tracked = frontal_only(tracked)
    tracked.require_clips()
    return tracked


def require_soft_labels(datasets: Sequence[Dataset], recipe: Recipe) -> None:
    if recipe.soft and not any(sample.soft for dataset in datasets for sample in dataset.samples):
        raise SeqferError(
            f"{datasets[0].name} has one label for each face: --labels soft needs FER+, or a table from merge-labels"
        )
