"""`seqfer compare`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import seqfer
from seqfer.support.writing import written_whole

from .analyze_messages import some
from .options import Quiet
from .terminal import print_table, printable, progress_bar, say, warn

if TYPE_CHECKING:
    from seqfer.study.comparison import Comparison

_MOST_SHOWN = 10


def compare(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A folder of results, or another coder's work.")],
    coding: Annotated[list[Path], typer.Argument(metavar="CODING...", help="ELAN files, BORIS's events, or tables.")],
    map: Annotated[list[str] | None, typer.Option(metavar="CODE=CLASS,...", help="Join your codes to classes.")] = None,
    coded_only: Annotated[
        bool, typer.Option("--coded-only", help="Leave out the time without a code, which is otherwise neutral.")
    ] = False,
    face: Annotated[
        str | None, typer.Option(metavar="ID|largest|left|right", help="Who was coded, where the coding does not say.")
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Read only this ELAN tier or BORIS subject; repeatable.")
    ] = None,
    json_file: Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Also write the figures.")] = None,
    quiet: Quiet = False,
) -> None:
    """Score results against your own coding, or two coders against each other.

    \b
    Examples:
      seqfer compare results coding/*.eaf --map smile=happiness,frown=anger
      seqfer compare anna.csv ben.csv --coded-only --json agreement.json
    """
    if json_file and json_file.is_file() and not _is_comparison(json_file):
        raise seqfer.SeqferError(f"{json_file} holds something else than a comparison: name another file")
    with progress_bar(quiet) as progress:
        found = seqfer.compare(
            results, coding, map=map or (), coded_only=coded_only, face=face, tiers=tier or (), progress=progress
        )
    if found.unmapped:
        codes = [f"'{code}' ({count:,})" for code, count in found.unmapped.items()]
        warn(f"unmapped codes, whose time is left out: {some(codes, _MOST_SHOWN)}. Use --map CODE=CLASS, or --tier")
    if not quiet:
        _print(found)
    if json_file:
        with written_whole(json_file) as scratch:
            scratch.write_text(json.dumps(found.to_dict(), indent=2, allow_nan=False) + "\n", encoding="utf-8")


def _is_comparison(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100)
    return not start or b'"kappa"' in start


def _print(found: "Comparison") -> None:
    left_out = ", ".join(f"{why.replace('_', ' ')} {s:,.1f} s" for why, s in found.seconds_left_out.items() if s)
    say(f"Videos: {len(found.videos):,}. Time compared: {found.seconds:,.1f} s. Left out: {left_out or 'none'}.")
    interval = (
        " (95% interval across videos: {:.2f} to {:.2f})".format(*found.kappa_interval) if found.kappa_interval else ""
    )
    say(f"Cohen's kappa: {_figure(found.kappa)}{interval}. Agreement: {found.agreement:.1%} of the time.")
    counts = "{matched:,} matched, of {coding:,} in the coding and {results:,} in the results".format(**found.episodes)
    say(f"Episode F1: {_figure(found.episode_f1)} ({counts}). Median onset error: {_figure(found.onset_error, ' s')}.")
    used = found.confusion.any(axis=0) | found.confusion.any(axis=1)
    confusion = found.confusion.loc[used, used]
    names = [printable(name) for name in confusion]
    say("\nSeconds, with the coding down and the results across:")
    print_table(
        ["", *names],
        ([name, *(f"{each:.1f}" for each in row)] for name, row in zip(names, confusion.to_numpy(), strict=True)),
        names,
    )
    if len(longest := found.disagreements.head(_MOST_SHOWN).dropna(axis=1, how="all")):
        say("\nThe longest disagreements:")
        rows = (
            [f"{cell:.2f}" if isinstance(cell, float) else printable(str(cell)) for cell in row]
            for row in longest.to_numpy(object)
        )
        print_table(list(longest), rows, ("face", "start", "end", "seconds"))
    for note in found.notes:
        say(printable(f"Note: {note}"))


def _figure(value: float | None, unit: str = "") -> str:
    return "undefined" if value is None else f"{value:.2f}{unit}"
