"""`seqfer.summarize`: from saved results to a study's tables, its index and its methods paragraph."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from seqfer.report.index import IndexEntry, write_index
from seqfer.results.saved import member_path, read_result
from seqfer.study.bundle import Bundle
from seqfer.study.catalog import Catalog, SavedVideo, saved_videos
from seqfer.study.courses import mean_courses, scarce_cases, sheet_columns
from seqfer.study.job import rename_faces
from seqfer.study.ledger import Ledger
from seqfer.study.locks import STUDY_FILE, locked
from seqfer.study.methods import MethodsText
from seqfer.study.recording import Recording, timeline_columns
from seqfer.study.sheet import COLUMNS, SheetRow, past_the_end, read_table, rows_by_video, sheet_rows
from seqfer.study.summary import Case, Layout, VideoSummary
from seqfer.study.tables import StudyTables
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.names import as_text
from seqfer.support.paths import AnyPath, all_paths, location_of
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.reading import Sheet, require_no_mistakes
from seqfer.support.sheets.writing import write_csv
from seqfer.support.writing import remove_leftovers, sha256_of

_STUDY_VERSION = 2
_TABLES = ("summary", "episodes", "measures", "timecourse")
_MEMBERS = {name: f"{name}.csv" for name in _TABLES} | {"index": "index.html", "methods": "methods.txt"}
_LEAST_BIN = 0.001  # seconds
_MOST_FINE_BINS = 2_000_000  # about 2 GB while the table is made; bins of a second or more have no limit


@dataclass(frozen=True)
class Summary:
    summary: pd.DataFrame
    """A row for each face in each video, or with a sheet for each participant and segment."""
    episodes: pd.DataFrame
    """Every video's episodes."""
    measures: pd.DataFrame
    """A row for each participant, segment, and measure or expression."""
    timecourse: pd.DataFrame
    """A row for each participant, segment and bin."""
    methods: str
    """A paragraph on what was run, and its references."""
    row_problems: list[str]
    """A line for each row of the sheet, or video, that has no figures although the analysis did not fail."""
    notes: list[str]
    """What else the researcher should know, such as which corrections were used."""
    carried: list[str]
    """The sheet's columns that mean nothing to seqfer, and are copied to the tables."""
    files: list[Path]


def study_files(folder: Path) -> Bundle:
    return Bundle(
        "study", _STUDY_VERSION, folder / STUDY_FILE, {name: folder / file for name, file in _MEMBERS.items()}
    )


def summarize(
    results: AnyPath,
    *,
    study: AnyPath | None = None,
    corrections: AnyPath | Sequence[AnyPath] = (),
    bin: float = 1.0,
    before: float | None = None,
    by: str | Sequence[str] = (),
    drop_corrections: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> Summary:
    """Sums up the results below a folder, and writes the study's files there. It needs neither videos nor model.

    The sheet `study` is by default the one used last. `corrections` are tables or edited ELAN files, and add to those
    of earlier runs. `bin` is the time course's step and `before` the baseline's length, in seconds. `by` names the
    columns that split the index's curves.
    """
    if not _LEAST_BIN <= bin < math.inf:
        raise SeqferError(f"bin must be {_LEAST_BIN} seconds or more, not {bin:g}")
    if before is not None and not 0 < before < math.inf:
        raise SeqferError(f"before must be more than 0 seconds, not {before:g}")
    if not (folder := Path(results)).is_dir():
        raise not_a("folder", folder)
    files = study_files(folder)
    with locked(files.record):
        earlier = files.read() or {}
        catalog = Catalog(_with_failures(saved_videos(folder), earlier, folder))
        files.require_replaceable(files.members, force)
        sheet, table = (Path(study), read_table(Path(study))) if study is not None else _earlier_sheet(earlier, folder)
        rows = [SheetRow(video.run_file) for video in catalog.videos]
        if sheet:
            rows, mistakes = sheet_rows(sheet, table, lambda text: catalog.find(text).run_file)
            require_no_mistakes(mistakes, sheet)
        ledger = Ledger(folder, drop_corrections)
        named = {row.video for row in rows}
        for path in all_paths([corrections]):
            ledger.add(path, catalog)
        videos = {video.run_file: video for video in catalog.videos if video.run_file in named}
        options = {"bin": bin, "before": before, "by": sheet_columns([by] if isinstance(by, str) else by, rows[0])}
        locations = [location_of(video.source, folder) for video in catalog.videos if video.source]
        contents = {"made_with": earlier.get("made_with"), "videos": earlier.get("videos", locations)}
        contents |= {"failed": earlier.get("failed", {}), **sheet_contents(sheet, table, folder), "options": options}
        summary = write_study(folder, videos, rows, contents, ledger, force, progress, sheet)
    summary.row_problems[:0] = [video.problem for video in videos.values() if video.problem]
    if study is None and sheet:
        summary.notes.insert(0, f"used the sheet of the last run, {sheet.name}")
    if len(catalog.videos) > len(videos):
        summary.notes.append(f"videos left out, as the sheet does not name them: {len(catalog.videos) - len(videos):,}")
    return summary


def write_study(
    folder: Path,
    videos: dict[Path, SavedVideo],
    rows: Sequence[SheetRow],
    contents: dict[str, Any],
    ledger: Ledger,
    force: bool,
    progress: Progress,
    unchecked_sheet: Path | None = None,
) -> Summary:
    """`videos` are keyed as the rows name them. The times in an `unchecked_sheet` may lie past a video's end."""
    options, files = contents["options"], study_files(folder)
    classes = [name for video in videos.values() if video.record for name in video.record["model"]["classes"]]
    work = _Pass(Layout(list(dict.fromkeys(classes)) or ["neutral"], options["bin"], options["before"]), ledger)
    for done, (key, own) in enumerate(rows_by_video(rows).items()):
        progress("Summing up", done, len(videos))
        work.add(videos[key], own)
    if unchecked_sheet:
        require_no_mistakes(past_the_end(rows, work.durations), unchecked_sheet)
    ledger.require_all_applied()
    progress("Writing the study's files", 0, None)
    cases = sorted(work.cases, key=lambda case: case.row.number)
    laid_out = StudyTables(cases, work.layout, work.measured)
    episodes = laid_out.episodes(work.episodes, any(ledger.applied.values()))
    summary, measures, timecourse = laid_out.summary(), laid_out.statistics(), laid_out.timecourse()
    tables = summary, episodes, measures, timecourse
    methods = work.methods.text(cases, work.layout, ledger.applied)
    courses = mean_courses(cases, work.layout, laid_out.measures, options["by"])
    writers: dict[str, Callable[[Path], object]] = {
        **{name: partial(write_csv, table) for name, table in zip(_TABLES, tables, strict=True)},
        "index": partial(write_index, work.entries, courses=courses, scarce=scarce_cases(cases), methods=methods),
        "methods": lambda path: path.write_text(methods, encoding="utf-8"),
    }
    remove_leftovers(files.paths)
    ledger.save()  # first, so that no table ever holds a correction that the next run would not know of
    check = partial(files.require_replaceable, files.members, force)
    files.write({"seqfer": version("seqfer")} | contents, writers, {}, check)
    for run_file, names in work.names.items():
        rename_faces(run_file, names)
    notes = [*work.notes, *work.methods.warnings(), *ledger.notes]
    carried = [name for name in rows[0].cells if name not in COLUMNS]
    return Summary(*tables, methods, work.problems, notes, carried, list(files.members.values()))


class _Pass:
    """Goes through the videos one at a time, and keeps only their sums."""

    def __init__(self, layout: Layout, ledger: Ledger) -> None:
        self.layout, self._ledger, self.methods = layout, ledger, MethodsText()
        self.cases: list[Case] = []
        self.episodes: list[Any] = []
        self.entries: list[IndexEntry] = []
        self.measured: set[str] = set()
        self.durations: dict[Path, float] = {}
        self.names: dict[Path, dict[int, str]] = {}
        self.problems: list[str] = []
        self.notes: list[str] = []
        self._bins = 0.0

    def add(self, video: SavedVideo, rows: Sequence[SheetRow]) -> None:
        if video.problem:
            self._add_failure(video.name, rows, video.problem)
            return
        try:
            result, edited = read_result(video.run_file, timeline_columns())
            self._ledger.apply(video, result, recording := Recording(result))
        except (SeqferError, OSError) as error:
            self.problems.append(as_text(str(error)))
            self._add_failure(video.name, rows, self.problems[-1])
            return
        self._require_few_bins(rows, recording)
        summary, damage = (
            VideoSummary(video.name, recording, rows, self.layout),
            "; ".join(result.run["input"]["damage"]),
        )
        for case in summary.cases:
            case.figures["damage"] = damage or None
            if "problem" in case.figures:
                self.problems.append(f"row {case.row.number}, {video.name}: {case.figures['problem']}")
        self.cases += summary.cases
        self.episodes += sorted(summary.episodes.values(), key=lambda each: (each[0]["start"], each[0]["episode"]))
        self.measured.update(recording.measures)
        self.durations[rows[0].video], self.names[video.run_file] = recording.duration, summary.names
        self.notes += [f"{video.name}: its tables were edited by hand, and are summed up as they are"] * edited
        self.notes += [f"{video.name}: {each}" for each in summary.notes]
        self.methods.add(video.record, edited)
        report = member_path(video.run_file, "report.html")
        columns = ["face", "name", "note", "seconds_seen", *(f"share_{name}" for name in recording.classes)]
        shares = pd.DataFrame(summary.totals, columns=columns)
        has_report = "report" in video.record["files"] and report.is_file()
        self.entries.append(IndexEntry(video.name, report if has_report else None, shares, damage or None))

    def _add_failure(self, name: str, rows: Iterable[SheetRow], problem: str) -> None:
        self.cases += [Case(name, row, {"problem": problem}) for row in rows]
        self.entries.append(IndexEntry(name, None, pd.DataFrame(), problem))

    def _require_few_bins(self, rows: Sequence[SheetRow], recording: Recording) -> None:
        for row in rows:
            seconds = max(min(row.end, recording.duration) - max(row.start - (self.layout.before or 0), 0), 0)
            self._bins += seconds / self.layout.bin * (1 if row.face else len(recording.faces))
        if self.layout.bin < 1 and self._bins > _MOST_FINE_BINS:
            raise SeqferError(
                f"bins of {self.layout.bin:g} s would give over {_MOST_FINE_BINS:,} rows: choose longer ones"
            )


def sheet_contents(sheet: Path | None, table: Sheet, folder: Path) -> dict[str, Any]:
    """What `study.json` keeps of the sheet, so that the folder can be summed up again without it."""
    return {"sheet": sheet and str(sheet), "sheet_location": sheet and location_of(sheet, folder), "sheet_rows": table}


def _earlier_sheet(earlier: dict[str, Any], folder: Path) -> tuple[Path | None, Sheet]:
    """As its file is now, or else as it was read."""
    if not earlier.get("sheet"):
        return None, []
    # Version 1 kept only the path as it was typed, most often from the folder above the results.
    ways = (
        [folder.resolve() / earlier["sheet_location"]]
        if "sheet_rows" in earlier
        else [folder.resolve().parent / earlier["sheet"], Path(earlier["sheet"])]
    )
    if sheet := next((Path(way).resolve() for way in ways if way.is_file()), None):
        return sheet, read_table(sheet)
    if "sheet_rows" not in earlier:
        raise SeqferError(
            f"{folder} was summed up with the sheet {earlier['sheet']}, which is not found: name it with --study"
        )
    return ways[0], [(number, cells) for number, cells in earlier["sheet_rows"]]


def failure_contents(videos: Iterable[SavedVideo], folder: Path) -> dict[str, Any]:
    """What `study.json` keeps of the videos that failed. A run file that they left may be another recording's."""
    return {
        video.run_file.relative_to(folder).as_posix(): [video.name, video.problem, _hash_if_any(video.run_file)]
        for video in videos
        if video.problem
    }


def _with_failures(videos: Sequence[SavedVideo], earlier: dict[str, Any], folder: Path) -> list[SavedVideo]:
    found = {video.run_file: video for video in videos}
    for location, (name, problem, digest) in earlier.get("failed", {}).items():
        if _hash_if_any(folder / location) == digest:
            found[folder / location] = SavedVideo(name, folder / location, problem=problem)
    if earlier and "failed" not in earlier:  # version 1 lists the failed videos among the others
        analysed = {video.source.name for video in videos if video.source}
        for name in (as_text(Path(each).name) for each in earlier["videos"] if Path(each).name not in analysed):
            found[folder / name] = SavedVideo(name, folder / name, problem=f"{name} has no results")
    return list(found.values())


def _hash_if_any(path: Path) -> str | None:
    return sha256_of(path) if os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file raises for a long name)
