"""Which columns of a table say when each row starts and ends, and in what unit."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from seqfer.support.errors import SeqferError
from seqfer.support.sheets.cells import number, seconds, shows_decimal_comma
from seqfer.support.sheets.writing import unguarded

_WORDS = {
    "start": "start|begin|beginning|onset|from",
    "end": "end|stop|finish|offset|to|until",
    "duration": "duration|dur|length",
}
_FILLER = "(?:time|timestamp|t|at|segment|stimulus|stim|trial|event)*"
_UNITS = "(?:in)?(?:(?P<ms>ms|msecs?|millis|milliseconds)|(?P<min>mins?|minutes)|s|secs?|seconds|h*m*ss(?:ms|msec)?)?"
# These words, anywhere in a name, suggest a time that would otherwise be passed over.
_HINTS = {
    "start": r"\b(start|begin|beginning|onset|first frame)|^(in|t0|tc in|in point)$|^from (frame|time)",
    "end": r"\b(end|stop|finish|offset|last frame)(\b|frame)|^(out|tc out|out point)$"
    r"|\b(duration|dur|length|len|till|dauer)\b|^sec(ond)?s$",
}
_PAIRS = {
    **{rf"{opening}(?![a-z])": closing for opening, closing in [("on", "off"), ("in", "out"), ("from", "to")]},
    **{"start": "end", "^(t|x|time_?)min": r"\1max", "^t1$": "t2"},
    **{"^von": "bis", "^(anfang|beginn)": "ende", "^(d[eé]but|inicio)": "fin", "^inizio": "fine"},
}
_PART_OF_A_VIDEO = r"\b(episode|segment|trial|frame|apex|time|timestamp|timecode|sec|second)s?\b|^(t|at|when)$"
_CLOCK_OR_RANGE = re.compile(r"[0-9]+:[0-9]{2}.*|[0-9.,]+ ?[-\u2013] ?[0-9.,]+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}\b.*")

Cells = Mapping[str, str]


class TimeColumns:
    """`start` and `end` always count. Another spelling counts as one of a pair, and is refused alone."""

    def __init__(self, rows: Sequence[Cells], sheet: Path, other_numbers: Iterable[str] = ()) -> None:
        self._rows, self._sheet = rows, sheet
        numeric = [name for name in (rows[0] if rows else ()) if name in ("start", "end") or self._holds_numbers(name)]
        alike = {role: [name for name in numeric if _spelling(role, name)] for role in _WORDS}
        found = {role: [role] if role in names else names for role, names in alike.items() if names}
        # An empty `start` or `end` is the way to say that the other columns hold no times.
        if any(role in numeric and not self._filled(role) for role in ("start", "end")) or (
            len(found) == 3 and len(found["duration"]) > 1
        ):
            found.pop("duration", None)
        if len(found) == 1:
            found = {role: names for role, names in found.items() if names == [role] != ["duration"]}
        for role, names in found.items():
            if len(names) > 1:
                raise SeqferError(f"{sheet} has both '{names[0]}' and '{names[1]}': call the one that counts '{role}'")
        self.names = {role: names[0] for role, names in found.items()}
        """The column that gives each of `start`, `end` and `duration`, where one does."""
        self._refuse_unused([name for name in numeric if name not in (*self.names.values(), "neutral")])
        columns = [*self.names.values(), *other_numbers]
        self.decimal_comma = shows_decimal_comma(cells.get(name, "") for cells in rows for name in columns)
        pointed = (text for name in self.names.values() for text in self._filled(name) if text.count(".") == 1)
        self._decimal_point = not all(map(_THOUSANDS_OR_DECIMALS.fullmatch, pointed))

    def stretch(self, cells: Cells) -> tuple[float, float]:
        """A row's start and end in seconds: 0 and infinity where it gives none."""
        start, end = self._seconds(cells, "start"), self._seconds(cells, "end")
        if (start is None or end is None) and (duration := self._seconds(cells, "duration")) is not None:
            if end is None:
                end = round((start or 0) + duration, 6)
            elif "start" not in self.names:
                start = max(round(end - duration, 6), 0.0)
        return start or 0.0, math.inf if end is None else end

    def require_whole_video_meant(self, cells: Cells) -> None:
        """A row without times covers its video, which is wrong if another cell points to a part of it."""
        if any(self.text(cells, role) for role in _WORDS):
            return
        for name, text in cells.items():
            if text and re.search(_PART_OF_A_VIDEO, _words(name)):
                raise SeqferError(f"'{name}' is not read, so the row would cover the whole video: give start and end")

    def text(self, cells: Cells, role: str) -> str:
        return cells[self.names[role]] if role in self.names else ""

    def _seconds(self, cells: Cells, role: str) -> float | None:
        if not (text := unguarded(self.text(cells, role))):
            return None
        unit = (match := _spelling(role, self.names[role])) and match.lastgroup
        try:
            if not unit or (unit == "min" and ":" in text):
                return seconds(text, self.decimal_comma)
            text = re.sub(rf"\s|{unit}$", "", text)
            if _THOUSANDS_OR_DECIMALS.fullmatch(text) and unit == "ms" and not self._decimal_point:
                raise SeqferError(f"'{text}' can be read two ways: write {text.replace('.', '')} or {text}0")
            if (value := number(text, self.decimal_comma)) < 0:
                raise SeqferError(f"'{text}' is below 0")
        except SeqferError as error:
            raise SeqferError(f"{self.names[role]}: {error}") from None
        return value / 1000 if unit == "ms" else value * 60

    def _refuse_unused(self, others: list[str]) -> None:
        for role in ("start", "end") if len(self.names) < 2 else ():
            for name in others if role not in self.names else ():
                if self._suggests(role, name):
                    raise SeqferError(
                        f"{self._sheet} has the column '{name}' but no '{role}': give start and end in seconds, "
                        f"or add an empty column '{role}' if it holds no time in the video"
                    )

    def _suggests(self, role: str, name: str) -> bool:
        words = _words(name)
        timed = bool(self.names) or "segment" in self._rows[0]
        if re.search(r"\b(duration|dur|length|len|dauer|secs|seconds)$|^duration", words) and not timed:
            # Without a time beside it, this is the length of a whole clip.
            has_time = any(key.lower() in ("time", "timestamp") and self._holds_numbers(key) for key in self._rows[0])
            if not _spelling("start", name) and not _spelling("end", name) and not re.search(_HINTS["start"], words):
                return has_time
        if role == "start" and not self.names and self._opens_a_pair(name):
            return True
        if _spelling(role, name) or re.search(_HINTS[role], words):
            return True
        texts, about_time = self._filled(name), re.search(r"\b(time|times|timestamp|timecode|interval|period)\b", words)
        if self.names or not (about_time or (timed and all(":" in text for text in texts))):
            return False
        return all(map(_CLOCK_OR_RANGE.fullmatch, texts))

    def _opens_a_pair(self, name: str) -> bool:
        """Whether another column is named as this one's end, as `cue_out` is for `cue_in`, and holds no less."""
        mine = name.lower()
        ends = {re.sub(opening, closing, mine) for opening, closing in _PAIRS.items()} - {mine}
        for other in (other for other in self._rows[0] if other.lower() in ends and self._holds_numbers(other)):
            try:
                given = [(cells[name], cells[other]) for cells in self._rows if cells[name] and cells[other]]
                return all(seconds(start, True) <= seconds(end, True) for start, end in given)
            except SeqferError:
                return False
        return False

    def _holds_numbers(self, name: str) -> bool:
        return any(re.match("[.,]?[0-9]", text) and not _DATE.fullmatch(text) for text in self._filled(name))

    def _filled(self, name: str) -> list[str]:
        return [cells[name] for cells in self._rows if cells[name]]


def _words(name: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _spelling(role: str, name: str) -> re.Match[str] | None:
    return re.fullmatch(f"{_FILLER}(?:{_WORDS[role]}){_FILLER}{_UNITS}", re.sub(r"[\W_]", "", name.lower()))
