"""Tests of fluxes, intensities and any weighted metric, given the links and the strengths."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..core.checks import check_choice
from ..core.cleaning import Cleaning
from ..core.errors import InputError, option, phrase
from ..core.metric import Metric
from ..core.network import GraphLike, Network
from ..core.seeding import RngLike, as_generator
from ..core.types import Floats, Index
from ..rewiring.circulation import Circulation
from ..subgraphs.labels import MOTIF_INDEX, man_codes
from ..subgraphs.links import reciprocated
from ..subgraphs.weighted import STATISTICS, MotifWeights
from .conditional import null_samples
from .nulls import prepare
from .strengths import by_symmetry, numbered_ends, require_weights, unit_of
from .table import result_table

# Each model with the binary one that reads the graph for it. Given the links, a model for whole
# weights and its twin for continuous ones are one null.
NULLS = {
    "crwcm": "rbcm",
    "dcrem": "dbcm",
    "decm": "dbcm",
    "crem": "ubcm",
    "uecm": "ubcm",
    "bicrem": "bicm",
    "biecm": "bicm",
}
_STRENGTHS = {
    "rbcm": "one-way and mutual out- and in-strengths",
    "dbcm": "out- and in-strengths",
    "ubcm": "strengths",
    "bicm": "row and column strengths",
}


@dataclass(frozen=True, eq=False)
class _Reweighted:
    """The null, as the table of results describes it."""

    network: Network
    name: str
    kept: str


def weight_test(
    graph: GraphLike,
    metric: str | Callable[[Network], Any] = "flux",
    null: str | None = None,
    *,
    keep_distribution: bool = True,
    samples: int = 999,
    alternative: str = "two-sided",
    steps: int | None = None,
    rng: RngLike = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test whether the weights lie on the links as the strengths explain.

    Every null graph has the observed links and exactly the observed strengths. That is the law of
    each model below given those, so the p-values are exact whatever its parameters. They ask about
    the weights alone: `motif_test` and `metric_test` ask about the links.

    Parameters
    ----------
    graph : graph of any accepted type
        With positive weights. If they are counts of some unit, so are those of the null graphs.
        A symmetric matrix counts as undirected.
    metric : {"flux", "intensity"} or callable
        The 13 motifs' values from `motif_weights`, or a function as for `metric_test`.
    null : {"crwcm", "dcrem", "decm", "crem", "uecm", "bicrem", "biecm"}, optional
        The strengths to keep: out and in, on one-way and on mutual links apart ("crwcm", the
        default for a directed graph); out and in ("dcrem", "decm"); those of an undirected
        ("crem", "uecm") or a bipartite graph ("bicrem", "biecm").
    keep_distribution : bool
        Also keep the histogram of the weights, to within about one edge in each doubling of
        weight. Without it, weights that are merely not exponential count as a finding.
    samples : int
        The number of random graphs.
    alternative : {"two-sided", "greater", "less"}
        Whether to look for values that are too high, too low, or either.
    rng : int or numpy.random.Generator, optional
        The seed of the random numbers.
    n_jobs : int, optional
        Number of threads. The result does not depend on it.
    steps : int, optional
        Steps of the chain between samples. By default it is set from the links.

    Returns
    -------
    DataFrame
        One row per value, with the columns of `motif_test`.

    References
    ----------
    Di Vece, Pijpers and Garlaschelli 2024, arXiv:2305.12179 (the CRWCM, fluxes).
    Parisi, Squartini and Garlaschelli 2020, doi:10.1088/1367-2630/ab74a7 (the CReM).
    Mastrandrea et al. 2014, doi:10.1088/1367-2630/16/4/043022 (the enhanced models).
    Onnela et al. 2005, doi:10.1103/PhysRevE.71.065103 (intensities).
    Besag and Clifford 1989, doi:10.1093/biomet/76.4.633 (the p-values).

    Examples
    --------
    >>> import numpy as np
    >>> import netsieve as ns
    >>> rng = np.random.default_rng(0)
    >>> weights = rng.exponential(size=(30, 30)) * (rng.random((30, 30)) < 0.3)
    >>> table = ns.weight_test(weights, "intensity", samples=99, rng=0)
    >>> int((table["qvalue"] <= 0.05).sum())
    0
    """
    alternative = check_choice(alternative, "alternative", ("two-sided", "greater", "less"))
    null = None if null is None else check_choice(null, "null", NULLS)
    network, binary = prepare(graph, None if null is None else NULLS[null])
    if (undirected := by_symmetry(network)) is not network:
        if null is not None:
            raise InputError(
                f"Every link runs both ways with one weight, which no graph of the {null.upper()} "
                "does, so every value would stand out. Test the graph as undirected, with ",
                option("null", "crem"),
                ".",
            )
        network, binary = undirected, "ubcm"
    null = null or next(name for name, reader in NULLS.items() if reader == binary)
    require_weights(network)
    index, measure = _measure(metric, network)

    tails, heads, sides = numbered_ends(network)
    if binary == "rbcm":
        apart = sides.size * reciprocated(network.adjacency)
        tails, heads = tails + apart, heads + apart
    weights, generator = network.edge_arrays()[2], as_generator(rng)
    unit = unit_of(weights)
    start = np.rint(weights / unit) if unit else weights
    chain = Circulation(tails, heads, start, unit > 0, keep_distribution, generator)
    statistic = partial(_of_chain, measure, _edge_of_entry(network), unit or 1.0)
    result = null_samples(chain, statistic, samples, steps, generator, n_jobs, "Moving weights")
    # A value that the strengths fix still varies by the rounding of many moves.
    same = np.isclose(result.values, result.observed, rtol=1e-10, atol=0)
    result = replace(result, values=np.where(same, result.observed, result.values))

    kept = f"links, {_STRENGTHS[binary]}, and distribution of weights"
    kept = kept if keep_distribution else f"links and {_STRENGTHS[binary]}"
    described: Any = _Reweighted(network, null, kept)
    table = result_table(result, index, described, alternative)
    notes = table.attrs["notes"]
    notes[0] = f"Null: {null.upper()}, {samples:,} reweighted graphs with the same {kept}."
    if result.acceptance == 0:
        notes[1] = "No weight could move: the links and strengths fix them all, so this is no test."
    if isinstance(metric, str):
        table.attrs.update(man=man_codes(), statistic=metric.lower())
    table.attrs["reweighted"] = True
    return table


def _measure(metric: Any, network: Network) -> tuple[pd.Index, Callable[[Floats], Floats]]:
    """Return the metric's labels, and the metric as a function of the stored weights."""
    if not isinstance(metric, str):
        wrapped = Metric(metric, network)
        return wrapped.index, partial(_of_network, wrapped, network)
    statistic = check_choice(metric, "metric", STATISTICS)
    if network.bipartite:
        raise InputError(
            f"A {statistic} belongs to a triad, but the graph is bipartite. ",
            phrase(
                "Pass a function as the metric.", "Leave out --bipartite, or run netsieve backbone."
            ),
        )
    return MOTIF_INDEX, getattr(MotifWeights(network.adjacency), statistic)


def _edge_of_entry(network: Network) -> Index:
    """Return the edge that each stored entry belongs to."""
    rows, columns, _ = network.edge_arrays()
    if network.directed or network.bipartite:
        return np.arange(rows.size)
    upper = csr_array((np.arange(1, rows.size + 1), (rows, columns)), network.adjacency.shape)
    return (upper + upper.T).sorted_indices().data - 1


def _of_chain(
    measure: Callable[[Floats], Floats], edges: Index, unit: float, chain: Circulation
) -> Floats:
    return measure(chain.weights[edges] * unit)


def _of_network(metric: Metric, network: Network, weights: Floats) -> Floats:
    links = network.adjacency
    matrix = csr_array((weights, links.indices, links.indptr), links.shape)
    return metric(replace(network, adjacency=matrix, cleaning=Cleaning()))
