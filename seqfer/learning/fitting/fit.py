"""Fits a model of any method to measured clips."""

from collections.abc import Sequence

from seqfer.learning.fitting.clips import Clip, with_rated_parts
from seqfer.learning.fitting.examples import classes_of
from seqfer.learning.fitting.frame_fit import fit_frame_model
from seqfer.learning.fitting.sequence_fit import fit_sequence_model
from seqfer.learning.method import FrameMethod, Recipe
from seqfer.model.model import Model
from seqfer.support.errors import SeqferError
from seqfer.support.progress import Progress, no_progress
from seqfer.support.threads import one_thread_each


def fit_model(clips: Sequence[Clip], recipe: Recipe, progress: Progress = no_progress) -> Model:
    classes = classes_of(clips, recipe.start_from.classes if recipe.start_from else ())
    if len(classes) < 2:
        raise SeqferError(f"training needs usable samples of two classes, and has only '{''.join(classes)}'")
    if recipe.parts:
        # In use there are no raters. So of a clip and its mirror image, one keeps seqfer's own reading.
        clips = [clip if clip.mirrored else with_rated_parts(clip) for clip in clips]
    with one_thread_each():
        if isinstance(recipe.method, FrameMethod):
            return fit_frame_model(clips, classes, recipe, progress)
        return fit_sequence_model(clips, classes, recipe)
