from dataclasses import replace
from itertools import pairwise

import pandas as pd

from seqfer.learning.evaluation.comparison import MethodComparison
from seqfer.learning.evaluation.scores import Evaluation

NAMES = [f"class {number}" for number in range(30)]
RIGHT = pd.DataFrame({"file": NAMES, "subject": NAMES, "label": NAMES, "verdict": NAMES})
SCORES = Evaluation("set", "10 folds, split by subject", "clip", RIGHT, {}, None, "lbp-svm")


def test_the_names_of_thirty_classes_stand_apart():
    (figure := SCORES.plot()).draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert all(upper.y0 > lower.y1 for upper, lower in pairwise(boxes))


def test_a_comparison_marks_a_method_that_had_fewer_folds():
    net = replace(SCORES, method="fernet-1", protocol="5 folds, split by subject")
    figure = MethodComparison([SCORES, net], {}).plot()
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["lbp-svm", "fernet-1 (5 folds)"]
    assert figure.get_suptitle().endswith("10 folds, split by subject")
