"""How a weight may follow from the rates b and c of its two ends."""

from math import exp
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr

from ...core.types import Floats, Index

# What is not known of a rate, as the root of its gap log E c - E log c.
SPREADS = np.linspace(0, 2, 65)
MOST_OUTLIERS = 0.25
_POWERS = 0.15, 6


class EdgeLaw(NamedTuple):
    """A law of weights. Whole weights are these rounded up."""

    name: str
    product: bool  # whether the rate is b c, rather than b + c
    normal: bool  # whether the logarithm of the weight is normal, rather than it exponential
    scatter: float  # the least gap that each edge adds by itself; learnt unless 0
    outliers: bool  # whether a learnt share of the edges may have any weight
    cost: float  # what its score pays for being fitted to the weights that it predicts
    nodes: bool = True  # whether each node has a rate of its own
    power: float = 1.0  # of the weight, that is exponential; learnt for a product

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
    EdgeLaw("additive", False, False, 0, True, 1),  # the CReM family and the enhanced models
    EdgeLaw("gravity", True, False, 0, True, 1),
    EdgeLaw("lognormal", True, True, 0.02, True, 2),
    EdgeLaw("power law", True, False, 0.02, False, 0),  # its tail takes the place of outliers
    EdgeLaw("one rate", True, False, 0, True, 1, nodes=False),
    EdgeLaw("one lognormal", True, True, 1e-4, True, 2, nodes=False),
    EdgeLaw("one power law", True, False, 1e-4, False, 3, nodes=False),
)


class Shape(NamedTuple):
    """A law with its learnt power, the other numbers that were learnt with it, and their score."""

    law: EdgeLaw
    scatter: float
    shift: float
    share: float
    score: float


def best_shape(
    start: Shape, scaled: Floats, gap: Floats | float, outlier: Floats, counts: Floats | Index
) -> Shape:
    """Return the shape that predicts weights best, at any common scale.

    `scaled` has each weight's two limits, as in `EdgeLaw.tail`, and `outlier` its chance as an
    outlier. The share of those is learnt here only for a law without rates for the nodes.
    """
    law, total = start.law, counts.sum()

    def loss(point: Floats) -> float:
        lower, upper = law._replace(power=point[2]).tail(scaled + point[1], gap + point[0] ** 2)
        share = np.exp(point[3])
        return -counts @ np.log((1 - share) * (lower - upper) + share * outlier + 1e-100) / total

    # A heavier tail than the exponential and outliers would stand in for each other.
    powers = (1, 1) if law.normal else (1 if law.outliers else _POWERS[0], _POWERS[1])
    free = law.outliers and not law.nodes
    shares = (min(0.5 / total, MOST_OUTLIERS), MOST_OUTLIERS) if free else (start.share,) * 2
    roots = law.scatter**0.5, SPREADS[-1] * (law.scatter > 0)
    bounds = np.array([roots, (-5, 5), powers, np.log(shares)])
    point = np.array([start.scatter**0.5, start.shift, law.power, np.log(start.share)])
    best = minimize(loss, point.clip(bounds[:, 0], bounds[:, 1]), bounds=bounds, tol=1e-7)
    root, shift, power, share = best.x.tolist()
    return Shape(law._replace(power=power), root**2, shift, exp(share), float(-best.fun * total))
