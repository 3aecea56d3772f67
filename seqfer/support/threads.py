"""Shares the cores out: stages that run ahead on threads of their own, and libraries held to one thread."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Also makes sums repeatable: split over threads, they would round differently on each machine."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)


Item = TypeVar("Item")


def prefetched(items: Iterable[Item], count: int) -> Generator[Item, None, None]:
    """The same items, none of them None, and the same errors, with up to `count` made before they are asked for."""
    source, maker = iter(items), ThreadPoolExecutor(1)
    try:
        coming = deque(maker.submit(next, source, None) for _ in range(count))
        while (item := coming.popleft().result()) is not None:
            coming.append(maker.submit(next, source, None))
            yield item
    finally:
        maker.shutdown(cancel_futures=True)


def batched(items: Iterable[Item], share: Callable[[Item], float]) -> Iterator[list[Item]]:
    """The same items, in lists that end as soon as their shares add up to 1."""
    batch, filled = [], 0.0
    for item in items:
        batch.append(item)
        if (filled := filled + share(item)) >= 1:
            yield batch
            batch, filled = [], 0.0
    if batch:
        yield batch
