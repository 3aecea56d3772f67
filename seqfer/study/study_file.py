"""A study's own files, and what `study.json` keeps for the next run."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from seqfer.study.bundle import Bundle
from seqfer.study.catalog import SavedVideo
from seqfer.study.locks import STUDY_FILE
from seqfer.study.sheet import read_table
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text
from seqfer.support.paths import location_of
from seqfer.support.sheets.reading import Sheet
from seqfer.support.writing import sha256_of

_STUDY_VERSION = 2
_FIRST_OPTIONS: dict[str, Any] = {"bin": 1.0, "before": None, "by": []}
STUDY_TABLES = ("summary", "episodes", "measures", "timecourse")
_MEMBERS = {name: f"{name}.csv" for name in STUDY_TABLES} | {"index": "index.html", "methods": "methods.txt"}


def study_files(folder: Path) -> Bundle:
    return Bundle(
        "study", _STUDY_VERSION, folder / STUDY_FILE, {name: folder / file for name, file in _MEMBERS.items()}
    )


def sheet_contents(sheet: Path | None, table: Sheet, folder: Path) -> dict[str, Any]:
    """What `study.json` keeps of the sheet, so that the folder can be summed up again without it."""
    return {"sheet": sheet and str(sheet), "sheet_location": sheet and location_of(sheet, folder), "sheet_rows": table}


def earlier_sheet(earlier: dict[str, Any], folder: Path) -> tuple[Path | None, Sheet]:
    """As its file is now, or else as it was read."""
    if not earlier.get("sheet"):
        return None, []
    # Version 1 kept only the path as it was typed, most often from the folder above the results.
    ways = (
        [folder.resolve() / earlier["sheet_location"]]
        if "sheet_rows" in earlier
        else [folder.resolve().parent / earlier["sheet"], Path(earlier["sheet"])]
    )
    if sheet := next((Path(way).resolve() for way in ways if way.is_file()), None):
        return sheet, read_table(sheet)
    if "sheet_rows" not in earlier:
        raise SeqferError(
            f"{folder} was summed up with the sheet {earlier['sheet']}, which is not found: name it with --study"
        )
    return ways[0], [(number, cells) for number, cells in earlier["sheet_rows"]]


def earlier_options(earlier: dict[str, Any]) -> dict[str, Any]:
    return _FIRST_OPTIONS | earlier.get("options", {})


def option_notes(options: dict[str, Any], given: Collection[str]) -> list[str]:
    """Says which options that change the tables came from the last run."""
    kept = [name for name in ("bin", "before") if name not in given and options[name] != _FIRST_OPTIONS[name]]
    return [f"kept from the last run: {' '.join(f'--{name} {options[name]:g}' for name in kept)}"] if kept else []


def failure_contents(videos: Iterable[SavedVideo], folder: Path) -> dict[str, Any]:
    """What `study.json` keeps of the videos that failed. A run file that they left may be another recording's."""
    return {
        video.run_file.relative_to(folder).as_posix(): [video.name, video.problem, _hash_if_any(video.run_file)]
        for video in videos
        if video.problem
    }


def with_failures(
    videos: Sequence[SavedVideo], earlier: dict[str, Any], folder: Path, notes: list[str]
) -> list[SavedVideo]:
    found = {video.run_file: video for video in videos}
    for location, (name, problem, digest) in earlier.get("failed", {}).items():
        # Once the video that failed is gone, the results from before it are all that there will be.
        saved = found.get(folder / location)
        if saved and saved.source and not saved.source.exists():
            notes.append(f"{name}: its last analysis failed, so the results from before that are used")
        elif _hash_if_any(folder / location) == digest:
            found[folder / location] = SavedVideo(name, folder / location, problem=problem)
    if earlier and "failed" not in earlier:  # version 1 lists the failed videos among the others
        analysed = {video.source.name for video in videos if video.source}
        for name in (as_text(Path(each).name) for each in earlier["videos"] if Path(each).name not in analysed):
            found[folder / name] = SavedVideo(name, folder / name, problem=f"{name} has no results")
    return list(found.values())


def _hash_if_any(path: Path) -> str | None:
    return sha256_of(path) if os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file raises for a long name)
