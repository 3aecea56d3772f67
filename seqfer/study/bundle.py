"""Files that are written together, and the record that shows them to be seqfer's own and unedited."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqfer.support.errors import SeqferError
from seqfer.support.writing import flush, hidden_name, scratch_for, sha256_of, written_whole

FORMAT_VERSION = 1
_WAY_OUT = "move it, or use --force to lose it"


@dataclass(frozen=True)
class Bundle:
    kind: str
    record: Path
    """A JSON file with each member's hash and its own. It is the last to appear and the first to go."""
    members: dict[str, Path]
    """Every file that can belong, whether or not it is asked for."""

    @property
    def paths(self) -> list[Path]:
        return [*self.members.values(), self.record, self._journal]

    def read(self) -> dict[str, Any] | None:
        """The record, unless it is missing, foreign, edited or of another version."""
        record = _document(self.record)
        known = (record.get("format"), record.get("version")) == (f"seqfer {self.kind}", FORMAT_VERSION)
        return record if known and record.pop("sha256", None) == _seal(record) else None

    def is_intact(self, record: dict[str, Any], member: str) -> bool:
        path = self.members[member]
        return member in record["files"] and path.is_file() and sha256_of(path) == record["files"][member]

    def require_replaceable(self, wanted: Collection[str], force: bool, kept: Collection[str] = ()) -> None:
        """Refuses if writing the `wanted` members would replace or remove what seqfer did not write as it is."""
        own = self._own()
        touched = {name: path for name, path in self.members.items() if name in {*wanted, *own} - {*kept}}
        if folders := [path for path in (self.record, *touched.values()) if path.is_dir()]:
            raise SeqferError(f"{folders[0]} is a folder: move it, or choose another output folder")
        if force:
            return
        if os.path.lexists(self.record) and not self.read():
            raise SeqferError(f"{self.record} was edited, or not written by this version of seqfer: {_WAY_OUT}")
        for name, path in touched.items():
            if os.path.lexists(path) and not (path.is_file() and sha256_of(path) in own.get(name, ())):
                why = "was edited since seqfer wrote it" if name in own else "was not written by seqfer"
                raise SeqferError(f"{path} {why}: {_WAY_OUT}")

    def write(
        self,
        contents: dict[str, Any],
        writers: Mapping[str, Callable[[Path], object]],
        kept: Mapping[str, str],
        check: Callable[[], object],
    ) -> None:
        """Earlier members go, but for those whose hashes are `kept`. `check` may object at the last moment."""
        with ExitStack() as stack:
            scratches = {}
            for name, write in writers.items():
                scratches[name] = stack.enter_context(scratch_for(self.members[name]))
                write(scratches[name])
                flush(scratches[name])
            files = {name: sha256_of(scratch) for name, scratch in scratches.items()}
            record = {"format": f"seqfer {self.kind}", "version": FORMAT_VERSION, **contents, "files": files | {**kept}}
            scratch = stack.enter_context(scratch_for(self.record))
            scratch.write_text(json.dumps(record | {"sha256": _seal(record)}, indent=2) + "\n", encoding="utf-8")
            flush(scratch)
            check()
            self._clear(files, kept)
            for name, member in scratches.items():
                member.replace(self.members[name])
            scratch.replace(self.record)
            self._journal.unlink(missing_ok=True)

    def remove(self) -> None:
        if self._own():
            self._clear({}, ())
            self._journal.unlink(missing_ok=True)

    def _clear(self, coming: Mapping[str, str], kept: Collection[str]) -> None:
        """Several files cannot be swapped in one step. The journal vouches for them if a kill comes in between."""
        own = self._own()
        hashes = {name: own.get(name, []) + ([coming[name]] if name in coming else []) for name in {*own, *coming}}
        with written_whole(self._journal) as scratch:
            scratch.write_text(json.dumps(hashes), encoding="utf-8")
        self.record.unlink(missing_ok=True)
        for name, path in self.members.items():
            if name in own and name not in kept:
                path.unlink(missing_ok=True)

    def _own(self) -> dict[str, list[str]]:
        """The hashes that each member may have if seqfer wrote it."""
        record = _document(self.record)  # even an edited one shows which files go with it
        if record.get("format") == f"seqfer {self.kind}" and isinstance(files := record.get("files"), dict):
            return {name: [digest] for name, digest in files.items()}
        return _document(self._journal)

    @property
    def _journal(self) -> Path:
        return self.record.with_name(f"{hidden_name(self.record)}.journal")


def _document(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def _seal(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record).encode()).hexdigest()
