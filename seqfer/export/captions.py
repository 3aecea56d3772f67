"""What the pages and pictures call a doubt, and which measures they draw."""

from collections.abc import Collection, Sequence
from typing import Any

from seqfer.measures import declared_columns
from seqfer.measures.declaration import Column
from seqfer.support.errors import SeqferError

DOUBTS = {
    "small": "the face is small",
    "turned": "the head is turned",
    "covered": "the face is covered",
    "cut_off": "the face is partly out of view",
    "picture": "a picture, not a person",
}
"""Each status that says why a face cannot be trusted, in plain words."""


def spoken(value: str) -> str:
    """A status or a state as it stands in a short label."""
    return value.replace("_", " ")


def described(column: Column) -> dict[str, Any]:
    """What a page's script needs in order to draw a column."""
    keys = ("name", "label", "kind", "states", "scale", "shown")
    return {key: getattr(column, key) for key in keys} | {
        "presentFrom": column.present_from,
        "decimals": readout_decimals(column),
    }


def readout_decimals(column: Column) -> int:
    """The fewest decimals that divide a number's scale into a hundred steps."""
    low, high = column.scale
    enough = (digits for digits in range(column.decimals) if (high - low) * 10**digits >= 100)
    return next(enough, column.decimals) if column.kind == "number" else 0


def requested_columns(wanted: str | Sequence[str], available: Collection[str]) -> list[Column]:
    """The columns that a user asks for, by name ("au04"), label ("AU4 brow lowerer") or its first word ("AU4")."""
    columns, found = declared_columns(), []
    for text in [wanted] if isinstance(wanted, str) else wanted:
        words = str(text).casefold().split()
        exact = [each for each in columns if words in ([each.name], each.label.casefold().split())]
        matches = exact or [each for each in columns if words == each.label.casefold().split()[:1]]
        if len(matches) != 1:
            choices = ", ".join(each.name for each in declared_columns(available))
            raise SeqferError(f"'{text}' names no single measure: choose from {choices}")
        if matches[0].name not in available:
            raise SeqferError(f"'{matches[0].name}' was not measured in this analysis")
        found += matches
    return list(dict.fromkeys(found))
