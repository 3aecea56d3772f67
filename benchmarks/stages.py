"""Where one video's time goes, and what eight cores could make of it: python benchmarks/stages.py VIDEO...

Decoding spreads over all cores. Each other stage has one thread, and the reading waits for the last frame.
"""

import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

from common import SAMPLE, print_header, print_row

from seqfer import Analysis, analyze
from seqfer.face.search import DetectionScheduler
from seqfer.reading.reader import FaceReader

CORES = 8
STAGES = {
    "Search": (DetectionScheduler, "__call__"),
    "Following": (Analysis, "feed"),
    "Nets": (FaceReader, "record"),
    "Reading": (Analysis, "finish"),
}


def milliseconds(video: Path) -> tuple[float, ...]:
    """CPU time for a frame: that of decoding, which is what the STAGES leave over, and then theirs."""
    spent = Counter[str]()

    def timed(owner, stage, method, *arguments):
        start = time.thread_time()
        answer = method(owner, *arguments)
        spent[stage] += time.thread_time() - start
        return answer

    with ExitStack() as patches:
        for stage, (owner, name) in STAGES.items():
            patches.enter_context(patch.object(owner, name, partialmethod(timed, stage, getattr(owner, name))))
        start = time.process_time()
        frames = analyze(video).run["input"]["frames"]
        decoding = time.process_time() - start - spent.total()
    return tuple(1000 * seconds / frames for seconds in (decoding, *map(spent.get, STAGES)))


if __name__ == "__main__":
    analyze(SAMPLE)  # loads the models
    print_header("Video", "Decoding", *STAGES, f"At best on {CORES} cores")
    for video in map(Path, sys.argv[1:] or [SAMPLE]):
        stages = _, *threads, reading = milliseconds(video)
        least = max(*threads, (sum(stages) - reading) / CORES) + reading
        print_row([video.stem, *map("{:.2f}".format, (*stages, least))])
