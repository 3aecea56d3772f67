"""Several methods' evaluations under one test."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from seqfer.learning.evaluation.scores import Evaluation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = ("method", "protocol", "samples", "accuracy", "balanced_accuracy", "training_seconds", "frame_seconds")


@dataclass(frozen=True)
class MethodComparison:
    evaluations: list[Evaluation]
    left_out: dict[str, str]
    """Why, for each method that could not be tested so."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each method. `low` and `high` are the ends of the accuracy's interval."""
        table = pd.DataFrame([{name: getattr(each, name) for name in _COLUMNS} for each in self.evaluations])
        table[["low", "high"]] = [each.interval for each in self.evaluations]
        return table

    def to_dict(self) -> dict[str, Any]:
        """What `seqfer evaluate --method all --json` writes."""
        return {"methods": {each.method: each.to_dict() for each in self.evaluations}, "left_out": self.left_out}

    def plot(self) -> "Figure":
        from seqfer.learning.evaluation.scores_plot import plot_comparison

        return plot_comparison(self.evaluations)
