"""A person's neutral face from all their frames so far, in a fixed amount of memory."""

import numpy as np

from seqfer.measures.declaration import Baseline
from seqfer.reading.baseline import Population
from seqfer.reading.recorder import Record

_POOL_EDGES = np.geomspace(0.01, 1, 600)  # probabilities of being neutral


class RunningBaseline:
    """`NeutralEstimator` weighs a frame by how neutral it looks and how long it lasts.

    Frames that look equally neutral can thus be pooled, and one of them asked for the share of all.
    """

    def __init__(self, population: Population) -> None:
        self._estimator, self._population = population.estimator, population
        self._seconds = np.zeros(pools := len(_POOL_EDGES) + 1)
        self._means = {name: np.zeros((pools, len(each)), np.float32) for name, each in population.values.items()}
        self._examples = self._means[population.judged].copy()

    def add(self, record: Record, times: np.ndarray, seconds: np.ndarray) -> None:
        """`seconds` (n,) is how much time the record's frame at each of the (n,) `times` stands for."""
        rows = self._population.rows(record, times)
        judged = rows[self._population.judged]
        pools = np.searchsorted(_POOL_EDGES, self._estimator.probabilities(judged))
        for row in np.flatnonzero(seconds):
            if not self._seconds[pool := pools[row]]:
                self._examples[pool] = judged[row]
            self._seconds[pool] += seconds[row]
            for name, means in self._means.items():
                means[pool] += (rows[name][row] - means[pool]) * (seconds[row] / self._seconds[pool])

    def baseline(self) -> Baseline:
        used = self._seconds > 0
        shares = self._estimator.shares(self._examples[used], self._seconds[used])
        return self._population.blended(shares, {name: means[used] for name, means in self._means.items()})
