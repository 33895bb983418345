"""The general enumerator: connected subgraphs of any size, with any types of nodes and links.

A subgraph grows from its node of highest degree. A node that was passed over is never taken up
again, so each subgraph is reached once, as in Wernicke's ESU. The last node is not visited: the
candidates are kept as a histogram by their links to the others, which the last node but one
changes only at its own neighbours. Subgraphs are tallied by their `Coding` in the order found.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.jit import kernel
from ..core.parallel import run_tasks
from ..core.progress import report
from ..core.types import Ints
from .bits import scatter, signed, unsigned
from .census import census
from .codes import Coding
from .graphlets import undirected_class_counts
from .links import Links
from .motifs import FORWARD
from .ranked import ranked

_COUNT, _PER_NODE, _LIST = range(3)
_FREE = 2**31 - 1  # the place among the candidates of a node that is none
_SECONDS_PER_TASK = 0.2
_SECONDS_PER_STEM, _SECONDS_PER_NEIGHBOUR, _SECONDS_PER_LEAF = 120e-9, 1.5e-9, 2.5e-9


class Tally(NamedTuple):
    """Distinct codes in rising order, and how often each occurs."""

    keys: Ints
    counts: Ints


def tally_of(keys: Ints, counts: Ints) -> Tally:
    """Add up the counts of equal keys."""
    distinct, places = np.unique(keys, return_inverse=True)
    sums = np.zeros(distinct.size, np.int64)
    np.add.at(sums, places, counts)
    return Tally(distinct, sums)


def estimate_seconds(links: Links, size: int, leaves: bool = False) -> float:
    """Estimate the time on one core; with `leaves`, that of visiting every subgraph as well."""
    degrees = ranked(links._replace(states=np.full_like(links.states, FORWARD))).degrees
    # A stem is a subgraph less its last node. It costs the degree of a link's lesser end.
    lesser = np.minimum(degrees[links.tails], degrees[links.heads]).sum() / max(links.tails.size, 1)
    per_stem = _SECONDS_PER_STEM + _SECONDS_PER_NEIGHBOUR * lesser
    seconds = per_stem * _subgraphs(links, degrees, size - 1)
    return seconds + _SECONDS_PER_LEAF * _subgraphs(links, degrees, size) if leaves else seconds


def _subgraphs(links: Links, degrees: Ints, size: int) -> float:
    """Return the number of connected subgraphs; where that is small or hard to get, a guess."""
    stars = float((degrees.astype(np.float64) ** (size - 1)).sum())
    plain = links._replace(states=np.full_like(links.states, FORWARD))
    if size <= 2 or stars < 1e6:
        return stars / 2
    if size == 3:
        return float(census(plain).sum())
    if size == 4:
        return float(sum(undirected_class_counts(plain, 4).tolist()))
    fewer, fewest = (_subgraphs(links, degrees, k) for k in (size - 1, size - 2))
    return fewer * fewer / max(fewest, 1)


class Enumeration:
    """The connected subgraphs of ``coding.size`` nodes, which take about `seconds` to count."""

    def __init__(
        self, links: Links, coding: Coding, types: NDArray[Any] | None = None, seconds: float = 0
    ) -> None:
        self.graph, self.coding = ranked(links, coding.link_bits), coding
        self.types = np.zeros(links.n_nodes, np.uint32)
        self.types[self.graph.rank] = 0 if types is None else types
        self.parts = min(int(seconds / _SECONDS_PER_TASK), self.graph.ends.size) + 1

    def _run(self, part: int, mode: int, table: Ints, targets: Ints, out: Ints, row: int) -> int:
        n, size = self.types.size, self.coding.size
        fields = 2 ** self.coding.field(size - 1)
        nodes = self.types.copy(), np.full(n, _FREE, np.uint32), np.empty(n + 1, np.uint32)
        histogram = *np.zeros((3, fields), np.uint32), np.empty(2 * n + 2, np.uint32)
        work = *nodes, *histogram, np.zeros((4, size), np.int64)
        job = part, self.parts, mode, table, targets, out, row
        return _grow(*self.graph[:4], *self.coding, *job, *work)

    def _count(self, part: int) -> Tally:
        slots, unused = 2 ** min(4 * self.coding.size - 2, 17), np.empty((0, 0), np.int64)
        while True:
            table = np.zeros((slots, 2), np.int64)
            if self._run(part, _COUNT, table, unused, unused, 0) >= 0:
                return Tally(*table[table[:, 0] > 0].T)
            slots *= 8

    def count(self, n_jobs: int | None = 1, label: str | None = None) -> Tally:
        """Count the subgraphs by their codes in the order found."""
        parts = run_tasks(self._count, range(self.parts), n_jobs, label)
        total = tally_of(*next(parts))
        for part in parts:
            total = tally_of(*map(np.concatenate, zip(total, part, strict=True)))
        return total

    def _revisit(self, mode: int, keys: Ints, targets: Ints, out: Ints, label: str) -> None:
        table = np.zeros((2 ** (4 * keys.size + 1).bit_length(), 2), np.int64)
        _index(table, keys)
        row = 0
        for part in range(self.parts):
            row = self._run(part, mode, table, np.ascontiguousarray(targets), out, row)
            report(label, part + 1, self.parts)

    def per_node(self, keys: Ints, columns: Ints, n_columns: int) -> Ints:
        """Count each node of a subgraph whose code is ``keys[k]`` in its column, ``columns[k]``."""
        out = np.zeros((self.types.size, n_columns), np.int64)
        self._revisit(_PER_NODE, keys, columns, out, "Counting at each node")
        return out[self.graph.rank]

    def instances(self, keys: Ints, places: Ints, count: int) -> Ints:
        """List the `count` subgraphs whose code is in `keys`, each node at its place in the row."""
        out = np.empty((count, self.coding.size), np.int64)
        self._revisit(_LIST, keys, places, out, "Listing subgraphs")
        return np.argsort(self.graph.rank)[out]


@kernel(forceinline=True)
def _slot(table: Any, key: int) -> Any:
    """Return the slot of a key in a hash table, or the empty one that it would take."""
    mask = unsigned(table.shape[0] - 1)
    slot = unsigned(scatter(key) >> 38) & mask
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + unsigned(1)) & mask
    return slot


@kernel
def _index(table: Any, keys: Any) -> None:
    """Store each key with its position, counted from 1."""
    for k in range(keys.size):
        slot = _slot(table, keys[k])
        table[slot, 0], table[slot, 1] = keys[k], k + 1


@kernel(forceinline=True)
def _join(
    indptr: Any, ends: Any, states: Any, v: int, root: int, shift: int, end: int, marks: Any
) -> int:
    """Record v's links at its neighbours below the root, and append the new ones as candidates."""
    field, place, candidates = marks
    for f in range(indptr[v], indptr[v + 1]):
        w = ends[f]
        if w >= root:
            break
        field[w] |= np.uint32(states[f]) << np.uint32(shift)
        candidates[unsigned(end)] = w
        fresh = place[w] == _FREE
        place[w] = min(place[w], np.uint32(end))
        end += fresh
    return end


@kernel(forceinline=True)
def _leave(indptr: Any, ends: Any, v: int, root: int, shift: int, end: int, marks: Any) -> None:
    """Undo the `_join` that found the candidates to stop at `end`."""
    field, place, _ = marks
    for f in range(indptr[v], indptr[v + 1]):
        w = ends[f]
        if w >= root:
            break
        field[w] &= (1 << shift) - 1
        place[w] = _FREE if place[w] >= end else place[w]


@kernel
def _grow(
    indptr: Any,
    above: Any,
    ends: Any,
    states: Any,
    size: int,
    link_bits: int,
    node_bits: int,
    part: int,
    parts: int,
    mode: int,
    table: Any,
    targets: Any,
    out: Any,
    row: int,
    field: Any,
    place: Any,
    candidates: Any,
    histogram: Any,
    moved: Any,
    wanted: Any,
    kinds: Any,
    stack: Any,
) -> int:
    """Grow the subgraphs whose first link is one of this part's; -1 if `table` is too small.

    `field` holds each node's field of the code, were it to join. `kinds` lists the fields in use
    in `histogram`. Returns the next `row` of `out`.
    """
    marks, last = (field, place, candidates), size - 2
    nodes, cursor, stop, code = stack[0], stack[1], stack[2], stack[3]
    top = node_bits + 2 * link_bits * last
    room, n_old = table.shape[0] // 2, 0
    for root in range(above.size):
        first = signed(indptr[root])
        if (part - first) % parts >= signed(above[root]) - first:
            continue
        v, depth, entering = root, 0, True
        cursor[0], stop[0], code[1] = 0, 0, field[root]
        while True:
            if entering:  # v becomes the node at this depth
                nodes[depth], shift = v, node_bits + 2 * link_bits * depth
                stop[depth + 1] = _join(indptr, ends, states, v, root, shift, stop[depth], marks)
                cursor[depth + 1] = cursor[depth]
                depth, entering, n_old = depth + 1, False, 0
                for k in range(cursor[depth], stop[depth] if depth == last else 0):
                    kinds[n_old] = kind = field[candidates[unsigned(k)]]
                    n_old += histogram[kind] == 0
                    histogram[kind] += 1
            if cursor[depth] == stop[depth]:
                depth -= 1
                shift = node_bits + 2 * link_bits * depth
                _leave(indptr, ends, nodes[depth], root, shift, stop[depth], marks)
                if depth == 0:
                    break
                continue
            v = signed(candidates[cursor[depth]])
            cursor[depth] += 1
            if depth == last:
                histogram[field[v]] -= 1
            if depth == 1 and (first + cursor[1] - 1) % parts != part:
                continue
            code[depth + 1] = code[depth] << (node_bits + 2 * link_bits * depth) | field[v]
            if depth < last:
                entering = True
                continue

            nodes[last], n_kinds, passed = v, unsigned(n_old), cursor[last]
            for f in range(indptr[v], indptr[v + 1]):
                w = ends[f]
                if w >= root:
                    break
                kind, open_ = field[w] | np.uint32(states[f]) << np.uint32(top), place[w] >= passed
                kinds[n_kinds] = kind
                n_kinds += unsigned((histogram[kind] == 0) & open_)
                histogram[kind] += open_
            stem, any_wanted = code[last + 1] << (top + 2 * link_bits), False
            for k in range(signed(n_kinds) - 1, -1, -1):  # v's neighbours first
                kind = kinds[unsigned(k)]
                count = signed(histogram[kind])
                if k >= n_old:
                    moved[unsigned(kind & ((1 << top) - 1))] += count
                    histogram[kind] = 0
                else:
                    count -= moved[kind]
                    moved[kind] = 0
                if count == 0:
                    continue
                slot = _slot(table, stem + kind)
                if mode == _COUNT:
                    room -= table[slot, 0] == 0
                    if room < 0:
                        return -1
                    table[slot, 0] = stem + kind
                    table[slot, 1] += count
                    continue
                wanted[kind] = found = table[slot, 1]
                any_wanted |= found > 0
                for p in range(size - 1 if mode == _PER_NODE else 0):
                    out[nodes[p], targets[found - 1, p]] += count
            if not any_wanted:
                continue

            end = _join(indptr, ends, states, v, root, top, stop[last], marks)
            for k in range(passed, end):
                w = candidates[unsigned(k)]
                found = signed(wanted[field[w]])
                if mode == _PER_NODE:
                    out[w, unsigned(targets[unsigned(found - 1), last + 1])] += 1
                elif found:
                    for p in range(size):
                        out[row, targets[found - 1, p]] = nodes[p] if p <= last else w
                    row += 1
            _leave(indptr, ends, v, root, top, stop[last], marks)
    return row
