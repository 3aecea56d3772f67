"""Ctrl-C and sudden death, in real processes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from seqfer.support.interrupts import ctrl_c_held_back, repeated_ctrl_c_ignored

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends signals")

BATCH = """
import os, time
from seqfer.support.workers import Workers

def work(item):
    os.write(1, b"working\\n")
    time.sleep(600)

try:
    list(Workers(3).run(work, range(6)))
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def batch():
    """Its output ends only when every worker has ended, as they share it."""
    command = [sys.executable, "-c", BATCH]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert [process.stdout.readline() for _ in range(3)] == [b"working\n"] * 3
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("apart", [0.002, 0.02])
def test_two_ctrl_cs_stop_a_batch(apart, batch):
    for _ in range(2):
        os.killpg(batch.pid, signal.SIGINT)
        time.sleep(apart)
    assert batch.communicate(timeout=60)[0] == b""


def test_every_worker_is_deaf_to_ctrl_c_from_its_start():
    program = (
        "import signal; from seqfer.support.workers import Workers\n"
        "def work(item): return signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])\n"
        "print([deaf for _, deaf in Workers(2).run(work, range(2))])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[True, True]\n"


def test_workers_end_with_their_parent(batch):
    batch.kill()
    assert batch.communicate(timeout=60)[0] == b""


@pytest.fixture
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_a_second_ctrl_c_does_not_break_off_the_tidying(usual_handler):
    steps = []
    with pytest.raises(KeyboardInterrupt), repeated_ctrl_c_ignored():
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.SIGINT)
            steps.append("tidied")
    assert steps == ["tidied"]


def test_a_ctrl_c_that_is_held_back_is_not_lost(usual_handler):
    steps = []
    with pytest.raises(KeyboardInterrupt), ctrl_c_held_back():
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.05)
        steps.append("finished")
    assert steps == ["finished"]
