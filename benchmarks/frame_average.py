"""The obvious alternative to the hybrid: a classifier of single frames, and a moving average of its probabilities."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax

import seqfer
from seqfer.face.tracker import track_one_face
from seqfer.sequence.grid import runs
from seqfer.video.picture import Frame

_WINDOW = "1s"


def moving_average(frames: Iterable[Frame], model: seqfer.Model) -> pd.DataFrame:
    """Each frame's `time` and `expression`, by the logistic regression that the model has for single frames.

    It has the same features, training data and class prior as the hybrid, but for what speech adds.
    """
    track = track_one_face(frames)
    assert track is not None and model.neutral.classifier is not None
    logits = model.neutral.classifier(model.extractor(track).at(track.times))
    probabilities = softmax(logits + model.decoder.prior.at(np.ptp(track.times))[0], axis=1)
    table = pd.DataFrame(probabilities, pd.to_timedelta(track.times, "s"), model.classes)
    expression = table.rolling(_WINDOW, center=True).mean().idxmax(axis=1)
    return pd.DataFrame({"time": track.times, "expression": expression.to_numpy()})


def episodes_of(rows: pd.DataFrame) -> pd.DataFrame:
    times, names = rows["time"].to_numpy(), rows["expression"].to_numpy()
    found = [(names[run.start], times[run.start], times[run.stop - 1]) for run in runs(names)]
    return pd.DataFrame(found, columns=["expression", "start", "end"]).query("expression != 'neutral'")


def false_a_minute(faces: Sequence[pd.DataFrame], false: Collection[str]) -> str:
    count = sum(episodes_of(rows)["expression"].isin(false).sum() for rows in faces)
    return f"{60 * count / sum(np.ptp(rows['time'].to_numpy()) for rows in faces):.1f}"
