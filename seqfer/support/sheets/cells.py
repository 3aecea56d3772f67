"""Numbers and times, as people type them into cells."""

import math
import re
import unicodedata
from collections.abc import Iterable

from seqfer.support.errors import SeqferError

_CLOCK = re.compile(
    r"(?:(?:([0-9]+):)?([0-9]+):(?=[0-5][0-9](?![0-9])))?([0-9]+(?:[.,][0-9]*)?(?:[eE][+-]?[0-9]{1,2})?|[.,][0-9]+) ?s?"
)
_NUMBER = re.compile(r"([+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?) ?(%?)")
_THOUSANDS_OR_DECIMALS = re.compile("[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def number(text: str, decimal_comma: bool = False) -> float:
    """With a decimal point or comma, or in per cent. 1,234 is refused unless `decimal_comma` settles it."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).replace("\u2212", "-"))
    if not match or not math.isfinite(value := float(match[1].replace(",", "."))):
        raise SeqferError(f"'{text}' is not a number")
    _require_one_reading(text, decimal_comma)
    return value / 100 if match[2] else value


def seconds(text: str, decimal_comma: bool = False) -> float:
    """From seconds, m:ss or h:mm:ss, with a decimal point or comma."""
    if not (match := _CLOCK.fullmatch(unicodedata.normalize("NFKC", text))):
        raise SeqferError(f"'{text}' is not a time: write seconds or m:ss, such as 90 or 1:30")
    _require_one_reading(text, decimal_comma)
    return int(match[1] or 0) * 3600 + int(match[2] or 0) * 60 + float(match[3].replace(",", "."))


def shows_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether a table's numeric cells include one such as 0,5, whose comma cannot be marking thousands."""
    return any(re.fullmatch("-?[0-9:]*,[0-9]+", cell) and not _THOUSANDS_OR_DECIMALS.fullmatch(cell) for cell in cells)


def _require_one_reading(text: str, decimal_comma: bool) -> None:
    if not decimal_comma and _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise SeqferError(f"'{text}' can be read two ways: write {text.replace(',', '')} or {text.replace(',', '.')}")
