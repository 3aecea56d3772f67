"""Results with whatever faces, classes and length a test needs, whichever model is installed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqfer.face.geometry import mean_face
from seqfer.measures import declared_columns
from seqfer.result import Result
from seqfer.results.data import Landmarks

AWKWARD = ["neutral", "=1+1", "</script><img src=x onerror=alert(1)>", "笑い $x$ & Ж"]
_VOTES = ["confidence", "hmm", "knn", "svm", "decided_by"]


def voted_by(result, members):
    """As a method gives it that has just these members, and so no arbitration."""

    def with_votes(table):
        votes = {name: table["expression"] if name in members else np.nan for name in _VOTES[1:]}
        return table.assign(**votes).astype(dict.fromkeys(votes, object))

    return replace(result, timeline=with_votes(result.timeline), episodes=with_votes(result.episodes))


def measured(result):
    """With a slow wave under some noise in each declared number and flag that it lacks."""
    timeline, rng = result.timeline.copy(), np.random.default_rng(0)
    for at, column in enumerate(declared_columns()):
        if column.name not in timeline and column.kind != "state":
            wave = 0.5 + 0.4 * np.sin(timeline["time"] / 2 + at) + rng.normal(0, 0.01, len(timeline))
            values = wave > 0.7 if column.kind == "flag" else column.scale[0] + wave * np.ptp(column.scale)
            timeline[column.name] = values.astype(column.dtype).where(timeline["status"] == "ok")
    return replace(result, timeline=timeline)


def with_picture(result, face):
    """As if this face were a photo on the wall."""
    timeline = result.timeline.copy()
    timeline.loc[timeline["face"] == face, ["status", "episode"]] = "picture", pd.NA
    return replace(result, timeline=timeline, episodes=result.episodes[result.episodes["face"] != face])


def invented(classes=AWKWARD, frames=120, faces=2, hold=20, rate=10, seed=0, name="video.mp4"):
    """Each face shows every class in turn for `hold` frames.

    Face 1 is lost in the last tenth, and covered for half of every fourth stretch. Face 2 comes a stretch late.
    """
    rng, names, parts, landmarks = np.random.default_rng(seed), np.array(classes, object), [], {}
    for face in range(1, faces + 1):
        seen = np.arange((face - 1) * hold, frames - frames // 10)
        stretch = seen // hold
        shown = (stretch + face - 1) % len(classes)
        ruled, neutral = stretch % 2 == 1, names[shown] == "neutral"
        probabilities = np.eye(len(classes))[shown] * 8 + rng.random((len(seen), len(classes)))
        sway = 20 * np.sin(seen / rate)[:, None, None] + rng.normal(0, 0.3, (len(seen), 68, 2))
        points = mean_face()[:, :2] * 80 + (640 * face / (faces + 1), 170) + sway
        landmarks[face] = Landmarks(seen, points.astype(np.float32), rng.normal(0, 0.1, points.shape))
        box = np.hstack([points.min(axis=1), np.ptp(points, axis=1)]).round(1)
        columns = {
            "frame": seen,
            "face": face,
            "status": np.where((face == 1) & (stretch % 4 == 1) & (seen % hold < hold / 2), "covered", "ok"),
            "expression": names[shown],
            "confidence": 0.75,
            "intensity": 0.5,
            "episode": np.where(neutral, np.nan, stretch),
            **{f"p_{each}": probabilities[:, at] / probabilities.sum(axis=1) for at, each in enumerate(classes)},
            "hmm": np.where(ruled, names[0], names[shown]),
            "knn": names[shown],
            "svm": np.where(ruled, names[shown], None),
            "decided_by": np.where(ruled, "svm", "agreement"),
            **dict(zip(["x", "y", "width", "height"], box.T, strict=True)),
            "head": "straight",
            "brows": "relaxed",
            "eyes": np.where(stretch == 0, None, "open"),
            "mouth": np.where(neutral, "closed", "corners_up"),
        }
        parts.append(pd.DataFrame(columns))
    rows = pd.concat(parts)
    faceless = pd.DataFrame({"frame": np.setdiff1d(np.arange(frames), rows["frame"]), "status": "no_face"})
    timeline = pd.concat([rows, faceless]).sort_values(["frame", "face"], ignore_index=True).astype({"face": "Int64"})
    timeline["time"] = (timeline["frame"] / rate).round(6)
    timeline["episode"] = (timeline.groupby(["face", "episode"], sort=False).ngroup() + 1).astype("Int64")
    episodes = timeline.groupby("episode").agg(
        **{column: (column, "first") for column in ["face", "expression", "intensity", *_VOTES]},
        start=("time", "first"),
        apex=("time", lambda times: times.iloc[len(times) // 2]),
        end=("time", "last"),
        start_frame=("frame", "first"),
        end_frame=("frame", "last"),
    )
    run = {
        "seqfer": "0.0.0",
        "input": {"path": name, "frames": frames, "width": 640, "height": 360},
        "model": {"sha256": "0" * 64, "classes": list(classes)},
    }
    return Result(timeline, episodes.reset_index(), run, landmarks)
