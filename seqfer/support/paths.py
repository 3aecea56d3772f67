"""Paths as users give them, as seqfer writes them down, and of the files that it ships."""

import os
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

AnyPath = str | os.PathLike[str]


def all_paths(given: Iterable[AnyPath | Sequence[AnyPath]]) -> list[Path]:
    """From a call that takes its paths one by one or in lists."""
    return [Path(path) for each in given for path in ([each] if isinstance(each, str | os.PathLike) else each)]


def normal(path: Path) -> Path:
    """Absolute and without `..`, but with its links kept, so that a video is named as the user sees it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def location_of(target: Path, folder: Path) -> str:
    """The way from the folder, which stays the same when both are moved together. Between drives it is absolute."""
    target, start = Path(os.path.realpath(target)), Path(os.path.realpath(folder))
    return Path(os.path.relpath(target, start) if target.anchor == start.anchor else target).as_posix()


def shipped(name: str) -> Path:
    return Path(str(files("seqfer.models") / name))
