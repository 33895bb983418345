"""Sentences and tables that the tests of motifs, metrics and weights share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..patterns.correction import MOST_UNPOOLED
from ..patterns.table import MOST_IN_ORDER, brief_name, enough_samples, times, too_few_samples
from ..subgraphs.names import TRIADS, UNDIRECTED_TRIADS
from .empty import closest
from .findings import Step, at_level, joined
from .leading import clearest_first

type Facts = Mapping[Any, Any]
_FEW = 3  # rows that a sentence names, if they are many or their names are codes


def with_codes(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of motifs with their MAN codes, or else their names, as its first column."""
    plain, labels = pd.DataFrame(table).copy(), table.index.get_level_values(-1)
    plain.attrs = {}
    if codes := table.attrs.get("man"):
        plain.insert(0, "man", labels.map(codes))
    elif names := table.attrs.get("names"):
        plain.insert(0, "name", [brief_name(label, names) for label in labels])
    return plain


def are_motifs(facts: Facts) -> bool:
    """Return whether the rows of the table with these ``attrs`` are motifs, and not metrics."""
    return "man" in facts or "names" in facts


def _usual_name(label: Any, facts: Facts) -> str:
    """Return a motif's name in words, if it has one."""
    if "man" in facts:
        undirected = facts.get("null") == "ubcm" or facts.get("kind") == "undirected"
        return (TRIADS | (UNDIRECTED_TRIADS if undirected else {})).get(label, "")
    name = facts.get("names", {}).get(label, "")
    return "" if name[1:2] in (">", "-") and name[0].isalpha() else name


def _how_common(ratio: float) -> str:
    if not np.isfinite(ratio):
        return "never seen in the random graphs"
    return f"{times(ratio, '')} times as common" if ratio else "absent"


def called(label: Any, facts: Facts, ratio: float | None = None) -> str:
    """Return the words for a row, such as "motif 204 (bi-fan, 2.3 times as common)"."""
    about = [_usual_name(label, facts), "" if ratio is None else _how_common(ratio)]
    name = f"motif {label}" if "names" in facts else str(label)
    return f"{name} ({', '.join(filter(None, about))})" if any(about) else name


def listed(rows: pd.DataFrame, facts: Facts, ratio: str | None = None) -> str:
    """Name the first rows, with their values in the column `ratio`, and count the others."""
    most = _FEW if "names" in facts or len(rows) > MOST_IN_ORDER else MOST_IN_ORDER
    words = [
        called(label, facts, row[ratio] if ratio else None)
        for label, row in rows.head(most).iterrows()
    ]
    return joined(words + [f"{len(rows) - most:,} more"] * (len(rows) > most))


def closest_row(rows: pd.DataFrame, facts: Facts) -> str:
    """Say which row of a test came closest to standing out."""
    if (rows := rows.dropna(subset="qvalue")).empty:
        return "No value could be tested: none differs from one random graph to the next."
    best = clearest_first(rows).iloc[0]
    return closest(called(best.name, facts), best["qvalue"])


def correction(fdr: float) -> str:
    """Return the methods' sentences on the level."""
    return (
        f"Patterns were selected {at_level(fdr)}, by the Benjamini-Hochberg procedure on those "
        f"that can vary. If more than {MOST_UNPOOLED} could, their ranks among the random graphs "
        "were pooled first."
    )


def next_test(function: str, facts: Facts, fdr: float, undecided: bool) -> Step:
    """Return what to run after a test by `function` in which nothing stood out."""
    if undecided:
        samples = max(enough_samples(fdr), 999)
        options = {"--samples": samples} | ({"--motifs": True} if "draws" in facts else {})
        return Step("To decide", f"ns.{function}(..., samples={samples})", options)
    if "man" in facts and function != "weight_test" and "draws" not in facts:
        return Step("To test patterns of four nodes", f"ns.{function}(..., size=4)", {"--size": 4})
    flag = "--motifs-out" if "draws" in facts else "--out"
    code = 'ns.write_table(table, "values.csv")'
    return Step("To save every value, with its p-value", code, {flag: Path("values.csv")})


def after_tests(function: str, tables: Sequence[pd.DataFrame], fdr: float) -> Step | None:
    """Return what to run next if one of these tests is undecided, or all are empty."""
    undecided = any(too_few_samples(table, fdr) for table in tables)
    if not undecided and any((table["qvalue"] <= fdr).any() for table in tables):
        return None
    return next_test(function, tables[0].attrs, fdr, undecided)
