"""Decides whose each newly sighted face is. What it knows of people lasts for one video, in memory."""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from seqfer.face.appearance import Appearance, appearance_distance, appearance_of
from seqfer.video.picture import Frame, Region

_LOOKS_KEPT, _PEOPLE_KEPT = 40, 64
_LEARNING_SECONDS = 0.7
_WELL_KNOWN_LOOKS, _WELL_KNOWN_SECONDS = 10, 2.0  # after so many looks, the next ones are this far apart
_NOVEL = 0.08  # an appearance closer than this to the known ones adds nothing
EXPECTED_SECONDS = 5.0
"""For this long, someone who vanished is expected back in the same place."""
# Limits of the distance. Being where someone just was is evidence too, but weak: after a cut, the next person is there.
_ANYWHERE, _IN_PLACE, _DOUBTFUL = 0.9, 1.1, 3.0
_AWAY_COST = 0.6
_DOUBT_SECONDS = 0.3
_FAINT_PRESENCE = 2.0  # a face that Face Mesh barely sees comes and goes, and looks different each time
_SAME_PLACE, _OVERLAPPING = 0.3, 0.65


@dataclass(frozen=True)
class Keyframe:
    """A face on a keyframe."""

    frame: Frame
    region: Region
    points: np.ndarray
    presence: float

    @cached_property
    def look(self) -> Appearance:
        return appearance_of(self.frame.picture, self.points)


@dataclass
class _Person:
    region: Region
    looks: deque[Appearance] = field(default_factory=lambda: deque(maxlen=_LOOKS_KEPT))
    seen: float = -math.inf
    looked: float = -math.inf
    times_looked: int = 0
    doubted: float = math.inf
    """When a face that may be theirs was first left without an id."""

    def is_expected(self, keyframe: Keyframe) -> bool:
        return keyframe.frame.time - self.seen < EXPECTED_SECONDS and apart(keyframe.region, self.region) < 1


class People:
    def __init__(self) -> None:
        self._people: dict[int, _Person] = {}
        self._count = 0

    def see(self, face: int, keyframe: Keyframe, last: bool = False) -> None:
        """Learns from a followed face now and then, and from the `last` keyframe before it is lost."""
        person = self._people[face]
        person.region, person.seen = keyframe.region, keyframe.frame.time
        pause = _LEARNING_SECONDS if person.times_looked < _WELL_KNOWN_LOOKS else _WELL_KNOWN_SECONDS
        if person.seen > person.looked + (0 if last else pause):
            self._learn(person, keyframe, self.appearance_distance(face, keyframe))

    def appearance_distance(self, face: int, keyframe: Keyframe) -> float:
        return appearance_distance(keyframe.look, self._people[face].looks)

    def identify(self, keyframes: Sequence[Keyframe], present: Mapping[int, Region]) -> list[int | None]:
        """An id for each keyframe in one frame, other than those `present`. None asks for another look soon."""
        absent = {face: person for face, person in self._people.items() if face not in present}
        scores = {
            (index, face): self.appearance_distance(face, each)
            for index, each in enumerate(keyframes)
            for face in absent
        }

        def cost(pair: tuple[int, int]) -> float:
            """Between people who look alike, it is whoever was nearer and was seen last."""
            keyframe, person = keyframes[pair[0]], absent[pair[1]]
            away = min(apart(keyframe.region, person.region), 3) / 3 + min(keyframe.frame.time - person.seen, 1)
            return scores[pair] + _AWAY_COST * away

        faces: list[int | None] = [None] * len(keyframes)
        for index, face in sorted(scores, key=cost):
            if faces[index] is None and face in absent:
                limit = _IN_PLACE if absent[face].is_expected(keyframes[index]) else _ANYWHERE
                if scores[index, face] < limit:
                    faces[index] = face
                    self._learn(absent.pop(face), keyframes[index], scores[index, face])
        others = [*present.values(), *(each.region for each, face in zip(keyframes, faces, strict=True) if face)]
        for index, keyframe in sorted(enumerate(keyframes), key=lambda pair: pair[1].region.x):
            if faces[index] is not None or (absent and keyframe.presence < _FAINT_PRESENCE):
                continue
            if not any(_may_be(person, keyframe, scores[index, face], others) for face, person in absent.items()):
                faces[index] = self._add(keyframe)
        for face in sorted(absent, key=lambda face: -absent[face].seen)[_PEOPLE_KEPT:]:
            del self._people[face]
        return faces

    def _add(self, keyframe: Keyframe) -> int:
        self._count += 1
        self._people[self._count] = _Person(keyframe.region)
        self._learn(self._people[self._count], keyframe, math.inf)
        return self._count

    def _learn(self, person: _Person, keyframe: Keyframe, score: float) -> None:
        person.region, person.seen, person.doubted = keyframe.region, keyframe.frame.time, math.inf
        person.looked, person.times_looked = person.seen, person.times_looked + 1
        if score > _NOVEL:
            person.looks.append(keyframe.look)


def _may_be(person: _Person, keyframe: Keyframe, score: float, others: Sequence[Region]) -> bool:
    """Whether to wait before calling this someone new: the first sight of a returning face is often a poor one."""
    time = keyframe.frame.time
    if time - person.seen >= EXPECTED_SECONDS:
        return False
    if any(apart(keyframe.region, other) < _OVERLAPPING and apart(person.region, other) < 2 for other in others):
        return True  # still coming out from behind someone
    if score < _DOUBTFUL and person.is_expected(keyframe):
        person.doubted = min(person.doubted, time)
        return time - person.doubted < _DOUBT_SECONDS
    return False


def apart(first: Region, second: Region) -> float:
    """The distance between their centres, in sides of the larger."""
    return math.hypot(first.x - second.x, first.y - second.y) / max(first.side, second.side)


def is_among(region: Region, others: Iterable[Region]) -> bool:
    """Whether one of the others holds the same face."""
    return any(apart(region, other) < _SAME_PLACE for other in others)
