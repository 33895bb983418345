"""From a table of observations to a graphical model."""

from collections.abc import Iterable
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from ...core.blas import one_blas_thread
from ...core.checks import check_choice, check_count
from ...core.errors import InputError, option
from ...core.seeding import RngLike, as_generator
from ...core.types import Floats, TableLike, ValuesLike
from ...tables.observations.prepare import prepare
from ...tables.observations.samples import Samples, refuse_collinear
from ...tables.observations.table import Options
from ..blockmodel.options import block_bounds
from ..chains import TOLERANCE, disagreement_notes
from ..draws import GraphDraws
from ..effects import check_min_effect
from ..fit import EdgeFit
from ..layout import Layout
from ..select import running_qvalues
from ..variables import (
    matrix_among_all,
    rank_option,
    tested_places,
)
from .blocks import graph_blocks
from .causes import factor_notes, group_notes
from .factors import without_factors
from .sizes import large_chances
lazy from .published.infer import fit_statistic
lazy from .published.statistics import STATISTICS
lazy from .sampler.averaging import Sampled, sample_graph

_THREADED = 500_000  # cells; a smaller table's products are done before threads would help
_MEMORY = 70.0  # bytes for each cell of a p x p matrix


def _widened(found: Sampled, least: float, rng: np.random.Generator) -> Sampled:
    """Return the result with edges of a partial correlation up to `least` counted as null."""
    possible = np.flatnonzero(found.lvalues < 1)
    chances, large = 1 - found.lvalues[0, possible], np.zeros_like(found.lvalues)
    estimates, scores = found.estimates[0, possible], found.scores[0, possible]
    large[0, possible] = large_chances(estimates, scores, chances, least)
    graphs = [graph[rng.random(graph.size) < large[0, graph]] for graph in found.graphs]
    return found._replace(lvalues=1 - (1 - found.lvalues) * large, graphs=graphs)


def _fit_graph(
    samples: Samples,
    factors: int | None,
    min_effect: float,
    n_blocks: Any,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> EdgeFit:
    layout = Layout(len(samples.all_names), len(samples.all_names))
    bounds = block_bounds(n_blocks, layout)[0]
    samples, held = without_factors(samples, factors)
    with one_blas_thread():
        found = sample_graph(samples, rng, n_jobs)
    if min_effect:
        found = _widened(found, min_effect, rng)

    likely = np.flatnonzero(found.lvalues < 0.5)
    ends = np.array(Layout(*samples.correlation.shape).ends(likely))
    weights = np.abs(found.estimates[0, likely])
    labels = graph_blocks(layout.rows, samples.tested[ends], weights, bounds)

    def matrix(pairs: Floats, diagonal: float = np.nan) -> Floats:
        tested = Layout(*samples.correlation.shape).to_matrix(pairs)
        np.copyto(tested, np.nan, where=samples.noise.rows == 0)
        np.fill_diagonal(every := matrix_among_all(samples, tested), diagonal)
        return every

    lvalues, places = matrix(found.lvalues), tested_places(samples)
    graphs = found.graphs if isinstance(places, slice) else [places[g] for g in found.graphs]
    graphs = [graph[~np.isnan(lvalues[layout.ends(graph)])] for graph in graphs]
    notes = [*samples.notes, *factor_notes(held, samples.names)]
    notes += group_notes(samples, labels[samples.tested], lvalues)
    origin = {"statistic": "graph", "min_effect": min_effect, "factors": round(held.shares.sum())}
    return EdgeFit(
        nodes=samples.all_names,
        layout=layout,
        scores=matrix(found.scores),
        lvalues=lvalues,
        qvalues=matrix(running_qvalues(found.lvalues)),
        edge_values={"partial_correlation": matrix(found.estimates, 0.0)},
        notes=(*notes, *disagreement_notes(found.disagreement)),
        origin=samples.origin | origin | {"factor_shares": held.shares.tolist()},
        labels=labels,
        posterior=GraphDraws.of(layout, graphs),
        disagreement=found.disagreement,
        converged=found.disagreement <= TOLERANCE,
    )


def infer_ggm(
    data: TableLike,
    statistic: str | None = None,
    *,
    n: int | None = None,
    min_effect: float = 0.0,
    factors: int | None = None,
    covariates: ValuesLike | None = None,
    subjects: ValuesLike | None = None,
    compositional: bool | Iterable[Any] | None = None,
    serial: bool | ValuesLike | None = None,
    missing: float | Iterable[float] | None = None,
    rank_transform: bool | None = None,
    penalty: float | None = None,
    n_blocks: int | range | tuple[int | range, int | range] | None = None,
    rng: RngLike = None,
    n_jobs: int | None = None,
) -> EdgeFit:
    """Find which variables are related once all the others are held fixed.

    Samples graphs that fit the table, and learns how degree and common neighbours predict an
    edge. Each pair is tested against its own noise, so gaps, outlying rows, sparse counts and
    time series keep the error rate. A hidden factor that acts on many variables is held fixed.

    Parameters
    ----------
    data : array_like or DataFrame of shape (n, p)
        One row per observation; NaN is a missing cell. With `n`, a correlation or covariance
        matrix.
    statistic : {"liu", "liu-lasso", "ren", "jankova", "jankova-glasso", "fisher"}, optional
        Test this statistic of `ggm_scores`, and sample no graph.
    n : int, optional
        The number of observations behind a correlation matrix.
    min_effect : float, default 0
        List only edges whose partial correlation is larger than this in size. The false discovery
        rate then counts smaller edges as false.
    factors : int, optional
        The number of hidden common factors to hold fixed. By default they are learnt, and 0 holds
        none.
    covariates : array_like, Series, DataFrame, dict, or names of columns, optional
        Numbers or categories whose effect is removed. Text, booleans and pandas categoricals
        are categories.
    subjects : array_like, Series, dict, or the name of a column, optional
        Who each row is from, if some have several rows.
    compositional : bool, or lists of names of columns, optional
        The columns are shares, counts of unequal depth, or their log-ratios. By default, if the
        rows add up to a constant. For tables side by side, give a list of columns for each.
    serial : bool, array_like, or the name of a column, optional
        The rows are a time series, or have these times. By default, if there is a time column, or
        if neighbouring rows are alike and were not merely sorted.
    missing : float or list of float, optional
        Codes for a missing cell, such as 99. ``[]`` says that there are none.
    rank_transform : bool, optional
        Replace each column by the normal scores of its ranks. By default that is done when
        the columns are skewed or heavy-tailed.
    penalty : float, optional
        The lasso's penalty in `statistic`, which is then "liu" unless it is named.
    n_blocks : int or range, optional
        The number of blocks, or its bounds. The blocks are the graph's communities, and do not
        change its edges, unless there is a `statistic`.
    rng : int or Generator, optional
        The seed of the chains.
    n_jobs : int, optional
        Threads, all cores by default. The result does not depend on it.

    Returns
    -------
    EdgeFit
        Its edge table has the column partial_correlation, with a 95% interval. Its notes name
        the outlying rows, and the constant and duplicate columns, which are not tested.

    References
    ----------
    Kilian, Rebafka and Villers 2024, arXiv:2402.19021 (a statistic with the block model).

    Examples
    --------
    >>> import netsieve as ns
    >>> draw = ns.simulate_gaussian("hub", n=500, p=20, rng=0)
    >>> ns.error_rates(ns.infer_ggm(draw.data, rng=0).graph(0.01), draw.adjacency)
    ErrorRates(fdp=0.0, tdp=1.0)
    """
    options = Options(
        rank_option(rank_transform), covariates, subjects, compositional, serial, missing
    )
    min_effect = check_min_effect(min_effect)
    factors = None if factors is None else check_count(factors, "factors", 0)
    if statistic is None and penalty is None:
        with one_blas_thread(prod(getattr(data, "shape", ())) < _THREADED):
            refuse_collinear(samples := prepare(data, n, replace(options, memory=_MEMORY)))
            return _fit_graph(samples, factors, min_effect, n_blocks, as_generator(rng), n_jobs)

    if factors:
        raise InputError(
            option("factors"),
            " needs the sampled graph. Leave out ",
            option("statistic"),
            " and ",
            option("penalty"),
            ".",
        )
    statistic = check_choice("liu" if statistic is None else statistic, "statistic", STATISTICS)
    return fit_statistic(
        prepare(data, n, options), statistic, penalty, min_effect, n_blocks, n_jobs
    )
