"""One video's results on disk, as safely as a study's but in this process and without a summary."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from seqfer.study.batch import outcomes_of, plan
from seqfer.study.job import Job, Outcome
from seqfer.study.locks import STUDY_FILE, locked
from seqfer.study.settings import Settings
from seqfer.study.sheet import SheetRow
from seqfer.support.errors import SeqferError
from seqfer.support.progress import Progress, no_progress
from seqfer.support.workers import Workers


def analyze_single(
    video: Path, output: Path, settings: Settings, workers: Workers, progress: Progress = no_progress
) -> tuple[Job, Outcome]:
    planned = replace(plan([SheetRow(video)], [], output, settings, workers)[video], name=str(video))
    with ExitStack() as stack:
        # Runs of different videos may share a folder, but not with a study.
        with locked(output / STUDY_FILE):
            stack.enter_context(locked(planned.files.record))
        [(job, outcome)] = outcomes_of([planned], workers if workers.scheduler else None, progress)
    if outcome.problem:
        raise SeqferError(outcome.problem)
    return job, outcome
