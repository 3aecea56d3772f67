from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.analysis import Analysis
from seqfer.measures.heads import UNITS, measure_model, net_digest
from seqfer.measures.smoothing import moving_average, moving_maximum
from seqfer.model.model import default_net
from seqfer.sequence.prior import ClassPrior

GRADED = ["smile", *UNITS]


def timeline_of(pictures, rate=24, **options):
    analysis = Analysis(**options)
    for number, picture in enumerate(pictures):
        analysis.add(picture, number / rate)
    return analysis.finish().timeline


def test_the_shipped_heads_belong_to_the_shipped_net():
    assert measure_model().net == net_digest(default_net())


def test_the_sample_cries_and_then_smiles_by_degrees(sample_result):
    timeline = sample_result.timeline
    crying, smiling = timeline[24:56], timeline[330:]
    assert crying["valence"].mean() < 0 < 0.5 < smiling["valence"].mean()
    assert crying["smile"].mean() < 0.5 < smiling["smile"].min()
    assert crying["au04"].mean() > 0.5 > smiling["au04"].max()
    assert smiling[["au12", "au25"]].min(axis=None) > 0.5
    assert timeline[GRADED].min(axis=None) >= 0
    assert timeline[GRADED].max(axis=None) < 0.98
    assert (timeline["smile"][240:330].diff() != 0).mean() > 0.7, "it moves between keyframes too"


def test_the_measures_do_not_depend_on_the_model(sample_pictures):
    pictures, other = sample_pictures[200:330], Path(__file__).parents[1] / "stored" / "model-v1.seqfer"
    usual, with_other = (timeline_of(pictures, model=model)[[*GRADED, "valence"]] for model in (None, other))
    assert with_other.to_numpy() == pytest.approx(usual.to_numpy(), abs=0.02, nan_ok=True)


def test_the_prior_goes_by_the_footage_however_briefly_a_face_is_seen(sample_pictures, monkeypatch):
    lengths, at = [], ClassPrior.at
    monkeypatch.setattr(ClassPrior, "at", lambda prior, seconds: lengths.append(seconds) or at(prior, seconds))
    timeline_of([*sample_pictures[400:404], *[np.zeros_like(sample_pictures[0])] * 37], rate=4)
    assert set(lengths) == {10}


def test_a_photo_is_not_compared_with_itself(sample_pictures):
    assert timeline_of([sample_pictures[400]])["smile"].item() > 0.6
    assert timeline_of([sample_pictures[40]])["au04"].item() > 0.5


def test_a_mirror_and_half_the_frames_give_the_same_curves(sample_pictures):
    pictures = sample_pictures[260:330]
    plain = timeline_of(pictures)[GRADED].to_numpy()
    assert np.abs(timeline_of([each[:, ::-1] for each in pictures])[GRADED].to_numpy() - plain).mean() < 0.03
    assert np.abs(timeline_of(pictures[::2], 12)[GRADED].to_numpy() - plain[::2]).mean() < 0.02


@given(st.lists(st.tuples(st.floats(0.01, 0.3), st.floats(-5, 5), st.booleans()), min_size=1, max_size=30))
def test_filters_take_the_frames_within_their_span(frames):
    steps, values, clear = map(np.array, zip(*frames, strict=True))
    times = steps.cumsum()
    (means,), maxima = moving_average(times, values[None], clear, 0.2), moving_maximum(times, values, 0.2, 0)
    for time, mean, maximum in zip(times, means, maxima, strict=True):
        near = values[clear & (times >= time - 0.2) & (times < time + 0.2)]
        assert mean == pytest.approx(near.mean() if len(near) else 0, abs=1e-9)
        assert maximum == values[(times >= time - 0.2) & (times <= time)].max()
