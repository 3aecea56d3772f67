"""Accuracy on clips of people whom the model has not seen: python benchmarks/accuracy.py

Each cross-validated row is what `seqfer evaluate` gives, also split by who the settings were chosen on.
"""

from dataclasses import replace

import pandas as pd
from common import data_folder, percent, print_header, print_row, tuning_subjects

import seqfer
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.learning.default.net import crops_and_votes
from seqfer.learning.evaluation.scores import Evaluation
from seqfer.model.model import default_net

CROSS_VALIDATED = {
    "CK+": ("ckplus", {}),
    "CK+, `--features appearance`": ("ckplus", {"features": "appearance"}),
    "CK+, `--features motion`": ("ckplus", {"features": "motion"}),
    "CK+, `--source landmarks`": ("ckplus", {"source": "landmarks"}),
    "RAVDESS": ("ravdess", {}),
    "RAVDESS, `--features appearance`": ("ravdess", {"features": "appearance"}),
    "RAVDESS, `--features motion`": ("ravdess", {"features": "motion"}),
    "RAVDESS, `--baseline subject`": ("ravdess", {"baseline": "subject"}),
}


def main() -> None:
    data = data_folder()
    print_header("Test", "Accuracy (95% interval)", "Tuning", "Others", "HMM", "KNN", "SVM", "SVM asked", "Calibration")
    results = {}
    for name, (folder, options) in CROSS_VALIDATED.items():
        results[name] = seqfer.evaluate(data / folder, **options)
        print_scores(name, results[name])

    predictions = results["RAVDESS"].predictions
    men = predictions["subject"].str[-1].astype(int) % 2 == 1
    print(f"\nRAVDESS by sex: men {accuracy(predictions[men])}, women {accuracy(predictions[~men])}")
    ferplus = read_dataset(data / "ferplus")
    tracked = track_dataset(replace(ferplus, samples=[each for each in ferplus.samples if each.split != "train"]))
    for split in ("validation", "test"):
        crops, votes = crops_and_votes(tracked, split)
        right = default_net().logits(crops).argmax(axis=1) == votes.argmax(axis=1)
        print(f"The appearance net on FER+ {split}, {len(right)} faces: {percent(right.mean())}")


def print_scores(name: str, scores: Evaluation) -> None:
    predictions = scores.predictions
    tuning = predictions["subject"].isin(tuning_subjects(predictions["subject"]))
    low, high = scores.interval
    overall = f"{percent(scores.accuracy)} ({percent(low)} to {percent(high)})"
    members = map(percent, [*scores.members.values(), scores.svm_asked])
    parts = accuracy(predictions[tuning]), accuracy(predictions[~tuning])
    print_row([name, overall, *parts, *members, f"{scores.calibration_error:.3f}"])


def accuracy(predictions: pd.DataFrame) -> str:
    return percent((predictions["verdict"] == predictions["label"]).mean())


if __name__ == "__main__":
    main()
