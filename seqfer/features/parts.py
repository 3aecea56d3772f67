"""The state of the brows, the eyes and the mouth, from the points of one frame.

Models trained with `--parts` take `momentary_states` as input, so every constant here is part of the model format:
a change would alter what those models say. The timeline's own states are in measures/part_states.py.
"""

import numpy as np

from seqfer.face.geometry import fit_head

STATES = {
    "brows": ("relaxed", "raised", "furrowed", "flat"),
    "eyes": ("open", "narrowed", "wide"),
    "mouth": ("closed", "corners_up", "corners_down", "open"),
}
"""Each part's first state is the one at rest."""

BROW_HEIGHT, BROW_ARCH, EYE_OPENING, LIP_OPENING, SMILE, MOUTH_CURVE, YAW, PITCH = range(8)
"""The columns of a face's measures: lengths in eye distances, then the head's angles in degrees."""

_USUAL_PITCH, _EASY_YAW = -5.0, 22.0
# fmt: off
#                            brow     brow     eye      lip               mouth
#                            height   arch     opening  opening  smile    curve
_POPULATION =      np.array([0.265,   -0.003,  0.088,   0.020,   -0.154,  -0.054])
# How far one person's resting face may lie from the population's.
_BETWEEN_PEOPLE =  np.array([0.028,   0.007,   0.011,   0.005,   0.016,   0.013])
# What Face Mesh adds for each degree that the head is lowered, lifted, or turned past _EASY_YAW.
_POSE_BIAS = 1e-4 * np.array([
                            [10,      2,       2,       0,       0,       0],
                            [0,       3,       -9,      0,       -3,      -8],
                            [-4,      0,       -8,      0,       0,       -5]])
# What may be left of that in one person, for each degree between the head's pose and the neutral face's.
_POSE_DOUBT = 1e-4 * np.array([15,    5,       10,      5,       10,      10])
# fmt: on
_YAW_WEIGHT = 0.5  # a turn disturbs heights less than a nod does

# Each state's measure, and the displacement that shows it. Where several of a part's show, the first counts.
_SIGNS = {
    "brows": {"raised": (BROW_HEIGHT, 0.022), "furrowed": (BROW_HEIGHT, -0.011), "flat": (BROW_ARCH, -0.008)},
    "eyes": {"narrowed": (EYE_OPENING, -0.014), "wide": (EYE_OPENING, 0.011)},
    "mouth": {"corners_up": (SMILE, 0.032), "open": (LIP_OPENING, 0.04), "corners_down": (MOUTH_CURVE, -0.008)},
}


def _measures(points: np.ndarray) -> np.ndarray:
    """(n, 68, 3) in the picture to (n, 8), as if the head were held as usual."""
    head = fit_head(points)
    x, y, _ = head.remove_from(points).T

    def below(lower: list[int], upper: list[int]) -> np.ndarray:
        return y[lower].mean(axis=0) - y[upper].mean(axis=0)

    lips, corners = below([65, 66, 67], [61, 62, 63]), [48, 54]
    lengths = [
        below([27, 28], [20, 21, 22, 23]),  # from the nose, as the corners of the eyes sink with the lids
        below([21, 22], [18, 19, 24, 25]),
        below([40, 41, 46, 47], [37, 38, 43, 44]),
        lips,
        # A smile also draws the corners apart, and a dropping jaw takes them down with it.
        below([31, 33, 35], corners) + 0.2 * (x[54] - x[48]) + 0.15 * lips,
        below([51, 62], corners) + 0.35 * lips,
    ]
    yaw, pitch, _ = head.angles().T
    off_usual = np.maximum([_USUAL_PITCH - pitch, pitch - _USUAL_PITCH, np.abs(yaw) - _EASY_YAW], 0)
    return np.vstack([lengths - _POSE_BIAS.T @ off_usual, yaw, pitch]).T.astype(np.float32)


def momentary_states(points: np.ndarray) -> np.ndarray:
    """(n, 68, 3) to (n, 3) indices into STATES, for each frame alone and against the population's neutral face."""
    moved, states = _measures(points) - np.append(_POPULATION, [0, _USUAL_PITCH]), []
    degrees = np.hypot(_YAW_WEIGHT * moved[:, YAW], moved[:, PITCH])
    for part, signs in _SIGNS.items():
        columns, least = map(np.array, zip(*signs.values(), strict=True))
        least = least + np.sign(least) * _BETWEEN_PEOPLE[columns]
        doubt = degrees[:, None] * _POSE_DOUBT[columns] / np.abs(least)
        # The spread between people was measured on heads in many poses, and holds most of this doubt already.
        seen = moved[:, columns] / least >= np.hypot(1, doubt)
        states.append(np.select(list(seen.T), [STATES[part].index(state) for state in signs], 0))
    return np.column_stack(states)
