"""Fills the pages' templates, escaping whatever goes into them."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from seqfer.export.palette import ink, themed


def _clock(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def _inline(name: str | Path) -> Markup:
    """One of seqfer's own scripts or styles, as it is."""
    return Markup((Path(__file__).parent / name).read_text(encoding="utf-8"))


_TEMPLATES = Environment(
    loader=PackageLoader("seqfer.report", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(clock=_clock, ink=ink, inline=_inline, themed=themed)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def write_page(template: str, path: Path, **values: object) -> None:
    # A file's name need not be valid Unicode.
    path.write_text(render(template, **values), encoding="utf-8", errors="replace")
