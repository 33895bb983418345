"""Models that draw links from a binary model, and then a continuous weight for each."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...core.network import Network
from ...core.types import Floats, Index
from ...subgraphs.labels import MOTIF_INDEX
from ...subgraphs.links import reciprocated
from ...subgraphs.measures import STRENGTH_NAMES, reciprocal_strengths
from ...subgraphs.moments import expected_fluxes
from ..base import Part
from ..laws import Exponential
from ..sampler import DyadSampler
from .bicm import BiCM
from .dbcm import DBCM
from .rbcm import RBCM
from .ubcm import UBCM
from .weighted import WeightedModel, possible


class TwoStepModel(WeightedModel):
    """A link's weight is exponential, with a rate that is the sum of its ends' parameters.

    The log-likelihood and the criteria cover the weights only; `binary` has those of the links.
    """

    law = Exponential()
    likelihood_of = "continuous weights, given the links"

    @classmethod
    def sequence_names(cls) -> tuple[str, ...]:
        """Return the names of the sequences that `from_sequences` takes."""
        return cls.binary_model.constraint_names + cls.constraint_names

    def _start(self) -> Floats:
        return -self.binary.observed[self._degree_rows()][:, self._groups] / self.observed / 2

    def _with_solution(self, expected: Floats) -> tuple[Floats, float]:
        fitted, residual = super()._with_solution(expected)
        return fitted, max(residual, self.binary.residual)

    def constraints(self) -> pd.DataFrame:
        """Return a long table with columns constraint, node, observed and expected."""
        return pd.concat([self.binary.constraints(), super().constraints()], ignore_index=True)

    def _support(self, part: Part, a: Index, b: Index) -> Floats:
        return possible(self.binary._link(a, b))

    def _link(self, i: Index, j: Index) -> Floats:
        return self.binary._link(self._groups[i], self._groups[j])

    def _states(self, i: Index, j: Index) -> Floats:
        return self.binary._states(self._groups[i], self._groups[j])

    def _state_degrees(self) -> Floats:
        return self.binary._state_degrees()[:, self._groups]

    def _triad_moments(
        self, table: NDArray[Any], spread: str | None
    ) -> tuple[Floats, Floats, float]:
        return self.binary._triad_moments(table, spread)

    @property
    def _sampler(self) -> DyadSampler:
        return self.binary._sampler

    def _kept(self, i: Index, j: Index, generator: np.random.Generator) -> Any:
        return np.ones(i.size, bool)

    def expected_fluxes(self) -> pd.Series:
        """Return the exact mean flux of each of the 13 motifs, as in `netsieve.motif_weights`.

        Returns
        -------
        Series
            Indexed M1 to M13.

        References
        ----------
        Di Vece, Pijpers and Garlaschelli 2024, arXiv:2305.12179.

        Examples
        --------
        >>> import netsieve as ns
        >>> null = ns.CReM.fit([[0, 3, 0, 2], [3, 0, 4, 0], [0, 4, 0, 2], [2, 0, 2, 0]])
        >>> round(float(null.expected_fluxes()["M13"]), 2)
        19.56
        """
        self._one_mode("A triad")
        size, groups = self.binary.counts.size, self._groups
        members = csr_array(
            (np.ones(groups.size), (groups, np.arange(groups.size))), (size, groups.size)
        )
        totals = np.zeros((2, size, size))
        for i, j in self._class_blocks():
            pairs = self.counts[i] * (self.counts[j] - (i == j))
            for total, weight in zip(totals, self._weight_by_state(i, j), strict=True):
                np.add.at(total, groups[i[:, 0]], (members @ (weight * pairs).T).T)
        fluxes = expected_fluxes(self.binary._states, self.binary.counts, totals)
        return pd.Series(fluxes, MOTIF_INDEX.copy(), name="flux")


class CReM(TwoStepModel):
    """Undirected graphs with UBCM links and given strengths, on average.

    References
    ----------
    Parisi, Squartini and Garlaschelli 2020, doi:10.1088/1367-2630/ab74a7.

    Examples
    --------
    >>> import netsieve as ns
    >>> null = ns.CReM.fit([[0, 3, 0, 2], [3, 0, 4, 0], [0, 4, 0, 2], [2, 0, 2, 0]])
    >>> null.expected_weights().sum(axis=1).round(5).tolist()
    [5.0, 7.0, 6.0, 4.0]
    """

    kind = "undirected"
    parts = (Part(source=(0,), target=(0,)),)
    binary_model = UBCM
    constraint_names = ("strength",)
    parameter_names = ("beta",)


class DCReM(TwoStepModel):
    """Directed graphs with DBCM links and given out- and in-strengths, on average.

    References
    ----------
    Parisi, Squartini and Garlaschelli 2020, doi:10.1088/1367-2630/ab74a7.

    Examples
    --------
    >>> import netsieve as ns
    >>> null = ns.DCReM.fit([[0, 3, 1, 0], [2, 0, 0, 0], [0, 0, 0, 5], [0, 1, 4, 0]])
    >>> null.expected_weights().sum(axis=1).round(5).tolist()
    [4.0, 2.0, 5.0, 5.0]
    """

    kind = "directed"
    parts = (Part(source=(0,), target=(1,)),)
    binary_model = DBCM
    constraint_names = ("out_strength", "in_strength")
    parameter_names = ("beta_out", "beta_in")


class BiCReM(TwoStepModel):
    """Bipartite graphs with BiCM links and given strengths, on average.

    References
    ----------
    Parisi, Squartini and Garlaschelli 2020, doi:10.1088/1367-2630/ab74a7.

    Examples
    --------
    >>> import netsieve as ns
    >>> null = ns.BiCReM.fit([[3, 2, 0], [0, 2, 4], [2, 0, 5]])
    >>> null.expected_weights().sum(axis=1).round(5).tolist()
    [5.0, 6.0, 7.0]
    """

    kind = "bipartite"
    parts = DCReM.parts
    binary_model = BiCM
    constraint_names = ("row_strength", "column_strength")
    parameter_names = ("beta_row", "beta_column")


class CRWCM(TwoStepModel):
    """Directed graphs with RBCM links and the four reciprocal strengths given, on average.

    One-way and mutual links have their own parameters. A mutual pair's weights are independent.

    References
    ----------
    Di Vece, Pijpers and Garlaschelli 2024, arXiv:2305.12179.

    Examples
    --------
    >>> import netsieve as ns
    >>> null = ns.CRWCM.fit([[0, 3, 1, 0], [2, 0, 0, 0], [0, 0, 0, 5], [0, 1, 4, 0]])
    >>> null.expected_weights().sum(axis=1).round(5).tolist()
    [4.0, 2.0, 5.0, 5.0]
    """

    kind = "directed"
    parts = (Part(source=(0,), target=(1,)), Part(source=(2,), target=(3,)))
    binary_model = RBCM
    constraint_names = STRENGTH_NAMES[2:]
    parameter_names = ("beta_one_way_out", "beta_one_way_in", "beta_mutual_out", "beta_mutual_in")

    @classmethod
    def _strengths(cls, network: Network) -> Any:
        return reciprocal_strengths(network.adjacency)

    @classmethod
    def _degree_rows(cls) -> list[int]:
        return [0, 1, 2, 2]

    def _support(self, part: Part, a: Index, b: Index) -> Floats:
        return possible(self.binary._states(a, b)[1 if part == self.parts[0] else 3])

    def _part_of(self, candidates: csr_array) -> Any:
        return reciprocated(candidates)
