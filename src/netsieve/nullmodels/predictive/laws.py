"""How a weight may follow from the rates b and c of its two ends."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr

from ...core.types import Floats, Index

# What is not known of a rate, as the root of its gap log E c - E log c.
SPREADS = np.linspace(0, 2, 65)
MOST_OUTLIERS = 0.25
_POWERS = 0.15, 4


class EdgeLaw(NamedTuple):
    """A law of weights. Whole weights are these rounded up."""

    name: str
    product: bool  # whether the rate is b c, rather than b + c
    normal: bool  # whether the logarithm of the weight is normal, rather than it exponential
    scatter: float  # the least gap that each edge adds by itself; learnt unless 0
    outliers: bool  # whether a learnt share of the edges may have any weight
    cost: float  # what its score pays for being fitted to the weights that it predicts
    nodes: bool = True  # whether each node has a rate of its own
    power: float = 1.0  # of the weight, that is exponential; learnt unless there are outliers

    def tail(self, scaled: Floats, gap: Floats) -> Floats:
        """Return P(weight >= w), given the logarithm of w times the central rate, and its gap.

        The rate is lognormal about its median, or has a gamma law about its mean.
        """
        gap = np.maximum(gap, 1e-12)
        if self.normal:
            logs: Any = log_ndtr(-scaled / np.sqrt(2 * gap))
        else:
            scaled, gap = self.power * (scaled + (self.power - 1) * gap), self.power**2 * gap
            shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)  # inverts the gap
            logs = -shape * np.log1p(np.exp(np.minimum(scaled, 600)) / shape)
        return np.exp(np.maximum(logs, -250))  # products of these must not underflow


LAWS = (
    EdgeLaw("additive", False, False, 0, True, 2),  # the CReM family and the enhanced models
    EdgeLaw("gravity", True, False, 0, True, 2),
    EdgeLaw("lognormal", True, True, 0.02, True, 4),
    EdgeLaw("power law", True, False, 0.02, False, 0),  # its tail takes the place of outliers
    EdgeLaw("one rate", False, False, 0, True, 2, nodes=False),
    EdgeLaw("one power law", True, False, 1e-4, False, 3, nodes=False),
)


def best_shape(
    law: EdgeLaw,
    scatter: float,
    scaled: Floats,
    gap: Floats | float = 0.0,
    outlier: Floats | float = 0.0,
    counts: Floats | Index | float = 1.0,
) -> tuple[EdgeLaw, float, float]:
    """Return the law and scatter that predict weights best, at any common scale, and their score.

    `scaled` has each weight's two limits, as in `EdgeLaw.tail`. `outlier` adds to its chance.
    """
    total = np.broadcast_to(counts, scaled[0].shape).sum()

    def loss(point: Floats) -> float:
        lower, upper = law._replace(power=point[2]).tail(scaled + point[1], gap + point[0])
        return -np.sum(counts * np.log(lower - upper + outlier + 1e-100)) / total

    bounds = [(law.scatter, SPREADS[-1] ** 2), (-5, 5), (1, 1) if law.outliers else _POWERS]
    best = minimize(loss, [scatter, 0, law.power], bounds=bounds, tol=1e-7)
    return law._replace(power=float(best.x[2])), float(best.x[0]), float(-best.fun * total)
