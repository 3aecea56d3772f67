"""Keeps two runs from writing the same results at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from seqfer.support.errors import SeqferError
from seqfer.support.writing import hidden_name, require_writable

STUDY_FILE = "study.json"
"""A study holds the lock of this file, which stands for its whole folder."""
_WAIT_SECONDS = 2.0  # runs of single videos hold the folder's lock only for a moment


@contextmanager
def locked(record: Path) -> Iterator[None]:
    """Holds a video's or a study's files, by the record that lists them. The system lets go if the process dies."""
    require_writable(record.parent)
    path = _lock_file(record)
    try:
        lock = FileLock(path, _WAIT_SECONDS)
        lock.acquire()
    except Timeout:
        raise SeqferError(
            f"another seqfer run is writing to {record.parent}: wait until it ends, or choose another output folder"
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows an open file stays, and the library removes it
            path.unlink()
        lock.release()


def require_unlocked(record: Path) -> None:
    if _lock_file(record).exists():
        with locked(record):
            pass


def _lock_file(record: Path) -> Path:
    return record.with_name(f"{hidden_name(record)}.lock")
