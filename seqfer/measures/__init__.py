"""One file for each thing that is measured in a frame. A file that has a `MEASURE` reaches every output by itself."""

from collections.abc import Collection
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from seqfer.measures.declaration import Column, FrameMeasure


def declared_measures(options: Collection[str] | None = None) -> list[FrameMeasure]:
    """In the timeline's order: all of them, or the default ones and those that `options` name."""
    return [each for each in _discovered() if options is None or each.option in (None, *options)]


def declared_columns(names: Collection[str] | None = None) -> list[Column]:
    """In the timeline's order: all of them, or those among `names`, such as the columns of a saved timeline."""
    return [column for each in _discovered() for column in each.columns if names is None or column.name in names]


@cache
def _discovered() -> list[FrameMeasure]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return sorted((module.MEASURE for module in modules if hasattr(module, "MEASURE")), key=lambda each: each.order)
