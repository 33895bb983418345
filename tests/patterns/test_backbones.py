import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import netsieve as ns
from netsieve.nullmodels.predictive import tails
from netsieve.nullmodels.predictive.beliefs import Beliefs
from netsieve.nullmodels.predictive.grid import Grid
from netsieve.nullmodels.predictive.laws import LAWS
from netsieve.patterns.backbones import backbone

from ..subgraphs.graphs import dense, digraphs, heavy_tailed, random_digraph, symmetric

KINDS = {
    "directed": ns.as_network,
    "undirected": lambda w: ns.as_network(symmetric(w), directed=False),
    "bipartite": lambda w: ns.as_bipartite(w[: len(w) // 2]),
}


def null_weights(links, rng, law=np.add, spread=1.0, whole=False):
    rates = rng.lognormal(0, spread, len(links))
    weights = rng.exponential(size=links.shape) / law.outer(rates, rates)
    return links * (np.ceil(3 * weights) if whole else weights)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("law", "whole"), [(np.add, False), (np.multiply, False), (np.add, True)])
def test_null_graphs_have_uniform_pvalues_and_seldom_a_backbone(kind, law, whole):
    links, rng = heavy_tailed(200, 14), np.random.default_rng(0)
    fits = [backbone(KINDS[kind](null_weights(links, rng, law, whole=whole))) for _ in range(6)]
    pvalues = np.concatenate([fit.pvalue for fit in fits])
    assert 0.005 < (pvalues <= 0.01).mean() < 0.013
    assert sum(len(fit.edges()) > 0 for fit in fits) <= 1
    assert abs(np.mean([fit.laws["additive"] for fit in fits]) - (law is np.add)) < 0.2


@pytest.mark.parametrize(
    ("make", "runs", "allowed"),
    [(ns.datasets.drosophila, 6, 0), (nx.les_miserables_graph, 40, 3)],
)
def test_real_weights_that_are_shuffled_have_no_backbone(make, runs, allowed):
    network, rng, sizes = ns.as_network(make()), np.random.default_rng(0), []
    edges = network.to_pandas()[["source", "target", "weight"]]
    for _ in range(runs):
        shuffled = edges.assign(weight=rng.permutation(edges.weight))
        sizes.append(len(backbone(ns.as_network(shuffled, directed=network.directed)).edges()))
    assert np.count_nonzero(sizes) <= allowed


@pytest.mark.parametrize("shape", [0.5, 0.75])
def test_a_smooth_heavy_tail_is_no_backbone(shape):
    links, rng = random_digraph(60, 0.15), np.random.default_rng(0)
    for sizes in np.ones(60), rng.lognormal(0, 0.5, 60):
        draws = rng.weibull(shape, (8, 60, 60)) * links * np.outer(sizes, sizes)
        assert sum(len(backbone(w).edges()) > 0 for w in draws) <= 1


@pytest.mark.parametrize("draw", ["poisson", "lognormal", "uniform"])
def test_a_few_heavy_edges_stand_out_from_a_narrow_bulk(draw):
    links, rng = random_digraph(80, 0.12), np.random.default_rng(0)
    shape = {"poisson": [3], "lognormal": [0, 0.5], "uniform": [0, 1]}[draw]
    w = links * ((draw != "lognormal") + getattr(rng, draw)(*shape, size=links.shape))
    heavy = np.flatnonzero(links)[::150]
    w.flat[heavy] = np.ceil(20 * w[links > 0].mean())
    found = np.flatnonzero(dense(backbone(w).graph()))
    assert set(heavy) <= set(found)
    assert found.size <= heavy.size + 1


def test_alike_exponential_weights_have_their_exact_tails():
    w = random_digraph(100, 0.3) * np.random.default_rng(0).exponential(3, (100, 100))
    found = backbone(w)
    assert found.laws["one rate"] + found.laws["one power law"] > 0.9
    assert_allclose(np.log(found.pvalue), -w[w > 0] / 3, rtol=0.15, atol=0.1)
    assert_allclose(found.expected, 3, rtol=0.1)


def test_lognormal_weights_are_recognised_also_from_a_subgraph(monkeypatch):
    rng = np.random.default_rng(0)
    w = random_digraph(300, 0.1) * rng.lognormal(0, 1, (300, 300)) * rng.lognormal(0, 1, 300)
    whole = backbone(w)
    assert whole.laws["lognormal"] > 0.99
    assert 0.007 < (whole.pvalue <= 0.01).mean() < 0.013
    monkeypatch.setattr(tails, "_TRIAL_EDGES", 2000)
    assert_allclose(backbone(w).pvalue, whole.pvalue)


def test_planted_edges_are_found_as_well_as_by_the_disparity_filter():
    links, rng, found = random_digraph(200, 0.05), np.random.default_rng(1), []
    for _ in range(8):
        heavy = (rng.random(links.shape) < 0.02) * links
        weights = null_weights(links, rng, spread=0) * (1 + 19 * heavy)
        graphs = [backbone(weights, method=name).graph() for name in ("strengths", "disparity")]
        found.append([[(dense(g) > 0)[heavy == k].sum() for k in (0, 1)] for g in graphs])
    (false, true), (_, true_by_disparity) = np.sum(found, axis=0)
    assert true >= true_by_disparity > 100
    assert false <= 0.07 * (false + true)


@pytest.mark.parametrize("product", [False, True])
def test_a_sweep_gives_the_posterior_of_each_end_without_its_edge(product):
    weights, hub = np.array([0.3, 1.1, 2.0, 0.7, 9.0]), np.zeros(5, np.intp)
    grid = Grid(hub, np.arange(1, 6), np.zeros(6, np.intp), weights, False, 1)
    fit = Beliefs(grid, LAWS[product])
    rates, limits = np.exp(0.04 * grid.steps), grid.bounds[[grid.level, grid.level + 1]]
    fit.incoming[:5] = 0 if product else np.exp(-limits.T)  # every other end has the rate 1
    fit.sweep()
    beyond = np.exp(-limits[..., None] * (rates if product else rates + 1))
    chances = 0.99 * (beyond[0] - beyond[1]) + 0.01 * grid.outlier[grid.level, None]
    for edge in range(5):
        law = np.delete(chances, edge, axis=0).prod(axis=0)
        values = [np.exp(-limits[0, edge] * rates), np.exp(-limits[1, edge] * rates), rates]
        lower, upper, rate = np.average(values, axis=1, weights=law)
        gap = np.log(rate) - np.average(np.log(rates), weights=law)
        assert_allclose(fit.outgoing[edge], [lower, upper, np.log(rate), gap])


@pytest.mark.parametrize("kind", KINDS)
def test_the_disparity_filter_follows_its_definition(kind):
    network = KINDS[kind](null_weights(heavy_tailed(30, 4), np.random.default_rng(2)))
    w, expected = dense(network), []
    for i, j, weight in zip(*network.edge_arrays(), strict=True):
        ends = [end[end > 0] for end in (w[i], w[:, j])]
        expected.append(min((1 - weight / end.sum()) ** (end.size - 1) for end in ends))
    assert_allclose(backbone(network, method="disparity").pvalue, expected, atol=1e-12)


@pytest.mark.parametrize("whole", [False, True])
def test_units_order_and_threads_do_not_matter(whole, monkeypatch):
    rng = np.random.default_rng(3)
    w, order = null_weights(heavy_tailed(80, 8), rng, whole=whole), rng.permutation(80)
    plain = backbone(w)
    for unit in (1e-9, 1000):
        scaled = backbone(w * unit)
        assert_allclose(
            [scaled.pvalue, scaled.expected / unit], [plain.pvalue, plain.expected], 1e-3
        )
    assert_allclose(np.sort(backbone(w[order][:, order]).pvalue), np.sort(plain.pvalue), 1e-3)
    monkeypatch.setattr("netsieve.nullmodels.predictive.grid._ENDS_FOR_THREADS", 0)
    assert_array_equal(backbone(w, n_jobs=2).pvalue, plain.pvalue)


@settings(max_examples=20)
@given(digraphs(), st.integers(0, 99), st.sampled_from([0.01, 1, 12]), st.booleans())
def test_any_weights_give_pvalues(links, seed, spread, whole):
    w = links * np.random.default_rng(seed).lognormal(0, spread, links.shape)
    w = np.ceil(w) if whole else w
    if np.unique(w[w > 0]).size > 1:
        found = backbone(w)
        assert ((found.pvalue >= 0) & (found.pvalue <= found.qvalue + 1e-15)).all()
        assert (found.qvalue <= 1).all()
        assert (found.expected > 0).all()


def test_the_result_keeps_labels_weights_and_attributes():
    w = null_weights(random_digraph(30, 0.5), np.random.default_rng(4), spread=0)
    w[3, 7] = 50
    edges = ns.as_network(w).to_pandas().astype({"source": str, "target": str})
    edges["tag"] = edges.source + ">" + edges.target
    found = backbone(ns.as_network(edges, weight="weight"))
    assert found.edges().drop(columns=["expected", "pvalue", "qvalue"]).values.tolist() == [
        ["3", "7", 50.0, "3>7"]
    ]
    assert (found.graph().n_nodes, found.graph().n_edges) == (30, 1)
    everything = found.edges(1)
    assert len(everything) == len(edges)
    pd.testing.assert_series_equal(
        everything.tag, everything.source + ">" + everything.target, check_names=False
    )
    assert everything.pvalue.is_monotonic_increasing


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ([[0, 1], [1, 0]], {}, "no weights to test"),
        (csr_array((3, 3)), {}, "no edges"),
        ([[0, -1], [2, 0]], {}, "must be positive"),
        ([[0, 1], [2, 0]], {"fdr": 5}, "between 0 and 1"),
        ([[0, 1], [2, 0]], {"method": "magic"}, "disparity"),
    ],
)
def test_bad_input_is_refused(graph, options, message):
    with pytest.raises(ns.InputError, match=message):
        backbone(graph, **options)
