"""The model's file: which parts it may hold, under which names, and how older versions are read."""

from dataclasses import fields
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from seqfer.features.extractor import FeatureExtractor
from seqfer.features.frame_scorer import FrameScorer
from seqfer.features.linear import Linear
from seqfer.features.net import AppearanceNet
from seqfer.features.net_graph import ClassicConvolution, Convolution
from seqfer.features.neutral import NeutralEstimator
from seqfer.features.steps.arithmetic import Clamp, MatrixAxes, OneVsOne, RBFKernel, Scale
from seqfer.features.steps.measures import Measure
from seqfer.features.steps.net import ConvolutionStack, PooledMaps
from seqfer.model.parts import Exemplars, ModelParts, TrainingSet
from seqfer.sequence.episodes import SequenceDecoder
from seqfer.sequence.hmm import CompositeHMM
from seqfer.sequence.knn import NearestNeighbours
from seqfer.sequence.prior import ClassPrior
from seqfer.sequence.svm import KernelSVM
from seqfer.sequence.verdict import EnsembleClassifier, MeanScoreClassifier

KIND = "model"
FORMAT_VERSION = 3
_TYPE = "$type"
_CONVOLUTION = "weights scales bias source stride relu shortcut pool"
PARTS: dict[str, tuple[type, str]] = {
    "model": (ModelParts, "classes method features source trained_on extractor neutral decoder exemplars"),
    "exemplars": (Exemplars, "features baselines baseline_rows labels weights folds"),
    "decoder": (SequenceDecoder, "projection classifier prior speech_weight speech_doubt dissent_doubt vote_seconds"),
    "class prior": (ClassPrior, "seconds log_odds speech_log_odds"),
    "training set": (TrainingSet, "name credit used skipped seen"),
    "feature extractor": (FeatureExtractor, "reductions net"),
    "frame scorer": (FrameScorer, "channel steps part_weight classifier"),
    "appearance net": (AppearanceNet, "layers head classes trained_on"),
    "convolution": (Convolution, _CONVOLUTION),
    "classic convolution": (ClassicConvolution, f"{_CONVOLUTION} average normalisation"),
    "neutral estimator": (NeutralEstimator, "population classifier population_evidence length_power"),
    "ensemble classifier": (EnsembleClassifier, "decider hmm knn svm calibration"),
    "mean score classifier": (MeanScoreClassifier, "hmm"),
    "hmm": (CompositeHMM, "state_class state_phase means variances startprob transmat"),
    "knn": (NearestNeighbours, "projection exemplars labels weights neighbours"),
    "svm": (KernelSVM, "projection kernel margins decoding"),
    "linear": (Linear, "weights bias"),
    "scale": (Scale, "factors offsets"),
    "clamp": (Clamp, "least"),
    "rbf kernel": (RBFKernel, "vectors gamma"),
    "one vs one": (OneVsOne, "pairs sharpness"),
    "matrix axes": (MatrixAxes, "axes"),
    "measure": (Measure, "name"),
    "convolution stack": (ConvolutionStack, "convolutions size"),
    "pooled maps": (PooledMaps, "stack"),
}
"""The format: each tag's class, and the stored names of that class's fields in their order.

Classes and fields can be renamed freely. Changing a tag or a stored name needs a new version.
"""
_TAGS = {kind: tag for tag, (kind, _) in PARTS.items()}


def to_stored(value: Any) -> Any:
    """A model or any part of one, as nested dictionaries and lists."""
    if tag := next((_TAGS[kind] for kind in type(value).__mro__ if kind in _TAGS), None):
        stored = zip(PARTS[tag][1].split(), fields(value), strict=True)
        return {_TYPE: tag} | {name: to_stored(getattr(value, field.name)) for name, field in stored}
    if isinstance(value, dict):
        return {key: to_stored(item) for key, item in value.items()}
    return [to_stored(item) for item in value] if isinstance(value, list) else value


def from_stored(contents: dict[str, Any]) -> ModelParts:
    """Raises TypeError or LookupError for a part that is missing, or of another type than its place takes."""
    version = contents.pop("version")
    if version < 2:  # it knew the hybrid alone
        contents["method"] = contents["judge"]["decider"] = "hybrid"
    return _restored(ModelParts, _from_version_2(contents) if version < 3 else contents)


def _restored(expected: Any, stored: Any) -> Any:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin in (list, dict) and not isinstance(stored, origin):
        raise TypeError(f"expected {expected}")
    if origin is list:
        return [_restored(arguments[0], item) for item in stored]
    if origin is dict:
        return {key: _restored(arguments[1], item) for key, item in stored.items()}
    value = stored
    if isinstance(stored, dict):
        kind, names = PARTS[stored[_TYPE]]
        value = kind(*(_restored(hint, stored[name]) for name, hint in zip(names.split(), _hints(kind), strict=True)))
    if type(value) not in (arguments if origin is UnionType else (expected,)):
        raise TypeError(f"expected {expected}")
    if isinstance(value, np.ndarray | float) and not (
        np.asarray(value).dtype.kind in "fi" and np.isfinite(value).all()
    ):
        raise TypeError("expected real numbers")
    return value


@cache
def _hints(kind: type) -> list[Any]:
    return list(get_type_hints(kind).values())


_RENAMED_IN_3 = {
    "describer": "extractor",
    "judge": "classifier",
    "network": "hmm",
    "start": "startprob",
    "moves": "transmat",
    "view": "projection",
}
_KEYED_BY_USERS = ("used", "skipped")  # a class may be called `start`


def _from_version_2(stored: Any) -> Any:
    """Version 2 has no tags: a part is known by the names of its fields."""
    if isinstance(stored, list):
        return [_from_version_2(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    part = {
        _RENAMED_IN_3.get(key, key): item if key in _KEYED_BY_USERS else _from_version_2(item)
        for key, item in stored.items()
    }
    if part.keys() == {"pairs"}:
        part["sharpness"] = 4.0
    if "contests" in part:  # it counted wins, and so does a decoding this sharp
        part["kernel"] = _from_version_2({name: part.pop(name) for name in ("vectors", "gamma")})
        part["decoding"] = {_TYPE: "one vs one", "pairs": part.pop("pairs"), "sharpness": 1e6}
        part["margins"] = part.pop("contests")
    if "population" in part:  # it took a face for the resting one however short the footage
        part |= {"population_evidence": 0.0015, "length_power": 0.0}
    if "extractor" in part:  # it had even classes, no regard for speech and no vote on rest
        decoder = {name: part.pop(name) for name in ("projection", "classifier")}
        decoder |= {
            "prior": to_stored(ClassPrior.even(len(part["classes"]))),
            "speech_weight": 1.0,
            "speech_doubt": 0.0,
            "dissent_doubt": 0.0,
            "vote_seconds": 0.0,
        }
        part |= {"decoder": {_TYPE: "decoder"} | decoder, "exemplars": None}
    tag = next((tag for tag, (_, names) in PARTS.items() if part.keys() == set(names.split())), None)
    return part if tag is None else {_TYPE: tag} | part
