"""One correction, and what it does to a video's faces."""

import math
from dataclasses import dataclass, field

import numpy as np

from seqfer.features.neutral import NEUTRAL
from seqfer.results.tables import Columns
from seqfer.study.recording import Person, Recording
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed

_SAME_TIME = 0.006  # seconds: the terminal rounds an episode's end to hundredths


@dataclass(frozen=True)
class Correction:
    video: str
    face: int | None = None
    start: float = 0.0
    end: float | None = None
    expression: str = ""
    name: str = ""
    same_as: int | None = None
    exclude: bool = False
    of_one_person: bool = False
    """Its row names a participant, so that an empty `face` does not mean everyone."""
    results: str = field(default="", compare=False)
    """The token of the analysis whose faces it means."""
    file: str = field(default="", compare=False)
    """The way to its file from the results."""
    place: str = field(default="", compare=False)
    """Where it stands in that file, such as "row 3"."""

    def apply(self, recording: Recording) -> None:
        for face in (self.face, self.same_as):
            if face is not None and face not in recording.faces:
                raise SeqferError(
                    f"{self.video} has no face {face}; it has {', '.join(map(str, recording.faces)) or 'none'}"
                )
        if self.start >= recording.duration:
            raise SeqferError(f"it starts at {self.start:g} s, but {self.video} lasts {recording.duration:.1f} s")
        if self.face and self.same_as:
            recording.join(self.face, self.same_as)
        if self.name:
            face = self._person(recording).ids[0]
            recording.names.pop(face, None)  # the latest name counts, also among joined ids
            recording.names[face] = self.name
        if self.expression:
            self._relabel(recording)
        if self.exclude:
            is_of_one = self.face or (self.of_one_person and len(recording.people()) > 1)
            for face in self._person(recording).ids if is_of_one else recording.faces:
                recording.faces[face]["excluded"] |= self._covers(recording.faces[face])
                if not self.start and self.end is None:
                    recording.left_out.add(face)

    def _relabel(self, recording: Recording) -> None:
        spellings = {as_typed(name): name for name in (NEUTRAL, *recording.classes)}
        expression = (
            self.expression if self.expression in recording.classes else spellings.get(as_typed(self.expression))
        )
        if expression is None:
            raise SeqferError(f"expression: '{self.expression}' is none of {', '.join(recording.classes)}")
        person = self._person(recording)
        if expression != NEUTRAL and not self._sees(recording, person):
            raise SeqferError(f"face {person.label} is not seen in that stretch of {self.video}")
        for frames in (recording.faces[face] for face in person.ids):
            inside = self._covers(frames)
            frames["shown"][inside] = recording.classes.index(expression) if expression in recording.classes else -1
            frames["in_episode"][inside] = expression != NEUTRAL

    def _person(self, recording: Recording) -> Person:
        if self.face:
            return recording.person(self.face)
        people = recording.people()
        if len(seen := [person for person in people if self._sees(recording, person)] or people) != 1:
            raise SeqferError(f"{self.video} shows {len(seen)} faces there: say which in the column 'face'")
        return seen[0]

    def _sees(self, recording: Recording, person: Person) -> bool:
        return any(self._covers(recording.faces[face]).any() for face in person.ids)

    def _covers(self, frames: Columns) -> np.ndarray:
        """The frames whose middle is in the stretch. An episode's `end`, copied from its table, takes in that frame."""
        middles, end = (frames["time"] + frames["until"]) / 2, math.inf if self.end is None else self.end
        is_last = ~np.isnan(frames["episode"]) & (np.diff(frames["episode"], append=np.nan) != 0)
        return (middles >= self.start) & ((middles < end) | (is_last & (np.abs(frames["time"] - end) < _SAME_TIME)))
