"""A block model of dependent scores, fitted without random numbers.

Each round splits every block along the direction in which its nodes differ most, moves the nodes
by variational Bayes, and merges the blocks that the scores do not tell apart. The result depends
on neither a seed nor the order of the nodes.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr, gammaln

from ...core.jit import lean
from ...core.pieces import in_threads, tiles
from ...core.progress import report
from ...core.types import Floats, Index, Ints, Singles
from ..select import likelihood_ratios
from .states import POINTS, UNTESTED, Rates, log_mean_exp

_ROUNDS, _TURNS, _MOVES = 7, 8, 8  # of splitting; power iterations and node moves in each


class Side(NamedTuple):
    """The binned scores between the nodes `own`, as rows, and the nodes `other`.

    They are counted on `n_jobs` threads.
    """

    bins: NDArray[np.uint8]
    own: slice
    other: slice
    n_jobs: int | None


@dataclass(frozen=True, eq=False)
class Blocks:
    """Uncertain blocks, and the scores between them.

    Attributes
    ----------
    membership : ndarray of shape (nodes, blocks)
        Each node's probability of each block.
    side : ndarray of shape (blocks,)
        The side whose nodes a block takes.
    seen : ndarray of shape (nodes, blocks, bins)
        Each node's scores with each block.
    counts : ndarray of shape (blocks, blocks, bins)
        The scores of each block pair.
    """

    membership: Floats
    side: Index
    seen: Singles
    counts: Floats


@lean
def _tally(bins: NDArray[np.uint8], membership: Singles, seen: Singles) -> None:
    for i in range(bins.shape[0]):
        for k in range(bins.shape[1]):
            cell = bins[i, k]
            for b in range(membership.shape[1]):
                seen[i, cell, b] += membership[k, b]


def tallied(sides: list[Side], membership: Floats, side: Index) -> Blocks:
    """Return the blocks with their scores counted."""
    (nodes, blocks), single = membership.shape, membership.astype(np.float32)
    single[single < 1e-9] = 0  # subnormal numbers are slow
    seen = np.zeros((nodes, UNTESTED + 1, blocks), np.float32)
    for bins, own, other, n_jobs in sides:
        parts = [(bins[rows], single[other], seen[own][rows]) for rows in tiles(len(bins))]
        list(in_threads(lambda part: _tally(*part), parts, n_jobs))
    counts = (single.T @ seen.reshape(nodes, -1)).reshape(blocks, -1, blocks).transpose(0, 2, 1)
    return Blocks(membership, side, seen, counts / (1 + np.eye(blocks))[..., None])


def node_logs(sides: list[Side], blocks: Blocks, logs: Floats) -> Floats:
    """Return each node's log probability of each block, up to a constant.

    `logs`, of shape (blocks, blocks, bins), is the log likelihood of a score.
    """
    table = logs.transpose(2, 1, 0).reshape(-1, len(logs)).astype(np.float32)
    others = blocks.membership.sum(axis=0) - blocks.membership
    found = blocks.seen.reshape(len(others), -1) @ table + np.log(others.clip(min=0) + 0.5)
    for number, side in enumerate(sides):
        found[side.own, blocks.side != number] = -np.inf
    return found - found.max(axis=1, keepdims=True)


def _moved(sides: list[Side], rates: Rates, blocks: Blocks) -> Blocks:
    for _ in range(_MOVES):
        chances = np.exp(node_logs(sides, blocks, rates.posterior(blocks.counts) @ rates.logs))
        step = chances / chances.sum(axis=1, keepdims=True) - blocks.membership
        # A whole step, taken by all nodes at once, can swing back and forth.
        blocks = tallied(sides, blocks.membership + 0.75 * step, blocks.side)
        if np.abs(step).mean(axis=0).sum() < 0.01:
            break
    return blocks


def _split(sides: list[Side], evidence: list[Singles], blocks: Blocks, room: Ints) -> Blocks:
    """Split the blocks whose nodes differ most, up to `room` of them on either side."""
    weights = blocks.membership.astype(np.float32)
    sizes = weights.sum(axis=0) + 1e-9

    def centred(places: Singles) -> Singles:
        places = places - (weights * places).sum(axis=0) / sizes
        return places / np.sqrt((weights * places**2).sum(axis=0) / sizes + 1e-20)

    strengths = blocks.seen[:, :-1].sum(axis=2) @ np.abs(POINTS).astype(np.float32)
    places = np.tile(strengths[:, None], weights.shape[1])
    for _ in range(_TURNS):
        weighted = weights * centred(places)
        for side, matrix in zip(sides, evidence, strict=True):
            places[side.own] = matrix @ (weighted[side.own].T @ matrix).T
    spread, places = (weighted * places).sum(axis=0) / sizes, centred(places)
    upper = places > 0
    for _ in range(_TURNS):  # two means
        means = [
            (w * places).sum(0) / (w.sum(0) + 1e-9) for w in (weights * upper, weights * ~upper)
        ]
        upper = places > sum(means) / 2
    order = np.argsort(-spread)
    order = order[(np.minimum(*((weights * u).sum(axis=0) for u in (upper, ~upper))) > 0.5)[order]]
    chosen = np.concatenate([order[blocks.side[order] == k][: room[k]] for k in range(len(sides))])
    membership = np.hstack([blocks.membership, (blocks.membership * upper)[:, chosen]])
    membership[:, chosen] *= ~upper[:, chosen]
    return tallied(sides, membership, np.append(blocks.side, blocks.side[chosen]))


def _label_score(membership: Floats) -> Floats:
    """Return what each block (last axis) adds to the log prior and the entropy of the labels."""
    return gammaln(membership.sum(axis=0) + 1) + entr(membership).sum(axis=0)


def _score(rates: Rates, blocks: Blocks) -> float:
    """Return the variational bound on the log probability of the scores."""
    evidence = np.triu(log_mean_exp(blocks.counts @ rates.logs.T)).sum()
    nodes, count = np.bincount(blocks.side, blocks.membership.sum(0)), np.bincount(blocks.side)
    prior = np.sum(gammaln(count) - gammaln(nodes + count))
    return float(evidence + _label_score(blocks.membership).sum() + prior)


def _merge_gains(rates: Rates, blocks: Blocks, a: Index, b: Index) -> Floats:
    """Return how much `_score` gains if each block in `a` is merged with that in `b`."""
    logs, membership = (blocks.counts @ rates.logs.T).astype(np.float32), blocks.membership
    evidence, labels = log_mean_exp(logs), _label_score(membership)
    rows = log_mean_exp(logs[a] + logs[b]) - evidence[a] - evidence[b]
    gains = rows.sum(axis=1) - rows[np.arange(a.size), a] - rows[np.arange(a.size), b]
    gains += log_mean_exp(logs[a, a] + logs[a, b] + logs[b, b])
    gains -= evidence[a, a] + evidence[a, b] + evidence[b, b]
    gains = gains + _label_score(membership[:, a] + membership[:, b]) - labels[a] - labels[b]
    nodes, count = np.bincount(blocks.side, membership.sum(axis=0)), np.bincount(blocks.side)
    return gains + np.log((nodes + count - 1) / np.maximum(count - 1, 1))[blocks.side[a]]


def _merged(sides: list[Side], rates: Rates, blocks: Blocks, fewest: Ints) -> Blocks:
    while True:
        a, b = np.nonzero(np.triu(blocks.side[:, None] == blocks.side, 1))
        gains, spare = _merge_gains(rates, blocks, a, b), np.bincount(blocks.side) - fewest
        membership, touched, gone = blocks.membership.copy(), set[Any](), []
        for k in np.argsort(-gains)[: np.count_nonzero(gains > 0)]:
            if spare[blocks.side[a[k]]] > 0 and touched.isdisjoint([a[k], b[k]]):
                membership[:, a[k]] += membership[:, b[k]]
                spare[blocks.side[a[k]]] -= 1
                touched |= {a[k], b[k]}
                gone.append(b[k])
        if not gone:
            return blocks
        blocks = tallied(sides, np.delete(membership, gone, axis=1), np.delete(blocks.side, gone))


def fit_blocks(sides: list[Side], rates: Rates, bounds: Ints) -> Blocks:
    """Return the blocks. `bounds` has the fewest and the most on each side."""
    rise, fall = likelihood_ratios(POINTS) / 10  # the odds of an edge, if one pair in ten has one
    matrix = np.append((rise - fall) / (1 + rise + fall), 0).astype(np.float32)[sides[0].bins]
    evidence, (fewest, most) = [matrix, matrix.T][: len(sides)], bounds.T
    membership = np.zeros((sides[-1].own.stop, len(sides)))
    for number, side in enumerate(sides):
        membership[side.own, number] = 1
    blocks, best = tallied(sides, membership, np.arange(len(sides))), -np.inf
    for done in range(_ROUNDS):
        report("Searching for blocks", done, _ROUNDS)
        count = np.bincount(blocks.side)
        if (count >= fewest).all():
            if (score := _score(rates, blocks)) < best + 1 or (count == most).all():
                break
            best = score
        blocks = _moved(sides, rates, _split(sides, evidence, blocks, most - count))
        blocks = _merged(sides, rates, blocks, fewest)
    report("Searching for blocks", _ROUNDS, _ROUNDS)
    # Blocks that the user asks for, but that no split found, start empty.
    empty = np.repeat(np.arange(len(sides)), (fewest - np.bincount(blocks.side)).clip(min=0))
    if empty.size:
        membership = np.pad(blocks.membership, [(0, 0), (0, empty.size)])
        blocks = tallied(sides, membership, np.append(blocks.side, empty))
    return _moved(sides, rates, blocks)
