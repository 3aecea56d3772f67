"""How many frames are dropped depends on the machine, so these check only what must hold however many it is."""

import io
import os
import re
import signal
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from making import write_video

from seqfer.live import session as session_module
from seqfer.live.decoder import LiveDecoder
from seqfer.live.rows import RowWriter
from seqfer.live.session import Session
from seqfer.support.errors import SeqferError
from seqfer.video.picture import Frame, Picture

DARK = np.zeros((90, 160, 3), np.uint8)


def dark_frames(count):
    return (Frame(number, number / 30, Picture.from_array(DARK)) for number in range(count))


def session_of(source, target, decoder=None, **options):
    decoder = decoder or LiveDecoder()
    return Session(source, decoder, RowWriter(io.FileIO(target, "w"), decoder.no_rows()), **options)


def test_a_source_that_fails_costs_no_row(tmp_path):
    def source():
        yield from dark_frames(10)
        raise SeqferError("unplugged")

    session = session_of(source(), tmp_path / "rows.csv")
    with pytest.raises(SeqferError, match="unplugged"):
        session.run()
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert len(rows) == session.tally.frames == 10 - session.tally.dropped
    assert rows["frame"].iloc[-1] == 9


def test_stopping_writes_the_rows_that_were_still_waiting(tmp_path):
    fed = []

    class Stopping(LiveDecoder):
        def feed(self, frame, damaged):
            fed.append(frame.number)
            if len(fed) == 3:
                session.stop()
            return super().feed(frame, damaged)

    session = session_of(dark_frames(10**6), tmp_path / "rows.csv", Stopping())
    session.run()
    assert pd.read_csv(tmp_path / "rows.csv")["frame"].tolist() == fed


def test_the_decoder_is_told_of_lost_time(tmp_path):
    told = []

    class Broken(list):
        damaged_seconds = ((0.1, 0.2),)

    class Listening(LiveDecoder):
        def feed(self, frame, damaged):
            told.append(damaged)
            return super().feed(frame, damaged)

    session_of(Broken(dark_frames(10)), tmp_path / "rows.csv", Listening()).run()
    assert told[-1] == ((0.1, 0.2),)


def test_rows_do_not_wait_for_a_source_that_pauses():
    reading, writing = os.pipe()
    lines = []

    def source():
        yield from dark_frames(1)
        lines.extend([pipe.readline(), pipe.readline()])

    with os.fdopen(reading) as pipe:
        session_of(source(), writing).run()
    assert lines[1].startswith("0,0.0,,no_face")


def test_a_neutral_stretch_without_a_face_is_an_error(tmp_path):
    session = session_of(dark_frames(10**6), tmp_path / "rows.csv", LiveDecoder(neutral="0:0.1"))
    with pytest.raises(SeqferError, match=r"no face is seen in the neutral stretch 0:0\.1"):
        session.run()


def test_a_stalled_reader_is_announced_and_waited_for(monkeypatch):
    monkeypatch.setattr(session_module, "_SLOW_READER_SECONDS", 0.01)
    announced, written = threading.Event(), []

    class Stalled(io.RawIOBase):
        def write(self, block):
            announced.wait()
            written.append(block)
            return len(block)

    decoder = LiveDecoder()
    session = Session(dark_frames(3), decoder, RowWriter(Stalled(), decoder.no_rows()), warn=lambda _: announced.set())
    session.run()
    assert b"".join(written).count(b"\n") == 1 + session.tally.frames > 1


@pytest.fixture
def running(tmp_path):
    """The command, replaying ten minutes of darkness into a pipe."""
    video = write_video(tmp_path / "dark.mp4", [DARK[:32, :32]] * 3000, rate=5)
    command = [Path(sys.executable).with_name("seqfer"), "live", video]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_the_command_serves_its_page_and_ends_on_ctrl_c_with_every_row(running):
    url = running.stderr.readline().split()[-1]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}setup") as response:
        assert b"dark.mp4" in response.read()
    start = running.stdout.readline() + running.stdout.readline()
    running.send_signal(signal.SIGINT)
    rows = pd.read_csv(io.StringIO(start + running.stdout.read()))
    assert running.wait() == 0
    assert len(rows) == int(re.search(r"Frames: (\d+)", running.stderr.read())[1])
    assert (rows["status"] == "no_face").all()


def test_the_command_ends_quietly_when_its_pipe_is_closed(running):
    assert running.stdout.readline().startswith("frame,time,face,status")
    running.stdout.close()
    assert running.wait() == 0
    assert running.stderr.read().splitlines()[1:] == ["Rows go to standard output. Ctrl-C stops."]
