"""Matplotlib, set up to draw users' names as they are."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO

from seqfer.support.errors import missing_extra

try:
    from matplotlib import figure, font_manager, rc_context
except ImportError:
    raise missing_extra("Plotting", "plot") from None


class Figure(figure.Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows only those figures that pyplot made, unless they draw themselves."""
        self.savefig(buffer := BytesIO(), format="png")
        return buffer.getvalue()


@contextmanager
def lettering_for(names: Iterable[str]) -> Iterator[None]:
    """Dollar signs stay dollar signs, and letters that the usual font lacks come from an installed one."""
    families, missing = [], set(map(ord, "".join(names)))
    for family in dict.fromkeys(["DejaVu Sans", *sorted(font.name for font in font_manager.fontManager.ttflist)]):
        if not missing:
            break
        if family.startswith("Last Resort"):  # it has a box for every letter
            continue
        font = font_manager.get_font(
            next(each.fname for each in font_manager.fontManager.ttflist if each.name == family)
        )
        if found := set(filter(font.get_char_index, missing)):
            families.append(family)
            missing -= found
    with rc_context({"text.parse_math": False, "font.family": list(dict.fromkeys(["DejaVu Sans", *families]))}):
        yield
