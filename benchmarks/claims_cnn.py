"""Tests what is claimed for cnn-mcf-elm: python benchmarks/claims_cnn.py ckplus|ferplus [--tuning]

Do joined layers beat the last layer, and does the ELM beat softmax and an SVM? Each fold trains one net, and every
classifier gets that net's features. CK+ is split by subject and scored on last frames, and FER+ on its test split.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from time import process_time

import numpy as np
import pandas as pd
from common import data_folder, lead, percent, print_header, print_row, tuning_subjects
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from seqfer.face.track import Track
from seqfer.features.neutral import NEUTRAL
from seqfer.features.steps.chain import run
from seqfer.learning.datasets.dataset import EXPRESSIONS, Dataset, Sample
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.learning.estimators.elm import standardising
from seqfer.learning.evaluation.folds import deal_folds
from seqfer.learning.fitting.pipelines import fit_classifier, fit_steps
from seqfer.methods.cnn_mcf_elm import LAYERS, METHOD, turned
from seqfer.support.progress import no_progress
from seqfer.support.threads import one_thread_each

NET, ELM = (estimator for _, estimator in METHOD.pipeline.steps)
RIVALS = {"ELM": ELM, "Softmax": LogisticRegression(C=10, max_iter=300), "SVM": SVC(C=100, gamma=0.2)}
MOST_ROWS_FOR_RIVALS = 8000  # the SVM's time grows with their square, so all three get the same random few
LAST_LAYER = slice(-14 * LAYERS[-1].channels, None)
CLAIMS = [("Joined layers", "Last layer"), ("ELM", "Softmax"), ("ELM", "SVM")]

Clips = list[tuple[Sample, Track]]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("dataset", choices=["ckplus", "ferplus"])
    parser.add_argument("--tuning", action="store_true", help="test only where settings may be chosen")
    options = parser.parse_args()
    data = read_dataset(data_folder() / options.dataset)
    results, costs = [], defaultdict(list)
    for training, test in splits(data, options.tuning):
        right = {}
        with one_thread_each():
            for name, verdicts, rows, seconds in contest(training, test, bool(data.starts_at_rest)):
                right[name] = np.array(EXPRESSIONS)[verdicts] == [sample.label for sample, _ in test]
                costs[name].append((rows, seconds))
        results.append(pd.DataFrame(right, [sample.person for sample, _ in test]))
    right = pd.concat(results)

    print_header(f"{data.name}, {len(right)} faces", "Accuracy", "Training rows", "Fitting, CPU s")
    for name, cost in costs.items():
        rows, seconds = np.mean(cost, axis=0)
        print_row([name, percent(right[name].mean()), f"{rows:,.0f}", f"{seconds:.1f}"])
    print_header("Claim", "Lead in points (95% interval)")
    for first, second in CLAIMS:
        print_row([f"{first} over {second}", lead(right[first], right[second], right.index)])


def splits(data: Dataset, tuning: bool) -> Iterator[tuple[Clips, Clips]]:
    if data.samples[0].split:
        tested = "validation" if tuning else "test"
        samples = [
            each for each in data.samples if each.split == tested or (each.split == "train" and not each.unclear)
        ]
        folds = {sample: 0 for sample in samples if sample.split == tested}
    else:
        people = tuning_subjects(sample.subject for sample in data.samples)
        samples = [sample for sample in data.samples if not tuning or sample.subject in people]
        folds = deal_folds(replace(data, samples=samples), METHOD.most_folds, "subject")
    clips = track_dataset(replace(data, samples=samples)).clips
    for fold in sorted(set(folds.values())):
        yield [clip for clip in clips if folds.get(clip[0]) != fold], [c for c in clips if folds.get(c[0]) == fold]


def contest(training: Clips, test: Clips, rests: bool) -> Iterator[tuple[str, np.ndarray, int, float]]:
    """Each classifier's name, its verdicts, and the rows and seconds that it was fitted with."""
    rows, targets = training_rows(training, rests)
    net, features = fit_steps([NET], rows, targets, np.ones(len(rows)))
    tested = run(net, np.array([track.crops[-1].ravel() for _, track in test]))
    scale = standardising(features)  # as the ELM does for itself
    features, tested = scale(features), scale(tested)
    every = slice(None)
    some = np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS_FOR_RIVALS]
    entries = [("Joined layers", ELM, every, every), ("Last layer", ELM, every, LAST_LAYER)]
    entries += [(name, rival, some, every) for name, rival in RIVALS.items()]
    for name, classifier, chosen, columns in entries:
        seen, started = features[chosen, columns], process_time()
        steps = fit_classifier(classifier, seen, targets[chosen], np.ones(len(seen)), no_progress)
        seconds, scores = process_time() - started, run(steps, tested[:, columns])
        assert scores.shape[1] == len(EXPRESSIONS), "a class is missing from the training rows"
        if rests:  # no last frame is neutral
            scores[:, EXPRESSIONS.index(NEUTRAL)] = -np.inf
        yield name, scores.argmax(axis=1), min(len(seen), ELM.most_rows), seconds


def training_rows(clips: Clips, rests: bool) -> tuple[np.ndarray, np.ndarray]:
    """Last frames, and first frames as neutral where clips start at rest; mirrored, and then turned."""
    labelled = [(track.crops[-1], sample.label) for sample, track in clips]
    labelled += [(track.crops[0], NEUTRAL) for _, track in clips if rests]
    faces, labels = zip(*labelled, strict=True)
    rows = np.concatenate([faces, np.flip(faces, axis=2)]).reshape(2 * len(faces), -1)
    rows = np.vstack([rows, *turned(rows)])
    targets = np.equal.outer(labels, EXPRESSIONS).astype(np.float32)
    return rows, np.tile(targets, (len(rows) // len(faces), 1))


if __name__ == "__main__":
    main()
