"""Makes training faces look as varied as footage does: framing, light, sharpness, noise and covering."""

import torch
from torch import Tensor
from torch.nn import functional


def augmented(faces: Tensor) -> Tensor:
    """(n, 1, side, side) grey levels in and out. Half are mirrored."""
    faces = reframed(faces, mirror=True)
    faces = 255 * (faces / 255).clamp(min=1e-4) ** _uniform(faces, -0.5, 0.5).exp()
    across = torch.linspace(-1, 1, faces.shape[-1])
    down = across[:, None]
    faces = faces * (1 + _uniform(faces, -0.3, 0.3) * across + _uniform(faces, -0.2, 0.2) * down)
    # FER+ is soft. A close-up is far sharper, and a distant face softer still.
    detail = faces - functional.avg_pool2d(faces, 3, 1, 1, count_include_pad=False)
    faces = faces + _uniform(faces, -1, 2) * detail
    distant = functional.interpolate(functional.avg_pool2d(faces, 2), scale_factor=2, mode="bilinear")
    faces = torch.where(_uniform(faces, 0, 1) < 0.1, distant, faces)
    faces = faces + _uniform(faces, -4, 5).clamp(min=0) * torch.randn_like(faces)
    covered = _uniform(faces, 0, 1) < 0.5
    for axis in (across, down):
        covered = covered & ((axis - _uniform(faces, -1, 1)).abs() < _uniform(faces, 0.15, 0.5))
    return torch.where(covered, _uniform(faces, 40, 220), faces)


def reframed(faces: Tensor, mirror: bool = False) -> Tensor:
    """Each a little turned, zoomed and shifted."""
    angle, zoom = _uniform(faces, -0.17, 0.17), _uniform(faces, 0.88, 1.08)
    width = zoom * _uniform(faces, 0.93, 1.07) * (_uniform(faces, -1, 1).sign() if mirror else 1)
    first = [width * angle.cos(), -zoom * angle.sin(), _uniform(faces, -0.08, 0.08)]
    second = [width * angle.sin(), zoom * angle.cos(), _uniform(faces, -0.08, 0.08)]
    grid = functional.affine_grid(torch.cat(first + second, 1).view(-1, 2, 3), list(faces.shape), False)
    return functional.grid_sample(faces.float(), grid, padding_mode="border", align_corners=False)


def _uniform(faces: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(len(faces), 1, 1, 1)
