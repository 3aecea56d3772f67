"""Where a stream's frames come from: a camera, or a file replayed at its own pace."""

import itertools
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import cv2

from seqfer.support.errors import SeqferError
from seqfer.video.damage import Damage
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

_MOST_CAMERAS = 100  # OpenCV reads a number's hundreds as the choice of a driver
_PATIENCE_SECONDS = 3.0  # a camera that is waking up may fail its first reads
_ACCESS_HINTS = {
    "darwin": "that this terminal may use it (System Settings, Privacy & Security, Camera)",
    "win32": "that desktop apps may use it (Settings, Privacy & security, Camera)",
    "linux": "that you may read /dev/video{number}",
}


class Source(Protocol):
    name: str

    @property
    def damage(self) -> list[str]:
        """One line for each place where the source was found broken, or paused."""

    @property
    def damaged_seconds(self) -> list[tuple[float, float]]:
        """The start and end of each of those places, up to the latest frame."""

    def __iter__(self) -> Iterator[Frame]:
        """A frame may come before its time, which is counted from the first one's arrival."""


def open_source(named: str) -> Source:
    """A camera's number or a local file. One that gives no picture is refused here, before anything is written."""
    if number := re.fullmatch(r"(?:/dev/video)?([0-9]{1,9})", named):
        return Camera(int(number[1]))
    if "://" in named:
        raise SeqferError("live reads a camera or a local file, not a URL")
    return Replay(Path(named))


class Replay:
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._video = Video(path)
        frames = iter(self._video)
        self._frames = itertools.chain([next(frames)], frames)

    @property
    def damage(self) -> list[str]:
        return self._video.damage

    @property
    def damaged_seconds(self) -> list[tuple[float, float]]:
        return self._video.damaged_seconds

    def __iter__(self) -> Iterator[Frame]:
        return self._frames


class Camera:
    """OpenCV's wheels hold V4L2, AVFoundation or DirectShow, and count cameras alike with each."""

    def __init__(self, number: int) -> None:
        self.name = f"camera {number}"
        self._damage = Damage()
        if number >= _MOST_CAMERAS:
            raise SeqferError(f"cameras count from 0 to {_MOST_CAMERAS - 1}: for a file of that name, write ./{number}")
        # Each of OpenCV's drivers would report its own failure.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        # Opened here and not by the thread that reads it, since macOS asks for permission on the main thread alone.
        self._capture = cv2.VideoCapture(number)
        if not self._capture.isOpened():
            access = _ACCESS_HINTS.get(sys.platform, "that you may use it").format(number=number)
            raise SeqferError(
                f"no camera {number} was found: check that it is plugged in and {access}, or name a video to replay"
            )
        if self._read() is None:
            self._capture.release()
            raise SeqferError(f"{self.name} gives no picture: another program may be using it")

    @property
    def damage(self) -> list[str]:
        return self._damage.lines()

    @property
    def damaged_seconds(self) -> list[tuple[float, float]]:
        return self._damage.seconds()

    def __iter__(self) -> Iterator[Frame]:
        try:
            start = None
            for number in itertools.count():
                if (read := self._read()) is None:
                    raise SeqferError(f"{self.name} stopped giving pictures")
                arrived, picture = read
                start = arrived if start is None else start
                self._damage.note_frame(arrived - start)
                yield Frame(number, arrived - start, picture)
        finally:
            self._capture.release()

    def _read(self) -> tuple[float, Picture] | None:
        deadline = time.perf_counter() + _PATIENCE_SECONDS
        while True:
            given, pixels = self._capture.read()
            if given:
                return time.perf_counter(), Picture.from_array(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
            if time.perf_counter() >= deadline:
                return None
            time.sleep(0.05)
