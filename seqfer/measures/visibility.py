"""What of a face is hidden: by something in front of it, as the occlusion net sees, or by the picture's edge."""

from functools import cache
from pathlib import Path

import numpy as np

from seqfer.features.channels import Signal
from seqfer.features.net import AppearanceNet
from seqfer.features.net_graph import Convolution
from seqfer.measures.declaration import FACE_PARTS, Observations, RawSignal, TrackBatch
from seqfer.support import archive
from seqfer.support.paths import shipped

OUTPUTS = ("face", *FACE_PARTS)
"""The net gives the log-odds that each is hidden. The face is, when too little shows to read an expression."""
BROWS, EYES, MOUTH = slice(17, 27), slice(36, 48), slice(48, 68)
_KIND, _FORMAT_VERSION = "occlusion net", 1
_SMOOTHED_SECONDS = 0.25  # to either side, so that one odd keyframe is no hand
_SUREST = 5.0  # log-odds, beyond which one keyframe would outweigh its neighbours
_HIDDEN = 0.5  # log-odds: a little over even, since most faces are not covered
_STAYS_HIDDEN = -1.5  # log-odds, down to which a covering that was seen is still there
_SUSPECT = -2.5  # log-odds: on a covered face, only a part that is plainly free is read
_HELD_SECONDS = 2.0  # for which a likely covering goes on counting, so that one mistake does not spread far


def save_occlusion_net(net: AppearanceNet, path: Path) -> None:
    layers = [vars(layer) for layer in net.layers]
    archive.save(path, _KIND, _FORMAT_VERSION, {"layers": layers, "head": net.head, "trained_on": net.trained_on})


@cache
def occlusion_net(path: Path | None = None) -> AppearanceNet:
    with archive.opened(path or shipped("occlusion.seqfer"), _KIND, _FORMAT_VERSION) as stored:
        layers = [Convolution(**layer) for layer in stored["layers"]]
        return AppearanceNet(layers, stored["head"], list(OUTPUTS), stored["trained_on"])


def _part_boxes(batch: TrackBatch) -> np.ndarray:
    """(frames, 16) the least x and y, then the greatest, of the brows, each eye and the mouth."""
    parts = [batch.track.points[:, part, :2] for part in (BROWS, slice(36, 42), slice(42, 48), MOUTH)]
    return np.hstack([corner for part in parts for corner in (part.min(axis=1), part.max(axis=1))]).astype(np.float32)


OCCLUSION = RawSignal(
    "occlusion", lambda batch: occlusion_net().logits(batch.track.crops).astype(np.float16), on_keyframes=True
)
PART_BOXES = RawSignal("part boxes", _part_boxes)


def shares_outside(face: Observations, size: tuple[int, int]) -> np.ndarray:
    """(n, FACE_PARTS) how much of each part's width or height lies outside a picture of this size."""
    boxes = face.signals[PART_BOXES.name].values.reshape(-1, 4, 2, 2)
    whole, inside = (each[:, :, 1] - each[:, :, 0] for each in (boxes, boxes.clip(0, np.array(size, np.float32))))
    brows, left, right, mouth = ((whole - inside) / np.maximum(whole, 1e-6)).max(axis=2).T
    return np.column_stack([brows, np.maximum(left, right), mouth])


def occluded(face: Observations) -> np.ndarray:
    """(n, OUTPUTS) where the net finds each hidden."""
    keyed, times = face.signals[OCCLUSION.name], face.poses.times
    sums = np.vstack([np.zeros(len(OUTPUTS)), keyed.values.clip(-_SUREST, _SUREST).cumsum(axis=0, dtype=float)])
    first, last = np.searchsorted(keyed.times, [keyed.times - _SMOOTHED_SECONDS, keyed.times + _SMOOTHED_SECONDS])
    log_odds = Signal(keyed.times, (sums[last] - sums[first]) / (last - first)[:, None]).at(times)
    hidden = np.column_stack([_held(each, times) for each in log_odds.T])
    hidden[:, 0] |= hidden[:, OUTPUTS.index("mouth")]
    return hidden | (hidden[:, :1] & (log_odds > _SUSPECT))


def _held(log_odds: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Hysteresis, forwards and backwards: a hand that rests on the face is plainer at some moments than at others."""
    likely = log_odds > _STAYS_HIDDEN
    # This clock jumps wherever a run of likely frames breaks, so that nothing is held across the break.
    clock = times + _HELD_SECONDS * np.cumsum(~likely | np.append(False, np.diff(times) > _SMOOTHED_SECONDS))
    sure = np.concatenate([[-np.inf], clock[log_odds > _HIDDEN], [np.inf]])
    after = np.searchsorted(sure, clock)
    return likely & (np.minimum(clock - sure[after - 1], sure[after] - clock) < _HELD_SECONDS)
