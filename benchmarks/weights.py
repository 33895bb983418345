"""Error rates and timings of `weight_test`, `backbone`, the named metrics and large weighted fits.

Run ``python benchmarks/weights.py [SECTION ...]``. It takes about half an hour on one core.
"""

import sys
import time
from dataclasses import replace
from functools import cache, partial

import networkx as nx
import numpy as np
import pandas as pd
from harness import REFERENCE, run_sections, seconds
from nulls_graphs import random_graph, reference, suited, with_weights

import netsieve as ns

METHODS = "strengths", "disparity"


@cache
def real(name):
    if name == "fly":
        return ns.datasets.drosophila()
    if name == "worm":
        return ns.read_network(REFERENCE / "real/worm_synapses.csv")
    return ns.read_network(REFERENCE / "real/pollinators.csv", bipartite=True)


def reweighted(network, weights):
    """Return the network with new weights, in the order of its edges."""
    matrix = network.adjacency.tocoo(copy=True)
    matrix.data[:] = 0
    symmetric = not network.directed and not network.bipartite
    matrix.data[matrix.row < matrix.col if symmetric else slice(None)] = weights
    matrix = (matrix + matrix.T if symmetric else matrix).tocsr()
    return replace(network, adjacency=matrix, edge_attributes=None)


def shuffled(network, rng):
    return reweighted(network, rng.permutation(network.edge_arrays()[2]))


def from_rates(network, law, spread, rng):
    """Draw exponential weights whose rates come from lognormal rates at both ends."""
    i, j, _ = network.edge_arrays()
    first, second = rng.lognormal(0, spread, (2, max(network.adjacency.shape)))
    second = second if network.directed or network.bipartite else first
    return reweighted(network, rng.exponential(size=i.size) / law(first[i], second[j]))


def lognormal(network, rng):
    i, j, _ = network.edge_arrays()
    sizes = rng.lognormal(0, 0.7, (2, network.n_nodes))
    return reweighted(network, rng.lognormal(0, 0.7, i.size) * sizes[0, i] * sizes[1, j])


def weighted_transitivity(graph):
    w = graph.adjacency
    return (w @ w).multiply(w).sum()


def alarms():
    heavy = with_weights(random_graph(200, 6, rng=5))
    sources = {
        f"{model.__name__}, heavy-tailed": (model.fit(heavy).sample, model.__name__)
        for model in (ns.DCReM, ns.CRWCM, ns.DECM)
    }
    sources["worm, weights shuffled"] = partial(shuffled, real("worm")), None
    sources["rhesus, weights shuffled"] = partial(shuffled, reference("rhesus_macaques")), None
    metrics = {"flux": "flux", "intensity": "intensity", "weighted loops": weighted_transitivity}
    for name, (draw, null) in sources.items():
        for keep in [True, False][: 1 + (null is None)]:
            rng, row = np.random.default_rng(0), {"graphs": name, "keep_distribution": keep}
            test = partial(ns.weight_test, null=null, keep_distribution=keep, samples=79, n_jobs=1)
            for label, metric in metrics.items():
                tables = pd.concat(test(draw(rng), metric, rng=rng) for _ in range(600))
                row[label] = (tables.pvalue[tables["std"] > 0] <= 0.05).mean()
            yield row


def power():
    for factor in (1.5, 2, 3):
        rng, found = np.random.default_rng(0), []
        for _ in range(50):
            a = random_graph(200, 10, 0.3, rng).toarray()
            one_way = a * (1 - a.T)
            w = a * rng.exponential(np.where(one_way * (one_way @ one_way).T > 0, factor, 1))
            tables = [ns.weight_test(w, m, samples=199, rng=rng) for m in ("flux", "intensity")]
            found.append([table.pvalue["M9"] <= 0.05 for table in tables])
        flux, intensity = np.mean(found, axis=0)
        yield {"links on cycles are heavier by": factor, "flux": flux, "intensity": intensity}


def backbones():
    links = random_graph(300, 8, rng=7)
    directed, heavy = ns.as_network(links), with_weights(links)
    undirected = ns.as_network(links + links.T, directed=False)
    sources = {
        "equal rates": partial(from_rates, directed, np.add, 0),
        "rates add": partial(from_rates, directed, np.add, 1),
        "rates add, undirected": partial(from_rates, undirected, np.add, 1),
        "rates multiply": partial(from_rates, directed, np.multiply, 1),
        **{m.__name__: m.fit(suited(m, heavy)).sample for m in (ns.DCReM, ns.UECM, ns.BiECM)},
        "lognormal": partial(lognormal, directed),
        "DECM of the worm": ns.DECM.fit(real("worm")).sample,
        "DCReM of the fly": ns.DCReM.fit(real("fly")).sample,
        "BiECM of the pollinators": ns.BiECM.fit(real("pollinators")).sample,
    }
    for name, draw in sources.items():
        rng, runs = np.random.default_rng(1), []
        for _ in range(100):
            graph = draw(rng)
            planted = rng.permutation(graph.n_edges) < graph.n_edges // 50
            changed = reweighted(graph, graph.edge_arrays()[2] * np.where(planted, 20, 1))
            runs.append([scores(graph, changed, planted, m) for m in METHODS])
        means = np.mean(runs, axis=0).T
        columns = ["any edge under the null", "FDR", "found", "found at a true FDP of 0.05"]
        pairs = ("{:.2f} / {:.2f}".format(*pair) for pair in means)
        yield {"graphs": name, **dict(zip(columns, pairs, strict=True))}


def scores(graph, changed, planted, method):
    found = ns.backbone(changed, method=method)
    chosen, ranked = found.qvalue <= 0.05, planted[np.argsort(found.pvalue)].cumsum()
    return (
        (ns.backbone(graph, method=method).qvalue <= 0.05).any(),
        (chosen & ~planted).sum() / max(chosen.sum(), 1),
        chosen[planted].mean(),
        ranked[ranked >= 0.95 * np.arange(1, ranked.size + 1)].max(initial=0) / planted.sum(),
    )


def rescaled(network, rng):
    """Shuffle the weights, and multiply each by a lognormal size of both its ends."""
    i, j, weights = network.edge_arrays()
    first, second = rng.lognormal(0, 0.5, (2, max(network.adjacency.shape)))
    second = second if network.directed or network.bipartite else first
    return reweighted(network, np.ceil(rng.permutation(weights) * first[i] * second[j]))


def real_backbones():
    graphs = {name: real(name) for name in ("worm", "fly", "pollinators")}
    graphs["rhesus"] = reference("rhesus_macaques")
    graphs["Les Miserables"] = ns.as_network(nx.les_miserables_graph())
    graphs["karate club"] = ns.as_network(nx.karate_club_graph())
    for name, graph in graphs.items():
        rng = np.random.default_rng(2)
        row = {"network": name, "edges": graph.n_edges}
        for label, draw in {"backbone": None, "shuffled": shuffled, "rescaled": rescaled}.items():
            copies = [draw(graph, rng) for _ in range(100)] if draw else [graph]
            sizes = np.array(
                [[ns.backbone(g, method=m).graph().n_edges for g in copies] for m in METHODS]
            )
            cells = map("{:.2f}".format, np.mean(sizes > 0, axis=1)) if draw else sizes[:, 0]
            row[label] = " / ".join(map(str, cells))
        yield row


def timed(call):
    """Return the wall time of one call, and the time of all its threads together."""
    start = time.process_time()
    return {"wall (s)": seconds(call, False, 0), "CPU (s)": time.process_time() - start}


def speed():
    links, rng = random_graph(102_000), np.random.default_rng(0)
    large = from_rates(ns.as_network(links), np.add, 1, rng)
    graphs = {"worm": real("worm"), "1e6 continuous": large, "1e6 whole": with_weights(links)}
    for name, graph in graphs.items():
        for method in METHODS:
            ns.backbone(real("worm"), method=method)
            times = timed(partial(ns.backbone, graph, method=method))
            yield {"work": f"backbone by {method}, {name}", **times}
    for name in ("worm", "fly"):
        for metric in ("flux", "intensity"):
            ns.weight_test(real(name), metric, samples=2)
            times = timed(partial(ns.weight_test, real(name), metric))
            yield {"work": f"weight_test of {metric}, {name}", **times}


def fits():
    for model in (ns.DCReM, ns.CRWCM, ns.DECM, ns.BiECM, ns.BiCReM):
        model.fit(with_weights(random_graph(3000)))
        times = timed(partial(model.fit, reference("synthetic_1e4").adjacency))
        yield {"model": model.__name__, **times}


def metrics():
    blogs = reference("polblogs")
    graph, halves = nx.DiGraph(blogs.to_networkx().edges), np.arange(blogs.n_nodes) % 2
    peers = {
        "transitivity": nx.transitivity,
        "clustering": nx.average_clustering,
        "assortativity": nx.degree_assortativity_coefficient,
        "rich_club": lambda g: nx.rich_club_coefficient(nx.Graph(g), normalized=False),
        "reciprocity": nx.reciprocity,
        "modularity": lambda g: nx.community.modularity(g, [list(g)[::2], list(g)[1::2]]),
        "nodf": None,
        "c_score": None,
    }
    for name, peer in peers.items():
        null = {"reciprocity": "dbcm", "nodf": "bicm", "c_score": "bicm"}.get(name)
        options = {"communities": halves} if name == "modularity" else {}
        test = partial(ns.metric_test, blogs, name, null, **options)
        test(samples=2)
        yield {
            "metric": name,
            **timed(test),
            "NetworkX, CPU (s)": peer and round(999 * timed(partial(peer, graph))["CPU (s)"]),
        }


SECTIONS = {
    alarms: "weight_test: p-values up to 0.05, in 600 graphs each",
    power: "weight_test: runs of 50 in which the cycle M9 has p <= 0.05",
    backbones: "backbone at 0.05, strengths / disparity; 2% of the edges made 20 times heavier",
    real_backbones: "backbone at 0.05 of real networks: its size, and null copies with any edge",
    speed: "Timings",
    fits: "Fits of synthetic_1e4",
    metrics: "metric_test of polblogs",
}

if __name__ == "__main__":
    run_sections(SECTIONS, sys.argv[1:])
