"""Workers in processes on this machine."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cache
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, Pipe

from seqfer.support.interrupts import ctrl_c_held_back
from seqfer.support.workers.answers import Answer, Died, Item

_LOCAL_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONFAULTHANDLER": "",  # a crash is reported in one line
}
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C cannot break into a wait


def on_this_machine(
    work: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None
) -> Iterator[tuple[Item, Answer | Died]]:
    from joblib.externals import loky

    count = min(jobs or loky.cpu_count(), len(items))
    # A pool for each worker: a death breaks the whole of a pool, and would not show which item caused it.
    pools: dict[int, loky.ProcessPoolExecutor] = {}
    waiting, idle = deque(items), list(range(count))
    running: dict[Future[Answer], tuple[int, Item]] = {}
    # Nothing is sent. The system closes our end however this process ends, and each worker then ends too.
    lifeline, our_end = Pipe(duplex=False)
    if os.name == "posix":
        # Starting this lifts any block on Ctrl-C, so it must not be left to the first worker's start.
        resource_tracker.ensure_running()
    try:
        while waiting or running:
            while waiting and idle:
                if (seat := idle[-1]) not in pools:
                    pools[seat] = loky.ProcessPoolExecutor(
                        1, initializer=_settle_in, initargs=(lifeline, seat, count), env=_LOCAL_ENVIRONMENT
                    )
                try:
                    with ctrl_c_held_back():  # or a worker that is still loading would print a traceback
                        future = pools[seat].submit(_answer, work, waiting[0])
                        running[future] = idle.pop(), waiting.popleft()
                except BrokenExecutor:  # killed between two items
                    pools.pop(seat).shutdown()
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                seat, item = running.pop(future)
                idle.append(seat)
                yield item, Died() if isinstance(future.exception(), BrokenExecutor) else future.result()
    finally:
        # A pool that was left running would be waited for at the exit.
        with ctrl_c_held_back(), lifeline, our_end:
            for seat, pool in pools.items():
                pool.shutdown(kill_workers=seat not in idle)


def _answer(work: Callable[[Item], Answer], item: Item) -> Answer:
    answer = work(item)
    _spare_what_is_loaded()
    return answer


@cache
def _spare_what_is_loaded() -> None:
    """Without psutil, loky collects garbage once a second, and would go through all the libraries each time."""
    gc.collect()
    gc.freeze()


def _settle_in(lifeline: Connection, seat: int, seats: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends its workers
    if hasattr(os, "sched_setaffinity"):
        # FFmpeg starts a thread for each core that it may use, so each worker gets only its share of them.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[seat % len(cores) :: seats])

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
