"""`analyze` on footage unlike its training data: python benchmarks/unfamiliar.py

The default recipe is trained without CK+, and without RAVDESS. The default model itself reads the photos and the talk.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from common import calibration_error, data_folder, percent, print_header, print_row, tuning_subjects
from frame_average import false_a_minute, moving_average

import seqfer
from seqfer.features.neutral import NEUTRAL
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.default.genki import SMILE, read_genki
from seqfer.learning.default.recipe import default_datasets
from seqfer.learning.evaluation.trial import Trial
from seqfer.learning.registry import recipe_for
from seqfer.learning.training import train_on
from seqfer.support.progress import no_progress
from seqfer.video.reader import Video

NEGATIVE = ("anger", "contempt", "disgust", "fear", "sadness")
NOBODY_TALKS = "UlTJmndbGHM"


def main() -> None:
    data = data_folder()
    ckplus, ravdess, ferplus, genki = default_datasets(data)
    print_header(
        "Left out of training", "Right", "Tuning", "Others", "Balanced", "Confidence", "Its error", "Error of p"
    )
    for left_out, others in (ckplus, [ravdess, ferplus, genki]), (ravdess, [ckplus, ferplus, genki]):
        print_left_out(left_out, train_on(others, recipe_for(), no_progress))
    print_photos(data, ferplus)
    print_talk(data)
    print_groups(data)


def print_left_out(dataset: Dataset, model: seqfer.Model) -> None:
    tuning = tuning_subjects(str(sample.subject) for sample in dataset.samples)
    # Contempt is not among the classes that CK+ and RAVDESS share.
    samples = [sample for sample in dataset.samples if sample.label != "contempt"]
    rows: dict[str, list[dict]] = {"by `analyze`": [], "with the person's neutral face": []}
    for subject, group in groupby(sorted(samples, key=lambda each: str(each.subject)), lambda each: each.subject):
        rest, shown = files_of(list(group))
        neutral = seqfer.calibrate(rest, span=":")
        for lines, given in zip(rows.values(), (None, neutral), strict=True):
            lines += [reading(file, label, model=model, neutral=given) | {"subject": subject} for file, label in shown]
    for name, lines in rows.items():
        print_scores(f"{dataset.name}, {name}", pd.DataFrame(lines), tuning)
    trial = Trial(replace(dataset, samples=samples), "images", "clip", None, "subject", False, no_progress)
    print_scores(f"{dataset.name}, by forced choice", trial.score(model, "left out").predictions, tuning)


def files_of(samples: Sequence[Sample]) -> tuple[Path, list[tuple[Path, str]]]:
    """One person's file to calibrate on, which is not tested, and the others with their labels."""
    if samples[0].times:  # CK+ is read as photos: each apex, and a second resting face if there is one
        rests = [(sample.files[0], NEUTRAL) for sample in samples[1:2]]
        return samples[0].files[0], rests + [(sample.files[-1], sample.label) for sample in samples]
    rest = next(sample for sample in samples if sample.label == NEUTRAL)
    return rest.files[0], [(sample.files[0], sample.label) for sample in samples if sample is not rest]


def reading(file: Path, label: str, **options: object) -> dict:
    """The commonest expression of the largest face. No face is a wrong answer."""
    rows = main_face(seqfer.analyze(file, **options).timeline)
    if rows.empty:
        return {"label": label, "verdict": None, "confidence": 0.0, "frames": np.empty((0, 2))}
    verdict = rows["expression"].mode()[0]
    frames = np.column_stack([rows.filter(regex="^p_").max(axis=1), rows["expression"] == label])
    return {
        "label": label,
        "verdict": verdict,
        "confidence": rows["confidence"][rows["expression"] == verdict].mean(),
        "frames": frames,
    }


def main_face(timeline: pd.DataFrame) -> pd.DataFrame:
    sizes = timeline.query("status != 'picture'").groupby("face")["width"].sum()
    return timeline[timeline["face"] == sizes.idxmax()] if len(sizes) else timeline[:0]


def print_scores(name: str, table: pd.DataFrame, tuning: set[str] | None = None) -> None:
    right = table["verdict"] == table["label"]
    tuned = table["subject"].isin(tuning) if tuning else None
    parts = ["", ""] if tuned is None else [percent(right[tuned].mean()), percent(right[~tuned].mean())]
    balanced = right.groupby(table["label"]).mean().drop("contempt", errors="ignore").mean()
    of_frames = calibration_error(*np.vstack(table["frames"]).T) if "frames" in table else ""
    confidence = percent(table["confidence"].mean()), calibration_error(table["confidence"], right)
    print_row([name, percent(right.mean()), *parts, percent(balanced), *confidence, of_frames])


def print_photos(data: Path, ferplus: Dataset) -> None:
    tested = [sample for sample in ferplus.samples if sample.split == "test"]
    print_scores(
        f"FER+'s {len(tested):,} test faces", pd.DataFrame([reading(each.files[0], each.label) for each in tested])
    )
    tested = [sample for sample in read_genki(data / "genki").samples if sample.split == "test"]
    table = pd.DataFrame([reading(each.files[0], each.label) for each in tested])
    smiles, found = table["label"] == SMILE, table["verdict"] == SMILE
    right = (smiles == found) & table["verdict"].notna()
    print(f"\nGENKI's {len(table):,} test photos, happiness or not: {percent(right.mean())}")
    print("Its smiles:", table["verdict"][smiles].value_counts().to_dict())


def print_talk(data: Path) -> None:
    """On every frame of each clip's speaker, doubtful or not."""
    files = [file for file in sorted(data.glob("talk/*.mp4")) if file.stem != NOBODY_TALKS]
    speakers = [main_face(seqfer.analyze(file).timeline) for file in files]
    print_header("`talk`", "Negative frames, %", "Negative episodes a minute", "Episodes but smiles a minute")
    for name, rows in (
        ("The hybrid", speakers),
        ("A moving average", [moving_average(Video(file), seqfer.load_model()) for file in files]),
    ):
        negative = percent(pd.concat(rows)["expression"].isin(NEGATIVE).mean())
        print_row([name, negative, false_a_minute(rows, NEGATIVE), false_a_minute(rows, (*NEGATIVE, "surprise"))])
    rows = pd.concat(speakers)
    differs = rows.filter(regex="^p_").idxmax(axis=1) != "p_" + rows["expression"]
    print(
        f"\nOf {len(rows):,} frames, those whose largest probability is not their expression: {percent(differs.mean())}"
    )
    print(
        f"Values of p_happiness under 0.05 or over 0.95: {percent((~rows['p_happiness'].between(0.05, 0.95)).mean())}"
    )
    print("Shares:", rows["expression"].value_counts(normalize=True).round(3).to_dict())


def print_groups(data: Path) -> None:
    """FairFace has no labels of expression, so a difference between groups may be in the photos or in the model."""
    photos = pd.read_csv(data / "fairface/labels.csv")[2::3]
    photos["verdict"] = [reading(data / "fairface" / file, "")["verdict"] for file in photos["file"]]
    years = photos["age"].str.extract(r"(\d+)")[0].astype(int)
    photos["age"] = pd.cut(years, [0, 20, 40, 60, 200], right=False, labels=["0-19", "20-39", "40-59", "60 and over"])
    classes = seqfer.load_model().classes
    print_header("% of the faces found", *classes)
    for column in ("race", "gender", "age"):
        for group, verdicts in photos.dropna().groupby(column)["verdict"]:
            print_row([group, *(f"{100 * (verdicts == name).mean():.0f}" for name in classes)])


if __name__ == "__main__":
    main()
