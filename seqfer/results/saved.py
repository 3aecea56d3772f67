"""Reads a video's run file and its two tables back, whichever release wrote them."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqfer.measures import declared_columns
from seqfer.results.data import ResultData
from seqfer.results.tables import EPISODE_TYPES, timeline_types
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.sheets.writing import as_written
from seqfer.support.writing import sha256_of
from seqfer.video.damage import Damage

RUN_VERSION = 2
RUN_SUFFIX = ".run.json"
TABLES = ("timeline", "episodes")
_BOOKKEEPING = ("format", "version", "source", "made_with", "training", "files", "sha256")
_NEEDED = {
    "timeline": ("frame", "time", "face", "status", "expression", "episode", "x", "y", "width"),
    "episodes": ("episode", "face", "expression", "start", "end", "start_frame", "end_frame"),
}
_DAMAGE_LINE = re.compile(r"(?:damaged|further damage) (?:at|from) ([0-9.]+) s(?: to ([0-9.]+) s)?")
_DEFAULT_MODEL_OF_VERSION_1 = "703b0a9f6950aa923fbca2375764a43da63085f322a764b6c5ae20623e3b62d1"
_ITS_TRAINING_SETS = {
    "CK+": "Lucey et al., 2010",
    "RAVDESS": "Livingstone and Russo, 2018",
    "FER+": "Goodfellow et al., 2013; votes by Barsoum et al., 2016",
}
_TEXTS = ("object", "boolean")  # pandas would parse flags, and whole numbers with gaps, cell by cell in Python

RunRecord = dict[str, Any]


def read_run(run_file: Path) -> RunRecord:
    """All of the run file, as the current version has it."""
    if not run_file.is_file():
        raise not_a("file", run_file)
    try:
        record = json.loads(run_file.read_bytes())
        if record["format"] != "seqfer run":
            raise ValueError
        if record["version"] > RUN_VERSION:
            raise SeqferError(f"{run_file} was written by a newer seqfer: upgrade to read it")
        if record["version"] == 1:
            _migrate_from_1(record)
        _ = (
            record["model"]["classes"],
            record["source"]["location"],
            record["input"]["path"],
            record["files"],
            record["made_with"],
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        raise SeqferError(f"{run_file} is not a run file of seqfer's (*{RUN_SUFFIX}), or is damaged") from None
    return dict(record)


def _migrate_from_1(record: RunRecord) -> None:
    """Version 1 kept damage only in words, and did not say what its model was trained on."""
    found = filter(None, map(_DAMAGE_LINE.match, record["input"]["damage"]))
    record["input"].setdefault("damaged_seconds", [[float(each[1]), float(each[2] or each[1])] for each in found])
    is_default = record["model"]["sha256"] == _DEFAULT_MODEL_OF_VERSION_1
    record["training"] = {"default": is_default, "sets": _ITS_TRAINING_SETS if is_default else {}}


def _add_pauses(footage: dict[str, Any], times: np.ndarray) -> None:
    """Version 1 counted a pause in the timestamps as time seen."""
    pauses = Damage()
    for time in times.tolist():
        pauses.note_frame(time)
    known = footage["damaged_seconds"]
    if new := [[start, end] for start, end in pauses.seconds() if not any(a < end and start < b for a, b in known)]:
        footage |= {"damaged_seconds": sorted(known + new), "damage": footage["damage"] + pauses.lines()}


def member_path(run_file: Path, suffix: str) -> Path:
    """Another file of the same video."""
    return run_file.with_name(f"{run_file.name.removesuffix(RUN_SUFFIX)}.{suffix}")


def read_result(run_file: Path, columns: Collection[str] = ()) -> tuple[ResultData, bool]:
    """The result, and whether its tables were edited. `columns` leaves all but these and a few out of the timeline."""
    record = read_run(run_file)
    classes, paths = record["model"]["classes"], {name: member_path(run_file, f"{name}.csv") for name in TABLES}
    types = timeline_types(classes, declared_columns())
    timeline = _read_table(paths["timeline"], types, classes, _NEEDED["timeline"], columns)
    episodes = _read_table(paths["episodes"], EPISODE_TYPES, classes, _NEEDED["episodes"])
    run = {key: value for key, value in record.items() if key not in _BOOKKEEPING}
    if record["version"] == 1:
        _add_pauses(run["input"], timeline["time"].unique())
    edited = [path for name, path in paths.items() if sha256_of(path) != record["files"].get(name)]
    if edited and not _is_consistent(timeline, episodes, run):
        raise SeqferError(
            f"{edited[0]} was edited, and no longer fits the video's other files: analyse again with --force, and "
            "make changes with `seqfer summarize --corrections`"
        )
    return ResultData(timeline, episodes, run), bool(edited)


def _read_table(
    path: Path, types: Mapping[str, str], classes: list[str], needed: Collection[str], wanted: Collection[str] = ()
) -> pd.DataFrame:
    if not path.is_file():
        raise not_a("file", path)
    try:
        table = pd.read_csv(
            path,
            usecols={*needed, *wanted}.__contains__ if wanted else None,
            dtype={name: object for name, kind in types.items() if kind in _TEXTS},
            keep_default_na=False,  # a user's class may be called None
            na_values=[""],
        )
        if not set(needed) <= set(table):
            raise ValueError
        unguarded = {as_written(name): name for name in classes}
        columns = {name: _typed(column.to_numpy(), types.get(name), unguarded) for name, column in table.items()}
        return pd.DataFrame(columns, table.index, copy=False)
    except (ValueError, TypeError, KeyError):
        raise SeqferError(f"{path} is not as seqfer wrote it, and cannot be read") from None


def _typed(values: np.ndarray, kind: str | None, unguarded: Mapping[str, str]) -> object:
    if kind in ("float64", "int64"):
        return values.astype(kind, casting="safe" if len(values) else "unsafe", copy=False)
    if kind == "Int64":
        numbers = values.astype(float)
        return pd.arrays.IntegerArray(np.nan_to_num(numbers).astype(np.int64), np.isnan(numbers))
    if kind not in _TEXTS:
        return values
    codes, texts = pd.factorize(values)
    if kind == "boolean":
        flags = np.array([*({"true": True, "false": False}[text.lower()] for text in texts), False])
        return pd.arrays.BooleanArray(flags[codes], codes < 0)
    return pd.Series(np.array([*(unguarded.get(text, text) for text in texts), np.nan], object)[codes], dtype=object)


def _is_consistent(timeline: pd.DataFrame, episodes: pd.DataFrame, run: RunRecord) -> bool:
    spans = timeline.groupby(["episode", "face", "expression"])["frame"].agg(["min", "max"]).reset_index()
    listed = episodes[["episode", "face", "expression", "start_frame", "end_frame"]].sort_values("episode")
    whole = timeline["frame"].is_monotonic_increasing and timeline["frame"].nunique() >= run["input"]["frames"]
    return whole and spans.to_numpy().tolist() == listed.dropna().to_numpy().tolist()
