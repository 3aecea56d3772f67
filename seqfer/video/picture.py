"""A decoded picture that is cut into small squares without ever being converted whole.

Coordinates are pixels of the picture as a player shows it, with (0, 0) at the top left corner of the
first pixel.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from seqfer.video.hdr import ToneMap

# BT.601. BT.709 differs by too little to move a landmark.
_FULL_RANGE = np.array([[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]])
_LIMITED_RANGE = _FULL_RANGE * [255 / 219, 255 / 224, 255 / 224]
_YUV_TO_RGB = {
    True: np.column_stack([_FULL_RANGE, -_FULL_RANGE @ [0, 128, 128]]),
    False: np.column_stack([_LIMITED_RANGE, -_LIMITED_RANGE @ [16, 128, 128]]),
}
_MOST_SAMPLES_PER_PIXEL = 4  # along each side; the cost of averaging grows with its square


class Region(NamedTuple):
    """A square: its centre, its side, and its clockwise turn in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def to_picture(self, size: int) -> np.ndarray:
        """The (2, 3) affine map from a `size`-pixel crop of this region to the picture."""
        cos = math.cos(self.angle) * self.side / size
        sin = math.sin(self.angle) * self.side / size
        half = size / 2
        return np.array([[cos, -sin, self.x - (cos - sin) * half], [sin, cos, self.y - (sin + cos) * half]])


@dataclass(frozen=True, slots=True)
class Picture:
    planes: tuple[np.ndarray, ...]
    """Luma alone, or luma and two chroma planes of any size."""
    width: int
    height: int
    full_range: bool = True
    to_stored: np.ndarray | None = None
    """The (2, 3) affine map to the luma plane, where that is stored turned or squeezed."""
    bits: int = 8
    """Each stored sample has so many. Whatever is cut out has 8."""
    tone_map: ToneMap | None = None
    """Where the planes hold HDR. Whatever is cut out is SDR."""

    @classmethod
    def from_array(cls, pixels: np.ndarray) -> "Picture":
        """From 8-bit grey (height, width) or RGB (height, width, 3)."""
        height, width = pixels.shape[:2]
        if pixels.ndim == 2:
            return cls((pixels,), width, height)
        luma, red, blue = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
        return cls((luma, blue, red), width, height)

    def grey(self, region: Region, size: int) -> np.ndarray:
        """(size, size) luma, sampled quickly."""
        luma = self._cut(self.planes[0], self._stored(region.to_picture(size)), (size, size))
        if self.tone_map:
            return self.tone_map.of_luma(luma, self.bits, self.full_range)
        return self._in_8_bits(luma)

    def smooth_grey(self, region: Region, size: int) -> np.ndarray:
        """(size, size) luma, averaged so that fine texture does not depend on the video's resolution."""
        samples = min(math.ceil(region.side / size), _MOST_SAMPLES_PER_PIXEL)
        grey = self.grey(region, size * samples)
        return grey if samples == 1 else cv2.resize(grey, (size, size), interpolation=cv2.INTER_AREA)

    def rgb(self, region: Region, size: int) -> np.ndarray:
        """(size, size, 3). Beyond the picture's edge, the edge repeats."""
        warp = self._stored(region.to_picture(size))
        return self._coloured([self._cut(plane, warp, (size, size)) for plane in self.planes])

    def whole(self, width: int, height: int) -> np.ndarray:
        """(height, width, 3): the entire picture as a player shows it, scaled."""
        # Shrinking by more than half needs averaging, or fine texture shimmers.
        samples = min(max(self.width // width, 1), _MOST_SAMPLES_PER_PIXEL)
        size = width * samples, height * samples
        warp = self._stored(np.array([[self.width / size[0], 0, 0], [0, self.height / size[1], 0]]))
        rgb = self._coloured([self._cut(plane, warp, size) for plane in self.planes])
        if self.to_stored is not None:
            # A picture that was fitted into another's size has black bars.
            corners = cv2.invertAffineTransform(warp) @ [[0, self.planes[0].shape[1]], [0, len(self.planes[0])], [1, 1]]
            (left, right), (top, bottom) = np.sort(corners)
            rgb[: max(int(top), 0)] = rgb[math.ceil(bottom) + 1 :] = 0
            rgb[:, : max(int(left), 0)] = rgb[:, math.ceil(right) + 1 :] = 0
        return rgb if samples == 1 else cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA)

    def fitted(self, width: int, height: int) -> "Picture":
        """Scaled to fit that size and centred in it, keeping its proportions."""
        if (width, height) == (self.width, self.height):
            return self
        scale = max(self.width / width, self.height / height)
        warp = [[scale, 0, (self.width - width * scale) / 2], [0, scale, (self.height - height * scale) / 2]]
        return replace(self, width=width, height=height, to_stored=self._stored(np.array(warp)))

    def _coloured(self, planes: list[np.ndarray]) -> np.ndarray:
        if len(planes) == 1:
            planes = planes + [np.full_like(planes[0], 2 ** (self.bits - 1))] * 2
        if self.tone_map:
            return self.tone_map.of_yuv(planes, self.bits, self.full_range)
        return cv2.transform(self._in_8_bits(cv2.merge(planes)), _YUV_TO_RGB[self.full_range])

    def _in_8_bits(self, samples: np.ndarray) -> np.ndarray:
        return samples if self.bits == 8 else cv2.convertScaleAbs(samples, alpha=2.0 ** (8 - self.bits))

    def _stored(self, warp: np.ndarray) -> np.ndarray:
        """An affine map to the picture, carried on to the luma plane."""
        if self.to_stored is not None:
            warp = self.to_stored[:, :2] @ warp
            warp[:, 2] += self.to_stored[:, 2]
        return warp

    def _cut(self, plane: np.ndarray, warp: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        # Plain floats: this runs several times a frame, and tiny array operations would dominate it.
        (a, b, x), (c, d, y) = warp.tolist()
        across, down = plane.shape[1] / self.planes[0].shape[1], plane.shape[0] / self.planes[0].shape[0]
        # OpenCV counts from the centres of pixels.
        centred = [
            [a * across, b * across, (x + (a + b) / 2) * across - 0.5],
            [c * down, d * down, (y + (c + d) / 2) * down - 0.5],
        ]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, np.array(centred), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class Frame(NamedTuple):
    number: int
    time: float
    """Seconds from the first frame."""
    picture: Picture


def blacken_outside(square: np.ndarray, picture: Picture, region: Region) -> None:
    """`square` was cut from the upright `region`, and so repeats the picture's edge where it reaches past that."""
    size = len(square)
    for lines, centre, length in (square, region.y, picture.height), (square.swapaxes(0, 1), region.x, picture.width):
        first, last = (((edge - centre) / region.side + 0.5) * size - 0.5 for edge in (0, length))
        lines[: max(math.ceil(first), 0)] = lines[max(math.floor(last) + 1, 0) :] = 0
