"""Turns a coder's codes into classes, and counts the ones that it cannot."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from seqfer.features.neutral import NEUTRAL
from seqfer.study.agreement import NEUTRAL_INDEX, UNMAPPED, Interval, Reading, merged
from seqfer.study.coding import Code
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed


class Codebook:
    def __init__(self, known: Sequence[str] | None, mapping: str | Sequence[str] | Mapping[str, str]) -> None:
        """Without a model's `known` classes, a code may be mapped to anything."""
        self._map = {as_typed(code): name.strip() for code, name in _pairs(mapping)}
        self.names = list(dict.fromkeys([NEUTRAL, *(known or ())]))
        for name in self._map.values():
            if self._index(name, mapped=False) == UNMAPPED:
                if known is not None:
                    raise SeqferError(f"a code is mapped to '{name}', which is none of {', '.join(self.names)}")
                self.names.append(name)
        self.unmapped: Counter[str] = Counter()
        self.points = 0

    def share(self, first: Sequence[str], second: Sequence[str]) -> list[str]:
        """Between two coders every code is a class. Returns the classes that only one of them uses."""
        for text in dict.fromkeys([*first, *second]):
            if text and self._index(text) == UNMAPPED:
                self.names.append(text)
        one, other = ({self._index(text) for text in set(side) if text} for side in (first, second))
        return [self.names[at] for at in sorted(one ^ other) if at != NEUTRAL_INDEX]

    def reading(self, codes: Sequence[Code], elsewhere: int) -> Reading:
        indices = {text: self._index(text) for text in {code.text for code in codes}}
        stretches = [code for code in codes if code.text and code.end > code.start]
        self.points += sum(bool(code.text) for code in codes) - len(stretches)
        self.unmapped.update(code.text for code in stretches if indices[code.text] == UNMAPPED)
        labels = merged(Interval(code.start, code.end, indices[code.text]) for code in stretches)
        return Reading(labels, [each for each in labels if each.label > NEUTRAL_INDEX], elsewhere)

    def _index(self, code: str, mapped: bool = True) -> int:
        name = self._map.get(as_typed(code), code) if mapped else code
        return next((at for at, each in enumerate(self.names) if as_typed(each) == as_typed(name)), UNMAPPED)


def _pairs(mapping: str | Sequence[str] | Mapping[str, str]) -> Iterator[tuple[str, str]]:
    if isinstance(mapping, Mapping):
        yield from mapping.items()
        return
    for text in filter(str.strip, ",".join([mapping] if isinstance(mapping, str) else mapping).split(",")):
        code, _, name = text.rpartition("=")
        if not (code.strip() and name.strip()):
            raise SeqferError(f"'{text}' maps no code: write CODE=CLASS, such as smile=happiness")
        yield code, name
