"""Checking the error rate on the user's own table, made null by shuffling."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from ..core.checks import argument, check_count, check_level
from ..core.errors import InputError, TooLargeError
from ..core.parallel import run_tasks
from ..core.results import table_of
from ..core.seeding import RngLike, Stream, streams
from ..core.types import TableLike
from ..tables.observations.resampling import Resampler
from .correlation.infer import infer_correlation
from .directed.resampling import on_one_table
from .fit import EdgeFit
from .graphical.infer import infer_ggm

_MOST = 100_000  # repeats; this many give a rate to a thousandth
_SURPRISE = 0.025  # a control fails if a method that holds its level would do as badly this rarely


def _shuffled_run(
    source: Resampler, infer: Callable[..., EdgeFit], fdr: float, task: tuple[bool, Stream]
) -> tuple[int, int, float]:
    """Return the edges, those that are surely false, and such pairs' share of the non-edges."""
    halves, rng = task[0], np.random.default_rng(task[1])
    data, options, _, moved = source.shuffle(rng, halves)
    fit = infer(data, **options, rng=rng, n_jobs=1)
    qvalues, each = fit.qvalues, 1 if fit.directed else 2
    false = moved[:, None] != moved if halves else ~np.eye(moved.size, dtype=bool)
    chosen = qvalues <= fdr
    others = np.sum((qvalues > fdr) | (false & chosen))
    share = np.sum(false & (qvalues >= 0)) / others
    return int(chosen.sum()) // each, int((chosen & false).sum()) // each, share


def negative_control(
    data: TableLike,
    infer: Callable[..., EdgeFit] | None = None,
    *,
    method: Callable[..., EdgeFit] | str | None = None,
    repeats: int = 20,
    fdr: float = 0.1,
    rng: RngLike = None,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Check on your own table that a method holds its false discovery rate.

    Two shuffles keep the table's tails, ties and gaps, and make some of the truth known. With
    each column shuffled, no edge is real. With the rows of half the columns shuffled together, no
    edge between the halves is. Time series keep their memory: each is scrambled by frequency, or
    half of them are shifted in time together.

    Parameters
    ----------
    data : array_like, DataFrame, sparse matrix or AnnData of shape (n, p)
        One row per observation.
    infer : callable, optional
        `infer_ggm`, which is the default, `infer_correlation`, `infer_regulators`, `infer_lagged`,
        or any function that takes a table, `rng` and `n_jobs` and returns a fit.
    method : callable or str, optional
        A function stands for `infer`. A name, such as "spearman", is passed on to `infer`, which
        is then `infer_correlation` by default.
    repeats : int, default 20
        The number of shuffles of each kind, from 2 to 100,000.
    fdr : float, default 0.1
        The level to check.
    rng : int or Generator, optional
        The seed of the shuffles and the fits.
    n_jobs : int, optional
        The number of threads, all cores by default, or of workers under a joblib backend such as
        Dask. The result does not depend on it.
    **options : dict
        Passed to `infer`, such as `regulators` or `lags`. Covariates, subjects and time stay in
        their rows.

    Returns
    -------
    DataFrame
        A row for each shuffle. `observed` is the share of runs with an edge ("columns"), or the
        mean share of edges that cross ("halves"). `holds` says whether that is within chance of
        `allowed`, and `edges` is the mean number found. It prints its verdict below itself.

    Examples
    --------
    >>> import netsieve as ns
    >>> data = ns.simulate_gaussian("hub", n=100, p=20, rng=0).data
    >>> ns.negative_control(data, ns.infer_correlation, repeats=10, rng=0).holds.tolist()
    [True, True]
    """
    repeats, fdr = check_count(repeats, "repeats", 2), check_level(fdr)
    if repeats > _MOST:
        raise TooLargeError(
            argument("repeats"), f" is {repeats:,}, but may be {_MOST:,} at most. Lower it."
        )
    if callable(method) and infer is None:
        infer = method
    elif method is not None:
        infer, options["method"] = infer or infer_correlation, method
    if not callable(infer := infer or infer_ggm):
        raise InputError(f"infer is {infer!r}, but must be a function, such as ns.infer_ggm.")
    tasks = [(number >= repeats, seed) for number, seed in enumerate(streams(rng, 2 * repeats))]
    data, infer, options = on_one_table(data, infer, options)
    run = partial(_shuffled_run, source := Resampler(data, options), infer, fdr)
    runs = np.array(list(run_tasks(run, tasks, n_jobs, "Shuffling")))
    edges, false, shares = runs.T.reshape(3, 2, repeats)
    rates, allowed = false / np.maximum(edges, 1), fdr * shares.mean(axis=1)
    alarms, error = int(rates[0].sum()), rates[1].std(ddof=1) / np.sqrt(repeats)
    holds = [bdtrc(alarms - 1, repeats, fdr) > _SURPRISE, rates[1].mean() - 2 * error <= allowed[1]]
    facts = {"runs": repeats, "edges": edges.mean(axis=1), "observed": rates.mean(axis=1)}
    index = pd.Index(["columns", "halves"], name="shuffle")
    result = table_of(facts | {"allowed": allowed, "holds": holds}, index)
    verdict = f"The false discovery rate of {fdr:g} holds in both controls, within chance."
    if not all(holds):
        verdict = (
            f"The false discovery rate of {fdr:g} does not hold on this table: expect more false "
            "edges than it says. Look for codes, extreme values and columns that hardly vary."
        )
    result.attrs["notes"] = [
        verdict,
        f"With each column shuffled, {alarms} of {repeats} runs gave an edge. The level "
        f"allows that in {fdr:.0%} of runs.",
        f"With half the columns shuffled together, {rates[1].mean():.1%} of the edges joined the "
        f"halves. The level allows about {allowed[1]:.1%}.",
        *source.notes,
    ]
    return result
