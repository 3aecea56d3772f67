"""GENKI-4K's web photos, of which people judged whether they smile."""

from pathlib import Path

import pandas as pd

from seqfer.learning.datasets.dataset import Dataset, Sample

SMILE, NO_SMILE = "happiness", "no smile"
_CREDIT = "http://mplab.ucsd.edu, The MPLab GENKI-4K Dataset"


def read_genki(folder: Path) -> Dataset:
    """Every third row is kept for tests. A face without a smile need not be neutral."""
    rows = pd.read_csv(folder / "labels.csv").itertuples()
    samples = [
        Sample(SMILE if row.smile else NO_SMILE, (folder / row.path,), split="test" if row.Index % 3 == 2 else "train")
        for row in rows
    ]
    return Dataset("GENKI-4K", _CREDIT, starts_at_rest=False, samples=samples)
