"""One video's results on disk, as safely as a study's but in this process and without a summary."""

from dataclasses import replace
from pathlib import Path

from seqfer.study.batch import outcomes_of, plan
from seqfer.study.job import Job, Outcome
from seqfer.study.settings import Settings
from seqfer.study.sheet import SheetRow
from seqfer.support.errors import SeqferError
from seqfer.support.progress import Progress, no_progress
from seqfer.support.workers import Workers


def analyze_single(
    video: Path, output: Path, settings: Settings, workers: Workers, progress: Progress = no_progress
) -> tuple[Job, Outcome]:
    planned = replace(plan([SheetRow(video)], [], output, settings, workers)[video], name=str(video))
    [(job, outcome)] = outcomes_of([planned], workers if workers.scheduler else None, progress)
    if outcome.problem:
        raise SeqferError(outcome.problem)
    return job, outcome
