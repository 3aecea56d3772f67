"""The entry point: gathers the commands, and turns bad input into one line."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from seqfer.support.errors import SeqferError
from seqfer.support.interrupts import ignore_repeated_ctrl_c

from .analyze import analyze
from .calibrate import calibrate
from .compare import compare
from .evaluate import evaluate
from .info import info, installed_version
from .label import label
from .live import live
from .merge_labels import merge_labels
from .methods import methods
from .summarize import WithLists, summarize
from .train import train

_ROUNDS_TO_A_FULL_COLLECTION = 1000

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (analyze, summarize, compare, train, evaluate, methods, calibrate, live, label, merge_labels, info):
    app.command(cls=WithLists if command is summarize else None)(command)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(installed_version())
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn a video of faces into a timeline of the expressions that they show."""


def _spare_the_libraries() -> None:
    """Searching them for garbage while they load, and again at the exit, takes a sixth of a short run."""
    gc.set_threshold(*gc.get_threshold()[:2], _ROUNDS_TO_A_FULL_COLLECTION)
    atexit.register(gc.freeze)


def main() -> None:
    ignore_repeated_ctrl_c()
    _spare_the_libraries()
    try:
        app()
    except (SeqferError, OSError) as error:
        sys.exit(f"seqfer: {error}")
