"""Whether the common neighbours of two variables bear out what their blocks suggest.

Small, tight groups of variables fall into one block if they correlate by chance, and their members
then vouch for each other. But if i and j truly belong together, j is related to the neighbours of
i even with i held fixed. That partial correlation is independent of their own under the null.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.jit import lean
from ...core.pieces import chunks
from ...core.types import Floats, Index, Singles

_NEIGHBOURS = 16  # of each variable; more would add little but noise
_NODES, _SMALL = 400, 2.0  # so many nodes, and scores up to this size, show the noise
_BORNE_OUT, _STEEPNESS = 2.0, 4.0  # the z-score at which a chance is halved; log odds per unit


@lean
def _sums(
    correlation: Floats, near: Index, first: int, start: int, own: Singles, out: Singles
) -> None:
    """Add to `out` the weighted sums over the neighbours k of i, and their squared weights.

    ``own[a, b]`` is r_ij for i = first + a and j = start + b. The terms are the partial
    correlations of j and k, given i, without their factor in r_ij. Neighbours count by their
    squared partial correlation with i, given j, so that those who only echo r_ij do not.
    """
    zero, one = np.float32(0), np.float32(1)
    for a in range(own.shape[0]):
        sums, squares, r_ij = out[0, a], out[1, a], own[a]
        for k in near[first + a]:
            r_ik, others = np.float32(correlation[first + a, k]), correlation[k][start:]
            if abs(r_ik) < one:  # k is tested, and is not i
                scale = one / np.sqrt(one - r_ik * r_ik)
                for b in range(r_ij.size):
                    usable = abs(np.float32(others[b])) < one  # j is tested, and is not k
                    r_kj = np.float32(others[b]) if usable else zero
                    link = r_ik - r_ij[b] * r_kj
                    weight = np.float32(usable) * link * abs(link) / (one - r_kj * r_kj)
                    sums[b] += weight * (r_kj - r_ij[b] * r_ik) * scale
                    squares[b] += weight * weight


class Neighbours:
    """The most correlated partners of each variable, in `correlation` of about `n` rows."""

    def __init__(self, correlation: NDArray[Any], n: float) -> None:
        self.correlation, self.n = np.ascontiguousarray(correlation), n
        count = min(_NEIGHBOURS + 1, len(correlation))  # the variable itself is one of them
        parts = [
            np.argpartition(-np.abs(part), count - 1)[:, :count].copy()
            for [part] in chunks(correlation)
        ]
        self.near = np.concatenate(parts)

    def scores(self, rows: slice, columns: slice) -> Singles:
        """Return the z-scores of the variables `columns` with the neighbours of `rows`."""
        own = _singles(self.correlation[rows, columns])
        out = np.zeros((2, *own.shape), np.float32)
        _sums(self.correlation, self.near, rows.start, columns.start, own, out)
        return out[0] / np.sqrt(out[1] * (1 - own**2) + 1e-30) * np.float32(self.n**0.5)

    def trust(self, rows: slice, columns: slice) -> Singles:
        """Return the factors, from 0 to 1, on the pairs' chances of a rise and of a fall."""
        z = (self.scores(rows, columns) + self.scores(columns, rows).T).clip(-10, 10) / 2
        return 1 / (1 + np.exp(_STEEPNESS * (_BORNE_OUT - np.array([z, -z]))))


def implied_rows(z: NDArray[Any]) -> float | None:
    """Return the number of rows, if a symmetric matrix holds the z-scores of correlations.

    In n rows, the mean product of three such scores round a triangle is 1 / sqrt(n), at every
    node alike. Other noise has none, or has it at some nodes only. Large scores are left out.
    """
    step = 1 + len(z) // _NODES
    some = z[::step, ::step]
    x = np.where(np.abs(some) <= _SMALL, some, 0).astype(np.float32)
    triangles, paths = (np.vecdot(y @ y, y) for y in (x, x * x))
    excess = triangles - triangles.sum() * paths / (paths.sum() + 1e-9)
    error = np.sqrt(max(6 * paths.sum(), 9 * excess @ excess))  # a triangle has three nodes
    return float(paths.sum() / triangles.sum()) ** 2 if triangles.sum() > 3 * error else None


def _singles(values: NDArray[Any]) -> Singles:
    """Return correlations for the kernel, with 0 where there is none."""
    singles = values.astype(np.float32, order="C")
    singles[np.isnan(singles)] = 0
    return singles
