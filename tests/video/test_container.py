import os
import socket
import zlib

import av
import numpy as np
import pytest
from av.stream import Disposition
from PIL import Image
from video.encoding import encode, other_picture, patch, silence, spliced

from seqfer.support.errors import SeqferError
from seqfer.video.reader import Video
from seqfer.video.stills import FrameFolder

SMALL = [np.zeros((64, 64, 3), np.uint8)] * 3


def refusal(path):
    with pytest.raises(SeqferError) as raised:
        list(Video(path))
    return str(raised.value)


@pytest.mark.parametrize("suffix", [".m3u8", ".ffconcat", ".mp4", ".png"])
def test_playlists_and_scripts_open_nothing(suffix, tmp_path):
    encode(tmp_path / "other.ts", SMALL)
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"):
            for text in (playlist, "ffconcat version 1.0\nfile {}\n"):
                path = tmp_path / f"list{suffix}"
                path.write_text(text.format(target))
                assert path.name in refusal(path)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.m4a", "a.flac", "cover.mp4"])
def test_sound_alone_is_named(name, tmp_path):
    with av.open(tmp_path / name, "w") as container:
        sound = container.add_stream(container.default_audio_codec, 44100, layout="mono")
        cover = other_picture(container, (64, 64), 1, Disposition.attached_pic) if "cover" in name else []
        container.mux(cover + silence(sound, 0.5))
    assert "has sound but no picture" in refusal(tmp_path / name)


def test_what_is_no_footage_is_named(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("some words\n" * 500)
    os.mkfifo(tmp_path / "pipe.mp4")
    assert "is empty" in refusal(tmp_path / "empty.mp4")
    assert "not a video or an image" in refusal(tmp_path / "notes.txt")
    assert "is not a file" in refusal(tmp_path / "pipe.mp4")
    assert "does not exist" in refusal(tmp_path / "none.mp4")


def test_an_unknown_codec_is_named(tmp_path):
    path = encode(tmp_path / "a.mkv", SMALL)
    assert "codec" in refusal(patch(path, b"V_MPEG4/ISO/AVC", 0, b"V_OTHER"))


def claiming_png(path, width, height):
    header = b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + bytes([8, 2, 0, 0, 0])
    return patch(encode(path, SMALL[:1], "png", pixels="rgb24"), b"IHDR", 0, header + zlib.crc32(header).to_bytes(4))


@pytest.mark.parametrize("size", [(16000, 16000), (60000, 60000), (33000, 64)])
def test_a_huge_still_is_refused_from_its_header(size, tmp_path):
    assert "250 megapixels" in refusal(claiming_png(tmp_path / "a.png", *size))


def test_a_photo_above_the_limit_is_refused_in_a_folder_too(tmp_path):
    encode(tmp_path / "1.png", SMALL[:1], "png", pixels="rgb24")
    Image.new("L", (33000, 64)).save(tmp_path / "2.jpg")
    with pytest.raises(SeqferError, match="above the limit of 250"):
        list(FrameFolder(tmp_path, 25))


@pytest.mark.parametrize("shape", [(16, 8208, 3), (8208, 16, 3)])
def test_a_side_beyond_8k_is_refused_at_the_start_or_midway(shape, tmp_path):
    long = [np.zeros(shape, np.uint8)] * 2
    assert "8K" in refusal(encode(tmp_path / "a.mp4", long))
    assert "8K" in refusal(spliced(tmp_path / "a.ts", "libx264", SMALL * 4, long))


def test_a_huge_frame_midway_is_refused_from_its_header(tmp_path):
    path = spliced(tmp_path / "a.webm", "libvpx", SMALL * 4, [np.zeros((48, 48, 3), np.uint8)] * 3)
    assert "8K" in refusal(patch(path, b"\x9d\x01\x2a\x30\x00", 3, (16000).to_bytes(2, "little") * 2))


@pytest.mark.parametrize("size", [(8192, 4320), (4320, 8192)])
def test_8k_itself_is_read(size, tmp_path):
    path = tmp_path / "a.pgm"
    path.write_bytes(b"P5 %d %d 255\n" % size + bytes(8192 * 4320))
    (frame,) = Video(path)
    path.unlink()
    assert (frame.picture.width, frame.picture.height) == size
