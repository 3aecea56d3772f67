"""Video calls and title cards, staged from the data sets."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from common import data_folder

from seqfer.face.pose import Poses
from seqfer.face.tracker import track_one_face
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

_MOST_TURN = 30  # degrees: people in a call face their screens
_FRAMES_KEPT = 30
_WORDS = "Google OOO GOOD MOOD 2008 Book LOOK Zoom food Welcome CO2 Q&A THE END Episode 909 video DOOR e.g. @ 6:00"


class Webcam(NamedTuple):
    pictures: list[np.ndarray]
    rate: float
    centre: np.ndarray
    """Of the face in the first picture."""
    face_width: float


class Seat(NamedTuple):
    """Where a webcam is shown, and how wide its face is there."""

    x: int
    y: int
    width: int
    height: int
    face_width: float

    def holds(self, x: float, y: float) -> bool:
        return max(abs(x - self.x - self.width / 2), abs(y - self.y - self.height / 2)) < 0.7 * self.face_width


def fairface(test: bool) -> pd.DataFrame:
    """Every third row is kept for tests."""
    table = pd.read_csv(data_folder() / "fairface" / "labels.csv")
    table["file"] = [data_folder() / "fairface" / file for file in table.file]
    return table[(table.index % 3 == 2) == test]


def webcams(test: bool) -> list[Webcam]:
    """Different people: the speakers of `talk` and GRID, RAVDESS's actors, and photos from FairFace."""
    data = data_folder()
    speakers = [file for file in sorted(data.glob("talk/*.mp4")) if file.stem not in ("UlTJmndbGHM", "128059", "31474")]
    actors = [sorted(actor.glob("*.mp4"))[2 + 30 * test] for actor in sorted(data.glob("ravdess/Actor_*"))]
    files = [*speakers, *sorted(data.glob("grid/others/*.mp4")), *(actors[16:] if test else actors[:16])]
    return [*filter(None, map(_webcam, [*files, *fairface(test).file[:70]]))]


def _webcam(file: Path) -> Webcam | None:
    frames = list(Video(file))[-_FRAMES_KEPT:]
    if not (track := track_one_face([frames[0]])) or np.abs((poses := Poses.of(track)).angles).max() > _MOST_TURN:
        return None
    box, first = poses.boxes[0], frames[0].picture
    scale = min(1, 200 / box[2], 640 / first.width if box[2] > 120 else 1)
    pictures = [frame.picture.whole(round(first.width * scale), round(first.height * scale)) for frame in frames]
    rate = (len(frames) - 1) / (frames[-1].time - frames[0].time) if len(frames) > 1 else 1
    return Webcam(pictures, rate, (box[:2] + box[2:] / 2) * scale, box[2] * scale)


def gallery(count: int, width: int, height: int) -> list[Seat]:
    """In a square grid. At 720p, 25 people have faces 45 pixels wide."""
    across = round(count**0.5)
    wide, high = width // across, height // across
    return [Seat(wide * (n % across), high * (n // across), wide, high, high * 0.3125) for n in range(count)]


def speaker_view(width: int, height: int) -> list[Seat]:
    """One large face below six thumbnails with faces of 46 pixels."""
    thumbnails = [Seat(width // 2 + 200 * n, 0, 200, 120, 46) for n in range(-3, 3)]
    return [Seat(0, 120, width, height - 120, height * 0.3), *thumbnails]


def inset(width: int, height: int, corner: int) -> list[Seat]:
    x, y = (width - 220) * (corner % 2) + 10, (height - 140) * (corner // 2 % 2) + 10
    return [Seat(0, 0, width, height, height * 0.3), Seat(x, y, 200, 120, 46)]


def call(
    layouts: Sequence[tuple[float, Sequence[tuple[Webcam, Seat]]]], width: int, height: int, rate: float
) -> Iterator[Frame]:
    """Each layout for its seconds. Every head sways, so that a photo moves too."""
    number = 0
    for seconds, seated in layouts:
        shown = [[_scaled(webcam, seat, picture) for picture in webcam.pictures] for webcam, seat in seated]
        for _ in range(round(seconds * rate)):
            time, scene = number / rate, np.full((height, width, 3), 26, np.uint8)
            for index, ((webcam, seat), pictures) in enumerate(zip(seated, shown, strict=True)):
                there_and_back = [*pictures, *pictures[-2:0:-1]]
                sway = 0.05 * seat.face_width * np.sin(time * np.array([1.3, 0.8]) + index)
                size = seat.width - 4, seat.height - 4
                shift = np.divide(size, 2) - webcam.centre * seat.face_width / webcam.face_width + sway
                picture = there_and_back[int(time * webcam.rate) % len(there_and_back)]
                wall = np.random.default_rng(index).uniform([60, 60, 60], 220).tolist()
                tile = cv2.warpAffine(picture, np.column_stack([np.eye(2), shift]), size, borderValue=wall)
                scene[seat.y + 2 :, seat.x + 2 :][: size[1], : size[0]] = tile
            yield Frame(number, time, Picture.from_array(scene))
            number += 1


def _scaled(webcam: Webcam, seat: Seat, picture: np.ndarray) -> np.ndarray:
    scale = seat.face_width / webcam.face_width
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def title_card(seed: int) -> np.ndarray:
    """(360, 640, 3): a few words, stretched."""
    rng = np.random.default_rng(seed)
    paper, ink = rng.permutation([rng.integers(0, 110, 3), rng.integers(130, 256, 3)]).tolist()
    width, height = rng.integers(120, 640), rng.integers(50, 200)
    card = np.full((height, width, 3), paper, np.uint8)
    for y in range(rng.integers(15, 45), height + 10, rng.integers(28, 60)):
        words = " ".join(rng.choice(_WORDS.split(), 5))
        font, scale, weight = int(rng.integers(5)), rng.uniform(0.7, 1.6), int(rng.integers(1, 5))
        cv2.putText(card, words, (int(rng.integers(-10, 40)), y), font, scale, ink, weight, cv2.LINE_AA)
    return cv2.resize(card, (640, 360))
