"""Times `seqfer summarize` and `seqfer compare` on 100 participants of 10 minutes at 30 frames a second.

Each timeline is the sample's, repeated. Run: python benchmarks/summarize.py
"""

import os
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, Popen

import numpy as np
import pandas as pd

import seqfer
from seqfer.study.job import files_for
from seqfer.support.sheets.writing import write_csv

PARTICIPANTS, SECONDS, RATE = 100, 600, 30


def save_study(folder: Path) -> None:
    result = seqfer.analyze(Path(__file__).parents[1] / "samples" / "sad-to-happy.mp4")
    length, count = len(result.timeline), len(result.episodes)
    rounds = range(-(-SECONDS * RATE // length))
    timeline = pd.concat([result.timeline.assign(episode=result.timeline["episode"] + n * count) for n in rounds])
    timeline = timeline.assign(frame=(frames := np.arange(len(timeline))), time=(frames / RATE).round(6))
    episodes = pd.concat([result.episodes] * len(rounds), ignore_index=True)
    spans = timeline.groupby("episode")["frame"].agg(["min", "max"]).to_numpy()
    episodes[["start_frame", "end_frame"]], episodes[["start", "end"]] = spans, (spans / RATE).round(6)
    episodes["episode"] = episodes.index + 1
    for name, table in {"timeline": timeline, "episodes": episodes}.items():
        write_csv(table, folder / f"{name}.csv")
    sheet, coding = ["video,participant,condition,segment,start,end"], ["video,start,end,expression"]
    (folder / "results").mkdir()
    for number in range(PARTICIPANTS):
        run = result.run | {"input": result.run["input"] | {"path": f"p{number}.mp4", "frames": len(timeline)}}
        source = {"location": f"p{number}.mp4", "sha256": ""}
        run |= {"source": source, "made_with": {"code": "", "model": "", "landmarker": ""}}
        writers = {name: partial(shutil.copy, folder / f"{name}.csv") for name in ("timeline", "episodes")}
        files_for(folder / "results" / f"p{number}").write(run, writers, {}, lambda: None)
        start = 5 + number % 7
        sheet += [f"p{number},P{number},{'ab'[number % 2]},{part}" for part in (f"ad,{start},{start + 30}", "all,,")]
        coding += [
            f"p{number},{each.start + number / 50},{each.end + 1},{each.expression}" for each in episodes.itertuples()
        ]
    (folder / "sheet.csv").write_text("\n".join(sheet))
    (folder / "coding.csv").write_text("\n".join(coding))


def measure(folder: Path, arguments: str) -> None:
    began = time.perf_counter()
    process = Popen([Path(sys.executable).with_name("seqfer"), *arguments.split()], cwd=folder, stdout=DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - began
    print(f"{arguments}: {wall:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        save_study(Path(temporary))
        measure(Path(temporary), "summarize results --study sheet.csv --before 2 --by condition")
        measure(Path(temporary), "compare results coding.csv")
