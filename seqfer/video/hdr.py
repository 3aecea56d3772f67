"""Shows HDR pixels as an SDR recording of the same scene would, since the models have seen only those.

The curves and matrices are those of ITU-R BT.2100 and BT.2087. Light is held in 16 bits, so that each curve is a table.
"""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

PQ, HLG = 16, 18
"""Their numbers among the transfer characteristics of ITU-T H.273, which FFmpeg and HEIF both use."""

_TOP = 2**16 - 1
_PEAK_NITS = 1000  # HLG's nominal display; a face is far below it
_WHITE_NITS = 203  # where BT.2408 puts SDR's white
_HLG_GAMMA = 1.2  # of that display
_SDR_GAMMA = 2.4  # BT.1886
_KNEE = 0.9  # of SDR's signal: highlights above it are squeezed, and not cut off
_METERED = 64  # samples along each side of a frame
_BRIGHT_QUANTILE = 0.99  # passes over lamps and glints
_BRIGHT_SIGNAL = 0.8  # of SDR's; a face that is the brightest thing in view then stays below the knee
_EXPOSURE_STEP = 1.02  # too fine to disturb the flow, and coarse enough for the tables to be few
_LUMA = np.array([[0.2627, 0.6780, 0.0593]])
_YUV_TO_RGB = np.array([[1, 0, 1.4746], [1, -0.16455, -0.57135], [1, 1.8814, 0]])
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


class ToneMap(NamedTuple):
    transfer: int
    white: float
    """The nits that become SDR's white."""

    @classmethod
    def exposed_for(cls, luma: np.ndarray, transfer: int, bits: int, full_range: bool) -> "ToneMap":
        """As a camera would, it stops down for a bright scene, in which a face would otherwise burn out."""
        black, span, _ = _range(bits, full_range)
        samples = luma[:: len(luma) // _METERED + 1, :: luma.shape[1] // _METERED + 1]
        signal = np.clip((np.quantile(samples, _BRIGHT_QUANTILE) - black) / span, 0, 1)
        light = (_light(transfer)[int(signal * _TOP)] / _TOP) ** (_HLG_GAMMA if transfer == HLG else 1)
        white = np.clip(light * _PEAK_NITS / _BRIGHT_SIGNAL**_SDR_GAMMA, _WHITE_NITS, _PEAK_NITS)
        return cls(transfer, _WHITE_NITS * _EXPOSURE_STEP ** round(math.log(white / _WHITE_NITS, _EXPOSURE_STEP)))

    def of_rgb(self, rgb: np.ndarray) -> np.ndarray:
        """8-bit RGB from 16-bit RGB, both (height, width, 3)."""
        light = _light(self.transfer).take(rgb)
        if self.transfer == HLG:
            gain = _hlg_gain().take(_mixed(light, _LUMA))
            light = cv2.multiply(light, cv2.merge([gain] * 3), scale=1 / _TOP)
        return _sdr_signal(self.white).take(_mixed(light, _BT2020_TO_BT709))

    def of_yuv(self, planes: list[np.ndarray], bits: int, full_range: bool) -> np.ndarray:
        """8-bit RGB from luma and two chroma planes of one size."""
        black, luma_span, chroma_span = _range(bits, full_range)
        matrix = _YUV_TO_RGB * _TOP / [luma_span, chroma_span, chroma_span]
        affine = np.column_stack([matrix, -matrix @ [black, 2 ** (bits - 1), 2 ** (bits - 1)]])
        return self.of_rgb(_mixed(cv2.merge(planes).astype(np.uint16, copy=False), affine))

    def of_luma(self, luma: np.ndarray, bits: int, full_range: bool) -> np.ndarray:
        """8-bit luma of the same range. It is exact for greys, and near enough for skin."""
        return _luma_table(self, bits, full_range).take(luma, mode="clip")


@cache
def _luma_table(tone_map: ToneMap, bits: int, full_range: bool) -> np.ndarray:
    luma = np.arange(2**bits, dtype=np.uint16)[None]
    chroma = np.full_like(luma, 2 ** (bits - 1))
    black, span, _ = _range(8, full_range)
    grey = tone_map.of_yuv([luma, chroma, chroma], bits, full_range)[0, :, 1]
    return (black + grey / 255 * span).round().astype(np.uint8)


def _mixed(samples: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Each pixel times the matrix, held within 16 bits."""
    return cv2.transform(samples, matrix)


def _range(bits: int, full_range: bool) -> tuple[int, int, int]:
    """Black, and the spans of luma and chroma."""
    return (0, 2**bits - 1, 2**bits - 1) if full_range else (16 << bits - 8, 219 << bits - 8, 224 << bits - 8)


@cache
def _light(transfer: int) -> np.ndarray:
    signal = np.linspace(0, 1, _TOP + 1)
    if transfer == HLG:
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    else:
        root = signal ** (1 / 78.84375)
        light = 10_000 / _PEAK_NITS * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    return _table(light, np.uint16)


@cache
def _hlg_gain() -> np.ndarray:
    return _table(np.linspace(0, 1, _TOP + 1) ** (_HLG_GAMMA - 1), np.uint16)


@cache
def _sdr_signal(white: float) -> np.ndarray:
    signal = np.linspace(0, _PEAK_NITS / white, _TOP + 1) ** (1 / _SDR_GAMMA)
    room = 1 - _KNEE
    return _table(np.minimum(signal, _KNEE) + room * np.tanh((signal - _KNEE).clip(0) / room), np.uint8)


def _table(shares: np.ndarray, sample: type[np.unsignedinteger]) -> np.ndarray:
    return (shares.clip(0, 1) * np.iinfo(sample).max).round().astype(sample)
