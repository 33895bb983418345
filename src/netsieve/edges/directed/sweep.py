"""One Gibbs sweep over every target's sources.

Each column in turn is left out, or given a sign and one of the `SIZES`, according to its Bayes
factor given the others. That alone would seldom replace a source by one that is nearly the same,
so one of the target's columns is then exchanged for any other.
"""

from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.jit import lean
from ...core.seeding import Stream, below, uniform
from ...core.types import Floats, Singles
from .regression import Moments, Regression, change, given_others, refit

# The mean and sd of a coefficient at each level, in standard errors. Priors that were centred on 0
# would expect many faint edges wherever there are strong ones, and list noise in their place.
# Up to 9 the levels are close and narrow, since edges of one size would do the same in a wide one.
SIZES = np.array([0, *np.geomspace(3, 9, 6), 25, 300])
SPREADS = np.array([*SIZES[:-2] / 9, 15, 300])
_LOOKS = 0.05  # even the least likely column is weighed in this share of the sweeps
_LARGEST = 400.0  # a logarithm whose exponential can still be multiplied by any odds

type Levels = NDArray[np.int8]


class Prior(NamedTuple):
    """What is believed of an edge before its own evidence is seen.

    Attributes
    ----------
    odds : ndarray of shape (sources,)
        The odds that a source enters at one given lag, if it does at no other.
    further : float
        Those odds if it does.
    shares : ndarray of shape (levels,)
        The share of the edges with each of the `SIZES`, of either sign. The first is not used.
    errors : ndarray of shape (targets,)
        The standard error that is the unit of `SIZES`.
    """

    odds: Floats
    further: float
    shares: Floats
    errors: Floats


class State(NamedTuple):
    """Where a chain is, and what it has seen, for t targets and m columns.

    Attributes
    ----------
    levels : ndarray of shape (t, m)
        Each column's sign times its place in `SIZES`, so 0 if it is left out.
    present : ndarray of shape (t, m)
        The sum over the kept sweeps of the probability that a column is in.
    absent : ndarray of shape (t, sources)
        The same for the probability that a source is out at all lags.
    """

    levels: Levels
    present: Floats
    absent: Floats


@lean
def _law(level: int, error: float) -> tuple[float, float]:
    """Return the mean and the scale of a coefficient's prior."""
    return SIZES[abs(level)] * (error if level > 0 else -error), SPREADS[abs(level)] ** 2


@lean
def _effect(spread: float, total: float, r: float, level: int, error: float) -> tuple[float, float]:
    """Return the share of y'M⁻¹y that a column leaves at a level, and what its freedom costs.

    The Bayes factor is the cost times the share to the power of minus half the degrees of freedom.
    """
    mean, scale = _law(level, error)
    miss, cost = r - mean * sqrt(spread / total), 1 / (1 + scale * spread)
    return 1 - r * r + miss * miss * cost, sqrt(cost)


@lean
def _power(ratio: float, freedom: float) -> float:
    return exp(min(freedom / 2 * log(ratio), _LARGEST))


@lean
def _at_other_lag(levels: Levels, column: int, sources: int) -> bool:
    if levels.size > sources:
        for other in range(column % sources, levels.size, sources):
            if other != column and levels[other]:
                return True
    return False


@lean
def _choose(weights: Floats, left: float) -> int:
    """Return the place at which the running sum of `weights` passes `left`."""
    last = 0
    for k in range(weights.size):
        if weights[k] > 0:
            left, last = left - weights[k], k
            if left < 0:
                break
    return last


@lean
def _draw_level(
    spread: float,
    total: float,
    r: float,
    freedom: float,
    odds: float,
    error: float,
    shares: Floats,
    weights: Floats,
    stream: Stream,
) -> tuple[int, float]:
    """Draw a column's level. Return it, and an unbiased estimate of the probability that it is 0.

    Most columns are plainly out, and a bound on their chance is cheap. So the levels are weighed
    only now and then, and a column's chance of entering is raised to make up for that.
    """
    looks = min(_LOOKS + 3 * odds * exp(min(freedom / 2 * r * r / (1 - r * r), _LARGEST)), 1.0)
    if uniform(stream) > looks:
        return 0, 1.0
    top = SIZES.size - 1
    least = _effect(spread, total, r, top if r > 0 else -top, error)[0]  # keeps powers in range
    out, within = least ** (freedom / 2), 0.0
    for level in range(-top, top + 1):
        left, cost = _effect(spread, total, r, level, error)
        prior = odds * shares[abs(level)] / 2 if level else 0.0
        weights[top + level] = prior * cost * _power(least / left, freedom)
        within += weights[top + level]
    point = uniform(stream) * looks * (out + within)
    level = _choose(weights[: 2 * top + 1], point) - top if point < within else 0
    return level, (out + within * (1 - 1 / looks)) / (out + within)


@lean
def _exchange(
    moments: Moments,
    target: int,
    fit: Regression,
    levels: Levels,
    worth: Singles,
    prior: Prior,
    weights: Floats,
    stream: Stream,
    size: int,
) -> None:
    """Take one of a target's `size` columns out, and draw the one that gets its size of effect."""
    for column in range(levels.size):
        weights[column] = levels[column] != 0
    leaving = _choose(weights, below(stream, size) + 0.5)
    change(moments, target, fit, leaving, 0.0, 0.0)
    sources, error, whole = prior.odds.size, prior.errors[target], 0.0
    # The level keeps its sign relative to the column's correlation.
    level, levels[leaving] = levels[leaving] * (1 if fit.cross[leaving] > 0 else -1), 0
    spread, total, r = given_others(fit, leaving)
    before = _effect(spread, total, abs(r), level, error)[0]
    for column in range(levels.size):
        weights[column] = 0.0
        if not levels[column] and worth[column]:
            spread, total, r = given_others(fit, column)
            left, cost = _effect(spread, total, abs(r), level, error)
            again = _at_other_lag(levels, column, sources)
            odds = prior.further if again else prior.odds[column % sources]
            # Fits can be compared only on the same rows, so all get those of the one that left.
            weights[column] = odds * cost * _power(before / left, worth[leaving])
            whole += weights[column]
    entering = _choose(weights, uniform(stream) * whole)
    levels[entering] = level if fit.cross[entering] > 0 else -level


@lean
def sweep(
    moments: Moments,
    worth: Singles,
    prior: Prior,
    state: State,
    keep: bool,
    fit: Regression,
    weights: Floats,
    stream: Stream,
) -> None:
    """Update every target. With `keep`, add to the sums of `state`.

    `worth` has the degrees of freedom of each target and column, and 0 for a pair that cannot be
    an edge. If a target's are all the same, the sweep leaves its exact posterior unchanged.
    `weights` is room for one number per column, or per level of either sign.
    """
    sources, m = prior.odds.size, fit.scales.size
    for target in range(len(state.levels)):
        levels, rows, error, size = state.levels[target], worth[target], prior.errors[target], 0
        for column in range(m):
            levels[column] *= rows[column] > 0
            fit.means[column], fit.scales[column] = _law(levels[column], error)
            size += levels[column] != 0
        refit(moments, target, fit)
        for column in range(m):
            source, level, out = column % sources, 0, 1.0
            again = _at_other_lag(levels, column, sources)
            size -= levels[column] != 0
            if rows[column] and 2 * size < moments.freedom[target]:
                spread, total, r = given_others(fit, column)
                odds = prior.further if again else prior.odds[source]
                level, out = _draw_level(
                    spread, total, r, rows[column], odds, error, prior.shares, weights, stream
                )
            if level != levels[column]:
                levels[column] = level
                mean, scale = _law(level, error)
                change(moments, target, fit, column, mean, scale)
            size += level != 0
            if keep:
                state.present[target, column] += 1 - out
                state.absent[target, source] += 0.0 if again else out * sources / m
        if size:
            _exchange(moments, target, fit, levels, rows, prior, weights[:m], stream, size)
