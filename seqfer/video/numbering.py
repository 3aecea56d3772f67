"""What the numbers in images' names say: the order of frames, and whether they are frames at all."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median_low

# Of `p01.0.033`, the fraction belongs to the last number.
_NUMBER = re.compile(r"([0-9]+(?:[.,][0-9]+(?![.,]?[0-9]))?)")
_POINT = re.compile("[.,]")
# Cameras name a photo with four characters of their maker's choice, and a counter of four digits.
# An iPhone adds E to an edited one, and WhatsApp, which strips the EXIF, puts the day before its counter.
_CAMERA_NAME = re.compile(
    r"(IMG_E?|_MG_|DSC\w|_DSC|DJI_|GOPR|CIMG|IMGP|PICT|SAM_|P[0-9A-C]{3}|IMG-[0-9]{8}-WA)[0-9]{4}"
)
_PHOTO_WORD = re.compile(r"(dsc|img|mvimg|photo|pxl|screenshot|whatsapp|win)(?![a-z])", re.IGNORECASE)
_EXIF_MAKE, _EXIF_MODEL = 0x010F, 0x0110
_EVEN_WITHIN = Decimal("0.25")  # of the usual step; times in names are rounded


def in_order_of_time(images: Sequence[Path]) -> list[Path]:
    """From natural order. `0.067` comes before `0.1` but `S1.9` before `S1.10`: the reading with evener steps wins."""
    if not any(_POINT.search(image.stem) for image in images):
        return list(images)
    series = defaultdict(list)
    for place, image in enumerate(images):
        series[tuple(_NUMBER.split(image.stem.casefold())[::2])].append(place)
    ordered = list(images)
    for places in series.values():
        numbers = _changing_number([images[place] for place in places])
        if numbers:
            # Counters are sorted too, since natural order puts `1.jpg` after `1.9.jpg`.
            reading = _value if _are_decimals(numbers) else _counters
            by_value = sorted(zip(map(reading, numbers), places, strict=True))
            for place, (_, source) in zip(places, by_value, strict=True):
                ordered[place] = images[source]
    return ordered


def are_frames(images: Sequence[Path]) -> bool:
    """Whether these images, in order, are the frames of one clip rather than photos."""
    if len({_NUMBER.sub("", image.stem) for image in images}) != 1:
        return False
    if _CAMERA_NAME.fullmatch(images[0].stem) or _is_from_a_camera(images[0]):
        return False
    named_like_photos = _PHOTO_WORD.match(images[0].stem)
    if not (numbers := _changing_number(images)):
        return not named_like_photos
    steps = _decimal_steps(numbers) if _are_decimals(numbers) else _counted_steps(numbers)
    usual = median_low(steps or [Decimal(1)])
    is_even = 2 * sum(abs(step - usual) <= _EVEN_WITHIN * usual for step in steps) > len(steps) or not steps
    # Programs name frames `img_0001` too, but they take every frame or count from the start.
    return is_even and (not named_like_photos or usual == 1 or _value(numbers[0]) <= usual)


def _changing_number(images: Sequence[Path]) -> list[str] | None:
    """As each name spells it, if just one of their numbers changes."""
    columns = zip(*(_NUMBER.findall(image.stem) for image in images), strict=False)
    changing = [list(column) for column in columns if len(set(column)) > 1]
    return changing[0] if len(changing) == 1 else None


def _are_decimals(numbers: Sequence[str]) -> bool:
    if not any(map(_POINT.search, numbers)):
        return False
    as_decimals, as_counters = _unevenness(_decimal_steps(numbers)), _unevenness(_counted_steps(numbers))
    if as_decimals != as_counters:
        return as_decimals < as_counters
    # A counter that is padded with zeros has one width.
    fractions = [part for number in numbers for part in _POINT.split(number)[1:]]
    return any(part.startswith("0") and part != "0" for part in fractions) and len(set(map(len, fractions))) > 1


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "."))


def _counters(number: str) -> list[int]:
    return [*map(int, _POINT.split(number))]


def _decimal_steps(numbers: Sequence[str]) -> list[Decimal]:
    return [later - earlier for earlier, later in pairwise(sorted(map(_value, numbers)))]


def _counted_steps(numbers: Sequence[str]) -> list[Decimal]:
    """Those of the last counter, which may start again whenever the one before it changes."""
    counters = sorted(map(_counters, numbers))
    return [Decimal(later[-1] - earlier[-1]) for earlier, later in pairwise(counters) if later[:-1] == earlier[:-1]]


def _unevenness(steps: Sequence[Decimal]) -> Decimal:
    """The steps' distance from the usual one, as a share of their sum."""
    if not any(steps):
        return Decimal("inf")
    usual = median_low(steps)
    return sum((abs(step - usual) for step in steps), Decimal()) / sum(steps)


def _is_from_a_camera(image: Path) -> bool:
    from PIL.JpegImagePlugin import JpegImageFile

    try:
        with JpegImageFile(image) as jpeg:
            return not {_EXIF_MAKE, _EXIF_MODEL}.isdisjoint(jpeg.getexif())
    except (OSError, SyntaxError):
        return image.suffix.lower() in (".heic", ".heif", ".hif")
