"""Goes through a study's videos one at a time, and keeps only their sums."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from seqfer.report.index import IndexEntry
from seqfer.results.saved import member_path, read_result
from seqfer.study.catalog import SavedVideo
from seqfer.study.ledger import Ledger
from seqfer.study.methods import MethodsText
from seqfer.study.recording import Recording, timeline_columns
from seqfer.study.sheet import SheetRow
from seqfer.study.summary import Case, Layout, VideoSummary
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text

_MOST_FINE_BINS = 2_000_000  # about 2 GB while the table is made; bins of a second or more have no limit


class StudyTotals:
    def __init__(self, layout: Layout, ledger: Ledger) -> None:
        self.layout, self._ledger, self.methods = layout, ledger, MethodsText()
        self.cases: list[Case] = []
        self.episodes: list[Any] = []
        self.entries: list[IndexEntry] = []
        self.measured: set[str] = set()
        self.durations: dict[Path, float] = {}
        self.names: dict[Path, dict[int, str]] = {}
        self.problems: list[str] = []
        self.notes: list[str] = []
        self._bins = 0.0

    def add(self, video: SavedVideo, rows: Sequence[SheetRow]) -> None:
        if video.problem:
            self._add_failure(video.name, rows, video.problem)
            return
        try:
            result, edited = read_result(video.run_file, timeline_columns())
            self._ledger.apply(video, result, recording := Recording(result))
        except (SeqferError, OSError) as error:
            self.problems.append(as_text(str(error)))
            self._add_failure(video.name, rows, self.problems[-1])
            return
        self._require_few_bins(rows, recording)
        summary, damage = (
            VideoSummary(video.name, recording, rows, self.layout),
            "; ".join(result.run["input"]["damage"]),
        )
        for case in summary.cases:
            case.figures["damage"] = damage or None
            if "problem" in case.figures:
                self.problems.append(f"row {case.row.number}, {video.name}: {case.figures['problem']}")
        self.cases += summary.cases
        self.episodes += sorted(summary.episodes.values(), key=lambda each: (each[0]["start"], each[0]["episode"]))
        self.measured.update(recording.measures)
        self.durations[rows[0].video], self.names[video.run_file] = recording.duration, summary.names
        self.notes += [f"{video.name}: its tables were edited by hand, and are summed up as they are"] * edited
        self.notes += [f"{video.name}: {each}" for each in summary.notes]
        self.methods.add(video.record, edited)
        report = member_path(video.run_file, "report.html")
        columns = ["face", "name", "note", "seconds_seen", *(f"share_{name}" for name in recording.classes)]
        shares = pd.DataFrame(summary.totals, columns=columns)
        has_report = "report" in video.record["files"] and report.is_file()
        self.entries.append(IndexEntry(video.name, report if has_report else None, shares, damage or None))

    def _add_failure(self, name: str, rows: Iterable[SheetRow], problem: str) -> None:
        self.cases += [Case(name, row, {"problem": problem}) for row in rows]
        self.entries.append(IndexEntry(name, None, pd.DataFrame(), problem))

    def _require_few_bins(self, rows: Sequence[SheetRow], recording: Recording) -> None:
        for row in rows:
            seconds = max(min(row.end, recording.duration) - max(row.start - (self.layout.before or 0), 0), 0)
            self._bins += seconds / self.layout.bin * (1 if row.face else len(recording.faces))
        if self.layout.bin < 1 and self._bins > _MOST_FINE_BINS:
            raise SeqferError(
                f"bins of {self.layout.bin:g} s would give over {_MOST_FINE_BINS:,} rows: choose longer ones"
            )
