"""From dependent z-scores to a fit, by weighted Benjamini-Hochberg."""

from bisect import bisect
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.checks import require_memory
from ...core.pieces import chunks
from ...core.types import Floats
from ..blockmodel.options import block_bounds
from ..blockmodel.result import NoisySBMFit
from ..layout import Layout
from ..select import likelihood_ratios, weighted_rule
from .blocks import Side, fit_blocks
from .chances import Trust, left_out_chances
from .description import described
from .echo import Echo
from .guide import Guide
from .states import UNTESTED, Rates, binned

# Unless the user asks for more blocks. Each costs as much time as the first, so huge fits get half.
_MOST_BLOCKS, _HUGE = 16, 50_000_000
_SAMPLE = 1_000_000  # this many pairs show how well the blocks predict


def _sides(z: NDArray[Any], layout: Layout, n_jobs: int | None) -> list[Side]:
    """Return the binned scores. A directed node has one block as a source, and one as a target."""
    bins = np.concatenate([binned(part) for [part] in chunks(z)])
    rows, columns = slice(0, layout.rows), slice(layout.rows, layout.rows + layout.columns)
    if layout.directed or layout.bipartite:
        return [Side(bins, rows, columns, n_jobs), Side(bins.T.copy(), columns, rows, n_jobs)]
    return [Side(bins, rows, rows, n_jobs)]


def _flat_chances(counts: NDArray[Any], pairs: int, signs: str) -> Floats:
    """Return the chances of a rise and a fall if there are no blocks, and no sign is commoner."""
    rates = Rates(pairs, "upper" if signs == "upper" else "even")
    return rates.posterior(counts) @ rates.chances


def block_share(z: NDArray[Any], chances: list[Floats], flat: Floats) -> float:
    """Return the share of the blocks, beside the flat chances, that predicts the scores best."""
    step = 1 + int(np.sqrt(z.size / _SAMPLE))
    some = ~np.isnan(z[::step, ::step])
    scores, *sample = (x[::step, ::step][some].astype(np.float64) for x in (z, *chances))
    excess = likelihood_ratios(scores) - 1
    gain = (1 + (sample * excess).sum(axis=0)) / (1 + flat @ excess) - 1
    # The log likelihood is concave in the share, so its peak is where its slope turns negative.
    middles = np.linspace(0.025, 0.975, 20)
    return bisect(middles, 0, key=lambda share: -np.sum(gain / (1 + share * gain))) / middles.size


def weighted_fit(
    z: NDArray[Any],
    layout: Layout,
    nodes: pd.Index,
    echo: Echo,
    *,
    signs: str = "any",
    guide: Guide | None = None,
    trust: Trust | None = None,
    n_blocks: Any = None,
    n_jobs: int | None = None,
) -> NoisySBMFit:
    """Return the fit to a matrix of z-scores, with NaN where nothing was tested.

    With `signs` "even" the scores are sizes without a sign, and with "upper" only large ones count.
    With a `guide`, the blocks are fitted to its scores, and `echo` is theirs. `trust` gives
    factors on the blocks' chances.
    """
    require_memory(2.0 * z.nbytes, f"Weighing {layout.size:,} pairs", "Analyse fewer nodes.")
    scores = z if guide is None else guide.scores
    sides, rates = _sides(scores, layout, n_jobs), Rates(layout.size, signs)
    bounds = block_bounds(n_blocks, layout)[[0, int(layout.bipartite)][: len(sides)]]
    if n_blocks is None:
        bounds = bounds.clip(max=_MOST_BLOCKS // (1 + (layout.size > _HUGE)))
    blocks = fit_blocks(sides, rates, bounds)
    chances = left_out_chances(scores, sides, rates, blocks, echo, trust, n_jobs)
    counts = blocks.counts[np.triu_indices(len(blocks.counts))].sum(axis=0)
    flat = _flat_chances(counts, layout.size, signs)
    share = block_share(scores, chances, flat)
    for matrix, chance in zip(chances, flat.tolist(), strict=True):
        matrix *= share
        matrix += (1 - share) * chance
    if guide is not None:
        own = np.bincount(binned(layout.to_pairs(z)).ravel(), minlength=UNTESTED + 1)
        chances = guide.updated(chances, _flat_chances(own, layout.size, signs))
    qvalues, lvalues = weighted_rule(z, *chances)
    parts = described(blocks, layout, z, lvalues, signs, pool=n_blocks is None)
    evidence: dict[str, Any] = {"scores": z, "lvalues": lvalues, "qvalues": qvalues}
    return NoisySBMFit(
        nodes=nodes, layout=layout, method="weighted", dependent=True, **evidence, **parts
    )
