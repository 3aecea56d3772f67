"""`seqfer.analyze_study`: from folders of videos to each one's results and a summary of them all."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from seqfer.features.neutral_face import Span
from seqfer.report.index import IndexEntry, write_index
from seqfer.results.tables import EPISODE_TYPES
from seqfer.study.batch import durations_of, outcomes_of, plan
from seqfer.study.bundle import Bundle
from seqfer.study.finding import find_videos
from seqfer.study.job import Job, Outcome
from seqfer.study.settings import Settings, checked_settings
from seqfer.study.sheet import COLUMNS, SheetRow, past_the_end, read_study, require_none
from seqfer.study.summary import TIMELINE_COLUMNS, Line, VideoSummary, summary_table
from seqfer.support.errors import SeqferError
from seqfer.support.paths import AnyPath, all_paths, location_of, normal
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.writing import write_csv
from seqfer.support.workers import Workers
from seqfer.support.writing import remove_leftovers, require_writable
from seqfer.video.stills import open_footage

_MEMBERS = {"summary": "summary.csv", "episodes": "episodes.csv", "index": "index.html"}


@dataclass(frozen=True)
class Study:
    summary: pd.DataFrame
    """A row for each face in each video, or with a sheet for each participant and segment."""
    episodes: pd.DataFrame
    """Every video's episodes."""
    outcomes: list[Outcome]
    """What became of each video."""
    row_problems: list[str]
    """A line for each row of the sheet that has no figures although its video has results."""
    left_out: list[Path]
    """Videos among the inputs that the sheet does not name."""
    carried: list[str]
    """The sheet's columns that mean nothing to seqfer, and are copied to the summary."""
    files: list[Path]
    """The summary, the episodes and any index page."""


def analyze_study(
    *inputs: AnyPath | Sequence[AnyPath],
    output: AnyPath,
    study: AnyPath | None = None,
    model: AnyPath | None = None,
    neutral: AnyPath | tuple[float, float] | None = None,
    landmarker: str = "litert",
    formats: Iterable[str] = (),
    fps: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    finished: Callable[[Outcome], object] = lambda outcome: None,
) -> Study:
    """Analyses every video among and below the inputs, or those that the sheet `study` names, into `output`.

    `formats` are any of `report`, `overlay`, `elan`, `boris`, `parquet` and `landmarks`. A video that fails raises
    nothing: its outcome has a `problem`. `finished` is called with each outcome as soon as it is known.
    """
    paths = all_paths(inputs)
    workers, folder = Workers(jobs, scheduler), Path(output)
    settings = checked_settings(
        workers, model=model, neutral=neutral, landmarker=landmarker, formats=formats, fps=fps, force=force
    )
    rows, roots, left_out = _rows(paths, None if study is None else Path(study), settings, jobs)
    planned = plan(rows, roots, folder, settings, workers)

    files = Bundle("study", folder / "study.json", {name: folder / file for name, file in _MEMBERS.items()})
    indexed = "report" in settings.formats or "index" in (files.read() or {}).get("files", ())
    check = partial(files.require_replaceable, [name for name in _MEMBERS if indexed or name != "index"], force)
    require_writable(folder)
    check()
    locations = [location_of(video, folder) for video in planned]
    if not force:
        _require_same_study(files, locations)
    remove_leftovers(files.paths)
    outcomes: dict[str, Outcome] = {}
    outdated = False
    with closing(outcomes_of(list(planned.values()), workers, progress)) as results:
        for job, outcome in results:
            if not (outdated or outcome.reused or outcome.problem):
                check()
                files.remove()  # an interrupted run must not leave the old summary beside new results
                outdated = True
            outcomes[job.name] = outcome
            finished(outcome)

    progress("Summing up", 0, None)
    summary, episodes, row_problems, entries = _summed_up(rows, planned, outcomes, settings)
    writers = {"summary": partial(write_csv, summary), "episodes": partial(write_csv, episodes)}
    if "report" in settings.formats or (indexed and any(entry.report for entry in entries)):
        writers["index"] = partial(write_index, entries)
    contents = {"seqfer": version("seqfer"), "made_with": settings.fingerprint()}
    files.write(contents | {"sheet": study and str(study), "videos": locations}, writers, {}, check)
    in_order = [outcomes[job.name] for job in planned.values()]
    carried = [name for name in rows[0].cells if name not in COLUMNS]
    return Study(
        summary, episodes, in_order, row_problems, left_out, carried, [files.members[name] for name in writers]
    )


def _require_same_study(files: Bundle, locations: list[str]) -> None:
    """A study may grow, shrink or move, but its summary does not give way to that of other videos."""
    earlier, folder = set((files.read() or {}).get("videos", ())), files.record.parent.resolve()
    if earlier.isdisjoint(locations) and any((folder / location).exists() for location in earlier):
        raise SeqferError(
            f"{files.members['summary']} sums up other videos: choose another output folder, or use --force to lose it"
        )


def _rows(
    inputs: list[Path], sheet: Path | None, settings: Settings, jobs: int | None
) -> tuple[list[SheetRow], list[Path], list[Path]]:
    """What to sum up, the folders whose trees are mirrored, and the videos that the sheet leaves out."""
    if not inputs and sheet is None:
        raise SeqferError("name a video, a folder or a study's sheet")
    found, folders = find_videos(inputs, settings.fps is not None), [path for path in inputs if path.is_dir()]
    if settings.fps is not None and found and found[0].is_dir():
        open_footage(found[0], settings.fps)  # a wrong rate is said once, not for each folder
    if sheet is None:
        return [SheetRow(video) for video in found], folders, []
    rows, mistakes = read_study(sheet, folders, found)
    timed = {row.video for row in rows if row.start or isinstance(row.neutral, Span) or row.cells.get("end")}
    require_none(mistakes + past_the_end(rows, durations_of(timed, settings.fps, jobs)), sheet)
    named = {row.video for row in rows}
    if not folders and all(normal(video).is_relative_to(normal(sheet.parent)) for video in named):
        folders = [sheet.parent]
    return rows, folders, [video for video in found if video not in named]


def _summed_up(
    rows: list[SheetRow], jobs: dict[Path, Job], outcomes: dict[str, Outcome], settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame, list[str], list[IndexEntry]]:
    """The summary, the episodes, the rows' problems, and each video's entry in the index."""
    by_video = defaultdict(list)
    for row in rows:
        by_video[row.video].append(row)
    lines: list[tuple[str, SheetRow, Line]] = []
    entries: list[IndexEntry] = []
    episodes, problems = [], []
    for video, own in by_video.items():
        job = jobs[video]
        if problem := (outcome := outcomes[job.name]).problem:
            lines += [(job.name, row, {"problem": problem}) for row in own]
            entries.append(IndexEntry(job.name, None, pd.DataFrame(), problem))
            continue
        record, damage = job.record(), "; ".join(outcome.damage) or None
        summary = VideoSummary(job.table("timeline", TIMELINE_COLUMNS), record)
        for row in own:
            for line in summary.lines(row):
                lines.append((job.name, row, line | {"damage": damage}))
                problems += [f"row {row.number}, {job.name}: {line['problem']}"] if "problem" in line else []
        episodes += [line | {"video": job.name} for line in summary.episodes(job.table("episodes"), own)]
        meant = {face for row in own for face in summary.faces_of(row)}
        shares = [line for line in summary.lines(SheetRow(video)) if line.get("face") in meant]
        report = job.files.members["report"] if "report" in record["files"] else None
        entries.append(IndexEntry(job.name, report, pd.DataFrame(shares), damage))
    lines.sort(key=lambda each: each[1].number)
    columns = ["video", *(name for name in ("participant", "segment") if name in rows[0].cells)]
    table = pd.DataFrame(episodes, columns=[*columns, *EPISODE_TYPES]).astype(EPISODE_TYPES)
    return summary_table(lines, settings.model().classes), table, problems, entries
