"""How large a picture may be."""

from pathlib import Path
from typing import NamedTuple

from seqfer.support.errors import SeqferError

_PADDING = 64  # decoders round each side up, and count that too


class TooLargeError(SeqferError):
    pass


class Limit(NamedTuple):
    side: int
    pixels: int
    words: str

    def is_passed_by(self, width: int, height: int) -> bool:
        return max(width, height) > self.side or width * height > self.pixels

    def error(self, path: Path) -> TooLargeError:
        return TooLargeError(f"{path} has a frame above the limit of {self.words}: scale it down")

    @property
    def decoder_options(self) -> dict[str, str]:
        """The decoders' own guard, which acts before they allocate."""
        return {"max_pixels": str(self.pixels + _PADDING * (self.side + self.pixels // self.side + _PADDING))}


VIDEO_LIMIT = Limit(8192, 8192 * 4320, "8K (8192x4320)")
# Phones reach 201 megapixels. FFmpeg stops at about 260, and OpenCV at 32,767 pixels a side.
PHOTO_LIMIT = Limit(32_000, 250_000_000, "250 megapixels and 32,000 pixels a side")
