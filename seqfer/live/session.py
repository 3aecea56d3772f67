"""Runs a stream: takes frames as they arrive, and hands their rows to the writer and the page."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from seqfer.live.decoder import LAG_SECONDS, LONGEST_WAIT_SECONDS, LiveDecoder
from seqfer.live.inbox import Inbox
from seqfer.live.rows import RowWriter
from seqfer.live.view import View
from seqfer.support.errors import SeqferError
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame

_POLL_SECONDS = 0.1  # so soon is a Ctrl-C heeded
_GRACE_SECONDS = 0.015  # for a frame that comes a little late
_SLOW_READER_SECONDS = 1.0  # longer than a passing stall of a disk or a pipe
_FRAMES_BEFORE_WARNING = 100  # the first frames are slow on any machine
_SHARE_WORTH_WARNING = 0.1  # of the frames; a few are lost whenever another program wakes


@dataclass
class Tally:
    frames: int = 0
    """Those that have their rows."""
    dropped: int = 0
    late: int = 0
    """Frames whose rows took longer than the promised lag."""
    total_lag: float = 0
    longest_lag: float = 0

    @property
    def mean_lag(self) -> float:
        return self.total_lag / max(self.frames, 1)


class Session:
    def __init__(
        self,
        source: Iterable[Frame],
        decoder: LiveDecoder,
        writer: RowWriter,
        view: View | None = None,
        warn: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._inbox, self._decoder, self._writer, self._view, self._warn = Inbox(source), decoder, writer, view, warn
        self._warned: set[str] = set()
        self._waiting: list[Frame] = []
        self._stops = 0
        self.tally = Tally()

    def stop(self) -> None:
        """Ends the run once every row is out. It takes no lock, so a signal handler may call it."""
        self._stops += 1

    def run(self) -> None:
        try:
            with one_thread_each(), self._inbox as inbox:
                while not (self._stops or inbox.exhausted or self._writer.is_broken or self._decoder.missed_neutral):
                    self._step()
                self._hand_over(self._decoder.flush())
        finally:
            self._wait_for_reader()
        if inbox.failure:
            raise inbox.failure
        if span := self._decoder.missed_neutral:
            raise SeqferError(f"no face is seen in the neutral stretch {span}")

    def _step(self) -> None:
        since = self._decoder.waiting_since
        left = _POLL_SECONDS if since is None else since + LONGEST_WAIT_SECONDS + _GRACE_SECONDS - self._inbox.now()
        if frame := self._inbox.take(min(max(left, 0), _POLL_SECONDS)):
            self._waiting.append(frame)
            self._hand_over(self._decoder.feed(frame, self._inbox.damaged_seconds))
        elif left < _POLL_SECONDS:
            self._hand_over(self._decoder.flush())  # the source has paused, and the rows may not wait for it
        self._warn_of_delays()

    def _hand_over(self, rows: pd.DataFrame | None) -> None:
        tally = self.tally
        tally.dropped = self._inbox.dropped
        if rows is None:
            return
        self._writer.add(rows)
        now, count = self._inbox.now(), len(set(rows["frame"].to_numpy()))
        frames, self._waiting = self._waiting[:count], self._waiting[count:]
        lags = [now - frame.time for frame in frames]
        tally.frames += count
        tally.late += sum(lag > LAG_SECONDS for lag in lags)
        tally.total_lag += sum(lags)
        tally.longest_lag = max(tally.longest_lag, *lags)
        if self._view:
            self._view.add(frames, rows, now, {"dropped": tally.dropped, "late": tally.late, "lag": max(lags)})

    def _warn_of_delays(self) -> None:
        tally = self.tally
        if (offered := tally.frames + tally.dropped) >= _FRAMES_BEFORE_WARNING:
            if tally.dropped > _SHARE_WORTH_WARNING * offered:
                self._warn_once("Frames are being dropped to keep up. They have no rows.")
            if tally.late > _SHARE_WORTH_WARNING * offered:
                self._warn_once(f"This machine cannot keep up: rows come more than {LAG_SECONDS * 1000:.0f} ms late.")
        if self._writer.seconds_behind > _SLOW_READER_SECONDS:
            self._warn_once("The rows are read more slowly than they come. They are kept until they are read.")

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            # Standard error may be the very pipe that has stalled.
            threading.Thread(target=self._warn, args=(text,)).start()

    def _wait_for_reader(self) -> None:
        if self._writer.close(_SLOW_READER_SECONDS):
            return
        stops = self._stops  # only a Ctrl-C that follows the warning gives rows up
        self._warn_once("Waiting for the last rows to be read. Ctrl-C gives them up.")
        while not self._writer.close(_POLL_SECONDS):
            if self._stops > stops:
                raise SeqferError("stopped before the last rows were read")
