"""The meaning of the columns, abbreviations and notation in a report."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ..core.results import with_row_labels
from .findings import Findings

_COLUMNS = {
    "score": "The evidence for an edge. The further it is from 0, the stronger the evidence.",
    "partial_correlation": "The correlation of two variables when the others are held fixed.",
    "coefficient": "How far the target moves as the source rises by one, in standard deviations.",
    "lag": "The likeliest delay from source to target, in steps.",
    "difference": "The value in the second group minus that in the first.",
    "direction": "1 if the edge rises, and -1 if it falls.",
    "lower": "The lower end of the effect's 95% interval, which ignores that it was selected.",
    "upper": "The upper end of that interval.",
    "shared": "The number of neighbours that the two nodes have in common.",
    "observed": "The value in your network.",
    "expected": "The value that chance alone would typically give.",
    "std": "The standard deviation of the value among the random graphs.",
    "z": "Observed minus expected, in standard deviations.",
    "ratio": "Observed divided by expected. In a figure, 2\u00d7 means twice the expected value.",
    "pvalue": "How often chance alone gives a value as extreme, before any correction.",
    "lvalue": "The probability that this one pair is no edge.",
    "qvalue": "The lowest false discovery rate at which this row would be listed. That rate is the "
    "share of the listed rows that are false, on average.",
    "source_block": "A block is a group of nodes that are linked alike. They are numbered from 0.",
    "probability": "How sure it is that the node belongs to that block.",
    "explained_by": "The first thing to keep after which the pattern no longer stands out.",
    "aic": "Akaike's criterion: the misfit plus a charge for each parameter.",
    "aicc": "Akaike's criterion, corrected for small networks.",
    "bic": "The Bayesian criterion, which charges more for each parameter.",
}
_MODELS = {
    "UBCM": "undirected binary configuration model",
    "DBCM": "directed binary configuration model",
    "RBCM": "reciprocal binary configuration model",
    "BiCM": "bipartite configuration model",
    "UECM": "undirected enhanced configuration model",
    "DECM": "directed enhanced configuration model",
    "BiECM": "bipartite enhanced configuration model",
    "CReM": "conditional reconstruction method",
    "DCReM": "directed conditional reconstruction method",
    "BiCReM": "bipartite conditional reconstruction method",
    "CRWCM": "conditionally reciprocal weighted configuration model",
    "BiWCM": "bipartite weighted configuration model",
    "ContinuousBiWCM": "bipartite weighted configuration model for continuous weights",
}
_KEPT = {
    "UBCM": "each node's number of links",
    "DBCM": "each node's numbers of links out and in",
    "RBCM": "each node's numbers of one-way links out, one-way links in and mutual links",
    "BiCM": "each node's number of links",
    "BiWCM": "the total weight at each node",
    "ContinuousBiWCM": "the total weight at each node",
}
_MAN = (
    "The code of a pattern of three nodes. Its digits count the mutual, one-way (asymmetric) and "
    "unlinked (null) pairs. D, U, C and T mean down, up, cyclic and transitive."
)


def terms_of(found: Findings, details: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """Return the meanings of a section's own terms, and of the columns of its tables."""
    tables = [table for table in (*found.tables.values(), *details.values()) if len(table)]
    names = {str(name) for table in tables for name in with_row_labels(table.head(1))}
    names |= {name.rpartition("_")[0] for name in names}  # as in z_degrees
    return {name: text for name, text in _COLUMNS.items() if name in names} | found.terms


def model_terms(models: Iterable[str]) -> dict[str, str]:
    """Return the meanings of the abbreviations of null models, in whatever case they are given."""
    wanted = {name.lower() for name in models}
    return {
        name: f"The {meaning}: random graphs that keep "
        f"{_KEPT.get(name, 'the number of links and their total weight at each node')}."
        for name, meaning in _MODELS.items()
        if name.lower() in wanted
    }


def motif_terms(facts: Mapping[str, Any]) -> dict[str, str]:
    """Return the meaning of the notation in a table of motifs that has these ``attrs``."""
    if "man" in facts:
        return {"M1 to M13": "The 13 ways in which three nodes can be connected.", "man": _MAN}
    if "names" not in facts:
        return {}
    terms = {"motif": "A small pattern of links. Its number identifies its shape."}
    if facts["kind"] == "bipartite":
        terms["2x3 110/011"] = (
            "A motif of 2 nodes on one side and 3 on the other. Each of the first has a group of "
            "digits, with 1 for a link."
        )
    elif facts["kind"] == "directed":
        terms["a>b"] = "A link from node a to node b. The letters stand for any nodes."
    else:
        terms["a-b"] = "A link between nodes a and b. The letters stand for any nodes."
    if facts.get("edge_types"):
        terms["a colon"] = "What follows it is the type of that link."
    if facts.get("node_types"):
        terms["an equals sign"] = "What follows it is the type of that node."
    return terms
