"""Labelled tracks, measured once so that many models can be fitted to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from seqfer.face.track import Track
from seqfer.features.channels import PARTS, SHAPE, Signal, measure, shapes
from seqfer.features.net import AppearanceNet
from seqfer.features.neutral import NEUTRAL
from seqfer.features.parts import STATES
from seqfer.learning.datasets.dataset import Sample
from seqfer.learning.datasets.tracking import TrackedDataset
from seqfer.learning.fitting.unfamiliar import refilmed
from seqfer.support.progress import Progress

_SIDED = re.compile("(?i:left|(?<![bf])right)")  # not in bright or frightened
_BROWS_AND_MOUTH = np.r_[17:27, 48:68]  # without the eyes, so that a blink is not taken for the apex


@dataclass(frozen=True, eq=False)
class Clip:
    dataset: str
    sample: Sample
    times: np.ndarray
    """(n,) seconds."""
    measured: dict[str, Signal]
    progress: np.ndarray | None
    """(n,) from 0 at the resting start to 1 at the apex. None where the whole clip shows its class."""
    mirrored: bool

    @property
    def person(self) -> tuple[str, str]:
        """Who it shows. Without a name, every file counts as someone else."""
        return self.dataset, self.sample.person


def measure_clips(
    tracked: TrackedDataset,
    channels: Sequence[str],
    net: AppearanceNet,
    progress: Progress,
    mirror: bool,
    vary: bool = False,
) -> list[Clip]:
    """A clip for each track, and with `mirror` one for its mirror image, unless that would change its class.

    With `vary`, the mirror image is also as another camera would have filmed it.
    """
    mirror = mirror and not any(_SIDED.search(sample.label) for sample, _ in tracked.clips)
    rests = tracked.dataset.starts_at_rest
    if rests is None:
        rests = _start_at_rest(tracked, net)
    clips = []
    cameras: dict[str, int] = {}
    for done, (sample, original) in enumerate(tracked.clips, 1):
        rises = rests and sample.label != NEUTRAL and len(original.times) > 1
        rise = _rise(original) if rises else None
        tracks = [original, original.mirrored()] if mirror else [original]
        if mirror and vary:
            # One camera for each person, since their clips share a neutral face.
            camera = np.random.default_rng(cameras.setdefault(sample.person, len(cameras)))
            tracks[1] = replace(tracks[1], crops=refilmed(tracks[1].crops, camera))
        for track in tracks:
            measured = {channel: _compact(channel, measure(track, channel, net)) for channel in channels}
            clips.append(Clip(tracked.dataset.name, sample, track.times, measured, rise, track is not original))
        progress(f"Measuring {tracked.dataset.name}", done, len(tracked.clips))
    return clips


def with_rated_parts(clip: Clip) -> Clip:
    """With the states that people gave to its parts in place of seqfer's own, but where it is still at rest."""
    rated, signal = dict(clip.sample.parts), clip.measured[PARTS]
    columns = [(part, state) for part, states in STATES.items() for state in states]
    shown = np.ones(len(clip.times), bool) if clip.progress is None else clip.progress > 0.5
    replaced = shown[:, None] & [part in rated for part, _ in columns]
    values = np.where(replaced, [rated.get(part) == state for part, state in columns], signal.values)
    return replace(clip, measured=clip.measured | {PARTS: Signal(signal.times, values)})


def _compact(channel: str, signal: Signal) -> Signal:
    return signal if channel == SHAPE or signal.values.dtype == np.uint8 else signal.compact()


def _rise(track: Track) -> np.ndarray:
    moved = shapes(track.points)[:, _BROWS_AND_MOUTH].reshape(len(track.times), -1)
    moved = moved - moved[0]
    apex = moved[np.square(moved).sum(axis=1).argmax()]
    return moved @ apex / (apex @ apex) if apex.any() else np.linspace(0, 1, len(moved))


def _start_at_rest(tracked: TrackedDataset, net: AppearanceNet) -> bool:
    """Whether most clips begin with a face that looks neutral to the net, and then leave it."""
    moving = [track for sample, track in tracked.clips if sample.label != NEUTRAL and len(track.key_times) > 1]
    if not moving:
        return False
    ends = [track.crops[[0, np.interp(track.key_times, track.times, _rise(track)).argmax()]] for track in moving]
    looks_neutral = net.logits(np.concatenate(ends)).argmax(axis=1) == net.classes.index(NEUTRAL)
    at_start, at_apex = looks_neutral.reshape(-1, 2).mean(axis=0)
    return bool(at_start >= 0.6 and at_start - at_apex >= 0.35)
