"""One chain over graphs, which also redraws the missing cells."""

from __future__ import annotations

import numpy as np

from ...core.seeding import Stream
from ...core.types import Ints, Singles
from ..noise import PairNoise
from ..samples import Samples
from .prior import FEATURES, new_prior
from .regressions import impute, no_edges
from .sweeps import sweep

_SWEEPS = 3  # in a round: between updates of the prior, and between the draws that are kept
_PLAIN = 3  # rounds with a constant prior
_COSTLY = 5e8  # products in the correlations, beyond which cells are redrawn every third round
_MOST = 100  # neighbours; and a third of the rows, so that a regression keeps most of them


def most_neighbours(samples: Samples) -> int:
    """Return how many neighbours a variable may have."""
    return int(np.clip(min(samples.n // 3, samples.tested.size - 1), 1, _MOST))


class Chain:
    """The state of a chain, and its sums over the rounds that were kept.

    Attributes
    ----------
    fits : Regressions
    prior : Prior
    columns : ndarray of shape (p, rows), or None
        If cells are missing, the completed variables. The chain then has its own correlations.
    graphs : list of ndarray
        The edges after each kept round.
    """

    def __init__(self, samples: Samples, correlation: Singles, stream: Stream) -> None:
        p, self.stream, self.rounds = len(correlation), stream, 0
        self.graphs: list[Ints] = []
        self.columns: Singles | None = None
        if samples.gaps is not None:
            self.columns, self._absent = samples.gaps[0].astype(np.float32), ~samples.gaps[1]
            present = samples.gaps[1].astype(np.float32)
            correlation = present @ present.T
            # The completed table has all its rows. The doubt about them is in the redrawing.
            self._gain = present.shape[1] / np.maximum(correlation, 1)
            self._total, self._completions = np.zeros_like(correlation), 0
        self.fits = no_edges(correlation, most_neighbours(samples))
        self.prior = new_prior(p, most_neighbours(samples))
        self._chances = np.zeros((p, p), np.float32)
        self._work = np.zeros(p, np.int64), np.zeros((3, p), np.float32)

    def edges(self) -> Ints:
        """Return the graph's edges as places in a pair vector."""
        degrees = self.fits.degrees
        p, width = degrees.size, degrees.max()
        others, nodes = self.fits.neighbours[:, :width], np.arange(p)[:, None]
        i, a = np.nonzero((np.arange(width) < degrees[:, None]) & (others > nodes))
        return (i * (2 * p - i - 3) // 2 + others[i, a] - 1).astype(np.int64)

    def completed(self, noise: PairNoise) -> PairNoise:
        """Return the noise of this chain's correlations."""
        return noise if self.columns is None else noise._replace(rows=noise.rows * self._gain)

    def step(self, noise: PairNoise, keep: bool, first: bool) -> None:
        """Run one round, which may be the `first` of a stage. `noise` is `completed`."""
        if keep and not self.graphs:
            self._chances[:] = 0
        if self.columns is not None:
            cheap = len(self.columns) * self.columns.size < _COSTLY
            if cheap or first or self.rounds % 3 == 0:
                self._complete(self.columns, keep)
        plan = self.rounds * _SWEEPS, _SWEEPS, 1 if self.rounds < _PLAIN else FEATURES
        sweep(self.fits, noise, self.prior, *plan, *self._work, self.stream, self._chances)
        self.rounds += 1
        if keep:
            self.graphs.append(self.edges())

    def chances(self) -> Singles:
        """Return each pair's mean probability of an edge, as a symmetric matrix."""
        return (self._chances + self._chances.T) / np.float32(len(self.graphs) * _SWEEPS)

    def correlation(self) -> Singles:
        """Return the correlations; with missing cells, their mean over any kept rounds."""
        if self.columns is None or not self._completions:
            return self.fits.correlation
        return self._total / np.float32(self._completions)

    def _complete(self, columns: Singles, keep: bool) -> None:
        """Redraw the missing cells given the graph, and compute the correlations again."""
        fits, rng = self.fits, np.random.default_rng(self.stream)
        count = np.count_nonzero(self._absent) + fits.degrees.sum()
        impute(fits, columns, self._absent, rng.standard_normal(count, np.float32))
        self.use(columns)
        if keep:
            self._total += fits.correlation
            self._completions += 1

    def use(self, columns: Singles) -> None:
        """Standardise these completed variables in place, and go on with them."""
        columns -= columns.mean(axis=1, keepdims=True)
        columns /= np.sqrt(np.einsum("ij,ij->i", columns, columns) / columns.shape[1])[:, None]
        scaled, self.columns = columns / np.float32(columns.shape[1] ** 0.5), columns
        np.matmul(scaled, scaled.T, out=self.fits.correlation)
