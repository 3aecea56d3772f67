"""Decides whose each newly found face is. What it knows of people lasts for one video, in memory."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from seqfer.face.appearance import Appearance, appearance_of, comparability, match_log_odds
from seqfer.face.geometry import centre_distance, is_among
from seqfer.video.picture import Frame, Region

EXPECTED_SECONDS = 5.0
"""For this long, someone who vanished is expected back at any moment."""
_APPEARANCES_KEPT = 40  # of each person: two minutes of poses and expressions
_PEOPLE_KEPT = 64  # of those out of sight: more than a call shows at once
_LEARNING_SECONDS = 0.7  # between a person's first appearances, so that they differ
_WELL_KNOWN_COUNT = 5  # after so many, a new one seldom adds anything
_WELL_KNOWN_SECONDS = 3.0  # between the later ones, to save time
_NOTHING_NEW = 12.0  # log-odds: an appearance that matches so well adds nothing

# Prior log-odds that a face is that of someone out of sight. benchmarks/tracking.py measures the result.
_ELSEWHERE = -1.5  # every absent person is another chance of a false match
_IN_PLACE = -0.3  # no more, since after a cut the next person is there too
_OTHERS_STAYED = 2.5  # is added in place: there was no cut, so this is their seat or tile
_UNCLEAR = 3.0  # is added in place, as far as the face cannot be compared: a hand or a flash is likelier than a cut

_PLACE = 0.8  # regions' sides between centres: a seated person's sway, and short of the next tile
_CERTAIN = 6.0  # log-odds in place at which nobody else need be compared
_POSSIBLE = -4.0  # log-odds in place from which a better view is awaited
_WAIT_SECONDS = 0.3  # for that view: a blink or a blur is over by then
_LONGEST_WAIT = 0.45  # seconds: between frames further apart, a row is worth more than a second view
_NEAR_MATCH = -2.3  # log-odds that then do for whoever was there a frame ago, as a face changes much meanwhile
_AWAY_COST = 2.0  # log-odds at most, for distance and again for absence: it only orders people who look alike
_EMERGING = 0.65  # regions' sides between centres: a face so near another is still partly behind it
_FAINT_PRESENCE = 4.0  # below it a face may be a passing shape, so it must be found twice to be someone new
_FAINT_SECONDS = 5.0  # for the second time: a sweep of the tiles


@dataclass(frozen=True)
class Keyframe:
    """A face on a keyframe."""

    frame: Frame
    region: Region
    points: np.ndarray
    presence: float

    @cached_property
    def appearance(self) -> Appearance:
        return appearance_of(self.frame.picture, self.points, self.presence)


@dataclass
class _Person:
    region: Region
    first_view: Keyframe | None
    """Kept until its appearance is needed, which in a photo is never."""
    last_seen: float
    last_learned: float
    times_learned: int = 1
    awaited_since: float = math.inf
    """When a face that may be theirs was first left without an id."""

    @cached_property
    def appearances(self) -> deque[Appearance]:
        view, self.first_view = self.first_view, None
        return deque([view.appearance] if view else [], maxlen=_APPEARANCES_KEPT)

    def is_in_place(self, keyframe: Keyframe) -> bool:
        return centre_distance(keyframe.region, self.region) < _PLACE

    def was_just_at(self, keyframe: Keyframe, step: float) -> bool:
        return keyframe.frame.time - self.last_seen < 1.5 * step and self.is_in_place(keyframe)

    def prior(self, keyframe: Keyframe, others_stayed: bool) -> float:
        if not self.is_in_place(keyframe):
            return _ELSEWHERE
        unclear = 1 - comparability(keyframe.appearance, self.appearances)
        return _IN_PLACE + _OTHERS_STAYED * others_stayed + _UNCLEAR * unclear

    def remoteness(self, keyframe: Keyframe) -> float:
        """From 0, for someone who was here just now, to 2."""
        return min(centre_distance(keyframe.region, self.region) / 3, 1) + min(keyframe.frame.time - self.last_seen, 1)

    def learn(self, keyframe: Keyframe, match: float) -> None:
        self.region, self.awaited_since = keyframe.region, math.inf
        self.last_seen = self.last_learned = keyframe.frame.time
        self.times_learned += 1
        if match < _NOTHING_NEW:
            self.appearances.append(keyframe.appearance)

    def is_worth_waiting_for(self, keyframe: Keyframe, log_odds: float, others: Sequence[Region]) -> bool:
        """Whether to wait before calling this someone new: the first view of a returning face is often a poor one."""
        time = keyframe.frame.time
        if time - self.last_seen >= EXPECTED_SECONDS:
            return False
        in_front = (other for other in others if centre_distance(keyframe.region, other) < _EMERGING)
        if any(centre_distance(self.region, other) < 2 for other in in_front):
            return True
        if log_odds > _POSSIBLE and self.is_in_place(keyframe):
            self.awaited_since = min(self.awaited_since, time)
            return time - self.awaited_since < _WAIT_SECONDS
        return False


class People:
    def __init__(self) -> None:
        self._people: dict[int, _Person] = {}
        self._count = 0
        self._faint: list[tuple[float, Region]] = []

    def see(self, face: int, keyframe: Keyframe, last: bool = False) -> None:
        """Learns from a followed face now and then, and from the `last` keyframe before it is lost."""
        person = self._people[face]
        person.region, person.last_seen = keyframe.region, keyframe.frame.time
        pause = _LEARNING_SECONDS if person.times_learned < _WELL_KNOWN_COUNT else _WELL_KNOWN_SECONDS
        if person.last_seen > person.last_learned + (0 if last else pause):
            person.learn(keyframe, self.match(face, keyframe))

    def match(self, face: int, keyframe: Keyframe) -> float:
        """The log-odds, from appearance alone, that the keyframe shows this person."""
        return match_log_odds(keyframe.appearance, self._people[face].appearances)

    def identify(
        self, keyframes: Sequence[Keyframe], present: Mapping[int, Region], step: float = 0.0
    ) -> list[int | None]:
        """An id for each keyframe in one frame, other than those `present`. None asks for another view soon.

        `step` is the time since the frame before.
        """
        absent = {face: person for face, person in self._people.items() if face not in present}
        faces: list[int | None] = [None] * len(keyframes)
        match = cache(lambda index, face: self.match(face, keyframes[index]))
        others_stayed = bool(present)

        def log_odds(index: int, face: int) -> float:
            return match(index, face) + absent[face].prior(keyframes[index], others_stayed)

        def merit(pair: tuple[int, int]) -> float:
            return log_odds(*pair) - _AWAY_COST * absent[pair[1]].remoteness(keyframes[pair[0]])

        def assign(pairs: list[tuple[int, int]], least: float) -> None:
            for index, face in sorted(pairs, key=merit, reverse=True):
                if faces[index] is None and face in absent and log_odds(index, face) > least:
                    faces[index] = face
                    absent.pop(face).learn(keyframes[index], match(index, face))

        def open_pairs() -> list[tuple[int, int]]:
            return [(index, face) for index, given in enumerate(faces) if given is None for face in absent]

        assign([pair for pair in open_pairs() if absent[pair[1]].is_in_place(keyframes[pair[0]])], _CERTAIN)
        others_stayed |= any(faces)
        assign(open_pairs(), 0)
        if step > _LONGEST_WAIT:
            assign(
                [pair for pair in open_pairs() if absent[pair[1]].was_just_at(keyframes[pair[0]], step)], _NEAR_MATCH
            )
        others = [*present.values(), *(each.region for each, face in zip(keyframes, faces, strict=True) if face)]
        for index, keyframe in sorted(enumerate(keyframes), key=lambda pair: pair[1].region.x):
            if faces[index] is not None:
                continue
            # A list, so that the wait begins for all of them at once.
            awaited = [absent[face].is_worth_waiting_for(keyframe, log_odds(index, face), others) for face in absent]
            if step > _LONGEST_WAIT or (not any(awaited) and self._is_confirmed(keyframe)):
                faces[index] = self._add(keyframe)
        for face in sorted(absent, key=lambda face: -absent[face].last_seen)[_PEOPLE_KEPT:]:
            del self._people[face]
        return faces

    def _is_confirmed(self, keyframe: Keyframe) -> bool:
        """The first frame may be the only one, so its faces need no second view."""
        if keyframe.presence >= _FAINT_PRESENCE or not keyframe.frame.number:
            return True
        time = keyframe.frame.time
        self._faint = [(then, region) for then, region in self._faint if time - then < _FAINT_SECONDS]
        self._faint.append((time, keyframe.region))
        return is_among(keyframe.region, (region for then, region in self._faint if time - then >= _WAIT_SECONDS))

    def _add(self, keyframe: Keyframe) -> int:
        self._count += 1
        self._people[self._count] = _Person(keyframe.region, keyframe, keyframe.frame.time, keyframe.frame.time)
        return self._count
