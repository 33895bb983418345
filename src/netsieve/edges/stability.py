"""How much of a network returns when part of the table is left out."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.stats import rankdata

from ..core.blas import one_blas_thread
from ..core.cancel import Scope
from ..core.checks import argument, check_count, check_level
from ..core.errors import InputError, TooLargeError
from ..core.parallel import run_tasks
from ..core.progress import listening
from ..core.results import Table
from ..core.seeding import RngLike, Stream, as_generator, streams
from ..core.types import Floats, Index, TableLike
from ..tables.observations.resampling import Resampler
from .difference.forms import as_rows
from .difference.infer import infer_difference
from .difference.resampling import MatrixResampler
from .directed.resampling import Infer, on_one_table
from .effects import EFFECTS
from .fit import EdgeFit
from .graphical.infer import infer_ggm

STABLE = 0.8  # an edge is called stable if it returns in this share of the subsamples
_MOST = 10_000  # repeats
_NEAR = 0.1  # a rank returns if it moves by at most this share of the nodes, or by one place


class Stability(Table):
    """The table of edges from `stability`, with the table of nodes.

    Attributes
    ----------
    nodes : DataFrame
        A row per node, strongest first. Its `strength` is the summed size of its listed edges, and
        gives its `rank`. In 90% of the subsamples the rank was between `lower` and `upper`.
        `stability` is the share in which it moved by at most a tenth of the nodes, or one place.
    """

    _metadata: ClassVar[list[str]] = ["nodes"]
    nodes: pd.DataFrame


class _Found(NamedTuple):
    """A fit's edges as places in its flattened matrices, and the strength of each node."""

    edges: Index
    strengths: Floats


def _found(fit: EdgeFit, fdr: float) -> _Found:
    i, j, _ = fit.graph(fdr).edge_arrays()
    effects = next((fit.edge_values[k] for k in EFFECTS if k in fit.edge_values), fit.scores)
    ends = np.append(i, j + len(fit.nodes) * fit.layout.bipartite)
    strengths = np.bincount(ends, np.tile(np.abs(effects[i, j]), 2), fit.layout.n_nodes)
    return _Found(np.ravel_multi_index((i, j), fit.scores.shape), strengths)


def _resampler(
    data: Any, infer: Infer, options: dict[str, Any]
) -> tuple[Resampler | MatrixResampler, Infer]:
    """Return what draws the subsamples, and the function that takes them."""
    data, infer, options = on_one_table(data, infer, options)
    if infer is infer_difference:
        options = options | {"samples": 19}  # the global test has no say in the edges
        roles = [options.get(name) for name in ("groups", "covariates", "subjects")]
        if rows := as_rows(data, options.get("layout"), options.get("directed"), roles):
            return MatrixResampler(rows, options), infer
    return Resampler(data, options), infer


def _repeat(
    source: Resampler | MatrixResampler,
    infer: Infer,
    share: float,
    fdr: float,
    scope: Scope,
    stream: Stream,
) -> _Found:
    rng = np.random.default_rng(stream)
    data, options = source.subsample(rng, share)[:2]
    scope.check()
    try:
        with listening(lambda *_: scope.check()), one_blas_thread():
            return _found(infer(data, **options, rng=rng, n_jobs=1), fdr)
    except InputError as error:
        text = f"A subsample of {share:.0%} was refused, so try a larger "
        raise InputError(text, argument("share"), ". The reason: ", error.message) from error


def _edge_table(fit: EdgeFit, own: Index, runs: list[_Found]) -> Stability:
    places, counts = np.unique(np.concatenate([own, *(r.edges for r in runs)]), return_counts=True)
    listed = np.isin(places, own)
    i, j = np.divmod(places, fit.scores.shape[1])
    order = np.lexsort((fit.lvalues[i, j], fit.qvalues[i, j], listed - counts, ~listed))
    i, j, targets = i[order], j[order], fit.nodes if fit.columns is None else fit.columns
    return Stability(
        {
            "source": fit.nodes[i],
            "target": targets[j],
            "stability": (counts - listed)[order] / len(runs),
            "listed": listed[order],
            "qvalue": fit.qvalues[i, j],
        }
    )


def _node_table(fit: EdgeFit, strengths: Floats, runs: list[_Found]) -> tuple[pd.DataFrame, Floats]:
    """Return the table of nodes, and each subsample's rank correlation with the whole table."""
    own, ranks = rankdata(-strengths), rankdata([-run.strengths for run in runs], axis=1)
    lower, upper = np.quantile(ranks, [0.05, 0.95], axis=0, method="nearest")
    table = pd.DataFrame(
        {
            "node": fit.nodes if fit.columns is None else fit.nodes.append(fit.columns),
            "strength": strengths,
            "rank": own,
            "lower": lower,
            "upper": upper,
            "stability": np.mean(np.abs(ranks - own) <= max(_NEAR * own.size, 1), axis=0),
        }
    )
    own, ranks = own - own.mean(), ranks - own.mean()
    agreement = ranks @ own / np.sqrt(np.vecdot(ranks, ranks) * (own @ own)).clip(min=1e-9)
    return table.sort_values("rank", kind="stable", ignore_index=True), agreement


def stability(
    data: TableLike,
    infer: Callable[..., EdgeFit] = infer_ggm,
    *,
    repeats: int = 50,
    share: float = 0.8,
    fdr: float = 0.1,
    rng: RngLike = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Stability:
    """Find how often each edge, and each node's rank by strength, returns in subsamples.

    The analysis is repeated on random parts of the table. These are whole subjects if there are
    any, stretches of time in a series, and otherwise rows, drawn within any groups.

    Parameters
    ----------
    data : array_like, DataFrame, sparse matrix or AnnData
        The observations, as `infer` takes them.
    infer : callable, default `infer_ggm`
        `infer_ggm`, `infer_correlation`, `infer_difference`, `infer_regulators`, `infer_lagged`,
        or any function that takes a table, `rng` and `n_jobs` and returns an `EdgeFit`.
    repeats : int, default 50
        The number of subsamples.
    share : float, default 0.8
        The part of the table that each subsample keeps.
    fdr : float, default 0.1
        The false discovery rate at which each analysis lists its edges.
    rng : int or Generator, optional
        The seed of the subsamples and of their fits.
    n_jobs : int, optional
        Workers, all cores by default. The repeats are spread over joblib's backend, such as Dask,
        and the result does not depend on either.
    **options
        Passed to `infer`, such as `covariates`, `groups` or `regulators`.

    Returns
    -------
    DataFrame
        A row for each pair that was ever listed: first the edges of the whole table, for which
        `listed` is True. `stability` is the share of subsamples that list the pair, and `qvalue`
        is that of the whole table. Its attribute `nodes` is the table of the nodes' ranks.

    Notes
    -----
    Subsamples overlap, and have less power than the whole table. So a high stability shows that
    an edge does not rest on a few rows. It is no probability that a new study would find it.

    References
    ----------
    Epskamp, Borsboom and Fried 2018, doi:10.3758/s13428-017-0862-1.

    Examples
    --------
    >>> import netsieve as ns
    >>> data = ns.simulate_gaussian("hub", n=300, p=10, rng=0).data
    >>> found = ns.stability(data, ns.infer_ggm, repeats=10, rng=0)
    >>> int((found.stability == 1).sum()), int(found.nodes.node[0])
    (9, 0)
    """
    repeats, fdr = check_count(repeats, "repeats", 2), check_level(fdr)
    share, generator = check_level(share, "share"), as_generator(rng)
    if repeats > _MOST:
        raise TooLargeError(
            argument("repeats"), f" is {repeats:,}, but may be {_MOST:,} at most. Lower it."
        )
    if not callable(infer):
        raise InputError(f"infer is {infer!r}, but must be a function, such as ns.infer_ggm.")
    fit = infer(data, **options, rng=generator, n_jobs=n_jobs)
    source, each = _resampler(data, infer, options)
    with Scope() as scope, one_blas_thread():
        repeat = partial(_repeat, source, each, share, fdr, scope)
        runs = list(run_tasks(repeat, list(streams(generator, repeats)), n_jobs, "Subsampling"))

    own = _found(fit, fdr)
    table = _edge_table(fit, own.edges, runs)
    table.nodes, agreement = _node_table(fit, own.strengths, runs)
    shares = table.stability[table.listed]
    each_time = f"{repeats:,} subsamples (each with {share:.0%} of the data)"
    notes = [f"The whole table gives no edge. {len(table):,} pairs came up in {each_time}."]
    if shares.size:
        edges = f"{shares.size:,} edge{'s' * (shares.size > 1)}"
        notes = [
            f"Of the {edges}, {np.sum(shares >= STABLE):,} returned in at least "
            f"{STABLE:.0%} of the {each_time}, and {np.sum(shares < 0.5):,} in fewer than half."
        ]
    if np.ptp(own.strengths):  # nodes that are all tied have no order
        notes.append(
            "The nodes' order by strength correlated with that of the whole table at "
            f"{np.median(agreement):.2f} in a typical subsample, and at "
            f"{np.quantile(agreement, 0.05):.2f} or more in 95% of them."
        )
    table.attrs.update(notes=notes, repeats=repeats, share=share, fdr=fdr, directed=fit.directed)
    return table
