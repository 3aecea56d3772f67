"""Messages, tables, progress bars and signals."""

import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from seqfer.support.progress import Progress, no_progress

if TYPE_CHECKING:
    from rich.console import Console


_REDRAW_SECONDS = 0.1


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    # Without markup, a name with brackets in it prints as it is.
    result = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not result.is_terminal:
        result.width = 1000
    return result


def say(text: str = "") -> None:
    console().print(text, soft_wrap=True)


def warn(text: str) -> None:
    print(f"seqfer: {printable(text)}", file=sys.stderr)  # a progress bar keeps this stream's lines above itself


def printable(text: str) -> str:
    """A file's name may hold line breaks, escape codes, or bytes that are no text."""
    text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    encoding = console().encoding
    return text.encode(encoding, "backslashreplace").decode(encoding)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], numeric: Sequence[str] = ()) -> None:
    from rich.table import Column, Table

    columns = [Column(name, justify="right" if name in numeric else "left", overflow="fold") for name in header]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console().print(table)


@contextmanager
def progress_bar(quiet: bool = False) -> Iterator[Progress]:
    """Shown only on a terminal, and gone once the work is done."""
    from rich import progress

    screen = console(stderr=True)
    if quiet or not screen.is_terminal:
        yield no_progress
        return
    label = progress.TextColumn("{task.description}", markup=False)
    columns = (label, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=screen, transient=True) as bar:
        task, shown, drawn = bar.add_task("Starting", total=None), "", 0.0

        def show(what: str, done: float, total: float | None) -> None:
            nonlocal task, shown, drawn
            if what != shown:
                bar.remove_task(task)
                task, shown = bar.add_task(what, total=total), what
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                bar.update(task, completed=done)
                drawn = time.monotonic()

        yield show


@contextmanager
def stopped_by_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal call `stop`, so that the command ends between two steps of its work."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as `nohup` leaves it
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: stop()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
