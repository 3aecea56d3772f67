"""Keeps one rater's answers on disk, however many tabs and processes give them."""

import hashlib
import io
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from seqfer.labelling.answers import Answer, Face
from seqfer.labelling.ratings import Rating, Ratings, read_ratings
from seqfer.support.errors import SeqferError
from seqfer.support.names import folded
from seqfer.support.sheets.writing import write_csv
from seqfer.support.writing import hidden_name, written_whole

PATTERN = "ratings-*.csv"
_LOCK_SECONDS = 20  # far longer than a write takes, even on a slow share
_MOST_NAME_CHARACTERS = 40  # at four bytes each, the file's name still fits every system


def file_name(rater: str) -> str:
    """Legal on every system, and the same for `Anna` and `anna`."""
    name = folded(rater)
    if (safe := re.sub(r"[^\w.-]", "_", name)[:_MOST_NAME_CHARACTERS]) != name:
        safe += f"-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return PATTERN.replace("*", safe)


class RaterFile:
    def __init__(self, folder: Path, rater: str, expressions: tuple[str, ...]) -> None:
        self.path = folder / file_name(rater)
        self._ratings = Ratings(rater, expressions)
        self._threads = threading.Lock()
        self._processes = FileLock(folder / f"{hidden_name(self.path)}.lock", _LOCK_SECONDS)
        self._seen: tuple[int, ...] | None = None
        self._as_we_wrote_it = False
        with self.rows() as rows:
            if not self.path.exists():
                self._rewrite(rows)

    @contextmanager
    def rows(self) -> Iterator[dict[str, Rating]]:
        """The answers by key, as they are on disk. Nobody else changes them during the block."""
        try:
            with self._threads, self._processes:
                if (stamp := self._stamp()) != self._seen:
                    self._as_we_wrote_it = False
                    if stamp:  # a file that was deleted meanwhile is written again
                        self._ratings.rows = read_ratings(self.path, self._ratings.expressions).rows
                    self._seen = stamp
                yield self._ratings.rows
        except Timeout:
            raise SeqferError(f"{self.path} is held by another seqfer that does not let go: stop that one") from None
        except OSError as error:
            raise SeqferError(f"{self.path} cannot be written: {error.strerror}") from None

    def add(self, face: Face, answer: Answer, replace: bool = False) -> bool:
        """False if another answer for the face came first, which stays unless `replace` is set."""
        with self.rows() as rows:
            if earlier := rows.get(face.key):
                if replace and earlier.answer != answer:
                    self._rewrite(rows | {face.key: earlier._replace(answer=answer)})
                return replace or earlier.answer == answer
            row = Rating(max((each.number for each in rows.values()), default=0) + 1, face, answer, {})
            if self._as_we_wrote_it:
                self._append(row)
            else:
                self._rewrite(rows | {face.key: row})
            return True

    def _append(self, row: Rating) -> None:
        write_csv(self._ratings.table([row]), line := io.StringIO(), header=False)
        with self.path.open("ab") as file:
            file.write(line.getvalue().encode())
            file.flush()
            os.fsync(file.fileno())
        self._ratings.rows[row.face.key], self._seen = row, self._stamp()

    def _rewrite(self, rows: dict[str, Rating]) -> None:
        with written_whole(self.path) as scratch:
            write_csv(self._ratings.table(sorted(rows.values(), key=lambda row: row.number)), scratch)
        with suppress(OSError):  # Windows and some shares cannot flush a folder
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._ratings.rows, self._seen, self._as_we_wrote_it = rows, self._stamp(), True

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            # Opening it makes a network share look afresh, where `stat` may answer from memory.
            with self.path.open("rb") as file:
                state = os.fstat(file.fileno())
        except FileNotFoundError:
            return None
        return state.st_ino, state.st_size, state.st_mtime_ns
