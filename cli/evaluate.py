"""`seqfer evaluate`"""

import json
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import seqfer
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.writing import require_writable, written_whole

from .options import DATASET_HELP, Features, Frontal, Jobs, Labels, ModelFile, Parts, Quiet, Source, StartFrom
from .terminal import print_table, progress_bar, say

if TYPE_CHECKING:
    from seqfer.learning.evaluation.comparison import MethodComparison
    from seqfer.learning.evaluation.scores import Evaluation


def evaluate(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET", help=DATASET_HELP)],
    method: Annotated[
        str | None, typer.Option(metavar="NAME|all", help="One that `seqfer methods` lists; hybrid by default.")
    ] = None,
    model: ModelFile = None,
    forced_choice: Annotated[
        bool, typer.Option("--forced-choice", help="Have --model name each clip among the set's classes, as papers do.")
    ] = False,
    start_from: StartFrom = None,
    folds: Annotated[int | None, typer.Option(metavar="N", help="By default 5, and 10 for CK+ and JAFFE.")] = None,
    baseline: Annotated[
        str, typer.Option(metavar="clip|subject", help="What each neutral face is estimated from.")
    ] = "clip",
    features: Features = None,
    source: Source = "images",
    split: Annotated[str, typer.Option(metavar="subject|image", help="What the folds keep apart.")] = "subject",
    labels: Labels = "hard",
    parts: Parts = False,
    frontal: Frontal = False,
    json_file: Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the figures here.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw them here, as PNG, SVG or PDF.")] = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Measure accuracy on people whom the model has not seen.

    \b
    Examples:
      seqfer evaluate ckplus --json ck.json --plot ck.png
      seqfer evaluate ckplus --method all
      seqfer evaluate ravdess --baseline subject
      seqfer evaluate my-classes --model my.seqfer
    """
    if plot:
        require_choice("plot format", plot.suffix.lower(), (".png", ".svg", ".pdf"))
        import_module("seqfer.learning.evaluation.scores_plot")  # a missing extra is found before the work
    for path in filter(None, (json_file, plot)):
        require_writable(path.parent)
        if path.is_dir():
            raise SeqferError(f"{path} is a folder: name a file")
    if json_file and json_file.suffix.lower() != ".json" and json_file.is_file() and json_file.stat().st_size:
        raise SeqferError(f"{json_file} exists and is not a .json file: choose another name")
    with progress_bar(quiet) as progress:
        scores: Any = seqfer.evaluate(
            dataset,
            method=method,
            model=model,
            forced_choice=forced_choice,
            start_from=start_from,
            jobs=jobs,
            labels=labels,
            parts=parts,
            frontal=frontal,
            folds=folds,
            baseline=baseline,
            features=features,
            source=source,
            split=split,
            progress=progress,
        )
    if not quiet:
        (_print_comparison if method == "all" else _print_scores)(scores)
    if json_file:
        with written_whole(json_file) as scratch:
            scratch.write_text(json.dumps(scores.to_dict(), indent=2) + "\n", encoding="utf-8")
    if plot:
        with written_whole(plot) as scratch:
            scores.plot().savefig(scratch, format=plot.suffix[1:].lower())


def _print_comparison(comparison: "MethodComparison") -> None:
    first = comparison.evaluations[0]
    _print_test(first)
    say()
    header = ("method", "accuracy", "95% interval", "balanced", "training s", "ms a frame", "")
    rows = [
        (
            row.method,
            f"{row.accuracy:.1%}",
            f"{row.low:.1%} to {row.high:.1%}",
            f"{row.balanced_accuracy:.1%}",
            f"{row.training_seconds:.1f}",
            f"{1000 * row.frame_seconds:.2f}",
            scores.folds_unlike(first),
        )
        for row, scores in zip(comparison.table.itertuples(), comparison.evaluations, strict=True)
    ]
    print_table(header, rows, numeric=header[1:-1])
    say("\nTimes are for one model on one core, without tracking.")
    for name, reason in comparison.left_out.items():
        say(f"Left out {name}: {reason}")


def _print_test(scores: "Evaluation") -> None:
    say(f"{scores.dataset}: {scores.samples:,} samples, {scores.protocol}, neutral face from each {scores.baseline}")
    say("By forced choice among the set's classes" if scores.forced_choice else "By what `seqfer analyze` writes")
    for reason, count in scores.skipped.items():
        say(f"  skipped {count:,}: {reason}")
    if scores.caution:
        say(scores.caution)


def print_beside_default(scores: "Evaluation") -> None:
    if both := scores.beside_default:
        line = f"The default model: {both['default_accuracy']:.1%}"
        if both["samples"] != scores.samples:
            line += f" on the {both['samples']:,} samples of its classes, where this model has {both['accuracy']:.1%}"
        say(line)


def _print_scores(scores: "Evaluation") -> None:
    say(f"Scored: {scores.model}")
    _print_test(scores)
    low, high = scores.interval
    say(f"\nAccuracy {scores.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})")
    print_beside_default(scores)
    say(f"Balanced accuracy {scores.balanced_accuracy:.1%}")
    if scores.svm_asked is None:
        say(f"Method: {scores.method}")
    else:
        alone = ", ".join(f"{name.upper()} {accuracy:.1%}" for name, accuracy in scores.members.items())
        if alone:
            say(f"Hybrid {scores.accuracy:.1%}; alone: {alone}")
        say(f"The SVM was asked about {scores.svm_asked:.1%} of the samples")
    say(f"Calibration error of the confidence: {scores.calibration_error:.3f}\n")
    confusion = scores.confusion
    numbers = [str(number) for number in range(1, len(confusion) + 1)]
    rows = [
        (f"{number} {name}", f"{scores.recall[name]:.1%}" if name in scores.recall else "", *counts)
        for number, (name, counts) in zip(numbers, confusion.iterrows(), strict=True)
    ]
    print_table(("label \\ verdict", "right", *numbers), rows, numeric=("right", *numbers))
