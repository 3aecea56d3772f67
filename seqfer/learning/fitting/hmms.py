"""Fits the network of HMMs."""

from collections.abc import Sequence

import numpy as np

from seqfer.features.channels import Signal
from seqfer.sequence.grid import STEP_SECONDS
from seqfer.sequence.hmm import APEX, OFFSET, ONSET, REST, CompositeHMM, weighted
from seqfer.sequence.weighted_hmm import WeightedHMM

# Posed clips cannot say how long a face rests or holds an expression, or what follows what. These are our choices.
_REST_SECONDS, _APEX_SECONDS = 20.0, 3.0
_BACK_TO_REST = 0.9
_USUAL_ONSET_SECONDS = 0.3  # where no clip shows a whole onset
_START = {REST: 3.0, APEX: 1.0, ONSET: 0.01, OFFSET: 0.01}  # the odds of each state in a video's first frame


def fit_hmm(class_means: np.ndarray, has_neutral: bool, onsets: Sequence[tuple[int, Signal]]) -> CompositeHMM:
    """From each class's mean observation, round which it scatters by 1, and the onsets that were filmed throughout."""
    states = []
    unit = np.ones(class_means.shape[1])
    for label, mean in enumerate(class_means):
        if has_neutral and label == 0:
            states.append((label, REST, mean, unit))
            continue
        # A rising face is anywhere on the line from rest to the apex. CK+ has no offsets; they mirror onsets.
        rest = class_means[0] if has_neutral else mean
        rising = (rest + mean) / 2, unit + np.square(mean - rest) / 12
        states += [(label, ONSET, *rising), (label, APEX, mean, unit), (label, OFFSET, *rising)]
    state_class, phase, means, variances = (np.array(column) for column in zip(*states, strict=True))

    transmat = np.zeros((len(states), len(states)))
    for onset in np.flatnonzero(phase == ONSET).tolist():
        apex, offset, label = onset + 1, onset + 2, state_class[onset]
        path, own_onsets = [0, onset, apex], [signal for each, signal in onsets if each == label]
        transmat[onset, apex] = leave = STEP_SECONDS / _onset_seconds(means[path], variances[path], own_onsets)
        transmat[apex, offset] = STEP_SECONDS / _APEX_SECONDS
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
