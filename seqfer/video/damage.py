"""Where footage is broken or has lost time, in a few lines however broken it is."""

from collections import Counter
from itertools import accumulate

GAP_IN_STEPS = 1.5
"""Near damage, frames that are more than so many usual steps apart have lost others between them."""
_PAUSE_SECONDS = 5.0  # a screen recording may skip a few seconds in which nothing changed
_PAUSE_IN_STEPS = 10  # a time-lapse has long steps throughout
_MOST_LINES = 20  # to fit a terminal
_SAME_PLACE_SECONDS = 1.0  # one break spoils several frames
_LAST_FRAMES_SECONDS = 0.25  # as many as a decoder holds back

_Stretch = tuple[float, float, str]


def is_pause(step: float, usual_step: float) -> bool:
    """Whether the time between two frames was lost, rather than spent showing the first."""
    return step > _PAUSE_SECONDS and step > _PAUSE_IN_STEPS * usual_step


class Damage:
    def __init__(self) -> None:
        self._stretches: list[_Stretch] = []
        self._cut_after: float | None = None
        self._latest: float | None = None
        self._steps: Counter[float] = Counter()  # in whole milliseconds, so that a stream of days stays small
        self._long_steps: list[tuple[float, float]] = []

    def note(self, start: float, end: float, cause: str = "") -> None:
        """Call in order of time."""
        _extend(self._stretches, start, end, cause)

    def note_frame(self, time: float) -> None:
        """Call for every frame, to have the pauses between them found."""
        if self._latest is not None:
            self._steps[round(time - self._latest, 3)] += 1
            if time - self._latest > _PAUSE_SECONDS:
                self._long_steps.append((self._latest, time))
        self._latest = time

    def note_cut(self, after: float) -> None:
        # The cut itself spoils the last frames.
        if self._stretches and after - self._stretches[-1][0] < _LAST_FRAMES_SECONDS:
            self._stretches.pop()
        self._cut_after = after

    def seconds(self) -> list[tuple[float, float]]:
        """The start and end of each damaged stretch."""
        return [(start, end) for start, end, _ in self._with_pauses()]

    def lines(self) -> list[str]:
        stretches = self._with_pauses()
        lines = [
            (f"damaged from {start:.2f} s to {end:.2f} s" if end > start else f"damaged at {start:.2f} s")
            + (cause and f": {' '.join(cause.splitlines())}")
            for start, end, cause in stretches[:_MOST_LINES]
        ]
        if rest := stretches[_MOST_LINES:]:
            lines.append(f"further damage from {rest[0][0]:.2f} s to {rest[-1][1]:.2f} s, places: {len(rest)}")
        if self._cut_after is not None:
            lines.append(f"cut short after {self._cut_after:.2f} s" if self._cut_after else "cut short")
        return lines

    def _with_pauses(self) -> list[_Stretch]:
        if not self._long_steps:
            return self._stretches
        usual = self._median_step()
        pauses = [
            (start, end, "a pause in the frames") for start, end in self._long_steps if is_pause(end - start, usual)
        ]
        stretches: list[_Stretch] = []
        # Where frames were lost to a break, the break comes first and names the cause.
        for stretch in sorted(self._stretches + pauses, key=lambda stretch: stretch[0]):
            _extend(stretches, *stretch)
        return stretches

    def _median_step(self) -> float:
        steps, half = sorted(self._steps), self._steps.total() / 2
        return next(
            step
            for step, count in zip(steps, accumulate(map(self._steps.__getitem__, steps)), strict=True)
            if count >= half
        )


def _extend(stretches: list[_Stretch], start: float, end: float, cause: str) -> None:
    if stretches and start - stretches[-1][1] <= _SAME_PLACE_SECONDS:
        start, earlier_end, cause = stretches.pop()
        end = max(end, earlier_end)
    stretches.append((start, end, cause))
