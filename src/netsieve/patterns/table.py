"""The table of a conditional test, and how it prints."""

from html import escape
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import Message, option
from ..core.metric import not_finite
from ..core.results import Counts, Table, annotate, z_scores
from .conditional import NullSamples
from .correction import MOST_UNPOOLED, qvalues
from .nulls import Null

MOST_IN_ORDER = 13  # longer tables print with their findings first
_PRINTED = 25
_STUCK = 0.8  # the share of links that stay in place
_FEW_LINKS = 20


def varying(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that are a test: not the same in the graph and in every sample."""
    plain = pd.DataFrame(table)
    plain.attrs = {}  # pandas copies them at every step
    if not {"std", "z"} <= set(table):
        return plain
    return plain[(plain["std"] != 0) | (plain["z"] != 0)]


def enough_samples(fdr: float, rows: int = MOST_UNPOOLED, sides: int = 2) -> int:
    """Return the samples with which one row alone can stand out; by default, in any table."""
    return ceil(sides * (rows if rows <= MOST_UNPOOLED else 1) / fdr - 1e-9) - 1


def too_few_samples(table: pd.DataFrame, fdr: float, facts: Any = None) -> Message | None:
    """Say so if nothing stands out, but there were too few samples for a lone row to."""
    facts, rows = facts or table.attrs, varying(table).dropna(subset="pvalue")
    needed = enough_samples(fdr, len(rows), 1 + (facts["alternative"] == "two-sided"))
    if facts["samples"] >= needed or (rows["qvalue"] <= fdr).any():
        return None
    return Message(
        f"the test is undecided: {facts['samples']:,} samples are too few for a lone finding to "
        f"reach a false discovery rate of {100 * fdr:g}%. Pass at least ",
        option("samples", needed),
        ".",
    )


def findings_first(table: pd.DataFrame) -> pd.DataFrame:
    """Sort by q-value, with excesses before deficits, and then by the size of z."""
    z = table["z"].to_numpy()
    size = np.where(np.isnan(z), np.inf, abs(z))
    qvalue = table["qvalue"].to_numpy()
    sure_excess = (qvalue <= 0.05) & (table["observed"] > table["expected"]).to_numpy()
    return table.iloc[np.lexsort((-size, qvalue, ~sure_excess))]


def shown(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a test that are worth reading, in the order in which to read them."""
    rows = varying(table)
    sortable = {"observed", "expected", "z", "qvalue"} <= set(table)
    return findings_first(rows) if len(table) > MOST_IN_ORDER and sortable else rows


def times(ratio: float, sign: str = "x") -> str:
    """Write a ratio with the digits that tell it from 1."""
    if not np.isfinite(ratio):
        return "new"
    if 0 < ratio < 0.1:
        return f"{ratio:.1g}{sign}"
    digits = 0 if ratio >= 10 else 1 if ratio >= 2 else 2 if abs(ratio - 1) >= 0.01 else 3
    return f"{ratio:,.{digits}f}{sign}"


def _with_names(rows: pd.DataFrame, facts: Any) -> pd.DataFrame:
    """Return rows to print, with each motif's code or name beside its label."""
    names = facts.get("man") or facts.get("names")
    if not names or rows.index.name == "man" or rows.index.nlevels > 1:
        return rows
    return rows.rename(index=lambda label: f"{label!s:<3} {brief_name(label, names)}".rstrip())


def brief_name(label: Any, names: dict[Any, str]) -> str:
    """Return a motif's name, unless that only repeats the links that its label lists."""
    name = names.get(label, "")
    return "" if ">" in name and ">" in str(label) else name


class NamedCounts(Counts):
    """Counts that print with the names of their motifs."""

    def __repr__(self) -> str:
        return "\n".join(
            [repr(_with_names(self.to_frame(), self.attrs)), *self.attrs.get("notes", [])]
        )


class ResultTable(Table):
    """A `Table` that prints its findings first, and leaves out the rows that cannot vary."""

    def _view(self) -> tuple[pd.DataFrame, list[str]]:
        rows, notes = shown(self), list(self.attrs.get("notes", []))
        if rows.empty:
            rows = pd.DataFrame(self)
        if len(rows) > _PRINTED:
            notes.insert(0, f"... and {len(rows) - _PRINTED:,} more rows, which the table holds.")
        return _with_names(rows.head(_PRINTED), self.attrs), notes

    def __repr__(self) -> str:
        rows, notes = self._view()
        return "\n".join([rows.to_string(), *notes])

    def _repr_html_(self) -> str:
        rows, notes = self._view()
        return rows.to_html(notebook=True) + "".join(f"<p>{escape(note)}</p>" for note in notes)


def ratios(observed: Any, expected: Any) -> Any:
    """Return observed over expected; NaN where both are 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(observed, np.float64) / expected


def _mixing_notes(result: NullSamples, correlation: float, links: int) -> list[Message]:
    """Warn of a chain that moves too little.

    That most links stay in place is no sign of it: dense parts keep theirs in every null graph.
    """
    alike = correlation > max(0.5, 3 / len(result.values) ** 0.5)  # beyond what chance gives
    more_steps = Message(option("steps"), f" above {result.steps:,}.")
    stuck = alike or (1 - result.stayed) * links < _FEW_LINKS <= links
    if stuck and result.acceptance > 0 and result.stayed > _STUCK:
        return [
            Message(
                f"The chain can hardly move: {result.stayed:.0%} of the links stayed in place. "
                "The p-values hold, but real patterns may be missed. Keep less, or raise ",
                more_steps,
            )
        ]
    warning = (
        f"Successive samples are alike (autocorrelation {correlation:.2f}). The p-values hold, "
        "but expected and z are rough: raise "
    )
    return [Message(warning, more_steps)] * alike


def result_table(
    result: NullSamples, index: pd.Index, null: Null, alternative: str, *more_notes: str
) -> ResultTable:
    """Return the table that conditional tests share."""
    expected, std = result.moments()
    pvalues, fixed = result.pvalues(alternative), result.fixed()
    columns = {
        "observed": result.observed,
        "expected": expected,
        "std": std,
        "z": z_scores(result.observed, expected, std),
        "pvalue": pvalues,
        "qvalue": qvalues(pvalues, np.vstack([result.observed, result.values]), fixed, alternative),
        "ratio": ratios(result.observed, expected),
    }
    table = ResultTable(columns, index=index.copy())
    table.draws = pd.DataFrame(result.values, columns=table.index, copy=False)
    samples, title = len(result.values), getattr(null, "title", null.name.upper())
    correlation = float(result.autocorrelation().max(initial=0.0))
    notes = [
        f"Null: {title}, {samples:,} rewired graphs with the same {null.kept}.",
        *more_notes,
    ]
    if result.acceptance == 0 and fixed.all():
        notes.append("No rewiring was possible, so nothing can be significant.")
    elif fixed.all():
        notes.append("Every value is fixed: it is the same in every sample, and is no test.")
    elif fixed.any():
        notes.append(
            f"Rows that are the same in every random graph are neither tested nor shown: "
            f"{fixed.sum():,} of the {fixed.size:,}."
        )
    consequence = "Its p-value holds, but inf has no mean or z, and NaN is left out of them."
    notes += not_finite(np.vstack([result.observed, result.values]), index, consequence)
    notes += _mixing_notes(result, correlation, null.network.n_edges)
    return annotate(
        table,
        null.network.cleaning,
        *notes,
        null=null.name,
        title=title,
        kept=null.kept,
        alternative=alternative,
        samples=samples,
        steps=result.steps,
        acceptance=result.acceptance,
        autocorrelation=correlation,
    )
