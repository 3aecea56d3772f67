"""Draws a result's timeline."""

from collections import defaultdict
from typing import Any

import numpy as np

from seqfer.export.figures import Figure, lettering_for
from seqfer.export.lanes import Lanes
from seqfer.results.data import ResultData
from seqfer.support.errors import SeqferError

from matplotlib.axes import Axes  # isort: skip  # after `figures`, which names the extra if it is missing
from matplotlib.patches import Patch  # isort: skip

_MOST_FACES = 6
_DOUBT = dict[str, Any](edgecolor="white", hatch="////", linewidth=0)


def plot_timeline(result: ResultData, face: int | None) -> Figure:
    lanes = Lanes(result)
    with lettering_for([lanes.name, *lanes.colours]):
        return _draw(lanes, face)


def _draw(lanes: Lanes, face: int | None) -> Figure:
    if face is not None and face not in lanes.faces:
        raise SeqferError(f"{lanes.name} has no face {face}")
    faces = lanes.most_seen(_MOST_FACES) if face is None else [face]
    count = max(len(faces), 1)
    figure = Figure(figsize=(10, 1.2 + 2.1 * count), layout="constrained")
    axes = figure.subplots(2 * count, sharex=True, height_ratios=(1, 5) * count)
    left_out = f" (the {count} faces seen longest, of {len(lanes.faces)})" if len(lanes.faces) > count else ""
    figure.suptitle(lanes.name + (left_out if face is None else "") + ("" if faces else ": no face"))
    for lane, curves in zip(axes[::2], axes[1::2], strict=True):
        lane.set(yticks=[], ylim=(0, 1))
        lane.tick_params(bottom=False)
        curves.set(ylabel="probability", ylim=(-0.02, 1.02), yticks=(0, 0.5, 1))
        curves.spines[["top", "right"]].set_visible(False)
    for number, lane, curves in zip(faces, axes[::2], axes[1::2], strict=False):
        _draw_face(lanes, number, lane, curves)
    axes[-1].set(xlabel="seconds", xlim=(0, lanes.duration))
    keys = [Patch(color=colour) for colour in lanes.colours.values()]
    keys += [Patch(facecolor="dimgrey", **_DOUBT), Patch(fill=False)]
    figure.legend(keys, [*lanes.colours, "doubtful", "no face"], loc="outside lower center", ncols=5, frameon=False)
    return figure


def _draw_face(lanes: Lanes, face: int, lane: Axes, curves: Axes) -> None:
    bars = defaultdict(list)
    for name, start, stop in lanes.expressions(face):
        bars[name].append((start, stop - start))
    for name, spans in bars.items():
        lane.broken_barh(spans, (0, 1), facecolor=lanes.colours[name])
    doubts = [(start, stop - start) for _, start, stop in lanes.doubts(face)]
    lane.broken_barh(doubts, (0, 1), facecolor="none", **_DOUBT)
    lane.set_ylabel(f"face {face}", rotation=0, ha="right", va="center")
    # Frames without the face break the curves.
    rows = lanes.faces[face].set_index("frame").reindex(np.arange(len(lanes.edges) - 1))
    for name, colour in lanes.colours.items():
        curves.plot(lanes.edges[:-1], rows[f"p_{name}"], color=colour, marker="o" if len(rows) == 1 else "")
