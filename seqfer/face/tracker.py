"""Finds the faces in a stream of frames and follows each."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from seqfer.face import search
from seqfer.face.faint import FaintDetections
from seqfer.face.follower import KEYFRAME_SECONDS, Follower
from seqfer.face.geometry import centre_distance, is_among
from seqfer.face.identity import People
from seqfer.face.mesh import Fit, load_landmarker
from seqfer.face.search import Detections, DetectionScheduler, LostPlaces
from seqfer.face.track import Track, joined
from seqfer.face.verification import EXPECTED_FACE_SCORE, NEW_FACE_SCORE, refit, verify
from seqfer.video.picture import Frame, Region

_CROWD = 10  # faces: with more, following each in full would slow the analysis towards the speed of play
_OVERLAPPING = 0.45  # regions' sides between centres: nearer, two faces cannot both be whole
_OVERLAPPING_PRESENCE = 8.0  # a fit on part of a followed face stays below it
# Where the tiles show nobody: each way to guess at a face, with the way to check that guess.
_LAST_RESORTS = (search.close_faces, verify), (search.tight_crop, refit), (search.rotated_faces, verify)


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
        self._faint = FaintDetections()
        self._people = People()
        self._time = 0.0

    def feed(self, frame: Frame, detections: Detections | None = None) -> list[tuple[int, Track]]:
        """`detections` is what `detect` gave for this frame, if the caller has run that ahead."""
        step, self._time = frame.time - self._time, frame.time
        in_crowd = len(self._following) >= _CROWD
        pieces = {face: piece for face, each in self._following.items() if (piece := each.advance(frame, in_crowd))}
        ended = {face: follower for face, follower in self._following.items() if follower.ended}
        for face in ended:
            del self._following[face]
        if self._one_face:
            found = [] if self._following else self._find(frame, ended.values(), None)
            faces: list[int | None] = [1] * len(found)
        else:
            for face, follower in ended.items():
                self._people.see(face, follower.keyframe, last=True)
            for face in [face for face in pieces if face in self._following]:
                self._check(face, pieces)
            found = self._find(frame, ended.values(), detections or self.detect(frame))
            present = {face: follower.region for face, follower in self._following.items()}
            faces = self._people.identify([follower.keyframe for follower in found], present, step) if found else []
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
        """Where two followers have met on one face, its appearance says which of them strayed."""
        if face not in self._following:
            return
        keyframe = self._following[face].keyframe
        x, _, side, _ = keyframe.region
        near = ((other, each.region) for other, each in self._following.items() if abs(each.region.x - x) < side)
        rivals = [other for other, region in near if is_among(keyframe.region, [region])]
        if len(rivals) == 1:
            self._people.see(face, keyframe)
            return
        for strayed in sorted(rivals, key=lambda rival: -self._people.match(rival, keyframe))[1:]:
            pieces.pop(strayed, None)
            del self._following[strayed]

    def _find(self, frame: Frame, ended: Iterable[Follower], detections: Detections | None) -> list[Follower]:
        """A follower for each face that has none. Without `detections`, the search waits until it is needed."""
        picture = frame.picture
        found: list[Follower] = []
        taken = [follower.region for follower in self._following.values()]

        def follow(regions: Iterable[Region], check: Callable[..., Fit | None], score: float = NEW_FACE_SCORE) -> None:
            for region in () if self._one_face and found else regions:
                fit = None if is_among(region, taken) else check(self._landmarker, picture, region, score)
                if fit and _is_another_face(fit, taken):
                    found.append(Follower(self._landmarker, frame, fit, self._keyframe_seconds))
                    taken.append(fit.region)
                    if self._one_face:
                        return

        lost = False
        for follower in sorted(ended, key=lambda follower: -follower.keyframe.presence):
            count = len(found)
            follow([follower.region], partial(refit, last_presence=follower.keyframe.presence), EXPECTED_FACE_SCORE)
            if len(found) == count:
                self._lost.add(frame.time, follower.region)
                lost = True
        returned = len(found)
        if not taken and search.is_thumbnail(picture):
            follow(search.tight_crop(picture), refit, EXPECTED_FACE_SCORE)
        if (self._one_face and not found) or (lost and not self._one_face):  # these cannot wait for the next round
            follow(search.large_faces(picture), verify)
        if self._one_face and found:
            return found
        whole, in_tiles, faint = detections or self.detect(frame)
        follow([*(whole or ()), *in_tiles], verify)
        follow(self._lost.faces(frame, taken), verify)
        follow(self._faint.chosen(frame, faint, taken, len(found) - returned), verify)
        if whole is not None or lost or self._one_face:
            for last_resort, check in _LAST_RESORTS:
                if not taken:
                    follow(last_resort(picture), check)
        return found


def _is_another_face(fit: Fit, taken: Sequence[Region]) -> bool:
    if fit.presence < _OVERLAPPING_PRESENCE:
        return all(centre_distance(fit.region, other) >= _OVERLAPPING for other in taken)
    return not is_among(fit.region, taken)


def track_one_face(frames: Iterable[Frame], tracker: Tracker | None = None) -> Track | None:
    """The whole track of the one person in a short clip, or None if there is no face."""
    tracker = tracker or Tracker(one_face=True)
    pieces = [piece for frame in frames for piece in tracker.feed(frame)] + tracker.finish()
    return joined([piece for _, piece in pieces]) if pieces else None
