"""Writes files whole or not at all."""

import hashlib
import os
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seqfer.support.errors import SeqferError


def require_writable(folder: Path) -> None:
    """Makes the folder, so that one which cannot be written is found before the work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SeqferError(f"the folder {folder} cannot be written: {error.strerror}") from None


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has succeeded."""
    with scratch_for(path) as scratch:
        yield scratch
        flush(scratch)
        scratch.replace(path)


@contextmanager
def scratch_for(path: Path) -> Iterator[Path]:
    """A hidden path beside `path`, gone after the block."""
    scratch = path.with_name(f"{hidden_name(path)}.{uuid.uuid4().hex}.partial")
    try:
        yield scratch
    except OSError as error:
        raise SeqferError(f"{path} cannot be written: {error.strerror or error}") from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def flush(path: Path) -> None:
    """Without this, a power cut could leave an empty file under the final name."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def remove_leftovers(paths: Iterable[Path]) -> None:
    """Removes the scratch files of writers that were killed on their way to these paths, and no others."""
    names = defaultdict(set)
    for path in paths:
        names[path.parent].add(hidden_name(path))
    for folder, hidden in names.items():
        for scratch in folder.glob(".seqfer-*.partial"):
            if scratch.name.rsplit(".", 2)[0] in hidden:
                with suppress(OSError):
                    scratch.unlink()


def hidden_name(path: Path) -> str:
    """Stands for the file in its folder, and is short however long that file's name is."""
    return f".seqfer-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
