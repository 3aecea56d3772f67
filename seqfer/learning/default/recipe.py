"""What the default model is trained on."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from seqfer.learning.datasets.dataset import EXPRESSIONS, Dataset
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.default.genki import read_genki


def default_datasets(data: Path) -> list[Dataset]:
    """CK+, RAVDESS, FER+, and GENKI's smiles."""
    published = [read_dataset(data / name) for name in ("ckplus", "ravdess", "ferplus")]
    return [_default_classes(dataset) for dataset in (*published, read_genki(data / "genki"))]


def _default_classes(dataset: Dataset) -> Dataset:
    """RAVDESS's calm clips are left out: many are slight smiles, which should not be taught as neutral."""
    others = Counter(f"the class '{sample.label}'" for sample in dataset.samples if sample.label not in EXPRESSIONS)
    samples = [sample for sample in dataset.samples if sample.label in EXPRESSIONS]
    return replace(dataset, samples=samples, skipped=dataset.skipped + others)
