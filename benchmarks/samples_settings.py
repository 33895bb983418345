"""The settings of the calibration study for `infer_ggm` and `infer_correlation`."""

from functools import cache, partial

import networkx as nx
import numpy as np
import pandas as pd
from edges_settings import Case, symmetric
from harness import REFERENCE
from scipy.signal import lfilter

import netsieve as ns


def ggm(graph, n, p, signs, rng, statistic=None, skewed=False):
    draw = ns.simulate_gaussian(graph, n, p, signs=signs, rng=rng)
    data = np.exp(draw.data) if skewed else draw.data
    baseline = ns.benjamini_hochberg(ns.ggm_scores(data, statistic or "liu", rank_transform=skewed))
    return Case(data, draw.adjacency, baseline, {"statistic": statistic}, ns.infer_ggm)


def _case(data, truth):
    return Case(data, truth, ns.benjamini_hochberg(ns.ggm_scores(data)), {}, ns.infer_ggm)


def unequal(make, n, rng, hidden=0.0, factors=1, share=1.0):
    """Give a graph's edges sizes from 0.1 to 0.6, less at high degrees.

    Hidden factors of this size act on a `share` of the variables. They count as no edges.
    """
    links = nx.to_numpy_array(make(seed=rng), weight=None) > 0
    p, spread = len(links), (links.sum(axis=1) + 1) ** 0.25
    sizes = rng.uniform(0.1, 0.6, (p, p)) * rng.choice([-1, 1], (p, p))
    precision = symmetric(links * sizes / np.outer(spread, spread))
    precision += (0.1 - np.linalg.eigvalsh(precision)[0]) * np.eye(p)
    covariance = np.linalg.inv(precision)
    data = rng.normal(size=(n, p)) @ np.linalg.cholesky(covariance).T / covariance.diagonal() ** 0.5
    loadings = hidden * (np.arange(p) < share * p) * rng.uniform(0.5, 1.5, (factors, p))
    loadings[1:] *= rng.choice([-1, 1], (factors - 1, p))
    return _case(data + rng.normal(size=(n, factors)) @ loadings, links)


@cache
def _fitted(name):
    """Return a wide list of a real table's edges, and a root of the likeliest covariance."""
    table = pd.read_csv(REFERENCE / f"real/{name}.csv.gz").select_dtypes("number")
    links = ns.infer_ggm(table, rng=0).lvalues < 0.85
    target = 0.95 * table.corr("spearman").to_numpy() + 0.05 * np.eye(len(links))
    covariance = target.copy()
    for j in np.tile(np.arange(len(links)), 60):  # Hastie, Tibshirani and Friedman's algorithm 17.1
        near = np.flatnonzero(links[j])
        row = covariance[:, near] @ np.linalg.solve(covariance[np.ix_(near, near)], target[near, j])
        row[j] = 1
        covariance[j] = covariance[:, j] = row
    return links, np.linalg.cholesky(covariance)


def lifelike(name, n, rng):
    """Draw from a graphical model with the degrees, cliques and sizes of a real table."""
    links, root = _fitted(name)
    return _case(rng.normal(size=(n, len(links))) @ root.T, links)


def causal(n, p, rng):
    """Draw from a linear causal model. The truth joins each variable's parents too."""
    arrows = np.triu(rng.random((p, p)) < 2.5 / p, 1)
    steps = np.eye(p) - arrows * rng.uniform(0.4, 1, (p, p)) * rng.choice([-1, 1], (p, p))
    return _case(rng.normal(size=(n, p)) @ np.linalg.inv(steps), symmetric(steps @ steps.T != 0))


def sparse_covariance(graph, n, p, rng, skewed=False, method="pearson"):
    draw = ns.simulate_gaussian(graph, n, p, signs="both", marginal=True, rng=rng)
    data = np.exp(draw.data) if skewed else draw.data
    return Case(data, draw.adjacency, None, {"method": method}, ns.infer_correlation)


def modules(count, size, rho, n, p, rng, both=False):
    """Variables in `count` modules share a factor; the others are independent."""
    index = np.arange(p)
    groups = np.where(index < count * size, index // size, index)
    data = rho**0.5 * rng.normal(size=(n, p))[:, groups] + (1 - rho) ** 0.5 * rng.normal(
        size=(n, p)
    )
    data *= rng.choice([-1, 1], p) if both else 1
    return Case(data, symmetric(groups[:, None] == groups), None, {}, ns.infer_correlation)


def strong(shape, rho, n, p, rng, size=10):
    """Draw a chain, or stars of `size`, whose neighbours have correlation `rho`."""
    node = np.arange(p)
    parents = node - 1 if shape == "chain" else node - node % size
    data, truth = rng.normal(size=(n, p)), np.zeros((p, p), dtype=bool)
    for k in node[(parents >= 0) & (parents != node)]:
        data[:, k] = rho * data[:, parents[k]] + np.sqrt(1 - rho**2) * data[:, k]
        truth[parents[k], k] = True
    order = rng.permutation(p)
    return _case(data[:, order], symmetric(truth)[np.ix_(order, order)])


def time_series(infer, graph, n, p, memory, rng):
    """Every variable is autoregressive, which leaves the graph as it is."""
    marginal = infer is ns.infer_correlation
    draw = ns.simulate_gaussian(graph, n + 50, p, signs="both", marginal=marginal, rng=rng)
    data = lfilter([1], [1, -memory], draw.data, axis=0)[50:]
    return Case(data, draw.adjacency, None, {}, infer)


SETTINGS, OTHERS = {}, {}
for graph, n, p, signs in [
    ("empty", 10, 300, "both"),
    ("empty", 22, 400, "both"),
    ("empty", 30, 10, "both"),
    ("empty", 30, 200, "both"),
    ("empty", 100, 50, "both"),
    ("empty", 100, 500, "both"),
    ("empty", 5000, 50, "both"),
    ("band", 30, 10, "negative"),
    ("band", 30, 100, "both"),
    ("band", 100, 50, "negative"),
    ("band", 100, 50, "both"),
    ("band", 100, 200, "negative"),
    ("band", 500, 100, "positive"),
    ("band", 5000, 10, "positive"),
    ("band", 1000, 500, "both"),
    ("hub", 15, 100, "both"),
    ("hub", 30, 50, "negative"),
    ("hub", 100, 50, "both"),
    ("hub", 100, 200, "negative"),
    ("hub", 200, 500, "positive"),
    ("hub", 5000, 100, "both"),
    ("scale-free", 50, 30, "both"),
    ("scale-free", 200, 100, "negative"),
    ("scale-free", 1000, 200, "both"),
    ("scale-free", 200, 600, "negative"),
    ("block", 100, 60, "both"),
    ("block", 100, 400, "negative"),
    ("block", 500, 100, "negative"),
]:
    name = f"ggm, {graph}{f' ({signs})' * (graph != 'empty')}, {n} x {p}"
    SETTINGS[name] = p, partial(ggm, graph, n, p, signs)
for statistic in ["liu", "liu-lasso", "ren", "jankova", "jankova-glasso", "fisher"]:
    for graph, n, p, signs in [
        ("empty", 30, 100, "both"),
        ("empty", 200, 100, "both"),
        ("band", 30, 20, "negative"),
        ("band", 100, 50, "negative"),
        ("band", 500, 100, "positive"),
        ("hub", 100, 200, "both"),
        ("scale-free", 200, 100, "both"),
        ("block", 5000, 60, "both"),
    ]:
        if statistic != "fisher" or n > p + 1:
            draw = partial(ggm, graph, n, p, signs, statistic=statistic)
            OTHERS[f"{statistic}, {graph}{f' ({signs})' * (graph != 'empty')}, {n} x {p}"] = p, draw
for name, make, n, p in [
    ("small world", partial(nx.watts_strogatz_graph, 100, 6, 0.1), 200, 100),
    ("random", partial(nx.gnp_random_graph, 100, 0.04), 200, 100),
    ("random and faint", partial(nx.gnp_random_graph, 60, 0.06), 30, 60),
    ("small world and faint", partial(nx.watts_strogatz_graph, 60, 6, 0.1), 50, 60),
    ("karate club", lambda seed: nx.karate_club_graph(), 200, 34),
    ("Les Miserables", lambda seed: nx.les_miserables_graph(), 300, 77),
    (
        "Drosophila",
        lambda seed: (
            ns.datasets.drosophila()
            .to_networkx()
            .to_undirected()
            .subgraph(ns.datasets.drosophila().nodes[::4])
        ),
        500,
        53,
    ),
    ("lattice", lambda seed: nx.grid_2d_graph(10, 10), 100, 100),
    ("three edges", partial(nx.gnm_random_graph, 40, 3), 25, 40),
    ("dense", partial(nx.gnp_random_graph, 10, 0.5), 100, 10),
    ("dense", partial(nx.gnp_random_graph, 20, 0.4), 100, 20),
    ("dense", partial(nx.gnp_random_graph, 30, 0.3), 500, 30),
]:
    SETTINGS[f"ggm, {name}, {n} x {p}"] = p, partial(unequal, make, n)
for hidden, factors, share, n, p in [
    (0.2, 1, 1, 200, 60),
    (0.5, 1, 1, 200, 60),
    (1.0, 1, 1, 100, 100),
    (0.5, 1, 1, 50, 60),
    (0.7, 1, 0.5, 200, 100),
    (0.5, 3, 1, 200, 100),
]:
    make = partial(nx.gnp_random_graph, p, 3 / p)
    draw = partial(unequal, make, n, hidden=hidden, factors=factors, share=share)
    SETTINGS[f"ggm, {factors} hidden at {hidden} on {share:.0%}, {n} x {p}"] = p, draw
for name, n, p in [("fmri", 90, 31), ("expression", 60, 100), ("gut", 250, 127)]:
    SETTINGS[f"ggm, like {name}, {n} x {p}"] = p, partial(lifelike, name, n)
SETTINGS["ggm, causal model, 150 x 80"] = 80, partial(causal, 150, 80)
SETTINGS["ggm, chain at 0.95, 100 x 50"] = 50, partial(strong, "chain", 0.95, 100, 50)
SETTINGS["ggm, chain at 0.8, 40 x 100"] = 100, partial(strong, "chain", 0.8, 40, 100)
SETTINGS["ggm, stars at 0.85, 100 x 50"] = 50, partial(strong, "stars", 0.85, 100, 50)
SETTINGS["ggm, stars of 30 at 0.8, 40 x 90"] = 90, partial(strong, "stars", 0.8, 40, 90, size=30)
SETTINGS["ggm, hub, lognormal, 100 x 50"] = 50, partial(ggm, "hub", 100, 50, "both", skewed=True)
SETTINGS["ggm, hub, time series, 400 x 50"] = (
    50,
    partial(time_series, ns.infer_ggm, "hub", 400, 50, 0.7),
)
SETTINGS["correlation, empty, time series, 100 x 50"] = (
    50,
    partial(time_series, ns.infer_correlation, "empty", 100, 50, 0.7),
)

for graph, n, p in [
    ("empty", 30, 10),
    ("empty", 30, 500),
    ("empty", 100, 100),
    ("empty", 5000, 30),
    ("band", 100, 50),
    ("hub", 100, 100),
    ("scale-free", 300, 100),
    ("block", 1000, 200),
]:
    SETTINGS[f"correlation, {graph}, {n} x {p}"] = p, partial(sparse_covariance, graph, n, p)
for name, options in [("lognormal", {"skewed": True}), ("Spearman", {"method": "spearman"})]:
    draw = partial(sparse_covariance, "hub", 100, 50, **options)
    SETTINGS[f"correlation, hub, {name}, 100 x 50"] = 50, draw
for count, size, rho, n, p, both in [
    (4, 20, 0.2, 100, 80, False),
    (4, 20, 0.2, 100, 200, True),
    (10, 5, 0.3, 100, 100, False),
    (2, 5, 0.5, 30, 10, False),
    (5, 10, 0.5, 30, 100, True),
    (2, 50, 0.8, 30, 200, False),
    (1, 50, 0.8, 200, 500, False),
    (8, 10, 0.8, 5000, 100, False),
    (3, 50, 0.2, 50, 300, False),
]:
    name = f"correlation, {count} modules of {size} at {'+-' * both}{rho}, {n} x {p}"
    SETTINGS[name] = p, partial(modules, count, size, rho, n, p, both=both)
