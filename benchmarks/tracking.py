"""Measures the tracker: `python benchmarks/tracking.py [flow] [angles] [identity]`, by default all."""

import sys
import time
from collections import Counter, defaultdict
from itertools import pairwise

import cv2
import numpy as np
import pandas as pd
from common import SAMPLE, data_folder, percent, print_header, print_row, tuning_subjects
from staged import is_complete, spoken_video, true_landmarks

from seqfer.face.follower import KEYFRAME_SECONDS
from seqfer.face.geometry import fit_head
from seqfer.face.pose import Poses
from seqfer.face.tracker import Tracker, track_one_face
from seqfer.learning.datasets import ckplus, ravdess
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video
from seqfer.video.stills import Stills


def flow() -> None:
    """Jitter is the points' second difference in time, with head motion removed. Both are in % of the eye distance."""
    complete = [sample for sample in ckplus.read(data_folder() / "ckplus").samples if is_complete(sample)]
    footage = {
        "sample": [Video(SAMPLE)],
        "clips/sign-*": [Video(file) for file in sorted(data_folder().glob("clips/sign-*.mkv"))],
        "CK+ complete": [Stills(sample.files, sample.times) for sample in complete],
    }
    track_one_face(Video(photos()[0]))  # loads the models
    print_header("Footage", "LK", "Jitter", "Frames a CPU second", "Displacement error", "On the mouth")
    for name, clips in footage.items():
        for mode, keyframe_seconds in ("on", KEYFRAME_SECONDS), ("off", 0):
            tracks, seconds = [], 0.0
            for clip in clips:
                frames, start = list(clip), time.process_time()
                tracks.append(track_one_face(frames, Tracker(one_face=True, keyframe_seconds=keyframe_seconds)))
                seconds += time.process_time() - start
            shapes = [fit_head(track.points).remove_from(track.points)[..., :2] for track in tracks]
            jitter = np.linalg.norm(np.concatenate([np.diff(shape, 2, axis=0) for shape in shapes]), axis=2).mean()
            errors = ["", ""]
            if name.startswith("CK+"):
                error = np.concatenate([*map(displacement_errors, tracks, complete)])
                errors = [f"{100 * error[:, first:].mean():.2f}" for first in (17, 48)]
            print_row([name, mode, f"{100 * jitter:.2f}", round(sum(map(len, shapes)) / seconds), *errors])


def displacement_errors(track, sample) -> np.ndarray:
    truth = true_landmarks(sample)[track.frames]
    misses = track.points[:, :, :2] - truth
    return np.linalg.norm(misses[1:] - misses[0], axis=2) / np.linalg.norm(truth[0, 36] - truth[0, 45])


def angles() -> None:
    table = pd.read_csv(data_folder() / "aflw2000" / "pose.csv", index_col=0).query("abs(yaw_deg) <= 45")
    truth, errors = table[["yaw_deg", "pitch_deg", "roll_deg"]], []
    for file in photos():
        if file.name in table.index and (track := track_one_face(Video(file))):
            errors.append(Poses.of(track).angles[0] - truth.loc[file.name].to_numpy())
    errors = np.abs(errors)
    print_header("AFLW2000 within 45 degrees of yaw", "Found", "Yaw", "Pitch", "Roll", "Mean error")
    print_row([len(table), len(errors), *errors.mean(axis=0).round(1), errors.mean().round(1)])


def identity() -> None:
    actors = by_subject(ravdess.read(data_folder() / "ravdess").samples)
    posers = [samples for samples in by_subject(ckplus.read(data_folder() / "ckplus").samples) if len(samples) > 1]
    counts = [Counter(face for face, _ in rows(spoken_video(clips[::4]).frames())) for clips in actors]
    print_header("Actors, 15 clips each joined", "With one id", "Frames with the main id, %")
    main = sum(max(each.values()) for each in counts) / sum(each.total() for each in counts)
    print_row([len(counts), sum(len(each) == 1 for each in counts), percent(main)])

    print_header("Cuts from A to B to A", "Pairs", "B has A's id", "A has its id again")
    spoken = [[[frame.picture for frame in Video(clip.files[0])] for clip in clips[5::30]] for clips in actors]
    posed = [
        [[Picture.from_array(read(file)) for file in (s.files[0], s.files[-1])] for s in own[:2]] for own in posers
    ]
    held = [[clips[0][:1] * 15, clips[1][1:] * 15] for clips in posed]
    pairs = [(first, second) for first in spoken for second in spoken[::3] if first is not second]
    walled = [[[on_a_wall(picture) for picture in clip[::2]] for clip in clips] for clips in spoken]
    greyed = [[[Picture.from_array(each.planes[0]) for each in clip] for clip in clips] for clips in walled]
    stagings = [
        ("RAVDESS, face only", pairs, 3),
        ("RAVDESS, before a plain wall", [(a, b) for a in walled for b in walled[::3] if a is not b], 3),
        ("The same in grey", [(a, b) for a in greyed for b in greyed[::3] if a is not b], 3),
        ("CK+, neutral to apex", [*pairwise(held)], 30),
    ]
    for name, people, rate in stagings:
        inherited = returned = 0
        for first, second in people:
            seen = rows(framed(first[0] + second[0] + first[1], rate))
            shots = np.cumsum([0, len(first[0]), len(second[0]), len(first[1])])
            a, b, again = ({face for face, number in seen if start <= number < end} for start, end in pairwise(shots))
            inherited, returned = inherited + bool(a & b), returned + bool(a & again)
        print_row([name, len(people), inherited, returned])

    kept = 0
    heads = [cv2.resize(read(own[0].files[0])[20:420, 170:490], (128, 160)) for own in posers[:21]]
    for behind, in_front in pairwise(heads):
        scenes = [np.full((240, 640, 3), 90, np.uint8) for _ in range(80)]
        for number, scene in enumerate(scenes):
            scene[30:190, 96 + 4 * number :][:, :128], scene[45:205, 416 - 4 * number :][:, :128] = behind, in_front
        pieces = tracked(framed(map(Picture.from_array, scenes), 24))
        left, right = (
            [face for face, piece in sorted(pieces, key=lambda pair: pair[1].points[0, 30, 0]) if n in piece.frames]
            for n in (0, 79)
        )
        kept += len({face for face, _ in pieces}) == 2 and left == right[::-1]
    print_header("CK+ pairs that cross", "Two ids, both kept")
    print_row([len(heads) - 1, kept])


def on_a_wall(picture: Picture) -> Picture:
    return Picture.from_array(np.pad(picture.whole(224, 224), [(48, 48), (96, 96), (0, 0)], constant_values=250))


def photos() -> list:
    return sorted((data_folder() / "aflw2000").rglob("*.jpg"))


def read(file) -> np.ndarray:
    return cv2.imread(str(file), cv2.IMREAD_COLOR_RGB)


def by_subject(samples) -> list[list]:
    chosen, groups = tuning_subjects(sample.subject for sample in samples), defaultdict(list)
    for sample in samples:
        groups[sample.subject].append(sample)
    return [groups[subject] for subject in sorted(chosen)]


def framed(pictures, rate: float) -> list[Frame]:
    return [Frame(number, number / rate, picture) for number, picture in enumerate(pictures)]


def tracked(frames) -> list:
    tracker = Tracker()
    return [piece for frame in frames for piece in tracker.feed(frame)] + tracker.finish()


def rows(frames) -> list[tuple[int, int]]:
    """The id and frame number of each row that the timeline would have."""
    return [(face, number) for face, piece in tracked(frames) for number in piece.frames]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (flow, angles, identity)}
    with one_thread_each():
        for name in sys.argv[1:] or parts:
            parts[name]()
