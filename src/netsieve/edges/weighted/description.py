"""The blocks of a weighted fit as labels, and as a model that agrees with its l-values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.pieces import chunks
from ...core.types import Floats, Index
from ..blockmodel.families import Normal, TwoSigned
from ..blockmodel.model import NoisySBM
from ..blockmodel.sampler.partition import by_size
from ..layout import Layout
from ..select import EFFECT
from .blocks import Blocks


def _likeliest(membership: Floats) -> Index:
    """Return each node's likeliest block. A block that is no node's gets its likeliest node."""
    labels = membership.argmax(axis=1)
    for block in np.setdiff1d(np.arange(membership.shape[1]), labels):
        labels[np.where(np.bincount(labels)[labels] > 1, membership[:, block], -1).argmax()] = block
    return labels


def _model(
    labels: Index, layout: Layout, z: NDArray[Any], lvalues: NDArray[Any], signs: str
) -> NoisySBM:
    """Return the model whose edges are the pairs, each as far as its l-value makes it one."""
    rows, columns = (
        labels[: layout.rows],
        labels[-layout.columns :] - labels[-layout.columns :].min(),
    )
    first, second = (np.eye(side.max() + 1, dtype=z.dtype)[side] for side in (rows, columns))
    sums = np.zeros((5, first.shape[1], second.shape[1]))
    for member, scores, absent in chunks(first, z, lvalues):
        edge, size = np.fmax(1 - absent, 0), np.fmin(np.abs(scores), 1e6)
        terms = absent >= 0, edge, edge * size, edge * size**2, edge * (scores > 0)
        sums += [member.T @ (term @ second) for term in terms]
    if not (layout.directed or layout.bipartite):
        sums = (sums + sums.mT) / 2
    tested, edges, *moments = sums
    # One made-up edge of the usual size stands in where a block pair has hardly any.
    mean, square, positive = (
        np.array(moments) + np.reshape([EFFECT, EFFECT**2 + 1, 0.5], (3, 1, 1))
    ) / (edges + 1)
    sigma = np.sqrt(np.maximum(square - mean**2, 0.01))
    return NoisySBM(
        first.mean(axis=0, dtype=float),
        (edges / np.maximum(tested, 1)).clip(max=1),
        TwoSigned(mean, sigma, positive) if signs == "any" else Normal(mean, sigma),
        directed=layout.directed,
        self_loops=layout.loops,
        column_pi=second.mean(axis=0, dtype=float) if layout.bipartite else None,
    )


def described(
    blocks: Blocks, layout: Layout, z: NDArray[Any], lvalues: NDArray[Any], signs: str, pool: bool
) -> dict[str, Any]:
    """Return the fields of a fit that describe its blocks.

    With `pool`, blocks with hardly any likely edge count as one, since they only describe noise.
    """
    membership, sides = blocks.membership, layout.sides()
    if layout.directed:  # a node's block is that as a source together with that as a target
        source, target = (
            part[:, blocks.side == k] for k, part in enumerate(np.split(membership, 2))
        )
        membership = (
            (source[:, :, None] * target[:, None]).reshape(layout.rows, -1) if pool else source
        )
    labels = membership.argmax(axis=1) if pool else _likeliest(membership)
    meant = np.arange(membership.shape[1])
    if pool:
        ends = [
            np.concatenate([np.count_nonzero(part < 0.5, axis=1) for [part] in chunks(matrix)])
            for matrix in [lvalues, lvalues.T][: 1 + (layout.directed or layout.bipartite)]
        ]
        degrees = np.concatenate(ends) if layout.bipartite else np.max(ends, axis=0)
        bare = 2 * np.bincount(labels, degrees, meant.size) <= np.bincount(labels, None, meant.size)
        meant[bare] = meant.size + (blocks.side[bare] if layout.bipartite else 0)
    numbered = by_size(meant[labels], sides)
    places = np.zeros((meant.max() + 1, numbered.max() + 1))
    places[meant[labels], numbered] = 1
    rows = numbered[: layout.rows]
    return {
        "labels": rows,
        "column_labels": numbered[layout.rows :] - rows.max() - 1 if layout.bipartite else None,
        "block_chances": membership @ places[meant],
        "model": _model(numbered, layout, z, lvalues, signs),
    }
