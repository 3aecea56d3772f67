"""Long footage staged from the data sets' short clips, with its true episodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from seqfer.learning.datasets.ckplus import read_landmarks
from seqfer.learning.datasets.dataset import FRAMES_PER_SECOND, Sample
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

_REST_FRAMES, _HOLD_FRAMES = 60, 45
_BEGUN = 0.1  # an episode starts once CK+'s own landmarks have gone this share of the way to the apex


class Episode(NamedTuple):
    expression: str
    start: float
    end: float


@dataclass(frozen=True)
class Staged:
    subject: str
    frames: Callable[[], Iterator[Frame]]
    episodes: list[Episode]


def is_complete(sample: Sample) -> bool:
    return len(sample.times) > 2


def posed_video(samples: Sequence[Sample], seed: int) -> Staged:
    """One subject's CK+ sequences as rest, onset, hold and reversed onset, with head motion and noise."""
    files: list[Path] = []
    episodes = []
    for sample in samples:
        rise = list(sample.files)
        files += rise[:1] * (_REST_FRAMES // 2)
        begins = len(files) + _first_movement(sample)
        files += rise + rise[-1:] * _HOLD_FRAMES + rise[::-1]
        ends = len(files) - 1 - _first_movement(sample)
        files += rise[:1] * (_REST_FRAMES // 2)
        episodes.append(Episode(sample.label, begins / FRAMES_PER_SECOND, ends / FRAMES_PER_SECOND))

    def frames() -> Iterator[Frame]:
        rng = np.random.default_rng(seed)
        phases, noise = rng.uniform(0, 2 * np.pi, 4), rng.normal(0, 3, (980, 640)).astype(np.int16)
        pictures = {file: cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in set(files)}
        for number, file in enumerate(files):
            time = number / FRAMES_PER_SECOND
            turn, zoom, x, y = np.sin(phases + time * np.array([1.1, 0.7, 1.3, 0.9]))
            motion = cv2.getRotationMatrix2D((320, 240), 6 * turn, 0.9 + 0.07 * zoom)
            motion[:, 2] += 25 * x, 12 * y
            moved = cv2.warpAffine(pictures[file], motion, (640, 480), borderMode=cv2.BORDER_REPLICATE)
            noisy = cv2.add(moved, noise[rng.integers(500) :][:480], dtype=cv2.CV_8U)
            yield Frame(number, time, Picture.from_array(noisy))

    return Staged(str(samples[0].subject), frames, episodes)


def held_smile(sample: Sample, after_rest: bool) -> Iterator[Frame]:
    """The frame at which the mouth has gained a third of the smile's width, held for three seconds."""
    widths = np.ptp(true_landmarks(sample)[:, [48, 54], 0], axis=1)
    third = int(np.abs((widths - widths[0]) / (widths[-1] - widths[0]) - 1 / 3).argmin())
    before = [sample.files[0]] * _REST_FRAMES + list(sample.files[:third]) if after_rest else []
    files = before + [sample.files[third]] * round(3 * FRAMES_PER_SECOND)
    pictures = {file: Picture.from_array(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)) for file in set(files)}
    return (Frame(number, number / FRAMES_PER_SECOND, pictures[file]) for number, file in enumerate(files))


def spoken_video(samples: Sequence[Sample]) -> Staged:
    """One actor's RAVDESS clips, end to end."""

    def frames() -> Iterator[Frame]:
        start = time = 0.0
        for number, frame in enumerate(chain.from_iterable(Video(sample.files[0]) for sample in samples)):
            if number and frame.number == 0:
                start = time + 1 / 3
            time = start + frame.time
            yield Frame(number, time, frame.picture)

    return Staged(str(samples[0].subject), frames, [])


def true_landmarks(sample: Sample) -> np.ndarray:
    """(frames, 68, 2) from CK+'s own files."""
    folder = sample.files[0].parents[3] / "Landmarks" / Path(*sample.files[0].parts[-3:-1])
    return np.array([read_landmarks(folder / f"{file.stem}_landmarks.txt") for file in sample.files])


def _first_movement(sample: Sample) -> int:
    points = true_landmarks(sample)[:, 17:]
    points = (points - points.mean(axis=1, keepdims=True)).reshape(len(points), -1)
    whole_way = points[-1] - points[0]
    return int(np.argmax((points - points[0]) @ whole_way / (whole_way @ whole_way) >= _BEGUN))
