"""The two rules that turn evidence into a list of edges.

The posterior rule serves where one model of all the evidence is believed. Weighted
Benjamini-Hochberg serves where scores share their noise, and believes only each score's null.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr
lazy from scipy.optimize import isotonic_regression

from ..core.jit import lean
from ..core.multitest import sorted_bh
from ..core.pieces import chunks
from ..core.types import Floats, Ints

NOISE = 0.9  # a pair that is this surely a non-edge is never selected
EFFECT = 2.8  # weights are made for edges of this z-score, found 4 times in 5 at p = 0.05
FARTHEST = 38.0  # the z-score of the smallest probability that a number holds
# A list at the first level shows that there are edges. Lists up to the second are then mostly real.
_SOME_REAL, _MOSTLY_REAL = 0.1, 0.5

# Log chances and ranking scores are rounded, so that pairs can be counted instead of sorted.
_LOG_CHANCES = np.arange(-40, 0.1, 1 / 8)
_CUTS = np.arange(-40, EFFECT * FARTHEST + 1, 1 / 1024)


def running_qvalues(lvalues: ArrayLike, pvalues: ArrayLike | None = None) -> Floats:
    """Return each pair's q-value: the mean of all l-values that are at most its own.

    Tied l-values share a q-value, and NaN stays NaN. An l-value above 0.9 gets q = 1:
    otherwise strong edges would buy room for pairs that are known to be noise.

    Parameters
    ----------
    lvalues : array_like
        Each pair's probability of no edge.
    pvalues : array_like, optional
        The same pairs' p-values. With a handful of edges, the running mean stops short of
        Benjamini-Hochberg (BH). The list at each level then goes on to the length of BH's.

    Returns
    -------
    ndarray
        The q-values, in the shape of `lvalues`.

    Examples
    --------
    >>> import netsieve as ns
    >>> ns.running_qvalues([0.3, 0.0, 0.3, 0.95, float("nan")])
    array([0.2, 0. , 0.2, 1. , nan])
    """
    lvalues = np.asarray(lvalues, dtype=np.float64)
    qvalues = np.where(np.isnan(lvalues), np.nan, 1.0)
    candidates = lvalues <= NOISE
    values, places, counts = np.unique(lvalues[candidates], return_inverse=True, return_counts=True)
    ranks = np.cumsum(counts)
    means = np.cumsum(values * counts) / ranks
    if pvalues is not None and values.size:
        plain = sorted_bh(np.sort(np.asarray(pvalues)[~np.isnan(lvalues)]))
        means = np.minimum(means, plain[ranks - 1])
    qvalues[candidates] = means[places]
    return qvalues


def likelihood_ratios(z: Any) -> NDArray[Any]:
    """Return how much likelier z-scores are for a rise and for a fall than for no edge."""
    rise = np.exp(EFFECT * np.clip(z, -30, 30))
    return np.exp(-(EFFECT**2) / 2).item() * np.array([rise, 1 / rise])


@lean
def _rank(z: Floats, rise: Floats, fall: Floats, weighed: Ints, ranked: Ints, out: Floats) -> None:
    """Set `out` to each pair's place in `_CUTS`, and count the places and the log chances."""
    least, step = _LOG_CHANCES[0], _LOG_CHANCES[1] - _LOG_CHANCES[0]
    for pair in range(z.size):
        out[pair] = ranked.size
        if not np.isnan(z[pair]):
            up, down = (
                int((rise[pair] - least) / step + 0.5),
                int((fall[pair] - least) / step + 0.5),
            )
            shift = EFFECT * min(max(z[pair], -FARTHEST), FARTHEST)
            place = int(1024 * max(up * step + shift, down * step - shift))
            weighed[up] += 1
            weighed[down] += 1
            ranked[place] += 1
            out[pair] = place


def _local_rates(false: Floats, pairs: Ints) -> Floats:
    """Return the share of false edges among the `pairs` that each lower cut adds to a list.

    `false` is the expected number in the whole list at each cut, from the lowest cut up. Cuts are
    pooled until the share falls as the cut rises (Grenander's estimate).
    """
    shares = -np.diff(false, append=0) / pairs
    return isotonic_regression(shares, weights=pairs, increasing=False).x


def weighted_rule(
    z: NDArray[Any], rise: NDArray[Any], fall: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the q-values of weighted Benjamini-Hochberg, and l-values, in place of the chances.

    `rise` and `fall` are each pair's chances of an effect of either sign, and must not depend on
    its own score `z`. Pairs are ranked by ``max(log rise + EFFECT z, log fall - EFFECT z)``. At
    any cut, the expected number of false edges is the sum over all pairs of the probability that
    a standard normal score would pass it. Over the length of the list, that gives the q-value.

    An l-value follows from the pair's chances and score by Bayes' rule. Weak effects and timid
    chances make that too high, so it is lowered to the share of false edges that the same count
    leaves at the pair's rank. Up to the level of one half, the l-values of a list then add up to no
    more than its count. Noise alone often gives a list at a high level, so without one at 0.1 they
    stay as they are.
    """
    weighed, ranked = np.zeros(_LOG_CHANCES.size, np.int64), np.zeros(_CUTS.size, np.int64)
    for scores, up, down in chunks(z, rise, fall):
        logs = np.log(np.fmax([up, down], np.exp(_LOG_CHANCES[0]).item())).reshape(2, -1)
        risen, fallen = likelihood_ratios(scores)
        down[:] = 1 / (1 + (up * risen + down * fallen) / (1 - up - down))
        _rank(scores.ravel(), *logs, weighed, ranked, up.reshape(-1, copy=False))
    used, taken = weighed > 0, np.flatnonzero(ranked)
    knots = np.arange(_CUTS[taken[0]], _CUTS[taken[-1]] + 0.25, 0.25)
    false = ndtr((_LOG_CHANCES[used] - knots[:, None]) / EFFECT) @ weighed[used]
    false = np.exp(np.interp(_CUTS[taken], knots, np.log(false + 1e-310)))
    listed = ranked[taken][::-1].cumsum()[::-1]
    qvalues, ceilings = np.full((2, _CUTS.size + 1), [[np.nan], [1]], rise.dtype)
    qvalues[taken] = np.minimum.accumulate(false / listed).clip(max=1)
    real = (qvalues[taken] <= _MOSTLY_REAL) & (qvalues[taken[-1]] <= _SOME_REAL)
    ceilings[taken[real]] = _local_rates(false[real], ranked[taken[real]])
    for q, absent in chunks(rise, fall):
        places = q.astype(np.intp)
        q[:], absent[:] = qvalues[places], np.minimum(absent, ceilings[places])
    return rise, fall
