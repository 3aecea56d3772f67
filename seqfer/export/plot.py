"""Draws a result's timeline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from seqfer.export.captions import requested_columns, spoken
from seqfer.export.figures import Figure, lettering_for
from seqfer.export.lanes import LaneBar, Lanes
from seqfer.measures.declaration import Column
from seqfer.results.data import ResultData
from seqfer.support.errors import SeqferError

from matplotlib.axes import Axes  # isort: skip  # after `figures`, which names the extra if it is missing
from matplotlib.patches import Patch  # isort: skip

_MOST_FACES = 6  # more would not fit a page
_DOUBT = dict[str, Any](edgecolor="white", hatch="////", linewidth=0)
_MEASURE_COLOUR = "#39424e"
_INCHES = {"lane": 0.32, "probabilities": 1.5, "number": 0.75, "flag": 0.2, "state": 0.75}


def plot_timeline(result: ResultData, face: int | None = None, measures: str | Sequence[str] | None = None) -> Figure:
    lanes = Lanes(result)
    if face is not None and face not in lanes.faces:
        why = ": that is a picture, not a person" if face in lanes.pictures else ""
        raise SeqferError(f"{lanes.name} has no face {face}{why}")
    if measures is None:
        columns = [column for column in lanes.measures if column.shown]
    else:
        columns = requested_columns(measures, result.timeline.columns)
    with lettering_for([lanes.name, *lanes.colours, *lanes.names.values()]):
        return _draw(lanes, face, columns)


def _draw(lanes: Lanes, face: int | None, columns: list[Column]) -> Figure:
    faces = lanes.most_seen(_MOST_FACES) if face is None else [face]
    count = max(len(faces), 1)
    heights = [_INCHES[kind] for kind in ("lane", "probabilities", *(column.kind for column in columns))] * count
    figure = Figure(figsize=(10, 1.3 + sum(heights) + 0.12 * len(heights)), layout="constrained")
    axes = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    left_out = f" (the {count} faces seen longest, of {len(lanes.faces)})" if len(lanes.faces) > count else ""
    figure.suptitle(lanes.name + (left_out if face is None else "") + ("" if faces else ": no face"))
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.tick_params(bottom=each is axes[-1])
        each.set(yticks=[], ylim=(0, 1))
    for number, (lane, curves, *others) in zip(faces, axes.reshape(count, -1), strict=False):
        _draw_lane(lanes, number, lane)
        _name(curves, "probability")
        curves.set(ylim=(-0.02, 1.02), yticks=(0, 0.5, 1))
        for name, colour in lanes.colours.items():
            _draw_curve(lanes, number, f"p_{name}", colour, curves)
        for column, each in zip(columns, others, strict=True):
            _draw_measure(lanes, number, column, each)
    axes[-1].set(xlabel="seconds", xlim=(0, lanes.duration))
    keys = [Patch(color=colour) for colour in lanes.colours.values()]
    keys += [Patch(facecolor="dimgrey", **_DOUBT), Patch(fill=False)]
    figure.legend(keys, [*lanes.colours, "doubtful", "no face"], loc="outside lower center", ncols=5, frameon=False)
    return figure


def _draw_lane(lanes: Lanes, face: int, axes: Axes) -> None:
    for name, spans in _spans(lanes.expressions(face)).items():
        axes.broken_barh(spans, (0, 1), facecolor=lanes.colours[name])
    for spans in _spans(lanes.doubts(face)).values():
        axes.broken_barh(spans, (0, 1), facecolor="none", **_DOUBT)
    axes.spines[:].set_visible(True)
    _name(axes, lanes.title(face), weight="bold")


def _draw_measure(lanes: Lanes, face: int, column: Column, axes: Axes) -> None:
    _name(axes, column.label)
    if column.kind == "number":
        values = _draw_curve(lanes, face, column.name, _MEASURE_COLOUR, axes)
        low, high = np.nanmin(values, initial=column.scale[0]), np.nanmax(values, initial=column.scale[1])
        margin = (high - low) / 30
        axes.set(yticks=(column.scale[0], np.mean(column.scale), column.scale[1]), ylim=(low - margin, high + margin))
        if (level := 0 if low < 0 and column.present_from is None else column.present_from) is not None:
            axes.axhline(level, color="lightgrey", linewidth=0.8, zorder=0)
        return
    spans = _spans(lanes.stretches(face, column.name))
    if column.kind == "flag":
        # Where nothing is drawn, it is unknown. The edge keeps a blink in sight in a long video.
        axes.broken_barh(spans[False], (0, 1), facecolor="#eceef1")
        axes.broken_barh(spans[True], (0, 1), color=_MEASURE_COLOUR, linewidth=0.3)
        return
    for level, state in enumerate(column.states):
        axes.broken_barh(spans[state], (level - 0.4, 0.8), facecolor=_MEASURE_COLOUR)
    axes.set_yticks(range(len(column.states)), map(spoken, column.states), fontsize="small")
    axes.set_ylim(-0.5, len(column.states) - 0.5)


def _draw_curve(lanes: Lanes, face: int, column: str, colour: str, axes: Axes) -> np.ndarray:
    """Gives the values drawn. Frames without the face break the curve, as does lost time."""
    rows, values = lanes.faces[face], np.full(len(lanes.ends), np.nan)
    values[rows["frame"]] = rows[column]
    gaps = np.flatnonzero(lanes.ends < lanes.edges[1:]) + 1
    times, values = np.insert(lanes.edges[:-1], gaps, np.nan), np.insert(values, gaps, np.nan)
    axes.plot(times, values, color=colour, marker="o" if len(values) == 1 else "")
    return values


def _spans(bars: Iterable[LaneBar]) -> dict[Any, list[tuple[float, float]]]:
    """Each value's starts and lengths."""
    spans = defaultdict(list)
    for value, start, stop in bars:
        spans[value].append((start, stop - start))
    return spans


def _name(axes: Axes, text: str, weight: str = "normal") -> None:
    axes.set_ylabel(text, rotation=0, ha="right", va="center", weight=weight)
