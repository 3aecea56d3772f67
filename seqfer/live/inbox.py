"""Lets a source's frames arrive in their own time, and drops those that nobody took in time."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterable

from seqfer.video.picture import Frame

_STALE_SECONDS = 0.05  # of footage; this much may queue up, so that one slow frame costs no other


class Inbox:
    """Reads the source on a thread of its own for as long as the `with` block lasts."""

    def __init__(self, source: Iterable[Frame]) -> None:
        self._source = source
        self._frames: deque[Frame] = deque()
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._fill, daemon=True)
        self._start: float | None = None
        self._ended = False
        self.failure: Exception | None = None
        self.dropped = 0
        self.damaged_seconds: list[tuple[float, float]] = []
        """Where the source has lost time, up to its latest frame."""

    def __enter__(self) -> "Inbox":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(2)  # a camera's driver may hang

    def now(self) -> float:
        """Seconds on the frames' clock, which starts with the first."""
        return -math.inf if self._start is None else time.perf_counter() - self._start

    @property
    def exhausted(self) -> bool:
        return self._ended and not self._frames

    def take(self, timeout: float) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._ended, timeout)
            return self._frames.popleft() if self._frames else None

    def _fill(self) -> None:
        try:
            for frame in self._source:
                if self._start is None:
                    self._start = time.perf_counter() - frame.time
                if self._closing.wait(max(frame.time - self.now(), 0)):
                    break
                # Asked on this thread, which is the one that changes it. A plain sequence of frames has none.
                self.damaged_seconds = getattr(self._source, "damaged_seconds", [])
                with self._changed:
                    self._frames.append(frame)
                    while frame.time - self._frames[0].time > _STALE_SECONDS:
                        self._frames.popleft()
                        self.dropped += 1
                    self._changed.notify()
        except Exception as error:
            self.failure = error
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()
