"""Greedy search for the partition with the most evidence: splits, node moves and merges."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.jit import lean
from ....core.seeding import Stream, streams
from ....core.types import Floats, Ints, Labels, Mask, Singles
from ....core.vector import LANES
from .evidence import Grid, weigh
from .partition import (
    Binned,
    Partition,
    log_prior,
    make_partition,
    move_nodes,
    new_log_table,
    paired,
    put_logs,
    relabel,
    settle,
)

_SAMPLE = 1200  # a split's direction is learnt from at most this many rows and columns


class Ledger(NamedTuple):
    """What the search knows about each ordered pair of slots.

    The two directions of a directed pair are weighed apart, and scaled by `weight` so that
    reciprocated edges do not count double.

    Attributes
    ----------
    counts, logs : ndarray of shape (slots, slots, bins)
        Scores per bin, and the fitted log probability of each bin.
    evidence, best : ndarray of shape (slots, slots)
        Log evidence and best grid point.
    """

    counts: Floats
    logs: Floats
    evidence: Floats
    best: Ints
    weight: float
    fresh: Floats
    cells: Floats


def new_ledger(partition: Partition, bins: int, weight: float = 1.0) -> Ledger:
    """Return an empty ledger for `partition`."""
    slots, _, codes = partition.counts.shape
    return Ledger(
        np.zeros((slots, slots, bins)),
        np.zeros((slots, slots, bins)),
        np.zeros((slots, slots)),
        np.zeros((slots, slots), dtype=np.int64),
        weight,
        np.zeros((2, bins)),
        np.zeros(codes),
    )


@lean
def review(grid: Grid, partition: Partition, ledger: Ledger) -> float:
    """Bring the ledger up to date, and return the partition's log posterior."""
    slots, bins = partition.sizes.size, ledger.counts.shape[2]
    directed, fresh = ledger.cells.size > bins, ledger.fresh
    total = log_prior(partition)
    for k in range(slots):
        for l in range(k, slots):
            if not paired(partition, k, l):
                continue
            for b in range(bins):
                fresh[0, b] = fresh[1, b] = 0.0
            for r in range(ledger.cells.size // bins):
                for b in range(bins):
                    count = ledger.weight * partition.counts[k, l, r * bins + b]
                    fresh[0, b] += count
                    fresh[int(k != l), r] += count * directed
            for way in range(1 + (directed and k != l)):
                i, j = (l, k) if way else (k, l)
                stale = ledger.logs[i, j, 0] == 0
                for b in range(bins):
                    stale |= ledger.counts[i, j, b] != fresh[way, b]
                    ledger.counts[i, j, b] = fresh[way, b]
                if stale:
                    ledger.evidence[i, j], ledger.best[i, j] = weigh(
                        grid, fresh[way], ledger.logs[i, j]
                    )
                total += ledger.evidence[i, j]
    return total


@lean
def _place(data: Binned, partition: Partition, nodes: Ints, labels: Labels) -> None:
    for n in range(nodes.size):
        relabel(data, partition, nodes[n], np.int64(labels[n]))
    settle(data, partition)


@lean
def _refine(
    data: Binned,
    grid: Grid,
    partition: Partition,
    ledger: Ledger,
    table: Singles,
    nodes: Ints,
    allowed: Mask,
    target: float,
    stream: Stream,
    work: Singles,
    best: Labels,
) -> float:
    """Move `nodes` to their best blocks until nothing is gained, or `target` is out of reach.

    Returns the highest log posterior seen, and leaves the labels of `nodes` there in `best`.
    """
    slots, bins = partition.sizes.size, ledger.counts.shape[2]
    top = -1e300
    for _ in range(30):
        score = review(grid, partition, ledger)
        if score <= top:
            break
        hopeless, top = score + 4 * (score - top) + 4 < target, score
        for n in range(nodes.size):
            best[n] = partition.labels[nodes[n]]
        if hopeless:
            break
        for k in range(slots):
            for l in range(k, slots):
                if allowed[k] or allowed[l]:
                    for r in range(ledger.cells.size // bins):
                        back = ledger.logs[l, k, r] if ledger.cells.size > bins else 0.0
                        for b in range(bins):
                            cell = ledger.logs[k, l, b] + back
                            ledger.cells[r * bins + b] = ledger.weight * cell
                    put_logs(table, data.swap, k, l, ledger.cells)
        if not move_nodes(data, partition, table, nodes, allowed, True, stream, work):
            break
    return top


@lean
def _merged_evidence(grid: Grid, partition: Partition, ledger: Ledger, k: int, l: int) -> float:
    """Return the change in log posterior if blocks k and l were one."""
    sizes, counts, bins = partition.sizes, ledger.counts, ledger.counts.shape[2]
    directed, pooled, spare = ledger.cells.size > bins, ledger.fresh[0], ledger.fresh[1]
    gain, size = -log_prior(partition), sizes[l]
    sizes[k], sizes[l] = sizes[k] + size, 0
    gain += log_prior(partition)
    sizes[k], sizes[l] = sizes[k] - size, size
    for m in range(sizes.size):
        if m == l or sizes[m] == 0 or not paired(partition, k, m):
            continue
        for way in range(1 + (directed and m != k)):
            for b in range(bins):
                pooled[b] = 0.0
            for part in range(2 if m != k else 3 + directed):
                i, j = (l if part & 1 else k), m
                if part >= 2:
                    i, j = (k if part & 1 else l), l
                if way or (not directed and i > j):
                    i, j = j, i
                gain -= ledger.evidence[i, j]
                for b in range(bins):
                    pooled[b] += counts[i, j, b]
            gain += weigh(grid, pooled, spare)[0]
    return gain


class Search:
    """A partition that is improved in place.

    Parameters
    ----------
    data : Binned
    grid : Grid
    bounds : ndarray of shape (2, 2)
        The fewest and the most blocks on either side.
    rng : Generator
    """

    def __init__(self, data: Binned, grid: Grid, bounds: Ints, rng: np.random.Generator) -> None:
        self.data, self.grid, self.bounds, self.rng = data, grid, bounds, rng
        self.stream, self.bins, self.weight = streams(rng, 1)[0], len(grid.logs), 1.0
        self.failed: set[bytes] = set()
        self.start(data.sides)
        self.features = self._features()
        if data.swap.size > self.bins:
            self.weight = 1 / (1 + self._reciprocation())
            self.start(data.sides)

    @property
    def labels(self) -> Labels:
        """A copy of the current labels."""
        return self.partition.labels.copy()

    def start(self, labels: NDArray[np.integer]) -> None:
        """Continue from these labels."""
        self.partition = make_partition(self.data, labels, self.bounds, spare=2)
        self.ledger = new_ledger(self.partition, self.bins, self.weight)
        self.table = new_log_table(self.partition)
        self.work = np.zeros((2, len(self.table) * LANES), dtype=np.float32)
        self.score = review(self.grid, self.partition, self.ledger)

    def run(self) -> None:
        """Split, move and merge until nothing is gained."""
        for _ in range(self.bounds.max() + 4):
            before = self.score
            if not self._split_all():
                break
            self.tidy()
            if self.score < before + 0.5 and not self._too_few().any():
                break

    def widen(self, bounds: Ints, most: int) -> bool:
        """Allow `most` blocks per side, within `bounds`; go on if the old limit was binding."""
        limits = np.clip(most, bounds[:, 0], bounds[:, 1])
        binding = ((self._blocks() >= self.bounds[:, 1]) & (limits > self.bounds[:, 1])).any()
        self.bounds[:, 1] = limits
        if binding:
            self.run()
        return bool(binding)

    def tidy(self) -> None:
        """Move nodes and merge blocks until nothing is gained."""
        everyone = np.arange(self.data.sides.size)
        while True:
            self.score, best = self._refine(everyone, self.partition.sizes > 0, -np.inf)
            self._adopt(everyone, best)
            if not self._merge():
                return

    def _blocks(self) -> Ints:
        return np.bincount(self.partition.sides[self.partition.sizes > 0], minlength=2)

    def _too_few(self) -> Mask:
        return self._blocks() < self.bounds[:, 0]

    def _adopt(self, nodes: Ints, labels: Labels) -> None:
        _place(self.data, self.partition, nodes, labels)
        self.score = review(self.grid, self.partition, self.ledger)

    def _refine(self, nodes: Ints, allowed: Mask, target: float) -> tuple[float, Labels]:
        best = np.empty(nodes.size, dtype=np.int32)
        state = self.data, self.grid, self.partition, self.ledger, self.table
        return _refine(*state, nodes, allowed, target, self.stream, self.work, best), best

    def _merge(self) -> bool:
        """Make the best merges that share no block; say whether there was one."""
        partition, ledger, blocks = self.partition, self.ledger, self._blocks()
        used = np.flatnonzero(partition.sizes)
        near = partition.sides[used, None] == partition.sides[used]
        if used.size > 8:  # try only the blocks that connect most alike
            logs = ledger.logs[np.ix_(used, used)]
            if self.data.swap.size == self.bins:
                logs = np.minimum(logs, logs.transpose(1, 0, 2))
            profile = np.exp(logs / 2) * np.sqrt(partition.sizes[used])[:, None]
            profile = profile.reshape(used.size, -1)
            gram = profile @ profile.T
            distance = np.where(near, gram.diagonal() - 2 * gram, np.inf)
            near &= distance <= np.sort(distance, axis=1)[:, 4:5]
        gains = [
            (_merged_evidence(self.grid, partition, ledger, k, l), k, l)
            for k, l in used[np.argwhere(np.triu(near | near.T, 1))].tolist()
        ]
        touched: set[int] = set()
        for gain, k, l in sorted(gains, reverse=True):
            side = partition.sides[k]
            crowded = blocks[side] > self.bounds[side, 1]
            if {k, l} & touched or blocks[side] <= self.bounds[side, 0]:
                continue
            if touched and gain > 0:
                gain = _merged_evidence(self.grid, partition, ledger, k, l)
            if gain > 0 or crowded:
                members = np.flatnonzero(partition.labels == l)
                self._adopt(members, np.full(members.size, k, dtype=np.int32))
                touched |= {k, l}
                blocks[side] -= 1
        return bool(touched)

    def _split_all(self) -> bool:
        """Try to split each block, largest first; say whether any was split."""
        sizes = self.partition.sizes
        firsts = [
            int(np.argmax(self.partition.labels == k)) for k in np.argsort(-sizes) if sizes[k] > 1
        ]
        return sum(self._split(node) for node in firsts) > 0

    def _split(self, node: int) -> bool:
        """Try to split the block of `node`."""
        side = self.data.sides[node]
        members = np.flatnonzero(self.partition.labels == self.partition.labels[node])
        needed = self._too_few()[side]
        key = members.tobytes() + self._blocks()[1 - side].tobytes()
        if self._blocks()[side] >= self.bounds[side, 1] or (key in self.failed and not needed):
            return False
        if not ((self.partition.sizes == 0) & (self.partition.sides == side)).any():
            self.start(self.partition.labels)
        partition = self.partition
        old = partition.labels[node]
        new = np.flatnonzero((partition.sizes == 0) & (partition.sides == side))[0]
        allowed = np.zeros(partition.sizes.size, dtype=np.bool_)
        allowed[[old, new]] = True

        top, best = -np.inf if needed else self.score, partition.labels[members]
        for half in self._proposals(members):
            _place(self.data, partition, members, np.where(half, new, old).astype(np.int32))
            score, labels = self._refine(members, allowed, top)
            if score > top + 1e-3 and (labels != labels[0]).any():
                top, best = score, labels
                if not needed and score > self.score + 20:
                    break
        self._adopt(members, best)
        if (best == best[0]).all():
            self.failed.add(key)
            return False
        return True

    def _features(self) -> Singles:
        """Return two numbers per bin that reveal blocks: its rank, and how rare it is."""
        counts = self.ledger.counts.sum(axis=(0, 1))[:-1] + 1e-9
        rank = (np.cumsum(counts) - counts / 2) / counts.sum()
        # The first grid point has no edges, so this is the local false discovery rate's form.
        ratio = np.exp(self.grid.logs[:-1, 0]) * counts.sum() / counts
        features = np.stack([1 - np.minimum(ratio / ratio[counts.argmax()], 1), rank])
        features[0] += 1e-3 * np.abs(rank - 0.5)
        features -= (features @ counts / counts.sum())[:, None]
        return np.pad(features, [(0, 0), (0, 1)]).astype(np.float32)

    def _reciprocation(self) -> float:
        """Return the correlation between the evidence for an edge in the two directions."""
        joint = self.partition.counts[0, 0].reshape(self.bins, self.bins)
        joint, feature = joint + joint.T, self.features[0]
        spread = joint.sum(axis=0) @ feature**2
        return float(np.clip(feature @ joint @ feature / spread, 0, 1)) if spread > 0 else 0.0

    def _proposals(self, members: Ints) -> Iterator[Mask]:
        """Yield ways to cut a block in two: by leading eigenvectors, and by degree."""
        data, rng = self.data, self.rng
        side, length = data.sides[members[0]], int(np.diff(data.starts)[members[0]])
        origin = data.starts[np.searchsorted(data.sides, side)]
        rows = data.codes[origin : origin + length * (data.sides == side).sum()]
        rows = rows.reshape(-1, length)[members - np.searchsorted(data.sides, side)]
        whole = data.sides[-1] or members.size == length
        views = [rows] if whole else [rows[:, members], rows]
        seen = set()
        for view in views:
            if view.shape[1] > _SAMPLE:
                view = view[:, np.sort(rng.choice(view.shape[1], _SAMPLE, replace=False))]
            if data.swap.size > self.bins:
                view = np.hstack([view % self.bins, view // self.bins])
            for number, feature in enumerate(self.features):
                matrix = feature[view]
                tested = view != self.bins - 1
                matrix -= tested * (matrix.sum(axis=0) / np.maximum(tested.sum(axis=0), 1))
                directions = [_leading(matrix, rng)]
                if number == 0:
                    directions.append(matrix.sum(axis=1))
                for direction in directions:
                    half = _cut(direction)
                    if (key := (half ^ half[0]).tobytes()) not in seen:
                        seen.add(key)
                        yield half


def _leading(matrix: Singles, rng: np.random.Generator) -> Singles:
    """Return the rows' coordinates on the leading singular vector, by power iteration."""
    sample = matrix[:: -(-len(matrix) // _SAMPLE)]
    vector = rng.standard_normal(len(sample), dtype=np.float32)
    if len(sample) <= 128:
        gram = sample @ sample.T
        for _ in range(4):
            gram /= gram.trace() + np.float32(1e-20)
            gram = gram @ gram
        vector = gram @ vector
    else:
        for _ in range(16):
            vector = sample @ (vector @ sample)
            vector /= np.abs(vector).max() + np.float32(1e-20)
    return matrix @ (vector @ sample)


def _cut(values: Singles) -> Mask:
    """Return the cut of `values` into two groups that leaves the least variance within them."""
    order = np.argsort(values)
    sums = np.cumsum(values[order] - values.mean())[:-1]
    sizes = np.arange(1, values.size)
    half = np.zeros(values.size, dtype=np.bool_)
    half[order[: np.argmax(sums * sums / (sizes * sizes[::-1])) + 1]] = True
    return half ^ (2 * half.sum() > values.size)
