"""Fits the measures' heads: a logistic regression for each, on the half of the face in which its sign shows."""

from collections.abc import Collection

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import Ridge

from seqfer.features.linear import Linear, blocks
from seqfer.learning.default.coded_faces import CodedFaces
from seqfer.learning.fitting.linear_maps import principal_axes
from seqfer.measures.evidence import PERSONAL_SHARE
from seqfer.measures.heads import HEADS, LOWER_UNITS, UNITS, UPPER_UNITS, Heads

_GRADIENTS, _SHAPE = 8 * 8 * 12, 68 * 2  # the widths of the channels that follow the embedding
_UPPER_POINTS, _LOWER_POINTS = np.r_[17:31, 36:48], np.r_[3:14, 31:36, 48:68]
_AXES = (300, 150, 30)  # of the embedding, the gradients and the shape, in each half of the face
_EMPHASIS = (1.0, 1.2, 0.7)  # likewise: the shape is the least steady
_WHITENING = 0.5  # halfway, so that the penalty falls most on the slight axes
_PENALTY = 3e-4
_STEADINESS = 0.02  # the penalty on what differs between mirrored or relit copies of a face
_WEAK_WEIGHT = 0.25  # of all the weak labels together, against CK+'s codes
_VOTED_WEIGHT = 3.0  # the same for a smile or an expression, where the other sets' labels are people's own
_BALANCE = 0.5  # 0 weighs faces as they come, 1 weighs present and absent the same
_UNIT_THRESHOLD = -0.1  # the logit with the best F1 over all units
_STEPS = 30
_MOTION_PENALTY = 1e-4  # per face, in square eye distances: points that move less than a hundredth say little
_REST = 70  # the percentile of neutral faces' evidence that still reads as rest
_MARGIN = 97.5  # so many in a hundred neutral faces must show no sign when their own baseline is not known
_APEX = 90  # the percentile of the posed faces with a sign that counts as a strong pose


class HeadFitter:
    """Finds the faces' principal axes once, for several fits."""

    def __init__(self, faces: CodedFaces) -> None:
        self._faces = faces
        width = faces.features.shape[1]
        unposed = faces.features[faces.subjects == ""][::2]  # without CK+, so that its folds can share the axes
        self._axes = np.hstack([_half_axes(unposed, half) for half in (0, 1)])
        self._mean = unposed.mean(axis=0, dtype=np.float32)
        self._values = np.vstack(
            [(faces.features[each] - self._mean) @ self._axes for each in blocks(len(faces.rests))]
        )
        self._shapes = faces.features[:, width - _SHAPE :].astype(np.float32)

    def fit(self, left_out: Collection[str] = ()) -> Heads:
        """`left_out` names subjects of CK+."""
        faces = self._faces
        used = ~np.isin(faces.subjects, list(left_out))
        posed = np.flatnonzero(used & (faces.subjects != ""))
        slopes, bias = self._regressions(posed, np.flatnonzero(faces.subjects == ""), used)
        bias[: len(UNITS)] -= _UNIT_THRESHOLD
        evidence = self._values @ slopes + bias
        shift = _best_threshold(evidence, faces, HEADS.index("smile"))
        evidence, bias = evidence - shift, bias - shift

        moves = (each[posed] - each[faces.rests[posed]] for each in (self._shapes, evidence))
        moved = Ridge(_MOTION_PENALTY * len(posed), fit_intercept=False).fit(*moves).coef_.T.astype(np.float32)
        motion = Linear(moved, -self._shapes[faces.neutral].mean(axis=0) @ moved)
        weights = self._axes @ slopes
        neutral, shown = evidence[faces.neutral], np.where(faces.targets[posed] > 0.5, evidence[posed], np.nan)
        margin = np.percentile(neutral, _MARGIN, axis=0).clip(0) * (np.array(HEADS) != "smile")
        return Heads(
            evidence=Linear(weights, bias - self._mean @ weights),
            motion=motion,
            population=np.array([neutral.mean(axis=0), np.zeros(len(HEADS))], np.float32),
            rest=np.percentile(neutral, _REST, axis=0),
            apex=np.nanpercentile(shown, _APEX, axis=0),
            margin=margin,
        )

    def _regressions(self, posed: np.ndarray, others: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each posed face counts twice, alone and against its own neutral face, since a head must serve for both."""
        faces, values = self._faces, self._values
        offsets = values[faces.rests[posed]] - values[faces.neutral].mean(axis=0)
        inputs = np.vstack([values[posed], values[posed] - PERSONAL_SHARE * offsets, values[others]])
        rows = np.concatenate([posed, posed, others])
        weights = faces.weights[rows] / (2 * len(posed))
        weak = np.where(np.isin(HEADS, UNITS), _WEAK_WEIGHT, _VOTED_WEIGHT)
        weights[-len(others) :] *= weak * 2 * len(posed) / len(others)
        copies = np.flatnonzero(used & (faces.originals != np.arange(len(used))))
        differences = values[copies] - values[faces.originals[copies]]
        penalty = _PENALTY * np.eye(values.shape[1]) + _STEADINESS * differences.T @ differences / len(copies)

        slopes, bias = np.zeros((values.shape[1], len(HEADS)), np.float32), np.zeros(len(HEADS), np.float32)
        half = sum(_AXES)
        views = {UPPER_UNITS: slice(half), LOWER_UNITS: slice(half, None), HEADS[len(UNITS) :]: slice(None)}
        for names, view in views.items():
            heads = np.isin(HEADS, names)
            targets = faces.targets[rows][:, heads]
            fitted = _logistic(inputs[:, view], targets, weights[:, heads], penalty[view, view])
            slopes[view, heads], bias[heads] = fitted[:-1], fitted[-1]
        return slopes, bias


def _half_axes(features: np.ndarray, half: int) -> np.ndarray:
    """(width, axes) for the upper half of the face, 0, or the lower, 1. Both maps are stored row by row."""
    ends = features.shape[1] - _SHAPE - _GRADIENTS, features.shape[1] - _SHAPE
    embedding, gradients, shape = np.split(np.arange(features.shape[1]), ends)
    points = (_UPPER_POINTS, _LOWER_POINTS)[half]
    channels = np.split(embedding, 2)[half], np.split(gradients, 2)[half], shape.reshape(68, 2)[points].ravel()
    parts = []
    for columns, count, emphasis in zip(channels, _AXES, _EMPHASIS, strict=True):
        parts.append(np.zeros((features.shape[1], count), np.float32))
        parts[-1][columns] = emphasis * principal_axes(features[:, columns], count, _WHITENING).weights
    return np.hstack(parts)


def _logistic(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """(inputs + 1, heads), with the bias last. scikit-learn has neither soft targets nor a matrix for a penalty."""
    shares = np.average(targets, axis=0, weights=weights)
    present, absent = weights * targets * shares**-_BALANCE, weights * (1 - targets) * (1 - shares) ** -_BALANCE
    present, weights = (each / (present + absent).sum(axis=0) for each in (present, present + absent))
    inputs, penalty = np.column_stack([inputs, np.ones(len(inputs), np.float32)]), np.pad(penalty, (0, 1))
    # In coordinates that make the loss about round, a few dozen steps reach its minimum.
    curvatures, axes = np.linalg.eigh(0.08 * (inputs.T * weights.mean(axis=1)) @ inputs + penalty)
    rounding = (axes / np.sqrt(curvatures)).astype(np.float32)
    inputs, penalty = inputs @ rounding, rounding.T @ penalty @ rounding

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = flat.reshape(len(penalty), -1)
        logits, pull = inputs @ slopes.astype(np.float32), penalty @ slopes
        total = (weights * np.logaddexp(0, logits) - present * logits).sum(dtype=float) + (slopes * pull).sum() / 2
        return total, (inputs.T @ (weights * expit(logits) - present) + pull).ravel()

    start = np.zeros(len(penalty) * targets.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    return rounding @ found.x.reshape(len(penalty), -1)


def _best_threshold(evidence: np.ndarray, faces: CodedFaces, head: int) -> np.ndarray:
    """(heads,) 0 but for this head: where people's own judgement of its sign is evenly divided."""
    judged = faces.weights[:, head] > 1
    slope, bias = _logistic(
        evidence[judged][:, [head]],
        faces.targets[judged][:, [head]],
        np.ones((judged.sum(), 1), np.float32),
        np.zeros((1, 1)),
    )
    return (np.eye(len(HEADS))[head] * -bias / slope).astype(np.float32)
