"""Every kind of step that a model's file may hold, and running several in a row."""

from collections.abc import Sequence

import numpy as np

from seqfer.features.linear import Linear
from seqfer.features.steps.arithmetic import Clamp, MatrixAxes, OneVsOne, RBFKernel, Scale
from seqfer.features.steps.measures import Measure
from seqfer.features.steps.net import ConvolutionStack, PooledMaps

Step = Linear | Scale | Clamp | RBFKernel | OneVsOne | MatrixAxes | Measure | ConvolutionStack | PooledMaps

_ROWS_AT_ONCE = 256  # some steps are tens of thousands of columns wide


def run(steps: Sequence[Step], rows: np.ndarray) -> np.ndarray:
    """(n, width) to float32 (n, outputs)."""
    results = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows[start : start + _ROWS_AT_ONCE].astype(np.float32)
        for step in steps:
            block = step(block).astype(np.float32, copy=False)
        results.append(block)
    return np.vstack(results)
