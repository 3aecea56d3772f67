"""One contender in a process of its own, which may belong to another environment.

`python speed_contenders.py NAME` reads a video's path from each line of its input, and answers with a line of JSON.
`python speed_contenders.py NAME VIDEO` does that one video whole.
"""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from common import SAMPLE

PEER_SECONDS = 4.0
"""A peer is stopped after this long."""

# Each contender loads what it needs, and returns the work to be timed, which counts its frames.
Work = Callable[[str, float], int]


def seqfer() -> Work:
    from seqfer import analyze

    return lambda video, _: analyze(video).run["input"]["frames"]


def fer() -> Work:
    from fer.fer import FER

    return _frame_by_frame(FER().detect_emotions)


def mediapipe() -> Work:
    import cv2
    from mediapipe.python.solutions.face_mesh import FaceMesh

    mesh = FaceMesh()
    return _frame_by_frame(lambda frame: mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)))


def decoding() -> Work:
    return lambda video, _: sum(1 for _ in decoded(video))


def decoded(video: str) -> Iterator[Any]:
    import av

    with av.open(video) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


def _frame_by_frame(process: Callable[[Any], object]) -> Work:
    """The loop over OpenCV's frames that both peers' docs show, or over a folder's photos."""
    import cv2

    def frames(video: str) -> Iterator[Any]:
        if Path(video).is_dir():
            yield from (cv2.imread(str(photo)) for photo in sorted(Path(video).rglob("*.jpg")))
            return
        capture = cv2.VideoCapture(video)
        while (frame := capture.read()[1]) is not None:
            yield frame

    def work(video: str, seconds: float) -> int:
        end = time.perf_counter() + seconds
        return sum(1 for _ in map(process, takewhile(lambda _: time.perf_counter() < end, frames(video))))

    return work


def serve(work: Work) -> None:
    work(str(SAMPLE), 1.0)  # whatever loads on first use is start-up too
    for line in sys.stdin:
        start, start_cpu = time.perf_counter(), time.process_time()
        frames = work(line.rstrip("\n"), PEER_SECONDS)
        print(json.dumps([frames, time.perf_counter() - start, time.process_time() - start_cpu]), flush=True)


if __name__ == "__main__":
    chosen = {each.__name__: each for each in (seqfer, fer, mediapipe, decoding)}[sys.argv[1]]()
    if sys.argv[2:]:
        chosen(sys.argv[2], math.inf)
    else:
        serve(chosen)
