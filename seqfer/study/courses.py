"""Each measure's mean course across participants, for the index to draw."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from seqfer.export.palette import colours
from seqfer.measures.declaration import Column
from seqfer.study.sheet import SheetRow
from seqfer.study.summary import Case, Layout
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed

_LEAST_USABLE_SHARE = 0.5  # of a segment's length
_MOST_POINTS = 300  # in one curve: a figure is not much wider in pixels
_MOST_POINTS_IN_ALL = 3000  # for one measure, which keeps the page to a few MB
_LEAST_POINTS = 10


def sheet_columns(asked: Iterable[str], row: SheetRow) -> list[str]:
    """The columns that `--by` names, as the sheet spells them."""
    names = {as_typed(name): name for name in ("video", "participant", *row.cells) if name not in ("face", "neutral")}
    columns = [part for each in asked for part in ([each] if as_typed(each) in names else each.split(","))]
    if unknown := [name for name in columns if as_typed(name) not in names]:
        raise SeqferError(f"'{unknown[0]}' is no column of the study's sheet: use one of {', '.join(names.values())}")
    return list(dict.fromkeys(names[as_typed(name)] for name in columns))


def scarce_cases(cases: Sequence[Case]) -> list[dict[str, Any]]:
    """Those with too little usable time."""
    return [
        {"video": case.video, "face": None, **case.figures}
        | {key: case.cells.get(key) for key in ("participant", "segment")}
        for case in cases
        if case.statistics is not None and case.figures["seconds_used"] < _LEAST_USABLE_SHARE * case.figures["seconds"]
    ]


def mean_courses(
    cases: Sequence[Case], layout: Layout, measures: Mapping[int, Column], by: Sequence[str]
) -> dict[str, Any]:
    """A panel for each segment, with a curve for each group. Without two bins in any there is nothing to draw."""
    curves: dict[tuple[str, str], dict[object, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    panels: dict[str, int] = {}  # each one's place in the sheet
    groups: dict[str, int] = {}
    for case in cases:
        cells = case.cells | {"video": case.video}
        panel = "" if "segment" in by else cells.get("segment", "")
        group = ", ".join(cells.get(name) or "(empty)" for name in by)
        panels.setdefault(panel, len(panels))
        groups.setdefault(group, len(groups))
        if case.course is not None and case.course[:, 1].any():
            curves[panel, group][cells["participant"] or (case.video, case.figures["face"])].append(case.course)
    curves = dict(sorted(curves.items(), key=lambda each: (panels[each[0][0]], groups[each[0][1]])))
    most_points = int(np.clip(_MOST_POINTS_IN_ALL / max(len(curves), 1), _LEAST_POINTS, _MOST_POINTS))
    longest: dict[str, int] = defaultdict(int)
    for (panel, _), people in curves.items():
        longest[panel] = max(longest[panel], *(len(course) for own in people.values() for course in own))
    if max(longest.values(), default=0) < 2:
        return {}
    traces = {
        at: {
            "name": each.name,
            "label": each.label,
            "shown": each.shown,
            "share": each.kind == "flag",
            "scale": each.scale,
        }
        for at, each in measures.items()
    }
    for at, name in enumerate(layout.classes, len(layout.measures)):
        traces[at] = {"name": f"share_{name}", "label": name, "shown": True, "share": True, "scale": (0, 1)}
    drawn, known = [], np.zeros(len(layout.measures) + len(layout.classes), bool)
    for (panel, group), people in curves.items():
        step = math.ceil(longest[panel] / most_points)
        first, mean, margin = _mean_and_margin(list(people.values()), layout.bin, step)
        known |= ~np.isnan(mean).all(axis=0)
        seen = sum(any(course[course[:, 0] >= 0, 1].any() for course in own) for own in people.values())
        about = {"panel": panel, "group": group, "people": seen, "bin": round(step * layout.bin, 6)}
        drawn.append((about | {"first": first}, mean, margin))
    traces = {at: trace for at, trace in traces.items() if known[at]}
    return {
        "by": list(by),
        "colours": colours(f" {group}" for group in groups),  # the space keeps a class's colour away
        "measures": list(traces.values()),
        "curves": [
            about
            | {"mean": [_listed(mean[:, at]) for at in traces], "margin": [_listed(margin[:, at]) for at in traces]}
            for about, mean, margin in drawn
        ],
    }


def _mean_and_margin(people: list[list[np.ndarray]], width: float, step: int) -> tuple[int, np.ndarray, np.ndarray]:
    """In bins of `step` times `width`: the first one's index, and (bins, k) means and half 95% intervals."""
    from scipy.special import stdtrit

    tables = [np.vstack(own) for own in people]
    bins = [np.round(table[:, 0] / width).astype(int) // step for table in tables]
    first, last = min(each.min() for each in bins), max(each.max() for each in bins)
    count, total, squares = np.zeros((3, last - first + 1, tables[0].shape[1] - 2))
    # Each participant counts once, however many trials or videos they have.
    for table, own in zip(tables, bins, strict=True):
        weights = ~np.isnan(table[:, 2:]) * np.maximum(table[:, 1:2], 1e-6)
        seconds, sums = np.zeros((2, *count.shape))
        np.add.at(seconds, own - first, weights)
        np.add.at(sums, own - first, weights * np.nan_to_num(table[:, 2:]))
        mean = sums / np.where(seconds > 0, seconds, 1)
        count, total, squares = count + (seconds > 0), total + mean, squares + mean**2
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = (squares - total**2 / count).clip(0) / (count - 1)
        return int(first), total / count, stdtrit(count - 1, 0.975) * np.sqrt(variance / count)


def _listed(values: np.ndarray) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.round(3).tolist()]
