"""A colour for each class, the same in every picture and page."""

from collections.abc import Iterable, Iterator
from itertools import count

# From the colour-blind-safe sets of Okabe and Ito, and of Paul Tol.
_USUAL = {
    "neutral": "#b4b9c0",
    "anger": "#d55e00",
    "contempt": "#cc79a7",
    "disgust": "#009e73",
    "fear": "#332288",
    "happiness": "#e69f00",
    "sadness": "#0072b2",
    "surprise": "#56b4e9",
}
# Those easiest to tell apart come first. Grey is kept for neutral.
_SPARE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442", "#882255", "#44aa99")
_GOLDEN_RATIO = 0.618034


def colours(classes: Iterable[str]) -> dict[str, str]:
    """Each class's colour as `#rrggbb`. The default model's classes always get the same ones."""
    names = list(classes)
    taken = {_USUAL[name] for name in names if name in _USUAL}
    spare = (colour for colour in _shades() if colour not in taken)
    return {name: _USUAL.get(name) or next(spare) for name in names}


def rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def ink(colour: str) -> str:
    """Black or white, whichever reads better on this colour."""
    red, green, blue = rgb(colour)
    return "#000000" if 0.299 * red + 0.587 * green + 0.114 * blue > 130 else "#ffffff"


def _shades() -> Iterator[str]:
    """The spare colours, then ever more of them lighter and darker, since every eye sees lightness."""
    yield from _SPARE
    for turn in count():
        towards, share = 0 if turn % 2 else 255, 0.2 + 0.45 * ((turn // 2 + 1) * _GOLDEN_RATIO % 1)
        for colour in _SPARE:
            yield "#" + bytes(round(part + (towards - part) * share) for part in rgb(colour)).hex()
