"""Each pair's chances of a rise and of a fall, from all the scores but its own and its echo."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.jit import lean
from ...core.pieces import TILE, fill_tiles, in_threads, tiles
from ...core.types import Floats, Singles
from ...core.vector import fast_exp
from .blocks import Blocks, Side, node_logs
from .echo import Echo
from .states import Rates

type Trust = Callable[[slice, slice], Singles]  # factors on a tile's chances

_NEGLIGIBLE = 1e-6  # a probability of a block pair


@lean
def _look_up(table: Singles, bins: NDArray[np.uint8], out: Singles) -> None:
    """Set ``out[i, :, k]`` to ``table[k, bins[i, k]]``."""
    for i in range(bins.shape[0]):
        for k in range(bins.shape[1]):
            cell = bins[i, k]
            for a in range(table.shape[2]):
                out[i, a, k] = table[k, cell, a]


@lean
def _leave_out(
    logs: Singles,
    terms: Singles,
    slopes: Singles,
    bins: NDArray[np.uint8],
    z: Singles,
    own_echo: Singles,
    echoes: Singles,
    out: Singles,
) -> None:
    """Set ``out[i, k]`` to the block probabilities of i, without its score with k and the echo."""
    blocks = logs.shape[1]
    for i in range(bins.shape[0]):
        for k in range(bins.shape[1]):
            cell, top, total = bins[i, k], np.float32(-1e30), np.float32(0)
            for a in range(blocks):
                echo = echoes[i, a, k] - own_echo[i, k] * slopes[k, cell, a]
                out[i, k, a] = logs[i, a] - terms[k, cell, a] - z[i, k] * echo
                top = max(top, out[i, k, a])
            for a in range(blocks):
                out[i, k, a] = fast_exp(out[i, k, a] - top)
                total += out[i, k, a]
            for a in range(blocks):
                out[i, k, a] /= total


@lean
def _average(
    first: Singles, second: Singles, bins: NDArray[np.uint8], rates: Singles, out: Singles
) -> None:
    """Set ``out[:, i, j]`` to the mean of the `rates` over the blocks of both ends."""
    for i in range(bins.shape[0]):
        for j in range(bins.shape[1]):
            cell, rise, fall = bins[i, j], np.float32(0), np.float32(0)
            for a in range(first.shape[2]):
                if first[i, j, a] > _NEGLIGIBLE:
                    for b in range(first.shape[2]):
                        both = first[i, j, a] * (second[j, i, b] + np.float32(1e-12))
                        rise += both * rates[0, cell, a, b]
                        fall += both * rates[1, cell, a, b]
            out[0, i, j], out[1, i, j] = rise, fall


class _End:
    """The nodes of one side, and how their block probabilities depend on each of their scores."""

    def __init__(
        self, number: int, side: Side, z: NDArray[Any], echo: Echo, tables: list[Singles]
    ) -> None:
        self.number, self.bins, self.z, self.echo = number, side.bins, z, echo
        self.logs, (self.terms, self.slopes) = (
            tables[0][side.own],
            (t[side.other] for t in tables[1:]),
        )

    def summed_slopes(self, own: slice) -> Singles:
        """Return the sum of the scores' vectors, each times the slope of a block's likelihood."""
        total: Any = 0
        for other in tiles(self.bins.shape[1]):
            bins = self.bins[own, other].copy()
            slopes = np.empty((len(bins), self.logs.shape[1], bins.shape[1]), np.float32)
            _look_up(self.slopes[other], bins, slopes)
            total += _times(slopes, self.echo.vectors(self.number, own, other))
        return total

    def probabilities(self, own: slice, other: slice, summed: Singles) -> Singles:
        """Return the block probabilities of `own` without each of `other`, on the last axis."""
        bins, vectors = self.bins[own, other].copy(), self.echo.vectors(self.number, own, other)
        z = np.nan_to_num(self.z[own, other].clip(-40, 40)).astype(np.float32, order="C")
        own_echo = np.broadcast_to(np.vecdot(vectors, vectors), z.shape).astype(np.float32, "C")
        out = np.empty((*z.shape, self.logs.shape[1]), np.float32)
        tables = self.logs[own], self.terms[other], self.slopes[other]
        _leave_out(*tables, bins, z, own_echo, _times(summed, vectors.mT), out)
        return out


def _times(stack: Singles, vectors: Singles) -> Singles:
    """Return ``stack @ vectors``, as one product if all nodes have the same vectors."""
    if vectors.ndim == 3:
        return (stack @ vectors).astype(np.float32, copy=False)
    return (stack.reshape(-1, len(vectors)) @ vectors).reshape(*stack.shape[:2], -1)


def left_out_chances(
    z: NDArray[Any],
    sides: list[Side],
    rates: Rates,
    blocks: Blocks,
    echo: Echo,
    trust: Trust | None,
    n_jobs: int | None,
) -> list[Floats]:
    """Return the matrices of each pair's chances of a rise and of a fall."""
    posterior, membership = rates.posterior(blocks.counts), blocks.membership.astype(np.float32)
    logs = posterior @ rates.logs
    tables = [node_logs(sides, blocks, logs).clip(min=-1e20).astype(np.float32)]
    for table in logs, posterior @ rates.slopes:  # by the other node, the bin and the own block
        tables.append(np.tensordot(membership, table.transpose(1, 2, 0).astype(np.float32), 1))
    means = rates.without_one(posterior).transpose(3, 2, 0, 1).astype(np.float32, order="C")
    ends = [_End(k, side, z.T if k else z, echo, tables) for k, side in enumerate(sides)]
    summed = [list(in_threads(end.summed_slopes, tiles(len(end.z)), n_jobs)) for end in ends]

    def compute(rows: slice, columns: slice) -> Singles:
        first = ends[0].probabilities(rows, columns, summed[0][rows.start // TILE])
        second = ends[-1].probabilities(columns, rows, summed[-1][columns.start // TILE])
        out = np.empty((2, *first.shape[:2]), np.float32)
        _average(first, second, sides[0].bins[rows, columns].copy(), means, out)
        return out if trust is None else out * trust(rows, columns)

    chances = [np.empty(z.shape, z.dtype) for _ in range(2)]
    fill_tiles(chances, compute, len(sides) == 1, n_jobs, "Weighing the pairs")
    return chances
