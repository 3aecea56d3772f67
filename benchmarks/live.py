"""`seqfer live`: its agreement with `analyze`, its work for each frame at 720p, and its lag in a real replay.

python benchmarks/live.py [VIDEO...]

With SEQFER_DATA set, it also compares the two on some of CK+, RAVDESS and the clips.
"""

import io
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
import pandas as pd
from common import SAMPLE, data_folder, percent, print_header, print_row

import seqfer
from seqfer.live.decoder import LiveDecoder
from seqfer.live.rows import RowWriter
from seqfer.live.session import Session
from seqfer.live.sources import Replay
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame
from seqfer.video.stills import open_footage

COMPARED = ["expression", "status", "head"]


def agreement(live: pd.DataFrame, offline: pd.DataFrame) -> pd.DataFrame:
    """Whether each compared cell of `analyze`'s is the same in `live`. A dropped frame counts against it."""
    both = offline.merge(live, on=["frame", "face"], how="left", suffixes=("", "_live"), indicator=True)
    present = both["_merge"] == "both"
    return pd.DataFrame(
        {name: present & (both[name].fillna("") == both[f"{name}_live"].fillna("")) for name in COMPARED}
    )


def compare(name: str, paths: Iterable[Path], fps: float | None = None) -> None:
    same, works, episodes = [], [], np.zeros(2, int)
    for path in paths:
        offline, (live, work) = seqfer.analyze(path, fps=fps).timeline, unpaced(open_footage(path, fps))
        same.append(agreement(live, offline))
        works.append(work)
        episodes += live["episode"].nunique(), offline["episode"].nunique()
    shares, work = map(percent, pd.concat(same).mean()), np.concatenate(works)
    print_row([name, len(work), *shares, " / ".join(map(str, episodes)), f"{work.mean():.1f}"])


def unpaced(frames: Iterable[Frame]) -> tuple[pd.DataFrame, np.ndarray]:
    """The timeline when no frame is dropped, and the CPU milliseconds from each decoded frame to its CSV."""
    decoder, parts, work = LiveDecoder(), [], []
    writer = RowWriter(io.FileIO(os.devnull, "w"), decoder.no_rows())
    with one_thread_each():
        for frame in frames:
            start = time.thread_time()
            if (rows := decoder.feed(frame)) is not None:
                writer.add(rows)
                parts.append(rows)
            work.append(1000 * (time.thread_time() - start))
    writer.close()
    return pd.concat([*parts, decoder.flush()]), np.array(work)


def at_720p(path: Path) -> Path:
    with av.open(SAMPLE) as source, av.open(path, "w") as target:
        stream = target.add_stream("libx264", source.streams.video[0].average_rate, {"preset": "veryfast"})
        stream.width, stream.height = 1280, 720
        for frame in source.decode(video=0):
            target.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="yuv420p"), "yuv420p")))
        target.mux(stream.encode())
    return path


def main(folder: Path) -> None:
    large = at_720p(folder / "sample-720p.mp4")
    print_header("Footage", "Frames", *(f"Same {name}, %" for name in COMPARED), "Episodes, live / analyze", "Work, ms")
    compare("The sample", [SAMPLE])
    compare("The sample at 720p", [large])
    if "SEQFER_DATA" in os.environ:
        data = data_folder()
        complete = (data / "ckplus/complete-sequences.txt").read_text().split()
        compare("CK+", [data / "ckplus/cohn-kanade-images" / name for name in complete[::3]], fps=30)
        compare("RAVDESS", sorted(data.glob("ravdess/*/*.mp4"))[::41])
        compare("Sign language clips", sorted(data.glob("clips/*.mkv")))
    for path in map(Path, sys.argv[1:]):
        compare(path.name, [path])

    decoder = LiveDecoder()
    session = Session(Replay(large), decoder, RowWriter(io.FileIO(folder / "rows.csv", "w"), decoder.no_rows()))
    session.run()
    tally = session.tally
    same = agreement(pd.read_csv(folder / "rows.csv", dtype={"face": "Int64"}), seqfer.analyze(large).timeline)
    print_header("Replayed", "Same expression, %", "Dropped", "Late", "Mean lag, ms", "Longest lag, ms")
    lags = (f"{1000 * lag:.0f}" for lag in (tally.mean_lag, tally.longest_lag))
    print_row(["The sample at 720p", percent(same["expression"].mean()), tally.dropped, tally.late, *lags])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
