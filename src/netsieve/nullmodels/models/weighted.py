"""What the weighted models share."""

from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...core.checks import check_choice, require_memory
from ...core.errors import InputError, Message, TooLargeError, phrase
from ...core.network import GraphLike, Network
from ...core.seeding import RngLike, Stream
from ...core.types import Floats, Index
from ...core.weights import require_positive, require_whole
from ...subgraphs.labels import MOTIF_INDEX, man_codes
from ...subgraphs.links import adjacency_of, margins
from ...subgraphs.weighted import STATISTICS, fluxes_and_intensities
from ..base import Part, side_by_side
from ..laws import WeightLaw, logistic
from ..model import NullModel
from ..sampler import DyadSampler
from ..sequences import check_partners, check_strengths
from ..solve.equations import Equations
from ..solve.farfield import dyad_theta
from ..solve.fused import WeightEquations
from ..solve.solver import Options

MAX_CLASSES = 50_000
_USE_BINARY = phrase("Use a binary model.", "Add --unweighted, or name a binary --model.")
# A pair that the degrees rule out keeps a probability near the binary fit's residual. It must not
# carry weight, so that fit is tight, and anything under _RULED_OUT counts as impossible.
_FIRST_STEP = Options(tol=2e-10)
_RULED_OUT = 1e-8
_CERTAIN = 1e6  # a log-parameter that makes every pair of its node a candidate


class WeightedModel(NullModel):
    """A model of positive weights, whose law may also decide which links exist."""

    weighted = True
    law: ClassVar[WeightLaw]
    likelihood_of = "whole weights"
    binary_model: ClassVar[Any] = None  # the model of the degrees, if they are constrained
    continuous_model: ClassVar[str] = ""  # the alternative, if weights must be whole
    shares: ClassVar[Floats]  # as in the binary model of the same kind

    @classmethod
    def convert(cls, graph: GraphLike) -> Network:
        """Return `graph` as a `Network` of the model's kind, with weights that it allows.

        Parameters
        ----------
        graph : GraphLike
            The network, in any form that `as_network` takes.
        """
        network = super().convert(graph)
        require_positive(network)
        if cls.continuous_model:
            require_whole(network, cls._use_continuous())
        return network

    @classmethod
    def _use_continuous(cls) -> Message:
        name = cls.continuous_model
        return Message("For continuous weights, use ", phrase(name, f"--model {name.lower()}"), ".")

    @classmethod
    def _strengths(cls, network: Network) -> Any:
        sums = margins(network.adjacency, network.adjacency.data)
        return side_by_side(*sums) if network.bipartite else sums[: 1 + network.directed]

    @classmethod
    def _measure(cls, network: Network) -> Any:
        degrees = cls.binary_model._measure(network) if cls.binary_model else []
        return np.vstack([*degrees, *cls._strengths(network)])

    @classmethod
    def _degree_rows(cls) -> list[int]:
        """Return the row of the degree that goes with each strength."""
        return list(range(len(cls.binary_model.constraint_names) if cls.binary_model else 0))

    @classmethod
    def _check(cls, sequences: Floats) -> None:
        rows, names = cls._degree_rows(), cls.sequence_names()
        first = len(set(rows))
        if cls.binary_model:
            cls.binary_model._check(sequences[:first])
        if cls.continuous_model and (sequences[first:] % 1).any():
            raise InputError(
                f"The strengths are not whole numbers, but {cls.__name__} has whole weights. ",
                cls._use_continuous(),
            )
        for k, row in enumerate(rows, start=first):
            check_strengths(sequences[row], sequences[k], names[k], bool(cls.continuous_model))
        super()._check(sequences)
        own = sequences[len(sequences) - len(cls.constraint_names) :]
        for part in cls.parts:
            s, t = part.source[-1], part.target[-1]
            check_partners(own[s], own[t], cls.constraint_names[s])

    @classmethod
    def _first_step(cls, sequences: Floats, *labels: Any) -> Any:
        if cls.binary_model is None:
            return None
        degrees = sequences[: len(cls.binary_model.constraint_names)]
        return cls.binary_model._solved(degrees, *labels, _FIRST_STEP)

    @cached_property
    def _groups(self) -> Index:
        """The class of the binary model that each class lies in."""
        groups = np.zeros(self.counts.size, np.intp)
        groups[self.classes] = self.binary.classes
        return groups

    def _support(self, part: Part, a: Index, b: Index) -> Any:
        """Return how much the pairs of binary classes (a, b) count in a part."""
        return possible(self.binary._link(a, b)) > 0

    def _allowed_eta(self, part: Part, i: Index, j: Index) -> tuple[Floats, Any]:
        """Return `_eta`, with a harmless value for pairs that cannot link, and which can."""
        eta = self._eta(part, i, j)
        allowed = eta[-1] < 0  # only the pair of a node with itself can fail this alone
        if self.binary is not None:
            allowed &= self._support(part, self._groups[i], self._groups[j]) > 0
        return np.where(allowed, eta, -1.0), allowed

    def _targets(self) -> tuple[Floats, Floats]:
        """Return the targets of the equations, and the units of their errors."""
        return self.observed, self.observed

    def _equations(self, part: Part) -> Equations:
        if self.counts.size > MAX_CLASSES:
            raise TooLargeError(
                f"The graph has {self.counts.size:,} nodes with distinct constraints, but weighted "
                f"models take at most {MAX_CLASSES:,}: their time grows with the square. ",
                _USE_BINARY,
            )
        support = None
        if self.binary is not None:
            size = self.binary.counts.size
            require_memory(16.0 * size**2, "The table of link probabilities", _USE_BINARY)
            rows = [self._support(part, a, b) for a, b in self.binary._class_blocks()]
            support = np.concatenate(rows, dtype=np.float64), self._groups
        targets, scale = (values[part.rows] for values in self._targets())
        return WeightEquations(*self._layout(part), targets, scale, support)

    def _with_solution(self, expected: Floats) -> tuple[Floats, float]:
        unit = np.where(self.observed > 0, self.observed, 1.0)
        unit[: len(unit) - len(self._degree_rows() or unit)] = 1.0
        gap = float((np.abs(expected - self.observed) / unit).max(initial=0))
        return expected, gap

    def _link(self, i: Index, j: Index) -> Floats:
        eta, allowed = self._allowed_eta(self.parts[0], i, j)
        return logistic(self.law.link_log_odds(eta)) * allowed

    def _given_link(self, i: Index, j: Index) -> tuple[Any, Any, Any, Any]:
        moments = []
        for part in self.parts:
            eta, allowed = self._allowed_eta(part, i, j)
            moments.append([value * allowed for value in self.law.given_link(eta)])
        return moments[0][0], moments[0][1], moments[-1][0], moments[-1][1]

    @property
    def _size(self) -> float:
        if self.binary is not None:
            return float(self.binary._size)
        if self.law.has_unit:
            return float(self.n_observations)
        return min(float(self.observed[0] @ self.counts), self.n_observations)

    @cached_property
    def _envelope(self) -> Floats:
        """Parameters of a binary model whose links are at least as likely as this one's.

        The odds of a link are x_i x_j / (1 - y_i y_j), and the denominator is at least
        sqrt(1 - y_i^2) sqrt(1 - y_j^2).
        """
        source, target = self.parts[0]
        ends = sorted({(source[0], source[-1]), (target[0], target[-1])})
        log_x, log_y = (self.theta[list(rows)] for rows in zip(*ends, strict=True))
        top = log_y.max(axis=1, keepdims=True, initial=-np.inf)
        if np.isfinite(top).all():
            log_y = log_y - top + top.mean()  # leaves every y_i y_j as it is
        with np.errstate(all="ignore"):
            bound = log_x - np.log(-np.expm1(2 * log_y)) / 2
        bounded = (log_y < 0) & (not self.law.has_unit)
        return np.where(np.isfinite(log_x), np.where(bounded, bound, _CERTAIN), -np.inf)

    @cached_property
    def _sampler(self) -> DyadSampler:
        return DyadSampler(dyad_theta(self._envelope, self.shares), self.classes, self._size)

    def _kept(self, i: Index, j: Index, generator: np.random.Generator) -> Any:
        """Thin the candidate links down to the model's probabilities."""
        bound = logistic(self._envelope[0][i] + self._envelope[-1][j])
        return generator.random(i.size) * bound < self._link(i, j)

    def _part_of(self, candidates: csr_array) -> Any:
        """Return the number of the part that gives each link its weight."""
        return 0

    def _draw(self, stream: Stream) -> csr_array:
        require_memory(150.0 * self._size, "One sample", "Use a smaller graph.")
        offset = 0 if self.columns is None else len(self.nodes)
        candidates = adjacency_of(
            self._sampler.draw(stream), None if self.columns is None else offset
        )
        generator = np.random.default_rng(stream)
        rows, columns, _ = self._network(candidates).edge_arrays()
        i, j = self.classes[rows], self.classes[columns + offset]
        kept, owner = self._kept(i, j, generator), self._part_of(candidates)
        draws, weights = generator.standard_exponential(i.size), np.zeros(i.size)
        for number, part in enumerate(self.parts):
            chosen = np.flatnonzero(kept & (owner == number))
            eta, allowed = self._allowed_eta(part, i[chosen], j[chosen])
            weights[chosen] = self.law.weight_from(eta, draws[chosen]) * allowed
        kept = weights > 0
        matrix = csr_array((weights[kept], (rows[kept], columns[kept])), shape=candidates.shape)
        return matrix + matrix.T if self.kind == "undirected" else matrix

    def motif_weight_zscores(
        self,
        statistic: str = "flux",
        *,
        samples: int = 1000,
        level: float = 0.95,
        rng: RngLike = None,
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        """Score the motifs' "flux" or "intensity" by sampling.

        These are the z-scores of the literature, and no test. `weight_test` gives p-values.

        Parameters
        ----------
        statistic : {"flux", "intensity"}
            The sum of a triad's weights, or their geometric mean.
        samples : int
            The number of random graphs.
        level : float, default 0.95
            The share of the samples that lies between the columns lower and upper.
        rng : int or numpy.random.Generator, optional
            The seed of the random numbers.
        n_jobs : int, optional
            Number of threads. The result does not depend on it.

        Returns
        -------
        DataFrame
            Rows M1 to M13, with the columns of `summarize`.

        References
        ----------
        Di Vece, Pijpers and Garlaschelli 2024, arXiv:2305.12179.
        Onnela et al. 2005, doi:10.1103/PhysRevE.71.065103.

        Examples
        --------
        >>> import netsieve as ns
        >>> null = ns.DCReM.fit([[0, 3, 1, 0], [2, 0, 0, 0], [0, 0, 0, 5], [0, 1, 4, 0]])
        >>> table = null.motif_weight_zscores("flux", samples=20, rng=0)
        >>> float(table["observed"].sum())
        32.0
        """
        self._one_mode("A triad")
        row = STATISTICS.index(check_choice(statistic, "statistic", STATISTICS))
        metric = partial(_motif_weights, row)
        table = self.summarize(metric, samples=samples, level=level, rng=rng, n_jobs=n_jobs)
        table.index = MOTIF_INDEX.copy()
        table.attrs["man"] = man_codes()
        return table


def possible(probability: Floats) -> Floats:
    """Return the probabilities, with 0 for pairs that the degrees rule out."""
    return probability * (probability > _RULED_OUT)


def _motif_weights(row: int, graph: Network) -> Floats:
    return fluxes_and_intensities(graph.adjacency)[row]
