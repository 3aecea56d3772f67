"""Runs one function over many items, in processes on this machine or on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqfer.support.errors import SeqferError
from seqfer.support.interrupts import repeated_ctrl_c_ignored
from seqfer.support.workers.answers import Answer, Died, Item
from seqfer.support.workers.cluster import on_cluster
from seqfer.support.workers.local import on_this_machine

__all__ = ["Died", "Workers"]


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """How many items are worked on at once; by default one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SeqferError(f"jobs must be 1 or more, not {self.jobs}")
        if self.scheduler is not None and not self.scheduler.strip():
            raise SeqferError("the scheduler's address is empty")

    def run(
        self, work: Callable[[Item], Answer], items: Sequence[Item]
    ) -> Generator[tuple[Item, Answer | Died], None, None]:
        """Each item with its answer, as they finish. Closing the generator stops the work."""
        with repeated_ctrl_c_ignored():
            if items and self.scheduler is not None:
                yield from on_cluster(work, items, self.scheduler, self.jobs)
            elif items:
                yield from on_this_machine(work, items, self.jobs)

    def path(self, path: Path) -> Path:
        """As the workers must be given it: a cluster's have their own current folder."""
        return path if self.scheduler is None else path.absolute()
