"""Whether scores echo each other's noise, which independent ones do not."""

import numpy as np
from scipy.special import ndtri

from ....core.types import Floats, Labels
from ...layout import Layout

_SMALL = 2.0  # larger scores are often edges, which cluster in independent scores too
_NODES = 400  # more rows and columns than this add time, and no doubt is left
_NORMAL = ndtri(np.linspace(0, 1, 401)[1::2])  # equally likely scores of a non-edge


def echo(z: Floats, layout: Layout, labels: Labels) -> float:
    """Return how far the rows' residuals correlate beyond chance, in standard errors.

    The residuals are the small scores less their block pair's mean. The statistic is the sum of
    their products round all cycles of four nodes.
    """
    rows, columns = (np.arange(0, n, -(-n // _NODES)) for n in (layout.rows, layout.columns))
    x = layout.to_matrix(z.clip(-9, 9).astype(np.float32))[np.ix_(rows, columns)]
    small = np.abs(x) < _SMALL
    member = np.eye(labels.max() + 1, dtype=np.float32)
    left, right = member[labels[rows]], member[labels[columns - layout.columns]]
    kept = np.where(small, x, 0)
    means = left.T @ kept @ right / np.maximum(left.T @ small @ right, 1)
    residuals = kept - small * (left @ means @ right.T)
    products, chance = residuals @ residuals.T, residuals**2 @ residuals.T**2
    np.fill_diagonal(products, 0)
    np.fill_diagonal(chance, 0)
    copies = 4 if layout.directed or layout.bipartite else 8  # of each cycle, in the sum
    return float((products**2 - chance).sum() / (np.sqrt(copies * (chance**2).sum()) + 1e-9))


def _closeness(forward: Floats, backward: Floats) -> Floats:
    """Return how near each other the two directions lie, in the pairs whose sum is small."""
    small = np.abs(forward + backward) < _SMALL * np.sqrt(2)
    return np.asarray(np.exp(-((forward - backward)[small] ** 2) / 2))


def mirror_echo(z: Floats, folded: bool) -> float:
    """Return how much closer a pair's two directions lie than by chance, in standard errors.

    Edges, mutual or not, never bring independent scores closer than they are without any. So this
    is shared noise, which a model of mutual edges would report as such edges. With `folded`, only
    the sizes of the scores count.
    """
    z, normal = (np.abs(x) if folded else x for x in (z.clip(-9, 9), _NORMAL))
    seen, chance = _closeness(*z), _closeness(normal[:, None], normal)
    return float((seen - chance.mean()).sum() / (chance.std() * np.sqrt(max(seen.size, 1))))
