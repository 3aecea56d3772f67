"""What the benchmarks share: where the data is, which subjects the settings were chosen on, and printing."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "samples" / "sad-to-happy.mp4"


def data_folder() -> Path:
    if "SEQFER_DATA" not in os.environ:
        sys.exit("Set SEQFER_DATA to the folder of data sets that docs/figures.md names.")
    return Path(os.environ["SEQFER_DATA"])


def tuning_subjects(subjects: Iterable[str]) -> set[str]:
    """Of all of a data set's subjects: RAVDESS's actors 1 to 16, or every second one of CK+'s."""
    ordered = sorted(set(subjects))
    return set(ordered[:16] if ordered[0].startswith("Actor_") else ordered[::2])


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def calibration_error(confidence: Sequence[float], right: Sequence[float]) -> str:
    """The mean gap between the two, over ten bands of confidence."""
    import numpy as np

    claimed = np.asarray(confidence, float)
    gaps = np.bincount((claimed * 10).astype(int).clip(0, 9), claimed - np.asarray(right, float))
    return f"{np.abs(gaps).sum() / len(claimed):.3f}"


def lead(right: Sequence[bool], rival_right: Sequence[bool], people: Sequence[str]) -> str:
    """In points, with its 95% interval, of one set of answers over another to the same samples."""
    import pandas as pd

    from seqfer.learning.evaluation.scores import interval_of

    gains = pd.Series(right).astype(int).to_numpy() - pd.Series(rival_right).astype(int).to_numpy()
    figures = gains.mean(), *interval_of(pd.Series(gains), pd.Series(list(people)))
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * each for each in figures))
