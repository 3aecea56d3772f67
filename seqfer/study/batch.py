"""Takes many videos to their files, so that one bad video stops no other."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from seqfer.study.finding import names_for, stems_for
from seqfer.study.job import Job, Outcome, files_for
from seqfer.study.settings import Settings
from seqfer.study.sheet import SheetRow, rows_by_video
from seqfer.study.summary import name_faces
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text
from seqfer.support.progress import Progress, no_progress
from seqfer.support.workers import Died, Workers
from seqfer.support.writing import remove_leftovers, require_writable
from seqfer.video.stills import open_footage


def plan(
    rows: Sequence[SheetRow], roots: list[Path], output: Path, settings: Settings, workers: Workers
) -> dict[Path, Job]:
    """A job for each video, with its files at the same place in `output` as the video has below the `roots`."""
    by_video = rows_by_video(rows)
    videos = list(by_video)
    naming = {row.video: row for row in reversed(rows) if row.names_neutral}
    names = names_for(videos, roots)
    jobs = {}
    for video, name, stem in zip(videos, names, stems_for(videos, names, output), strict=True):
        own = replace(settings, neutral=naming[video].neutral or settings.neutral)
        if isinstance(own.neutral, Path):
            face = naming[video].face or own.neutral_of
            own = replace(
                own, neutral=workers.path(own.neutral), neutral_of=face[0] if isinstance(face, tuple) else face
            )
        namer = partial(name_faces, by_video[video]) if "participant" in naming[video].cells else None
        jobs[video] = Job(as_text(name.as_posix()), workers.path(video), files_for(workers.path(stem)), own, namer)
    return jobs


def outcomes_of(
    jobs: Sequence[Job], workers: Workers | None, progress: Progress = no_progress
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each job's outcome as soon as it is known. Without `workers`, the work is done in this process."""
    for folder in dict.fromkeys(job.files.record.parent for job in jobs):
        require_writable(folder)
    missing = []
    for job in jobs:
        if outcome := _guarded(job, job.reuse):
            yield job, outcome
        else:
            missing.append(job)
    paths = [path for job in missing for path in job.files.paths]
    remove_leftovers(paths)
    if workers is None:
        yield from ((job, _attempt(job, progress)) for job in missing)
        return
    # The largest go first, so that no long video is left to run alone at the end.
    missing.sort(key=_size, reverse=True)
    try:
        with closing(workers.run(_attempt, missing)) as answers:
            progress("Analysing", 0, len(missing))
            for done, (job, answer) in enumerate(answers, 1):
                yield job, Outcome(job.name, f"{job.name}: {answer.reason}") if isinstance(answer, Died) else answer
                progress("Analysing", done, len(missing))
    finally:
        remove_leftovers(paths)


def durations_of(videos: Iterable[Path], fps: float | None, jobs: int | None) -> dict[Path, float]:
    """The durations of those that state one. Even opening a file can crash a decoder, so workers do it."""
    answers = Workers(jobs).run(partial(_duration, fps=fps), list(videos))
    return {video: answer for video, answer in answers if isinstance(answer, float) and answer > 0}


def _duration(video: Path, fps: float | None) -> float | None:
    try:
        return open_footage(video, fps).duration
    except Exception:  # it fails again when it is analysed, and is listed then
        return None


def _size(job: Job) -> int:
    try:
        return job.video.stat().st_size
    except OSError:
        return 0


def _attempt(job: Job, progress: Progress = no_progress) -> Outcome:
    outcome = _guarded(job, partial(job.run, progress))
    assert outcome is not None
    return outcome


def _guarded(job: Job, step: Callable[[], Outcome | None]) -> Outcome | None:
    try:
        return step()
    except Exception as error:
        return Outcome(job.name, problem_of(error, job.name, job.video))


def problem_of(error: Exception, name: str, path: Path) -> str:
    """A line that starts with the name of the video or photo at this path."""
    expected = isinstance(error, SeqferError | OSError)
    reason = str(error) if expected else f"unexpected {type(error).__name__}: {' '.join(str(error).split())}"
    rest = reason.removeprefix(str(path))
    return as_text(name + (rest if rest != reason and rest[:1] in " :" else f": {reason}"))
