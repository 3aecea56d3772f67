"""Finds the faces in a stream of frames and follows each."""

from collections.abc import Iterable
from itertools import chain

from seqfer.face.follower import KEYFRAME_SECONDS, Follower
from seqfer.face.identity import People, is_among
from seqfer.face.mesh import load_landmarker
from seqfer.face.search import Detections, DetectionScheduler, LostPlaces, close_faces, plain_faces, tight_crop
from seqfer.face.track import Track, joined
from seqfer.video.picture import Frame, Region

_SURE_PRESENCE = 8.0  # log-odds at which Face Mesh is believed without a detector


class Tracker:
    """Frames go in one by one. Pieces of track come out with their face's id, at most a keyframe late."""

    def __init__(
        self, landmarker: str = "litert", one_face: bool = False, keyframe_seconds: float = KEYFRAME_SECONDS
    ) -> None:
        """`one_face` follows the largest face alone and never asks whose it is, as training needs."""
        self._landmarker = load_landmarker(landmarker)
        self._one_face = one_face
        self._keyframe_seconds = keyframe_seconds
        self._following: dict[int, Follower] = {}
        self.detect = DetectionScheduler()
        self._lost = LostPlaces()
        self._people = People()

    def feed(self, frame: Frame, detections: Detections | None = None) -> list[tuple[int, Track]]:
        """`detections` is what `detect` gave for this frame, if the caller has run that ahead."""
        pieces = {face: piece for face, follower in self._following.items() if (piece := follower.advance(frame))}
        ended = {face: follower for face, follower in self._following.items() if follower.ended}
        for face in ended:
            del self._following[face]
        if self._one_face:
            if_need_be = Detections(None, self.detect.tiles(frame))
            found = [] if self._following else self._find(frame, ended.values(), if_need_be)
            faces: list[int | None] = [1] * len(found)
        else:
            for face, follower in ended.items():
                self._people.see(face, follower.keyframe, last=True)
            for face in [face for face in pieces if face in self._following]:
                self._check(face, pieces)
            found = self._find(frame, ended.values(), detections or self.detect(frame))
            present = {face: follower.region for face, follower in self._following.items()}
            faces = self._people.identify([follower.keyframe for follower in found], present) if found else []
        begun = []
        for named, follower in zip(faces, found, strict=True):
            if named is None:
                self._lost.add(frame.time, follower.region)
            else:
                self._following[named] = follower
                begun.append((named, follower.first_piece()))
        return [*pieces.items(), *sorted(begun, key=lambda pair: pair[0])]

    def finish(self) -> list[tuple[int, Track]]:
        return [(face, piece) for face, follower in self._following.items() if (piece := follower.finish())]

    def _check(self, face: int, pieces: dict[int, Track]) -> None:
        """Where two followers have met on one face, its looks say which of them strayed."""
        if face not in self._following:
            return
        keyframe = self._following[face].keyframe
        rivals = [other for other, follower in self._following.items() if is_among(keyframe.region, [follower.region])]
        if len(rivals) == 1:
            self._people.see(face, keyframe)
            return
        for strayed in sorted(rivals, key=lambda rival: self._people.appearance_distance(rival, keyframe))[1:]:
            pieces.pop(strayed, None)
            del self._following[strayed]

    def _find(self, frame: Frame, ended: Iterable[Follower], detections: Detections) -> list[Follower]:
        """A follower for each face that has none."""
        found: list[Follower] = []
        taken = [follower.region for follower in self._following.values()]

        def follow(regions: Iterable[Region], least_presence: float = 0.0) -> None:
            for region in () if self._one_face and found else regions:
                if not is_among(region, taken):
                    follower = Follower(self._landmarker, self._keyframe_seconds)
                    if follower.start(frame, region, least_presence) and not is_among(follower.region, taken):
                        found.append(follower)
                        taken.append(follower.region)
                        if self._one_face:
                            return

        whole = detections.whole
        for follower in ended:
            count = len(found)
            follow([follower.region], min(_SURE_PRESENCE, follower.keyframe.presence / 2))
            if len(found) == count:
                self._lost.add(frame.time, follower.region)
                whole = plain_faces(frame.picture) if whole is None else whole
        if whole is None and self._one_face and not found:
            whole = plain_faces(frame.picture)
        if whole is not None:
            follow(whole)
            if not taken:
                follow(close_faces(frame.picture))
            if not taken:
                follow(tight_crop(frame.picture), _SURE_PRESENCE)
        follow(chain(self._lost.faces(frame, taken), detections.in_tiles))
        return found


def track_one_face(frames: Iterable[Frame], tracker: Tracker | None = None) -> Track | None:
    """The whole track of the one person in a short clip, or None if there is no face."""
    tracker = tracker or Tracker(one_face=True)
    pieces = [piece for frame in frames for piece in tracker.feed(frame)] + tracker.finish()
    return joined([piece for _, piece in pieces]) if pieces else None
