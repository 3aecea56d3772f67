"""One video's way to its files: reused if they are current, and otherwise analysed and written."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from seqfer.export.formats import FORMATS
from seqfer.study.bundle import Bundle
from seqfer.study.settings import Settings
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.fingerprint import code_fingerprint
from seqfer.support.paths import location_of
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.writing import as_written, write_csv
from seqfer.support.writing import sha256_of
from seqfer.video.listing import images_in
from seqfer.video.stills import open_footage

_TABLES = ("timeline", "episodes")
_CLASS_COLUMNS = ("expression", "hmm", "knn", "svm")


@dataclass(frozen=True)
class Outcome:
    """What became of one video."""

    name: str
    problem: str | None = None
    """Why there are no results, in a line that starts with the video's name."""
    reused: bool = False
    damage: tuple[str, ...] = ()
    """Where the file was found broken. The results hold all that could be decoded."""


def files_for(stem: Path) -> Bundle:
    suffixes = {name: f"{name}.csv" for name in _TABLES} | {name: each.suffix for name, each in FORMATS.items()}
    members = {name: stem.with_name(f"{stem.name}.{suffix}") for name, suffix in suffixes.items()}
    return Bundle("run", stem.with_name(f"{stem.name}.run.json"), members)


@dataclass(frozen=True)
class Job:
    name: str
    """The video in messages and tables."""
    video: Path
    files: Bundle
    settings: Settings

    @property
    def wanted(self) -> list[str]:
        return [*_TABLES, *self.settings.formats]

    def reuse(self) -> Outcome | None:
        """None if there is work to do. Raises SeqferError if that work would have to replace what it may not."""
        record, kept = self._earlier()
        if record and self._is_current(record) and all(self.files.is_intact(record, name) for name in self.wanted):
            return Outcome(self.name, reused=True, damage=tuple(record["input"]["damage"]))
        self.files.require_replaceable(self.wanted, self.settings.force, kept)
        return None

    def run(self, progress: Progress = no_progress) -> Outcome:
        from seqfer.analysis import analyze

        settings = self.settings
        _ = open_footage(self.video, settings.fps).duration  # refuses a non-video before all of it is hashed
        if not self.files.record.parent.is_dir():
            raise SeqferError(f"the output folder {self.files.record.parent} is not there for the worker")
        # Taken first, so that a file which is still growing does not pass for finished next time.
        source = {"location": self._location(), "stamp": self._stamp(), "sha256": self._sha256()}
        made_with = self._made_with()
        result = analyze(
            self.video,
            model=settings.model(),
            neutral=settings.neutral,
            neutral_of=settings.neutral_of,
            landmarker=settings.landmarker,
            keep_landmarks=any(FORMATS[name].needs_landmarks for name in settings.formats),
            keep_pictures="report" in settings.formats,
            fps=settings.fps,
            progress=progress,
        )
        progress(f"Writing the results of {self.video.name}", 0, None)
        writers: dict[str, Callable[[Path], object]] = {
            **{name: partial(write_csv, getattr(result, name)) for name in _TABLES},
            **{name: partial(FORMATS[name].writer(), result) for name in settings.formats},
        }
        _, kept = self._earlier()

        def check() -> None:
            self.files.require_replaceable(self.wanted, settings.force, self._earlier()[1])

        self.files.write(result.run | {"source": source, "made_with": made_with}, writers, kept, check)
        return Outcome(self.name, damage=tuple(result.run["input"]["damage"]))

    def record(self) -> dict[str, Any]:
        if not (record := self.files.read()):
            raise SeqferError(f"{self.files.record} was changed or removed during the run")
        return record

    def table(self, name: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """The timeline or the episodes, as they were written."""
        table = pd.read_csv(
            self.files.members[name],
            usecols=columns and list(columns),
            dtype=dict.fromkeys((*_CLASS_COLUMNS, "status", "decided_by"), object),
            keep_default_na=False,  # a user's class may be called None
            na_values=[""],
        )
        guarded = {as_written(each): each for each in self.settings.model().classes if as_written(each) != each}
        return table.replace(guarded) if guarded else table

    def _earlier(self) -> tuple[dict[str, Any] | None, dict[str, str]]:
        """The record of this video's earlier results, and the hashes of the files in it that may stay."""
        if not (record := self.files.read()):
            return None, {}
        location = record["source"]["location"]
        moved = not (self.files.record.parent.resolve() / location).exists() and self._is_same_input(record)
        if location != self._location() and not moved:
            if self.settings.force:
                return None, {}
            raise SeqferError(
                f"{self.files.record} belongs to another video, {record['input']['path']}: "
                "choose another output folder, or use --force to lose those results"
            )
        spare = record["files"].keys() - self.wanted
        return record, {name: record["files"][name] for name in sorted(spare) if self._is_current(record)}

    def _is_current(self, record: dict[str, Any]) -> bool:
        # Reports and exports link to the video, so they are made again once it has moved.
        linked = not self.settings.formats or record["source"]["location"] == self._location()
        return linked and record["made_with"] == self._made_with() and self._is_same_input(record)

    def _is_same_input(self, record: dict[str, Any]) -> bool:
        return record["source"]["stamp"] == self._stamp() or record["source"]["sha256"] == self._sha256()

    def _made_with(self) -> dict[str, object]:
        return {"code": code_fingerprint(), **self.settings.fingerprint()}

    def _location(self) -> str:
        return location_of(self.video, self.files.record.parent)

    def _stamp(self) -> str:
        """Changes whenever the input is written to. While it holds, the input need not be hashed again."""
        stats = [(file.name, file.stat()) for file in self._inputs()]
        facts = [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def _sha256(self) -> str:
        digests = [sha256_of(file) for file in self._inputs()]
        return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()

    def _inputs(self) -> list[Path]:
        if self.video.is_dir():
            return images_in(self.video)
        if not self.video.is_file():
            raise not_a("file", self.video)
        return [self.video]
