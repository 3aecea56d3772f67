"""Lets one Ctrl-C stop the work, and keeps a second from breaking off the tidying up."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SAME_WISH_SECONDS = 2.0  # longer than stopping takes; a later Ctrl-C is heard again


@contextmanager
def repeated_ctrl_c_ignored() -> Iterator[None]:
    """A program that handles Ctrl-C in its own way is left to it."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    with _handled_by(_interrupter()):
        yield


def ignore_repeated_ctrl_c() -> None:
    """The same for the rest of a command's life, its exit included."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupter())


@contextmanager
def ctrl_c_held_back() -> Iterator[None]:
    """It takes effect after the block. A process that starts in the block is deaf to it, where the system allows."""
    heard: list[object] = []
    try:
        # The mask is this thread's alone. Another thread may take the signal, and Python then calls the handler here.
        with _handled_by(lambda *_: heard.append(None)), _masked():
            yield
    finally:
        if heard:
            signal.raise_signal(signal.SIGINT)


def _interrupter() -> Callable[..., None]:
    latest = -math.inf

    def interrupt(*_: object) -> None:
        nonlocal latest
        if time.monotonic() - latest > _SAME_WISH_SECONDS:
            latest = time.monotonic()
            raise KeyboardInterrupt

    return interrupt


@contextmanager
def _handled_by(handler: Callable[..., None]) -> Iterator[None]:
    # Only the main thread hears signals, and a handler that was set outside Python could not be put back.
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is handler:
            signal.signal(signal.SIGINT, before)


@contextmanager
def _masked() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
