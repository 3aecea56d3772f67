"""`seqfer.analyze_photos`: from folders of photos to one table, with a row for each face."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from seqfer.features.neutral_face import NO_STRETCH_IN_A_PHOTO, Span
from seqfer.measures import declared_measures
from seqfer.results.tables import timeline_of, timeline_types
from seqfer.study.batch import problem_of
from seqfer.study.bundle import Bundle
from seqfer.study.finding import find_photos, names_for
from seqfer.study.locks import locked
from seqfer.study.photo_store import PhotoStore, Rows
from seqfer.study.settings import Settings, checked_settings
from seqfer.support.errors import SeqferError
from seqfer.support.fingerprint import analysis_fingerprint
from seqfer.support.names import as_text
from seqfer.support.paths import AnyPath, all_paths
from seqfer.support.progress import Progress, no_progress
from seqfer.support.sheets.writing import as_written, unguarded
from seqfer.support.workers import Died, Workers
from seqfer.support.writing import hidden_name, remove_leftovers, sha256_of
from seqfer.video.picture import Picture
from seqfer.video.stills import open_footage

_VERSION = 1
_OF_VIDEO_ALONE = ("frame", "time", "episode", "phase")
_PHOTOS_AT_ONCE = 32  # for one worker and its nets: fewer cost time, and more would be lost to a Ctrl-C

Batch = tuple[tuple[str, Path], ...]


@dataclass(frozen=True)
class Photos:
    file: Path
    """`photos.csv`"""
    count: int
    reused: int
    problems: list[str]
    """A line for each photo that could not be read."""
    replaced: bool
    """Whether a table from other settings gave way."""


def analyze_photos(
    *folders: AnyPath | Sequence[AnyPath],
    output: AnyPath,
    model: AnyPath | None = None,
    neutral: AnyPath | None = None,
    landmarker: str = "litert",
    gaze: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Photos:
    """Analyses each photo below the folders by itself, into `output`/photos.csv. A broken one raises nothing."""
    workers, roots, folder = Workers(jobs, scheduler), all_paths(folders), Path(output)
    settings = checked_settings(workers, model=model, neutral=neutral, landmarker=landmarker, force=force, gaze=gaze)
    if isinstance(settings.neutral, Span):
        raise SeqferError(NO_STRETCH_IN_A_PHOTO)
    if not (found := find_photos(roots)):
        raise SeqferError(f"there are no photos in {' or '.join(map(str, roots)) or 'no folder'}")
    photos = {as_text(name.as_posix()): path for name, path in zip(names_for(found, roots), found, strict=True)}
    files = Bundle("photos", _VERSION, folder / "photos.json", {"photos": folder / "photos.csv"})
    made_with, columns = (
        {"code": analysis_fingerprint(), **settings.fingerprint()},
        [name for name in _types(settings) if name not in _OF_VIDEO_ALONE],
    )
    with locked(files.record):
        check = partial(files.require_replaceable, files.members, force)
        check()
        earlier, hashes = files.read() or {}, {name: _hash(path) for name, path in photos.items()}
        if earlier and not force:
            _require_same_photos(earlier["photos"], hashes, files.members["photos"])
        remove_leftovers(files.paths)
        with closing(PhotoStore(folder / f"{hidden_name(files.record)}.sqlite", hashes, made_with)) as finished:
            if earlier.get("made_with") == made_with and files.is_intact("photos"):
                finished.take_over(files.members["photos"], earlier["photos"])
            missing = [(name, workers.path(path)) for name, path in photos.items() if not finished.has(name)]
            for done, answers in _answers(missing, partial(_read, settings, columns), workers, len(columns)):
                finished.keep(answers)
                progress("Analysing", done, len(missing))
            problems: list[str] = []
            # A photo that failed has no results to protect, so it may be repaired.
            protected = {name: digest if finished.has(name) else "" for name, digest in hashes.items()}
            contents = {"seqfer": version("seqfer"), "made_with": made_with, "photos": protected}
            files.write(contents, {"photos": partial(_write, columns, finished, problems)}, {}, check)
        finished.path.unlink()
    replaced = bool(earlier) and earlier["made_with"] != made_with
    return Photos(files.members["photos"], len(photos), len(photos) - len(missing), problems, replaced)


def _types(settings: Settings) -> dict[str, str]:
    measured = [each for measure in declared_measures(["gaze"] * settings.gaze) for each in measure.columns]
    return timeline_types(settings.model().classes, [each for each in measured if each.in_stills])


def _hash(photo: Path) -> str:
    try:
        return sha256_of(photo)[:16] if photo.is_file() else ""
    except OSError:  # it fails again when it is analysed, and is listed then
        return ""


def _require_same_photos(before: Mapping[str, str], now: Mapping[str, str], table: Path) -> None:
    """Photos may join or leave, but a photo's rows do not give way to those of another."""
    changed = [name for name, digest in before.items() if digest and now.get(name, digest) != digest]
    if changed or (any(before.values()) and set(filter(None, before.values())).isdisjoint(now.values())):
        whose = f"a different {changed[0]}" if changed else "other photos"
        raise SeqferError(
            f"{table} holds the results of {whose}: choose another output folder, or use --force to lose them"
        )


def _answers(
    photos: Sequence[tuple[str, Path]], read: Callable[[Batch], list[tuple[str, Rows]]], workers: Workers, width: int
) -> Iterator[tuple[int, list[tuple[str, Rows]]]]:
    """Each batch's rows, with how many photos are done. A batch that kills its worker is tried photo by photo."""
    batches = [tuple(photos[first : first + _PHOTOS_AT_ONCE]) for first in range(0, len(photos), _PHOTOS_AT_ONCE)]
    done = 0
    while batches:
        suspects: list[Batch] = []
        with closing(workers.run(read, batches)) as answers:
            for batch, answer in answers:
                if isinstance(answer, Died) and len(batch) > 1:
                    suspects += [(photo,) for photo in batch]
                    continue
                done, name = done + len(batch), batch[0][0]
                yield done, [(name, _failed(f"{name}: {answer.reason}", width))] if isinstance(answer, Died) else answer
        batches = suspects


def _read(settings: Settings, columns: list[str], batch: Batch) -> list[tuple[str, Rows]]:
    from seqfer.reading.faces import read_faces
    from seqfer.reading.photos import find_faces, record_photos
    from seqfer.reading.reader import FaceReader
    from seqfer.support.threads import one_thread_each

    failures, damage, found, faces = {}, {}, {}, []

    @contextmanager
    def noting_failure(name: str, path: Path) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            failures[name] = _failed(problem_of(error, name, path), len(columns))

    with one_thread_each():
        reader = FaceReader(settings.model(), settings.neutral, ["gaze"] * settings.gaze)
        for number, (name, path) in enumerate(batch):
            with noting_failure(name, path):
                picture, damage[name] = _opened(path)
                found[number] = find_faces(reader, settings.landmarker, picture)
        for number, records in zip(found, record_photos(reader, [*found.values()]), strict=True):
            with noting_failure(*batch[number]):
                readings = read_faces(reader, records, found[number].size, 0.0)
                faces += [each.columns | {"frame": np.array([number])} for each in readings.values()]
    # The photos are laid out as the frames of one timeline, since a table costs more than a face does.
    numbers = np.arange(len(batch))
    timeline = timeline_of(numbers, numbers.astype(float), faces, _types(settings))
    rows = defaultdict(list)
    for number, cells in zip(timeline["frame"], timeline[columns].to_numpy(object), strict=True):
        name = batch[number][0]
        rows[name].append([*map(_cell, cells), _cell(damage.get(name)), ""])
    return list((rows | failures).items())


def _opened(path: Path) -> tuple[Picture, str]:
    """With any damage in words."""
    photo = open_footage(path, None)
    frame, *others = islice(photo, 2)
    if others:
        raise SeqferError(f"{path} is a film, not a photo: analyse it by itself")
    return frame.picture, "; ".join(photo.damage)


def _cell(value: object) -> str:
    return as_written(value) if isinstance(value, str) else "" if pd.isna(value) else str(value)


def _failed(problem: str, width: int) -> Rows:
    return [[*[""] * width, "", as_written(problem)]]


def _write(columns: list[str], finished: PhotoStore, problems: list[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_written, ["photo", *columns, "damage", "problem"]))
        for name in finished.hashes:
            rows = finished.rows(name)
            writer.writerows([as_written(name), *row] for row in rows)
            problems += [unguarded(row[-1]) for row in rows if row[-1]]
