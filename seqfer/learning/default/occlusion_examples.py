"""Pastes coverings on faces, says what each hides, and then spoils both together as a camera would."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from seqfer.face.geometry import CROP_SIZE, crop_region
from seqfer.face.track import Track
from seqfer.learning.default import occlusion_sprites as sprites
from seqfer.measures.visibility import BROWS, EYES, MOUTH

# How often each is pasted. Hands are the commonest covering, and the most like a face.
_SHARES = {
    "nothing": 27,
    "hand": 15,
    "fingers": 18,
    "mask": 7,
    "cup": 3,
    "microphone": 5,
    "thing": 6,
    "hair": 2,
    "fringe": 2,
    "sunglasses": 5,
    "glasses": 4,
    "beard": 4,
    "edge": 7,
}
_HANDS, _HELD, _ON_THE_EYES = ("hand", "fingers"), ("cup", "microphone", "thing"), ("sunglasses", "fringe")
_SPRITES_OF_A_KIND = 400
# For each label, the share that must be hidden: up to the first it is seen, and from the second it is not. Between
# them either answer will do, and the net is taught neither.
_MOUTH_SHARES = (0.1, 0.3)
_EYE_SHARES = (0.2, 0.6)  # of the eye that is more hidden
_BROW_SHARES = (0.5, 0.8)  # the frame of sunglasses often lies along them
_MIDDLE_SHARES = (0.17, 0.36)  # of the nose and cheeks
_SIZE = (CROP_SIZE, CROP_SIZE)
_ROWS, _COLUMNS = np.mgrid[:CROP_SIZE, :CROP_SIZE].astype(np.float32) - CROP_SIZE / 2


class AlignedFace(NamedTuple):
    crop: np.ndarray
    points: np.ndarray
    """(68, 2) in the crop's pixels."""

    @classmethod
    def of(cls, track: Track, keyframe: int) -> "AlignedFace":
        points = track.points[np.searchsorted(track.times, track.key_times[keyframe])]
        to_crop = cv2.invertAffineTransform(crop_region(points).to_picture(CROP_SIZE))
        return cls(track.crops[keyframe], points[:, :2] @ to_crop[:, :2].T + to_crop[:, 2])


class Coverings:
    def __init__(self, hands: Sequence[Path], photos: Sequence[np.ndarray], rng: Generator) -> None:
        """`hands` are RGBA cut-outs. The grey `photos` lend their textures."""
        self._rng = rng
        drawings = {
            "fingers": lambda: sprites.fingers(rng),
            "mask": lambda: sprites.mask(rng, photos),
            "cup": lambda: sprites.cup(rng, photos),
            "microphone": lambda: sprites.microphone(rng),
            "thing": lambda: sprites.thing(rng, photos),
            "hair": lambda: sprites.hair(rng, fringe=False),
            "fringe": lambda: sprites.hair(rng, fringe=True),
            "sunglasses": lambda: sprites.glasses(rng, photos, dark=True),
            "glasses": lambda: sprites.glasses(rng, photos, dark=False),
            "beard": lambda: sprites.beard(rng),
        }
        self._sprites = {kind: [draw() for _ in range(_SPRITES_OF_A_KIND)] for kind, draw in drawings.items()}
        self._sprites["hand"] = [sprites.photographed_hand(file) for file in hands]

    def kinds(self, count: int) -> list[str]:
        return self._rng.choice(list(_SHARES), count, p=np.divide([*_SHARES.values()], sum(_SHARES.values()))).tolist()

    def example(self, face: AlignedFace, kind: str) -> tuple[np.ndarray, list[float]]:
        """The crop with that covering, and for each of the net's OUTPUTS 1, 0, or NaN where either will do."""
        rng = self._rng
        face = _lengthened(face, rng.uniform(1, 1.35)) if rng.random() < 0.15 else face
        grey: np.ndarray = face.crop.astype(np.float32)
        opacity = np.zeros_like(grey)
        if kind == "edge":
            grey, opacity = _cut(grey, rng)
        elif kind != "nothing":
            if kind in ("mask", *_HANDS) and rng.random() < 0.08:
                grey, _ = self._pasted(grey, face.points, "glasses")
            grey, opacity = self._pasted(grey, face.points, kind)
            if kind in _HANDS and rng.random() < 0.25:
                grey, other = self._pasted(grey, face.points, kind)
                opacity = np.maximum(opacity, other)
        labels = _labels(opacity * (kind not in ("glasses", "beard")), face.points, kind)
        if labels[-1] == 1 and rng.random() < 0.1:
            # Without a mouth to go by, the mesh may squeeze the whole face into what shows of it.
            misfit = cv2.getRotationMatrix2D(
                rng.uniform((10, -5), (54, 15)).tolist(), rng.normal(0, 12), rng.uniform(1, 1.6)
            )
            grey = cv2.warpAffine(grey, misfit, _SIZE, borderMode=cv2.BORDER_REPLICATE)
        return filmed(grey, rng), labels

    def _pasted(self, grey: np.ndarray, points: np.ndarray, kind: str) -> tuple[np.ndarray, np.ndarray]:
        rng = self._rng
        sprite = self._sprites[kind][rng.integers(len(self._sprites[kind]))]
        cover, opacity = cv2.split(cv2.warpAffine(sprite, _placement(points, kind, rng), _SIZE))
        if kind in _HANDS:
            # It is mostly the person's own hand, in the same light.
            skin = np.percentile(grey[22:42:2, 12:52:2], 60) * np.exp(
                rng.normal(0, 0.17 if rng.random() < 0.8 else 0.5)
            )
            cover = (cover - sprites.SKIN) * rng.uniform(0.6, 1.4) + sprites.SKIN
            cover *= skin / sprites.SKIN * (1 + rng.normal(0, 0.005) * _COLUMNS + rng.normal(0, 0.005) * _ROWS)
        elif rng.random() < 0.6:
            cover *= min(grey.mean() / 120, 1)
        if kind == "beard":
            free = points[MOUTH] if rng.random() < 0.5 else points[55:68]  # a moustache may hang over the upper lip
            lips = cv2.fillConvexPoly(np.zeros_like(grey), cv2.convexHull(free.astype(np.int32)), (1,))
            opacity *= 1 - cv2.blur(lips, (3, 3))
        elif kind != "glasses" and rng.random() < 0.7:
            shadow = np.roll(cv2.GaussianBlur(opacity, (0, 0), rng.uniform(1, 3)), rng.integers(-2, 4, 2), (0, 1))
            grey = grey * (1 - rng.uniform(0, 0.6) * shadow)
        # Most of the faces are soft, and sharpness must not give the covering away.
        blur = rng.uniform(0.1, 1.1)
        cover, opacity = (cv2.GaussianBlur(each, (5, 5), blur) for each in (cover * opacity, opacity))
        return grey * (1 - opacity) + cover, opacity


def _lengthened(face: AlignedFace, factor: float) -> AlignedFace:
    """Stretched below the eyes, as by a dropped jaw, which can take the mouth to the crop's very edge."""
    level = face.points[EYES, 1].mean()
    rows, points = _ROWS + CROP_SIZE / 2, face.points.copy()
    source = np.minimum(rows, level + (rows - level) / factor).astype(np.float32)
    points[:, 1] = np.maximum(points[:, 1], level + (points[:, 1] - level) * factor)
    return AlignedFace(cv2.remap(face.crop, _COLUMNS + CROP_SIZE / 2, source, cv2.INTER_LINEAR), points)


def filmed(grey: np.ndarray, rng: Generator) -> np.ndarray:
    """As 8 bits: at random unevenly lit, distant, shaken, sharpened, dim, noisy and compressed."""
    grey = grey.astype(np.float32).clip(0, 255)
    lit, distant, shaken, dim, noisy, compressed = rng.random(6)
    if lit < 0.25:
        side = np.tanh((_COLUMNS + rng.normal(0, 0.5) * _ROWS + rng.normal(0, 6)) / rng.uniform(3, 25))
        grey *= 1 + rng.uniform(-0.55, 0.55) * side
    if distant < 0.25:
        size = int(rng.integers(22, 48))
        grey = cv2.resize(cv2.resize(grey, (size, size), interpolation=cv2.INTER_AREA), _SIZE)
    elif distant > 0.8:
        grey += rng.uniform(0.3, 1.5) * (grey - cv2.blur(grey, (3, 3)))
    if shaken < 0.08:
        grey = cv2.blur(grey, rng.permutation([1, rng.choice([3, 5])]).tolist())
    if dim < 0.2:
        grey = grey * rng.uniform(0.15, 0.7) + rng.uniform(0, 25)
    elif dim > 0.94:
        grey *= rng.uniform(1.1, 1.5)
    if noisy < 0.35:
        grey += rng.standard_normal(_SIZE, np.float32) * rng.uniform(0.5, 4)
    pixels = grey.clip(0, 255).astype(np.uint8)
    if compressed < 0.2:
        packed = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return pixels


def _placement(points: np.ndarray, kind: str, rng: Generator) -> np.ndarray:
    """The (2, 3) map from a sprite to the crop."""
    mouth, eyes = points[MOUTH].mean(axis=0), points[EYES].mean(axis=0)
    if kind in _HANDS + _HELD:
        # On the mouth, anywhere on the face, or round its rim, where it hides nothing that is read.
        turn = rng.uniform(-0.6, np.pi + 0.6)
        rim = 32 + rng.uniform(34, 52) * np.array([np.cos(turn), np.sin(turn)])
        place = [mouth + rng.normal((0, 3), (10, 7)), rng.uniform(4, 60, 2), rim][rng.choice(3, p=[0.45, 0.3, 0.25])]
        angle, scale = rng.normal(0, 50 if kind in _HANDS else 25), rng.uniform(0.7, 1.35)
        if rng.random() < 0.3:
            if kind == "fingers":  # along the lips, as in thought, where a finger looks much like one of them
                place, angle = mouth + rng.normal((0, 13), (9, 5)), rng.choice([-1, 1]) * rng.normal(75, 15)
            elif kind in _HELD:
                place, angle = mouth + rng.normal(0, 3, 2), 0
    else:
        # Where the crop's middle would be, judging by the part on which it is worn.
        place = mouth - (0, 15) if kind in ("mask", "beard") else eyes + np.array([0, 13.5])
        slack = 3 if kind == "mask" else 1  # the mesh guesses at what lies behind a mask
        place, angle, scale = place + rng.normal(0, slack, 2), rng.normal(0, 2 * slack), rng.uniform(0.92, 1.08)
    move = cv2.getRotationMatrix2D((0, 0), angle, scale)
    move[:, 0] *= rng.choice([-1, 1])
    move[:, 2] = place - move[:, :2].sum(axis=1) * sprites.SIDE / 2
    return move


def _cut(grey: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Beyond the picture's edge its last pixels repeat. Beyond that of a tile or a letterbox, it is flat."""
    turns, depth = int(rng.choice([0, 0, 0, 1, 2, 3])), int(rng.integers(2, 32))
    grey, outside = np.rot90(grey, turns).copy(), np.zeros_like(grey)
    edges = (CROP_SIZE - depth + rng.normal(0, 0.1) * _COLUMNS[0]).astype(int).clip(1, CROP_SIZE - 1)
    outside[np.arange(CROP_SIZE)[:, None] > edges] = 1
    beyond = grey[edges, np.arange(CROP_SIZE)] if rng.random() < 0.65 else 255 * rng.random() ** 3
    return np.rot90(grey + (beyond - grey) * outside, -turns), np.rot90(outside, -turns)


def _labels(opacity: np.ndarray, points: np.ndarray, kind: str) -> list[float]:
    cheeks = (points[[2, 3, 4, 14, 13, 12, 41, 40, 46, 47]] + points[[31, 31, 48, 35, 35, 54, 48, 31, 54, 35]]) / 2
    columns, rows = np.vstack([points, cheeks]).astype(int).clip(0, CROP_SIZE - 1).T
    hidden = opacity[rows, columns]

    def label(share: float, limits: tuple[float, float]) -> float:
        return 0.0 if share <= limits[0] else 1.0 if share >= limits[1] else np.nan

    brows, mouth = label(hidden[BROWS].mean(), _BROW_SHARES), label(hidden[MOUTH].mean(), _MOUTH_SHARES)
    eyes = label(hidden[EYES].reshape(2, -1).mean(axis=1).max(), _EYE_SHARES)
    middle = label(np.append(hidden[28:36], hidden[68:]).mean(), _MIDDLE_SHARES)
    # A hand on the eyes covers the face. Anything else there may be worn, like sunglasses.
    signs = [mouth] if kind in _ON_THE_EYES else [mouth, middle, eyes if kind in _HANDS or not eyes else np.nan]
    return [1.0 if 1 in signs else float(np.max(signs)), brows, eyes, mouth]
