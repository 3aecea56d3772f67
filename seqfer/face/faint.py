"""Chooses which faint detections to verify, so that text or a brick wall costs little."""

from collections.abc import Iterator, Sequence

from seqfer.face.detector import Detection
from seqfer.face.geometry import centre_distance, is_alike, is_among
from seqfer.face.search import LIKELY_LOGIT
from seqfer.face.verification import is_plausible
from seqfer.video.picture import Frame, Region

_FIRST_CHECKS = 5.0  # unlikely detections that may be verified at once
_CHECKS_A_SECOND = 0.7  # after those: about a twentieth of what one face costs
_CHECKS_A_FACE = 2.0  # more for each face that is found, as a crowd has many faint ones
_REJECTED_SECONDS = 9.0  # two sweeps
_CLEARLY_SURER = 0.5  # logits: the same thing varies by less from one search to the next
_ON_A_HEAD = 0.5  # a face's region's sides from its centre: hair, ears and neck give faint detections


class FaintDetections:
    def __init__(self) -> None:
        self._allowance, self._time = _FIRST_CHECKS, 0.0
        self._rejected: list[tuple[float, Detection]] = []

    def chosen(self, frame: Frame, detections: Sequence[Detection], faces: list[Region], new: int) -> Iterator[Region]:
        """`new` of the `faces` were found in this frame. The caller adds to them those that it finds meanwhile."""
        if not detections:
            return
        time = frame.time
        self._allowance = min(self._allowance + _CHECKS_A_SECOND * (time - self._time), _FIRST_CHECKS)
        self._time, known = time, len(faces) - new
        self._rejected = [(then, each) for then, each in self._rejected if time - then < _REJECTED_SECONDS]
        for region, logit in detections:
            self._allowance, known = self._allowance + _CHECKS_A_FACE * (len(faces) - known), len(faces)
            likely = logit >= LIKELY_LOGIT
            if self._allowance < 1 and not likely:
                return
            if is_among(region, faces) or (not likely and any(_is_on_head(region, face) for face in faces)):
                continue
            failures = sum(
                logit < old.logit + _CLEARLY_SURER and is_alike(region, old.region) for _, old in self._rejected
            )
            if failures >= (2 if likely else 1):
                continue
            self._allowance -= not likely
            if logit > 0 or is_plausible(frame.picture, region):
                yield region
            if len(faces) == known:
                self._rejected.append((time, Detection(region, logit)))


def _is_on_head(region: Region, face: Region) -> bool:
    return region.side < 2 * face.side and centre_distance(region, face) < _ON_A_HEAD
