"""One video's results as arrays for each face, which corrections may change and a sheet's rows choose from."""

from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqfer.face.choice import chosen_face
from seqfer.face.track import tracklet_starts
from seqfer.measures import declared_columns
from seqfer.measures.declaration import Column
from seqfer.measures.status import OK, PICTURE, STATUSES
from seqfer.results.data import ResultData
from seqfer.results.tables import Columns
from seqfer.results.timing import frame_ends

FaceChoice = int | str | tuple[int, ...] | None
Line = dict[str, Any]
"""A row of a table, by column."""


class Person(NamedTuple):
    label: int | str
    """What the tables' `face` says: an id, or several as in `1+3`."""
    ids: tuple[int, ...]


def summed_measures() -> list[Column]:
    return [column for column in declared_columns() if column.kind != "state"]


def timeline_columns() -> list[str]:
    """Those that a Recording reads, beside the ones that are always loaded."""
    return ["intensity", *(column.name for column in summed_measures())]


class Recording:
    """A still lasts a second here, so that its frame has weight. `is_still` says to report no time for it."""

    def __init__(self, result: ResultData) -> None:
        timeline, self.run = result.timeline, result.run
        self.classes: list[str] = self.run["model"]["classes"]
        self.measures = [column.name for column in summed_measures() if column.name in timeline]
        # Plain arrays: pandas' steps would add up to a good part of a short clip's analysis.
        numbers = timeline.columns.intersection(
            ["frame", "time", "face", "episode", "x", "y", "width", *timeline_columns()]
        )
        columns = {name: timeline[name].to_numpy(float, na_value=np.nan) for name in numbers}
        _, firsts, frame = np.unique(columns["frame"], return_index=True, return_inverse=True)
        status = timeline["status"].to_numpy()
        found = pd.Index(self.classes, object).get_indexer(timeline["expression"])
        columns |= {
            "until": frame_ends(columns["time"][firsts], self.run)[frame],
            "clear": status == STATUSES[OK],
            "picture": status == STATUSES[PICTURE],
            "found": found,  # the model's class, by its index
            "shown": found.copy(),  # the class after any corrections
            "in_episode": ~np.isnan(columns["episode"]),
            "excluded": np.zeros(len(found), bool),
        }
        self.duration, self.is_still = float(columns["until"][-1]), len(firsts) == 1
        self.faces = {int(face): where(columns, rows) for face, rows in timeline.groupby("face").indices.items()}
        self.pictures = {face for face, frames in self.faces.items() if frames["picture"].all()}
        self.names: dict[int, str] = {}
        self.left_out: set[int] = set()
        self._no_frames = where(columns, slice(0))
        self._joined_to = {face: face for face in self.faces}
        self._ids: dict[int, tuple[int, ...]] = {face: (face,) for face in self.faces}
        self._choices: dict[object, list[Person]] = {}
        table = result.episodes
        self._episodes = {
            line["episode"]: line for line in (dict(zip(table, row, strict=True)) for row in table.to_numpy(object))
        }
        self._new_numbers = count(int(max(self._episodes, default=0)) + 1)

    def join(self, face: int, other: int) -> None:
        """From now on `face` goes by the id of `other`."""
        going, staying = self._joined_to[face], self._joined_to[other]
        if going != staying:
            self._joined_to |= dict.fromkeys(self._ids[going], staying)
            self._ids[staying] += self._ids.pop(going)

    def person(self, *faces: int) -> Person:
        labels = list(dict.fromkeys(self._joined_to[face] for face in faces))
        ids = tuple(face for label in labels for face in self._ids[label])
        return Person(labels[0] if len(labels) == 1 else "+".join(map(str, labels)), ids)

    def everyone(self) -> list[Person]:
        """With the pictures, and without those who are left out."""
        people = [Person(label, ids) for label, ids in self._ids.items()]
        return [person for person in people if not self.left_out.issuperset(person.ids)]

    def people(self) -> list[Person]:
        return [person for person in self.everyone() if not self.is_picture(person)]

    def is_picture(self, person: Person) -> bool:
        return self.pictures.issuperset(person.ids)

    def name_of(self, person: Person) -> str | None:
        return next((name for face, name in reversed(self.names.items()) if face in person.ids), None)

    def chosen(self, choice: FaceChoice, participant: str | None = None) -> list[Person]:
        """Over the whole video, so that a participant is one person in every segment. Correct the faces first."""
        if (key := (choice, participant)) not in self._choices:
            self._choices[key] = self._choose(choice, participant)
        return self._choices[key]

    def _choose(self, choice: FaceChoice, participant: str | None) -> list[Person]:
        if choice is None:
            named = [face for face, name in self.names.items() if name == participant]
            return [self.person(*sorted(named))] if named else self.everyone()
        if isinstance(choice, str):
            people = self.people()
            spans = {
                at: np.column_stack([self._gathered(each.ids, "x"), self._gathered(each.ids, "width")])
                for at, each in enumerate(people)
            }
            at = chosen_face(choice, spans, self.run["input"]["width"])
            return [] if at is None else [people[at]]
        ids = choice if isinstance(choice, tuple) else (choice,)
        return [self.person(*ids)] if self.faces.keys() >= set(ids) else []

    def frames_of(self, person: Person | None) -> tuple[Columns, list[Line]]:
        """The person's frames in order, each once, and the episodes in them, as the corrections left both."""
        if person is None:
            return self._no_frames, []
        frames = {name: self._gathered(person.ids, name) for name in self._no_frames}
        if len(person.ids) > 1:
            order = np.lexsort([~frames["clear"], frames["excluded"], frames["frame"]])
            frames = where(frames, order[np.unique(frames["frame"][order], return_index=True)[1]])
        was_episode = ~np.isnan(frames["episode"])
        frames["corrected"] = (frames["shown"] != frames["found"]) | (frames["in_episode"] != was_episode)
        if frames["corrected"].any() or frames["excluded"].any():
            episodes = self._corrected_episodes(frames)
        elif self.run["input"].get("damaged_seconds"):  # in version 1, an episode could run across a pause
            episodes = [line | {"corrected": False} for line in self._corrected_episodes(frames)]
        else:
            episodes = [self._episodes[number] for number in distinct(frames["episode"]) if number in self._episodes]
        return frames, [line | {"face": self._joined_to[line["face"]]} for line in episodes]

    def _gathered(self, faces: Iterable[int], name: str) -> np.ndarray:
        return np.concatenate([self.faces[face][name] for face in faces])

    def _corrected_episodes(self, frames: Columns) -> list[Line]:
        """Also renumbers the frames. An episode keeps its number, and its votes while it keeps its expression."""
        before, inside = frames["episode"], frames["in_episode"] & ~frames["excluded"]
        own = np.where(frames["corrected"], np.nan, before)
        shown = np.where(inside, frames["shown"], -1)
        parted = (shown[1:] != shown[:-1]) | (np.abs(np.diff(own)) > 0)
        parted[tracklet_starts(frames["frame"], frames["time"], self.run["input"].get("damaged_seconds", ())) - 1] = (
            True
        )
        runs = [run for run in np.split(np.arange(len(shown)), np.flatnonzero(parted) + 1) if inside[run[0]]]
        frames["episode"], lines, taken = np.full(len(shown), np.nan), [], set()
        for run in sorted(runs, key=lambda run: bool(np.isnan(own[run]).all())):
            kept = [self._episodes[number] for number in distinct(own[run]) if number in self._episodes]
            free = [number for number in (*distinct(own[run]), *distinct(before[run])) if number not in taken]
            taken.add(number := int(free[0]) if free else next(self._new_numbers))
            frames["episode"][run] = number
            ends = {"start_frame": int(frames["frame"][run[0]]), "end_frame": int(frames["frame"][run[-1]])}
            line = (kept[0] if kept else {}) | {"episode": number}
            if frames["corrected"][run].any() or not ends.items() <= line.items():
                line |= ends | self._described(where(frames, run), has_apex=bool(kept))
            lines.append(line)
        return lines

    def _described(self, frames: Columns, has_apex: bool) -> Line:
        line = {"face": int(frames["face"][0]), "expression": self.classes[frames["shown"][0]], "corrected": True}
        line |= {"start": frames["time"][0], "end": frames["time"][-1]}
        if has_apex:  # the intensity is of the model's expression, and says nothing of another
            apex = np.lexsort([-frames["intensity"], ~frames["clear"], frames["corrected"]])[0]
            line |= {"apex": frames["time"][apex], "intensity": frames["intensity"][apex]}
        if "speaking" in frames:
            known = frames["speaking"][~np.isnan(frames["speaking"])]
            line["speaking"] = round(known.mean(), 3) if len(known) else np.nan
        return line


def where(columns: Columns, chosen: np.ndarray | slice) -> Columns:
    return {name: column[chosen] for name, column in columns.items()}


def distinct(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers[~np.isnan(numbers)])
