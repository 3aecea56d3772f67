"""Decides whether a region holds a face, and which way up.

Face Mesh and the detectors make different mistakes. Each takes some letters and patterns for faces, but seldom the
same ones, and the detectors know a profile or a masked face that Face Mesh doubts. So their log-odds are added.
"""

import math

import numpy as np

from seqfer.face.detector import Detection, Detector, short_range_detector, tile_detector
from seqfer.face.geometry import is_alike, is_among
from seqfer.face.mesh import Fit, Landmarker, fit_mesh
from seqfer.face.search import QUARTER_TURNS
from seqfer.video.picture import Picture, Region

NEW_FACE_SCORE = 5.0
"""About one in 8,000 detections on title cards and in empty rooms scores more."""
EXPECTED_FACE_SCORE = 0.0
"""Enough where a face was a moment ago."""
_SURE_PRESENCE = 12.0  # Face Mesh gave no letter or pattern more than 9
_UNAIDED_PRESENCE = 8.0  # above the least score: only a detector that is sure of no face could outvote it
_LEAST_PRESENCE = -6.0  # below it, the points have nothing to do with the picture
_DETECTOR_WEIGHT = 8.0  # its logits span about an eighth of Face Mesh's range
_VIEW = 1.5  # sides of the region that a detector is shown: it wants the whole head
_UNSEEN_LOGIT = -1.5  # stands for any logit too low to be reported
_HOPELESS_LOGIT = -0.7  # on a centred view: this ends four in five false detections, and few faces
_HOPELESS_LOGITS = -0.4  # the same for the sum of both detectors
_CLEAR_LOGIT = 1.2  # most plain faces reach it, and hardly any that is upside down
_PROMISING_LOGIT = 0.5  # on a centred view, hardly any false detection reaches it, so more fits are worth their cost
_CLEARLY_BETTER = 4.0  # presence varies by less between like regions
_CLOSER = 0.7  # given too large a region, Face Mesh settles on the whole head
_WIDER = 1.25  # the detectors' box is too small on a profile
_UPRIGHT_PRESENCE = 18.0  # Face Mesh gives no upside-down face so much
_CLEAR_PIXELS = 60  # a region's side: in a smaller one, the detectors take any oval for a face
_SMALL_PENALTY = 5.0  # in score, for such a region: blurred, an e or an 8 is much like a face
_TONE_WIDTH = 0.05  # of the range of greys: what compression does to a flat colour
_TWO_TONE_SHARE = 0.32  # of pixels: a face has about 0.15 near two tones, and letters 0.3 to 0.7


def is_plausible(picture: Picture, region: Region) -> bool:
    """A check at a fraction of the cost of `verify`."""
    return _centred(tile_detector(), picture, region).logit > _HOPELESS_LOGIT


def verify(landmarker: Landmarker, picture: Picture, region: Region, least_score: float) -> Fit | None:
    """The face that a detector proposed, if it is one. The cheap checks come first."""
    # The detector's own roll is rough, but it tells which way up the view was.
    region = region._replace(angle=QUARTER_TURNS[1] * round(region.angle / QUARTER_TURNS[1]))
    first = _centred(tile_detector(), picture, region)
    if first.logit >= _CLEAR_LOGIT and (fit := fit_mesh(landmarker, picture, first.region)).presence >= _SURE_PRESENCE:
        return fit
    region = first.region._replace(angle=region.angle)
    second = _centred(short_range_detector(), picture, region)
    if _is_hopeless(first.logit, second.logit, _crosses_edge(picture, region)):
        return None
    worse, better = sorted([first, second], key=_logit)
    guesses = [better.region, better.region._replace(side=_CLOSER * better.region.side)]
    if better.logit >= _PROMISING_LOGIT:  # on a hard face, Face Mesh depends much on where it starts
        guesses += [worse.region._replace(angle=region.angle), region._replace(side=_WIDER * better.region.side)]
    score, fit = _best_fit(landmarker, picture, guesses)
    if first.logit < _CLEAR_LOGIT and fit.presence < _UPRIGHT_PRESENCE:
        views = [
            _centred(tile_detector(), picture, region._replace(angle=region.angle + turn)) for turn in QUARTER_TURNS
        ]
        least_logit = max(_PROMISING_LOGIT, first.logit)
        fits = [fit_mesh(landmarker, picture, view.region) for view in views if view.logit > least_logit]
        rotated = max(fits, key=lambda each: each.presence, default=fit)
        if rotated.presence >= max(_SURE_PRESENCE, fit.presence + _CLEARLY_BETTER):
            return rotated
    return fit if score >= least_score else None


def refit(
    landmarker: Landmarker, picture: Picture, region: Region, least_score: float, last_presence: float = 0.0
) -> Fit | None:
    """The face in a region where one is expected. Face Mesh alone is enough, unless it is less sure than before."""
    fit = fit_mesh(landmarker, picture, region)
    if fit.presence >= max(least_score + _UNAIDED_PRESENCE, min(last_presence - _CLEARLY_BETTER, _UPRIGHT_PRESENCE)):
        return fit
    verified = verify(landmarker, picture, region, least_score)
    if verified and verified.presence > fit.presence + _CLEARLY_BETTER:
        return verified
    return fit if _score(picture, fit) >= least_score else verified


def _is_hopeless(tile_logit: float, short_range_logit: float, at_edge: bool) -> bool:
    if at_edge and tile_logit > _HOPELESS_LOGIT:
        return False
    return tile_logit + short_range_logit < _HOPELESS_LOGITS and short_range_logit < 0


def _best_fit(landmarker: Landmarker, picture: Picture, guesses: list[Region]) -> tuple[float, Fit]:
    fits = []
    for guess in guesses:
        fit = fit_mesh(landmarker, picture, guess)
        if fit.presence >= _SURE_PRESENCE:
            return _score(picture, fit), fit
        fits.append(fit)
    return max(((_score(picture, fit), fit) for fit in fits), key=lambda pair: pair[0])


def _score(picture: Picture, fit: Fit) -> float:
    if fit.presence >= _SURE_PRESENCE:
        return fit.presence + _DETECTOR_WEIGHT * _CLEAR_LOGIT
    small = fit.region.side < _CLEAR_PIXELS
    if fit.presence < (0 if small else _LEAST_PRESENCE) or _is_two_tone(picture, fit.region):
        return -math.inf
    detectors = [short_range_detector()]
    if _crosses_edge(picture, fit.region):  # the short-range model hardly knows half a face
        detectors.append(tile_detector())
    detections = [_centred(detector, picture, fit.region) for detector in detectors]
    logit = max((logit for region, logit in detections if is_alike(region, fit.region)), default=_UNSEEN_LOGIT)
    return fit.presence + _DETECTOR_WEIGHT * logit - _SMALL_PENALTY * small


def _is_two_tone(picture: Picture, region: Region) -> bool:
    """Whether the places of both eyes and mouth are ink on paper. A mask or sunglasses make only one of them so."""
    grey = picture.grey(region, 48)
    for band in grey[10:22, 10:38], grey[26:38, 10:38]:
        dark, light = np.percentile(band, [10, 90])
        if np.mean(np.minimum(abs(band - dark), abs(band - light)) <= _TONE_WIDTH * (light - dark)) < _TWO_TONE_SHARE:
            return False
    return True


def _centred(detector: Detector, picture: Picture, region: Region) -> Detection:
    """What the detector makes of the face in this region."""
    detections = detector(picture, region._replace(side=_VIEW * region.side))
    return next((each for each in detections if is_among(each.region, [region])), Detection(region, _UNSEEN_LOGIT))


def _crosses_edge(picture: Picture, region: Region) -> bool:
    return min(region.x, region.y, picture.width - region.x, picture.height - region.y) < region.side / 4


def _logit(detection: Detection) -> float:
    return detection.logit
