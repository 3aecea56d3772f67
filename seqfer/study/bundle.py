"""Files that are written together, and the record that shows them to be seqfer's own and unedited."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqfer.study.naming import NAMED_FORMATS, names_in, with_names
from seqfer.support.errors import SeqferError
from seqfer.support.writing import flush, hidden_name, scratch_for, sha256_of, written_whole

_WAY_OUT = "move it, or use --force to lose it"


@dataclass(frozen=True)
class Bundle:
    kind: str
    version: int
    record: Path
    """A JSON file with each member's hash and its own. It is the last to appear and the first to go."""
    members: dict[str, Path]
    """Every file that can belong, whether or not it is asked for."""

    @property
    def paths(self) -> list[Path]:
        return [*self.members.values(), self.record, self._journal]

    def read(self) -> dict[str, Any] | None:
        """The record, unless it is missing, foreign, edited or of a later version."""
        record = _document(self.record)
        known = record.get("format") == f"seqfer {self.kind}" and record.get("version") in range(self.version + 1)
        return record if known and record.pop("sha256", None) == _seal(record) else None

    def is_intact(self, member: str) -> bool:
        """Whether it is there as seqfer wrote it, but for the participants' names, which a summary may change."""
        path, hashes = self.members[member], self._own().get(member, ())
        if not (hashes and path.is_file()):
            return False
        if sha256_of(path) in hashes:
            return True
        first = member in NAMED_FORMATS and with_names(member, path.read_bytes(), names_in(self.read() or {}))
        return bool(first and hashlib.sha256(first).hexdigest() in hashes)

    def present(self) -> list[str]:
        """The members that seqfer wrote and that are still there, edited or not."""
        own = self._own()
        return [name for name, path in self.members.items() if name in own and path.is_file()]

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
            if os.path.lexists(path) and not self.is_intact(name):
                why = "was edited since seqfer wrote it" if name in own else "was not written by seqfer"
                hint = " (`seqfer summarize --corrections` changes episodes)" * (name == "episodes" and name in own)
                raise SeqferError(f"{path} {why}: {_WAY_OUT}{hint}")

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
            record = {"format": f"seqfer {self.kind}", "version": self.version, **contents, "files": files | {**kept}}
            scratch = stack.enter_context(scratch_for(self.record))
            scratch.write_text(json.dumps(record | {"sha256": _seal(record)}, indent=2) + "\n", encoding="utf-8")
            flush(scratch)
            check()
            new = {self.members[name]: member for name, member in scratches.items()} | {self.record: scratch}
            self._swap(new, files, kept)

    def remove_members(self) -> None:
        """The record stays, for what it says of the settings."""
        if record := self.read():
            self.write(
                {name: record[name] for name in record if name not in ("format", "version")}, {}, {}, lambda: None
            )
        elif self._own():
            self._swap({}, {}, ())

    def _swap(self, new: Mapping[Path, Path], coming: Mapping[str, str], kept: Collection[str]) -> None:
        """Old files step aside, and come back if one is locked. After a kill, the journal vouches for old and new."""
        own, journaled = self._own(), self._journal.exists()
        hashes = {name: own.get(name, []) + ([coming[name]] if name in coming else []) for name in {*own, *coming}}
        with written_whole(self._journal) as scratch:
            scratch.write_text(json.dumps(hashes), encoding="utf-8")
        going = [self.record, *(path for name, path in self.members.items() if name in hashes and name not in kept)]
        with ExitStack() as stack:
            moves = [(path, stack.enter_context(scratch_for(path)), path) for path in going if os.path.lexists(path)]
            moves += [(scratch, path, path) for path, scratch in new.items()]
            done = []
            try:
                for source, target, path in moves:
                    _move(source, target, path)
                    done.append((source, target))
            except BaseException:
                with suppress(OSError):
                    for source, target in reversed(done):
                        target.replace(source)
                    if not journaled:
                        self._journal.unlink()
                raise
        self._journal.unlink(missing_ok=True)

    def _own(self) -> dict[str, list[str]]:
        """The hashes that each member may have if seqfer wrote it."""
        record = _document(self.record)  # even an edited one shows which files go with it
        if record.get("format") == f"seqfer {self.kind}" and isinstance(files := record.get("files"), dict):
            return {name: [digest] for name, digest in files.items()}
        return _document(self._journal)

    @property
    def _journal(self) -> Path:
        return self.record.with_name(f"{hidden_name(self.record)}.journal")


def _move(source: Path, target: Path, shown: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        hint = ": close it if it is open in another program" * isinstance(error, PermissionError)
        raise SeqferError(f"{shown} cannot be replaced ({error.strerror or error}){hint}") from None


def _document(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def _seal(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record).encode()).hexdigest()
