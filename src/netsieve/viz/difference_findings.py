"""What a fit from `infer_difference` adds to the findings of a block model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..edges.fit import EdgeFit
from .findings import Findings, count
from .rule_findings import add_rule

_SELECTION = (
    "Edges were selected at a false discovery rate of {fdr:g} by a weighted Benjamini-Hochberg "
    "procedure (Genovese, Roeder and Wasserman 2006). Each edge's weight came from the other "
    "edges alone: from a stochastic block model of their scores without the noise that they "
    "share, and from how far that noise had moved the edge."
)


def add_difference(found: Findings, fit: EdgeFit, fdr: float) -> None:
    """Give `found` the title, the summary lines and the methods of a comparison."""
    origin = fit.origin
    found.title, effect, who = _question(origin)
    found.summary[:0] = [
        f"The test is of {who}.",
        f"A separate test of whether there is any {effect} at all gives "
        f"p = {origin['global_pvalue']:.3g}, from {origin['samples']:,} permutations.",
    ]
    if fit.n_selected(fdr):
        found.summary.insert(3, _directions(fit, fdr))
    if fit.method != "weighted":  # a saved fit, whose method was another
        found.methods.append("The fit was made by netsieve 0.2.0, whose manual gives its method.")
        return
    found.methods.append(_scoring(origin, who))
    if origin["values"] == "edge":
        found.methods.append(_SELECTION.format(fdr=fdr))
        found.sources.append("genovese")
    else:  # no shared noise is taken out of observations
        add_rule(found, fit, fdr)


def _question(origin: Mapping[str, Any]) -> tuple[str, str, str]:
    """Return the title, the name of an effect, and what was compared."""
    labels, n, paired = origin["labels"], origin["n"], origin["paired"]
    if origin["kind"] == "common":
        who = f"the mean of {n:,} subjects against 0"
        return "Which edges the subjects have in common", "edge", who
    if origin["kind"] == "trait":
        who = f"the slope on {labels[0]}, {'within' if paired else 'among'} {n:,} subjects"
        return f"Which edges change with {labels[0]}", "change", who
    units = "subjects" if origin["values"] == "edge" else "observations"
    if not paired:
        labels = [
            f"{name} ({k:,} {units})" for name, k in zip(labels, origin["sizes"], strict=True)
        ]
    who = f"{labels[1]} against {labels[0]}"
    if len(labels) > 2:
        who = f"any difference among {', '.join(labels[:-1])} and {labels[-1]}"
    return "Which edges differ", "difference", who + f", within each of {n:,} subjects" * paired


def _directions(fit: EdgeFit, fdr: float) -> str:
    labels, edges = fit.origin["labels"], fit.edges(fdr)
    if len(labels) > 2:
        highest = edges[list(fit.edge_values)[: len(labels)]].to_numpy().argmax(axis=1)
        counts = zip(labels, np.bincount(highest, minlength=len(labels)), strict=True)
        return " ".join(f"Highest in {label}: {number:,}." for label, number in counts)
    up, down = (np.count_nonzero(edges["direction"] == sign) for sign in (1, -1))
    if fit.origin["kind"] == "groups":
        return f"Higher in {labels[1]}: {up:,}. Higher in {labels[0]}: {down:,}."
    if fit.origin["kind"] == "trait":
        return f"Rising with {labels[0]}: {up:,}. Falling: {down:,}."
    return f"Positive: {up:,}. Negative: {down:,}."


def _scoring(origin: Mapping[str, Any], who: str) -> str:
    test = "Each edge was tested by a linear model that allows unequal variances"
    if origin["values"] != "edge":
        test = (
            f"Each pair got the larger p-value of two tests of its {origin['values']}, one by "
            "Fisher's z and one by the scatter of its own rows"
        )
    flips = origin["kind"] == "common" or (origin["paired"] and origin["kind"] == "trait")
    steps = {
        "compositional": "The columns were treated as parts of a whole.",
        "rank_transform": "The values were replaced by the normal scores of their ranks.",
        "ranked_trait": "The trait was replaced by the normal scores of its ranks.",
        "covariates": f"Covariates ({count(origin['covariates'], 'term')}) were held fixed.",
        "serial": "Serial dependence was allowed for by Bartlett's formula.",
    }
    return " ".join(
        [
            f"{test}, for {who}.",
            *(text for name, text in steps.items() if origin.get(name)),
            "Estimates, intervals and p-values are not corrected for selection. The p-value for "
            f"any effect at all is from {origin['samples']:,} "
            f"{'flips of the signs of subjects' if flips else 'permutations of the labels'}, "
            "with the mean likelihood ratio of the edges as the statistic.",
        ]
    )
