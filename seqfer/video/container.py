"""Opens a file with FFmpeg, which may then read that file and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from seqfer.support.errors import SeqferError, not_a
from seqfer.video.cut_short import is_cut_short

LONGEST_SIDE = 8192
MOST_PIXELS = 8192 * 4320
# The decoders' own guard, which acts before they allocate. They count their padding too.
_DECODER_OPTIONS = {"max_pixels": str((8192 + 64) * (4320 + 64))}

# No format here refers to other files. Playlists and scripts are left out, and FFmpeg knows them by content.
_STILLS = "image2,bmp_pipe,jpeg_pipe,pam_pipe,pbm_pipe,pgm_pipe,png_pipe,ppm_pipe,tiff_pipe,webp_pipe"
_VIDEOS = "mov,matroska,avi,asf,mpegts,mxf,ogg,nut,dv,gif,apng,ivf,h264,hevc,m4v,mpegvideo,mjpeg,yuv4mpegpipe"
_VIDEOS_WITHOUT_HEADER = "flv,live_flv,mpeg"
_SOUNDS = "aac,ac3,aiff,amr,caf,flac,mp3,w64,wav"
_ANY_FORMAT = {
    "protocol_whitelist": "file",
    "pattern_type": "none",  # A % in a name is not the pattern of other images' names.
    "fflags": "+sortdts",  # Reads AVI by its index, so that damage does not shift the times after it.
}
# FFmpeg decodes a little while it opens a file. A still would be decoded twice, and streams that no header
# announces would escape the decoders' guard, so those formats are opened with decoders for sound alone.
_WAYS_TO_OPEN = (
    {"format_whitelist": f"{_STILLS},{_VIDEOS_WITHOUT_HEADER}", "codec_whitelist": "aac,ac3,mp2,mp3,mp3float"},
    {"format_whitelist": f"{_VIDEOS},{_SOUNDS}"},
)


class TooLargeError(SeqferError):
    def __init__(self, path: Path) -> None:
        super().__init__(path)

    def __str__(self) -> str:
        return f"{self.args[0]} has a frame above the limit of 8K (8192x4320): scale it down"


def is_too_large(width: int, height: int) -> bool:
    return max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS


def is_still(container: InputContainer) -> bool:
    # Bare Motion JPEG is JPEGs end to end, and so is a phone's photograph with its preview or depth map.
    return container.format.name in _STILLS.split(",") and not container.name.lower().endswith((".mjpeg", ".mjpg"))


@contextmanager
def open_container(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file's container, and the stream in it that seqfer analyses."""
    with _open(path) as container:
        stream = _main_stream(path, container)
        if stream.codec_context is None:
            raise SeqferError(f"{path} is in a video codec that seqfer cannot decode")
        if is_too_large(stream.width, stream.height):
            raise TooLargeError(path)
        stream.codec_context.options = dict(_DECODER_OPTIONS)
        yield container, stream


def _open(path: Path) -> InputContainer:
    try:
        if not path.is_file():
            raise not_a("file", path)
        if path.stat().st_size == 0:
            raise SeqferError(f"{path} is empty")
        for way in _WAYS_TO_OPEN:
            try:
                options = _ANY_FORMAT | way
                return av.open(f"file:{path}", "r", None, _DECODER_OPTIONS, options, metadata_errors="replace")
            except av.FFmpegError:
                continue
        if is_cut_short(path):
            raise SeqferError(f"{path} is cut short, and the index that is needed to read it is lost")
    except OSError as error:
        raise SeqferError(f"{path} cannot be read: {error.strerror}") from None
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
        raise SeqferError(f"{path} is a tiled HEIC or AVIF image, which seqfer cannot read: export it as JPEG")
    longest = max(map(_seconds, streams))

    def rank(stream: av.VideoStream) -> tuple[bool, int, bool]:
        pixels = stream.width * stream.height if stream.codec_context else -1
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
