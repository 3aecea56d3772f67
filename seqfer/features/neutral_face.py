"""A person's neutral face as the user names it: a stretch of the video, or a file from `seqfer calibrate`."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seqfer.face.geometry import CROP_SIZE, MESH_POINTS
from seqfer.face.track import Track
from seqfer.support import archive
from seqfer.support.errors import SeqferError
from seqfer.support.paths import AnyPath

FORMAT_VERSION = 1
KIND = "neutral face"
NO_STRETCH_IN_A_PHOTO = "a photo has no neutral stretch: give a neutral file from `seqfer calibrate`, or nothing"
_SECONDS = r"\s*(\d+\.?\d*|\.\d+)?\s*"
_MEANT_AS_SPAN = re.compile(r":(?![\\/])|^[\d\s.,-]+$")  # a colon before a slash is a Windows drive's


class Span(NamedTuple):
    start: float
    end: float

    @classmethod
    def of(cls, named: "str | tuple[float, float]") -> "Span":
        """From `START:END` in seconds, where either may be left out, or from the two numbers."""
        if isinstance(named, str):
            if not (match := re.fullmatch(f"{_SECONDS}:{_SECONDS}", named)):
                raise SeqferError(f"'{named}' is not a stretch: write START:END in seconds, such as 0:3 or 61.5:64")
            named = float(match[1] or 0), float(match[2] or math.inf)
        try:
            span = cls(*map(float, named))
        except (TypeError, ValueError):
            raise SeqferError(f"{named} is not a stretch: give its start and end in seconds, such as (0, 3)") from None
        if not 0 <= span.start < span.end:
            raise SeqferError(f"the stretch {span} must start at 0 or later, and end after it starts")
        return span

    def holds(self, times: np.ndarray) -> np.ndarray:
        return (times >= self.start) & (times <= self.end)

    def __str__(self) -> str:
        return f"{self.start:g}:{self.end:g}".removesuffix("inf")


@dataclass(frozen=True)
class NeutralFace:
    """A few moments of a face at rest. They are kept as measured, so that any model, today's or later, can use them."""

    points: np.ndarray
    """(n, 68, 3)"""
    crops: np.ndarray
    """(n, 64, 64)"""

    def as_track(self) -> Track:
        moments = np.arange(len(self.points))
        meshes = np.zeros((len(moments), MESH_POINTS, 2), np.uint8)  # no method compares them with a neutral face
        return Track(moments, moments, self.points, moments, self.crops, np.zeros(len(moments)), meshes)

    def save(self, path: AnyPath) -> None:
        archive.save(Path(path), KIND, FORMAT_VERSION, {"points": self.points, "portraits": self.crops})

    @classmethod
    def load(cls, path: Path) -> "NeutralFace":
        with archive.opened(path, KIND, FORMAT_VERSION) as contents:
            count = max(len(contents["points"]), 1)
            points = np.asarray_chkfinite(contents["points"]).reshape(count, 68, 3)
            if not points[:, :, :2].std(axis=1).all() or contents["portraits"].dtype != np.uint8:
                raise ValueError("no face")
            return cls(points, contents["portraits"].reshape(count, CROP_SIZE, CROP_SIZE))

    def __str__(self) -> str:
        return "a calibrated face"


NeutralSource = NeutralFace | tuple[float, float] | AnyPath | None


def named_neutral(neutral: NeutralSource) -> Span | NeutralFace | None:
    if neutral is None or isinstance(neutral, NeutralFace):
        return neutral
    if not isinstance(neutral, str | os.PathLike) or (
        isinstance(neutral, str) and _MEANT_AS_SPAN.search(neutral) and not Path(neutral).exists()
    ):
        return Span.of(neutral)
    return NeutralFace.load(Path(neutral))
