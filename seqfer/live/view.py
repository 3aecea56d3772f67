"""What the page shows: each picture with its own rows, a fixed lag after it was taken.

The page asks for one moment at a time, and that is encoded on the server's thread. A slow page thus skips
pictures, and costs the analysis nothing.
"""

import json
import threading
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from seqfer.export.jpeg import jpeg_url, shrunk
from seqfer.export.palette import colours
from seqfer.live.decoder import LAG_SECONDS
from seqfer.support.server import LocalServer, Request, Response
from seqfer.video.picture import Frame

_LONGEST_SIDE = 960
_LONGEST_POLL_SECONDS = 1.0
_SHORTEST_STEP_SECONDS = 0.025  # between the pictures shown


class _Moment(NamedTuple):
    due: float
    frame: Frame
    rows: pd.DataFrame
    """Its own, among those of its neighbours."""


class View:
    def __init__(self, source_name: str, classes: list[str]) -> None:
        self._setup = {"source": source_name, "classes": classes, "colours": [colours(classes)[c] for c in classes]}
        self._moments: deque[_Moment] = deque()
        self._health: dict[str, float] = {}
        self._changed = threading.Condition()

    def server(self, port: int = 0) -> LocalServer:
        routes = {"GET setup": lambda _: Response.of_json(self._setup), "GET moment": self._moment}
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

    def _moment(self, request: Request) -> Response:
        """The newest moment that is due and follows the frame `after`, or null if none comes soon."""
        after = int(request.query.get("after", -1))
        with self._changed:
            self._changed.wait_for(lambda: self._following(after), _LONGEST_POLL_SECONDS)
            following, health = self._following(after), self._health
            if not following:
                return Response.of_json(None)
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

    def _following(self, after: int) -> list[_Moment]:
        return [moment for moment in self._moments if moment.frame.number > after]
