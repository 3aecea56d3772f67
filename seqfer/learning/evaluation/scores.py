"""An evaluation's predictions, and the figures that follow from them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from seqfer.sequence.verdict import HYBRID, MEMBERS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RESAMPLES = 2000
_CALIBRATION_BINS = 10
_FEWEST_TO_RESAMPLE = 10  # people
_SAMPLES_OF_A_PERSON = 4  # one person's samples err together, and are worth about so many independent ones
_Z = 1.96


def interval_of(right: pd.Series, people: pd.Series) -> tuple[float, float]:
    """95% of the means of sets drawn again, person by person, from this one."""
    by_person = right.groupby(people)
    sums, counts = by_person.sum().to_numpy(), by_person.size().to_numpy()
    if len(counts) < 2:  # one person says nothing of how people differ
        return 0.0, 1.0
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
    low, high = np.percentile([sums[draw].sum() / counts[draw].sum() for draw in draws], [2.5, 97.5])
    if len(counts) < _FEWEST_TO_RESAMPLE:
        # A few people who happen to score alike say little of the next, so Wilson's interval is the least.
        count, share = min(counts.sum(), _SAMPLES_OF_A_PERSON * len(counts)), sums.sum() / counts.sum()
        middle = (share * count + _Z**2 / 2) / (count + _Z**2)
        half = _Z * np.sqrt(abs(share) * (1 - abs(share)) * count + _Z**2 / 4) / (count + _Z**2)
        low, high = min(low, max(middle - half, 0)), max(high, min(middle + half, 1))
    return float(low), float(high)


@dataclass(frozen=True)
class Evaluation:
    dataset: str
    protocol: str
    baseline: str
    predictions: pd.DataFrame
    """A row for each sample: `file`, `subject`, `label`, `verdict`, `confidence`, and the method's members.

    Here the SVM answers for every sample, so that it can be scored alone.
    """
    skipped: dict[str, int]
    caution: str | None
    """Why the figures may flatter, if they may."""
    method: str = HYBRID
    training_seconds: float | None = None
    """For one model, without tracking."""
    frame_seconds: float | None = None
    """To measure and name one frame, without tracking."""
    model: str = ""
    """Says in words which model this is."""
    forced_choice: bool = True
    """Whether each whole clip had to be named among the set's classes. If not, these are `analyze`'s answers."""
    default: "Evaluation | None" = None
    """The default model under the same rule, on the samples whose classes it knows."""

    @property
    def beside_default(self) -> dict[str, float] | None:
        """Both models' accuracies on the samples that both were scored on."""
        if self.default is None:
            return None
        own, other = (each._right().groupby(each.predictions["file"]).mean() for each in (self, self.default))
        shared = own.index.intersection(other.index)
        if shared.empty:
            return None
        return {"samples": len(shared), "accuracy": own[shared].mean(), "default_accuracy": other[shared].mean()}

    @property
    def samples(self) -> int:
        return len(self.predictions)

    @property
    def accuracy(self) -> float:
        return float(self._right().mean())

    @property
    def interval(self) -> tuple[float, float]:
        return interval_of(self._right(), self.predictions["subject"].fillna(self.predictions["file"]))

    @property
    def recall(self) -> dict[str, float]:
        """For each class, the share of its samples that were named rightly."""
        return self._right().groupby(self.predictions["label"]).mean().to_dict()

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean(list(self.recall.values())))

    @property
    def confusion(self) -> pd.DataFrame:
        """True classes down, verdicts across."""
        classes = sorted({*self.predictions["label"], *self.predictions["verdict"]})
        counts = pd.crosstab(self.predictions["label"], self.predictions["verdict"])
        return counts.reindex(index=classes, columns=classes, fill_value=0)

    @property
    def members(self) -> dict[str, float]:
        return {member: float(self._right(member).mean()) for member in MEMBERS if member in self.predictions}

    @property
    def svm_asked(self) -> float | None:
        if self.method != HYBRID:
            return None
        if not self.forced_choice:
            return float((self.predictions["decided_by"] == "svm").mean())
        return float((self.predictions["hmm"] != self.predictions["knn"]).mean())

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over ten bands of confidence."""
        confidence = self.predictions["confidence"]
        bands = np.minimum(confidence * _CALIBRATION_BINS // 1, _CALIBRATION_BINS - 1)
        return float((confidence - self._right()).groupby(bands).sum().abs().sum() / self.samples)

    def folds_unlike(self, other: "Evaluation") -> str:
        """Such as `(5 folds)`, or nothing where both had the same test."""
        return "" if self.protocol == other.protocol else f"({self.protocol.partition(',')[0]})"

    def to_dict(self) -> dict[str, Any]:
        """What `seqfer evaluate --json` writes."""
        figures = "samples accuracy interval balanced_accuracy recall members svm_asked calibration_error"
        test = "dataset model method protocol forced_choice baseline caution skipped"
        names = f"{test} {figures} beside_default training_seconds frame_seconds".split()
        return {name: getattr(self, name) for name in names} | {
            "classes": self.confusion.index.tolist(),
            "confusion": self.confusion.to_numpy().tolist(),
            "subjects": self._right().groupby(self.predictions["subject"]).mean().to_dict(),
        }

    def plot(self) -> "Figure":
        """The confusion matrix, and each member beside the hybrid."""
        from seqfer.learning.evaluation.scores_plot import plot_scores

        return plot_scores(self)

    def _right(self, column: str = "verdict") -> pd.Series:
        return self.predictions[column] == self.predictions["label"]
