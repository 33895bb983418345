"""From subjects or observations to the edges that differ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ...core.checks import check_count
from ...core.errors import InputError, TooLargeError, option
from ...core.notes import collecting
from ...core.seeding import RngLike, as_generator
from ...tables.observations.table import Options
from ..blockmodel.result import NoisySBMFit
from ..variables import rank_option
from ..weighted.fit import weighted_fit
from .correlations import table_evidence
from .evidence import Evidence
from .forms import as_rows
from .matrices import matrix_evidence
from .permutations import global_test
from .shared import scores_and_noise

MOST_SAMPLES = 1_000_000
type PerRow = ArrayLike | pd.Series | pd.DataFrame | Mapping[Any, Any] | str | None


def infer_difference(
    data: ArrayLike | pd.DataFrame | Sequence[pd.DataFrame] | Mapping[Any, pd.DataFrame],
    groups: PerRow = None,
    *,
    covariates: PerRow = None,
    subjects: PerRow = None,
    partial: bool = False,
    directed: bool | None = None,
    layout: str | None = None,
    compositional: bool | Sequence[Any] | None = None,
    serial: bool | PerRow = None,
    missing: float | Iterable[float] | None = None,
    rank_transform: bool | None = None,
    samples: int = 999,
    n_blocks: int | range | None = None,
    rng: RngLike = None,
    n_jobs: int | None = None,
) -> NoisySBMFit:
    """Find which edges differ between groups, or change with a trait.

    Each edge has its own test. Weighted Benjamini-Hochberg then asks less of an edge that the
    other edges point to.

    Parameters
    ----------
    data : array_like, DataFrame, list or dict
        A matrix per subject: an array of shape (n, p, p), a list or dict of matrices, a wide
        table with columns such as "a.b", or a long one with subject, source, target and value.
        Or one table of shape (n, p) of observations, whose correlations are compared. NaN marks
        a gap. `read_subjects` reads all these from files.
    groups : array_like, Series, dict or str, optional
        Two or more labels, of which the first in sorted or categorical order is the reference;
        or, for matrices, a number such as age. Without it, each edge's mean is tested against 0.
        Give values in the order of the rows, values keyed by their names, or a column's name.
    covariates : array_like, DataFrame, dict, str or list of str, optional
        Numbers or categories to hold fixed.
    subjects : array_like, Series, dict or str, optional
        Who each row belongs to. The design is paired if `groups` varies within subjects.
    partial : bool, default False
        For observations, compare partial correlations.
    directed : bool, optional
        Test each direction on its own. By default, if a matrix is not symmetric.
    layout : {"wide", "long", "observations"}, optional
        What a table holds. By default its columns' names decide, and a note says how. With
        "wide", columns without such names are lower triangles, as nilearn flattens them.
    compositional : bool or list of lists, optional
        For observations, whether the columns are parts of a whole, as in `infer_ggm`.
    serial : bool, str or array_like, optional
        For observations, whether the rows are a time series, or their times, as in `infer_ggm`.
    missing : float or list of float, optional
        Numbers that stand for a missing value, such as -999. With an empty list, every number
        counts as it is.
    rank_transform : bool, optional
        Test the normal scores of the ranks. By default, if the values are skewed or heavy-tailed.
        A trait with far values is ranked too, unless this is False.
    samples : int, default 999
        The number of permutations for `global_pvalue`, up to a million. If there are no more
        arrangements than this, all are used.
    n_blocks : int or range, optional
        The number of blocks of nodes that supply the weights. By default the data decide.
    rng : int or Generator, optional
        The source of the permutations. The list of edges does not depend on it.
    n_jobs : int, optional
        Threads, all cores by default. The result does not depend on it.

    Returns
    -------
    NoisySBMFit
        Its `global_pvalue` tests for any difference at all. Its table of edges has each group's
        mean or correlation, and a pvalue. Unless there are three or more groups, it also has the
        direction (1 or -1), the difference or slope, and the 95% interval lower to upper.

    Notes
    -----
    Takes O(samples n p^2) time and O(n p^2) memory.

    References
    ----------
    Genovese, Roeder and Wasserman (2006). False discovery control with p-value weighting.
    Biometrika 93, 509-524.

    Examples
    --------
    >>> import numpy as np
    >>> import netsieve as ns
    >>> data = np.random.default_rng(0).normal(size=(40, 12, 12))
    >>> data[20:, :4, :4] += 1.5
    >>> fit = ns.infer_difference(data + data.transpose(0, 2, 1), [0] * 20 + [1] * 20, rng=0)
    >>> fit.n_selected(0.01), fit.global_pvalue
    (6, 0.001)
    """
    samples, generator = check_count(samples, "samples", 19), as_generator(rng)
    if samples > MOST_SAMPLES:
        raise TooLargeError(
            option("samples"), f" is {samples:,}, but can be at most {MOST_SAMPLES:,}. Lower it."
        )
    ranks = rank_option(rank_transform)
    options = Options(ranks, covariates, subjects, compositional, serial, missing, memory=0)
    with collecting() as notes:
        evidence = _evidence(data, groups, options, bool(partial), directed, layout)
    z, guide, echo = scores_and_noise(evidence)
    fit = weighted_fit(
        z, evidence.layout, evidence.nodes, echo, guide=guide, n_blocks=n_blocks, n_jobs=n_jobs
    )
    design, edges = evidence.design, len(evidence.loadings)
    pvalue, samples = global_test(design, evidence.statistic, edges, samples, generator, n_jobs)
    origin = {
        "statistic": "difference",
        "global_pvalue": pvalue,
        "samples": samples,
        "kind": design.kind,
        "labels": [str(label) for label in design.labels],
        "paired": design.paired,
    }
    return replace(
        fit,
        edge_values={name: evidence.matrix(v) for name, v in evidence.columns.items()},
        origin=origin | evidence.origin,
        notes=(*notes, *fit.notes),
    )


def _evidence(
    data: Any, groups: Any, options: Options, partial: bool, directed: bool | None, layout: Any
) -> Evidence:
    rows = as_rows(data, layout, directed, [groups, options.covariates, options.subjects])
    if rows is None:
        if directed:
            raise InputError("Correlations have no direction. Leave out ", option("directed"), ".")
        return table_evidence(data, groups, options, partial)
    given = {"partial": partial, "compositional": options.compositional, "serial": options.serial}
    for name, value in given.items():
        if value is not None and value is not False:
            raise InputError(
                option(name),
                " applies to a table of observations, but these are matrices. Leave it out.",
            )
    return matrix_evidence(rows, groups, options)
