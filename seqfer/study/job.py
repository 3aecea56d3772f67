"""One video's way to its files: reused if they are current, and otherwise analysed and written."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from seqfer.export.formats import FORMATS
from seqfer.export.linking import lead_in
from seqfer.results.data import ResultData
from seqfer.results.saved import RUN_SUFFIX, RUN_VERSION, TABLES
from seqfer.study.bundle import Bundle
from seqfer.study.naming import NAMED_FORMATS, names_in, with_names
from seqfer.study.settings import Settings
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.fingerprint import analysis_fingerprint
from seqfer.support.paths import location_of
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.writing import write_csv
from seqfer.support.writing import sha256_of, written_whole
from seqfer.video.listing import images_in
from seqfer.video.stills import open_footage

_SETTING_NAMES = {
    "code": "another release of seqfer",
    "model": "another model",
    "neutral": "another neutral face",
    "neutral_of": "the neutral file on another face",
    "landmarker": "another landmarker",
    "fps": "another frame rate",
    "gaze": "another choice of --gaze",
}


@dataclass(frozen=True)
class Outcome:
    """What became of one video."""

    name: str
    problem: str | None = None
    """Why there are no results, in a line that starts with the video's name."""
    reused: bool = False
    damage: tuple[str, ...] = ()
    """Where the file was found broken. The results hold all that could be decoded."""
    replaced: str | None = None
    """Which earlier results gave way, such as "results made with another model"."""
    formats: tuple[str, ...] = ()
    """Those that were written or reused: the ones asked for now, and earlier ones that had to be made again."""


def files_for(stem: Path) -> Bundle:
    suffixes = {name: f"{name}.csv" for name in TABLES} | {name: each.suffix for name, each in FORMATS.items()}
    members = {name: stem.with_name(f"{stem.name}.{suffix}") for name, suffix in suffixes.items()}
    return Bundle("run", RUN_VERSION, stem.with_name(stem.name + RUN_SUFFIX), members)


def rename_faces(run_file: Path, names: dict[int, str]) -> None:
    """In the video's report and ELAN file, unless someone has edited them."""
    files = files_for(run_file.with_name(run_file.name.removesuffix(RUN_SUFFIX)))
    for format in set(NAMED_FORMATS).intersection(files.present()):
        data = files.members[format].read_bytes()
        if (renamed := with_names(format, data, names)) != data and files.is_intact(format):
            with written_whole(files.members[format]) as scratch:
                scratch.write_bytes(renamed)


@dataclass(frozen=True)
class Job:
    name: str
    """The video in messages and tables."""
    video: Path
    files: Bundle
    settings: Settings
    name_faces: Callable[[ResultData], dict[int, str]] | None = None
    """Gives the participants' names by face."""

    def reuse(self) -> Outcome | None:
        """None if there is work to do. Raises SeqferError if that work would have to replace what it may not."""
        record, formats, kept = self._earlier()
        if (
            record
            and self._is_current(record)
            and all(name in kept or self.files.is_intact(name) for name in (*TABLES, *formats))
        ):
            return Outcome(
                self.name, reused=True, damage=tuple(record["input"]["damage"]), formats=self.settings.formats
            )
        self.files.require_replaceable([*TABLES, *formats], self.settings.force, kept)
        return None

    def run(self, progress: Progress = no_progress) -> Outcome:
        from seqfer.analysis import analyze

        settings = self.settings
        _ = open_footage(self.video, settings.fps).duration  # refuses a non-video before all of it is hashed
        if not self.files.record.parent.is_dir():
            raise SeqferError(f"the output folder {self.files.record.parent} is not there for the worker")
        # Taken first, so that a file which is still growing does not pass for finished next time.
        source: dict[str, Any] = {"location": self._location(), "stamp": self._stamp(), "sha256": self._sha256()}
        made_with = self.made_with()
        earlier, formats, kept = self._earlier()
        exporters = {name: FORMATS[name].writer() for name in formats}
        result = analyze(
            self.video,
            model=settings.model(),
            neutral=settings.neutral,
            neutral_of=settings.neutral_of,
            landmarker=settings.landmarker,
            gaze=settings.gaze,
            keep_landmarks=any(FORMATS[name].needs_landmarks for name in formats),
            keep_pictures="report" in formats,
            fps=settings.fps,
            progress=progress,
        )
        progress(f"Writing the results of {self.video.name}", 0, None)
        source["lead_in"] = round(lead_in(result.footage), 6)
        # Files that stay were written with the earlier names, and are recognised by them.
        names = names_in(earlier) if earlier and kept else self.name_faces(result) if self.name_faces else {}
        for face in result.run["faces"]:
            face |= {"name": names[face["face"]]} if face["face"] in names else {}
        writers: dict[str, Callable[[Path], object]] = {
            **{name: partial(write_csv, getattr(result, name)) for name in TABLES},
            **{name: partial(write, result) for name, write in exporters.items()},
        }
        check = partial(self.files.require_replaceable, writers, settings.force, kept)
        sets = {each.name: each.credit for each in settings.model().trained_on}
        training = {"default": settings.model_file is None, "sets": sets}
        self.files.write(
            result.run | {"source": source, "made_with": made_with, "training": training}, writers, kept, check
        )
        replaced = earlier and _what_gave_way(earlier, source, made_with)
        return Outcome(self.name, None, False, tuple(result.run["input"]["damage"]), replaced or None, formats)

    def made_with(self) -> dict[str, object]:
        return {"code": analysis_fingerprint(), **self.settings.fingerprint()}

    def _earlier(self) -> tuple[dict[str, Any] | None, tuple[str, ...], dict[str, str]]:
        """The record of earlier results, the formats to write, and the hashes of the files that stay as they are."""
        record, asked, kept = self.files.read(), self.settings.formats, {}
        present = [name for name in self.files.present() if name in FORMATS]
        if record and not self.settings.force:
            self._require_same_video(record)
        if record and self._is_current(record):
            # An ELAN file is there to be edited, and `summarize` reads corrections from it.
            edited = "elan" in present and not self.settings.force and not self.files.is_intact("elan")
            kept = {name: record["files"][name] for name in present if name not in asked or (edited and name == "elan")}
        return record, tuple(name for name in dict.fromkeys([*asked, *present]) if name not in kept), kept

    def _require_same_video(self, record: dict[str, Any]) -> None:
        location, same = record["source"]["location"], self._is_same_input(record)
        if location == self._location():
            whose = None if same else "holds the results of a different video that had the same name and place"
        else:
            moved = same and not (self.files.record.parent.resolve() / location).exists()
            whose = None if moved else f"belongs to another video, {record['input']['path']}"
        if whose:
            raise SeqferError(
                f"{self.files.record} {whose}: choose another output folder, or use --force to lose those results"
            )

    def _is_current(self, record: dict[str, Any]) -> bool:
        # Reports and exports link to the video, so they are made again once it has moved.
        linked = not self.settings.formats or record["source"]["location"] == self._location()
        return linked and record["made_with"] == self.made_with() and self._is_same_input(record)

    def _is_same_input(self, record: dict[str, Any]) -> bool:
        return record["source"]["stamp"] == self._stamp() or record["source"]["sha256"] == self._sha256()

    def _location(self) -> str:
        return location_of(self.video, self.files.record.parent)

    def _stamp(self) -> str:
        """Changes whenever the input is written to. While it holds, the input need not be hashed again."""
        stats = [(file.name, file.stat()) for file in self._inputs()]
        facts = [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def _sha256(self) -> str:
        return _contents_hash(tuple(self._inputs()), self._stamp())

    def _inputs(self) -> list[Path]:
        if self.video.is_dir():
            return images_in(self.video)
        if not self.video.is_file():
            raise not_a("file", self.video)
        return [self.video]


@lru_cache(maxsize=1)
def _contents_hash(files: tuple[Path, ...], stamp: str) -> str:
    """The stamp is only the cache's key."""
    digests = [sha256_of(file) for file in files]
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


def _what_gave_way(earlier: dict[str, Any], source: dict[str, Any], made_with: dict[str, object]) -> str | None:
    if earlier["source"]["sha256"] != source["sha256"]:
        return "the results of a different video"
    changed = [key for key, value in made_with.items() if (earlier["made_with"].get(key) or None) != (value or None)]
    return f"results made with {' and '.join(_SETTING_NAMES[key] for key in changed)}" if changed else None
