"""The videos that speed is measured on. They are made once, from the sample or a data set, and then kept."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
import staged_calls
from common import SAMPLE, data_folder

from seqfer.video.reader import Video

CLIPS, CLIP_FRAMES = 200, 72
_SAMPLE_RATE = 24
_ENCODERS = {
    "libx264": {"preset": "veryfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}

# A scene turns the sample's picture and its number into another.
Scene = Callable[[np.ndarray, int], np.ndarray]


def whole(pixels: np.ndarray, _: int) -> np.ndarray:
    return pixels


def portrait(pixels: np.ndarray, _: int) -> np.ndarray:
    return np.pad(pixels[:, 260:620], [(140, 140), (0, 0), (0, 0)], mode="edge")


def four(pixels: np.ndarray, _: int) -> np.ndarray:
    pair = np.hstack([pixels, pixels[:, ::-1]])
    return np.vstack([pair, pair])


def no_face(_: np.ndarray, number: int) -> np.ndarray:
    """A pattern that scrolls, so that no part of the picture can be left unsearched."""
    pattern = np.random.default_rng(0).integers(256, size=(18, 32, 3), dtype=np.uint8)
    return np.roll(cv2.resize(pattern, (640, 360), interpolation=cv2.INTER_CUBIC), (number, 3 * number), (0, 1))


def busy(pixels: np.ndarray, number: int) -> np.ndarray:
    """A shaking camera, with that pattern on both sides of the face."""
    scene = no_face(pixels, number)
    scene[:, 260:580] = pixels[:, 260:580]
    return np.roll(scene, (round(6 * math.sin(number / 3)), round(12 * math.sin(number / 5))), (0, 1))


@dataclass(frozen=True)
class Recipe:
    size: tuple[int, int]
    megabits: float
    """A second."""
    scene: Scene = whole
    rate: int = _SAMPLE_RATE
    encoder: str = "libx264"
    seconds: int = 60
    clips: str | None = None
    """A pattern for videos in the data folder, which are joined in place of the sample."""


RECIPES = {
    "360p": Recipe((640, 360), 1),
    "720p": Recipe((1280, 720), 2.5),
    "1080p": Recipe((1920, 1080), 5),
    "4K": Recipe((3840, 2160), 20),
    "grid-360p": Recipe((640, 360), 1, rate=25, clips="grid/s1/*.mp4"),
    "grid-1080p": Recipe((1920, 1080), 5, rate=25, clips="grid/s1/*.mp4"),
    "talk-360p": Recipe((640, 360), 1, rate=10, seconds=230, clips="talk/*.mp4"),
    "talk-1080p": Recipe((1920, 1080), 5, rate=10, seconds=230, clips="talk/*.mp4"),
    "four-faces": Recipe((1280, 720), 2.5, four),
    "no-face": Recipe((1280, 720), 2.5, no_face),
    "portrait": Recipe((1080, 1920), 5, portrait, seconds=30),
    "60fps": Recipe((1920, 1080), 7.5, rate=60, seconds=30),
    "HEVC": Recipe((1920, 1080), 3, encoder="libx265", seconds=30),
    "VP9": Recipe((1920, 1080), 3, encoder="libvpx-vp9", seconds=30),
    "busy": Recipe((1920, 1080), 5, busy, seconds=30),
}
GALLERY = Recipe((1280, 720), 2.5, rate=25, seconds=20)


class Videos:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def __getitem__(self, name: str) -> Path:
        path = self._folder / f"{name}.mp4"
        if not path.exists():
            recipe, once, repeated = RECIPES[name], self._folder / "once.mp4", self._folder / "repeated.mp4"
            _encode(once, recipe, _joined(recipe) if recipe.clips else _pictures(recipe))
            _repeat(once, repeated, recipe.seconds * recipe.rate)
            once.unlink()
            repeated.rename(path)
        return path

    def gallery(self) -> Path:
        """A call of 25 people at 720p. It needs the data sets."""
        if not (path := self._folder / "gallery.mp4").exists():
            seated = list(zip(staged_calls.webcams(test=True), staged_calls.gallery(25, *GALLERY.size), strict=False))
            frames = staged_calls.call([(GALLERY.seconds, seated)], *GALLERY.size, GALLERY.rate)
            _encode(
                partial := self._folder / "partial.mp4", GALLERY, (each.picture.whole(*GALLERY.size) for each in frames)
            )
            partial.rename(path)
        return path

    def photo(self) -> Path:
        if not (path := self._folder / "photo.jpg").exists():
            cv2.imwrite(str(path), next(_pictures(RECIPES["360p"]))[..., ::-1])
        return path

    def clips(self) -> Path:
        """A folder of 3-second clips, no two of them the same file."""
        folder, partial = self._folder / "clips", self._folder / "partial"
        if not folder.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            recipe, pictures = RECIPES["360p"], _pictures(RECIPES["360p"])
            parts = [self._folder / f"part-{number}.mp4" for number in range(5)]
            for part in parts:
                _encode(part, recipe, islice(pictures, CLIP_FRAMES))
            for number in range(CLIPS):
                _repeat(parts[number % len(parts)], partial / f"{number}.mp4", CLIP_FRAMES, title=str(number))
            for part in parts:
                part.unlink()
            partial.rename(folder)
        return folder


def _pictures(recipe: Recipe) -> Iterator[np.ndarray]:
    """At a higher rate than the sample's, the pictures between its own are blends."""
    with av.open(SAMPLE) as container:
        sample = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    for number in range((len(sample) - 1) * recipe.rate // _SAMPLE_RATE):
        before, share = divmod(number * _SAMPLE_RATE / recipe.rate, 1)
        yield recipe.scene(cv2.addWeighted(sample[int(before)], 1 - share, sample[int(before) + 1], share, 0), number)


def _joined(recipe: Recipe) -> Iterator[np.ndarray]:
    frames = (frame for clip in sorted(data_folder().glob(recipe.clips)) for frame in Video(clip))
    for frame in islice(frames, recipe.seconds * recipe.rate):
        yield frame.picture.fitted(*recipe.size).whole(*recipe.size)


def _encode(path: Path, recipe: Recipe, pictures: Iterator[np.ndarray]) -> None:
    with av.open(path, "w") as output:
        stream = output.add_stream(recipe.encoder, recipe.rate, _ENCODERS[recipe.encoder])
        (stream.width, stream.height), stream.bit_rate = recipe.size, round(recipe.megabits * 1e6)
        stream.thread_type = "AUTO"  # else x264 cuts each frame into slices, as ordinary files are not
        for pixels in pictures:
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")))
        output.mux(stream.encode())


def _repeat(source: Path, path: Path, frames: int, title: str = "") -> None:
    """The video over and over, cut where at least so many frames are whole."""
    with av.open(source) as container, av.open(path, "w") as output:
        output.metadata["title"] = title
        original = container.streams.video[0]
        stream, step = output.add_stream_from_template(original), round(1 / original.guessed_rate / original.time_base)
        packets, latest = [packet for packet in container.demux(original) if packet.size], 0
        for number, old in enumerate(cycle(packets)):
            start, packet = (number - number % len(packets)) * step, av.Packet(bytes(old))
            packet.stream, packet.time_base, packet.is_keyframe = stream, old.time_base, old.is_keyframe
            packet.pts, packet.dts, packet.duration = start + old.pts, start + old.dts, step
            latest = max(latest, packet.pts)
            output.mux(packet)
            if number + 1 >= frames and latest == number * step:
                return
