"""Draws the things that hide a face, and some that only seem to.

A sprite is a grey picture and its opacity, (SIDE, SIDE, 2) float32, in the pixels of a face's crop. What is worn lies
where it would on a crop in the sprite's middle. What is held is centred. The numbers are sizes and grey levels, each
drawn from a range that is wider than life's.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from seqfer.face.geometry import CROP_SIZE

SIDE = 2 * CROP_SIZE
SKIN = 128.0
"""The mean grey level of a hand, which takes on the face's own when it is pasted."""
_MARGIN = CROP_SIZE // 2
_ROWS, _COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32) - _MARGIN


def photographed_hand(file: Path) -> np.ndarray:
    """From an RGBA cut-out: centred on its fingers, without most of any forearm."""
    pixels = np.asarray(cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_UNCHANGED))
    grey, opacity = cv2.cvtColor(pixels, cv2.COLOR_BGRA2GRAY).astype(np.float32), pixels[..., 3] / np.float32(255)
    opacity = cv2.erode(opacity, np.ones((3, 3), np.uint8))  # the rim holds some of the old background
    rows, columns = np.nonzero(opacity > 0.5)
    palm = cv2.distanceTransform((opacity > 0.5).astype(np.uint8), cv2.DIST_L2, 3).max()
    upper = rows < rows.min() + 4.5 * palm
    scale = 19 / palm
    move = np.array([[scale, 0, -scale * columns[upper].mean()], [0, scale, -scale * rows[upper].mean()]])
    move[:, 2] += SIDE / 2
    return cv2.warpAffine(np.dstack([grey * (SKIN / grey[rows, columns].mean()), opacity]), move, (SIDE, SIDE))


def fingers(rng: Generator) -> np.ndarray:
    """A hand with its fingers together, or a fist. People touch their faces so, and the photographs are of gestures."""
    width, spread, bend = rng.uniform(8, 14), rng.uniform(-0.02, 0.07) ** 2 * 40, rng.uniform(-9, 9)
    length, relief = rng.uniform(18, 55), rng.uniform(0.15, 0.75)
    knuckles = 32 + length / 2
    hand = _sprite(SKIN + _noise(rng, 8) * 7, _oval(32, knuckles + 16, 2.1 * width, 30))
    for place in rng.permutation([-1.5, -0.5, 0.5, 1.5])[: rng.choice([2, 3, 4, 4, 4, 4])]:
        base = np.array([32 + place * width * 0.95, knuckles + 4])
        tip = base + np.array([place * spread * length + bend, rng.uniform(-4, 4) + abs(place) * 5 - length - 4])
        joint = (base + tip) / 2 + (rng.uniform(-1, 1) - bend / 2, 0)
        axis = _line([base, joint, tip], 1) < 0.4
        from_axis = cv2.distanceTransform(axis.astype(np.uint8), cv2.DIST_L2, 3) / (width / 2)
        grey = SKIN * rng.uniform(1, 1.15) * (1 - relief * np.minimum(from_axis, 1) ** rng.uniform(2, 4))
        grey *= 1 + rng.uniform(-0.06, 0.06) * np.clip(_COLUMNS - joint[0], -4, 4)
        grey *= 1 - rng.uniform(0, 0.2) * _oval(joint[0], joint[1], width / 3, 1)
        nail = rng.uniform(-0.15, 0.3) if rng.random() < 0.85 else -0.7
        grey *= 1 + nail * _oval(tip[0], tip[1] + 1, width / 3.2, width / 2.4)
        fading = np.clip((knuckles + 6 - _ROWS) / 8, 0, 1)
        hand = _over(hand, grey + _noise(rng, 2) * 3, np.clip((1.1 - from_axis) * width / 2, 0, 1) * fading)
    return hand


def mask(rng: Generator, photos: Sequence[np.ndarray]) -> np.ndarray:
    """A surgical or cloth mask, a scarf or a veil."""
    top, half, bottom = rng.uniform(22, 40), rng.uniform(19, 36), rng.uniform(58, 80)
    side, chin = top + rng.uniform(0, 11), half * rng.uniform(0.3, 1)
    right = np.array([(4, top), (half / 2, (top + side) / 2 + 1), (half, side), (half * 0.92, 52), (chin, bottom)])
    shape = _polygon(np.vstack([right, right[::-1] * (-1, 1)]) + np.array([32, 0]))
    if rng.random() < 0.2:
        shape = _oval(32, (top + bottom) / 2, half, (bottom - top) / 2)
    grey = _surface(rng, photos)
    if rng.random() < 0.6:
        sag = np.square(_COLUMNS - 32) * rng.uniform(-0.008, 0.008) + _noise(rng, 10) * rng.uniform(0, 1.5)
        pleats = ((_ROWS + sag) / rng.uniform(5, 12) + rng.random()) % 1
        grey = grey * (1 - rng.uniform(0.05, 0.35) * pleats ** rng.uniform(1, 6))
    if rng.random() < 0.6:
        grey = grey * (1 - rng.uniform(0, 0.3) * np.abs(_COLUMNS - rng.uniform(24, 40)) / 32)
    for sign in (-1, 1):
        shape = np.maximum(shape, _line([(32 + sign * half, side), (32 + sign * 40, 20)], 1) * rng.random())
    return _sprite(grey, shape)


def cup(rng: Generator, photos: Sequence[np.ndarray]) -> np.ndarray:
    """A cup, a can or a bottle, from the side or tipped so that its base shows."""
    half, height, tilt = rng.uniform(8, 24), rng.uniform(10, 28), rng.uniform(0.1, 0.9)
    foot = half * rng.uniform(0.7, 1.2)
    body = _polygon([(32 - half, 32 - height), (32 + half, 32 - height), (32 + foot, 60), (32 - foot, 60)])
    grey = _surface(rng, photos) * (1 - rng.uniform(0, 0.5) * np.square((_COLUMNS - 32) / half).clip(0, 1))
    grey = grey + rng.uniform(0, 60) * _oval(rng.uniform(20, 44), 32, 2, 25)
    result = _over(_sprite(grey, body), grey * rng.uniform(0.5, 1.2), _oval(32, 32 - height, half, half * tilt / 2))
    return _over(result, grey * rng.uniform(0.6, 1.2), _oval(32, 60, foot, foot * tilt))


def microphone(rng: Generator) -> np.ndarray:
    radius, level = rng.uniform(7, 18), rng.choice([rng.uniform(10, 60), rng.uniform(60, 210)])
    shine = 1.3 - 0.7 * (np.hypot(_COLUMNS - 29, _ROWS - 28) / radius).clip(0, 1)
    handle = _sprite(rng.uniform(10, 70) + 0 * shine, _line([(32, 32), (32, 96)], int(radius * rng.uniform(0.6, 1.3))))
    head = _oval(32, 32, radius, radius * rng.uniform(1, 1.4))
    return _over(handle, level * shine + _noise(rng, 1) * rng.uniform(0, 14), head)


def thing(rng: Generator, photos: Sequence[np.ndarray]) -> np.ndarray:
    """A phone, a book, a sleeve, a tissue or food: any outline, with any surface."""
    across, down = rng.uniform(9, 36), rng.uniform(8, 28)
    turns = np.sort(rng.uniform(0, 2 * np.pi, 12))
    shapes = [
        _oval(32, 32, across, down),
        _polygon(32 + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (across, down)),
        _polygon(32 + np.column_stack([across * np.cos(turns), down * np.sin(turns)]) * rng.uniform(1, 1.5, (12, 1))),
    ]
    return _sprite(_surface(rng, photos), shapes[rng.choice([0, 1, 1, 2])])


def hair(rng: Generator, fringe: bool) -> np.ndarray:
    """Strands that end above the eyes, or that fall across the face from one side."""
    sway = rng.uniform(-0.6, 0.6) * _ROWS + rng.uniform(-0.008, 0.008) * np.square(_ROWS) + _noise(rng, 16) * 1.5
    strand = ((_COLUMNS + sway) * 2).astype(int)
    fine, locks = (cv2.GaussianBlur(rng.normal(size=512), (0, 0), blur).ravel()[strand % 512] for blur in (1, 5))
    grey = (15 + 170 * rng.random() ** 2) * (1 + rng.uniform(0.1, 0.5) * fine + 0.5 * locks + 0.12 * _noise(rng, 12))
    if fringe:
        inside = rng.uniform(4, 16) - _ROWS + rng.uniform(-0.1, 0.1) * (_COLUMNS - 32) + 4 * fine
    else:
        inside = rng.uniform(8, 46) - _COLUMNS - sway + sway[SIDE // 2, SIDE // 2] + 12 * locks + 4 * fine
    return _sprite(grey, (inside / 2).clip(0, 1))


def glasses(rng: Generator, photos: Sequence[np.ndarray], dark: bool) -> np.ndarray:
    """With lenses that hide the eyes, or clear ones with some glare."""
    across, down, level = rng.uniform(10, 14.5), rng.uniform(6, 12), rng.uniform(18, 22)
    reach = np.abs((np.abs(_COLUMNS - 32) - rng.uniform(13.5, 15.5)) / across), np.abs((_ROWS - level) / down)
    squareness = rng.choice([2, rng.uniform(2, 4), 10], p=[0.3, 0.55, 0.15])
    inside = (1 - (reach[0] ** squareness + reach[1] ** squareness) ** (1 / squareness)) * down
    lenses = inside.clip(0, 1)
    frame = np.maximum((inside + rng.uniform(0.5, 2.8)).clip(0, 1), _line([(-4, 16), (32, 17), (68, 16)], 1)) - lenses
    glare = (_noise(rng, int(rng.integers(3, 9))) - rng.uniform(0.5, 2.5)).clip(0, 1)
    if dark:
        mirrored, shine = rng.random() < 0.2, max(rng.uniform(-60, 150), 0)
        grey = _surface(rng, photos) * 0.7 if mirrored else rng.uniform(0, 45) + glare * shine
        if rng.random() < 0.08:  # a visor, or a censor's bar
            return _sprite(grey, _polygon([(3, level - down), (61, level - down), (61, 26), (3, 26)]))
        worn = _sprite(grey, lenses * min(rng.uniform(0.85, 1.15), 1))
    else:
        worn = _sprite(40 + 215 * np.sqrt(glare), lenses * (rng.uniform(0, 0.25) + glare * rng.uniform(0, 0.4)))
    return _over(worn, rng.uniform(5, 50 if rng.random() < 0.75 else 230), frame)


def beard(rng: Generator) -> np.ndarray:
    """Whoever pastes it must leave the lips free."""
    line = rng.uniform(37, 40) - np.square(_COLUMNS - 32) * rng.uniform(-0.004, 0.012) + _noise(rng, 2)
    shape = ((_ROWS - line) / 4).clip(0, 1) * cv2.blur(_oval(32, 46, rng.uniform(14, 32), 28), (5, 5))
    level = rng.uniform(15, 70) if rng.random() < 0.7 else rng.uniform(120, 220)
    return _sprite(level + _noise(rng, 1) * 12 + _noise(rng, 4) * 8, shape * rng.uniform(0.6, 0.95))


def _surface(rng: Generator, photos: Sequence[np.ndarray]) -> np.ndarray:
    """Flat, shaded, patterned, or the clothes and background at the foot of a photograph."""
    level, kind = rng.uniform(5, 250), rng.random()
    if kind < 0.25:
        return np.full((SIDE, SIDE), level, np.float32)
    if kind < 0.6:
        return level * (1 + _noise(rng, int(rng.integers(6, 30))) * rng.uniform(0, 0.15))
    if kind < 0.72:
        return level + np.tanh(3 * _noise(rng, int(rng.integers(2, 8)))) * rng.uniform(5, 70)
    photo = photos[int(rng.integers(len(photos)))]
    foot = np.roll(photo[-len(photo) // 5 :], rng.integers(photo.shape[1]), axis=1)
    return np.pad(foot, ((0, SIDE), (0, SIDE)), "reflect")[:SIDE, :SIDE].astype(np.float32)


def _noise(rng: Generator, grain: int) -> np.ndarray:
    cells = rng.standard_normal((SIDE // grain + 1,) * 2, np.float32)
    return cv2.resize(cells, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _oval(x: float, y: float, across: float, down: float) -> np.ndarray:
    return ((1 - np.hypot((_COLUMNS - x) / across, (_ROWS - y) / down)) * min(across, down) + 0.5).clip(0, 1)


def _polygon(corners: ArrayLike) -> np.ndarray:
    return cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [_on_sprite(corners)], (255,), cv2.LINE_AA) / np.float32(255)


def _line(corners: ArrayLike, width: int) -> np.ndarray:
    blank = np.zeros((SIDE, SIDE), np.uint8)
    return cv2.polylines(blank, [_on_sprite(corners)], False, (255,), width, cv2.LINE_AA) / np.float32(255)


def _on_sprite(corners: ArrayLike) -> np.ndarray:
    return np.round(np.add(corners, _MARGIN)).astype(np.int32)


def _sprite(grey: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    return np.dstack([grey.clip(0, 255), opacity]).astype(np.float32)


def _over(sprite: np.ndarray, grey: np.ndarray | float, opacity: np.ndarray) -> np.ndarray:
    total = opacity + sprite[..., 1] * (1 - opacity)
    return _sprite(sprite[..., 0] + (grey - sprite[..., 0]) * opacity / np.maximum(total, 1e-6), total)
