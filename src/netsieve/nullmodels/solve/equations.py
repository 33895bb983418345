"""The likelihood equations that all models share: expected constraints equal observed ones.

`theta` has one row per constraint and one column per class of nodes; it is -inf where the
constraint is zero. The pair (i, j) has the parameters ``theta[source, i] + theta[target, j]``.
The negative log-likelihood is convex in `theta`. Sums over pairs run in blocks that fit in cache.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.jit import kernel
from ...core.parallel import run_tasks
from ...core.types import Floats, Index
from ..laws import Law

SUMMING = "Summing over pairs"
_PAIRS_PER_BLOCK = 2**14
_PAIRS_FOR_THREADS = 2e7
_SHARES = 16  # fixed, so that rounding does not depend on the number of cores
_KEPT_BYTES = 3e8  # pair covariances beyond this are recomputed when needed
SUMS = {"reassoc", "contract"}  # lets sums vectorise, and still honours inf and NaN

type Block = tuple[Index, Index]


@dataclass(slots=True)
class Point:
    """The equations, evaluated at `theta`."""

    theta: Floats
    expected: Floats  # per node
    gradient: Floats  # per class
    curvature: Floats  # (rows, rows, classes): the Hessian within one class
    error: float  # the largest gap from a target, in units of `scale`


class Equations:
    """One set of equations.

    Parameters
    ----------
    law : Law
        The law of one pair.
    source : ndarray
        The row of the parameters that each statistic takes from a pair's first node.
    target : ndarray
        The row that it takes from the second. If both name the same rows, pairs are unordered.
    counts : ndarray of shape (classes,)
        The number of nodes in each class.
    targets : ndarray of shape (rows, classes)
        The values that the constraints must have.
    scale : ndarray or float
        The unit in which gaps from the targets are measured.
    support : (table, groups), optional
        The pair (i, j) counts ``table[groups[i], groups[j]]`` times, instead of once.
    """

    def __init__(
        self,
        law: Law,
        source: Index,
        target: Index,
        counts: Floats,
        targets: Floats,
        scale: Floats | float = 1.0,
        support: tuple[Floats, Index] | None = None,
    ) -> None:
        self.law, self.source, self.target = law, source, target
        self.counts, self.targets = counts, targets
        self.free = targets > 0
        self.scale = np.where(self.free, scale, 1.0)
        self.support = support or (np.ones((1, 1)), np.zeros(counts.size, np.intp))
        self.unordered = len(targets) == source.size
        # A class takes part if it can have a link: the excess of a weight needs one.
        linking = slice(1 if law.bounded else None)
        rows = np.flatnonzero(self.free[source[linking]].any(axis=0))
        columns = rows if self.unordered else np.flatnonzero(self.free[target[linking]].any(axis=0))
        self.ends = rows, columns
        self.blocks: list[Block] = []
        start = self.n_pairs = 0
        while start < rows.size and columns.size:
            others = columns[start:] if self.unordered else columns
            stop = start + max(_PAIRS_PER_BLOCK // others.size, 4)
            self.blocks.append((rows[start:stop], others))
            self.n_pairs += rows[start:stop].size * others.size
            start = stop
        self.couplings_fit = 8 * source.size**2 * self.n_pairs <= _KEPT_BYTES
        self._kept: list[Floats] = []  # the rest of the Hessian, by block, at `_kept_at`
        self._kept_at: Floats | None = None

    @property
    def cheap(self) -> bool:
        """Whether a gradient costs far less than the Hessian, which favours L-BFGS."""
        return not self.law.bounded

    def _pairs(self, theta: Floats, block: Block) -> tuple[Floats, Floats, bool]:
        """Return a block's parameters, how often each pair counts, and if the last row is < 0."""
        weight = np.empty((block[0].size, block[1].size))
        eta = np.empty((self.source.size, *weight.shape))
        ends = self.source, self.target, *block
        negative = _fill(theta, *ends, self.counts, self.unordered, *self.support, eta, weight)
        return eta, weight, negative

    def evaluate(self, theta: Floats, couple: bool = False) -> Point | None:
        """Return the `Point` at `theta`, or None outside the law's domain.

        With `couple`, it also keeps what products with the Hessian need, if that fits in memory.
        """
        couple = couple and self.couplings_fit
        if couple:
            self._kept_at, width = None, self.source.size
            self._kept = self._kept or [
                np.empty((width, width, i.size, j.size)) for i, j in self.blocks
            ]
        sums = self._in_shares(partial(self._sums, theta, couple), len(self.blocks))
        if sums is None:
            return None
        if couple:
            self._kept_at = theta
        return self._point(theta, *sums)

    def _in_shares(self, task: Callable[[range], Any], size: int) -> Any:
        """Add up what `task` gives for parts of ``range(size)``; None if any part gives None."""
        if self.n_pairs < _PAIRS_FOR_THREADS:
            return task(range(size))
        shares = [
            range(*ends) for ends in pairwise(size * k // _SHARES for k in range(_SHARES + 1))
        ]
        parts = list(run_tasks(task, shares, local=True))
        return None if None in parts else tuple(map(sum, zip(*parts, strict=True)))

    def _sums(self, theta: Floats, couple: bool, numbers: range) -> Any:
        """Return the totals and the curvature from some blocks; None outside the domain."""
        totals, curvature = np.zeros(theta.shape), np.zeros((len(theta), *theta.shape))
        for number in numbers:
            eta, weight, negative = self._pairs(theta, block := self.blocks[number])
            if self.law.bounded and not negative:
                return None
            mean, covariance = self.law.moments(eta)
            out = self._kept[number] if couple else covariance
            _add(mean, covariance, weight, self.source, self.target, *block, totals, curvature, out)
        return totals, curvature

    def _point(self, theta: Floats, totals: Floats, curvature: Floats) -> Point | None:
        gradient = np.empty(theta.shape)
        error = _compare(totals, self.targets, self.counts, self.scale, gradient)
        return Point(theta, totals, gradient, curvature, error) if error < np.inf else None

    def couplings(self, point: Point) -> Iterator[tuple[Floats, Block]]:
        """Yield the weighted covariances of each block of pairs."""
        if self.couplings_fit:
            if self._kept_at is not point.theta:
                self.evaluate(point.theta, couple=True)
            yield from zip(self._kept, self.blocks, strict=True)
            return
        for block in self.blocks:
            eta, weight, _ = self._pairs(point.theta, block)
            yield self.law.moments(eta)[1] * weight, block

    def bend(self, theta: Floats, move: Floats) -> Floats:
        """Shorten the entries of `move` that would carry a bounded parameter out of its domain.

        Without this, one node near the edge of the domain would hold back all the others.
        """
        rows = [self.source[-1], self.target[-1]]
        lowered = theta[rows] + np.minimum(move[rows], 0)
        partners = np.empty(lowered.shape)
        for side, values in enumerate(lowered[::-1]):
            top = values.argmax()
            partners[side] = values[top]
            if self.counts[top] == 1:
                partners[side, top] = np.delete(values, top).max(initial=-np.inf)
        gaps = -(lowered + partners)
        room = gaps - gaps.min() / 2  # the closest pair splits its gap
        bent = move.copy()
        if gaps.min() > 0:
            bent[rows] = move[rows] / (1 + np.maximum(move[rows], 0) / room)
        return bent

    def hessian_times(self, point: Point, vector: Floats) -> Floats:
        """Multiply the Hessian by a vector shaped like `theta`."""
        product = (point.curvature * vector).sum(axis=1)
        for covariance, block in self.couplings(point):
            _couple(covariance, self.source, self.target, *block, vector, product)
        return product

    def hessian(self, point: Point, places: Index, size: int, ridge: Floats) -> Floats:
        """Return the Hessian plus `ridge`. `places` holds each parameter's index, or -1."""
        matrix = np.zeros((size, size))
        _place_curvature(point.curvature, ridge, places, matrix)
        for covariance, block in self.couplings(point):
            _place_couplings(covariance, self.source, self.target, *block, places, matrix)
        return matrix

    def log_partition(self, theta: Floats) -> float:
        """Sum the law's log normalising constant over all pairs."""
        pairs = (self._pairs(theta, block) for block in self.blocks)
        return float(sum(np.vdot(self.law.log_partition(eta), weight) for eta, weight, _ in pairs))

    def log_likelihood(self, theta: Floats) -> float:
        """Return the log-likelihood of any graph that meets the targets."""
        totals = self.targets * self.counts
        return float(theta[self.free] @ totals[self.free]) - self.log_partition(theta)


@kernel
def _fill(
    theta: Floats,
    source: Any,
    target: Any,
    rows: Any,
    columns: Any,
    counts: Floats,
    unordered: bool,
    table: Floats,
    groups: Any,
    eta: Floats,
    weight: Floats,
) -> bool:
    n = columns.size
    others = np.empty(n)
    group = np.empty(n, np.uint32)
    for b in range(n):
        others[b], group[b] = counts[columns[b]], groups[columns[b]]
    for a in range(rows.size):
        i = rows[a]
        own, factors, out = counts[i], table[groups[i]], weight[a]
        for b in range(n):
            out[b] = own * others[b] * factors[group[b]]
        low, high = 0, n  # find the class among the columns, which are sorted
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if columns[middle] < i else (low, middle)
        if low < n and columns[low] == i:
            out[low] = own * (own - 1) * factors[group[low]] / (1 + unordered)
        for b in range(low * unordered):
            out[b] = 0.0
    outside = 0
    for s in range(source.size):
        for b in range(n):
            others[b] = theta[target[s], columns[b]]
        outside = 0
        for a in range(rows.size):
            own, out, counted = theta[source[s], rows[a]], eta[s, a], weight[a]
            for b in range(n):
                value = own + others[b] if counted[b] > 0 else -1.0  # any value in the domain
                out[b] = value
                outside += value >= 0
    return outside == 0


@kernel(fastmath=SUMS)
def _add(
    mean: Floats,
    covariance: Floats,
    weight: Floats,
    source: Any,
    target: Any,
    rows: Any,
    columns: Any,
    totals: Floats,
    curvature: Floats,
    weighted: Floats,
) -> None:
    """Add the weighted moments to the totals of both ends, and fill in `weighted` covariances."""
    n = columns.size
    sums, line = np.empty(n), np.empty(n)
    for s in range(source.size):
        for t in range(-1, source.size):  # -1 stands for the mean
            values = mean[s] if t < 0 else covariance[s, t]
            by_row = totals[source[s]] if t < 0 else curvature[source[s], source[t]]
            by_column = totals[target[s]] if t < 0 else curvature[target[s], target[t]]
            for b in range(n):
                sums[b] = 0.0
            for a in range(rows.size):
                total = 0.0
                for b in range(n):
                    line[b] = values[a, b] * weight[a, b]
                    total += line[b]
                    sums[b] += line[b]
                by_row[rows[a]] += total
                for b in range(n if t >= 0 else 0):
                    weighted[s, t, a, b] = line[b]
            for b in range(n):
                by_column[columns[b]] += sums[b]


@kernel
def _compare(
    totals: Floats, targets: Floats, counts: Floats, scale: Floats, gradient: Floats
) -> float:
    """Turn class totals into values per node, fill in the gradient, and return the error."""
    error = 0.0
    for row in range(totals.shape[0]):
        for k in range(counts.size):
            totals[row, k] /= counts[k]
            gap = totals[row, k] - targets[row, k]
            gradient[row, k] = gap * counts[k]
            error = max(error, abs(gap) / scale[row, k]) if gap == gap else np.inf
    return error


@kernel(fastmath=SUMS)
def _couple(
    covariance: Floats,
    source: Any,
    target: Any,
    rows: Any,
    columns: Any,
    vector: Floats,
    out: Floats,
) -> None:
    others, sums = np.empty(columns.size), np.empty(columns.size)
    for t in range(source.size):
        for b in range(columns.size):
            others[b], sums[b] = vector[target[t], columns[b]], 0.0
        for s in range(source.size):
            for a in range(rows.size):
                total, own, line = 0.0, vector[source[s], rows[a]], covariance[s, t, a]
                for b in range(columns.size):
                    total += line[b] * others[b]
                    sums[b] += line[b] * own
                out[source[s], rows[a]] += total
        for b in range(columns.size):
            out[target[t], columns[b]] += sums[b]


@kernel
def _place_curvature(curvature: Floats, ridge: Floats, places: Any, matrix: Floats) -> None:
    for s in range(places.shape[0]):
        for t in range(places.shape[0]):
            for k in range(places.shape[1]):
                if places[s, k] >= 0 and places[t, k] >= 0:
                    matrix[places[s, k], places[t, k]] = curvature[s, t, k] + (s == t) * ridge[s, k]


@kernel
def _place_couplings(
    covariance: Floats,
    source: Any,
    target: Any,
    rows: Any,
    columns: Any,
    places: Any,
    matrix: Floats,
) -> None:
    for s in range(source.size):
        for t in range(source.size):
            for a in range(rows.size):
                u = places[source[s], rows[a]]
                for b in range(columns.size * (u >= 0)):
                    v = places[target[t], columns[b]]
                    if v >= 0:
                        matrix[u, v] += covariance[s, t, a, b]
                        matrix[v, u] += covariance[s, t, a, b]
