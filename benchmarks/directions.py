"""Head direction with mesh-svm, and with the built-in `head` column: python benchmarks/directions.py"""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder, percent, print_header, print_row

import seqfer
from seqfer.measures.head import DIRECTIONS

TRAINING_PHOTOS, DRAWS = 30, 5


def sorted_photos() -> pd.DataFrame:
    """AFLW2000's photos that clearly face one way."""
    photos = pd.read_csv(data_folder() / "aflw2000" / "pose.csv", names=["file", "pitch", "yaw", "roll"], header=0)
    yaw, pitch, ahead = photos["yaw"], photos["pitch"], photos["yaw"].abs() <= 15
    rules = [ahead & pitch.between(-12, 2), ahead & (pitch > 10), ahead & (pitch < -20)]
    photos["direction"] = np.select([*rules, yaw.between(25, 60), yaw.between(-60, -25)], DIRECTIONS, "")
    return photos[photos["direction"] != ""]


def into_folders(photos: pd.DataFrame, root: Path) -> Path:
    for photo in photos.itertuples():
        (folder := root / f"{DIRECTIONS.index(photo.direction)}.{photo.direction}").mkdir(parents=True, exist_ok=True)
        shutil.copy(data_folder() / "aflw2000" / photo.file, folder)
    return root


def main() -> None:
    photos = sorted_photos()
    print(dict(Counter(photos["direction"])))
    built_in = {}
    for file in photos["file"]:
        timeline = seqfer.analyze(data_folder() / "aflw2000" / file).timeline
        built_in[Path(file).name] = timeline.sort_values("width", ascending=False)["head"].iloc[0]
    print_header("Draw", "Photos", "With a face found", "`mesh-svm`, %", "`head`, %")
    for draw in range(DRAWS):
        training = photos.groupby("direction").sample(TRAINING_PHOTOS, random_state=draw)
        rest = photos.drop(training.index)
        with tempfile.TemporaryDirectory() as scratch:
            model = seqfer.train(into_folders(training, Path(scratch, "training")), method="mesh-svm")
            scores = seqfer.evaluate(into_folders(rest, Path(scratch, "rest")), model=model)
        heads = [built_in[Path(file).name] for file in scores.predictions["file"]]
        right = (scores.predictions["label"] == heads).mean()
        print_row([draw, len(rest), scores.samples, percent(scores.accuracy), percent(right)])


if __name__ == "__main__":
    main()
