"""Image files as the frames of a video."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from seqfer.support.errors import SeqferError, not_a
from seqfer.video.damage import Damage
from seqfer.video.limits import TooLargeError
from seqfer.video.listing import images_in
from seqfer.video.picture import Frame
from seqfer.video.reader import Footage, Video

_LOWEST_FPS, _HIGHEST_FPS = 0.01, 1000


@dataclass(frozen=True)
class Stills:
    """A data set's sequence, in which an image that cannot be read is an error."""

    paths: tuple[Path, ...]
    times: tuple[float, ...]
    damage: list[str] = field(default_factory=list)
    damaged_seconds: list[tuple[float, float]] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return self.paths[0].parent

    @property
    def duration(self) -> float:
        return self.times[-1]

    def __iter__(self) -> Iterator[Frame]:
        for number, (path, time) in enumerate(zip(self.paths, self.times, strict=True)):
            yield Frame(number, time, next(iter(Video(path))).picture)


class FrameFolder:
    """A user's folder of frames, read like a video: an image that cannot be read is damage."""

    def __init__(self, path: Path, fps: float) -> None:
        if not _LOWEST_FPS <= fps <= _HIGHEST_FPS:
            raise SeqferError(f"fps must be between {_LOWEST_FPS} and {_HIGHEST_FPS} frames a second, not {fps:g}")
        if not path.is_dir():
            raise not_a("folder of frames", path)
        try:
            self._images = images_in(path)
        except OSError as error:
            raise SeqferError(f"{path} cannot be read: {error.strerror}") from None
        if not self._images:
            raise SeqferError(f"{path} holds no images")
        self.path, self._fps, self._damage = path, fps, Damage()

    @property
    def damage(self) -> list[str]:
        return self._damage.lines()

    @property
    def damaged_seconds(self) -> list[tuple[float, float]]:
        return self._damage.seconds()

    @property
    def duration(self) -> float:
        return len(self._images) / self._fps

    def __iter__(self) -> Iterator[Frame]:
        damage = self._damage = Damage()
        number, first, window = 0, 0, None
        for place, path in enumerate(self._images):
            first = first if number else place
            time, image = (place - first) / self._fps, Video(path)
            try:
                picture = deque(image, maxlen=1)[0].picture
            except TooLargeError:
                raise
            except SeqferError as error:
                damage.note(time, time, str(error))
                continue
            if image.damage:
                damage.note(time, time, f"{path} decodes only in part")
            window = window or (picture.width, picture.height)
            yield Frame(number, time, picture.fitted(*window))
            number += 1
        if not number:
            raise SeqferError(f"no image in {self.path} can be read")


def open_footage(path: Path, fps: float | None = None) -> Footage:
    """A video or a still image, or with `fps` a folder of frames."""
    if fps is not None:
        return FrameFolder(path, fps)
    if path.is_dir():
        raise SeqferError(f"{path} is a folder: to read it as the frames of one video, give their rate (fps)")
    return Video(path)
