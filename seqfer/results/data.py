"""What an analysis finds, as plain tables."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from seqfer.video.reader import Footage


@dataclass(frozen=True)
class Landmarks:
    """One face's 68 points in the n frames that show it."""

    frames: np.ndarray
    """(n,) frame numbers."""
    points: np.ndarray
    """(n, 68, 2) pixels of the picture as a player shows it."""
    displacements: np.ndarray
    """(n, 68, 2) from the neutral face, with head motion removed, in distances between the eyes' outer corners."""


@dataclass(frozen=True, repr=False)
class ResultData:
    timeline: pd.DataFrame
    """A row for each face in each frame, and one for each frame without a face."""
    episodes: pd.DataFrame
    """A row for each stretch of one expression other than neutral."""
    run: dict[str, Any]
    """How the result was made: the version, the model's hash, the options and each face's neutral face."""
    landmarks: dict[int, Landmarks] = field(default_factory=dict)
    """By face, if `keep_landmarks` asked for them."""
    footage: Footage | None = None
    """What was analysed, for reading again. None where frames were fed in one by one."""

    def __repr__(self) -> str:
        return f"<Result: {self.counts}>"

    @property
    def counts(self) -> str:
        """In words, such as "472 frames, 1 face, 2 episodes"."""
        counts = {name: self.timeline[name].nunique() for name in ("frame", "face", "episode")}
        return ", ".join(f"{count:,} {name}{'' if count == 1 else 's'}" for name, count in counts.items())
