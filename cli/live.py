"""`seqfer live`"""

import gc
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Landmarker, ModelFile, NoBrowser, Port, Quiet
from .terminal import console, stopped_by_signals, warn

if TYPE_CHECKING:
    from seqfer.live.session import Tally

_PAGE_SECONDS = 20  # enough to start a browser or paste an address; then a replay starts unwatched


def live(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A camera's number, or a video to replay at its own pace.")
    ] = "0",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE|DIR|-",
            readable=False,
            help="Where the rows go; by default the pipe, or else a dated file in this folder.",
        ),
    ] = None,
    model: ModelFile = None,
    neutral: Annotated[
        str | None,
        typer.Option(metavar="START:END|FILE", help="Seconds in which the face will rest, or a calibrated face."),
    ] = None,
    landmarker: Landmarker = "litert",
    port: Port = 0,
    no_browser: NoBrowser = False,
    no_page: Annotated[bool, typer.Option("--no-page", help="Write the rows, and serve no page.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")] = False,
    quiet: Quiet = False,
) -> None:
    """Show a camera's expressions on a page, and stream the rows.

    \b
    Examples:
      seqfer live
      seqfer live 1 --model mine.seqfer -o session.csv
      seqfer live interview.mp4 --no-page | python react.py
    """
    from seqfer.live.decoder import LiveDecoder
    from seqfer.live.rows import STANDARD_OUTPUT, RowWriter, open_rows, rows_path
    from seqfer.live.session import Session
    from seqfer.live.sources import Replay, open_source
    from seqfer.live.view import View

    screen = console(stderr=True)

    def tell(text: str) -> None:
        if not quiet:
            screen.print(text, soft_wrap=True)

    is_stopped = False

    def stop() -> None:
        nonlocal is_stopped
        is_stopped = True
        session.stop()

    path = rows_path(output, inputs=[source, model, neutral])
    decoder = LiveDecoder(model=model, neutral=neutral, landmarker=landmarker)
    frames = open_source(source)
    view = None if no_page else View(frames.name, decoder.classes, decoder.no_rows().columns)
    with ExitStack() as stack:
        server = view and stack.enter_context(view.server(port))
        writer = RowWriter(open_rows(path, force), decoder.no_rows())
        session = Session(frames, decoder, writer, view, tell)
        stack.enter_context(stopped_by_signals(stop))
        if view and server:
            stack.enter_context(view.running())
            if no_browser or not quiet:
                screen.print(f"Watch at {server.url}", soft_wrap=True)
            if sys.stderr.isatty() and not no_browser:
                server.open_in_browser()
        tell(f"Rows go to {'standard output' if path == STANDARD_OUTPUT else path}. Ctrl-C stops.")
        # A script that has not asked for the address has nobody to wait for.
        if view and isinstance(frames, Replay) and (no_browser or sys.stderr.isatty()):
            tell(f"The replay starts when the page is open, or in {_PAGE_SECONDS} s.")
            deadline = time.monotonic() + _PAGE_SECONDS
            while not (is_stopped or view.watched.wait(0.05) or time.monotonic() > deadline):
                pass
        gc.freeze()  # or a full collection would now and then walk every imported library, and make rows late
        session.run()
    if not writer.reader_left:
        for line in frames.damage:
            warn(f"{frames.name}: {line}")
        tell(_summary(session.tally))


def _summary(tally: "Tally") -> str:
    lag = f"Lag: {tally.mean_lag * 1000:.0f} ms on average, {tally.longest_lag * 1000:.0f} ms at most."
    return f"Frames: {tally.frames:,}. Dropped: {tally.dropped:,}. Late: {tally.late:,}. {lag}"
