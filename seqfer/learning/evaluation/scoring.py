"""Has a model name whole clips, as an evaluation needs."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from seqfer.features.observation import observe, summarise
from seqfer.learning.fitting.clips import Clip
from seqfer.learning.fitting.examples import AT_APEX
from seqfer.learning.fitting.sequence_fit import neutral_faces
from seqfer.model.model import Model
from seqfer.sequence.grid import grid_for
from seqfer.sequence.verdict import HYBRID, EnsembleClassifier, MeanScoreClassifier, SegmentFeatures


def name_clips(model: Model, clips: Sequence[Clip], baseline: str, labels: Collection[str]) -> pd.DataFrame:
    """The predictions of an `Evaluation`. Verdicts are among `labels`, the classes that the data set has."""
    allowed = np.isin(model.classes, list(labels))
    classifier = model.decoder.classifier
    stretches = clip_stretches(model, clips, baseline, allowed)
    log_prior = np.where(allowed, [model.decoder.prior.at(np.ptp(clip.times))[0] for clip in clips], -np.inf)
    votes = classifier(stretches, log_prior)
    named = {"verdict": votes.verdict}
    if isinstance(classifier, EnsembleClassifier) and classifier.decider != HYBRID:
        named[classifier.decider] = votes.verdict
    elif isinstance(classifier, EnsembleClassifier) and classifier.svm:
        svm = classifier.svm.predict(np.array([stretch.summary for stretch in stretches]), log_prior)
        named |= {"hmm": votes.hmm, "knn": votes.knn, "svm": svm}
    return pd.DataFrame(
        {
            "file": [clip.sample.name for clip in clips],
            "subject": [clip.sample.subject for clip in clips],
            "label": [clip.sample.label for clip in clips],
            "confidence": classifier.confidence(votes).astype(float),
            **{column: np.array(model.classes)[indices] for column, indices in named.items()},
        }
    )


def clip_stretches(model: Model, clips: Sequence[Clip], baseline: str, allowed: np.ndarray) -> list[SegmentFeatures]:
    """The stretch of each clip that is to be named. Labels play no part."""
    extracted = [model.extractor.reduce(clip.measured) for clip in clips]
    at_frames = [signals.at(clip.times) for signals, clip in zip(extracted, clips, strict=True)]
    neutrals = neutral_faces(clips, at_frames, [model.neutral] * len(clips), baseline)
    stretches = []
    for clip, signals, neutral in zip(clips, extracted, neutrals, strict=True):
        steps = grid_for(np.arange(len(clip.times)), clip.times).times
        # Where no clip is neutral, each is known to hold an expression, and is named where it is furthest from rest.
        at_peak = model.knows_neutral and not allowed[0]
        if at_peak and isinstance(model.decoder.classifier, MeanScoreClassifier) and clip.progress is not None:
            # Scores say how sure a frame is and not how far it has moved, so the landmarks find the apex.
            steps, at_peak = clip.times[clip.progress >= AT_APEX], False
        features = signals.at(steps)
        observed = observe(model.decoder.projection, features, neutral)
        kept = np.ones(len(observed), bool)
        if at_peak:
            away = np.linalg.norm(observed - model.decoder.classifier.hmm.typical(0), axis=1)
            kept = away - away.min() >= AT_APEX * np.ptp(away)
        trust = np.ones(kept.sum())
        stretches.append(SegmentFeatures(observed[kept], trust, summarise(features[kept], neutral, trust)))
    return stretches
