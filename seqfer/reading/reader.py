"""Applies the model and the measures to one face."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqfer.face.track import joined, tracklet_starts
from seqfer.features.channels import EMBEDDING, Signal, measure_all
from seqfer.features.extractor import Features
from seqfer.features.neutral import seconds_each
from seqfer.features.neutral_face import NeutralFace, NeutralSource, Span, named_neutral
from seqfer.measures import declared_measures
from seqfer.measures.declaration import Baseline, MeasureInput, Quality, TrackBatch
from seqfer.measures.status import OK, STATUS_SIGNALS
from seqfer.model.model import ModelSource, default_net, load_model
from seqfer.reading.baseline import DEFAULT_LOGITS, FEATURES, Population, StretchMean, default_population, merged
from seqfer.reading.recorder import Record
from seqfer.reading.sampling import Piece, Sampler
from seqfer.results.tables import Columns, face_columns, timeline_types
from seqfer.sequence.grid import grid_for

_CLIP_SECONDS = 1.0  # whoever gives a neutral face with a photo expects an expression in it, as in a clip


class FaceReading(NamedTuple):
    columns: Columns
    baseline: Baseline
    tracklets: Sequence[slice]


class FaceReader:
    def __init__(
        self,
        model: ModelSource,
        neutral: NeutralSource,
        options: Collection[str] = (),
        keep_points: bool = False,
        streaming: bool = False,
    ) -> None:
        """`options` names the measures that are wanted beside the default ones."""
        self._streaming = streaming
        self.model, self._keep_points = load_model(model), keep_points
        self._measures = declared_measures(options)
        self._columns = [column for each in self._measures for column in each.columns]
        self.types = timeline_types(self.model.classes, self._columns)
        self._signals = {*STATUS_SIGNALS, *(signal for each in self._measures for signal in each.signals)}
        self._extractor, self._net = self.model.video_extractor, default_net()
        self._shares_net = self._net.same_as(self._extractor.net)
        self._population = Population(self.model.neutral, self._signals, with_shape=keep_points)
        self.populations = [self._population]
        """An automatic baseline is estimated for each, and those are `merged`."""
        if self.model.sha256 != load_model().sha256:
            self.populations.append(default_population(self._signals))
            self._signals.add(DEFAULT_LOGITS)
        self.sampler = Sampler(self._signals)
        named = named_neutral(neutral)
        self.span = named if isinstance(named, Span) else None
        """The stretch that the user named as neutral."""
        self.calibrated = self._calibrated(named) if isinstance(named, NeutralFace) else None
        """The baseline from the user's file, which is for one face."""

    def record(self, pieces: Sequence[Piece], skip_repeats: bool = True) -> Record:
        """A keyframe that repeats the one before it gets that one's values, without the cost."""
        track = joined([piece.track for piece in pieces])
        samples = {
            name: np.array([one for piece in pieces for one in piece.samples[name]]) for name in pieces[0].samples
        }
        new = np.ones(len(track.key_times), bool)
        if skip_repeats:
            new[1:] = (track.crops[1:] != track.crops[:-1]).any(axis=(1, 2))
        distinct = track.with_keyframes(new)

        def repeated(signal: Signal) -> Signal:
            keyed = np.array_equal(signal.times, distinct.key_times)  # the others have a row for every frame
            return Signal(track.key_times, signal.values[new.cumsum() - 1]) if keyed else signal

        measured = measure_all(distinct, self._extractor.channels, self._extractor.net)
        features = {name: repeated(each).compact() for name, each in self._extractor.reduce(measured).signals.items()}
        shared = {name: each for name, each in measured.items() if name != EMBEDDING or self._shares_net}
        batch = TrackBatch(distinct, self._net, shared, samples)
        signals = {}
        for each in self._signals:
            times = (track if each.sample else distinct).key_times if each.on_keyframes else track.times
            if len(times) and (each.name in samples or not each.sample):
                signals[each.name] = repeated(Signal(times, each.extract(batch)))
        points = track.points if self._keep_points else np.empty((0, 68, 3))
        return Record(batch.poses.with_keyframes_of(track), signals, Features(features), points)

    def stretch_mean(self) -> StretchMean | None:
        return self.span and StretchMean(self.span, self._population)

    def read(
        self,
        face: int,
        record: Record,
        quality: Quality,
        baseline: Baseline | None,
        damaged: Sequence[tuple[float, float]],
        seconds: float,
    ) -> FaceReading:
        """Without a `baseline`, it is estimated from the record. Nothing runs across time lost in a `damaged` span.

        The whole footage lasts `seconds`, however briefly it shows this face.
        """
        model, poses = self.model, record.poses
        starts = tracklet_starts(poses.frames, poses.times, damaged).tolist()
        tracklets = [slice(*ends) for ends in pairwise([0, *starts, len(poses.times)])]
        grid = grid_for(poses.frames, poses.times, damaged)
        features, trusted = record.features.at(grid.times), grid.marks(poses.times, quality.status == OK)
        if baseline is None:
            baseline = self._estimated(record, grid.times, features, seconds_each(grid.times) * trusted)
        # A model that knows no neutral learned from displacements off the population's face alone.
        neutral = baseline.values[FEATURES] if model.knows_neutral else model.neutral.population
        computed: Columns = {}
        given = MeasureInput(poses, record.signals, quality, baseline, tracklets, computed)
        for each in self._measures:
            values = each.compute(given)
            computed |= {
                one.name: np.where(given.readable(*one.needs), values[one.name], np.nan) for one in each.columns
            }
        speaking = grid.marks(poses.times, computed["speaking"] == 1)
        decoded = model.decoder(grid, features, neutral, trusted, speaking, self._length(seconds, baseline))
        columns = face_columns(face, poses, quality.status, grid, decoded, model.classes)
        return FaceReading(columns | computed, baseline, tracklets)

    def _estimated(self, record: Record, times: np.ndarray, features: np.ndarray, seconds: np.ndarray) -> Baseline:
        """From the record at these (n,) times, which have these features and stand for these (n,) seconds."""
        baselines = []
        for each in self.populations:
            judged = features if each.judged == FEATURES else record.signals[each.judged].at(times)
            shares = each.estimator.shares(judged, seconds)
            baselines.append(each.blended(shares[shares > 0], each.rows(record, times[shares > 0])))
        return merged(baselines)

    def _length(self, seconds: float, baseline: Baseline) -> float:
        """The seconds of footage that set the model's prior."""
        return math.inf if self._streaming else max(seconds, _CLIP_SECONDS * (baseline.origin == "file"))

    def _calibrated(self, face: NeutralFace) -> Baseline:
        track = face.as_track()
        shares = np.full(len(track.times), 1 / len(track.times))
        rows = self._population.rows(self.record([Piece(track, {})]), track.times)
        return self._population.blended(shares, rows)._replace(origin="file")
