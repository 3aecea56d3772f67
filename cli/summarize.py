"""`seqfer summarize`"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import seqfer

from .analyze_messages import print_summary
from .options import Quiet, StudySheet
from .terminal import progress_bar, warn

_LISTS = ("--corrections", "--by")


class WithLists(TyperCommand):
    """Lets several values follow one option, as the shell gives them for `--corrections *.eaf`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for each in args:
            goes_on = len(spread) > 1 and spread[-2] in _LISTS and not each.startswith("-")
            is_results = args[0].startswith("-") and Path(each).is_dir()
            spread += [spread[-2], each] if goes_on and not is_results else [each]
        return super().parse_args(ctx, spread)


def summarize(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="The folder that `seqfer analyze` wrote to.")],
    study: StudySheet = None,
    corrections: Annotated[
        list[Path] | None, typer.Option(metavar="FILE...", help="Tables of corrections, or edited ELAN files.")
    ] = None,
    bin: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The step of the time course, at first 1.")
    ] = None,
    before: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The baseline's length before each segment; 0 for none.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN...", help="Split the index's curves by these columns, or `none`."),
    ] = None,
    drop_corrections: Annotated[
        bool, typer.Option("--drop-corrections", help="Forget the corrections that earlier runs used.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace summaries that were edited.")] = False,
    quiet: Quiet = False,
) -> None:
    """Sum up saved results as a study's tables, figures and methods paragraph.

    It needs no videos, and never changes their timelines or episodes. The sheet, the corrections and the options of
    the last run stay in force.

    \b
    Examples:
      seqfer summarize results --study sheet.xlsx --before 2 --by condition
      seqfer summarize results --corrections corrections.csv edited/*.eaf
    """
    with progress_bar(quiet) as progress:
        summary = seqfer.summarize(
            results,
            study=study,
            corrections=corrections or (),
            bin=bin,
            before=before,
            by=() if by == ["none"] else by or None,
            drop_corrections=drop_corrections,
            force=force,
            progress=progress,
        )
    for problem in summary.row_problems:
        warn(problem)
    if not quiet:
        print_summary(summary)
    if summary.row_problems:
        raise typer.Exit(1)
