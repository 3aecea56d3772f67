"""Workers of a Dask cluster."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from seqfer.support.errors import SeqferError, missing_extra
from seqfer.support.fingerprint import code_fingerprint
from seqfer.support.workers.answers import Answer, Died, Item

_CONNECT_SECONDS = 10  # a wrong address should fail soon
_SECONDS_WITHOUT_WORKERS = 60  # long enough for a nanny to restart them
_one_task_at_a_time = threading.Lock()


def on_cluster(
    work: Callable[[Item], Answer], items: Sequence[Item], address: str, jobs: int | None
) -> Iterator[tuple[Item, Answer | Died]]:
    with _connected(address) as client:
        # Dask blames every task that a dying worker held, so those it gives up on are tried again alone.
        suspects = []
        for item, answer in _submitted(client, work, items, jobs):
            if isinstance(answer, Died) and len(items) > 1:
                suspects.append(item)
            else:
                yield item, answer
        yield from _submitted(client, work, suspects, 1)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise missing_extra("Working on a Dask cluster", "cluster") from None
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)  # it logs a traceback for a lost scheduler, which is raised as well
    try:
        try:
            distributed.comm.resolve_address(address)  # a client that fails on this hangs when it is closed
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except ValueError:
            raise SeqferError(f"'{address}' is not a scheduler's address, such as tcp://HOST:8786") from None
        except (OSError, RuntimeError):
            raise SeqferError(f"no Dask scheduler answers at {address}") from None
        with client:
            yield client
    finally:
        log.setLevel(level)


def _submitted(
    client: Any, work: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None
) -> Iterator[tuple[Item, Answer | Died]]:
    import distributed

    address, waiting, staffed = client.scheduler.address, deque(items), time.monotonic()
    running: dict[distributed.Future, Item] = {}
    try:
        while waiting or running:
            if processes := len(client.nthreads()):
                staffed = time.monotonic()
            elif time.monotonic() - staffed > _SECONDS_WITHOUT_WORKERS:
                raise SeqferError(f"the cluster at {address} has had no workers for {_SECONDS_WITHOUT_WORKERS} s")
            while waiting and len(running) < min(jobs or processes, processes):
                task = _Task(work, waiting[0], code_fingerprint())
                running[client.submit(task.run, pure=False)] = waiting.popleft()
            if not running:
                time.sleep(0.2)
                continue
            try:
                with client.as_current():
                    done = distributed.wait(list(running), timeout=1, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in done:
                died = isinstance(future.exception(), distributed.KilledWorker)
                yield running.pop(future), Died() if died else future.result()
    except (distributed.comm.CommClosedError, distributed.CancelledError, AttributeError, OSError) as error:
        if client.status == "running" and not isinstance(error, distributed.comm.CommClosedError):
            raise
        raise SeqferError(f"the connection to the scheduler at {address} was lost") from None


@dataclass(frozen=True)
class _Task:
    """Wraps the item, which Dask would otherwise search for tasks of its own."""

    work: Callable[[Any], Any]
    item: Any
    fingerprint: str

    def run(self) -> Any:
        if self.fingerprint != code_fingerprint():
            raise SeqferError("a worker of the cluster runs another version of seqfer: install the same on all")
        with _one_task_at_a_time:  # the threads of one Dask worker share its models
            return self.work(self.item)
