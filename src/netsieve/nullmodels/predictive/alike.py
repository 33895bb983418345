"""Laws under which the ends explain nothing: all weights come from one distribution.

That holds for real weights that were shuffled. A law with a rate per node pays for not knowing
those rates, which would drown the difference between a heavy tail and a light one with outliers.
"""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize

from ...core.types import Floats, Index
from .grid import Grid
from .laws import MOST_OUTLIERS, EdgeLaw, best_shape


def _exponential(limits: Floats, counts: Index, outlier: Floats) -> tuple[float, float]:
    """Return the likeliest rate of exponential weights with some outliers, and the score."""
    total = counts.sum()

    def loss(point: Floats) -> float:
        rate, share = np.exp(point)
        lower, upper = np.exp(-rate * limits)
        return -counts @ np.log((1 - share) * (lower - upper) + share * outlier) / total

    shares = np.log([min(0.5 / total, MOST_OUTLIERS), MOST_OUTLIERS])
    best = minimize(loss, [0, -3], bounds=[(-30, 30), shares], tol=1e-7)
    return float(np.exp(best.x[0])), float(-best.fun * total)


class Alike:
    """One distribution for all the weights, in the place of `Beliefs`."""

    def __init__(self, grid: Grid, law: EdgeLaw) -> None:
        self.grid, self.law, self._counts = grid, law, np.bincount(grid.level)
        used = np.flatnonzero(self._counts)
        limits, counts = grid.bounds[[used, used + 1]], self._counts[used]
        if law.outliers:
            self._rate, self._score = _exponential(limits, counts, grid.outlier[used])
        else:
            self._score = best_shape(law, 0.3, np.log(limits + 1e-300), counts=counts)[2]

    def sweep(self) -> float:
        """Return how well the weights are predicted."""
        return self._score

    def tails(self) -> Floats:
        """Return each edge's p-value, and its mean excess.

        Without outliers no weight can stand out from the others, so its p-value is its rank.
        """
        grid, m = self.grid, self.grid.level.size
        if self.law.outliers:
            # The rate is known only as well as m weights show it.
            pvalues, mean = (1 + self._rate * grid.excess / m) ** -m, grid.mean(self._rate)
        else:
            pvalues = self._counts[::-1].cumsum()[::-1][grid.level] / m
            mean = grid.excess.mean() * grid.unit
        return np.array([pvalues, np.full(m, mean)])
