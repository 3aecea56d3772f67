"""What a measure declares, and what it is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from seqfer.face.pose import Poses
from seqfer.face.track import Track
from seqfer.features.channels import Signal, measure
from seqfer.features.net import AppearanceNet
from seqfer.video.picture import Picture

FACE_PARTS = ("brows", "eyes", "mouth")


@dataclass(frozen=True)
class Column:
    """One column of the timeline, with how it is summed up and drawn."""

    name: str
    label: str
    """Its plain name in pages and plots."""
    kind: Literal["number", "flag", "state"] = "number"
    """`compute` gives numbers, 0 or 1 for a flag, and indices into `states` for a state. Unknown is NaN."""
    states: tuple[str, ...] = ()
    decimals: int = 3
    scale: tuple[float, float] = (0, 1)
    """The axis of a number's curve."""
    present_from: float | None = None
    """A number counts as present from this value up, and a flag where it is set."""
    summary: Literal["mean", "share", "per_minute"] | None = None
    """What `summary.csv` gives: a number's mean, a flag's share of the time, or its onsets a minute."""
    shown: bool = False
    """Whether the report, the plot and `live` draw it without being asked."""
    needs: tuple[str, ...] = ()
    """It is empty wherever one of these FACE_PARTS cannot be read."""
    in_stills: bool = True
    """Whether it means something for a photo."""

    @property
    def dtype(self) -> str:
        return {"number": "float64", "flag": "boolean", "state": "object"}[self.kind]


@dataclass(frozen=True)
class TrackBatch:
    """A few seconds of one face's track. What several signals need is worked out once."""

    track: Track
    net: AppearanceNet
    """The default model's, whichever model names the expressions."""
    channels: dict[str, Signal] = field(default_factory=dict)
    samples: Mapping[str, np.ndarray] = field(default_factory=dict)
    """By signal, stacked. Unlike `track`, these leave out no keyframe that repeats the one before."""

    def signal(self, name: str) -> Signal:
        """One of the channels in `features/channels.py`."""
        if name not in self.channels:
            self.channels[name] = measure(self.track, name, self.net)
        return self.channels[name]

    def channel(self, name: str) -> np.ndarray:
        """That channel's rows."""
        return self.signal(name).values

    @cached_property
    def poses(self) -> Poses:
        return Poses.of(self.track)


@dataclass(frozen=True)
class RawSignal:
    """A few numbers that are kept while the video streams past, when its pictures and points are let go."""

    name: str
    extract: Callable[[TrackBatch], np.ndarray]
    """Gives (frames, width), or (keyframes, width), in the type in which they are kept."""
    on_keyframes: bool = False
    population: Callable[[], np.ndarray] | None = None
    """Gives its (width,) values on the population's neutral face. With this, it has a baseline."""
    sample: Callable[[Picture, np.ndarray], np.ndarray] | None = None
    """Cuts a small array from a frame's picture, given the face's (68, 3) points. `extract` finds them in `samples`.

    A neutral file holds no pictures, so the baseline of such a signal is then the population's.
    """


@dataclass(frozen=True)
class Observations:
    """One face's poses and raw signals through a video, or through the last seconds of a stream."""

    poses: Poses
    signals: Mapping[str, Signal]


class Baseline(NamedTuple):
    """The signals' values on a person's neutral face."""

    values: Mapping[str, np.ndarray]
    own_share: float
    """How much of the raw signals' values is the person's own, and not the population's."""
    features_share: float
    """The same for the model's features."""
    origin: str = "automatic"
    """Or `stretch` or `file`, where the user named it."""


class Quality(NamedTuple):
    """How far each of a face's n frames can be trusted."""

    status: np.ndarray
    """(n,) indices into STATUSES."""
    readable: np.ndarray
    """(n, FACE_PARTS) False where a part is hidden or in doubt."""


@dataclass(frozen=True)
class MeasureInput(Observations):
    quality: Quality
    baseline: Baseline
    tracklets: Sequence[slice]
    """The unbroken runs of frames. Nothing is smoothed from one into the next."""
    computed: Mapping[str, np.ndarray]
    """The columns of the measures that come earlier, as `compute` gave them."""
    _readable: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict, init=False)

    def per_frame(self, signal: RawSignal) -> np.ndarray:
        """(n, width), interpolated between keyframes."""
        kept = self.signals[signal.name]
        return kept.at(self.poses.times) if signal.on_keyframes else kept.values

    def readable(self, *parts: str) -> np.ndarray:
        """(n,) where all these parts can be read."""
        if parts not in self._readable:
            columns = [FACE_PARTS.index(part) for part in parts]
            self._readable[parts] = np.asarray(self.quality.readable[:, columns].all(axis=1))
        return self._readable[parts]


@dataclass(frozen=True)
class FrameMeasure:
    order: int
    """Measures are computed, and their columns stand, in this order."""
    columns: tuple[Column, ...]
    compute: Callable[[MeasureInput], Mapping[str, np.ndarray]]
    """Gives each column's (n,) values, smoothed as they are to be written."""
    signals: tuple[RawSignal, ...] = ()
    option: str | None = None
    """The option that asks for it. Without one, it is always measured."""
