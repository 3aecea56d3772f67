"""Finds the results that are saved below a folder, and which of them a name in someone's table means."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from seqfer.results.saved import RUN_SUFFIX, RunRecord, read_run
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.names import as_text, as_typed
from seqfer.support.paths import normal
from seqfer.support.sheets.writing import unguarded
from seqfer.video.listing import in_natural_order


@dataclass(frozen=True)
class SavedVideo:
    name: str
    """The video in messages and tables."""
    run_file: Path
    record: RunRecord = field(default_factory=dict, compare=False)
    problem: str | None = None
    """Why it has no results."""

    @classmethod
    def read(cls, run_file: Path, folder: Path) -> "SavedVideo":
        stem = run_file.name.removesuffix(RUN_SUFFIX)
        try:
            record, problem = read_run(run_file), None
        except (SeqferError, OSError) as error:
            record, problem = {}, as_text(str(error))
        given = PureWindowsPath(record["input"]["path"] if record else stem)  # which takes either separator
        name = run_file.with_name(given.name if given.stem == stem else stem).relative_to(folder)
        return cls(as_text(name.as_posix()), run_file, record, problem)

    @property
    def source(self) -> Path | None:
        """Where the video was, if it has moved along with its results."""
        return normal(self.run_file.parent.resolve() / self.record["source"]["location"]) if self.record else None


def saved_videos(results: Path) -> list[SavedVideo]:
    """Those below a folder, or that of one run file."""
    if results.name.endswith(RUN_SUFFIX) and results.is_file():
        return [SavedVideo.read(results, results.parent)]
    if not results.is_dir():
        raise not_a("folder of results", results)
    if not (videos := [SavedVideo.read(file, results) for file in _run_files(results)]):
        if (results / "photos.csv").exists():
            raise SeqferError(f"{results} holds the results of photos, which are not summed up: use photos.csv")
        raise SeqferError(f"{results} holds no results (*{RUN_SUFFIX}): name the folder that `seqfer analyze` wrote to")
    return videos


def orphaned_videos(results: Path) -> list[SavedVideo]:
    """Those below the folder, if there is one, whose video is gone."""
    videos = (SavedVideo.read(file, results) for file in (_run_files(results) if results.is_dir() else ()))
    return [video for video in videos if video.source and not os.path.exists(video.source)]  # noqa: PTH110


def _run_files(folder: Path) -> Iterator[Path]:
    for entry in in_natural_order(folder.iterdir()):
        if entry.name.endswith(RUN_SUFFIX):
            yield entry
        elif os.path.isdir(entry) and not entry.is_symlink():  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from _run_files(entry)


class Catalog:
    def __init__(self, videos: Sequence[SavedVideo]) -> None:
        self.videos = videos
        self._exact = {video.name: [video] for video in videos}
        self._endings = defaultdict(list)
        for video in videos:
            paths = [video.name, *([str(video.source), video.record["input"]["path"]] if video.record else [])]
            stems = [os.path.splitext(path)[0] for path in paths]  # noqa: PTH122 (a path may have no name)
            for ending in {ending for path in paths + stems for ending in endings(as_text(path))}:
                self._endings[ending].append(video)

    def namesakes(self, text: str) -> list[SavedVideo]:
        """All the videos whose path ends so, with or without its suffix."""
        return self._endings.get(next(endings(unguarded(text)), ""), [])

    def find(self, text: str) -> SavedVideo:
        return the_only(self._exact.get(unguarded(text).replace("\\", "/")) or self.namesakes(text), text)

    def nearest(self, paths: Iterable[str]) -> list[SavedVideo]:
        """For paths from another computer: the videos that share the longest ending with the first that has one."""
        tails = (ending for path in paths for each in (path, os.path.splitext(path)[0]) for ending in endings(each))  # noqa: PTH122
        return next((self._endings[tail] for tail in tails if tail in self._endings), [])


def the_only(videos: Sequence[SavedVideo], text: str) -> SavedVideo:
    if not videos:
        raise SeqferError(f"'{text}' has no results here")
    if len(videos) > 1:
        raise SeqferError(f"'{text}' could be {' or '.join(video.name for video in videos[:3])}")
    return videos[0]


def endings(path: str) -> Iterator[str]:
    """Longest first, and the same however a system spells the path."""
    parts = [part for part in PurePosixPath(as_typed(path).replace("\\", "/")).parts if part.strip("./")]
    return ("/".join(parts[first:]) for first in range(len(parts)))
