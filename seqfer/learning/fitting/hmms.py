"""Fits the composite HMM's emissions and transitions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqfer.features.channels import Signal
from seqfer.learning.fitting.held_out import class_means
from seqfer.sequence.grid import STEP_SECONDS
from seqfer.sequence.hmm import APEX, OFFSET, ONSET, REST, CompositeHMM, weighted
from seqfer.sequence.weighted_hmm import WeightedHMM

# Posed clips cannot say how long a face rests or holds an expression, or what follows what. These are our choices.
_REST_SECONDS = 20.0
_APEX_SECONDS = 3.0
_BACK_TO_REST = 0.9
_PRIOR_ROWS = 50  # with so many observations, a state's own density and the one assumed for it count the same
_OWN_VARIANCE = 0.5  # the rest is pooled: a narrow state would lose every face of unfamiliar footage
_USUAL_ONSET_SECONDS = 0.3  # where no clip shows a whole onset
_START = {REST: 1.0, APEX: 1.0, ONSET: 0.01, OFFSET: 0.01}  # the odds of each state in a video's first frame


class Gaussian(NamedTuple):
    mean: np.ndarray
    variance: np.ndarray

    def updated(self, rows: np.ndarray, weights: np.ndarray) -> "Gaussian":
        """Moved towards the rows' own mean and variance, as far as their number allows."""
        if not len(rows):
            return self
        trust, mean = len(rows) / (len(rows) + _PRIOR_ROWS), np.average(rows, 0, weights)
        variance = np.average(np.square(rows - mean), 0, weights)
        return Gaussian(
            self.mean + trust * (mean - self.mean), self.variance + trust * _OWN_VARIANCE * (variance - self.variance)
        )


class Onset(NamedTuple):
    """A rise from rest to the apex that was filmed throughout."""

    label: int
    observed: Signal
    rising: np.ndarray
    """(frames,) True between rest and a mild expression."""


def fit_emissions(observed: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[Gaussian]:
    """Each class's density, from observations that scatter round their classes by 1 on the whole."""
    return [
        Gaussian(mean, np.ones_like(mean)).updated(observed[labels == label], weights[labels == label])
        for label, mean in enumerate(class_means(observed, labels, weights))
    ]


def fit_hmm(held: Sequence[Gaussian], has_neutral: bool, onsets: Sequence[Onset]) -> CompositeHMM:
    """From the density of each class while it is held."""
    states = []
    for label, apex in enumerate(held):
        if has_neutral and label == 0:
            states.append((label, REST, *apex))
            continue
        # Without onsets to learn from, a rising face is anywhere on the line from rest to the apex.
        rest = held[0] if has_neutral else apex
        line = Gaussian(
            (rest.mean + apex.mean) / 2, (rest.variance + apex.variance) / 2 + np.square(apex.mean - rest.mean) / 12
        )
        rows = np.vstack(
            [
                np.empty((0, len(apex.mean))),
                *(each.observed.values[each.rising] for each in onsets if each.label == label),
            ]
        )
        rising = line.updated(rows, np.ones(len(rows)))
        # CK+ has no offsets, so they mirror onsets.
        states += [(label, ONSET, *rising), (label, APEX, *apex), (label, OFFSET, *rising)]
    state_class, phase, means, variances = (np.array(column) for column in zip(*states, strict=True))

    transmat = np.zeros((len(states), len(states)))
    for onset in np.flatnonzero(phase == ONSET).tolist():
        top, offset, label = onset + 1, onset + 2, state_class[onset]
        path, own_onsets = [0, onset, top], [each.observed for each in onsets if each.label == label]
        transmat[onset, top] = leave = STEP_SECONDS / _onset_seconds(means[path], variances[path], own_onsets)
        transmat[top, offset] = STEP_SECONDS / _APEX_SECONDS
        others = (phase == ONSET) & (state_class != label)
        following = (phase == REST) * _BACK_TO_REST + others * (1 - _BACK_TO_REST) / max(others.sum(), 1)
        transmat[offset] = leave * following / following.sum()
    transmat[phase == REST] = (phase == ONSET) / (phase == ONSET).sum() * STEP_SECONDS / _REST_SECONDS
    transmat += np.diag(1 - transmat.sum(axis=1))
    start = np.array([_START[each] for each in phase])
    return CompositeHMM(state_class, phase, means, variances, start / start.sum(), transmat)


def _onset_seconds(means: np.ndarray, variances: np.ndarray, onsets: Sequence[Signal]) -> float:
    """How long the middle state of rest, onset and apex lasts, by Baum-Welch on complete sequences."""
    if not onsets:
        return _USUAL_ONSET_SECONDS
    leave = STEP_SECONDS / _USUAL_ONSET_SECONDS
    transmat = np.array([[1 - leave, leave, 0], [0, 1 - leave, leave], [0, 0, 1]])
    hmm = WeightedHMM.of(means, variances, np.array([1.0, 0, 0]), transmat)
    hmm.transmat_prior = 1 + 10 * transmat  # a few clips alone should not settle it
    sequences = [signal.at(np.arange(signal.times[0], signal.times[-1], STEP_SECONDS)) for signal in onsets]
    lengths = [len(sequence) for sequence in sequences]
    hmm.fit(weighted(np.vstack(sequences), np.ones(sum(lengths)), lengths), lengths)
    return float(STEP_SECONDS / hmm.transmat_[1, 2])
