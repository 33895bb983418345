"""The findings of null models and projections."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..core.cleaning import Cleaning
from ..patterns.table import varying
from .empty import closest, pair, ranking
from .findings import Figure, Findings, at_level, count, joined
from .glossary import model_terms, motif_terms
from .motif_words import with_codes
lazy from ..nullmodels.catalogue import compare


def describe_scores(table: pd.DataFrame) -> Findings:
    """Describe z-scores against a fitted ensemble, or any other table with notes."""
    notes = [note for note in table.attrs.get("notes", []) if not note.startswith("Input")]
    found = Findings("The fitted ensemble" if "z" in table else "Table", notes)
    found.terms = motif_terms(table.attrs)
    found.tables["Values"] = varying(with_codes(table)) if "man" in table.attrs else table
    if "man" in table.attrs and "z" in table:
        caption = "Z-scores against the fitted ensemble. They are no test."
        found.figures.append(Figure("motif_profile", (table,), caption, wide=True))
    return found


def _cleaned(cleaning: Cleaning) -> list[str]:
    return [f"Input: {cleaning}."] if str(cleaning) else []


def _fit_of(model: Any) -> str:
    return f"The fitted {model.name} misses the values that it keeps by {model.residual:.1e}."


def _kept_by(model: Any) -> str:
    return joined([name.replace("_", " ") for name in model.sequence_names()])


def criteria(models: Sequence[Any]) -> list[pd.DataFrame]:
    """Return a comparison for each group of models whose likelihoods are of the same data."""
    groups: dict[tuple[str, str], list[Any]] = {}
    for model in models:
        groups.setdefault((model.kind, model.likelihood_of), []).append(model)
    return [compare(*group).assign(describes=what) for (_, what), group in groups.items()]


def _best_model(table: pd.DataFrame, by: str, what: str) -> str:
    """Word the lead of the first model under the criterion `by`, as far as the BIC bears it out."""
    name, best = {"aicc": "AICc", "aic": "AIC"}[by], table.index[0]
    if len(table) == 1:
        return f"Only one model describes the {what}: the {best}."
    gap, rival = table[f"delta_{by}"].iloc[1], table["bic"].iloc[1:].idxmin()
    bic_gap = table["bic"][rival] - table["bic"][best]
    lead = f"{name} is {gap:,.1f} below that of the {table.index[1]}"
    if bic_gap < 0:
        return (
            f"For the {what}, the criteria disagree. The {best}'s {lead}, but the BIC, which "
            f"charges more for each parameter, prefers the {rival} by {-bic_gap:,.1f}."
        )
    least = min(gap, bic_gap)
    verdict = "clearly best" if least > 10 else "best" if least > 2 else "about as good as any"
    return (
        f"For the {what}, the {best} is {verdict}: its {lead}, and its BIC {bic_gap:,.1f} below "
        f"that of the {rival}."
    )


def describe_models(models: Sequence[Any]) -> Findings:
    """Describe null models that were fitted to one graph."""
    found = Findings("Null models", [], sources=["squartini"])
    found.terms = model_terms(model.name for model in models)
    for table in criteria(models):
        by, what = (
            "aicc" if table["aicc"].max() < float("inf") else "aic",
            table["describes"].iloc[0],
        )
        found.summary.append(_best_model(table, by, what))
        columns = ["log_likelihood", "parameters", "aic", "aicc", "bic", f"weight_{by}"]
        found.tables[f"Models of the {what} (lower criteria are better)"] = table[columns]
    for model in models:
        found.diagnostics.append(_fit_of(model))
        caption = f"Every point is on the line if the {model.name} meets its constraints."
        found.figures.append(Figure("constraints", (model,), caption))
        found.methods.append(f"The {model.name} keeps each node's {_kept_by(model)}.")
    found.diagnostics += _cleaned(models[0].cleaning)
    found.methods.insert(
        0,
        "Maximum-entropy models (Squartini and Garlaschelli 2011) were fitted by maximum "
        "likelihood, with one parameter for each node and constraint.",
    )
    return found


def describe_projection(projection: Any, fdr: float | None = None) -> Findings:
    """Describe a validated projection."""
    fdr = fdr or projection.fdr
    edges, null = projection.edges(fdr), projection.null
    summary = (
        f"{len(edges):,} of the {projection.n_tests:,} pairs of {projection.side} share more "
        f"neighbours than their degrees explain, {at_level(fdr)}."
    )
    method = (
        "Each pair's number of shared neighbours was tested against the bipartite configuration "
        "model with the exact Poisson-binomial law (Saracco et al. 2017). The "
        f"Benjamini-Hochberg correction covered all pairs, at level {fdr:g}."
    )
    found = Findings(
        "Validated projection",
        [summary],
        {"Validated pairs, surest first": edges},
        figures=[Figure("network", (projection, fdr), "The validated pairs.")] * bool(len(edges)),
        diagnostics=[_fit_of(null), *_cleaned(null.cleaning)],
        methods=[method],
        sources=["saracco"],
        terms=model_terms([null.name]),
    )
    if edges.empty:
        found.summary += _why_no_pair(projection)
        found.next_step = ranking("projection")
    return found


def _why_no_pair(projection: Any) -> list[str]:
    if not projection.pvalue.size:
        return [f"No two {projection.side} have a neighbour in common."]
    best = projection.pvalue.argmin()
    ends = projection.nodes[[projection.first[best], projection.second[best]]]
    shared = f"{pair(*ends)}, which share {count(int(projection.shared[best]), 'neighbour')}"
    return [
        closest(shared, projection.qvalue[best]),
        "An empty projection is usual when most nodes have few neighbours, or when the nodes that "
        "share many are those that have many.",
    ]


def describe_samples(
    model: Any, graphs: Sequence[Any], edges: pd.DataFrame, rewired: bool, seed: int
) -> Findings:
    """Describe graphs from a null model, whose edges are all in one table."""
    how = "exactly" if rewired else "on average"
    method = (
        f"{count(len(graphs), 'graph')} came from the {model.name} (Squartini and Garlaschelli "
        f"2011), which keeps each node's {_kept_by(model)} {how}."
    )
    size = f"The mean number of edges is {len(edges) / len(graphs):,.1f}"
    size += "" if model.graph is None else f"; the observed graph has {model.graph.n_edges:,}"
    return Findings(
        "Random networks",
        [method, f"{size}. Seed: {seed}."],
        {"Edges": edges},
        figures=[
            Figure("network", (graphs[0],), "The first sample."),
            Figure("constraints", (model,), "The model meets its constraints."),
        ],
        methods=[method],
        sources=["squartini"],
        terms=model_terms([model.name]),
    )
