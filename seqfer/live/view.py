"""What the page shows: each picture with its own rows, a fixed lag after it was taken.

The page asks for one moment at a time, and that is encoded on the server's thread. A slow page thus skips
pictures, and costs the analysis nothing.
"""

import json
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from seqfer.export.captions import DOUBTS, described
from seqfer.export.jpeg import jpeg_url, shrunk
from seqfer.export.palette import colours, on_dark
from seqfer.live.decoder import LAG_SECONDS
from seqfer.measures import declared_columns
from seqfer.support.names import as_text
from seqfer.support.server import LocalServer, Request, Response, Route
from seqfer.video.picture import Frame

_LONGEST_SIDE = 960  # about what the page has room for
_LONGEST_POLL_SECONDS = 1.0  # the page takes a much longer silence for a stalled process
_FAREWELL_SECONDS = 1.0  # for a page to fetch the last pictures, and how the run ended
_SHORTEST_STEP_SECONDS = 0.025  # between the pictures shown


class _Moment(NamedTuple):
    due: float
    frame: Frame
    rows: pd.DataFrame
    """Its own, among those of its neighbours."""


class View:
    def __init__(self, source_name: str, classes: list[str], columns: Collection[str] | None = None) -> None:
        """`columns` are those of the rows, where these lack some of the declared measures."""
        self._setup = {
            "source": source_name,
            "colours": [(name, colour, on_dark(colour)) for name, colour in colours(classes).items()],
            "doubts": DOUBTS,
            "measures": list(map(described, declared_columns(columns))),
        }
        self.watched = threading.Event()
        """Set once a page has asked for a picture."""
        self._ending: dict[str, object] | None = None
        self._told = threading.Event()
        self._moments: deque[_Moment] = deque()
        self._health: dict[str, float] = {}
        self._changed = threading.Condition()

    def server(self, port: int = 0) -> LocalServer:
        routes: dict[str, Route] = {
            "GET setup": lambda _: Response.of_json(self._setup),
            "GET moment": self._moment,
            "POST goodbye": self._goodbye,
        }
        return LocalServer(Path(__file__).with_name("page"), routes, port)

    def add(self, frames: Sequence[Frame], rows: pd.DataFrame, now: float, health: dict[str, float]) -> None:
        """`now` is on the frames' clock."""
        clock = time.perf_counter()
        with self._changed:
            moments = self._moments
            for frame in frames:
                if not moments or frame.time - moments[-1].frame.time >= _SHORTEST_STEP_SECONDS:
                    moments.append(_Moment(clock + frame.time + LAG_SECONDS - now, frame, rows))
            while len(moments) > 1 and moments[1].due <= clock:
                moments.popleft()
            self._health = health
            self._changed.notify_all()

    @contextmanager
    def running(self) -> Iterator[None]:
        """When the block is left, tells the page that the run has ended, and of any error that ended it."""
        failure = None
        try:
            yield
        except Exception as error:
            failure = as_text(str(error)) or type(error).__name__
            raise
        finally:
            with self._changed:
                self._ending = {"ended": True, "failure": failure}
                self._changed.notify_all()
            if self.watched.is_set():
                self._told.wait(_FAREWELL_SECONDS)

    def _moment(self, request: Request) -> Response:
        """The newest moment that is due and follows the frame `after`, or the ending, or null after a wait."""
        self.watched.set()
        after = int(request.query.get("after", -1))
        with self._changed:
            self._changed.wait_for(lambda: self._following(after) or self._ending, _LONGEST_POLL_SECONDS)
            following, health = self._following(after), self._health
            if not following:
                return Response.of_json(self._ending)
            due = [moment for moment in following if moment.due <= time.perf_counter()]
            moment = due[-1] if due else following[0]
            rows = moment.rows.to_json(orient="records")  # under the lock, as pandas does not promise more
        frame = moment.frame
        shown = {
            "frame": frame.number,
            "time": frame.time,
            "width": frame.picture.width,
            "height": frame.picture.height,
            "jpeg": jpeg_url(shrunk(frame.picture, _LONGEST_SIDE), 80),
            "faces": [row for row in json.loads(rows) if row["frame"] == frame.number and row["face"]],
        }
        time.sleep(min(max(moment.due - time.perf_counter(), 0), LAG_SECONDS))
        return Response.of_json(shown | health)

    def _goodbye(self, _: Request) -> Response:
        self._told.set()
        return Response.of_json(None)

    def _following(self, after: int) -> list[_Moment]:
        return [moment for moment in self._moments if moment.frame.number > after]
