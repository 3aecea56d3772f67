"""Workers in processes on this machine."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from functools import cache

from seqfer.support.workers.answers import Answer, Died, Item

_LOCAL_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONFAULTHANDLER": "",  # a crash is reported in one line
}


def on_this_machine(
    work: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None
) -> Iterator[tuple[Item, Answer | Died]]:
    from joblib.externals import loky

    count = min(jobs or loky.cpu_count(), len(items))
    # A pool for each worker: a death breaks the whole of a pool, and would not show which item caused it.
    pools: dict[int, loky.ProcessPoolExecutor] = {}
    waiting, idle = deque(items), list(range(count))
    running: dict[Future[Answer], tuple[int, Item]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                if (seat := idle[-1]) not in pools:
                    pools[seat] = loky.ProcessPoolExecutor(
                        1, initializer=_settle_in, initargs=(os.getpid(), seat, count), env=_LOCAL_ENVIRONMENT
                    )
                try:
                    with _ctrl_c_held_back():
                        future = pools[seat].submit(_answer, work, waiting[0])
                except BrokenExecutor:  # killed between two items
                    pools.pop(seat).shutdown()
                else:
                    running[future] = idle.pop(), waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                seat, item = running.pop(future)
                idle.append(seat)
                yield item, Died() if isinstance(future.exception(), BrokenExecutor) else future.result()
    finally:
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


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A worker that starts in this block inherits that, and so cannot print a traceback while it loads."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in(parent: int, seat: int, seats: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends its workers
    if hasattr(os, "sched_setaffinity"):
        # FFmpeg starts a thread for each core that it may use, so each worker gets only its share of them.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[seat % len(cores) :: seats])

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()
