"""`seqfer.analyze_study`: from folders of videos to each one's results and a summary of them all."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from seqfer.features.neutral_face import Span
from seqfer.study.batch import durations_of, outcomes_of, plan
from seqfer.study.bundle import Bundle
from seqfer.study.catalog import Catalog, SavedVideo, orphaned_videos
from seqfer.study.finding import find_photos, find_videos
from seqfer.study.job import Job, Outcome
from seqfer.study.ledger import Ledger
from seqfer.study.locks import locked, require_unlocked
from seqfer.study.settings import Settings, checked_settings
from seqfer.study.sheet import SheetRow, past_the_end, read_study, read_table
from seqfer.study.study_file import earlier_options, failure_contents, sheet_contents, study_files
from seqfer.study.summarizing import Summary, write_study
from seqfer.support.errors import SeqferError
from seqfer.support.paths import AnyPath, all_paths, location_of, normal
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.reading import Sheet, require_no_mistakes
from seqfer.support.workers import Workers
from seqfer.video.stills import open_footage


@dataclass(frozen=True)
class Study(Summary):
    outcomes: list[Outcome]
    """What became of each video."""
    left_out: list[Path]
    """Videos among the inputs that the sheet does not name."""


def analyze_study(
    *inputs: AnyPath | Sequence[AnyPath],
    output: AnyPath,
    study: AnyPath | None = None,
    model: AnyPath | None = None,
    neutral: AnyPath | tuple[float, float] | None = None,
    landmarker: str = "litert",
    gaze: bool = False,
    formats: Iterable[str] = (),
    fps: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    finished: Callable[[Outcome], object] = lambda outcome: None,
) -> Study:
    """Analyses every video among and below the inputs, or those that the sheet `study` names, into `output`.

    `formats` are those of `Result.write`. The study is then summed up as by `summarize`. A video that fails raises
    nothing: its outcome has a `problem`. `finished` is called with each outcome as soon as it is known.
    """
    paths = all_paths(inputs)
    workers, folder = Workers(jobs, scheduler), Path(output)
    settings = checked_settings(
        workers, model=model, neutral=neutral, landmarker=landmarker, formats=formats, fps=fps, force=force, gaze=gaze
    )
    sheet = None if study is None else Path(study)
    table = read_table(sheet) if sheet else []
    orphans = {video.run_file: video for video in orphaned_videos(folder)}
    rows, roots, left_out = _rows(paths, sheet, table, settings, jobs, Catalog(list(orphans.values())))
    files = study_files(folder)
    with locked(files.record):
        planned = plan([row for row in rows if row.video not in orphans], roots, folder, settings, workers)
        for job in planned.values():
            require_unlocked(job.files.record)
        files.require_replaceable(files.members, force)
        locations = [location_of(video, folder) for video in planned]
        if not force:
            _require_same_study(files, locations)
        ledger = Ledger(folder)
        earlier = files.read() or {}
        options = earlier_options(earlier)
        outcomes: dict[str, Outcome] = {}
        outdated = False
        with closing(outcomes_of(list(planned.values()), workers, progress)) as results:
            for job, outcome in results:
                if not (outdated or outcome.reused or outcome.problem):
                    files.require_replaceable(files.members, force)
                    files.remove_members()  # an interrupted run must not leave the old summary beside new results
                    outdated = True
                outcomes[job.name] = outcome
                finished(outcome)
        videos = {video: _saved(job, outcomes[job.name]) for video, job in planned.items()}
        kept = {row.video: orphans[row.video] for row in rows if row.video in orphans}
        contents = {"made_with": settings.fingerprint(), "videos": locations, "options": options}
        contents |= {"failed": failure_contents(videos.values(), workers.path(folder))}
        summary = write_study(
            folder, videos | kept, rows, contents | sheet_contents(sheet, table, folder), ledger, force, progress
        )
    if kept:
        summary.notes.append(f"videos that are gone, and are summed up from their saved results: {len(kept):,}")
    if not sheet and (gone := {*map(normal, orphans)} - {normal(video.run_file) for video in videos.values()}):
        summary.notes.append(f"videos that are gone were left out: {len(gone):,}. `seqfer summarize` takes them in")
    if earlier.get("sheet") and not sheet:
        summary.notes.append(f"the summary before used the sheet {earlier['sheet']}, and this one uses none")
    if fps is None and (photos := {*map(normal, find_photos(paths))} - {*map(normal, planned)}):
        summary.notes.append(f"photos beside the videos were left out: {len(photos):,}")
    return Study(**vars(summary), outcomes=[outcomes[job.name] for job in planned.values()], left_out=left_out)


def _saved(job: Job, outcome: Outcome) -> SavedVideo:
    if outcome.problem:
        return SavedVideo(job.name, job.files.record, problem=outcome.problem)
    if not (record := job.files.read()) or record["made_with"] != job.made_with():
        raise SeqferError(f"{job.files.record} was changed or removed during the run")
    return SavedVideo(job.name, job.files.record, record)


def _require_same_study(files: Bundle, locations: list[str]) -> None:
    """A study may grow, shrink or move, but its summary does not give way to that of other videos."""
    earlier, folder = set((files.read() or {}).get("videos", ())), files.record.parent.resolve()
    if earlier.isdisjoint(locations) and any((folder / location).exists() for location in earlier):
        raise SeqferError(
            f"{files.members['summary']} sums up other videos: choose another output folder, or use --force to lose it"
        )


def _rows(
    inputs: list[Path], sheet: Path | None, table: Sheet, settings: Settings, jobs: int | None, orphans: Catalog
) -> tuple[list[SheetRow], list[Path], list[Path]]:
    """What to sum up, the folders whose trees are mirrored, and the videos that the sheet leaves out."""
    if not inputs and sheet is None:
        raise SeqferError("name a video, a folder or a study's sheet")
    found, folders = find_videos(inputs, settings.fps is not None), [path for path in inputs if path.is_dir()]
    if settings.fps is not None and found and found[0].is_dir():
        open_footage(found[0], settings.fps)  # a wrong rate is said once, not for each folder
    if sheet is None:
        return [SheetRow(video) for video in found], folders, []

    def saved(text: str) -> Path | None:
        return namesakes[0].run_file if len(namesakes := orphans.namesakes(text)) == 1 else None

    rows, mistakes = read_study(sheet, table, folders, found, saved)
    timed = {row.video for row in rows if row.start or isinstance(row.neutral, Span) or row.cells.get("end")}
    require_no_mistakes(mistakes + past_the_end(rows, durations_of(timed, settings.fps, jobs)), sheet)
    if not (named := {row.video for row in rows} - {video.run_file for video in orphans.videos}):
        raise SeqferError(f"the videos that {sheet} names are gone: `seqfer summarize` sums up their saved results")
    if not folders and all(normal(video).is_relative_to(normal(sheet.parent)) for video in named):
        folders = [sheet.parent]
    return rows, folders, [video for video in found if video not in named]
