"""A reversible chain on the graphs that share a graph's degrees.

Every move is proposed as often as its reverse, and a refused move counts as a step, so the
uniform distribution is stationary. The moves are:

- swap the targets of two one-way links, or the ends of two mutual pairs;
- reverse a one-way 3-cycle;
- in small graphs, let two one-way links and two mutual pairs change places.
"""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..core.jit import kernel
from ..core.progress import report
from ..core.seeding import Stream, below, next_bits
from ..core.types import Ints, Mask
from ..subgraphs.links import Links, Nodes, adjacency_of, links_of, reciprocated
from ..subgraphs.motifs import FORWARD, MUTUAL
from ..subgraphs.prefetch import prefetch
from .pairset import expect, pair_table, state_of, toggle
from .spacing import acceptance, steps_per_sample

REWIRING = "Rewiring"
_STEPS_PER_CALL = 2_000_000
_BATCH = 32
_MAX_MUTUAL_FOR_EXCHANGE = 500  # that move searches the list of mutual pairs


class Chain:
    """The chain, started at `adjacency`.

    Parameters
    ----------
    adjacency : csr_array
        With sorted indices and no self-loops. Weights are ignored.
    reciprocal : bool
        Keep one-way out-, one-way in- and mutual degrees; otherwise out- and in-degrees.
    bipartite : bool
        Whether `adjacency` is a biadjacency matrix.
    complement : bool
        Whether a dense graph may be rewired through its complement.
    """

    def __init__(
        self,
        adjacency: csr_array,
        reciprocal: bool,
        bipartite: bool = False,
        complement: bool = True,
    ) -> None:
        self.reciprocal = reciprocal
        self.n_rows = adjacency.shape[0] if bipartite else None
        tails, heads, _, self.n_nodes = links_of(adjacency, bipartite)
        self.shape = adjacency.shape
        cells = self.shape[0] * (self.shape[1] - (not bipartite))
        # Swaps need room. The complement of a dense graph has it, and has its own fixed degrees.
        self.complemented = complement and 2 * tails.size > cells
        if self.complemented:
            adjacency = csr_array(self._complement(tails, heads))
            tails, heads, _, _ = links_of(adjacency, bipartite)
        mutual = reciprocated(adjacency) if reciprocal else np.zeros(tails.size, bool)
        # One-way links come first, ordered by their tails, which never move.
        order = np.concatenate([np.flatnonzero(~mutual), np.flatnonzero(mutual & (tails < heads))])
        self.tails, self.heads = tails[order], heads[order]
        self.states = np.where(mutual[order], MUTUAL, FORWARD).astype(np.uint8)
        self.starts = np.zeros(self.n_nodes + 1, np.int64)
        np.cumsum(np.bincount(tails[~mutual], minlength=self.n_nodes), out=self.starts[1:])
        density = 2 * self.starts[-1] / max(cells, 1)
        self.reversal_share = 0.0 if bipartite else min(max(density**2, 1 / 32), 0.8)
        self._table: tuple[Ints, int] | None = None

    def _complement(self, tails: Nodes, heads: Nodes) -> Mask:
        matrix = np.ones(self.shape, bool)
        matrix[tails, heads - (self.n_rows or 0)] = False
        if self.n_rows is None:
            np.fill_diagonal(matrix, False)
        return matrix

    def copy(self) -> Chain:
        """Return an independent chain in the same state. It is small until it runs."""
        other = copy(self)
        other.tails, other.heads, other._table = self.tails.copy(), self.heads.copy(), None
        return other

    def default_steps(self) -> int:
        """Return the steps between samples, which depend on the fixed degrees alone."""
        return steps_per_sample(self.tails.size, self._acceptance())

    def _acceptance(self) -> float:
        split = self.starts[-1]

        def degrees(*ends: Nodes) -> Ints:
            return np.bincount(np.concatenate(ends), minlength=self.n_nodes)

        rate = acceptance(degrees(self.tails[:split]), degrees(self.heads[:split]))
        if self.reciprocal:  # a pair in any state is in the way
            total = degrees(self.tails, self.heads)
            rate = min(rate, acceptance(total, total))
        return rate

    def _pairs(self) -> Links:
        return Links(self.tails, self.heads, self.states, self.n_nodes)

    def overlap(self, other: Chain) -> float:
        """Return the share of this graph's links, or if it is dense its gaps, that `other` has."""
        mine, theirs = (adjacency_of(chain._pairs()) for chain in (self, other))
        return float(mine.multiply(theirs).nnz / max(mine.nnz, 1))

    def typed_links(self) -> Links:
        """Return the current graph, whose links are all of one type."""
        return self.links()

    def links(self) -> Links:
        """Return the current graph. Its arrays may change when the chain advances."""
        pairs = self._pairs()
        if not self.complemented:
            return pairs
        mutual = pairs.states == MUTUAL
        tails = np.concatenate([pairs.tails, pairs.heads[mutual]])
        heads = np.concatenate([pairs.heads, pairs.tails[mutual]])
        tails, heads = np.array(self._complement(tails, heads).nonzero(), np.int32)
        heads += self.n_rows or 0
        return Links(tails, heads, np.full(tails.size, FORWARD, np.uint8), self.n_nodes)

    def advance(self, steps: int, stream: Stream, check: Callable[[], None] | None = None) -> int:
        """Take `steps` steps and return how many moved. `check` may raise to end the run."""
        if self.tails.size < 2:
            return 0
        if self._table is None:
            self._table = pair_table(self._pairs())
        graph = self.tails, self.heads, self.starts, *self._table
        blocking = MUTUAL if self.reciprocal else FORWARD
        moved, proposals = 0, np.empty((_BATCH, 3), np.int64)
        for done in range(0, steps, _STEPS_PER_CALL):
            if check is not None:
                check()
            report(REWIRING, done, steps)
            count = min(steps - done, _STEPS_PER_CALL)
            moved += _walk(
                *graph, blocking, int(self.reversal_share * 2**16), count, stream, proposals
            )
        report(REWIRING, steps, steps)
        return moved


@kernel
def _propose(
    tails: Nodes,
    heads: Nodes,
    split: int,
    table: Any,
    mask: int,
    stream: Stream,
    proposals: Any,
) -> None:
    """Fill in rows (link, link of the same kind, spare bits), and load what they will touch.

    On a large graph a step waits on memory most of the time. A batch of loads waits only once.
    """
    size = tails.size
    for k in range(_BATCH):
        bits = np.int64(next_bits(stream) >> np.uint64(1))
        e = np.int64((bits >> 17) * 2.0**-46 * size)
        mutual = e >= split
        f = split * mutual + below(stream, size - split if mutual else split)
        proposals[k, 0], proposals[k, 1], proposals[k, 2] = e, f, bits
        for link in (e, f):
            prefetch(tails, link)
            prefetch(heads, link)
    for k in range(_BATCH if table.size > 2**16 else 0):
        e, f = proposals[k, 0], proposals[k, 1]
        a, b, c, d = np.int64(tails[e]), np.int64(heads[e]), np.int64(tails[f]), np.int64(heads[f])
        turn = (d - c) * ((e >= split) & (proposals[k, 2] >> 16))
        expect(table, mask, a, b)
        expect(table, mask, c, d)
        expect(table, mask, a, d - turn)
        expect(table, mask, c + turn, b)


@kernel
def _walk(
    tails: Nodes,
    heads: Nodes,
    starts: Any,
    table: Any,
    mask: int,
    blocking: int,
    reversals: int,
    steps: int,
    stream: Stream,
    proposals: Any,
) -> int:
    """Take steps. `reversals` in 2^16 try a 3-cycle; the links in `blocking` refuse a swap."""
    size, split = tails.size, starts[-1]
    exchange = 2 <= size - split <= _MAX_MUTUAL_FOR_EXCHANGE
    moved = 0
    for step in range(steps):
        k = step % _BATCH
        if k == 0:
            _propose(tails, heads, split, table, mask, stream, proposals)
        e, f, bits = proposals[k, 0], proposals[k, 1], proposals[k, 2]
        a, b = np.int64(tails[e]), np.int64(heads[e])
        mutual = e >= split
        if (bits & 0xFFFF < reversals) & (not mutual):
            if starts[b] == starts[b + 1]:
                continue
            f = starts[b] + below(stream, starts[b + 1] - starts[b])
            c = np.int64(heads[f])
            if c == a or state_of(table, mask, c, a) != 1:
                continue
            if state_of(table, mask, a, b) == 1 and state_of(table, mask, b, c) == 1:
                g = starts[c]
                while heads[g] != a:
                    g += 1
                heads[e], heads[f], heads[g] = c, a, b
                for i, j in ((a, b), (b, c), (c, a)):
                    toggle(table, mask, i, j, 3)
                moved += 1
            continue

        c, d = np.int64(tails[f]), np.int64(heads[f])
        state, turn = 1 + 2 * mutual, (d - c) * (mutual & (bits >> 16))  # either end may lead
        c, d = c + turn, d - turn
        if (a == d) | (c == b) | (a == c) | (b == d):
            continue
        first, second = state_of(table, mask, a, d), state_of(table, mask, c, b)
        if (first | second) & blocking:
            if not (exchange and state == 1 and first & second == 3):
                continue
            for g in range(split, size):
                if (tails[g] == a and heads[g] == d) or (tails[g] == d and heads[g] == a):
                    tails[g], heads[g] = a, b
                elif (tails[g] == c and heads[g] == b) or (tails[g] == b and heads[g] == c):
                    tails[g], heads[g] = c, d
            state = 2  # all four pairs gain or lose their backward link
        heads[e], tails[f], heads[f] = d, c, b
        toggle(table, mask, a, b, state)
        toggle(table, mask, c, d, state)
        toggle(table, mask, a, d, state)
        toggle(table, mask, c, b, state)
        moved += 1
    return moved
