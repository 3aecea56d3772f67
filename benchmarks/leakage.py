"""What it is worth to split by image and not by subject: python benchmarks/leakage.py"""

from dataclasses import replace

from common import data_folder, percent, print_header, print_row

from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.evaluation.trial import Trial
from seqfer.learning.registry import recipe_for
from seqfer.support.progress import no_progress


def last_three_frames(ckplus: Dataset) -> Dataset:
    """As stills, the way that many papers use CK+. Only sequences that have every frame can give them."""
    stills = [
        Sample(sample.label, (file,), subject=sample.subject)
        for sample in ckplus.samples
        if len(sample.files) > 3
        for file in sample.files[-3:]
    ]
    return replace(ckplus, name="CK+, last three frames", samples=stills, starts_at_rest=False)


def main() -> None:
    print_header("Data", "Samples", "Method", "By subject", "By image")
    for data in (last_three_frames(read_dataset(data_folder() / "ckplus")), read_dataset(data_folder() / "ravdess")):
        trials = [Trial(data, "images", "clip", None, split, False, no_progress) for split in ("subject", "image")]
        for name in ("hybrid", "lbp-svm"):
            scores = [trial.run(recipe_for(name)) for trial in trials]
            print_row([data.name, scores[0].samples, f"`{name}`", *(percent(each.accuracy) for each in scores)])


if __name__ == "__main__":
    main()
