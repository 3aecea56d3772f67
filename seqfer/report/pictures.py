"""The report's own pictures: each episode's apex, and snapshots that stand in for a video that will not play."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import cv2
import numpy as np

from seqfer.export.jpeg import jpeg_url, shrunk
from seqfer.export.lanes import Lanes
from seqfer.face.pose import BOX
from seqfer.report.album import Album, VideoWithAlbum, scale_for
from seqfer.report.picking import picked
from seqfer.video.container import open_container
from seqfer.video.picture import Picture, Region
from seqfer.video.reader import Footage, Video

_APEX_SIZE = 128  # pixels; sharp on a card, also on a dense screen
_APEX_MARGIN = 1.55  # times the points' box, which takes in the whole head
_LEAST_SHARE_OF_APEX = 0.9  # of its intensity; a weaker frame looks like another moment
_MOST_SECONDS_FROM_APEX = 0.5  # two of the album's steps
_MOST_SNAPSHOTS = 240  # a few megabytes
_SNAPSHOT_SECONDS = 0.5  # close enough to follow an expression without the video
_MOST_SPARE_SNAPSHOTS = 12  # for a video that plays, they only show what it was
_SPARE_SNAPSHOT_SECONDS = 30.0  # so that a short video's report stays small
_BROWSERS_PLAY = {"mov": {"h264", "vp9", "av1"}, "matroska": {"vp8", "vp9", "av1"}}


@dataclass
class Pictures:
    """JPEGs as data URLs."""

    apexes: dict[int, str] = field(default_factory=dict)
    """By episode."""
    snapshots: dict[int, str] = field(default_factory=dict)
    """By frame."""


class _Apex(NamedTuple):
    episode: int
    region: Region
    kept: bool
    """Whether the album has its frame, with enough detail."""


def pictures_of(footage: Footage, lanes: Lanes, longest_side: int) -> Pictures:
    album = footage.album if isinstance(footage, VideoWithAlbum) else Album()
    kept, scale = album.frames, scale_for(longest_side)
    apexes = _apexes(lanes, kept, scale)
    if _plays_in_browsers(footage):
        # It may still be moved away from its report.
        snapshots = _spread(lanes, kept, _MOST_SPARE_SNAPSHOTS, _SPARE_SNAPSHOT_SECONDS)
    else:
        snapshots = _spread(lanes, kept, _MOST_SNAPSHOTS, _SNAPSHOT_SECONDS)
    snapshots |= set(sorted(apexes)[:: len(apexes) // _MOST_SNAPSHOTS + 1])
    side = 1280 if len(snapshots) == 1 else 640 if len(snapshots) < 50 else 480
    wanted = {*snapshots, *apexes}
    usable = wanted.intersection(kept.tolist()) if len(snapshots) > 1 else set()
    usable -= {frame for frame, there in apexes.items() if not all(apex.kept for apex in there)}
    found = ((frame, album.picture(frame)) for frame in usable)
    pictures = Pictures()
    for frame, picture in chain(found, picked(footage, lanes.edges[:-1], wanted - usable)):
        if frame in snapshots:
            pictures.snapshots[frame] = jpeg_url(shrunk(picture, side), 60)
        for apex in apexes.get(frame, ()):
            region = Region(*np.multiply(apex.region[:3], scale if frame in usable else 1))
            pictures.apexes[apex.episode] = jpeg_url(_face(picture, region), 75)
    return pictures


def _apexes(lanes: Lanes, kept: np.ndarray, scale: float) -> dict[int, list[_Apex]]:
    """By frame. A kept frame stands in for an apex beside it, if it shows the same nearly as strongly."""
    apexes = defaultdict(list)
    for face, episodes in lanes.episodes.groupby("face"):
        rows = lanes.faces[face][["frame", "time", "episode", "status", "intensity", *BOX]]
        spare = rows[rows["frame"].isin(kept) & rows["episode"].notna()]
        times, candidates = spare["time"].to_numpy(), list(spare.itertuples())
        for apex in rows.iloc[np.searchsorted(rows["time"], episodes["apex"])].itertuples():
            first, stop = np.searchsorted(
                times, [apex.time - _MOST_SECONDS_FROM_APEX, apex.time + _MOST_SECONDS_FROM_APEX]
            )
            alike = [row for row in candidates[first:stop] if _stands_in(row, apex, scale)]
            row = max(alike, key=lambda row: (row.intensity, -abs(row.time - apex.time)), default=apex)
            apexes[row.frame].append(_Apex(apex.episode, _head(row), bool(alike)))
    return apexes


def _stands_in(row: Any, apex: Any, scale: float) -> bool:
    return (
        (row.episode, row.status) == (apex.episode, apex.status)
        and row.intensity >= _LEAST_SHARE_OF_APEX * apex.intensity
        and (scale == 1 or _head(row).side * scale >= _APEX_SIZE)
    )


def _head(row: Any) -> Region:
    # The points end at the brows, so the head's middle lies above theirs.
    return Region(row.x + row.width / 2, row.y + row.height * 0.4, max(row.width, row.height) * _APEX_MARGIN)


def _spread(lanes: Lanes, kept: np.ndarray, most: int, seconds_apart: float) -> set[int]:
    """Frames at even times, from among those kept if there are any."""
    frames = kept if len(kept) else np.arange(len(lanes.edges) - 1)
    moments = np.arange(0, lanes.duration, max(lanes.duration / most, seconds_apart))
    return set(frames[np.searchsorted(lanes.edges[frames], moments).clip(max=len(frames) - 1)].tolist())


def _plays_in_browsers(footage: Footage) -> bool:
    if not isinstance(footage, Video):
        return False
    with open_container(footage.path) as (container, stream):
        codecs = _BROWSERS_PLAY.get(container.format.name.split(",")[0], set())
        decoder = stream.codec_context
        return decoder.codec.canonical_name in codecs and decoder.pix_fmt in ("yuv420p", "yuvj420p")


def _face(picture: Picture, region: Region) -> np.ndarray:
    return cv2.resize(picture.rgb(region, 2 * _APEX_SIZE), (_APEX_SIZE, _APEX_SIZE), interpolation=cv2.INTER_AREA)
