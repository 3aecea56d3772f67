"""Turns a data set's samples into tracks, with the tracker that `analyze` uses."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from seqfer.face.geometry import with_depth
from seqfer.face.track import Track
from seqfer.learning.datasets.ckplus import read_landmarks
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.datasets.track_cache import NO_FACE, TrackCache
from seqfer.learning.datasets.track_stretches import track_stretches
from seqfer.support.errors import SeqferError
from seqfer.support.progress import Progress, no_progress
from seqfer.support.threads import one_thread_each
from seqfer.support.workers import Died, Workers
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video
from seqfer.video.stills import Stills

_BATCHES = 50
_FEWEST_FOR_WORKERS = 40  # below this, starting the workers takes longer than the work


@dataclass(frozen=True)
class TrackedDataset:
    dataset: Dataset
    clips: list[tuple[Sample, Track]]
    skipped: Counter[str]
    """By reason, those that the data set's reader left out included."""

    def require_clips(self) -> None:
        if not self.clips:
            reasons = "; ".join(f"{reason} ({count})" for reason, count in self.skipped.most_common(3))
            raise SeqferError(f"{self.dataset.name} has no usable sample: {reasons or 'it is empty'}")


def track_dataset(dataset: Dataset, progress: Progress = no_progress, workers: Workers | None = None) -> TrackedDataset:
    with closing(TrackCache()) as cache:
        outcomes: dict[Sample, Track | str] = {
            sample: cached for sample in dataset.samples if (cached := cache.get(sample))
        }
        missing = [sample for sample in dataset.samples if sample not in outcomes]
        with closing(_tracked(missing, workers or Workers())) as batches:
            for batch in batches:
                cache.put(batch)
                outcomes |= batch
                progress(f"Tracking {dataset.name}", len(outcomes), len(dataset.samples))
    clips = [(sample, track) for sample in dataset.samples if isinstance(track := outcomes[sample], Track)]
    reasons = Counter(outcome for sample in dataset.samples if isinstance(outcome := outcomes[sample], str))
    return TrackedDataset(dataset, clips, dataset.skipped + reasons)


def frames_of(sample: Sample, folder: Path | None = None) -> Iterable[Frame]:
    """All the frames of its file, whatever its stretch. `folder` is where relative paths start."""
    if sample.pixels:
        grey = np.frombuffer(sample.pixels, np.uint8).reshape(math.isqrt(len(sample.pixels)), -1)
        return [Frame(0, 0.0, Picture.from_array(grey))]
    files = tuple(folder / file for file in sample.files) if folder else sample.files
    return Stills(files, sample.times) if sample.times else Video(files[0])


def by_source(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Samples with the same frames stay together, so that those are decoded once."""
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.files, sample.times, sample.pixels].append(sample)
    return list(groups.values())


def batches_of(samples: Sequence[Sample]) -> list[list[Sample]]:
    """For workers. No source is split between two."""
    batches: list[list[Sample]] = []
    for group in by_source(samples):
        if not batches or len(batches[-1]) > len(samples) // _BATCHES:
            batches.append([])
        batches[-1] += group
    return batches


def _tracked(samples: list[Sample], workers: Workers) -> Generator[dict[Sample, Track | str], None, None]:
    batches = batches_of(samples)
    if workers.scheduler is None and len(samples) < _FEWEST_FOR_WORKERS:
        yield from map(_track_batch, batches)
        return
    work = partial(_track_batch, folder=None if workers.scheduler is None else Path.cwd())
    alone = []
    with closing(workers.run(work, batches)) as answers:
        for batch, answer in answers:
            if isinstance(answer, Died):
                alone += by_source(batch)
            else:
                yield answer
    # One file that kills its worker must not take the rest of its batch with it.
    with closing(workers.run(work, alone)) as answers:
        for batch, answer in answers:
            yield dict.fromkeys(batch, answer.reason) if isinstance(answer, Died) else answer


def _track_batch(samples: list[Sample], folder: Path | None = None) -> dict[Sample, Track | str]:
    """Each sample's track, or why it has none. On a cluster, `folder` is where relative paths start."""
    outcomes: dict[Sample, Track | str] = {}
    with one_thread_each():
        for group in by_source(samples):
            file = (folder or Path()) / group[0].files[0]
            if folder and not group[0].pixels and not os.access(file, os.R_OK):  # skipping would quietly train on less
                raise SeqferError(f"a worker of the cluster cannot read {file}")
            try:
                tracks = _track(group, folder or Path())
            except SeqferError as error:
                outcomes |= dict.fromkeys(group, str(error))
                continue
            for sample in group:
                beyond = f"row {sample.row}: it starts after the last frame of {sample.files[0]}"
                outcomes[sample] = tracks.get(sample, beyond) or NO_FACE
    return outcomes


def _track(group: list[Sample], folder: Path) -> dict[Sample, Track | None]:
    first = group[0]
    if first.times and first.files[0].suffix.lower() == ".txt":
        points = with_depth(np.array([read_landmarks(folder / file) for file in first.files])).astype(np.float32)
        return dict.fromkeys(group, Track.of_points(np.arange(len(points)), np.array(first.times), points))
    return dict(track_stretches(frames_of(first, folder), group))
