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
_WHITE_INK_UP_TO = 130  # luma; black reads better on anything lighter
_LEAST_LUMA_ON_DARK = 85  # a darker line is lost on a dark page
_LIGHTENED_LUMA = 120  # plain on a dark page, and still dark enough for white ink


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
    return "#000000" if _luma(colour) > _WHITE_INK_UP_TO else "#ffffff"


def on_dark(colour: str) -> str:
    """The colour, lightened if a dark page would swallow it."""
    luma = _luma(colour)
    return colour if luma >= _LEAST_LUMA_ON_DARK else _mixed(colour, 255, (_LIGHTENED_LUMA - luma) / (255 - luma))


def themed(colour: str) -> str:
    """The colour in CSS, for a light page and a dark one."""
    return f"light-dark({colour}, {on_dark(colour)})"


def _luma(colour: str) -> float:
    red, green, blue = rgb(colour)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def _mixed(colour: str, grey: int, share: float) -> str:
    return "#" + bytes(round(part + (grey - part) * share) for part in rgb(colour)).hex()


def _shades() -> Iterator[str]:
    """The spare colours, then ever more of them lighter and darker, since every eye sees lightness."""
    yield from _SPARE
    for turn in count():
        towards, share = 0 if turn % 2 else 255, 0.2 + 0.45 * ((turn // 2 + 1) * _GOLDEN_RATIO % 1)
        for colour in _SPARE:
            yield _mixed(colour, towards, share)
