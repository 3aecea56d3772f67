"""Ways to reduce a channel that scikit-learn lacks."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA, FastICA

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import MatrixAxes
from seqfer.features.steps.chain import Step, run
from seqfer.learning.estimators.freezing import centred
from seqfer.learning.fitting.linear_maps import principal_axes


class _Axes(BaseEstimator):
    step_: Step

    def transform(self, rows: np.ndarray) -> np.ndarray:
        return run(self.frozen(), rows)

    def frozen(self) -> list[Step]:
        return [self.step_]


class PrincipalAxes(_Axes):
    """PCA that whitens in part, to a given total `spread` so that channels can stand side by side."""

    def __init__(self, count: int, whitening: float, emphasis: np.ndarray | float = 1, spread: float = 1) -> None:
        self.count, self.whitening, self.emphasis, self.spread = count, whitening, emphasis, spread

    def fit(self, rows: np.ndarray, labels: None = None) -> Self:
        self.step_: Linear = principal_axes(rows, self.count, self.whitening, self.emphasis, self.spread)
        return self


class TwoDimensionalPCA(_Axes):
    """Yang et al., 2004. Each row is a matrix, whose columns are reduced without its lines being mixed."""

    def __init__(self, columns: int, count: int) -> None:
        self.columns, self.count = columns, count

    def fit(self, rows: np.ndarray, labels: None = None) -> Self:
        lines = (rows - rows.mean(axis=0)).reshape(-1, self.columns)
        _, axes = np.linalg.eigh(lines.T @ lines)
        self.step_ = MatrixAxes(np.ascontiguousarray(axes[:, ::-1][:, : self.count], np.float32))
        return self


class IndependentImages(_Axes):
    """Bartlett's first architecture: ICA turns the eigenfaces into pictures that are independent of each other."""

    def __init__(self, n_components: int) -> None:
        self.n_components = n_components

    def fit(self, rows: np.ndarray, labels: None = None) -> Self:
        faces = PCA(self.n_components, svd_solver="randomized", random_state=0).fit(rows)
        # Eigenfaces' singular values are all equal, and in single precision LAPACK's SVD sometimes fails on that.
        images = FastICA(max_iter=60, tol=1e-3, random_state=0).fit_transform(faces.components_.T.astype(float))
        self.step_ = centred(images / np.linalg.norm(images, axis=0), faces.mean_)
        return self
