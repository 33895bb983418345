"""The findings of motif and metric tests: of one graph, of a ladder, and of several networks."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..core.errors import Message, option
from ..patterns.ladder import UNDECIDED, ladder_order
from ..patterns.profiles import motif_profiles, side_by_side
from ..patterns.table import MOST_IN_ORDER, shown, too_few_samples, varying
from .findings import Figure, Findings, at_level, count, joined
from .glossary import model_terms, motif_terms
from .leading import clearest_first, in_excess, ladder_signs, leading_motifs, some_of
from .motif_words import (
    Facts,
    after_tests,
    are_motifs,
    called,
    closest_row,
    correction,
    listed,
    next_test,
    with_codes,
)

_TITLE = "Which patterns are surprising"
_WAYS = {1: "too common", -1: "too rare"}


def _findings(rows: pd.DataFrame, facts: Facts, fdr: float) -> dict[str, pd.DataFrame]:
    """Return the excesses and the deficits that stand out, each under the words for them."""
    sure = clearest_first(rows[rows["qvalue"] <= fdr])
    more, less = ("More common", "Less common") if are_motifs(facts) else ("Higher", "Lower")
    parts = {more: sure[in_excess(sure)], less: sure[~in_excess(sure)]}
    return {f"{words} than expected": part for words, part in parts.items() if len(part)}


def _named_findings(rows: pd.DataFrame, facts: Facts, fdr: float) -> list[str]:
    ratio = "ratio" if are_motifs(facts) else None
    return [
        f"{words} ({len(part):,}): {listed(part, facts, ratio)}."
        for words, part in _findings(rows, facts, fdr).items()
    ]


def _stand_out(sure: int, tested: int, fdr: float) -> str:
    return f"{sure:,} of {count(tested, 'pattern')} stand{'s' * (sure == 1)} out {at_level(fdr)}."


def _verdict(table: pd.DataFrame, fdr: float) -> list[str]:
    facts, rows = table.attrs, varying(table)
    against = f"Against random graphs with the same {facts['kept']} ({facts['title']})"
    if sure := int((rows["qvalue"] <= fdr).sum()):
        return [
            f"{against}, {_stand_out(sure, len(rows), fdr)}",
            *_named_findings(rows, facts, fdr),
        ]
    verdict = too_few_samples(table, fdr) or f"nothing stands out {at_level(fdr)}."
    return [Message(f"{against}, ", verdict), closest_row(rows, facts)]


def _tables(table: pd.DataFrame, fdr: float) -> dict[str, pd.DataFrame]:
    """Return a test's tables. A long one is split, so that its excesses hide no deficit."""
    named, null = with_codes(table), table.attrs["title"]
    rows = named.loc[shown(table).index]
    parts = _findings(rows, table.attrs, fdr) if len(rows) > MOST_IN_ORDER else {}
    parts = parts or {"Observed": rows if len(rows) else named[named["observed"] != 0]}
    if (loops := _signed_loops(named)) is not None:
        parts["Signed feed-forward loops"] = loops
    return {f"{words}, against the {null}": part for words, part in parts.items()}


def _long_tables(tables: Sequence[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {
        f"All {len(rows):,} patterns, against the {table.attrs['title']}": clearest_first(rows)
        for table in tables
        if len(rows := varying(with_codes(table))) > MOST_IN_ORDER
    }


def describe_tests(tables: Sequence[pd.DataFrame], fdr: float = 0.05) -> Findings:
    """Describe results of `motif_test` or `metric_test` on one graph."""
    found = Findings(_TITLE, [], sources=["squartini", "besag"])
    found.details = lambda: _long_tables(tables)
    for table in tables:
        facts, null, rows = table.attrs, table.attrs["title"], shown(table)
        found.summary += _verdict(table, fdr)
        for caption, part in _tables(table, fdr).items():
            found.tables[caption + f" ({len(found.tables) + 1})" * (caption in found.tables)] = part
        found.terms |= model_terms([facts["null"]]) | motif_terms(facts)
        found.diagnostics += [note for note in facts["notes"] if note not in found.diagnostics]
        found.methods.append(
            f"The graph was compared with {facts['samples']:,} rewired graphs with the same "
            f"{facts['kept']}: the {facts['null'].upper()} (Squartini and Garlaschelli 2011) given "
            f"its constraints. P-values are {facts['alternative']}, from the Monte Carlo test of "
            "Besag and Clifford (1989)."
        )
        if "draws" in facts:
            found.terms["lower"] = "The lower end of the 90% interval for the hidden graph's count."
            found.methods.append(
                "Each link counted by its posterior probability, and was rewired among links of "
                "like probability. The calibration of these p-values rests on simulation."
            )
        if getattr(table, "draws", None) is not None and len(rows):
            row = rows["z"].abs().fillna(0).idxmax()
            caption = f"The most extreme pattern under the {null}: {called(row, facts)}."
            found.figures.append(Figure("null_distribution", (table, row), caption))
    found.methods.append(correction(fdr))
    found.next_step = after_tests("motif_test" if are_motifs(facts) else "metric_test", tables, fdr)
    families: dict[Any, list[pd.DataFrame]] = {}
    for table in tables:
        if ("man" in table.attrs or "size" in table.attrs) and len(varying(table)):
            key = [table.attrs.get(name) for name in ("size", "edge_types", "node_types")]
            families.setdefault(repr(key), []).append(table)
    caption = (
        "How far each count lies from that in the random graphs, in standard deviations (z). "
        "2\u00d7 means twice as common as there."
    )
    found.figures[:0] = [
        Figure("motif_profile", (alike,), caption, {"fdr": fdr}, True)
        for alike in families.values()
    ]
    return found


def _signed_loops(named: pd.DataFrame) -> pd.DataFrame | None:
    if "name" not in named or not (signed := named["name"].str.contains("coherent type")).any():
        return None
    loops = named[signed].sort_values("name")
    return loops.assign(name=loops["name"].str.removeprefix("feed-forward loop, "))


def _nulls_in(notes: Sequence[str]) -> dict[str, str]:
    """Return the meanings of the null models that the notes name."""
    return model_terms(re.findall(r"Null: (\w+)", " ".join(notes)))


def _turns(signs: pd.DataFrame, facts: Facts) -> list[str]:
    """Name the motifs that stand out one way, and under a stricter null the other way."""
    before, lines = signs.where(signs != 0).ffill(axis=1).shift(axis=1), []
    for rung in signs:
        for sign, way in _WAYS.items():
            if len(part := signs[(before[rung] == sign) & (signs[rung] == -sign)]):
                lines.append(
                    f"Once the random graphs keep the {rung}, {listed(part, facts)} "
                    f"turn{'s' * (len(part) == 1)} from {way} to {_WAYS[-sign]}."
                )
    return lines


def _ladder_summary(rows: pd.DataFrame, facts: Facts) -> list[str]:
    signs, (_, *stricter), top = ladder_signs(rows), facts["rungs"], list(facts["rungs"])[-1]
    first, *others = (signs != 0).sum()
    then = "".join(
        f"; {n} when they also keep the {r}" for n, r in zip(others, stricter, strict=True)
    )
    lines = [
        f"Of {count(len(rows), 'pattern')}, {first} stand out {at_level(facts['fdr'])} when the "
        f"random graphs keep the degrees{then}."
    ]
    if undecided := int((rows["explained_by"] == UNDECIDED).sum()):
        few = f"The samples are too few to say what explains {count(undecided, 'pattern')}. Raise "
        lines = [Message(few, option("samples"), ".")]
    elif not signs.any(axis=None):
        tests = [rows[[f"z_{r}", f"qvalue_{r}"]].set_axis(["z", "qvalue"], axis=1) for r in signs]
        lines.append(closest_row(pd.concat(tests), facts))
    for rung in stricter:
        if len(part := rows[rows["explained_by"] == rung]):
            lines.append(f"Explained by {rung}: {listed(part, facts)}.")
    lines += _turns(signs, facts)
    for sign, way in _WAYS.items():
        if len(part := rows[signs[top] == sign]):
            names = listed(part, facts, f"ratio_{top}")
            lines.append(f"With the {joined(list(signs))} kept, these are {way}: {names}.")
    return lines


def describe_ladder(table: pd.DataFrame) -> Findings:
    """Describe a result of `motif_ladder`."""
    facts, rows = table.attrs, ladder_order(table)
    rungs, fdr = list(facts["rungs"]), facts["fdr"]
    undecided = bool((rows["explained_by"] == UNDECIDED).any())
    settled = not undecided and ladder_signs(rows).any(axis=None)
    columns = ["observed", *(f"z_{rung}" for rung in rungs), f"ratio_{rungs[-1]}", "explained_by"]
    named = with_codes(table).loc[rows.index]
    caption = (
        "Each row keeps more of the network. Blue is too common and red too rare, and 2\u00d7 "
        "means twice as common as in the random graphs. A motif is explained where its numbers end."
    )
    return Findings(
        _TITLE,
        _ladder_summary(rows, facts),
        {"The ladder of nulls": named[[*named.columns.intersection(["man", "name"]), *columns]]},
        lambda: {"All values": named},
        [Figure("ladder", (table,), caption, wide=True)] * bool(len(rows)),
        list(facts["notes"]),
        [
            f"The graph was compared with {facts['samples']:,} rewired graphs for each null, by "
            "the Monte Carlo test of Besag and Clifford (1989). They kept: "
            + "; then ".join(facts["rungs"].values())
            + ".",
            correction(fdr),
        ],
        ["besag"],
        _nulls_in(facts["notes"]) | motif_terms(facts),
        None if settled else next_test("motif_ladder", facts, fdr, undecided),
    )


def describe_networks(networks: Any, fdr: float = 0.05, seed: int | None = None) -> Findings:
    """Describe a result of `motif_profiles`, or the dict that it takes."""
    table = networks if isinstance(networks, pd.DataFrame) else motif_profiles(networks, rng=seed)
    summary = [f"{count(len(table.attrs['networks']), 'network')}, with like profiles together."]
    undecided = False
    for name, tested in table.attrs["networks"].items():
        rows, facts = varying(table.loc[name]), table.attrs["tests"].get(name)
        if facts and (why := too_few_samples(rows, fdr, facts)):
            summary.append(Message(f"{name}: ", why))
            undecided = True
            continue
        about = _named_findings(rows, table.attrs, fdr) or [closest_row(rows, table.attrs)]
        sure = int((rows["qvalue"] <= fdr).sum())
        summary.append(" ".join([f"{name}: {_stand_out(sure, tested, fdr)}", *about]))
    settled = not undecided and (table["qvalue"] <= fdr).any()
    profiles = (
        side_by_side(table, "profile")[leading_motifs(table, fdr)].round(2).rename(columns=str)
    )
    some = some_of(profiles.shape[1], varying(table).index.get_level_values(-1).nunique())
    caption = "Each network's z-scores at unit length, clustered by average linkage."
    return Findings(
        "Motifs of several networks",
        summary,
        {f"Significance profiles{some}": profiles},
        lambda: {"All values": varying(with_codes(table))},
        [Figure("profile_heatmap", (table,), caption, {"fdr": fdr}, True)],
        list(table.attrs["notes"]),
        [
            "Each network was compared with rewired copies of itself, by the Monte Carlo test of "
            "Besag and Clifford (1989). Q-values are within each network.",
            correction(fdr),
        ],
        ["besag"],
        _nulls_in(table.attrs["notes"]) | motif_terms(table.attrs),
        None if settled else next_test("motif_profiles", table.attrs, fdr, undecided),
    )
