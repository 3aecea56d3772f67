"""`seqfer info`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import seqfer

from .terminal import say

if TYPE_CHECKING:
    from seqfer.model.parts import TrainingSet

_FEATURES = {"both": "motion and appearance", "motion": "motion alone", "appearance": "appearance alone"}


def info(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A model file, or else the default model.")
    ] = None,
) -> None:
    """Describe a model: its classes, method and training data.

    \b
    Example:
      seqfer info my.seqfer
    """
    from seqfer.sequence.verdict import HYBRID, EnsembleClassifier

    model = seqfer.load_model(file)
    classifier = model.decoder.classifier
    say(str(file or f"The default model of {installed_version()}, for non-commercial research only"))
    say(f"SHA-256: {model.sha256}")
    say(f"Classes: {', '.join(model.classes)}")
    say(f"Method: {model.method}")
    parts = ", with part states" if "parts" in model.extractor.channels else ""
    say(f"Features: {_FEATURES[model.features]}{parts}, from {model.source}")
    if isinstance(classifier, EnsembleClassifier):
        members = [
            f"HMMs with {len(classifier.hmm.means)} states",
            f"a KNN with {len(classifier.knn.labels):,} exemplars",
        ]
        members += [f"an SVM with {len(classifier.svm.kernel.vectors):,} support vectors"] if classifier.svm else []
        alone = "" if classifier.decider == HYBRID else f". The verdict is the {classifier.decider.upper()}'s alone"
        say(f"Members: {', '.join(members)}{alone}")
    if net := model.extractor.net:
        seen = "; ".join(f"{name} ({', '.join(parts)})" for name, parts in net.trained_on.items())
        say(f"Appearance net: {sum(layer.weights.size for layer in net.layers):,} weights, trained on {seen}")
    print_training_sets(model.trained_on)


def print_training_sets(sets: list["TrainingSet"]) -> None:
    for each in sets:
        used, skipped = sum(each.used.values()), sum(each.skipped.values())
        credit = f" ({each.credit})" if each.credit else ""
        say(f"{each.name}{credit}: found {used + skipped:,}, used {used:,}, skipped {skipped:,}")
        say("  used: " + ", ".join(f"{name} {count:,}" for name, count in each.used.items()))
        for reason, count in each.skipped.items():
            say(f"  skipped {count:,}: {reason}")


def installed_version() -> str:
    from importlib.metadata import version

    return f"seqfer {version('seqfer')}"
