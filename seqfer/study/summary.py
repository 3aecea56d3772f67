"""Sums up one video for each face, or for each row of the study's sheet."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from seqfer.features.neutral import NEUTRAL
from seqfer.measures.declaration import Column
from seqfer.results.data import ResultData
from seqfer.results.tables import Columns
from seqfer.study.recording import Line, Person, Recording, distinct, summed_measures
from seqfer.study.sheet import SheetRow
from seqfer.study.traces import STATISTICS, Traces

PICTURE_NOTE = "a picture, not a person"
_MOST_FRAMES_TWICE = 5  # a face may be listed twice while its id changes
_SUMMARY_NAMES = {"mean": "mean_{}", "share": "share_{}", "per_minute": "{}s_per_minute"}
_MEAN, _USED = STATISTICS.index("mean"), STATISTICS.index("seconds_used")


@dataclass(frozen=True)
class Layout:
    """What is summed up, alike for all the videos of a study."""

    classes: Sequence[str]
    bin: float = 1.0
    before: float | None = None
    measures: Sequence[Column] = field(default_factory=summed_measures)

    @property
    def summary_names(self) -> dict[int, str]:
        """The measures' columns in `summary.csv`, by each measure's place. A class of the same name comes first."""
        names = {
            at: _SUMMARY_NAMES[each.summary].format(each.name) for at, each in enumerate(self.measures) if each.summary
        }
        return {at: name for at, name in names.items() if name.removeprefix("share_") not in self.classes}


@dataclass(frozen=True)
class Case:
    """One person in one segment: a row of `summary.csv`, and a block of each of the long tables."""

    video: str
    row: SheetRow
    figures: Line
    statistics: np.ndarray | None = None
    course: np.ndarray | None = None

    @property
    def cells(self) -> dict[str, str]:
        """The sheet's, with a corrected name for the participant."""
        return self.row.cells | {
            "participant": self.figures.get("participant") or self.row.cells.get("participant", "")
        }


class VideoSummary:
    def __init__(self, name: str, recording: Recording, rows: Sequence[SheetRow], layout: Layout) -> None:
        self._name, self._recording, self._layout = name, recording, layout
        self.cases: list[Case] = []
        self.episodes: dict[int, tuple[Line, list[Case], list[Case]]] = {}
        """By number: each episode of the people meant, the cases that it touches, and all its person's cases."""
        self.totals: list[Line] = []
        """For each face meant, the figures of the whole video."""
        self.notes: list[str] = []
        self.names = participants(recording, rows)
        meant = defaultdict(list)
        for row in rows:
            for person in recording.chosen(row.face, row.cells.get("participant")):
                meant[person].append(row)
        for person in sorted(meant, key=lambda person: person.ids):
            self._add(person, meant[person])
        self._note_shared_names()
        answered = {id(case.row) for case in self.cases}
        self._add(None, [row for row in rows if id(row) not in answered])

    def _note_shared_names(self) -> None:
        """An interviewer or a passer-by would otherwise enter the statistics as the participant, unnoticed."""
        faces: dict[str, dict[str, None]] = defaultdict(dict)
        for case in self.cases:
            if case.cells["participant"] and not case.row.face and case.statistics is not None:
                faces[case.cells["participant"]][str(case.figures["face"])] = None
        self.notes += [
            f"faces {' and '.join(labels)} each have rows as '{name}': say who that is in the sheet's column 'face'"
            for name, labels in faces.items()
            if len(labels) > 1
        ]

    def _add(self, person: Person | None, rows: Sequence[SheetRow]) -> None:
        if not rows:
            return
        recording, layout = self._recording, self._layout
        frames, episodes = recording.frames_of(person)
        traces = Traces(frames, layout.measures, layout.classes, recording.classes)
        if (
            person
            and (twice := sum(len(recording.faces[face]["frame"]) for face in person.ids) - len(frames["frame"]))
            > _MOST_FRAMES_TWICE
        ):
            ids = " and ".join(map(str, person.ids))
            self.notes.append(f"faces {ids} count as one person, but are seen side by side in {twice:,} frames")
        is_picture = person is not None and recording.is_picture(person)
        cases, touched = [], defaultdict(list)
        for row in rows:
            start, end = min(row.start, recording.duration), min(row.end, recording.duration)
            within = traces.within(start, end)
            if person and not row.face and within.start == within.stop:
                continue
            statistics = traces.statistics(start, end, layout.before)
            figures = self._figures(traces, frames, start, end, statistics) | self._labels(person, row)
            if is_picture or "problem" in figures:
                cases.append(
                    Case(self._name, row, {key: value for key, value in figures.items() if "count_" not in key})
                )
                continue
            course = traces.course(start, end, layout.bin, layout.before) if end > start else None
            if recording.is_still and course is not None:
                statistics[:, STATISTICS.index("latency") :] *= [np.nan, 0, 0]
                course = course[:1] * np.r_[0, 0, np.ones(course.shape[1] - 2)]
            cases.append(case := Case(self._name, row, figures, statistics, course))
            for number in distinct(frames["episode"][within]):
                touched[number].append(case)
        self.cases += cases
        for line in episodes:
            _, touching, all_cases = self.episodes.setdefault(line["episode"], (line, [], []))
            touching += touched[line["episode"]]
            all_cases += cases or [Case(self._name, row, self._labels(person, row)) for row in rows]
        if person:
            whole = self._figures(traces, frames, 0, recording.duration, traces.statistics(0, recording.duration, None))
            self.totals.append(whole | self._labels(person, SheetRow(Path())) | {"name": self.names.get(person.ids[0])})

    def _labels(self, person: Person | None, row: SheetRow) -> Line:
        recording, asked = self._recording, "+".join(map(str, row.face)) if isinstance(row.face, tuple) else row.face
        if person is None and isinstance(row.face, str) and recording.left_out:
            return {"note": "left out by a correction"}
        if person is None:
            return {"problem": f"the video has no face '{asked}'"} if asked else {}
        if recording.is_picture(person):
            return {"face": person.label, "note": PICTURE_NOTE} | (
                {"problem": f"face {asked} is a picture"} if asked else {}
            )
        # Where a row means several faces, its participant can be only one of them.
        from_sheet = row.cells.get("participant") if _the_one(recording, row) else None
        return {"face": person.label, "participant": from_sheet or recording.name_of(person)}

    def _figures(self, traces: Traces, frames: Columns, start: float, end: float, statistics: np.ndarray) -> Line:
        layout, clock = self._layout, not self._recording.is_still
        seconds = {"seconds": end - start} | {
            f"seconds_{kind}": each for kind, each in traces.seconds(start, end).items()
        }
        figures = {name: round(value * clock, 3) + 0.0 for name, value in seconds.items()}
        within = traces.within(start, end)
        if within.start == within.stop:
            return figures
        shown, episodes = frames["shown"][within], frames["episode"][within]
        for at, name in enumerate(self._recording.classes):
            figures[f"share_{name}"] = statistics[len(layout.measures) + layout.classes.index(name), _MEAN]
            if name != NEUTRAL:
                figures[f"count_{name}"] = len(distinct(episodes[shown == at]))
        onsets, _ = traces.onsets(start, end)
        for at, name in layout.summary_names.items():
            figures[name] = mean = statistics[at, _MEAN]
            if layout.measures[at].summary == "per_minute" and not np.isnan(mean):
                figures[name] = 60 * onsets[at] / statistics[at, _USED]
        return {name: round(value, 4) + 0 for name, value in figures.items()}


def participants(recording: Recording, rows: Sequence[SheetRow]) -> dict[int, str]:
    """Each face's name: from the corrections, or else from the rows that mean it alone."""
    names = defaultdict(list)
    for row in rows:
        if row.cells.get("participant") and (person := _the_one(recording, row)):
            for face in person.ids:
                names[face].append(row.cells["participant"])
    corrected = {face: name for each in recording.everyone() for face in each.ids if (name := recording.name_of(each))}
    return {face: joined(each) for face, each in names.items()} | corrected


def name_faces(rows: Sequence[SheetRow], result: ResultData) -> dict[int, str]:
    return participants(Recording(result), rows)


def joined(texts: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(filter(None, texts)))


def _the_one(recording: Recording, row: SheetRow) -> Person | None:
    chosen = recording.chosen(row.face, row.cells.get("participant"))
    people = list(islice((each for each in chosen if not recording.is_picture(each)), 2))
    return people[0] if len(people) == 1 else None
