"""What goes to a worker, and what comes back."""

from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Died:
    """Stands in for the answer of a worker that crashed or was killed."""

    reason = "its worker crashed or was killed"
