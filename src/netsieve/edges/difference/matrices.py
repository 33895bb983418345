"""The evidence in a matrix per subject: cleaning, normal scores if need be, and the tests."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...core.errors import InputError, option
from ...core.frames import one_per_label, per_label
from ...core.notes import note, quoted
from ...core.types import Floats
from ...tables.codes import find_code, missing_codes, undeclared
from ...tables.observations.copies import without_copies
from ...tables.observations.covariates import curved, design_of
from ...tables.observations.missing import with_gaps
from ...tables.observations.noise import shapes
from ...tables.observations.ranks import is_distorted, normal_scores
from ...tables.observations.table import Options, Table
from ...tables.observations.variables import FEWEST_ROWS
from .design import GROUPS, Design, coded, make_design, unpaired_rows
from .evidence import Evidence, contrasts_of, edge_ends
from .forms import Rows
from .linear import Tests, edge_tests
from .shared import whitened
from .statistics import MatrixStatistic

_RARE = 0.01  # zeros that are no commoner than this are not a usual value
_HEAVY = 1.0  # an excess kurtosis beyond which ranks have clearly more power


def _without_zeroed_nodes(rows: Rows) -> Floats:
    """Return the values with gaps where all of a node's edges are 0, unless zeros are common."""
    zero = rows.values == 0
    if not zero.any():
        return rows.values
    i, j = edge_ends(rows.layout)
    ends = sparse.csr_array((np.ones(2 * i.size), (np.tile(np.arange(i.size), 2), np.append(i, j))))
    blank = ((np.abs(rows.values) > 0) @ ends == 0) & (zero @ ends > 2)
    zeroed = blank[:, i] | blank[:, j]
    elsewhere = ~zeroed & ~zero.all(axis=0)
    if not blank.any() or np.sum(zero & elsewhere) >= _RARE * elsewhere.sum():
        return rows.values
    note(
        f"In {blank.any(axis=1).sum():,} matrices, all edges of one of the nodes "
        f"{quoted(rows.nodes[blank.any(axis=0)].tolist())} are zero, though zeros are rare "
        "elsewhere. They count as not measured. If they are real, pass ",
        option("missing", [], "--missing none"),
        ".",
    )
    return np.where(zeroed, np.nan, rows.values)


def _measured(rows: Rows, missing: Any) -> Floats:
    """Return the values with gaps for codes. All edges share a scale, so a code is far from all."""
    if missing is not None:
        return np.where(np.isin(rows.values, missing_codes(missing)), np.nan, rows.values)
    if (code := find_code(rows.values.ravel())) is not None and np.sum(rows.values == code) > 1:
        raise undeclared(code, "The matrices have")
    return _without_zeroed_nodes(rows)


def _usable(rows: Rows, groups: pd.Series, options: Options) -> Table:
    """Return the edges as the variables of a table, without incomplete and copied rows."""
    index, edges = rows.index, rows.values.shape[1]
    if len(index) < FEWEST_ROWS:
        raise InputError(f"{len(index)} matrices are too few. Add subjects, to {FEWEST_ROWS}.")
    covariates, subjects = pd.DataFrame(index=index), None
    if options.covariates is not None:
        covariates = per_label(options.covariates, index, "covariates", rows.table, "row")
    if options.subjects is not None:
        who = one_per_label(options.subjects, index, "subjects", rows.table, "row")
        subjects = pd.factorize(who)[0]
    codes, labels = pd.factorize(groups)
    table = Table(
        columns=np.empty((0, len(index))),
        names=pd.RangeIndex(edges),
        tested=np.arange(edges),
        index=index,
        rows=np.arange(len(index)),
        covariates=covariates,
        subjects=subjects,
        groups=codes,
        labels=labels,
        times=None,
        wholes=np.full(edges, -1),
        slow=np.zeros(edges, dtype=bool),
        values=np.empty((edges, 0)),
    )
    table = with_gaps(table, options.missing)
    table = replace(table, columns=_measured(rows, options.missing)[table.rows].T.copy())
    bare = np.isnan(table.columns).all(axis=0) | (table.subjects is not None and table.subjects < 0)
    if bare.any():
        table.notes.append(f"Left out {bare.sum():,} row(s) without values, or without a subject.")
    if np.sum(~bare) < FEWEST_ROWS:
        raise InputError(f"Only {np.sum(~bare)} matrices have values and a group. Add subjects.")
    table = without_copies(table.with_rows(np.flatnonzero(~bare)))
    for text in table.notes:
        note(text)
    return table


def _designed(table: Table, groups: pd.Series | None) -> tuple[Table, Design]:
    kind, labels, x = "common", tuple[Any, ...](), np.ones(table.rows.size)
    if groups is not None:
        kind, labels, x = coded(groups.iloc[table.rows])
    if table.subjects is not None and (lone := unpaired_rows(x, table.subjects)).any():
        count = np.unique(table.subjects[lone]).size
        note(f"Left out {count:,} subject(s) with only one value of ", GROUPS, ".")
        return _designed(table.with_rows(np.flatnonzero(~lone)), groups)
    return table, make_design(kind, labels, x, table.subjects, design_of(table.covariates).matrix)


def _ranked_trait(design: Design) -> Design | None:
    """Return the design with the normal scores of a trait that a few subjects would decide.

    They are scaled by the trait's slope on them, given the covariates, so effects keep their unit.
    """
    if design.kind != "trait" or design.paired:
        return None
    x = design.x - design.x.mean()
    if not is_distorted(*shapes(x[None] / x.std(), x.size), x.size):
        return None
    scores = normal_scores(x[None])[0]
    left = design.cleared(scores[None, :, None]).ravel()
    note(
        "A few subjects have far values of ",
        GROUPS,
        ", so the normal scores of its ranks were tested. To test its values, pass ",
        option("rank_transform", False),
        ".",
    )
    return replace(design, x=(scores - scores.mean()) * (x @ left) / (left @ left))


def _has_heavy_tails(values: Floats, tests: Tests) -> bool:
    """Say whether the edges' mean kurtosis is large, by a measure that does not see the groups."""
    varying, squares = tests.lengths > 0, tests.loadings**2
    counts = np.sum(~np.isnan(values), axis=1)[varying]
    kurtosis = counts * np.vecdot(squares, squares)[varying] - 3
    return bool(kurtosis.mean() > _HEAVY + 2 * np.sqrt(24 / counts.sum()))


def _as_scores(values: Floats, design: Design) -> Floats:
    """Return normal scores: of the signed ranks without groups, and within subjects if paired."""
    if design.kind == "common":
        return normal_scores(np.hstack([values, -values]))[:, : values.shape[1]]
    known = ~np.isnan(values)
    centred = design.centred(np.nan_to_num(values)[..., None], 1.0 * known[..., None])[..., 0]
    return normal_scores(np.where(known, centred, np.nan))


def _columns(values: Floats, design: Design, plain: Tests, tests: Tests) -> dict[str, Floats]:
    """Return the means at equal covariates, and the tested effect in the edges' own units."""
    known = ~np.isnan(values)
    counts = known.sum(axis=1).clip(min=1)
    mean = values.sum(axis=1, where=known) / counts
    found = {"mean": mean}
    if design.kind == "groups":
        first = mean - np.vecdot(known @ design.tested, plain.effects) / counts
        means = first, *(first + plain.effects.T)
        found = {f"mean_{label}": m for label, m in zip(design.labels, means, strict=True)}
    if tests.effects.shape[1] > 1:
        return found | {"pvalue": tests.pvalues}
    # The slope of the values on their normal scores, or 1.
    units = plain.lengths / np.where(tests.lengths > 0, tests.lengths, 1)
    if tests is not plain:
        units *= np.abs(np.vecdot(plain.loadings, tests.loadings))
    effect, margin = units * tests.effects[:, 0], units * tests.margin
    name = {"groups": "difference", "trait": "slope", "common": "mean"}[design.kind]
    found |= {name: effect, "lower": effect - margin, "upper": effect + margin}
    return {"direction": np.where(effect < 0, -1.0, 1.0)} | found | {"pvalue": tests.pvalues}


def matrix_evidence(rows: Rows, groups: Any, options: Options) -> Evidence:
    """Test each edge of the subjects' matrices."""
    if groups is not None:
        groups = one_per_label(groups, rows.index, "groups", rows.table, "row")
    table = _usable(rows, pd.Series(0, rows.index) if groups is None else groups, options)
    table, design = _designed(table, groups)
    by_rank = _ranked_trait(design) if options.ranks else None
    design = by_rank or design
    values = design.averaged(table.columns)
    plain = tests = edge_tests(values, design)
    if np.isnan(plain.pvalues[plain.lengths > 0]).all():
        raise InputError(
            "No edge varies among enough subjects to be tested. Check that the matrices differ, "
            "and that all groups have values."
        )
    ranked = options.ranks == "normal"
    if options.ranks == "auto" and design.kind != "common" and _has_heavy_tails(values, plain):
        ranked = True
        note(
            "The edges are skewed or heavy-tailed, so the normal scores of their ranks were "
            "tested. To test the values, pass ",
            option("rank_transform", False),
            ".",
        )
    terms = design.terms.shape[1] - 1
    if ranked:  # ranks bend a straight relation to a covariate
        design = replace(design, terms=curved(design_of(table.covariates), table.covariates).matrix)
        tests = edge_tests(_as_scores(values, design), design)
    varying = (plain.lengths > 0) & (tests.lengths > 0)
    columns = {name: v[varying] for name, v in _columns(values, design, plain, tests).items()}
    loadings = tests.loadings[varying]
    return Evidence(
        nodes=rows.nodes,
        layout=rows.layout,
        varying=varying,
        columns=columns,
        loadings=loadings,
        contrasts=contrasts_of(design.cleared(design.tested[None])[0]),
        guides=whitened(loadings, design.freedom),
        design=design,
        statistic=MatrixStatistic(design, loadings),
        origin={
            "values": "edge",
            "n": int(design.unit[-1]) + 1,
            "sizes": design.members.sum(axis=0).astype(int).tolist(),
            "covariates": terms,
            "rank_transform": ranked,
            "ranked_trait": by_rank is not None,
        },
    )
