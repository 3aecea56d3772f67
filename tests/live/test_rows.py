import io
import os
from pathlib import Path

import pandas as pd
import pytest

from seqfer.live.rows import STANDARD_OUTPUT, RowWriter, open_rows, rows_path
from seqfer.support.errors import SeqferError

TABLE = pd.DataFrame({"frame": range(100), "expression": "x" * 1000})


def test_a_reader_that_takes_nothing_holds_nobody_up_and_loses_nothing():
    reading, writing = os.pipe()
    writer = RowWriter(io.FileIO(writing, "w"), TABLE[:0])
    for batch in range(30):  # past the pipe's buffer, and past what waits in memory
        writer.add(TABLE.assign(frame=TABLE["frame"] + 100 * batch))
    assert not writer.close(0)
    with io.FileIO(reading) as pipe:
        assert pd.read_csv(pipe)["frame"].tolist() == list(range(3000))
    assert writer.close()


def test_a_closed_pipe_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    writer = RowWriter(io.FileIO(writing, "w"), TABLE[:0])
    assert writer.close()
    assert writer.reader_left


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error():
    with pytest.raises(SeqferError, match="No space left"):
        RowWriter(open_rows(Path("/dev/full"), force=False), TABLE[:0]).close()


def test_a_class_name_stays_text(tmp_path):
    rows = pd.DataFrame({"expression": ["=1+1"], "p_two\nlines": [1]})
    writer = RowWriter(open_rows(tmp_path / "rows.csv", force=False), rows[:0])
    writer.add(rows)
    writer.add(rows)
    writer.close()
    assert pd.read_csv(tmp_path / "rows.csv").to_dict("list") == {"expression": ["'=1+1"] * 2, "p_two\nlines": [1, 1]}


def test_a_file_is_replaced_only_when_forced_and_an_input_never(tmp_path):
    (path := tmp_path / "rows.csv").write_text("yesterday")
    with pytest.raises(SeqferError, match="--force"):
        open_rows(path, force=False)
    with pytest.raises(SeqferError, match="is an input"):
        rows_path(path, ["0", None, str(path)])
    assert path.read_text() == "yesterday"
    open_rows(path, force=True).close()
    assert path.read_text() == ""


def test_rows_go_to_a_pipe_or_else_to_a_dated_file(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: False)
    assert rows_path(None, []) == STANDARD_OUTPUT
    assert rows_path(tmp_path, []).parent == tmp_path
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert rows_path(None, []).match("live-*.timeline.csv")
