"""FairFace's photos, which have no expression labels."""

from pathlib import Path

import pandas as pd

from seqfer.learning.datasets.dataset import Dataset, Sample


def read_fairface(folder: Path) -> Dataset:
    """Every third row is kept for tests."""
    samples = [
        Sample("unknown", (folder / row.file,), split="test" if row.Index % 3 == 2 else "train")
        for row in pd.read_csv(folder / "labels.csv").itertuples()
    ]
    return Dataset("FairFace", "Kärkkäinen and Joo, 2021; CC BY 4.0", starts_at_rest=False, samples=samples)
