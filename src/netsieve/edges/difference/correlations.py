"""The evidence in a table of observations: each pair's correlation, compared between groups.

Each group is prepared on its own, so its means and variances do not count. A pair must pass
two tests. That of Fisher's z allows for rows that are not independent, but trusts them to be
Gaussian: a correlation near 1 weighs without limit, though in sparse counts one row can make it.
The direct test compares the correlations themselves, against the scatter of the pair's own rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from ...core.checks import require_memory
from ...core.errors import InputError, option
from ...core.notes import note
from ...core.types import Floats, Index, Singles
from ...tables.observations.missing import with_gaps
from ...tables.observations.prepare import prepare_groups
from ...tables.observations.roles import as_table
from ...tables.observations.table import Options, Table
from ..layout import Layout
from .design import GROUPS, checked_labels
from .evidence import Evidence, contrasts_of, unit_length
from .partial import given_all, given_some, neighbours
from .pooled import rearranged_table

FEWEST_ROWS = 8  # in each group, beyond the covariates
_LIMIT = 1 - 1e-7  # of a correlation
_CHUNK = 500_000  # products that are formed at once

type Ends = Callable[[slice], tuple[Floats, Floats]]


class Group(NamedTuple):
    """One group's pairs.

    Attributes
    ----------
    ends : callable
        Returns the two series of each of some pairs, of shape (pairs, rows), with 0 in the gaps.
    counts, worth : ndarray of shape (pairs,)
        The rows that have both ends, and the independent rows that these are worth.
    correlation : ndarray of shape (pairs,), or None
        The pairs' correlations, if those of the series are not to be used.
    held : int, or ndarray of shape (pairs,)
        The variables that were held fixed, each of which uses up a row.
    """

    ends: Ends
    counts: Floats
    worth: Floats
    correlation: Floats | None = None
    held: Index | int = 0


def _marginal(samples: Any, i: Index, j: Index) -> Group:
    values = samples.values
    seen = np.ones(values.shape) if samples.seen is None else 1.0 * samples.seen

    def ends(part: slice) -> tuple[Floats, Floats]:
        return values[i[part]] * seen[j[part]], values[j[part]] * seen[i[part]]

    worth = np.broadcast_to(samples.noise.rows, samples.correlation.shape)[i, j]
    return Group(ends, (seen @ seen.T)[i, j], worth.astype(np.float64), samples.correlation[i, j])


def _conditional(groups: list[Any], i: Index, j: Index) -> list[Group]:
    """Hold all other variables fixed or, with too few rows, the neighbours of either end."""
    names, complete = groups[0].names, []
    for samples in groups:
        values = samples.values[
            :, slice(None) if samples.seen is None else samples.seen.all(axis=0)
        ]
        if (rows := values.shape[1]) - samples.rows.size + samples.freedom < FEWEST_ROWS - 1:
            raise InputError(
                f"One group has {rows} rows without a gap, too few for partial correlations. Leave "
                "out the columns with the most gaps, or ",
                option("partial"),
                ".",
            )
        complete.append(values - values.mean(axis=1, keepdims=True))
    if lost := sum(s.rows.size - v.shape[1] for s, v in zip(groups, complete, strict=True)):
        note(f"Left out {lost:,} row(s) with a gap, as partial correlations need all variables.")
    free, given = min(values.shape[1] for values in complete) - 1, None
    if free < 2 * len(names) + FEWEST_ROWS:
        given = neighbours(complete, max(free // 8, 1), i, j)
        note(
            "There are too few rows to hold all other variables fixed, so each pair is adjusted "
            "for the variables that are most related to either of its two."
        )

    def conditional(samples: Any, values: Floats) -> Group:
        counts, plain = np.full(i.size, float(values.shape[1])), _marginal(samples, i, j)
        worth = counts * plain.worth / plain.counts
        if given is not None:
            held = np.sum(given < len(names), axis=1)
            return Group(
                lambda k: given_some(values, given[k], i[k], j[k]), counts, worth, held=held
            )
        left = given_all(values, names, bool(samples.origin["compositional"]))
        return Group(lambda k: (left[i[k]], -left[j[k]]), counts, worth, held=len(names) - 2)

    return list(map(conditional, groups, complete, strict=True))


def _influences(groups: list[Group], part: slice) -> tuple[Floats, Floats, Singles, list[int]]:
    """Return the groups' correlations, the pairs' excess variance, and the rows' influences.

    A row's influence on the common correlation has a known variance in Gaussian data. The excess
    is its variance over that one, and shows where a few rows carry a pair.
    """
    counts = np.array([group.counts[part] for group in groups]).clip(min=1)
    ends = [[unit_length(series) for series in group.ends(part)] for group in groups]
    r = np.array([np.vecdot(u, v) for u, v in ends])
    common = np.average(r, axis=0, weights=counts)
    rows, gaussian, kurtosis = [], 0.0, 0.0
    for count, (u, v) in zip(counts, ends, strict=True):
        left, right = u * u, v * v
        rows.append(count[:, None] * (u * v - common[:, None] / 2 * (left + right)))
        kurtosis += count**2 * (np.vecdot(left, left) + np.vecdot(right, right)) / 2 - count
        gaussian += count * (2 * count - 4).clip(min=1) / (count + 1)
    # Groups whose correlations differ have larger influences, but less so if their tails are light.
    tails = np.clip(kurtosis / gaussian, 0, 1)
    gaps = np.average((r - common) ** 2, axis=0, weights=counts) * tails
    usual = counts.sum(axis=0) * ((1 - common**2) ** 2 + gaps * (2 + common**2))
    influences = np.hstack(rows)
    excess = np.vecdot(influences, influences) / (usual + 1e-12)
    return r, excess, unit_length(influences).astype(np.float32), [row.shape[1] for row in rows]


def _overlap(groups: list[Any], r: Floats, i: Index, j: Index) -> Floats | float:
    """Return the covariance of two groups' Fisher's z, from the subjects that they share.

    It is Pearson and Filon's, as in Steiger (1980), from the correlations across the groups.
    """
    if groups[0].subjects is None:
        return 0.0
    subjects = 1 + max(samples.subjects.max() for samples in groups)
    counts = np.array([np.bincount(samples.subjects, None, subjects) for samples in groups])
    if not (pairs := np.sum(counts.sum(axis=0) ** 2) - np.sum(counts**2)):
        return 0.0
    sums = np.array([[np.bincount(s.subjects, x, subjects) for x in s.values] for s in groups])
    across = (sums.sum(axis=0) @ sums.sum(axis=0).T - np.sum(sums @ sums.mT, axis=0)) / pairs
    a, b, c = across[i, i], across[j, j], across[i, j]
    covariance = r**2 * (a**2 + b**2 + 2 * c**2) / 2 + a * b + c**2 - 2 * r * c * (a + b)
    share = pairs / (counts.sum() ** 2 - np.sum(counts.sum(axis=1) ** 2))
    return share * (covariance / (1 - r**2) ** 2).clip(-1, 1)


def _chi_square(values: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Return the chi-square statistic of the groups' values, and their weighted mean."""
    mean = np.sum(values / variances, axis=0) / np.sum(1 / variances, axis=0)
    return np.sum((values - mean) ** 2 / variances, axis=0), mean


def _columns(r: Floats, gaussian: Floats, observed: Floats, names: list[str]) -> dict[str, Floats]:
    """Return the groups' correlations and their test; for two, the difference and its interval.

    `gaussian` and `observed` are the variances of Fisher's z that the two tests take.
    """
    fisher = np.arctanh(r)
    usual = _chi_square(fisher, gaussian)[0]
    direct, common = _chi_square(r, observed)
    weaker = np.minimum(usual, direct / (1 - common**2) ** 2)
    found = dict(zip(names, r, strict=True))
    if len(r) == 2:
        variance = gaussian.sum(axis=0) * (usual + 1e-12) / (weaker + 1e-12)
        half = ndtri(0.975) * np.sqrt(variance) / 2
        found = {"direction": np.where(r[1] < r[0], -1.0, 1.0)} | found
        for name, shift in [("difference", 0), ("lower", -half), ("upper", half)]:
            found[name] = np.tanh(fisher[1] + shift) - np.tanh(fisher[0] - shift)
    return found | {"pvalue": chdtrc(len(r) - 1, weaker)}


def _checked_table(data: Any, groups: Any, options: Options) -> Table:
    if groups is None:
        raise InputError(
            "The data are read as observations of variables, whose correlations are compared "
            "between groups. Give ",
            GROUPS,
            " two labels or more. If each column is an edge, name it by its two nodes, as in a.b, "
            "or pass ",
            option("layout", "wide"),
            ".",
        )
    try:
        table = with_gaps(as_table(data, options, groups), options.missing)
    except InputError as error:
        if error.option != "n":  # a correlation matrix, for which this function has no remedy
            raise
        raise InputError(
            "The data are one symmetric matrix. Give a matrix for each subject, or the "
            "observations behind it."
        ) from error
    sizes = np.bincount(table.groups, minlength=len(checked_labels(table.labels)))
    if sizes.min() < FEWEST_ROWS:
        raise InputError(
            f"Group {table.labels.tolist()[sizes.argmin()]!r} has {sizes.min()} row(s), but "
            f"comparing correlations takes {FEWEST_ROWS} in each. Add observations or, if ",
            GROUPS,
            " is an amount, cut it into a few classes.",
        )
    variables = len(table.names)
    what = f"Comparing {variables:,} variables in {sizes.sum():,} rows"
    require_memory(10.0 * (sizes.sum() + 30) * variables**2, what, "Select fewer columns.")
    return table


def table_evidence(data: Any, labels: Any, options: Options, conditional: bool) -> Evidence:
    """Test each pair of variables for different correlations, or partial ones, in the groups."""
    table = _checked_table(data, labels, options)
    prepared = list(prepare_groups(data, labels, options).values())
    first = prepared[0]
    for text in first.notes:
        note(text)
    design, statistic = rearranged_table(table, options, first.origin, conditional)
    i, j = np.triu_indices(first.tested.size, 1)
    groups = _conditional(prepared, i, j) if conditional else [_marginal(s, i, j) for s in prepared]
    step = max(_CHUNK // table.rows.size, 1)
    parts = [_influences(groups, slice(start, start + step)) for start in range(0, i.size, step)]
    r, excess = (np.hstack([part[k] for part in parts]) for k in (0, 1))
    loadings, sizes = np.vstack([part[2] for part in parts]), parts[0][3]
    del parts
    if not conditional:
        r = np.array([group.correlation for group in groups], np.float64)
    r = r.clip(-_LIMIT, _LIMIT)

    counts, worth = np.array([g.counts for g in groups]), np.array([g.worth for g in groups])
    free, worth = counts - groups[0].held, worth - groups[0].held
    usable = (counts.min(axis=0) >= FEWEST_ROWS) & (worth.min(axis=0) > 0)
    if not usable.any():
        raise InputError(f"No two variables vary in {FEWEST_ROWS} rows of each group. Add rows.")
    variances = np.array([1 / (worth - 3).clip(min=0.25), (excess + 1e-9) / (free - 3).clip(min=1)])
    if not conditional:
        variances = np.maximum(variances - _overlap(prepared, r.mean(axis=0), i, j), variances / 10)
    variances[..., ~usable] = np.nan
    name = "partial_" * conditional + "correlation"
    places = np.zeros((len(first.all_names),) * 2, dtype=bool)
    places[np.ix_(first.tested, first.tested)] = True
    layout, members = Layout(*places.shape), np.repeat(np.eye(len(sizes)), sizes, axis=0)
    return Evidence(
        nodes=first.all_names,
        layout=layout,
        varying=layout.to_pairs(places)[0],
        columns=_columns(
            r, variances[0], variances[1], [f"{name}_{label}" for label in design.labels]
        ),
        loadings=loadings,
        contrasts=contrasts_of((members - members.mean(axis=0))[:, 1:]),
        design=design,
        statistic=statistic,
        origin={
            "values": name.replace("_", " "),
            "n": int(design.unit[-1]) + 1 if design.paired else sum(sizes),
            "sizes": sizes,
            "covariates": table.covariates.shape[1],
            **{key: first.origin[key] for key in ("rank_transform", "compositional", "serial")},
        },
    )
