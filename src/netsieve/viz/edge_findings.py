"""The findings of a block-model fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import check_level
from ..edges.blockmodel.families import describe
from ..edges.blockmodel.result import NoisySBMFit
from ..edges.evaluate import error_rates
from ..edges.fit import EdgeFit
from .difference_findings import add_difference
from .directed_findings import add_directed
from .empty import closest, pair, ranking
from .findings import Figure, Findings, at_level, count, joined
from .rule_findings import add_rule
lazy from ..edges.stability import Stability

_STATISTICS = {
    "liu": ("Liu's (2013) statistic on scaled-lasso regressions", "liu"),
    "liu-lasso": ("Liu's (2013) statistic on lasso regressions", "liu"),
    "ren": ("the bivariate nodewise statistic of Ren et al. (2015)", "ren"),
    "jankova": ("the de-sparsified nodewise lasso (Jankova and van de Geer 2017)", "jankova"),
    "jankova-glasso": (
        "the de-sparsified graphical lasso (Jankova and van de Geer 2015)",
        "jankova-glasso",
    ),
    "fisher": ("Fisher's z of the partial correlation", None),
    "pearson": ("Pearson's correlation", None),
    "spearman": ("Spearman's correlation", None),
}
_USUAL = (
    "An empty list is usual when effects are weak or observations few, and the more so the more "
    "pairs are tested. It does not show that no edge exists."
)
_GRAPH = (
    "The graph of partial correlations was sampled from a pseudo-posterior by two Gibbs chains. A "
    "pair's evidence was its correlation, less what the regressions of both ends on their current "
    "neighbours imply, and its prior odds were learnt from degrees and common neighbours. At a "
    "false discovery rate of {fdr:g}, the pairs with the smallest probabilities of no edge "
    "(l-values) were selected while their mean was within the level. The blocks are the graph's "
    "communities, and did not enter the selection."
)


def describe_fit(fit: EdgeFit, fdr: float = 0.1, truth: Any = None) -> Findings:
    """Describe the edges at level `fdr`; against `truth`, a matrix or `Network`, if given."""
    edges, baseline = fit.edges(check_level(fdr)), fit.n_selected(fdr, baseline=True)
    found = Findings("Which edges are real", _summary(fit, fdr, len(edges), baseline))
    if truth is not None:
        ours, theirs = (error_rates(q <= fdr, truth) for q in (fit.qvalues, fit.baseline_qvalues))
        found.summary.append(
            f"Against the true graph, {ours.fdp:.1%} of the selected edges are false (FDP), and "
            f"{np.nan_to_num(ours.tdp):.1%} of the true ones are found (TDP). "
            f"Benjamini-Hochberg: {theirs.fdp:.1%} and {np.nan_to_num(theirs.tdp):.1%}."
        )
    found.tables["Edges, surest first"] = _shown(fit, edges)
    if fit.n_blocks > 1 or fit.column_labels is not None:
        found.details = lambda: {"Blocks": fit.blocks()}
    found.figures = _figures(fit, fdr, truth, len(edges))
    if isinstance(fit, NoisySBMFit) and fit.icl is not None:
        found.diagnostics.append(f"The integrated completed likelihood is {fit.icl:,.2f}.")
    elif fit.posterior is not None and fit.converged:
        found.diagnostics.append(
            "Two independent runs of the fit agree: on average, their probabilities of an edge "
            f"differ by {fit.disagreement:.3f}."
        )
    if fit.n_untested and not _has_regulators(fit):  # there, most pairs are no candidates
        found.diagnostics.append(f"{count(fit.n_untested, 'pair')} had no score, and no test.")
    found.diagnostics += fit.notes
    (add_difference if _is_difference(fit) else _add_methods)(found, fit, fdr)
    if edges.empty:
        found.summary += [_closest(fit), _USUAL]
        found.next_step = ranking("fit")
    return found


def _shown(fit: EdgeFit, edges: pd.DataFrame) -> pd.DataFrame:
    """Return the edges without their blocks if there is only one."""
    if fit.n_blocks == 1 and fit.column_labels is None:
        return edges.drop(columns=["source_block", "target_block"])
    return edges


def _closest(fit: EdgeFit) -> str:
    """Say which pair would head the list."""
    best = fit.qvalues == np.nanmin(fit.qvalues)
    best &= fit.lvalues == fit.lvalues[best].min()
    i, j = np.unravel_index(np.where(best, np.abs(fit.scores), -1).argmax(), best.shape)
    targets = fit.nodes if fit.columns is None else fit.columns
    return closest(pair(fit.nodes[i], targets[j], fit.directed), fit.qvalues[i, j])


def describe_controls(table: pd.DataFrame) -> Findings:
    """Describe the table of `negative_control`."""
    found = Findings("Does the error rate hold on this table", list(table.attrs["notes"]))
    found.tables["Negative controls"] = table.reset_index()
    found.methods.append(
        f"The analysis was repeated on {table.runs.iloc[0]} copies of the table with each column "
        "shuffled, and on as many with the rows of a random half of the columns shuffled together. "
        "Time series kept their memory: they were scrambled by frequency, or shifted in time."
    )
    return found


def describe_stability(table: Stability) -> Findings:
    """Describe the table of `stability`."""
    facts = table.attrs
    found = Findings("How stable is the network", list(facts["notes"]), sources=["epskamp"])
    found.methods.append(
        f"The analysis was repeated on {facts['repeats']:,} random subsamples of "
        f"{facts['share']:.0%} of the data: whole subjects if there were any, stretches of time in "
        "a series, and otherwise rows. A node's strength was the summed size of its selected edges."
    )
    if not table["listed"].any():  # without an edge, all nodes tie and none has a rank
        found.tables = {"Pairs, most stable first": table}
        return found
    found.tables = {"Edges, most stable first": table, "Nodes, strongest first": table.nodes}
    found.terms = {
        "stability": "The share of subsamples that list the pair, or keep the node near its rank.",
        "listed": "Whether the pair is an edge when the whole table is used.",
        "strength": "The summed size of a node's edges.",
        "lower": "The lower end of the range in which a node's rank lay in 90% of the subsamples.",
    }
    found.figures = [
        Figure("stability", (table,), "Edges to the right of the dotted line are stable."),
        Figure(
            "node_ranks",
            (table,),
            "The strongest nodes. Those whose ranges overlap could change places.",
        ),
    ]
    return found


def _summary(fit: EdgeFit, fdr: float, edges: int, baseline: int) -> list[str]:
    tested = count(fit.n_tested, f"tested {'direction' if fit.directed else 'pair'}")
    first = f"{count(edges, 'edge') if edges else 'No edge'} among {tested}, {at_level(fdr)}"
    if edges > 1:
        first += f": on average, {fit.expected_false(fdr):,.1f} of them are false"
    given = not fit.origin.get("statistic") and "pvalue" not in fit.edge_values
    null = f", with a null that is {describe(fit.null)}," * given
    lines = [
        f"{first}.",
        f"For comparison, the usual Benjamini-Hochberg procedure{null} selects {baseline:,}.",
    ]
    sides = {"rows" if fit.layout.bipartite else "nodes": fit.labels, "columns": fit.column_labels}
    for name, labels in sides.items():
        if labels is not None and (sizes := np.bincount(labels)).size > 1:
            lines.append(
                f"The {labels.size:,} {name} fall into {sizes.size} blocks, or groups that are "
                f"linked alike, of sizes {joined(list(map(str, sizes)))}."
            )
    returned = fit.reciprocity if edges and not _has_regulators(fit) else None
    if returned is not None and not np.isnan(returned.mean):
        lines.append(f"The estimated share of edges that also run the other way is {returned}.")
    return lines


def _has_regulators(fit: EdgeFit) -> bool:
    return fit.origin.get("statistic") == "regulators"


def _is_difference(fit: EdgeFit) -> bool:
    return fit.origin.get("statistic") == "difference"


def _figures(fit: EdgeFit, fdr: float, truth: Any, edges: int) -> list[Figure]:
    """Return the figures. Those that show edges show the listed ones, so an empty list has none."""
    network = "The edges, coloured as in the legend, and wider if larger."
    shares = "The share of the pairs within and between blocks that are listed as edges."
    scores = "The scores of all pairs. The curve of the null shows what chance alone would give."
    order = ", with the nodes ordered by block" * (fit.n_blocks > 1)
    figures = [
        (
            Figure("difference", (fit, fdr), "The edges that differ, on a ring."),
            edges and _is_difference(fit),
        ),
        (Figure("network", (fit, fdr), network), edges),
        (Figure("score_matrix", (fit,), f"The scores{order}."), True),
        (
            Figure(
                "graph_matrix", (fit, fdr), "The listed edges, in that order.", {"truth": truth}
            ),
            edges,
        ),
        (Figure("true_matrix", (fit, truth), "The true edges."), truth is not None),
        (Figure("block_matrix", (fit, fdr), shares), edges and fit.n_blocks > 1),
        (Figure("score_histogram", (fit,), scores), True),
        (Figure("discoveries", (fit, fdr), "The edges that each level would select."), True),
    ]
    return [figure for figure, wanted in figures if wanted]


def _table_methods(origin: Mapping[str, Any]) -> list[str]:
    steps = {
        "compositional": "The columns were treated as parts of a whole: their logarithms were "
        "adjusted for the mean logarithm, and the correlations for the bias that this leaves.",
        "rank_transform": "Each variable was replaced by the normal scores of its ranks.",
        "pulled": f"In {count(origin.get('pulled', 0), 'variable')} with long tails, values were "
        "limited to half a standard deviation from the normal scores of their ranks.",
        "copies": f"{count(origin.get('copies', 0), 'copied row')} did not count.",
        "centred": "Means that had been removed beforehand cost their degrees of freedom.",
        "covariates": f"These were regressed out: {', '.join(origin.get('covariates', ()))}.",
        "outliers": f"{count(len(origin.get('outliers', ())), 'outlying row')} got less weight.",
        "missing": f"{count(origin.get('missing', 0), 'cell')} had no value; their rows were kept.",
        "subjects": f"The rows of each of {count(origin.get('subjects', 0), 'subject')} counted as "
        "related, by the variables' intraclass correlations.",
        "serial": "Serial dependence was allowed for by Bartlett's formula, pair by pair.",
    }
    done = [text for name, text in steps.items() if origin.get(name)]
    return [" ".join([*done, f"A typical pair had {origin['n']:,} independent observations."])]


def _add_methods(found: Findings, fit: EdgeFit, fdr: float) -> None:
    if (statistic := fit.origin.get("statistic")) in ("regulators", "lagged"):
        # In a lagged fit, subjects and time are part of the model.
        apart = {"subjects": 0, "serial": False} if statistic == "lagged" else {}
        found.methods += _table_methods({**fit.origin, **apart})
        add_directed(found, fit, fdr)
        return
    if statistic == "graph":
        found.methods += [*_table_methods(fit.origin), _GRAPH.format(fdr=fdr)]
        if least := fit.origin.get("min_effect"):
            found.methods.append(f"A partial correlation of up to {least:g} counted as no edge.")
        if shares := fit.origin.get("factor_shares", [1] * fit.origin["factors"]):
            found.methods.append(
                f"Beforehand, {count(len(shares), 'principal component')} that could be hidden "
                "common factors were shrunk toward the level of the others, by shares of "
                f"{', '.join(f'{share:.2f}' for share in shares)}, or {sum(shares):.1f} in all."
            )
        return
    assert isinstance(fit, NoisySBMFit)
    if statistic:
        name, source = _STATISTICS[statistic]
        found.methods += _table_methods(fit.origin)
        found.methods.append(
            f"Each pair of variables was scored by {name}, and the score was put on the standard "
            "normal scale."
        )
        found.sources += [source] if source else []
    elif "pvalue" in fit.edge_values:
        found.methods.append("The p-values were converted to z-scores.")
    found.methods.append(
        f"The null law of a score was {describe(fit.null)}"
        f"{', as estimated from the scores' * fit.null_estimated}."
    )
    add_rule(found, fit, fdr)
