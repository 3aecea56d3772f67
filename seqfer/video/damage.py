"""Where a file is broken, in a few lines however broken it is."""

import re
from collections.abc import Iterable

GAP_IN_STEPS = 1.5
"""Near damage, frames that are more than so many usual steps apart have lost others between them."""
_MOST_LINES = 20
_SAME_PLACE_SECONDS = 1.0
_LAST_FRAMES_SECONDS = 0.25
_STRETCH = re.compile(r"(?:damaged|further damage) (?:at|from) ([0-9.]+) s(?: to ([0-9.]+) s)?")


class Damage:
    def __init__(self) -> None:
        self._stretches: list[tuple[float, float, str]] = []
        self._cut_after: float | None = None

    def note(self, start: float, end: float, cause: str = "") -> None:
        """Call in order of time."""
        if self._stretches and start - self._stretches[-1][1] <= _SAME_PLACE_SECONDS:
            start, _, cause = self._stretches.pop()
        self._stretches.append((start, end, cause))

    def note_cut(self, after: float) -> None:
        # The cut itself spoils the last frames.
        if self._stretches and after - self._stretches[-1][0] < _LAST_FRAMES_SECONDS:
            self._stretches.pop()
        self._cut_after = after

    def seconds(self) -> list[tuple[float, float]]:
        """The start and end of each damaged stretch."""
        return [(start, end) for start, end, _ in self._stretches]

    def lines(self) -> list[str]:
        lines = [
            (f"damaged from {start:.2f} s to {end:.2f} s" if end > start else f"damaged at {start:.2f} s")
            + (cause and f": {' '.join(cause.splitlines())}")
            for start, end, cause in self._stretches[:_MOST_LINES]
        ]
        if rest := self._stretches[_MOST_LINES:]:
            lines.append(f"further damage from {rest[0][0]:.2f} s to {rest[-1][1]:.2f} s, places: {len(rest)}")
        if self._cut_after is not None:
            lines.append(f"cut short after {self._cut_after:.2f} s")
        return lines


def damaged_stretches(lines: Iterable[str]) -> list[tuple[float, float]]:
    """The seconds that these lines name. Version 1 of the run file kept only the lines."""
    return [(float(match[1]), float(match[2] or match[1])) for line in lines if (match := _STRETCH.match(line))]
