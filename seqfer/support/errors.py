"""The one error that bad input raises."""

from collections.abc import Collection
from pathlib import Path


class SeqferError(Exception):
    """Something that the user can put right. The message is one line and names the cause."""


class NotForThisMethod(SeqferError):
    """The same request would do with another method."""


def missing_extra(what: str, extra: str) -> SeqferError:
    return SeqferError(f"{what} needs the extra '{extra}': in a clone of seqfer, run pip install \".[{extra}]\"")


def not_a(kind: str, path: Path) -> SeqferError:
    """For a path at which a file or a folder was expected."""
    return SeqferError(f"{path} is not a {kind}" if path.exists() else f"{path} does not exist")


def require_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise SeqferError(f"'{given}' is no choice of {what}: use one of {', '.join(choices)}")
