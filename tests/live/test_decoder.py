import itertools
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from making import write_video

import seqfer
from seqfer.features.channels import Signal
from seqfer.features.extractor import Features
from seqfer.features.neutral import blend
from seqfer.live import window
from seqfer.live.decoder import LONGEST_WAIT_SECONDS, LiveDecoder
from seqfer.live.running_baseline import RunningBaseline
from seqfer.reading.baseline import FEATURES, Population
from seqfer.reading.recorder import Record
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

HAPPY = 300


def frames_of(pictures, rate=24):
    return [Frame(number, number / rate, Picture.from_array(pixels)) for number, pixels in enumerate(pictures)]


def decoded(frames, decoder=None):
    """The timeline, with how long each row waited for later frames."""
    decoder, parts = decoder or LiveDecoder(), []
    with one_thread_each():
        for frame in frames:
            if (rows := decoder.feed(frame)) is not None:
                parts.append(rows.assign(waited=frame.time - rows["time"]))
        return pd.concat([*parts, decoder.flush()], ignore_index=True)


@pytest.fixture(scope="module")
def live(sample):
    return decoded(Video(sample))


@pytest.fixture(scope="module")
def smile(sample_pictures):
    """Behind a function, so that Hypothesis does not print it."""
    return lambda: Picture.from_array(sample_pictures[HAPPY])


def test_has_the_rows_and_the_columns_of_analyze(live, sample_result):
    offline = sample_result.timeline
    assert live.drop(columns="waited").dtypes.equals(offline.dtypes)
    measured = ["frame", "time", "face", "x", "y", "width", "height", "yaw", "pitch", "roll"]
    pd.testing.assert_frame_equal(live[measured], offline[measured], atol=0.11)
    assert np.allclose(live.filter(like="p_").sum(axis=1), 1)


def test_agrees_with_analyze(live, sample_result):
    same = live["expression"] == sample_result.timeline["expression"]
    assert same.mean() >= 0.85
    assert live["episode"][HAPPY:].nunique() == 1  # although it outlasts much of the window


def test_rows_follow_the_arbitration_rule(live):
    voted = live[live["hmm"].notna()]
    agreed = voted["hmm"] == voted["knn"]
    assert voted["expression"].equals(voted["hmm"].where(agreed, voted["svm"]))
    assert voted["svm"].isna().equals(agreed)


def test_an_episode_number_means_one_unbroken_stretch_of_one_expression(live):
    episodes = live.groupby("episode")
    assert live["episode"].dropna().unique().tolist() == list(range(1, episodes.ngroups + 1))
    assert (episodes["expression"].nunique() == 1).all()
    assert (episodes["frame"].max() - episodes["frame"].min() + 1 == episodes.size()).all()


@pytest.mark.parametrize("rate", [3, 10, 30, 120])
def test_no_row_waits_too_long_at_any_frame_rate(sample_pictures, rate):
    rows = decoded(frames_of(sample_pictures[HAPPY : HAPPY + max(rate // 2, 6)], rate))
    assert rows["waited"][1:].max() <= LONGEST_WAIT_SECONDS + 1e-6  # the first frame cannot know the rate


@settings(max_examples=6, phases=[Phase.explicit, Phase.generate])
@given(st.lists(st.tuples(st.integers(1, 20), st.booleans()), min_size=1, max_size=10))
@example([(1, False), (1, True), (6, False), (1, True), (1, False)])
def test_each_frame_taken_gets_its_row_whatever_is_dropped_or_flushed(smile, steps):
    decoder, parts = LiveDecoder(), []
    numbers = np.cumsum([step for step, _ in steps]).tolist()
    for number, (_, pauses) in zip(numbers, steps, strict=True):
        parts += [decoder.feed(Frame(number, number / 60, smile())), decoder.flush() if pauses else None]
    rows = pd.concat([*parts, decoder.flush()])
    assert rows["frame"].tolist() == numbers
    assert rows["face"].notna().all()


def test_a_face_that_leaves_and_returns_starts_a_new_episode(sample_pictures):
    smile = sample_pictures[HAPPY : HAPPY + 12]
    rows = decoded(frames_of([*smile, *[np.zeros_like(smile[0])] * 12, *smile], rate=12))
    assert rows["frame"].tolist() == list(range(36))
    assert (rows["status"][14:24] == "no_face").all()
    assert rows["expression"][[10, 35]].tolist() == ["happiness"] * 2
    assert rows["episode"][10] < rows["episode"][35]


def test_two_faces_never_share_an_episode(sample_pictures):
    pairs = [np.hstack([pixels[:, 240:600]] * 2) for pixels in sample_pictures[HAPPY : HAPPY + 12]]
    rows = decoded(frames_of(pairs))
    assert rows["face"][-2:].tolist() == [1, 2]
    assert rows.groupby("episode")["face"].nunique().tolist() == [1, 1]


def test_what_is_remembered_stops_growing(sample_pictures, monkeypatch):
    monkeypatch.setattr(window, "WINDOW_SECONDS", 1)
    decoder, frames = LiveDecoder(), frames_of([sample_pictures[HAPPY]] * 40, rate=4)
    sizes = []
    for half in (frames[:20], frames[20:]):
        for frame in half:
            decoder.feed(frame)
        sizes.append([len(pickle.dumps(face.record())) for face in decoder._faces.values()])
    assert sizes[0] == sizes[1] != []


@given(st.lists(st.integers(1, 29), max_size=5, unique=True), st.integers(0, 9))
def test_the_running_neutral_face_is_the_one_found_all_at_once(cuts, seed):
    estimator, rng = seqfer.load_model().neutral, np.random.default_rng(seed)
    features = (estimator.population + rng.normal(0, 0.3, (30, len(estimator.population)))).astype(np.float32)
    times, seconds = np.arange(30.0), rng.uniform(0, 0.1, 30)
    record = Record(None, {}, Features({"all": Signal(times, features)}), None)
    running = RunningBaseline(Population(estimator, [], with_shape=False))
    for start, stop in itertools.pairwise([0, *sorted(cuts), 30]):
        running.add(record, times[start:stop], seconds[start:stop])
    at_once = blend(estimator.shares(features, seconds), features, estimator.population)
    missed = running.baseline().values[FEATURES] - at_once
    assert np.linalg.norm(missed) <= 0.05 * np.linalg.norm(at_once - estimator.population)


def test_no_episode_runs_across_damage(sample_pictures):
    frames = frames_of(sample_pictures[HAPPY : HAPPY + 48])
    frames = [frame._replace(time=frame.time + 2 * (frame.number >= 24)) for frame in frames]
    for damaged, count in ((), 1), ([(frames[23].time, frames[24].time)], 2):
        decoder = LiveDecoder()
        rows = pd.concat([*(decoder.feed(frame, damaged) for frame in frames), decoder.flush()])
        assert rows["episode"].nunique() == count


def test_a_named_neutral_face_is_used_as_analyze_uses_it(sample_pictures, tmp_path):
    clip = write_video(tmp_path / "smile.mp4", sample_pictures[HAPPY : HAPPY + 18])
    seqfer.calibrate(clip, span="0:1", output=tmp_path / "smile.neutral")

    def last_reading(timeline):
        return timeline.filter(regex="^au|smile").to_numpy()[-1]

    unnamed = last_reading(decoded(Video(clip)))
    for neutral in (tmp_path / "smile.neutral", "0:0.5"):
        named = last_reading(decoded(Video(clip), LiveDecoder(neutral=neutral)))
        assert np.allclose(named, last_reading(seqfer.analyze(clip, neutral=neutral).timeline), atol=0.02)
        assert not np.allclose(named, unnamed, atol=0.02)


def test_a_users_classes_name_the_rows(sample_pictures):
    model = seqfer.load_model()
    model = replace(model, classes=[name.replace("happiness", "grin") for name in model.classes])
    rows = decoded(frames_of(sample_pictures[HAPPY : HAPPY + 12]), LiveDecoder(model=model))
    assert rows["expression"].iloc[-1] == "grin"
    assert rows["p_grin"].iloc[-1] > 0.5


def test_nobody_inherits_the_neutral_file_of_someone_who_is_hidden(sample_pictures, smiling_clip, tmp_path):
    seqfer.calibrate(smiling_clip, span="0:1", output=tmp_path / "anna.neutral")
    smaller = np.pad(sample_pictures[40][::2, ::2], ((90, 90), (160, 160), (0, 0)))
    larger = sample_pictures[HAPPY]
    frames = frames_of([np.hstack([larger, smaller])] * 12 + [np.hstack([0 * larger, smaller])] * 12)
    named, plain = (decoded(frames, LiveDecoder(neutral=neutral)) for neutral in (tmp_path / "anna.neutral", None))
    assert not named.equals(plain)
    other = named[named["x"] > 640]
    assert len(other) == 24
    pd.testing.assert_frame_equal(other, plain[plain["x"] > 640])
