"""Measures the part states: `python benchmarks/parts.py [posed] [flicker]`, by default all."""

import sys
from collections.abc import Iterable

import cv2
import numpy as np
import pandas as pd
from common import SAMPLE, data_folder, percent, print_header, print_row
from folds import main_face, unseen_subjects
from staged import is_complete, posed_video

from seqfer.features.parts import STATES
from seqfer.learning.datasets import ckplus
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
    for samples in unseen_subjects():
        shown = [pair for each in samples for pair in (("rest", each.files[0]), (each.label, each.files[-1]))]
        pictures = [Picture.from_array(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)) for _, file in shown]
        held = [picture for picture in pictures for _ in range(_HELD_FRAMES)]
        joined = main_face(Frame(number, number / _HELD_RATE, picture) for number, picture in enumerate(held))
        stills = pd.concat([main_face([Frame(0, 0.0, picture)]) for picture in pictures])
        for how, table in ("A subject's in one video", joined[_HELD_FRAMES // 2 :: _HELD_FRAMES]), ("Photos", stills):
            rows.append(table[PARTS].assign(label=[label for label, _ in shown], column=f"{how}, %"))
    groups = dict(list(pd.concat(rows).groupby("column")))
    print_header("CK+", "State", *groups)
    for label, part, state in EXPECTED:
        hits = [table[table["label"] == label][part] == state for table in groups.values()]
        print_row([label, f"{part} {state}", *(f"{percent(each.mean())} of {len(each)}" for each in hits)])


def flicker() -> None:
    """A flicker is a state that gives way within 0.2 s to the one before it."""
    footage = {"The sample": [Video(SAMPLE).__iter__]}
    footage["clips/"] = [Video(file).__iter__ for file in sorted(data_folder().glob("clips/*.*"))]
    complete = [sample for sample in ckplus.read(data_folder() / "ckplus").samples if is_complete(sample)]
    footage["CK+ with head motion and noise"] = [posed_video([sample], 0).frames for sample in complete[::3]]
    print_header("Footage", "Command", "Clear minutes", *(f"{part}: changes, flickers a minute" for part in PARTS))
    for name, videos in footage.items():
        for command, timeline_of in ("analyze", main_face), ("live", streamed):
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


def streamed(frames: Iterable[Frame]) -> pd.DataFrame:
    decoder = LiveDecoder()
    return pd.concat([*map(decoder.feed, frames), decoder.flush()])


if __name__ == "__main__":
    with one_thread_each():
        for name in sys.argv[1:] or ["posed", "flicker"]:
            {"posed": posed, "flicker": flicker}[name]()
