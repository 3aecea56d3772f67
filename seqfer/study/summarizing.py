"""`seqfer.summarize`: from saved results to a study's tables, its index and its methods paragraph."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from seqfer.report.index import write_index
from seqfer.study.catalog import Catalog, SavedVideo, saved_videos
from seqfer.study.courses import mean_courses, scarce_cases, sheet_columns
from seqfer.study.job import rename_faces
from seqfer.study.ledger import Ledger
from seqfer.study.locks import locked
from seqfer.study.sheet import COLUMNS, SheetRow, past_the_end, read_table, rows_by_video, sheet_rows
from seqfer.study.study_file import (
    STUDY_TABLES,
    earlier_options,
    earlier_sheet,
    option_notes,
    sheet_contents,
    study_files,
    with_failures,
)
from seqfer.study.summary import Layout
from seqfer.study.tables import StudyTables
from seqfer.study.totals import StudyTotals
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.paths import AnyPath, all_paths, location_of
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.reading import require_no_mistakes
from seqfer.support.sheets.writing import write_csv
from seqfer.support.writing import remove_leftovers

_LEAST_BIN = 0.001  # seconds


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


def summarize(
    results: AnyPath,
    *,
    study: AnyPath | None = None,
    corrections: AnyPath | Sequence[AnyPath] | None = None,
    bin: float | None = None,
    before: float | None = None,
    by: str | Sequence[str] | None = None,
    drop_corrections: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> Summary:
    """Sums up the results below a folder, and writes the study's files there. It needs neither videos nor model.

    `study` is the sheet. `bin` is the time course's step, at first 1 s, and `before` the baseline's seconds, or 0 for
    none. `by` names the columns that split the index's curves. Each of these is by default as in the last run.
    `corrections` are tables or edited ELAN files, and add to those of earlier runs.
    """
    if bin is not None and not _LEAST_BIN <= bin < math.inf:
        raise SeqferError(f"bin must be {_LEAST_BIN} seconds or more, not {bin:g}")
    if before is not None and not 0 <= before < math.inf:
        raise SeqferError(f"before must be 0 seconds or more, not {before:g}")
    if not (folder := Path(results)).is_dir():
        raise not_a("folder", folder)
    files = study_files(folder)
    with locked(files.record):
        earlier = files.read() or {}
        notes: list[str] = []
        catalog = Catalog(with_failures(saved_videos(folder), earlier, folder, notes))
        files.require_replaceable(files.members, force)
        sheet, table = (Path(study), read_table(Path(study))) if study is not None else earlier_sheet(earlier, folder)
        rows = [SheetRow(video.run_file) for video in catalog.videos]
        if sheet:
            rows, mistakes = sheet_rows(sheet, table, lambda text: catalog.find(text).run_file)
            require_no_mistakes(mistakes, sheet)
        ledger = Ledger(folder, drop_corrections)
        named = {row.video for row in rows}
        for path in all_paths([corrections or ()]):
            ledger.add(path, catalog)
        videos = {video.run_file: video for video in catalog.videos if video.run_file in named}
        given: dict[str, Any] = {}
        if bin is not None:
            given["bin"] = bin
        if before is not None:
            given["before"] = before or None
        if by is not None:
            given["by"] = sheet_columns([by] if isinstance(by, str) else by, rows[0])
        options = earlier_options(earlier) | given
        notes += option_notes(options, given)
        locations = [location_of(video.source, folder) for video in catalog.videos if video.source]
        contents = {"made_with": earlier.get("made_with"), "videos": earlier.get("videos", locations)}
        contents |= {"failed": earlier.get("failed", {}), **sheet_contents(sheet, table, folder), "options": options}
        contents["sheet"] = earlier.get("sheet") if study is None else contents["sheet"]
        summary = write_study(folder, videos, rows, contents, ledger, force, progress, sheet)
    summary.row_problems[:0] = [video.problem for video in videos.values() if video.problem]
    summary.notes.extend(notes)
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
    totals = StudyTotals(Layout(list(dict.fromkeys(classes)) or ["neutral"], options["bin"], options["before"]), ledger)
    for done, (key, own) in enumerate(rows_by_video(rows).items()):
        progress("Summing up", done, len(videos))
        totals.add(videos[key], own)
    if unchecked_sheet:
        require_no_mistakes(past_the_end(rows, totals.durations), unchecked_sheet)
    ledger.require_all_applied()
    progress("Writing the study's files", 0, None)
    cases = sorted(totals.cases, key=lambda case: case.row.number)
    laid_out = StudyTables(cases, totals.layout, totals.measured)
    episodes = laid_out.episodes(totals.episodes, any(ledger.applied.values()))
    summary, measures, timecourse = laid_out.summary(), laid_out.statistics(), laid_out.timecourse()
    tables = summary, episodes, measures, timecourse
    methods = totals.methods.text(cases, totals.layout, ledger.applied, totals.measured)
    split_by = [name for name in options["by"] if name in ("video", "participant", *rows[0].cells)]
    courses = mean_courses(cases, totals.layout, laid_out.measures, split_by)
    writers: dict[str, Callable[[Path], object]] = {
        **{name: partial(write_csv, table) for name, table in zip(STUDY_TABLES, tables, strict=True)},
        "index": partial(write_index, totals.entries, courses=courses, scarce=scarce_cases(cases), methods=methods),
        "methods": lambda path: path.write_text(methods, encoding="utf-8"),
    }
    remove_leftovers(files.paths)
    ledger.save()  # first, so that no table ever holds a correction that the next run would not know of
    check = partial(files.require_replaceable, files.members, force)
    files.write({"seqfer": version("seqfer")} | contents, writers, {}, check)
    for run_file, names in totals.names.items():
        rename_faces(run_file, names)
    notes = [*totals.notes, *totals.methods.warnings(), *ledger.notes]
    carried = [name for name in rows[0].cells if name not in COLUMNS]
    return Summary(*tables, methods, totals.problems, notes, carried, list(files.members.values()))
