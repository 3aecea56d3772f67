"""The container for all that seqfer stores: a zip of NumPy arrays and one JSON document.

Nested dictionaries go in. Each array becomes a member of its own, and the JSON names it where it stood.
"""

import io
import json
import math
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from seqfer.support.errors import SeqferError
from seqfer.support.writing import require_writable, written_whole

MOST_UNPACKED_BYTES = 512 * 2**20
_DOCUMENT = "contents.json"
_ARRAY = "$array"


def pack(kind: str, version: int, contents: dict[str, Any]) -> bytes:
    """The same contents give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:

        def put(name: str, data: bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)

        def store(array: np.ndarray) -> dict[str, str]:
            name, data = f"{len(archive.filelist)}.npy", io.BytesIO()
            np.save(data, np.asarray(array, order="C"), allow_pickle=False)
            put(name, data.getvalue())
            return {_ARRAY: name}

        document = {"format": f"seqfer {kind}", "version": version, **contents}
        put(_DOCUMENT, json.dumps(document, default=store, indent=1).encode())
        if sum(member.file_size for member in archive.filelist) > MOST_UNPACKED_BYTES:
            raise SeqferError(f"this {kind} is larger than the {MOST_UNPACKED_BYTES >> 20} MB that seqfer can open")
    return packed.getvalue()


def require_replaceable(path: Path, kind: str) -> None:
    """Refuses, before the work, a path that cannot be written or that holds anything but an older file of this kind."""
    require_writable(path.parent)
    if path.is_dir() or (path.exists() and path.stat().st_size):
        try:
            with opened(path, kind, sys.maxsize):
                pass
        except SeqferError:
            raise SeqferError(f"{path} exists and is not a seqfer {kind} file: choose another name") from None


def save(path: Path, kind: str, version: int, contents: dict[str, Any]) -> None:
    require_replaceable(path, kind)
    with written_whole(path) as scratch:
        scratch.write_bytes(pack(kind, version, contents))


@contextmanager
def opened(path: Path, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """The contents. Whatever shows, inside the block, that they are not as written becomes a SeqferError."""
    if not path.is_file():
        raise SeqferError(f"{path} is a folder" if path.exists() else f"{path} does not exist")
    try:
        with zipfile.ZipFile(path) as archive:
            budget = MOST_UNPACKED_BYTES

            def read(name: str) -> bytes:
                nonlocal budget
                size = archive.getinfo(name).file_size
                if (budget := budget - size) < 0:
                    raise SeqferError(f"{path} unpacks to more than {MOST_UNPACKED_BYTES >> 20} MB")
                with archive.open(name) as member:
                    return member.read(size)

            def restore(entry: dict[str, Any]) -> Any:
                return _array(read(entry[_ARRAY])) if entry.keys() == {_ARRAY} else entry

            contents = json.loads(read(_DOCUMENT), object_hook=restore)
        if contents.pop("format") != f"seqfer {kind}":
            raise ValueError("another kind of file")
        if contents["version"] > newest:
            raise SeqferError(f"{path} was written by a newer seqfer: upgrade to open it")
        yield contents
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError):
        raise SeqferError(f"{path} is not a seqfer {kind} file, or is damaged") from None


def _array(data: bytes) -> np.ndarray:
    # np.load would reserve whatever size the header claims; a view of the bytes cannot exceed them.
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape)
