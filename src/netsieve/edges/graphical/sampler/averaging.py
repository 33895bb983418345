"""From samples to l-values: two chains are averaged, and each pair is scored given their graph."""

from typing import NamedTuple

import numpy as np

from ....core.parallel import run_tasks
from ....core.seeding import streams
from ....core.types import Floats, Ints, Singles
from ....tables.observations.samples import Samples
from ...chains import Chains
from ...layout import Layout
from .chain import Chain, empty_graph
from .regressions import link
from .scores import estimates

_BURN, _KEPT = 24, 32  # rounds
# Chains whose l-values differ by more than this run on, or another seed would change the list.
_CLOSE = 0.025
_DOUBLINGS, _WIDE = 4, 2000  # their length is doubled so often, but to no more than _WIDE / p times
_PIECE = 5_000_000  # pairs that are scored in one call


class Sampled(NamedTuple):
    """The result of both chains: three pair vectors, and the edges of each draw."""

    lvalues: Floats
    scores: Floats
    estimates: Floats
    graphs: list[Ints]
    disagreement: float


def _score(
    samples: Samples, correlation: Singles, lvalues: Floats, n_jobs: int | None
) -> tuple[Floats, Floats]:
    """Return the pairs' z-scores and partial correlations, given the likely edges."""
    p, likely = len(correlation), np.flatnonzero(lvalues < 0.5)
    # A variable without room for all its edges keeps the surest.
    ends = np.array(Layout(p, p).ends(likely[np.argsort(lvalues[0, likely])]), np.int64)
    fits = empty_graph(samples, correlation, int(np.bincount(ends.ravel()).max(initial=0)))
    link(fits, *ends)
    scores, partials = np.empty((2, *lvalues.shape))
    pieces = 1 + lvalues.size // _PIECE

    def score(first: int) -> None:
        own = fits._replace(work=fits.work.copy())
        estimates(own, samples.noise, first, pieces, scores[0], partials[0])

    label = "Scoring pairs" if pieces > 2 else None
    list(run_tasks(score, range(pieces), n_jobs, label, local=True))
    return scores, partials


def sample_graph(samples: Samples, rng: np.random.Generator, n_jobs: int | None) -> Sampled:
    """Return each pair's probability of no edge, and its score given the likely edges."""
    p = samples.tested.size
    chains = [Chain(samples, stream) for stream in streams(rng, 2)]
    driver = Chains(chains, "Sampling graphs", _BURN + _KEPT, n_jobs)
    driver.advance(_BURN)
    lvalues, gap = driver.average(_KEPT, int(np.clip(np.log2(_WIDE / p), 0, _DOUBLINGS)), _CLOSE)
    graphs = chains[0].graphs + chains[1].graphs
    first, second = (chain.correlation() for chain in chains)
    chains.clear()  # frees their memory
    if len(samples.noise.rows) > 1:
        lvalues[Layout(p, p).to_pairs(samples.noise.rows) == 0] = 1
    scores = _score(samples, first if first is second else (first + second) / 2, lvalues, n_jobs)
    return Sampled(lvalues, *scores, graphs[:: len(graphs) // (2 * _KEPT)], gap)
