"""How long jobs tell their caller how far they are."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with what is being done, how much of it is done, and how much there is if that is known."""


def no_progress(what: str, done: float, total: float | None) -> None:
    pass
