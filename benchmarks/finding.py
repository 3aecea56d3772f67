"""Measures the search: `python benchmarks/finding.py [calls] [sizes] [portraits] [letters]`, by default all."""

import sys
from collections import Counter, defaultdict

import cv2
import numpy as np
import staged_calls
from common import SAMPLE, percent, print_header, print_row
from tracking import framed, photos, read, rows, tracked

from seqfer.face.pose import Poses
from seqfer.face.tracker import track_one_face
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Picture
from seqfer.video.reader import Video

_RATE, _LAYOUT_FRAMES = 10, 13


def calls() -> None:
    """The same people go through every layout. Each counts if they have a row within a second of the change."""
    webcams, rng = staged_calls.webcams(test=True), np.random.default_rng(0)
    print_header("Picture", "Layout", "Faces", "Found within 1 s", "False faces")
    for width, height in (1280, 720), (1920, 1080):
        layouts = [("Inset", staged_calls.inset(width, height, 0)[:1]), ("Inset", staged_calls.inset(width, height, 3))]
        layouts += [
            ("Galleries of 4 to 49", staged_calls.gallery(count, width, height)) for count in (25, 4, 49, 9, 36, 16)
        ]
        layouts.insert(4, ("Speaker view", staged_calls.speaker_view(width, height)))
        counts: dict[str, Counter] = defaultdict(Counter)
        for speaker in range(2):
            people = [webcams[speaker], *(webcams[index] for index in 2 + rng.permutation(len(webcams) - 2))]
            seated = [(_LAYOUT_FRAMES / _RATE, list(zip(people, seats, strict=False))) for _, seats in layouts]
            found, false = defaultdict(set), defaultdict(set)
            for face, piece in tracked(staged_calls.call(seated, width, height, _RATE)):
                layout, frame = divmod(piece.frames[0], _LAYOUT_FRAMES)
                centre = piece.points[0, :, :2].mean(axis=0)
                if not (seats := [seat for seat in layouts[layout][1] if seat.holds(*centre)]):
                    false[layout].add(face)
                elif frame <= _RATE:
                    found[layout].add(seats[-1])
            for index, (name, seats) in enumerate(layouts):
                counts[name].update(faces=len(seats), found=len(found[index]), false=len(false[index]))
        for name, count in counts.items():
            print_row([f"{height}p", name, count["faces"], count["found"], count["false"]])


def sizes() -> None:
    """Near-frontal faces of AFLW2000 appear, one at a time, at a random place and moment in a 1080p picture."""
    faces = [(read(file), Poses.of(track)) for file in photos()[::8] if (track := track_one_face(Video(file)))]
    faces = [(pixels, pose.boxes[0, 2]) for pixels, pose in faces if np.abs(pose.angles).max() < 25]
    room = cv2.resize(next(iter(Video(SAMPLE))).picture.whole(640, 360)[:, :260], (1920, 1080))
    empty, rng = Picture.from_array(room), np.random.default_rng(0)
    print_header("Face width in 1080p", "Faces", "Found", "Median delay, s", "Longest delay, s")
    for width in 40, 60, 100, 150, 300:
        delays = []
        for pixels, own_width in faces:
            face = cv2.resize(pixels, None, fx=width / own_width, fy=width / own_width, interpolation=cv2.INTER_AREA)
            scene, before = room.copy(), rng.integers(1, 84)
            y, x = rng.integers(np.subtract(room.shape[:2], face.shape[:2]).clip(1))
            scene[y : y + len(face), x : x + len(face)] = face[:1080, :1920]
            if seen := rows(framed([empty] * before + [Picture.from_array(scene)] * 150, 30)):
                delays.append((seen[0][1] - before) / 30)
        print_row([width, len(faces), len(delays), f"{np.median(delays):.2f}", f"{max(delays):.2f}"])


def portraits() -> None:
    """FairFace's test rows: as they are, cropped tighter to 100 pixels, and tiled 5x5 at 720p."""
    table = staged_calls.fairface(test=True)
    pictures = [read(file) for file in table.file]
    table["found"] = [bool(_faces(picture)) for picture in pictures]
    tight = [
        bool(_faces(cv2.resize(picture[24:216, 16:208], (100, 100), interpolation=cv2.INTER_AREA)))
        for picture in pictures
    ]
    tracks = [track_one_face(Video(file)) for file in table.file[:400]]
    frontal = [pictures[n] for n, track in enumerate(tracks) if track and np.abs(Poses.of(track).angles).max() < 30]
    print_header("FairFace", "Photos", "Found, %")
    print_row(["All", len(table), percent(table.found.mean())])
    print_row(["Cropped to 100 pixels", len(table), percent(np.mean(tight))])
    for name, chosen in ("Tiled 5x5", pictures), ("Tiled 5x5, within 30 degrees of frontal", frontal):
        print_row([name, 250, percent(sum(_found_in_tiles(chosen[n : n + 25]) for n in range(0, 250, 25)) / 250)])
    for column in "race", "gender", "age":
        for group, found in table.groupby(column).found:
            print_row([f"{column}: {group}", len(found), percent(found.mean())])


def letters() -> None:
    """The settings were chosen on other cards."""
    cards = [staged_calls.title_card(seed) for seed in range(2000, 2400)]
    print_header("Title cards with stretched letters", "Faces")
    print_row([len(cards), sum(len(_faces(card)) for card in cards)])


def _found_in_tiles(pictures: list[np.ndarray]) -> int:
    tiles = [cv2.resize(picture, (140, 140), interpolation=cv2.INTER_AREA) for picture in pictures]
    still = np.pad(np.vstack([np.hstack(tiles[row::5]) for row in range(5)]), [(10, 10), (290, 290), (0, 0)])
    return len({tuple((centre - (290, 10)) // 140) for centre in _faces(still)})


def _faces(pixels: np.ndarray) -> list[np.ndarray]:
    """The centre of each."""
    return [piece.points[0, :, :2].mean(axis=0) for _, piece in tracked(framed([Picture.from_array(pixels)], 1))]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, sizes, portraits, letters)}
    with one_thread_each():
        for name in sys.argv[1:] or parts:
            parts[name]()
