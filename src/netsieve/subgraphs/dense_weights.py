"""Fluxes and intensities of a dense graph, whose triangles are too many to visit one by one."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from scipy.sparse import csr_array

from ..core.jit import instruction, kernel
from ..core.parallel import run_tasks
from ..core.types import Floats
from .bits import bit_count
from .motifs import ABSENT, FLIP, LINKS, MOTIF_OF, SHAPES, SYMMETRY

_BLOCK = 32
_NODES_WORTH_THREADS = 500


def dense_fluxes_and_intensities(weights: csr_array) -> Floats:
    """Return both for each motif, in an array of shape (2, 13)."""
    matrix = weights.toarray()
    linked = (matrix > 0).view(np.uint8)
    states = linked + 2 * np.ascontiguousarray(linked.T)
    masks = states == np.arange(4, dtype=np.uint8)[:, None, None]
    np.fill_diagonal(masks[ABSENT], False)
    words = np.pad(np.packbits(masks, axis=2), [(0, 0), (0, 0), (0, 7)])
    words = np.ascontiguousarray(words[..., : words.shape[2] // 8 * 8]).view(np.int64)
    return np.array([_fluxes(matrix, states, words), _intensities(matrix, masks)])


@kernel
def _fluxes(matrix: Floats, states: Any, words: Any) -> Floats:
    """Add each pair's weight once for each third node. `words` has the nodes by their state."""
    fluxes = np.zeros(14)  # the last is for triads that are not connected
    for i in range(len(matrix)):
        sums = np.zeros((4, 4, 4))
        for j in range(i):
            if states[i, j]:
                weight = matrix[i, j] + matrix[j, i]
                for s in range(4):
                    for t in range(s == ABSENT, 4):
                        thirds = 0
                        for k in range(words.shape[2]):
                            thirds += bit_count(words[s, i, k] & words[t, j, k])
                        sums[states[i, j], t, s] += weight * thirds
        for a, t, s in np.ndindex(4, 4, 4):
            fluxes[MOTIF_OF[a, t, FLIP[s]]] += sums[a, t, s]
    return fluxes[:13]


def _intensities(matrix: Floats, masks: Any) -> Floats:
    """Sum the products of the roots of the weights round each motif's three sides."""
    n = len(matrix)
    places = [np.flatnonzero(mask) for mask in masks[1:]]
    cells = np.concatenate(places)
    logs = np.log(matrix + (matrix == 0))
    logs, ends = (logs + logs.T).take(cells), cells.astype(np.uint32) % np.uint32(n)
    starts = np.r_[0, np.count_nonzero(masks[1:], axis=2).cumsum()]  # by state, then by node
    sizes = [np.inf, *map(len, places)]

    def with_links(links: int) -> Floats:
        """Return the intensities of the motifs with so many links, and 0 for the others."""
        motifs, intensities = np.flatnonzero(links == LINKS), np.zeros(13)
        turns = np.array([_cheapest_turn(shape, sizes) for shape in SHAPES[motifs].tolist()])
        room = np.empty(4 * n * _BLOCK + 8)  # rows that start on a cache line load twice as fast
        sides = room[-room.ctypes.data % 64 // 8 :][: 4 * n * _BLOCK].reshape(4, n, _BLOCK)
        intensities[motifs] = _round_triads(starts, ends, np.exp(logs / links), turns, sides)
        return intensities / SYMMETRY

    n_jobs = None if n > _NODES_WORTH_THREADS else 1
    return np.sum(list(run_tasks(with_links, range(2, 7), n_jobs, local=True)), axis=0)


def _cheapest_turn(shape: list[int], sizes: list[float]) -> list[int]:
    """Return a triad's sides from the best one to start at, and whether they are their mirror."""
    turns = [shape[k:] + shape[:k] for k in range(3)]
    turns = [[a, b, c, int(b == FLIP[a] and c == FLIP[c])] for a, b, c in turns]
    return min(turns, key=lambda turn: sizes[turn[0]] / (1 + turn[3]))


@kernel
def _round_triads(starts: Any, ends: Any, roots: Floats, turns: Any, sides: Floats) -> Floats:
    """For each turn, sum the product of the roots on (i, k), (k, j) and (j, i) over all nodes.

    The first side is walked as a list. The others are dense rows, for a block of j that stays in
    the processor's cache.
    """
    n = (starts.size - 1) // 3
    sums = np.zeros(len(turns))
    for low in range(0, n, _BLOCK):
        high = min(low + _BLOCK, n)
        sides[:] = 0
        for k in range(n):
            sides[ABSENT, k, : high - low] = 1
        for j in range(low, high):
            sides[ABSENT, j, j - low] = 0
            for state in range(1, 4):
                for e in range(starts[(state - 1) * n + j], starts[(state - 1) * n + j + 1]):
                    sides[FLIP[state], ends[e], j - low] = roots[e]
                    sides[ABSENT, ends[e], j - low] = 0
        for t in range(len(turns)):
            first, second, third, mirrored = turns[t, 0], turns[t, 1], turns[t, 2], turns[t, 3]
            onward, back = sides[second], sides[FLIP[third]]
            for i in range(high if mirrored else n):  # the pairs (j, i) then equal the pairs (i, j)
                row = (first - 1) * n + i
                links = slice(starts[row], starts[row + 1])
                total = _through_rows(roots[links], ends[links], onward, back[i])
                sums[t] += total * (1 + (mirrored and i < low))
    return sums


@instruction(lambda weights, chosen, rows, last: weights @ rows[chosen] @ last)
def _through_rows(context: Any, weights: Any, chosen: Any, rows: Any, last: Any) -> Any:
    """Return ``weights @ rows[chosen] @ last``, for contiguous rows of `_BLOCK` numbers.

    The running row is one vector, which stays in registers. Numba's loops would keep it in memory.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, chosen, rows, last = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector, lane = ir.VectorType(ir.DoubleType(), _BLOCK), ir.IntType(32)

        def row(array: Any, number: Any) -> Any:
            start = builder.bitcast(array.data, vector.as_pointer())
            return builder.load(builder.gep(start, [number]), align=8)

        running = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, weights.nitems) as loop:
            weight, k = (builder.load(builder.gep(x.data, [loop.index])) for x in (weights, chosen))
            weight = builder.insert_element(vector(None), weight, lane(0))
            weight = builder.shuffle_vector(weight, weight, ir.VectorType(lane, _BLOCK)(None))
            term = builder.fmul(weight, row(rows, k), flags=["contract"])
            builder.store(builder.fadd(builder.load(running), term, flags=["contract"]), running)
        products = builder.fmul(builder.load(running), row(last, lane(0)))
        terms = [builder.extract_element(products, lane(k)) for k in range(_BLOCK)]
        while len(terms) > 1:
            terms = list(map(builder.fadd, terms[::2], terms[1::2], strict=True))
        return terms[0]

    return types.float64(weights, chosen, rows, last), generate
