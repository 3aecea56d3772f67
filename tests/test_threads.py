import itertools
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.support.threads import batched, prefetched


@given(st.lists(st.integers()), st.integers(1, 8))
def test_items_come_in_order_and_an_error_after_them(items, count):
    def source():
        yield from items
        raise KeyError

    seen = []
    with pytest.raises(KeyError):
        seen.extend(prefetched(source(), count))
    assert seen == items


def test_stopping_early_leaves_no_thread_and_made_little():
    threads, numbers = set(threading.enumerate()), itertools.count()
    items = prefetched(numbers, 3)
    assert next(items) == 0
    items.close()
    assert next(numbers) <= 4
    assert set(threading.enumerate()) <= threads


@given(st.lists(st.sampled_from([0.125, 0.5, 3.0])))
def test_batches_hold_every_item_and_end_as_soon_as_they_are_full(shares):
    batches = list(batched(shares, float))
    assert [*itertools.chain(*batches)] == shares
    assert all(batch and sum(batch[:-1]) < 1 for batch in batches)
    assert all(sum(batch) >= 1 for batch in batches[:-1])
