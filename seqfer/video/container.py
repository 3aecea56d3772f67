"""Opens a file with FFmpeg, which may then read that file and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from seqfer.support.errors import SeqferError, not_a
from seqfer.video.cut_short import is_cut_short
from seqfer.video.limits import PHOTO_LIMIT, VIDEO_LIMIT, Limit

# No format here refers to other files. Playlists and scripts are left out, and FFmpeg knows them by content.
_STILLS = "bmp_pipe,jpeg_pipe,pam_pipe,pbm_pipe,pgm_pipe,png_pipe,ppm_pipe,tiff_pipe,webp_pipe"
_VIDEOS = "mov,matroska,avi,asf,mpegts,mxf,ogg,nut,dv,gif,apng,ivf,h264,hevc,m4v,mpegvideo,mjpeg,yuv4mpegpipe"
_VIDEOS_WITHOUT_HEADER = "flv,live_flv,mpeg"
_SOUNDS = "aac,ac3,aiff,amr,caf,flac,mp3,w64,wav"
_ANY_FORMAT = {
    "protocol_whitelist": "file",
    "fflags": "+sortdts",  # Reads AVI by its index, so that damage does not shift the times after it.
}
# FFmpeg decodes a little while it opens a file. A still would be decoded twice, and streams that no header
# announces would escape the decoders' guard, so those formats are opened with decoders for sound alone.
_UNDECODED = {"codec_whitelist": "aac,ac3,mp2,mp3,mp3float"}
_WAYS_TO_OPEN = (
    {"format_whitelist": f"{_STILLS},{_VIDEOS_WITHOUT_HEADER}", **_UNDECODED},
    {"format_whitelist": f"{_VIDEOS},{_SOUNDS}"},
    # A % in a name is not the pattern of other images' names. Only this reader takes the option.
    {"format_whitelist": "image2", "pattern_type": "none", **_UNDECODED},
)
# Tags need not be Unicode. PyAV 19 bears that by itself, and no longer takes the argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_JPEG = b"\xff\xd8\xff"
_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis"}
_HEAD_BYTES = 64  # enough for the brands of an ISO media file


def is_heic(path: Path) -> bool:
    return _names_heic(_head(path))


def is_photo(path: Path) -> bool:
    """Whether its first bytes show that, as a JPEG's and a HEIC's do. Other stills are known once they are open."""
    head = _head(path)
    return _names_heic(head) or _is_one_jpeg(path, head)


def is_still(container: InputContainer) -> bool:
    name = container.format.name
    return (name == "image2" or name in _STILLS.split(",")) and not _is_motion_jpeg(container.name)


def limit_of(container: InputContainer) -> Limit:
    return PHOTO_LIMIT if is_still(container) else VIDEO_LIMIT


@contextmanager
def open_container(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file's container, and the stream in it that seqfer analyses. Of a HEIC photo, that may be only a tile."""
    head = _head(path)
    with _open(path, head) as container:
        if _names_heic(head) and container.streams.video:
            yield container, container.streams.video[0]
            return
        stream, limit = _main_stream(path, container), limit_of(container)
        if (codec := stream.codec_context) is None:
            raise SeqferError(f"{path} is in a video codec that seqfer cannot decode")
        if limit.is_passed_by(codec.width, codec.height):
            raise limit.error(path)
        codec.options = limit.decoder_options
        yield container, stream


def _head(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise not_a("file", path)
        with path.open("rb", buffering=0) as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise SeqferError(f"{path} cannot be read: {error.strerror}") from None
    if not head:
        raise SeqferError(f"{path} is empty")
    return head


def _names_heic(head: bytes) -> bool:
    brands = (head[place : place + 4] for place in range(8, min(int.from_bytes(head[:4]), len(head)), 4))
    return head[4:8] == b"ftyp" and not _HEIC_BRANDS.isdisjoint(brands)


def _is_one_jpeg(path: Path, head: bytes) -> bool:
    return head.startswith(_JPEG) and not _is_motion_jpeg(path.name)


def _is_motion_jpeg(name: str) -> bool:
    """Bare Motion JPEG is JPEGs end to end, and so is a phone's photograph with its preview or depth map."""
    return name.lower().endswith((".mjpeg", ".mjpg"))


def _open(path: Path, head: bytes) -> InputContainer:
    # Naming the reader saves the probing, whose answer for a JPEG differs between versions of FFmpeg.
    reader = "jpeg_pipe" if _is_one_jpeg(path, head) else None
    for way in [{"format_whitelist": "mov", **_UNDECODED}] if _names_heic(head) else _WAYS_TO_OPEN:
        with suppress(av.FFmpegError):
            return av.open(f"file:{path}", "r", reader, VIDEO_LIMIT.decoder_options, _ANY_FORMAT | way, **_ANY_TAGS)
    if is_cut_short(path):
        raise SeqferError(f"{path} is cut short, and the index that is needed to read it is lost")
    raise SeqferError(f"{path} is not a video or an image")


def _main_stream(path: Path, container: InputContainer) -> av.VideoStream:
    """The largest picture that is neither cover art nor a short extra."""
    extras = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & extras]
    if not streams:
        raise SeqferError(f"{path} has sound but no picture" if container.streams.audio else f"{path} has no picture")
    if len(streams) == 1:
        return streams[0]
    if any(stream.disposition & Disposition.dependent and stream.frames == 1 for stream in streams):
        raise SeqferError(f"{path} is a tiled AVIF image, which seqfer cannot read: export it as JPEG")
    longest = max(map(_seconds, streams))

    def rank(stream: av.VideoStream) -> tuple[bool, int, bool]:
        pixels = codec.width * codec.height if (codec := stream.codec_context) else -1
        return _seconds(stream) >= longest / 2, pixels, Disposition.default in stream.disposition

    return max(streams, key=rank)


def _seconds(stream: av.VideoStream) -> float:
    """0 where the file does not say."""
    try:
        # Matroska gives each stream's length in a tag.
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return float((stream.duration or 0) * (stream.time_base or 0))
    return hours * 3600 + minutes * 60 + seconds
