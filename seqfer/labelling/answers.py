"""What is rated, and what a rater says of it."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from seqfer.features.parts import STATES
from seqfer.support.errors import SeqferError
from seqfer.support.names import folded, portable

FELW_EXPRESSIONS = tuple("neutral happiness anger sadness surprise fear disgust shyness arrogance contempt".split())
PARTS = {"head": ("frontal", "left", "right", "up", "down"), **STATES}
CONFIDENCES = range(6)
_MOST_EXPRESSIONS = 100  # far more than a rater can weigh for each face
_LONGEST_NAME = 60  # a longer one is a sentence given by mistake


@dataclass(frozen=True)
class Face:
    """One face in a photo, or in a stretch of a video."""

    path: str
    """From the study's folder, with forward slashes."""
    start: float | None
    end: float | None
    """Seconds to two decimals, or None in a photo. A spreadsheet may take three decimals for thousands."""
    x: float
    y: float
    width: float
    height: float
    """The timeline's box at the start."""

    @cached_property
    def key(self) -> str:
        """The same on every system. It says nothing about the face, so it also serves to shuffle them."""
        numbers = (self.start, self.end, self.x, self.y, self.width, self.height)
        parts = [portable(self.path), *("" if each is None else f"{each + 0.0:.2f}" for each in numbers)]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]

    @property
    def place(self) -> tuple[str, float, float, float]:
        """For sorting."""
        return self.path, self.start or 0, self.x, self.y

    def __str__(self) -> str:
        stretch = "" if self.start is None else f", {self.start:.2f} to {self.end:.2f} s"
        return f"{self.path}{stretch}, the face at x {self.x:.0f}, y {self.y:.0f}"


@dataclass(frozen=True)
class Answer:
    ticks: frozenset[str]
    confidence: int
    parts: dict[str, str] = field(default_factory=dict)
    """A part that the rater could not judge is absent."""


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > _LONGEST_NAME or not is_text(name):
        raise SeqferError(f"{name[:80]!r} cannot name {what}: use 1 to {_LONGEST_NAME} printable characters")
    return name


def is_text(name: str) -> bool:
    """Whether a table's cell can hold it unchanged."""
    return not any(unicodedata.category(each) in ("Cc", "Cs") or each == "\uffff" for each in name)


def checked_expressions(given: str | Sequence[str]) -> tuple[str, ...]:
    names = [checked_name(name, "an expression") for name in (given.split(",") if isinstance(given, str) else given)]
    if not 2 <= len(names) <= _MOST_EXPRESSIONS:
        raise SeqferError(f"name 2 to {_MOST_EXPRESSIONS} expressions with commas between them, not {len(names)}")
    if twice := [name for index, name in enumerate(names) if folded(name) in map(folded, names[:index])]:
        raise SeqferError(f"the expression '{twice[0]}' is named twice")
    return tuple(names)
