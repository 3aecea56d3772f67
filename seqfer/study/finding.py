"""Finds the videos below the inputs, and gives each a name that no other has."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from seqfer.export.formats import FORMATS
from seqfer.study.job import files_for
from seqfer.support.errors import SeqferError
from seqfer.support.names import folded
from seqfer.support.paths import location_of, normal
from seqfer.video.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES, in_natural_order

_OWN_ENDINGS = tuple(f".{each.suffix}" for each in FORMATS.values())
_SYSTEM_FOLDERS = {"__macosx", "$recycle.bin", "#recycle", "@eadir", "system volume information", "lost+found"}


def is_one_video(inputs: Sequence[Path], frames: bool) -> bool:
    """A folder is a study even while it holds one video, unless it is itself a video's frames."""
    return len(inputs) == 1 and (not inputs[0].is_dir() or (frames and find_videos(inputs, frames) == list(inputs)))


def find_videos(inputs: Sequence[Path], frames: bool) -> list[Path]:
    """Each input that is no folder, and each video below the others: with `frames`, each folder of images."""
    videos: dict[Path, Path] = {}
    for given in inputs:
        found = list(_below(given, frames, set(), VIDEO_SUFFIXES)) if given.is_dir() else [given]
        if not found:
            hint = "analyse a folder of photos by itself, or give --frames --fps for frames"
            raise SeqferError(f"{given} holds no images" if frames else f"{given} holds no videos: {hint}")
        for video in found:
            videos.setdefault(normal(video), video)
    return list(videos.values())


def holds_only_photos(inputs: Sequence[Path]) -> bool:
    def holds(suffixes: Collection[str]) -> bool:
        return any(not path.is_dir() for given in inputs for path in _below(given, False, set(), suffixes))

    return all(given.is_dir() for given in inputs) and not holds(VIDEO_SUFFIXES) and holds(IMAGE_SUFFIXES)


def find_photos(inputs: Sequence[Path]) -> list[Path]:
    """Those below the inputs that are folders."""
    found = (path for given in inputs if given.is_dir() for path in _below(given, False, set(), IMAGE_SUFFIXES))
    return list({normal(path): path for path in found}.values())


def _below(folder: Path, frames: bool, above: set[Path], suffixes: Collection[str]) -> Iterator[Path]:
    try:
        entries = in_natural_order(folder.iterdir())
    except OSError:
        yield folder  # so that it is listed among the failures
        return
    if frames and any(entry.suffix.lower() in IMAGE_SUFFIXES for entry in entries):
        yield folder
    above = above | {folder.resolve()}  # a link may lead back up
    for entry in entries:
        name = entry.name.lower()
        if os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            if name not in _SYSTEM_FOLDERS and entry.resolve() not in above:
                yield from _below(entry, frames, above, suffixes)
        elif not frames and entry.suffix.lower() in suffixes and not name.endswith(_OWN_ENDINGS):
            yield entry


def names_for(videos: Sequence[Path], folders: Sequence[Path]) -> list[Path]:
    """Each video's path from the deepest folder that holds all of them and the `folders`."""
    try:
        root = os.path.commonpath([*map(normal, folders), *(normal(video).parent for video in videos)])
    except ValueError:
        raise SeqferError("the videos lie on different drives: analyse each drive by itself") from None
    return [normal(video).relative_to(root) for video in videos]


def stems_for(videos: Sequence[Path], names: Sequence[Path], output: Path) -> list[Path]:
    """How each video's files begin: `x` for `x.mp4`, but `x.mp4` where there is an `x.mov` too."""
    short = [name if video.is_dir() else name.with_name(name.stem) for video, name in zip(videos, names, strict=True)]
    claims = Counter(folded(str(each)) for pair in zip(short, names, strict=True) for each in set(pair))
    stems = []
    for video, brief, full in zip(videos, short, names, strict=True):
        # Results stay where they are when a namesake joins the study or leaves it.
        earlier = [stem for stem in (brief, full) if _holds(output / stem, video)]
        stems.append(output / (earlier[0] if earlier else brief if claims[folded(str(brief))] == 1 else full))
    return stems


def _holds(stem: Path, video: Path) -> bool:
    record = files_for(stem).read()
    return record is not None and record["source"]["location"] == location_of(video, stem.parent)
