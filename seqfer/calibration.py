"""`seqfer.calibrate`: keeps a person's neutral face for their other videos."""

from itertools import takewhile
from pathlib import Path

import numpy as np

from seqfer.face.tracker import Tracker
from seqfer.features.neutral_face import KIND, NeutralFace, Span
from seqfer.measures.status import OK, track_status
from seqfer.model.model import load_model
from seqfer.support.archive import require_replaceable
from seqfer.support.errors import SeqferError
from seqfer.support.paths import AnyPath
from seqfer.support.progress import Progress, no_progress
from seqfer.support.threads import one_thread_each
from seqfer.video.reader import Video

_MOMENTS = 24
_LEAST_NEUTRAL_PROBABILITY = 0.2  # most resting faces pass this, and few frames of an expression do


def calibrate(
    path: AnyPath,
    *,
    output: AnyPath | None = None,
    span: str | tuple[float, float] | None = None,
    progress: Progress = no_progress,
) -> NeutralFace:
    """The largest face in a photo or video: throughout `span`, or else where it looks most neutral."""
    if output is not None:
        require_replaceable(Path(output), KIND)
    video, stretch = Video(Path(path)), Span.of(":" if span is None else span)
    duration, model, tracker = video.duration, load_model(), Tracker(one_face=True)
    rng = np.random.default_rng(0)
    best: list[tuple[float, np.ndarray, np.ndarray]] = []
    with one_thread_each():
        for frame in takewhile(lambda frame: frame.time <= stretch.end, video):
            progress(video.path.name, frame.time, duration)
            for _, piece in tracker.feed(frame) if frame.time >= stretch.start else ():
                if len(piece.key_times) and track_status(piece, (frame.picture.width, frame.picture.height))[-1] == OK:
                    features = model.extractor(piece).at(piece.key_times)
                    merit = model.neutral.probabilities(features).item() if span is None else 1 + rng.random()
                    best.append((merit, piece.points[-1], piece.crops[-1]))
                    best = sorted(best, key=lambda moment: -moment[0])[:_MOMENTS]
    if not best:
        raise SeqferError(f"no face is clearly seen in {video.path}" + (f" within {stretch}" if span else ""))
    if best[0][0] < _LEAST_NEUTRAL_PROBABILITY:
        raise SeqferError(f"no frame of {video.path} looks neutral: if some are, name them with --span START:END")
    _, points, crops = zip(*(moment for moment in best if moment[0] >= best[0][0] / 2), strict=True)
    face = NeutralFace(np.array(points), np.array(crops))
    if output is not None:
        face.save(output)
    return face
