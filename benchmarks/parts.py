"""Measures the part states: `python benchmarks/parts.py [posed] [flicker] [blinks] [turns]`, by default all."""

import sys
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import pandas as pd
from common import SAMPLE, data_folder, percent, print_header, print_row, tuning_subjects
from staged import is_complete, posed_video, spoken_video

import seqfer
from seqfer.analysis import Analysis
from seqfer.face.geometry import fit_head, mean_face
from seqfer.features.parts import STATES, momentary_states
from seqfer.learning.datasets import ckplus, ferplus, ravdess
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.live.decoder import LiveDecoder
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

PARTS, AT_REST = list(STATES), [states[0] for states in STATES.values()]
EXPECTED = [
    ("surprise", "brows", "raised"),
    ("surprise", "eyes", "wide"),
    ("surprise", "mouth", "open"),
    ("anger", "brows", "furrowed"),
    ("disgust", "brows", "furrowed"),
    ("disgust", "eyes", "narrowed"),
    ("happiness", "mouth", "corners_up"),
    ("sadness", "brows", "flat"),
    ("sadness", "mouth", "corners_down"),
    *(("rest", part, state) for part, state in zip(PARTS, AT_REST, strict=True)),
]
_HELD_FRAMES, _HELD_RATE = 6, 6


def posed() -> None:
    """CK+'s first and last frames, held for a second each. Nothing tells the analysis which are neutral."""
    rows = []
    for group, samples in by_subject(ckplus.read(data_folder() / "ckplus")):
        shown = [pair for each in samples for pair in (("rest", each.files[0]), (each.label, each.files[-1]))]
        pictures = [Picture.from_array(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)) for _, file in shown]
        held = [picture for picture in pictures for _ in range(_HELD_FRAMES)]
        joined = analysed(Frame(number, number / _HELD_RATE, picture) for number, picture in enumerate(held)).timeline
        middles = joined.drop_duplicates("frame")[_HELD_FRAMES // 2 :: _HELD_FRAMES]
        stills = pd.concat([analysed([Frame(0, 0.0, picture)]).timeline[:1] for picture in pictures])
        for how, table in ("all of a subject's in one video", middles), ("each as a still", stills):
            rows.append(table[PARTS].assign(label=[label for label, _ in shown], column=f"{group}: {how}, %"))
    groups = dict(list(pd.concat(rows).groupby("column")))
    print_header("CK+", "State", *groups)
    for label, part, state in EXPECTED:
        hits = [table[table["label"] == label][part] == state for table in groups.values()]
        print_row([label, f"{part} {state}", *(f"{percent(each.mean())} of {len(each)}" for each in hits)])


def flicker() -> None:
    """A flicker is a state that gives way within 0.2 s to the one before it."""
    footage = {"The sample": [Video(SAMPLE).__iter__]}
    footage["clips/"] = [Video(file).__iter__ for file in sorted(data_folder().glob("clips/*.*"))]
    for group, samples in by_subject(ckplus.read(data_folder() / "ckplus")):
        if complete := [sample for sample in samples if is_complete(sample)]:
            footage.setdefault(f"CK+ with head motion and noise, {group}", []).append(
                posed_video(complete[:1], 0).frames
            )
    print_header("Footage", "Command", "Clear minutes", *(f"{part}: changes, flickers a minute" for part in PARTS))
    for name, videos in footage.items():
        for command, timeline_of in ("analyze", lambda frames: analysed(frames).timeline), ("live", streamed):
            faces = [rows for frames in videos for _, rows in timeline_of(frames()).groupby("face")]
            minutes = sum(rows["time"].diff()[rows["status"] == "ok"].clip(upper=0.5).sum() for rows in faces) / 60
            rates = [sum(changes(rows, part) for rows in faces) / minutes for part in PARTS]
            print_row([name, command, f"{minutes:.1f}", *(f"{every:.1f}, {brief:.1f}" for every, brief in rates)])


def changes(rows: pd.DataFrame, part: str) -> np.ndarray:
    """How many in all, and how many flickers."""
    known = rows.dropna(subset=part)
    starts = known[known[part] != known[part].shift()]
    brief = (starts["time"].diff() < 0.2) & (starts[part] == starts[part].shift(2))
    return np.array([max(len(starts) - 1, 0), brief.sum()])


def blinks() -> None:
    """A blink is a frame, of three a second, in which the lids are under 70% as far apart as in both neighbours."""
    upper, lower, rows = [37, 38, 43, 44], [41, 40, 47, 46], []
    for group, samples in by_subject(ravdess.read(data_folder() / "ravdess")):
        result = analysed(spoken_video([each for each in samples if each.label in ("neutral", "calm")]).frames())
        for face, marks in result.landmarks.items():
            heights = marks.displacements[:, :, 1] + mean_face()[:, 1]
            opening = pd.Series((heights[:, lower] - heights[:, upper]).mean(axis=1))
            narrowed = pd.Series((result.timeline.query(f"face == {face}")["eyes"] == "narrowed").to_numpy())
            blink = (opening < 0.7 * opening.shift()) & (opening < 0.7 * opening.shift(-1))
            rows.append(
                pd.DataFrame({"group": group, "narrowed": narrowed, "before": narrowed.shift(fill_value=False)})[blink]
            )
    print_header("RAVDESS, neutral and calm clips", "Blinks", "Narrowed already", "Newly narrowed")
    for group, table in pd.concat(rows).groupby("group"):
        print_row([group, len(table), table["before"].sum(), (table["narrowed"] & ~table["before"]).sum()])


def turns() -> None:
    """Stills, so against the population's neutral face. AFLW2000's faces are not all at rest."""
    faces = ferplus.read(data_folder() / "ferplus").samples
    neutral = [each for each in faces if each.label == "neutral" and not each.unclear]
    sets = {f"FER+ {split}, neutral": [s for s in neutral if s.split == split] for split in ("validation", "test")}
    sets["AFLW2000"] = [Sample("any", (file,)) for file in sorted(data_folder().glob("aflw2000/*.jpg"))]
    print_header("Faces", "Degrees", "Count", *(f"{part} at rest, %" for part in PARTS))
    for name, samples in sets.items():
        clips = track_dataset(Dataset(name, samples=samples)).clips
        points = np.array([track.points[0] for _, track in clips])
        resting, (yaw, pitch, _) = pd.DataFrame(momentary_states(points) == 0), fit_head(points).angles().T
        for angle, values, edges in ("yaw", abs(yaw), [0, 15, 30, 50]), ("pitch", pitch, [-40, -17, 7, 40]):
            for span, table in resting.groupby(pd.cut(values, edges), observed=True):
                print_row([name, f"{angle} {span.left} to {span.right}", len(table), *map(percent, table.mean())])


def by_subject(dataset: Dataset) -> Iterator[tuple[str, list[Sample]]]:
    subjects = sorted({str(sample.subject) for sample in dataset.samples})
    tuning = tuning_subjects(subjects)
    for subject in subjects:
        yield "tuning" if subject in tuning else "others", [each for each in dataset.samples if each.subject == subject]


def analysed(frames: Iterable[Frame]) -> seqfer.Result:
    analysis = Analysis(keep_landmarks=True)
    for frame in frames:
        analysis.feed(frame)
    return analysis.finish()


def streamed(frames: Iterable[Frame]) -> pd.DataFrame:
    decoder = LiveDecoder()
    return pd.concat([*map(decoder.feed, frames), decoder.flush()])


if __name__ == "__main__":
    with one_thread_each():
        for name in sys.argv[1:] or ["posed", "flicker", "blinks", "turns"]:
            {"posed": posed, "flicker": flicker, "blinks": blinks, "turns": turns}[name]()
