"""One Markov chain over partitions and parameters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.jit import lean
from ....core.seeding import Stream
from ....core.types import Floats, Ints, Labels, Mask, Singles
from ....core.vector import LANES
from . import laws
from .evidence import Grid
from .laws import N_PARAMETERS, Table, cell_logs
from .partition import (
    Binned,
    Partition,
    make_partition,
    move_nodes,
    new_log_table,
    paired,
    put_logs,
)
from .search import new_ledger, review
from .updates import (
    EDGES,
    EFFECT,
    N_GROUPS,
    STARTS,
    Parameters,
    assign,
    new_parameters,
    update_parameters,
)


class Draws(NamedTuple):
    """Consecutive draws from the posterior.

    Attributes
    ----------
    labels : ndarray of shape (draws, nodes)
    theta : ndarray of shape (draws, slots, slots, N_PARAMETERS)
    loglik : ndarray of shape (draws,)
    """

    labels: Labels
    theta: Singles
    loglik: Floats


@dataclass(frozen=True, eq=False)
class Target:
    """The posterior that chains explore.

    Attributes
    ----------
    data : Binned
    table : Table
    quantiles : ndarray
        The prior.
    grid : Grid
        The prior's grid, for starting values.
    bounds : ndarray of shape (2, 2)
        The fewest and the most blocks on either side.
    """

    data: Binned
    table: Table
    quantiles: Floats
    grid: Grid
    bounds: Ints


@lean
def _refresh(state: Parameters) -> None:
    """Recompute every value from its coordinates."""
    for k in range(len(state.cube)):
        for l in range(len(state.cube)):
            for group in range(N_GROUPS):
                assign(state, k, l, group, state.cube[k, l])


@lean
def _advance(
    data: Binned,
    partition: Partition,
    state: Parameters,
    table: Singles,
    nodes: Ints,
    allowed: Mask,
    steps: int,
    thin: int,
    stream: Stream,
    work: Singles,
    out: Draws,
) -> None:
    slots = partition.sizes.size
    for draw in range(len(out.labels)):
        for _ in range(thin):
            if nodes.size:
                for k in range(slots):
                    for l in range(k, slots):
                        if paired(partition, k, l):
                            forward, backward = state.theta[k, l], state.theta[l, k]
                            cell_logs(state.table, forward, backward, state.laws, state.cells)
                            put_logs(table, data.swap, k, l, state.cells)
                move_nodes(data, partition, table, nodes, allowed, False, stream, work)
            out.loglik[draw] = update_parameters(state, partition, steps, stream)
        for i in range(partition.labels.size):
            out.labels[draw, i] = partition.labels[i]
        for k in range(slots):
            for l in range(slots):
                for c in range(N_PARAMETERS):
                    out.theta[draw, k, l, c] = state.theta[k, l, c]


class Chain:
    """A chain that starts at `labels`, with the parameters that suit them best."""

    def __init__(self, target: Target, labels: NDArray[np.integer], stream: Stream) -> None:
        self.stream = stream
        self.partition = make_partition(target.data, labels, target.bounds, spare=0)
        self.state = state = new_parameters(target.table, target.quantiles, self.partition)
        grid = target.grid._replace(
            weights=target.grid.weights.copy(), mean=target.grid.mean.copy()
        )
        ledger = new_ledger(self.partition, len(grid.logs))
        review(grid, self.partition, ledger)
        state.cube[:] = grid.cube[ledger.best]
        _refresh(state)

        # The common values start at the block pair that knows most about them.
        pairs = ledger.counts[:, :, :-1].sum(axis=2)
        within = np.eye(len(pairs))
        for group, kind, known in [
            (EDGES, 0, pairs * (1 - within)),
            (EDGES, 1, pairs * within),
            (EFFECT, 0, pairs * state.theta[:, :, laws.W]),
        ]:
            if known.any():
                k, l = divmod(int(known.argmax()), len(known))
                part = slice(STARTS[group], STARTS[group + 1])
                state.common[kind, part] = state.cube[k, l, part]
                state.tied[k, l, group] = True

    def scatter(self, target: Target, share: float, rng: np.random.Generator) -> None:
        """Shuffle the labels of a `share` of the nodes among themselves, side by side."""
        data, labels = target.data, self.partition.labels.copy()
        chosen = rng.random(labels.size) < share
        for side in (0, 1):
            nodes = chosen & (data.sides == side)
            labels[nodes] = rng.permutation(labels[nodes])
        self.partition = make_partition(data, labels, target.bounds, spare=0)

    def run(self, target: Target, draws: int, thin: int, steps: int, move: bool = True) -> Draws:
        """Return `draws` states, `thin` sweeps apart.

        Each sweep makes about `steps` updates per group of parameters. Without `move`, the
        partition stays as it is.
        """
        if move:
            self._make_room(target.data)
        partition, state = self.partition, self.state
        _refresh(state)
        slots, nodes = partition.sizes.size, partition.labels.size
        out = Draws(
            np.empty((draws, nodes), dtype=np.int32),
            np.empty((draws, slots, slots, N_PARAMETERS), dtype=np.float32),
            np.empty(draws),
        )
        table = new_log_table(partition)
        work = np.zeros((2, len(table) * LANES), dtype=np.float32)
        moves = np.arange(nodes * move), np.ones(slots, dtype=np.bool_)
        _advance(target.data, partition, state, table, *moves, steps, thin, self.stream, work, out)
        return out

    def _make_room(self, data: Binned) -> None:
        """Keep a few empty slots, so that the number of blocks can grow."""
        old, partition = self.state, self.partition
        used = np.flatnonzero(partition.sizes)
        spare = int(np.clip(partition.bounds[:, 1].sum() - used.size, 1, 2 + used.size // 5))
        self.partition = make_partition(data, partition.labels, partition.bounds, spare)
        self.state = new_parameters(old.table, old.quantiles, self.partition)
        self.state.common[:] = old.common
        self.state.cube[:] = old.common[0]
        self.state.tied[:] = True
        self.state.cube[:, :, laws.W] = old.common[np.eye(len(self.state.cube), dtype=int), laws.W]
        kept = slice(used.size), slice(used.size)
        self.state.cube[kept] = old.cube[np.ix_(used, used)]
        self.state.tied[kept] = old.tied[np.ix_(used, used)]
