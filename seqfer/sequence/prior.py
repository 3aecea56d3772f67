"""How common each class is taken to be before a face is seen, which depends on the footage."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ClassPrior:
    """A short clip was as a rule cut to show something, while a long recording is mostly rest and talk."""

    seconds: np.ndarray
    """(k,) rising lengths of footage. A still has 0."""
    log_odds: np.ndarray
    """(k, classes) at each of those lengths, against the even classes of training."""
    speech_log_odds: np.ndarray
    """(k, classes) added while the face speaks: talk wrinkles the nose, lifts the brows and bares the teeth."""

    @classmethod
    def even(cls, classes: int) -> "ClassPrior":
        return cls(np.zeros(1), *np.zeros((2, 1, classes)))

    def at(self, seconds: float) -> np.ndarray:
        """(2, classes) for footage of this length: the log-odds, and what speech adds to them."""
        tables = self.log_odds, self.speech_log_odds
        return np.array([[np.interp(seconds, self.seconds, column) for column in table.T] for table in tables])
