"""Lays a study's cases out as its four tables."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from seqfer.features.neutral import NEUTRAL
from seqfer.measures import declared_measures
from seqfer.results.tables import EPISODE_TYPES
from seqfer.study.recording import Line
from seqfer.study.sheet import COLUMNS
from seqfer.study.summary import Case, Layout, joined
from seqfer.study.traces import STATISTICS


class StudyTables:
    def __init__(self, cases: Sequence[Case], layout: Layout, measured: Collection[str]) -> None:
        """A measure that needs an option is left out unless it is among the `measured`."""
        self._cases, self._layout, self._given = cases, layout, list(cases[0].row.cells)
        named = ["participant"] * any(case.figures.get("participant") for case in cases)
        self._labels = [name for name in ("participant", "segment") if name in (*self._given, *named)]
        self._carried = [name for name in self._given if name not in COLUMNS]
        usual = {column.name for measure in declared_measures(()) for column in measure.columns}
        self.measures = {at: each for at, each in enumerate(layout.measures) if each.name in {*usual, *measured}}
        self._traces = [*self.measures, *range(len(layout.measures), len(layout.measures) + len(layout.classes))]
        self._shares = [f"share_{name}" for name in layout.classes]

    def summary(self) -> pd.DataFrame:
        counts = [f"count_{name}" for name in self._layout.classes if name != NEUTRAL]
        measures = [name for at, name in self._layout.summary_names.items() if at in self.measures]
        columns = ["seconds", "seconds_seen", "seconds_doubtful", *self._shares, *counts, "problem", "damage"]
        columns += [*measures, "seconds_corrected", "seconds_excluded", "note"]
        figures = pd.DataFrame([case.figures for case in self._cases], columns=columns)
        return self._labelled(figures.astype(dict.fromkeys(counts, "Int64")), [1] * len(self._cases))

    def statistics(self) -> pd.DataFrame:
        names = [each.name for each in self.measures.values()]
        names += [f"share_{name}" if name in names else name for name in self._layout.classes]
        blocks = [None if case.statistics is None else case.statistics[self._traces] for case in self._cases]
        table = _stacked(blocks, STATISTICS, dict.fromkeys(STATISTICS[-3:], 3))
        table.insert(0, "measure", names * (len(table) // len(names)))
        return self._labelled(table, _lengths(blocks))

    def timecourse(self) -> pd.DataFrame:
        columns = ["time", "seconds_used", *(each.name for each in self.measures.values()), *self._shares]
        kept = [0, 1, *(2 + at for at in self._traces)]
        blocks = [None if case.course is None else case.course[:, kept] for case in self._cases]
        return self._labelled(_stacked(blocks, columns, {"time": 6, "seconds_used": 3}), _lengths(blocks))

    def episodes(self, episodes: Iterable[tuple[Line, list[Case], list[Case]]], corrected: bool) -> pd.DataFrame:
        """Outside every segment, an episode gets the cells on which all its person's rows agree."""
        types = EPISODE_TYPES | ({"corrected": "bool"} if corrected else {})
        names = self._sheet_names(types)
        records = []
        for line, touched, cases in episodes:
            texts = {name: [case.cells[name] for case in touched or cases] for name in names}
            if not touched:
                agreed = {name for name, each in texts.items() if len(set(each)) == 1} - {"segment"} | {"participant"}
                texts = {name: each for name, each in texts.items() if name in agreed}
            cells = {names[name]: joined(each) or None for name, each in texts.items()}
            records.append({"video": cases[0].video, "corrected": False} | line | cells)
        return pd.DataFrame(records, columns=["video", *names.values(), *types]).astype(types)

    def _sheet_names(self, taken: Collection[str]) -> dict[str, str]:
        return {name: name for name in self._labels} | {
            name: f"sheet_{name}" if name in taken else name for name in self._carried
        }

    def _labelled(self, table: pd.DataFrame, lengths: Sequence[int]) -> pd.DataFrame:
        """With the columns that say whose each row is. Each case has so many of the rows."""
        names = self._sheet_names(list(table))
        records = [
            {new: case.cells[name] or None for name, new in names.items()}
            | {"video": case.video, "start": case.row.start, "end": case.row.end if case.row.end < math.inf else np.nan}
            for case in self._cases
        ]
        times = ["start", "end"] * ("start" in self._given)
        labels = pd.DataFrame(
            records, columns=["video", *self._labels, *times, *(names[name] for name in self._carried)]
        )
        faces = [case.figures.get("face") for case in self._cases]
        as_text = any(isinstance(face, str) for face in faces)
        labels["face"] = pd.Series(
            [face and str(face) for face in faces] if as_text else faces, dtype=object if as_text else "Int64"
        )
        return pd.concat([labels.loc[labels.index.repeat(lengths)].reset_index(drop=True), table], axis=1)


def _lengths(blocks: Sequence[np.ndarray | None]) -> list[int]:
    return [0 if block is None else len(block) for block in blocks]


def _stacked(blocks: Sequence[np.ndarray | None], columns: Sequence[str], decimals: dict[str, int]) -> pd.DataFrame:
    values = np.vstack([np.empty((0, len(columns))), *(block for block in blocks if block is not None)])
    for at, name in enumerate(columns):
        values[:, at] = values[:, at].round(decimals.get(name, 4)) + 0.0  # adding 0 takes the sign off -0
    return pd.DataFrame(values, columns=list(columns), copy=False)
