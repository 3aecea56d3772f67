"""The whole analysis on long footage of unseen people: python benchmarks/footage.py

The default model has seen every subject, so its recipe is trained three times, each without a third of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from changes import at_rate, redrawn
from common import SAMPLE, calibration_error, data_folder, percent, print_header, print_row, tuning_subjects
from frame_average import episodes_of, moving_average
from staged import Episode, Staged, held_smile, is_complete, posed_video, spoken_video

import seqfer
from seqfer.analysis import Analysis
from seqfer.features.neutral import NEUTRAL
from seqfer.learning.datasets.dataset import Dataset
from seqfer.learning.default.recipe import default_datasets
from seqfer.learning.registry import recipe_for
from seqfer.learning.training import train_on
from seqfer.support.progress import no_progress
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame
from seqfer.video.reader import Video

FOLDS = 3


def main() -> None:
    ckplus, ravdess, *photos = default_datasets(data_folder())
    tuning = set().union(*(tuning_subjects(subjects_of(each)) for each in (ckplus, ravdess)))
    records: dict[str, list[dict]] = defaultdict(list)
    steadiness = [same_under_changes(seqfer.load_model(), lambda: iter(Video(SAMPLE)))]
    for fold in range(FOLDS):
        unseen = {*subjects_of(ckplus)[fold::FOLDS], *subjects_of(ravdess)[fold::FOLDS]}
        known = [
            replace(each, samples=[s for s in each.samples if s.subject not in unseen]) for each in (ckplus, ravdess)
        ]
        model = train_on([*known, *photos], recipe_for(), no_progress)
        posed = []
        for seed, subject in enumerate(sorted(unseen)):
            if sequences := [each for each in ckplus.samples if each.subject == subject and is_complete(each)]:
                posed.append(posed_video(sequences, seed))
                records["posed"] += matches(posed[-1], analysed(model, posed[-1].frames()).episodes)
                records["averaged"] += matches(posed[-1], episodes_of(moving_average(posed[-1].frames(), model)))
                for smile in (each for each in sequences if each.label == "happiness"):
                    for kind, rests in ("held", False), ("after rest", True):
                        shown = analysed(model, held_smile(smile, rests)).timeline["expression"].iloc[-1]
                        records[kind].append({"subject": subject, "shown": shown})
            for rest in [each.files[0] for each in ckplus.samples if each.subject == subject][:1]:
                records["rest"].append({"subject": subject, **resting_face(model, rest)})
            clips = [each for each in ravdess.samples if each.subject == subject]
            if clips:
                result = analysed(model, spoken_video([each for each in clips if each.label == NEUTRAL]).frames())
                records["neutral"].append({"subject": subject, **neutral_counts(result)})
            for clip in clips:
                result = seqfer.analyze(clip.files[0], model=model)
                records["spoken"].append({"subject": subject, "label": clip.label, **clip_reading(result, clip.label)})
        steadiness += [same_under_changes(model, video.frames) for video in posed[:1]]

    print_header("Test", "All", "Tuning", "Others")
    for name, (kind, figure) in FIGURES.items():
        table = pd.DataFrame(records[kind])
        tuned = table["subject"].isin(tuning)
        print_row([name, *(figure(part) for part in (table, table[tuned], table[~tuned]))])
    print_header("The same expression, % of times", "The sample", "Staged videos")
    for change in steadiness[0]:
        staged = np.concatenate([each[change] for each in steadiness[1:]])
        print_row([change, percent(steadiness[0][change].mean()), percent(staged.mean())])


def subjects_of(dataset: Dataset) -> list[str]:
    return sorted({str(sample.subject) for sample in dataset.samples})


def analysed(model: seqfer.Model, frames: Iterable[Frame]) -> seqfer.Result:
    analysis = Analysis(model=model)
    for frame in frames:
        analysis.feed(frame)
    return analysis.finish()


def matches(video: Staged, episodes: pd.DataFrame) -> Iterator[dict]:
    """A row for each true episode, found or not, and one for each false one."""
    found = [Episode(row.expression, row.start, row.end) for row in episodes.itertuples()]
    common = {"subject": video.subject, "minutes": (video.episodes[-1].end + 1) / 60}
    for true in video.episodes:
        match = next(
            (each for each in found if each.expression == true.expression and overlap(each, true) >= 0.5), None
        )
        yield common | {
            "hit": bool(match),
            "false": False,
            "start_error": abs(match.start - true.start) if match else np.nan,
        }
        found = [each for each in found if each is not match]
    yield from (common | {"hit": False, "false": True, "start_error": np.nan} for _ in found)


def overlap(first: Episode, second: Episode) -> float:
    """Intersection over union."""
    (earliest, later_start), (earlier_end, latest) = (
        sorted((first.start, second.start)),
        sorted((first.end, second.end)),
    )
    return (earlier_end - later_start) / (latest - earliest)


def neutral_counts(result: seqfer.Result) -> dict:
    timeline = result.timeline.dropna(subset="expression")
    neutral = (timeline["expression"] == NEUTRAL).sum()
    return {
        "frames": len(timeline),
        "neutral": neutral,
        "episodes": len(result.episodes),
        "seconds": timeline["time"].max(),
    }


def clip_reading(result: seqfer.Result, label: str) -> dict:
    timeline = result.timeline.dropna(subset="expression")
    right = timeline["expression"] == label
    commonest = timeline["expression"] == timeline["expression"].mode()[0]
    return {
        "found": right.any(),
        "right": right[commonest].iloc[0],
        "confidence": timeline["confidence"][commonest].mean(),
    }


def resting_face(model: seqfer.Model, photo: Path) -> dict:
    result = seqfer.analyze(photo, model=model, keep_landmarks=True)
    points = result.landmarks[1].points[0]
    droop = (points[[48, 54], 1].mean() - points[[62, 66], 1].mean()) / (points[45, 0] - points[36, 0])
    return {"neutral": result.timeline["expression"][0] == NEUTRAL, "droop": droop}


FIGURES: dict[str, tuple[str, Callable[[pd.DataFrame], str]]] = {
    **{
        f"Staged CK+ episodes, {name}: {figure}": (kind, function)
        for name, kind in (("the hybrid", "posed"), ("a moving average", "averaged"))
        for figure, function in {
            "F1": lambda t: f"{2 * t.hit.sum() / (len(t) + t.hit.sum()):.2f}",
            "median start error, s": lambda t: f"{t.start_error.median():.2f}",
            "false a minute": lambda t: f"{t['false'].sum() / t.groupby('subject').minutes.first().sum():.1f}",
        }.items()
    },
    "Smiles held at a third of their width": ("held", lambda t: str(t.shown.value_counts().to_dict())),
    "The same, after rest": ("after rest", lambda t: str(t.shown.value_counts().to_dict())),
    "CK+ resting faces read as neutral, %": ("rest", lambda t: percent(t.neutral.mean())),
    "The quarter of them with the most downturned mouths": (
        "rest",
        lambda t: percent(t.neutral[t.droop >= t.droop.quantile(0.75)].mean()),
    ),
    "Neutral speech, frames neutral, %": ("neutral", lambda t: percent(t.neutral.sum() / t.frames.sum())),
    "Neutral speech, false episodes a minute": ("neutral", lambda t: f"{60 * t.episodes.sum() / t.seconds.sum():.1f}"),
    "Smiling speech found, %": ("spoken", lambda t: percent(t.found[t.label == "happiness"].mean())),
    "RAVDESS clips whose commonest expression is right, %": ("spoken", lambda t: percent(t.right.mean())),
    "The calibration error of that": ("spoken", lambda t: calibration_error(t.confidence, t.right)),
}


def same_under_changes(model: seqfer.Model, frames: Callable[[], Iterator[Frame]]) -> dict[str, np.ndarray]:
    """For each change to a video, whether the expression stays the same at each of its frames' times."""
    original = analysed(model, frames()).timeline
    changes = {
        **{f"{rate} frames a second": at_rate(frames(), rate) for rate in (15, 30, 60)},
        "mirrored": redrawn(frames(), lambda pixels: cv2.flip(pixels, 1)),
        "half size": redrawn(frames(), lambda pixels: cv2.resize(pixels, None, None, 0.5, 0.5, cv2.INTER_AREA)),
    }
    same = {}
    for name, changed in changes.items():
        both = pd.merge_asof(original, analysed(model, changed).timeline, on="time", direction="nearest")
        same[name] = (both["expression_x"] == both["expression_y"]).to_numpy()
    return same


if __name__ == "__main__":
    with one_thread_each():
        main()
