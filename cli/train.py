"""`seqfer train`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import seqfer

from .evaluate import print_beside_default
from .info import print_training_sets
from .options import DATASET_HELP, Features, Frontal, Jobs, Labels, Parts, Quiet, Scheduler, Source, StartFrom
from .terminal import progress_bar, say


def train(
    datasets: Annotated[list[Path], typer.Argument(metavar="DATASET", help=DATASET_HELP)],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model file to write.")],
    start_from: StartFrom = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="One that `seqfer methods` lists; hybrid by default.")
    ] = None,
    features: Features = None,
    source: Source = "images",
    labels: Labels = "hard",
    parts: Parts = False,
    frontal: Frontal = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Train a model on one or more data sets.

    \b
    Examples:
      seqfer train ckplus -o ck.seqfer
      seqfer train my-classes --from default -o my.seqfer
      seqfer train ckplus --source landmarks -o points.seqfer
      seqfer train my-classes --method lbp-svm -o my.seqfer
      seqfer train labels.csv --labels soft -o my.seqfer
    """
    start = None if start_from is None else seqfer.load_model(start_from)  # now, as the output may replace its file
    options: dict[str, Any] = {"start_from": start, "method": method, "features": features, "source": source}
    options |= {"labels": labels, "parts": parts, "frontal": frontal, "jobs": jobs}
    with progress_bar(quiet) as progress:
        model = seqfer.train(*datasets, output=output, scheduler=scheduler, progress=progress, **options)
    if not quiet:
        print_training_sets(model.trained_on[-len(datasets) :])
        say(f"Wrote {output}, with the classes {', '.join(model.classes)}")
        _print_score(datasets, model.method, options)


def _print_score(datasets: list[Path], method: str, options: dict[str, Any]) -> None:
    """A model from a few clips is often worse than the default, and the user must not have to ask."""
    from seqfer.learning.evaluation.evaluate import quick_check

    with progress_bar(False) as progress:
        scores = quick_check(datasets, options | {"method": method}, progress)
    if isinstance(scores, str):
        say(f"Not scored: {scores}")
        return
    low, high = scores.interval
    say(f"\nScored: {scores.model}, in {scores.protocol}, by forced choice")
    if scores.caution:
        say(scores.caution)
    say(f"Accuracy {scores.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})")
    print_beside_default(scores)
    if (both := scores.beside_default) and both["default_accuracy"] > both["accuracy"]:
        adapt = "" if options["start_from"] else ", or adapt it with --from default"
        say(f"The default model did better on these clips: use it{adapt}.")
