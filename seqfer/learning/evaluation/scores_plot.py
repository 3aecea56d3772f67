"""Draws an evaluation, or several side by side."""

from typing import TYPE_CHECKING

import numpy as np

from seqfer.export.figures import Figure, lettering_for
from seqfer.sequence.verdict import HYBRID

if TYPE_CHECKING:
    from seqfer.learning.evaluation.scores import Evaluation

_BLUE = "#0072b2"


def plot_comparison(evaluations: "list[Evaluation]") -> Figure:
    first = evaluations[0]
    with lettering_for([first.dataset]):
        figure = Figure(figsize=(7, 1.4 + 0.3 * len(evaluations)), layout="constrained")
        figure.suptitle(f"{first.dataset}: {first.samples:,} samples, {first.protocol}")
        if first.caution:
            figure.supxlabel(first.caution, fontsize="small")
        axes = figure.subplots()
        names = [f"{each.method} {each.folds_unlike(first)}".strip() for each in evaluations]
        axes.hlines(names, *100 * np.array([each.interval for each in evaluations]).T, color="#999")
        axes.plot([100 * each.accuracy for each in evaluations], names, "o", color=_BLUE, clip_on=False)
        axes.set(xlabel="accuracy in %, with its 95% interval", xlim=(0, 100), ylim=(len(names) - 0.5, -0.5))
        axes.grid(color="#eee")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def plot_scores(scores: "Evaluation") -> Figure:
    with lettering_for([scores.dataset, *scores.confusion.index]):
        return _draw(scores)


def _draw(scores: "Evaluation") -> Figure:
    counts, classes = scores.confusion.to_numpy(), scores.confusion.index
    growth = 0.3 * min(max(len(classes) - 10, 0), 60)  # inches, so that many classes stay legible
    figure = Figure(figsize=(10 + growth, 5.2 + growth), layout="constrained")
    matrix, bars = figure.subplots(1, 2, width_ratios=(6 + growth, 4))
    figure.suptitle(f"{scores.method} on {scores.dataset}: {scores.samples:,} samples, {scores.protocol}")
    if scores.caution:
        figure.supxlabel(scores.caution, fontsize="small")

    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    matrix.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        matrix.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    matrix.set_xticks(range(len(classes)), classes, rotation=45, ha="right")
    matrix.set_yticks(range(len(classes)), classes)
    matrix.set(xlabel="verdict", ylabel="label")

    members = scores.members if scores.method == HYBRID else {}
    accuracies = {name.upper(): value for name, value in members.items()} | {scores.method: scores.accuracy}
    colours = ["#999"] * len(members) + [_BLUE]
    drawn = bars.bar(list(accuracies), [100 * value for value in accuracies.values()], color=colours)
    bars.bar_label(drawn, fmt="%.1f", label_type="center", color="white")
    bars.vlines(scores.method, *(100 * end for end in scores.interval), color="black")
    bars.set(
        ylabel="accuracy in %, with its 95% interval", ylim=(0, 100), xlim=(len(members) / 2 - 2, len(members) / 2 + 2)
    )
    bars.spines[["top", "right"]].set_visible(False)
    return figure
