"""Turns a video of faces into a timeline of expressions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqfer.support.errors import SeqferError

if TYPE_CHECKING:
    from seqfer.analysis import Analysis, analyze
    from seqfer.calibration import calibrate
    from seqfer.labelling.merging import merge_labels
    from seqfer.labelling.sitting import label
    from seqfer.learning.evaluation.evaluate import evaluate
    from seqfer.learning.training import train
    from seqfer.model.model import Model, load_model
    from seqfer.result import Result, load_result
    from seqfer.study.comparison import compare
    from seqfer.study.photos import analyze_photos
    from seqfer.study.run import analyze_study
    from seqfer.study.summarizing import summarize

__all__ = [
    "Analysis",
    "Model",
    "Result",
    "SeqferError",
    "analyze",
    "analyze_photos",
    "analyze_study",
    "calibrate",
    "compare",
    "evaluate",
    "label",
    "load_model",
    "load_result",
    "merge_labels",
    "summarize",
    "train",
]

# Imported on first use, so that `seqfer --help` need not wait for the numerical libraries.
_HOMES = {
    "Analysis": "analysis",
    "Model": "model.model",
    "Result": "result",
    "analyze": "analysis",
    "analyze_photos": "study.photos",
    "analyze_study": "study.run",
    "calibrate": "calibration",
    "compare": "study.comparison",
    "evaluate": "learning.evaluation.evaluate",
    "label": "labelling.sitting",
    "load_model": "model.model",
    "load_result": "result",
    "merge_labels": "labelling.merging",
    "summarize": "study.summarizing",
    "train": "learning.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seqfer' has no attribute '{name}'")
    return getattr(import_module(f"seqfer.{_HOMES[name]}"), name)
