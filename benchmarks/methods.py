"""Every method under one test: python benchmarks/methods.py ckplus|ferplus [METHOD...]

The figures are those of `seqfer evaluate --method all`, with the papers' own and the claims that compare two methods.
"""

import sys
from dataclasses import replace

from common import data_folder, lead, percent, print_header, print_row, tuning_subjects
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from seqfer.features.linear import Linear
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.estimators.freezing import centred, frozen
from seqfer.learning.evaluation.scores import Evaluation
from seqfer.learning.evaluation.trial import Trial
from seqfer.learning.registry import in_order, kind_of, recipe_for
from seqfer.support.progress import no_progress

CLAIMS = [("fernet-2", "fernet-3"), ("lbp-svm", "gabor-svm")]


def main(folder: str, *names: str) -> None:
    data = read_dataset(data_folder() / folder)
    by_subject, by_image = (
        Trial(data, "images", "clip", None, each, False, no_progress) for each in ("subject", "image")
    )
    has_subjects = folder == "ckplus"
    names = names or [name for name in in_order() if has_subjects or name == "hybrid" or kind_of(name) == "pictures"]
    more = ["Tuning", "Others", "By image"] if has_subjects else ["Balanced"]
    print_header("Method", "Accuracy (95% interval)", *more, "Calibration", "Training, s", "ms a frame", "Reported")
    results = {}
    for name in names:
        recipe = recipe_for(name)
        results[name] = scores = by_subject.run(recipe)
        if has_subjects:
            tuning = scores.predictions["subject"].isin(tuning_subjects(scores.predictions["subject"]))
            shares = [right(scores)[tuning].mean(), right(scores)[~tuning].mean(), by_image.run(recipe).accuracy]
        else:
            shares = [scores.balanced_accuracy]
        overall = "{} ({} to {})".format(*map(percent, [scores.accuracy, *scores.interval]))
        costs = (
            f"{scores.calibration_error:.2f}",
            f"{scores.training_seconds:.1f}",
            f"{1000 * scores.frame_seconds:.2f}",
        )
        print_row([f"`{name}`", overall, *map(percent, shares), *costs, recipe.method.reported])
    print_header("This", "against this", "Lead in points (95% interval)")
    for first, second in CLAIMS:
        if first in results and second in results:
            print_row([first, second, lead_of(results[first], results[second])])
    for name, change in (("pca-ica", without_ica), ("gabor-svm", with_pca_first), ("lbp-svm", with_pca_first)):
        if name in results:
            recipe = recipe_for(name)
            pipeline = make_pipeline(*change(*(estimator for _, estimator in recipe.method.pipeline.steps)))
            changed = by_subject.run(replace(recipe, method=replace(recipe.method, pipeline=pipeline)))
            print_row([name, f"itself {change.__name__.replace('_', ' ')}", lead_of(results[name], changed)])


def right(scores: Evaluation):
    return scores.predictions["verdict"] == scores.predictions["label"]


def lead_of(first: Evaluation, second: Evaluation) -> str:
    return lead(right(first), right(second), first.predictions["subject"].fillna(first.predictions["file"]))


def without_ica(images, *rest):
    return PCA(images.n_components, svd_solver="randomized", random_state=0), *rest


def with_pca_first(*steps):
    return Reconstruction(200, svd_solver="randomized", random_state=0), *steps


class Reconstruction(PCA):
    """Each picture as its principal components rebuild it."""


@frozen.register(Reconstruction)
def _there_and_back(estimator):
    return [centred(estimator.components_.T, estimator.mean_), Linear(estimator.components_, estimator.mean_)]


if __name__ == "__main__":
    main(*sys.argv[1:])
