"""Saved results whose every value a test chooses, made with no video and no model."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from seqfer.measures import declared_columns
from seqfer.result import Result
from seqfer.results.tables import tables, timeline_types
from seqfer.study.job import files_for
from seqfer.support.sheets.writing import write_csv

CLASSES = ["neutral", "happiness", "sadness"]
_MEASURED = [column for column in declared_columns() if not column.name.startswith("gaze")]


def face(seen=(0, np.inf), x=100, width=80, episodes=(), status=(), **measures):
    """`episodes` and `status` are (start, end, name), and each measure is a function of the times."""
    return {"seen": seen, "x": x, "width": width, "episodes": episodes, "status": status, "measures": measures}


def _full(size, value):
    return np.full(size, value, object if isinstance(value, str) else float)


def result_of(faces, seconds=10, rate=10, name="v.mp4", classes=CLASSES, times=None, damaged=()):
    times = np.arange(round(seconds * rate)) / rate if times is None else np.array(times, float)
    parts = []
    for number, each in enumerate(faces, 1):
        [frames] = np.nonzero((times >= each["seen"][0]) & (times < each["seen"][1]))
        own, full = times[frames], partial(_full, len(frames))
        part = {"frame": frames, "face": full(float(number)), "status": full("ok"), "expression": full(classes[0])}
        part |= {"episode": full(np.nan), "confidence": full(0.9), "intensity": own % 1, "hmm": part["expression"]}
        part |= {
            "x": full(float(each["x"])),
            "y": full(50.0),
            "width": full(float(each["width"])),
            "height": full(80.0),
        }
        for episode, (start, end, expression) in enumerate(each["episodes"]):
            inside = (own >= start) & (own < end)
            part["episode"][inside], part["expression"][inside] = episode, expression
        for start, end, status in each["status"]:
            part["status"][(own >= start) & (own < end)] = status
        part |= {f"p_{each}": (part["expression"] == each) * 1.0 for each in classes}
        parts.append(part | {key: values(own) + np.zeros(len(own)) for key, values in each["measures"].items()})
    run = {
        "seqfer": "0.0.0",
        "input": {
            "path": name,
            "frames": len(times),
            "width": 1000,
            "height": 360,
            "damage": [],
            "damaged_seconds": [*map(list, damaged)],
        },
        "model": {"sha256": "0" * 64, "method": "hybrid", "classes": list(classes)},
        "options": {"landmarker": "litert", "neutral": None},
        "faces": [{"face": number, "neutral": "automatic", "own_share": 1} for number in range(1, len(faces) + 1)],
    }
    return Result(*tables(times, parts, timeline_types(classes, _MEASURED)), run)


def save(folder, name, *faces, formats=(), video="0" * 64, lead_in=0, **how):
    """`video` stands for the hash of the video's contents."""
    result, stem = result_of(faces, name=name, **how), Path(folder, name).with_suffix("")
    stem.parent.mkdir(parents=True, exist_ok=True)
    writers = {key: lambda path, key=key: write_csv(getattr(result, key), path) for key in ("timeline", "episodes")}
    writers |= {key: lambda path, key=key: result.write(key, path) for key in formats}
    source = {"location": f"../videos/{name}", "stamp": "", "sha256": video, "lead_in": lead_in}
    made_with = {"code": "", "model": "", "landmarker": "litert"}
    files_for(stem).write(result.run | {"source": source, "made_with": made_with}, writers, {}, lambda: None)
    return result


def table(path, text):
    Path(path).write_text(text, encoding="utf-8")
    return path


def cells(frame, *columns):
    return [[None if pd.isna(cell) else cell for cell in row] for row in frame[list(columns)].to_numpy(object)]
