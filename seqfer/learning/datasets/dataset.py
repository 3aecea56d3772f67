"""What every data set's reader returns."""

import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from seqfer.features.neutral import NEUTRAL
from seqfer.support.names import as_text

EXPRESSIONS = (NEUTRAL, "anger", "contempt", "disgust", "fear", "happiness", "sadness", "surprise")
FRAMES_PER_SECOND = 30.0
"""CK+'s rate, which is assumed for any other folder of frames."""

Box = tuple[float, float, float, float]
"""A face's x, y, width and height in pixels, as in the timeline."""


@dataclass(frozen=True)
class Sample:
    """One labelled clip or still."""

    label: str
    files: tuple[Path, ...]
    """One video or image, or a file for each frame: images, or lists of landmarks."""
    times: tuple[float, ...] = ()
    """Seconds for each file, where each is a frame."""
    subject: str | None = None
    split: str | None = None
    """`train`, `validation` or `test`, in a set with an official split."""
    soft: tuple[tuple[str, float], ...] = ()
    """Where several people labelled it: each class that they gave it, and how strongly. Only the ratios count."""
    unclear: bool = False
    """Whether those people were too divided for `label` alone to be worth learning."""
    parts: tuple[tuple[str, str], ...] = ()
    """The states that people gave to any of `head`, `brows`, `eyes` and `mouth`, named as in the timeline."""
    stretch: tuple[float, float] | None = None
    """The start and end in seconds, where it is part of a video. Equal times mean one frame. The end may be `inf`."""
    box: Box | None = None
    """The face that is meant, at the start. Without it, that is the largest."""
    row: int | None = None
    """Where it stands in its table, as a spreadsheet counts."""
    pixels: bytes = field(default=b"", repr=False)
    """A square grey picture, where `files` is a table that holds the pictures themselves."""

    @property
    def name(self) -> str:
        """Tells it from the set's other samples, in words that a user can follow."""
        words = [as_text(str(self.files[0]))]
        if self.pixels:
            words.append(f"row {self.row}")
        if self.stretch:
            start, end = (f"{time:.10g} s" if math.isfinite(time) else "the end" for time in self.stretch)
            words.append(f"at {start}" if start == end else f"{start} to {end}")
        if self.box:
            words.append("the face at x {:g}, y {:g}, {:g} by {:g}".format(*self.box))
        return ", ".join(words)

    @property
    def person(self) -> str:
        """Samples that share this may show the same face, so they must stay on one side of a test."""
        return self.subject or (self.name if self.pixels else as_text(str(self.files[0])))


@dataclass
class Dataset:
    name: str
    credit: str = ""
    folds: int = 5
    starts_at_rest: bool | None = None
    """Whether its clips begin with a neutral face. None leaves that to be seen from the clips."""
    same_faces_as: str = ""
    """Another set that holds the same pictures, so that what learned from one has seen the other."""
    samples: list[Sample] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many were left out, by reason."""
