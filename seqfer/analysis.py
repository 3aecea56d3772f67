"""`seqfer.analyze`: from a video to its timeline."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from functools import partial
from importlib.metadata import version
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from seqfer.face.choice import CHOICES
from seqfer.face.search import Detections
from seqfer.face.tracker import Tracker
from seqfer.features.channels import SHAPE, shapes
from seqfer.features.neutral_face import NeutralSource
from seqfer.model.model import ModelSource
from seqfer.reading.faces import read_faces
from seqfer.reading.reader import FaceReader
from seqfer.reading.recorder import Recorder
from seqfer.report.album import with_album
from seqfer.result import Result
from seqfer.results.data import Landmarks
from seqfer.results.tables import tables
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.paths import AnyPath
from seqfer.support.progress import Progress, no_progress
from seqfer.support.threads import batched, one_thread_each, prefetched
from seqfer.video.damage import Damage
from seqfer.video.picture import Frame, Picture
from seqfer.video.stills import open_footage

_RELEASE = version("seqfer")  # once, since it takes a tenth as long as a photo does
_BATCHES_AHEAD = 6  # enough to ride out a search of the whole picture
_FRAMES_IN_BATCH = 8  # handed over one by one, small frames keep the threads waiting for each other
_PIXELS_IN_BATCH = 4_000_000  # more would fill the memory with large frames


def analyze(
    path: AnyPath,
    *,
    model: ModelSource = None,
    neutral: NeutralSource = None,
    neutral_of: int | str = "largest",
    landmarker: str = "litert",
    gaze: bool = False,
    keep_landmarks: bool = False,
    keep_pictures: bool = False,
    fps: float | None = None,
    progress: Progress = no_progress,
) -> Result:
    """The expressions that each face in a video shows.

    `neutral` is a stretch in seconds, as `(0, 3)` or `"0:3"`, or a file from `calibrate`. Without it each
    person's neutral face is estimated. A file holds one person, and `neutral_of` says which face that is: an id,
    `largest`, `left` or `right`. With `fps`, `path` is a folder of frames taken at that rate.
    `gaze` adds where the eyes point.
    """
    video = with_album(open_footage(Path(path), fps)) if keep_pictures else open_footage(Path(path), fps)
    duration = video.duration
    analysis = Analysis(
        model=model,
        neutral=neutral,
        neutral_of=neutral_of,
        landmarker=landmarker,
        gaze=gaze,
        keep_landmarks=keep_landmarks,
    )
    # Decoding and the search for new faces run on one thread, and following the faces on this one.
    searched = prefetched(
        batched(((frame, analysis.detect(frame)) for frame in video), _share_of_batch), _BATCHES_AHEAD
    )
    with one_thread_each(), closing(searched):
        for frame, detections in chain.from_iterable(searched):
            analysis.feed(frame, detections)
            progress(video.path.name, frame.time, duration)
        result = analysis.finish(video.damaged_seconds)
    result.run["input"] = {"path": str(video.path), **result.run["input"], "damage": list(video.damage)}
    return replace(result, footage=video)


def _share_of_batch(searched: tuple[Frame, Detections]) -> float:
    return max(1 / _FRAMES_IN_BATCH, searched[0].picture.planes[0].size / _PIXELS_IN_BATCH)


def _checked_pixels(given: ArrayLike) -> np.ndarray:
    """A copy, since the tracker keeps it and the caller may reuse the array."""
    if hasattr(given, "convert"):  # a PIL image, whose own array may be a palette's indices or CMYK
        given = given.convert("RGB")
    if not hasattr(given, "__array__") and not hasattr(given, "__array_interface__"):
        raise SeqferError(f"a frame must be an 8-bit RGB or grey array, and this is {type(given).__name__}")
    pixels = np.asarray(given).copy()
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)) or not pixels.size:
        raise SeqferError(f"a frame must be 8-bit RGB or grey, and this is {pixels.dtype} of shape {pixels.shape}")
    return pixels


class Analysis:
    """Takes frames one by one, and reads the faces in them at the end."""

    def __init__(
        self,
        *,
        model: ModelSource = None,
        neutral: NeutralSource = None,
        neutral_of: int | str = "largest",
        landmarker: str = "litert",
        gaze: bool = False,
        keep_landmarks: bool = False,
    ) -> None:
        if isinstance(neutral_of, str):
            require_choice("face", neutral_of, CHOICES)
        self._reader, self._neutral_of = (
            FaceReader(model, neutral, ["gaze"] if gaze else [], keep_landmarks),
            neutral_of,
        )
        named = neutral if isinstance(neutral, str | os.PathLike) else self._reader.span or neutral
        self._options = {"landmarker": landmarker, "neutral": named and str(named), "gaze": gaze}
        self._tracker = Tracker(landmarker)
        self.detect = self._tracker.detect
        self._recorders: dict[int, Recorder] = defaultdict(
            partial(Recorder, self._reader.record, ThreadPoolExecutor(1))
        )
        self._times: list[float] = []
        self._damage = Damage()
        self._finished = False

    def add(self, pixels: ArrayLike, time: SupportsFloat) -> None:
        """The next frame: 8-bit RGB (height, width, 3) or grey (height, width), and its time in seconds."""
        pixels = _checked_pixels(pixels)
        if not isinstance(time, Real | Decimal):
            raise SeqferError(f"a frame's time must be a number of seconds, and this is {time!r}")
        time = float(time)
        if not self._times:
            self._first_time = time
        if not (self._times[-1] if self._times else -1) < time - self._first_time < math.inf:
            raise SeqferError(f"each frame must be later than the one before, and this one is at {time}")
        self._damage.note_frame(time - self._first_time)
        picture = Picture.from_array(pixels)
        self.feed(
            Frame(len(self._times), time - self._first_time, picture.fitted(**self._size) if self._times else picture)
        )

    def feed(self, frame: Frame, detections: Detections | None = None) -> None:
        if not self._times:
            self._size = {"width": frame.picture.width, "height": frame.picture.height}
        self._times.append(frame.time)
        self._reader.sampler.keep(frame)
        for face, piece in self._tracker.feed(frame, detections):
            self._recorders[face].add(self._reader.sampler(piece))

    def finish(self, damaged: Sequence[tuple[float, float]] = ()) -> Result:
        """The result for all the frames. Call it once. No episode runs across time lost in a `damaged` stretch."""
        if not self._times or self._finished:
            raise SeqferError("this analysis is already finished" if self._times else "no frame was added")
        self._finished, damaged = True, damaged or self._damage.seconds()
        for number, piece in self._tracker.finish():
            self._recorders[number].add(self._reader.sampler(piece))
        records = {face: recorder.finish() for face, recorder in sorted(self._recorders.items())}
        size, model = (self._size["width"], self._size["height"]), self._reader.model
        readings = read_faces(self._reader, records, size, self._times[-1], damaged, self._neutral_of)
        notes, landmarks = [], {}
        for face, (_, baseline, _) in readings.items():
            own_share = round(float(baseline.features_share * model.knows_neutral), 3)
            notes.append({"face": face, "neutral": baseline.origin, "own_share": own_share})
            if len((record := records[face]).points):
                displacements = shapes(record.points) - baseline.values[SHAPE].reshape(68, 2)
                landmarks[face] = Landmarks(record.poses.frames, record.points[:, :, :2], displacements)
        run = {
            "seqfer": _RELEASE,
            "input": {
                "frames": len(self._times),
                **self._size,
                "damaged_seconds": [*map(list, damaged)],
                "damage": self._damage.lines(),
            },
            "model": {"sha256": model.sha256, "method": model.method, "classes": model.classes},
            "options": self._options,
            "faces": notes,
        }
        faces = [each.columns for each in readings.values()]
        return Result(*tables(np.array(self._times), faces, self._reader.types), run, landmarks)
