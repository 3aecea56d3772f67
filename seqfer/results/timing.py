"""How long each frame of a result lasts."""

from typing import Any

import numpy as np

from seqfer.video.damage import GAP_IN_STEPS

_STILL_SECONDS = 1.0


def frame_ends(times: np.ndarray, run: dict[str, Any], still_seconds: float = _STILL_SECONDS) -> np.ndarray:
    """A frame lasts until the next begins. The last has the usual length, as has one before time lost to damage."""
    usual = np.median(np.diff(times)) if len(times) > 1 else still_seconds
    ends = np.append(times[1:], times[-1] + usual)
    for start, stop in run["input"].get("damaged_seconds", ()):
        before_gap = (times < stop) & (ends > start) & (ends - times > GAP_IN_STEPS * usual)
        ends[before_gap] = times[before_gap] + usual
    return ends
