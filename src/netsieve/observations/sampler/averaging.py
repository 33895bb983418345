"""Two chains over graphs: what they learn together while they settle, and what they agree on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from joblib import parallel_config
from scipy.sparse import diags_array

from ...blockmodel.qvalues import NOISE, running_qvalues
from ...blockmodel.sampler.averaging import TOLERANCE, disagreement
from ...blockmodel.scores import Layout
from ...core.cancel import Scope
from ...core.parallel import run_tasks
from ...core.progress import report
from ...core.seeding import Stream, streams
from ...core.types import Floats, Ints, Singles
from ..samples import Samples
from .chain import Chain, most_neighbours
from .factors import Factors, count_factors, directions
from .prior import allow_indirect, null_tails
from .regressions import Regressions, link, no_edges, precision
from .scores import estimates, joint_scores, unexplained

_PILOT, _BURN, _KEPT = 8, 16, 56  # rounds before factors are sought, before averaging, and averaged
_REFITS, _BETWEEN = 5, 2  # fits of the factors, and the rounds after each
_CHANCE = 2.0  # the standard deviation of `unexplained` in noise
_MISSED = 8.0  # a variable's missed edges add at most this much to the indirect pairs, in z squared
_LONGER, _SMALL = 4, 100_000  # chains that disagree run so much longer, up to so many pairs
_EVERY = 7  # p-values are averaged over one in this many of the graphs
_FLOOR = 2 / 3  # of the level; noise then gives an edge clearly less often than the level allows


class Sampled(NamedTuple):
    """The result of both chains: four pair vectors, and the edges of each draw."""

    lvalues: Floats
    qvalues: Floats
    scores: Floats
    estimates: Floats
    graphs: list[Ints]
    disagreement: float
    factors: int


class _Pair:
    """Two chains that run side by side."""

    def __init__(self, samples: Samples, scope: Scope, n_jobs: int | None) -> None:
        self.samples, self.scope, self.n_jobs = samples, scope, n_jobs
        self.layout, self.noise = Layout(*samples.correlation.shape), samples.noise
        self.length, correlation = _PILOT + _BURN + _KEPT, samples.correlation.astype(np.float32)
        # The pilot decides on the model, so it does not depend on the user's seed.
        self.chains = [Chain(samples, correlation, stream) for stream in streams(0, 2)]

    def advance(self, rounds: int, keep: bool = False) -> None:
        """Run both chains for some rounds."""
        noise = self.chains[0].completed(self.noise)

        def run(chain: Chain) -> None:
            for done in range(rounds):
                self.scope.check()
                chain.step(noise, keep, first=done == 0)
                if chain is self.chains[0]:
                    report("Sampling graphs", chain.rounds, self.length)

        with parallel_config("threading"):  # the chains change in place
            list(run_tasks(run, self.chains, self.n_jobs))

    def settle(self, streams: Stream, share: float) -> None:
        """Burn in with the user's random numbers, and this share of indirect pairs."""
        for chain, stream in zip(self.chains, streams, strict=True):
            chain.stream = stream
            allow_indirect(chain.prior, share)
        self.advance(_BURN)

    def correlation(self) -> Singles:
        """Return the correlations, which differ between the chains if cells are missing."""
        first, second = (chain.correlation() for chain in self.chains)
        return first if first is second else (first + second) / 2

    def size(self) -> int:
        """Return how many edges the chains have now, together."""
        return sum(chain.edges().size for chain in self.chains)

    def given(self, edges: Ints, correlation: Singles) -> Regressions:
        """Return the regressions on a graph. A variable without room keeps its first edges."""
        ends = np.array(self.layout.ends(edges), np.int64)
        room = np.clip(np.bincount(ends.ravel()).max(initial=0), 1, most_neighbours(self.samples))
        link(fits := no_edges(correlation, int(room)), *ends)
        return fits

    def agreed(self, correlation: Singles) -> Regressions:
        """Return the regressions on the edges that both chains have now."""
        first, second = (chain.edges() for chain in self.chains)
        return self.given(np.intersect1d(first, second), correlation)

    def lvalues(self) -> tuple[Floats, float]:
        """Return the mean probability of no edge as a pair vector, and the chains' disagreement."""
        first, second = (self.layout.to_pairs(chain.chances()) for chain in self.chains)
        first, second = 1 - first.clip(max=1), 1 - second.clip(max=1)
        return ((first + second) / 2).astype(np.float64), disagreement(first, second)


def _remove_factors(pair: _Pair) -> int:
    """Take any common factors out of the chains' correlations, and return their number.

    The graph has imitated a part of them, so it and they are fitted in turn. They are put back
    unless the graph then needs fewer edges.
    """
    whole, columns = pair.correlation(), [chain.columns for chain in pair.chains]
    found, before = directions(whole, precision(pair.agreed(whole))), pair.size()
    if not (count := count_factors(found, pair.samples.n)):
        return 0

    def run_without(factors: Factors, rounds: int) -> Floats:
        left, spreads = factors.from_correlation(whole)
        for chain, own in zip(pair.chains, columns, strict=True):
            if own is None:
                chain.fits = chain.fits._replace(correlation=left)
            else:
                chain.use(factors.from_columns(own))
        pair.noise = pair.samples.noise.holding(factors.variances.size)
        pair.length += rounds
        pair.advance(rounds)
        return spreads

    # At first nearly all their variance goes, or the imitation would keep itself alive.
    spreads = run_without(found.first(count)._replace(variances=np.full(count, 1e4)), _BETWEEN)
    for _ in range(_REFITS):
        units = diags_array(1 / spreads)
        found = directions(whole, units @ precision(pair.agreed(pair.correlation())) @ units)
        spreads = run_without(found.first(count), _BETWEEN)
    if pair.size() < before:
        return count
    run_without(found.first(0), _PILOT)
    return 0


def _indirect_share(pair: _Pair) -> float:
    """Return the share of the pairs that are taken to be indirect.

    It follows the share of a variable's variance that comes from its missed edges. So it matters
    where the rows are so few that an edge is missed although its correlation is large.
    """
    chain = pair.chains[0]  # with missing cells, one completion has the noise of a whole table
    fits = pair.agreed(chain.fits.correlation)
    rows = np.zeros((3, fits.degrees.size), np.float32)
    missed = unexplained(fits, chain.completed(pair.noise), rows)
    missed = missed - _CHANCE**2 / missed if missed > _CHANCE else 0.0
    return min(missed / _MISSED, 1) / pair.samples.n


def _qvalues(
    pair: _Pair, lvalues: Floats, graphs: list[Ints], correlation: Singles, share: float
) -> Floats:
    """Return q-values from the l-values, and from p-values that are averaged over graphs."""
    listed, qvalues = np.flatnonzero(lvalues <= NOISE), np.ones_like(lvalues)
    ends, judges = np.array(pair.layout.ends(listed), np.int64), graphs[::_EVERY]
    scores = np.empty((len(judges), listed.size))
    for row, graph in zip(scores, judges, strict=True):
        joint_scores(pair.given(graph, correlation), pair.noise, *ends, row)
    # The unlisted pairs count as tests too.
    pvalues = null_tails(scores, share).mean(axis=0) * lvalues.size / max(listed.size, 1)
    qvalues[0, listed] = running_qvalues(lvalues[0, listed], pvalues / _FLOOR, margin=True)
    return qvalues


def sample_graph(samples: Samples, rng: np.random.Generator, n_jobs: int | None) -> Sampled:
    """Return each pair's probability of no edge, and its score given the likely edges."""
    with Scope() as scope:
        pair = _Pair(samples, scope, n_jobs)
        pair.advance(_PILOT)
        factors = _remove_factors(pair)
        share = _indirect_share(pair)
        pair.settle(streams(rng, 2), share)
        pair.advance(_KEPT, keep=True)
        lvalues, gap = pair.lvalues()
        if gap > TOLERANCE and pair.layout.size < _SMALL:
            pair.length += (_LONGER - 1) * _KEPT
            pair.advance((_LONGER - 1) * _KEPT, keep=True)
            lvalues, gap = pair.lvalues()
    graphs, correlation = pair.chains[0].graphs + pair.chains[1].graphs, pair.correlation()
    graphs = graphs[:: len(graphs) // (2 * _KEPT)]
    pair.chains.clear()  # frees their memory
    if len(samples.noise.rows) > 1:
        lvalues[pair.layout.to_pairs(samples.noise.rows) == 0] = 1
    likely = np.flatnonzero(lvalues < 0.5)
    fits = pair.given(likely[np.argsort(lvalues[0, likely])], correlation)
    scores, partials = np.empty((2, *lvalues.shape))
    estimates(fits, pair.noise, scores[0], partials[0])
    qvalues = _qvalues(pair, lvalues, graphs, correlation, share)
    return Sampled(lvalues, qvalues, scores, partials, graphs, gap, factors)
