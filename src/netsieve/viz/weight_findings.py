"""The findings of backbones, of reconstructions and of tests of weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ..core.errors import Message, option
from ..core.network import Network
from ..nullmodels.models.reconstruction import Reconstruction
from ..patterns.backbones import Backbone
from ..patterns.table import shown, too_few_samples, varying
from ..subgraphs.links import adjacency_of, links_of
from .empty import closest, pair
from .findings import Figure, Findings, Step, at_level, count
from .glossary import model_terms, motif_terms
from .motif_words import after_tests, closest_row, correction, listed, with_codes

_METHODS = {
    "strengths": (
        "Each weight was predicted from the other edges at both its ends, by a gravity model with "
        "lognormal scatter and, for counts, Poisson noise. The p-values come from an empirical "
        "null (Efron 2004, doi:10.1198/016214504000000089): a smooth tail that was fitted to the "
        "upper half of the prediction errors, allowing for a share of outliers."
    ),
    "disparity": (
        "Each edge has the smaller of its ends' p-values under the disparity filter (Serrano, "
        "Boguna and Vespignani 2009, doi:10.1073/pnas.0808904106)."
    ),
}
_STATISTICS = {
    "flux": "The total weight of a motif's links, summed over all its copies.",
    "intensity": "The geometric mean of a motif's weights, summed over all its copies.",
}
_TAILS = {
    "lognormal": "as lognormal weights or Poisson counts do",
    "lighter": "with a lighter tail than lognormal weights have",
    "heavier": "with a heavier tail than lognormal weights have",
}


def describe_backbone(backbone: Backbone, fdr: float | None = None) -> Findings:
    """Describe a backbone, at its own level or at `fdr`."""
    network, level = backbone.network, fdr or backbone.fdr
    backbone = replace(backbone, fdr=level)
    edges = backbone.edges()
    found = Findings("Backbone", [], {"Heavy edges, surest first": edges})
    found.terms["strength"] = "The total weight of a node's edges."
    if backbone.method == "disparity":
        claim = f"pass the disparity filter, nominally {at_level(level)}"
        found.diagnostics.append(
            Message(
                "The disparity filter judges an edge by one end. Where strengths are uneven, far "
                "more of its edges are false than that level says. ",
                option("method", "strengths"),
                " takes both ends into account.",
            )
        )
    else:
        claim = f"are heavier than their ends' strengths explain, {at_level(level)}"
        tail = _TAILS[max(backbone.laws, key=backbone.laws.__getitem__)]
        found.diagnostics.append(f"The weights stray from their predictions {tail}.")
    correction = f"The Benjamini-Hochberg correction covered all edges, at level {level:g}."
    found.methods += [_METHODS[backbone.method], correction]
    size = f"{len(edges):,} of the {count(network.n_edges, 'edge')}"
    if backbone.keep is None:
        found.summary.append(f"{size} {claim}.")
    else:
        found.summary += [
            f"The backbone holds {size}. {_coverage(network, backbone.graph())}",
            f"{edges['significant'].sum():,} of them {claim}. The rest are only the best ranked.",
        ]
        found.methods.append(
            f"The backbone has the {count(len(edges), 'edge')} with the smallest p-values, after "
            "those that keep the nodes connected, as far as that size allows."
        )
    if len(edges):
        share = edges["weight"].sum() / network.edge_arrays()[2].sum()
        found.summary.append(f"The backbone carries {share:.1%} of the weight.")
        found.figures.append(Figure("network", (backbone, None), "The backbone."))
    else:
        found.summary += _why_empty(backbone)
        purpose = "For the most notable fifth of the edges, significant or not"
        found.next_step = Step(purpose, "ns.backbone(graph, keep=0.2)", {"--keep": 0.2})
    found.diagnostics += network.notes
    found.diagnostics += [f"Input: {network.cleaning}."] if str(network.cleaning) else []
    return found


def _why_empty(backbone: Backbone) -> list[str]:
    edges = backbone.edges(1)
    source, target, qvalue = (edges[name].iloc[0] for name in ("source", "target", "qvalue"))
    factor = np.exp(np.median(abs(np.log(edges["weight"] / edges["expected"]))))
    return [
        closest(pair(source, target, backbone.network.directed), qvalue),
        "An empty backbone is usual in real networks, whose heavy edges join strong nodes. Here a "
        f"typical weight is off its expected value by a factor of {factor:.2g}, and no edge stands "
        "apart from that scatter.",
    ]


def _coverage(whole: Network, part: Network) -> str:
    """Say how many of the nodes and components of a graph a part of it keeps."""
    (nodes, pieces), (kept, kept_pieces) = _nodes_and_pieces(whole), _nodes_and_pieces(part)
    if (nodes, pieces) == (kept, kept_pieces):
        return "It keeps every node and every component."
    return (
        f"It reaches {kept:,} of the {nodes:,} linked nodes, in {count(kept_pieces, 'piece')}. "
        f"Keeping every node and component takes {count(nodes - pieces, 'edge')}."
    )


def _nodes_and_pieces(network: Network) -> tuple[int, int]:
    """Count the nodes that have an edge, and the components that they form."""
    links = adjacency_of(links_of(network.adjacency, network.bipartite))
    sizes = np.bincount(connected_components(links, directed=False)[1])
    return int(sizes[sizes > 1].sum()), int((sizes > 1).sum())


def describe_reconstruction(model: Reconstruction) -> Findings:
    """Describe a model that `reconstruct` returned."""
    links = model.density * model.n_observations
    summary = [
        f"The model of {count(len(model.nodes), 'node')} is {model.kind}, and expects {links:,.1f} "
        f"links: a density of {model.density:.4g}.",
        f"The odds of a link are z = {model.z:.4g} times the strengths of its two ends.",
    ]
    names = model.binary.constraint_names
    degrees = {f"expected_{k}": model.binary.observed[row] for row, k in enumerate(names)}
    columns = dict(zip(model.constraint_names, model.observed, strict=True)) | degrees
    nodes = pd.DataFrame(columns).iloc[model.classes].set_axis(model.nodes).rename_axis("node")
    method = (
        "The network was reconstructed from its strengths and density (Cimini, Squartini, "
        "Garlaschelli and Gabrielli 2015, doi:10.1038/srep15758). Expected weights are a product "
        "of a factor for each end, fitted so that they sum to the strengths without self-loops."
    )
    return Findings(
        "Reconstruction",
        summary,
        {"The strongest nodes": nodes.nlargest(15, model.constraint_names[0])},
        figures=[Figure("constraints", (model,), "Each node's given and expected strengths.")],
        diagnostics=[f"The expected strengths are off by a share of {model.residual:.1e} at most."],
        methods=[method],
    )


def describe_weight_tests(tables: Sequence[pd.DataFrame], fdr: float = 0.05) -> Findings:
    """Describe results of `weight_test` on one graph."""
    found = Findings("Where the weight lies", [], sources=["besag"])
    for table in tables:
        facts, null, rows = table.attrs, table.attrs["null"].upper(), varying(table)
        what, sure = facts.get("statistic", "metric"), rows[rows["qvalue"] <= fdr]
        verdict = too_few_samples(table, fdr) or (
            f"{len(sure)} of {count(len(rows), 'value')} stand out against the {null}, "
            f"{at_level(fdr)}."
        )
        found.summary.append(Message(f"By {what}, ", verdict))
        higher = sure["observed"] > sure["expected"]
        for word, part in [("Higher", sure[higher]), ("Lower", sure[~higher])]:
            if len(part):
                found.summary.append(f"{word} than expected: {listed(part, facts)}.")
        if sure.empty:
            found.summary.append(closest_row(rows, facts))
        found.terms |= {what: _STATISTICS[what]} if what in _STATISTICS else {}
        found.terms |= model_terms([null]) | motif_terms(facts)
        found.tables[f"The {what} against the {null}"] = with_codes(table).loc[shown(table).index]
        notes = [note for note in facts["notes"] if note not in facts["reading"]]
        method = (
            f"The graph was compared with {facts['samples']:,} graphs with the same "
            f"{facts['kept']}: the {null} (Parisi, Squartini and Garlaschelli 2020, "
            "doi:10.1088/1367-2630/ab74a7; Di Vece, Pijpers and Garlaschelli 2024, "
            f"arXiv:2305.12179) given those. P-values are {facts['alternative']}, "
            "from the Monte Carlo test of Besag and Clifford (1989)."
        )
        found.diagnostics = list(dict.fromkeys([*found.diagnostics, *notes]))
        found.methods = list(dict.fromkeys([*found.methods, method]))
        if len(rows) and "man" in facts:
            caption = f"How far each motif's {what} lies from its null mean."
            found.figures.append(Figure("motif_profile", (table,), caption, {"fdr": fdr}, True))
        elif len(rows) and getattr(table, "draws", None) is not None:
            row = rows["z"].abs().fillna(0).idxmax()
            found.figures.append(
                Figure("null_distribution", (table, row), f"{row}, the most extreme value.")
            )
    found.methods.append(correction(fdr))
    found.next_step = after_tests("weight_test", tables, fdr)
    return found
