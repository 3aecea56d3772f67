"""Streams timeline rows as CSV to a file or a pipe, without ever waiting for it."""

import errno
import io
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd

from seqfer.support.errors import SeqferError
from seqfer.support.sheets.writing import write_csv

STANDARD_OUTPUT = Path("-")
_MOST_BYTES_IN_MEMORY = 2**20  # a few minutes of one face's rows


def rows_path(named: Path | None, inputs: Iterable[str | Path | None]) -> Path:
    """By default the pipe if there is one, and otherwise a file named after this moment."""
    if named == STANDARD_OUTPUT or (named is None and not sys.stdout.isatty()):
        return STANDARD_OUTPUT
    if named is None or named.is_dir():
        return (named or Path()) / time.strftime("live-%Y%m%d-%H%M%S.timeline.csv")
    if named.exists() and any(each and Path(each).exists() and named.samefile(each) for each in inputs):
        raise SeqferError(f"{named} is an input of this run: name another file for the rows")
    return named


def open_rows(path: Path, force: bool) -> io.FileIO:
    if path == STANDARD_OUTPUT:
        return io.FileIO(sys.stdout.fileno(), "w", closefd=False)
    try:
        # A named pipe or a device holds nothing to lose.
        return io.FileIO(path, "w" if force or (path.exists() and not path.is_file()) else "x")
    except FileExistsError:
        raise SeqferError(f"{path} exists: name another file, or replace it with --force") from None
    except OSError as error:
        raise SeqferError(f"{path} cannot be written: {error.strerror}") from None


class RowWriter:
    """What a slow reader has not yet taken waits in memory, and past a megabyte in a temporary file."""

    def __init__(self, target: io.RawIOBase, no_rows: pd.DataFrame) -> None:
        self._target = target
        self._backlog: IO[bytes] | None = None
        self._changed = threading.Condition()
        self._closing = False
        self._writing_since: float | None = None
        self._failure: OSError | None = None
        self._queue(_csv(no_rows, header=True))
        self._thread = threading.Thread(target=self._pour, daemon=True)
        self._thread.start()

    def add(self, rows: pd.DataFrame) -> None:
        self._queue(_csv(rows, header=False))

    @property
    def is_broken(self) -> bool:
        return self._failure is not None

    @property
    def reader_left(self) -> bool:
        # Windows reports a closed pipe as an invalid argument.
        gone = errno.EINVAL if os.name == "nt" else errno.EPIPE
        return self._failure is not None and self._failure.errno in (errno.EPIPE, gone)

    @property
    def seconds_behind(self) -> float:
        """How long the reader has been keeping rows waiting."""
        since = self._writing_since
        return 0 if since is None else time.monotonic() - since

    def close(self, timeout: float | None = None) -> bool:
        """Whether the last row got out in time, or the reader left."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(timeout)
        if self._failure and not self.reader_left:
            raise SeqferError(f"the rows cannot be written: {self._failure.strerror}")
        return not self._thread.is_alive()

    def _queue(self, lines: bytes) -> None:
        with self._changed:
            if self._backlog is None:
                self._backlog = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
            self._backlog.write(lines)
            self._changed.notify()

    def _pour(self) -> None:
        try:
            with self._target:
                while backlog := self._next_backlog():
                    self._writing_since = time.monotonic()
                    with backlog:
                        backlog.seek(0)
                        while block := backlog.read(2**16):
                            while block:  # a signal may cut a write short
                                block = block[self._target.write(block) or 0 :]
                    self._writing_since = None
        except OSError as error:
            self._failure = error

    def _next_backlog(self) -> IO[bytes] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._backlog is not None or self._closing)
            backlog, self._backlog = self._backlog, None
            return backlog


def _csv(rows: pd.DataFrame, header: bool) -> bytes:
    write_csv(rows, text := io.StringIO(), header)
    return text.getvalue().encode()
