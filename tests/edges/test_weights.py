"""The weights of dependent scores: each step against its definition, and what they achieve."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import softmax

import netsieve as ns
from netsieve.core import pieces
from netsieve.edges.layout import Layout
from netsieve.edges.weighted import blocks, chances, fit, states
from netsieve.edges.weighted.echo import PairEcho, SignEcho, TableEcho
from netsieve.edges.weighted.neighbours import Neighbours, implied_rows


def modules(rng, n, p, sizes, r):
    """Return a table whose first columns form modules, and the pairs within them."""
    group = np.arange(p)
    group[: sum(sizes)] = np.repeat(np.arange(len(sizes)), sizes)
    data = r**0.5 * rng.normal(size=(n, p))[:, group] + (1 - r) ** 0.5 * rng.normal(size=(n, p))
    return data, (group[:, None] == group) & ~np.eye(p, dtype=bool)


def fisher(data):
    r = np.corrcoef(data.T) - np.eye(data.shape[1])
    return np.sign(r) * np.sqrt((2.5 - len(data)) * np.log1p(-r * r))


def density(z, rates):
    """Return the density of a score for each point of the grid, relative to the null's."""
    rise, fall = rates.chances.T
    laws = [stats.norm.pdf(z, mean) for mean in (2.8, -2.8, 0)]
    return (rise * laws[0] + fall * laws[1] + (1 - rise - fall) * laws[2]) / laws[2]


def small_problem(layout):
    rng = np.random.default_rng(0)
    z = (
        rng.normal(size=(layout.rows, layout.columns))
        + 2 * np.eye(2)[:, :1].repeat(4, 0)[: layout.rows]
    )
    z[1, 2] = z[2, 1] = np.nan
    z = layout.to_matrix(layout.to_pairs(z))
    z = np.append(states.POINTS, np.nan)[states.binned(z)]
    sides = fit._sides(z, layout, 1)
    side = np.repeat(np.arange(len(sides)), 2)
    membership = np.zeros((sides[-1].own.stop, side.size))
    for k, part in enumerate(sides):
        membership[part.own, side == k] = rng.dirichlet([1, 1], len(part.bins))
    return z, sides, states.Rates(layout.size, "any"), blocks.tallied(sides, membership, side)


def slow_chances(z, layout, rates, found, tie):
    """Leave each pair out in turn. ``tie(side, i, j, k)`` is the echo of (i, j) in (i, k)."""
    tau, two = found.membership, layout.directed or layout.bipartite
    offset, tested = layout.rows * two, np.argwhere(~np.isnan(z))
    logs = np.zeros((tau.shape[1], tau.shape[1], len(rates.chances)))
    for i, j in tested:
        share = np.outer(tau[i], tau[offset + j])
        share = share + share.T if two else share / (1 + np.eye(len(share)))
        logs += share[..., None] * np.log(density(z[i, j], rates))
    posterior = softmax(logs, axis=-1)

    def expected(score):
        return posterior @ np.log(density(score, rates))

    def end(side, i, j):
        row, own, other = (z.T[i], offset + i, 0) if side else (z[i], i, offset)
        total = np.log(tau.sum(axis=0) - tau[own] + 0.5)
        for k in set(np.flatnonzero(~np.isnan(row))) - {j}:
            slope = (expected(row[k] + 1e-5) - expected(row[k])) / 1e-5
            total += (expected(row[k]) - slope * tie(side, i, j, k) * row[j]) @ tau[other + k]
        return softmax(np.where(found.side == side, total, -np.inf))

    out = np.full((2, *z.shape), np.nan)
    for i, j in tested:
        without = posterior / density(z[i, j], rates)
        means = without @ rates.chances / without.sum(axis=-1, keepdims=True)
        out[:, i, j] = np.einsum("a,b,abs->s", end(0, i, j), end(int(two), j, i), means)
    return out


@pytest.mark.parametrize(
    ("layout", "kind"),
    [
        (Layout(7, 7), "table"),
        (Layout(7, 7), "pair"),
        (Layout(6, 6, directed=True), "pair"),
        (Layout(5, 7, bipartite=True), "sign"),
    ],
)
def test_chances_leave_out_the_pair_and_its_echo(layout, kind, monkeypatch):
    for module in pieces, chances:
        monkeypatch.setattr(module, "TILE", 3)
    z, sides, rates, found = small_problem(layout)
    rng = np.random.default_rng(1)
    data, loadings = rng.normal(size=(7, 9)), rng.normal(0, 0.4, (*z.shape, 3)).astype(np.float32)
    loadings = loadings if len(sides) > 1 else (loadings + loadings.swapaxes(0, 1)) / 2
    views = [loadings, loadings.swapaxes(0, 1)]
    echo, tie = {
        "table": (
            TableEcho(data - data.mean(axis=1, keepdims=True)),
            lambda side, i, j, k: 0.5 * np.corrcoef(data)[j, k],
        ),
        "pair": (PairEcho(loadings), lambda side, i, j, k: views[side][i, j] @ views[side][i, k]),
        "sign": (
            SignEcho(z),
            lambda side, i, j, k: 0.4 * np.sign([z, z.T][side][i, [j, k]].prod()),
        ),
    }[kind]
    fast = np.array(chances.left_out_chances(z, sides, rates, found, echo, None, None))
    assert_allclose(fast + 0 * z, slow_chances(z, layout, rates, found, tie), rtol=2e-3)


@pytest.mark.parametrize("layout", [Layout(7, 7), Layout(5, 7, bipartite=True)])
def test_the_gain_of_a_merge_is_the_change_in_the_bound(layout):
    _, sides, rates, found = small_problem(layout)
    merged = np.c_[found.membership[:, :2].sum(axis=1), found.membership[:, 2:]]
    change = blocks._score(rates, blocks.tallied(sides, merged, found.side[1:]))
    change -= blocks._score(rates, found)
    gain = blocks._merge_gains(rates, found, np.array([0]), np.array([1]))
    assert gain == pytest.approx([change], abs=1e-3)


def test_blocks_that_the_scores_do_not_tell_apart_are_merged():
    z = ns.NoisySBM([0.5, 0.5], [0.7, 0.02, 0.7], ns.Normal(3, 1)).sample(40, rng=0).scores
    layout = Layout(40, 40)
    found = blocks.fit_blocks(
        fit._sides(z, layout, 1), states.Rates(layout.size, "any"), np.array([[1, 16]])
    )
    assert found.membership.shape == (40, 2)


def test_neighbours_give_a_weighted_sum_of_partial_correlations():
    data = modules(np.random.default_rng(0), 30, 20, [8], 0.5)[0]
    r = np.corrcoef(data.T)

    def partial(a, b, held):
        inverse = np.linalg.inv(r[np.ix_([a, b, held], [a, b, held])])
        return -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])

    scores = Neighbours(r, 30).scores(slice(0, 20), slice(0, 20))
    for i, j in [(0, 1), (3, 15), (15, 3), (12, 19)]:
        near = [k for k in np.argsort(-np.abs(r[i]))[1:17] if k != j]
        weights = np.array([partial(i, k, j) * abs(partial(i, k, j)) for k in near])
        total = weights @ [partial(j, k, i) for k in near]
        assert scores[i, j] == pytest.approx(30**0.5 * total / np.linalg.norm(weights), rel=1e-3)


@pytest.mark.parametrize("share", [0.0, 0.4, 1.0])
def test_the_blocks_get_the_share_that_predicts_the_scores(share):
    rng, flat = np.random.default_rng(0), np.array([0.05, 0.05])
    guessed = rng.choice([0.001, 0.45], (2, 100, 100))
    rise, fall = share * guessed + (1 - share) * flat[:, None, None]
    drawn = rng.random((100, 100))
    z = rng.normal(size=(100, 100)) + 2.8 * (drawn < rise) - 2.8 * (drawn > 1 - fall)
    assert fit.block_share(z, list(guessed), flat) == pytest.approx(share, abs=0.051)


def test_one_block_of_useless_chances_gives_benjamini_hochberg(monkeypatch):
    rng = np.random.default_rng(0)
    z = ns.NoisySBM([1], 0.1, ns.TwoSigned(3, 1)).sample(60, rng).scores
    useless = [np.exp(rng.uniform(-12, -9, z.shape)) for _ in range(2)]
    monkeypatch.setattr(fit, "left_out_chances", lambda *_: useless)
    found = ns.infer_graph(z, dependent=True, null=ns.Normal(0, 1))
    assert_allclose(found.qvalues, found.baseline_qvalues, rtol=0.01)
    assert found.model.w.item() == pytest.approx(0.1, abs=0.025)


@pytest.mark.parametrize(
    ("setting", "gain"),
    [
        ((100, 60, [10] * 3, 0.25), 2.2),
        ((24, 120, [20, 25], 0.5), 1.8),
        ((40, 150, [5] * 30, 0.5), 1.0),  # more modules than blocks
        ((20, 100, [25, 25], 0.8), 1.0),  # any chance correlation shows in 625 pairs
        ((24, 120, [2] * 10, 0.8), 0.95),
    ],
)
def test_correlations_keep_the_level_and_gain_on_modules(setting, gain):
    runs = []
    for seed in range(20):
        data, truth = modules(np.random.default_rng(seed), *setting)
        found = ns.infer_correlation(data, serial=False)
        runs.append(
            [ns.error_rates(q <= 0.1, truth) for q in (found.qvalues, found.baseline_qvalues)]
        )
    (fdr, power), (plain_fdr, plain) = np.mean(runs, axis=0)
    assert fdr <= max(0.1, plain_fdr) + 0.03
    assert power >= gain * plain


def test_a_bare_matrix_of_correlations_is_known_by_its_triangles():
    rates = []
    for seed in range(6):
        data, truth = modules(rng := np.random.default_rng(seed), 40, 150, [5] * 30, 0.5)
        z = fisher(data)
        assert implied_rows(z) == pytest.approx(40, rel=0.15)
        rates.append(ns.error_rates(ns.infer_graph(z).graph(), truth).fdp)
        assert implied_rows(ns.NoisySBM([1], 0.1, ns.Normal(4, 1)).sample(60, rng).scores) is None
    assert np.mean(rates) <= 0.14


def test_the_order_of_the_columns_does_not_matter(reference):
    table = pd.read_csv(reference / "real/expression.csv.gz")
    first, second = (
        set(map(frozenset, ns.infer_correlation(data).edges()[["source", "target"]].to_numpy()))
        for data in (table, table.sample(frac=1, axis=1, random_state=0))
    )
    assert len(first & second) >= 0.99 * len(first | second) > 400


def test_weak_effects_get_lvalues_that_agree_with_the_list_and_the_truth():
    rng, said, false = np.random.default_rng(0), 0, 0
    for _ in range(10):
        truth = np.triu(rng.random((40, 40)) < 0.2, 1)
        scans = rng.normal(size=(40, 40, 40))
        scans[20:] += 0.7 * truth * rng.choice([-1, 1], truth.shape)
        scans = np.triu(scans, 1) + np.triu(scans, 1).mT
        found = ns.infer_difference(scans, np.repeat(["a", "b"], 20), samples=19, rng=0)
        edges = found.edges()
        assert edges.lvalue.sum() <= found.expected_false() + 1e-6
        said, false = said + edges.lvalue.sum(), false + np.sum(~truth[edges.source, edges.target])
    assert 0.5 * said < false < 1.3 * said


def test_all_that_a_fit_says_comes_from_the_same_evidence():
    data, truth = modules(np.random.default_rng(0), 100, 60, [10] * 3, 0.3)
    found = ns.infer_correlation(data)
    edges, everything = found.edges(), found.edges(1)
    assert edges.lvalue.mean() <= 0.1
    assert found.expected_false() == pytest.approx(0.1 * len(edges), rel=0.1)
    assert np.mean(edges.lower * edges.upper > 0) > 0.85
    assert len(everything) == 1770
    assert everything.qvalue.is_monotonic_increasing
    shares = np.mean([graph.adjacency.toarray() for graph in found.sample_graphs(300, 0)], axis=0)
    assert_allclose(shares, np.nan_to_num(1 - found.lvalues), atol=0.11)
    assert (
        ns.adjusted_rand_index(found.labels, truth.argmax(axis=0) // 10 + truth.any(axis=0)) > 0.9
    )
    assert_allclose(np.sort(found.model.w.diagonal()), [0, 1, 1, 1], atol=0.15)


@pytest.mark.parametrize("shape", ["directed", "bipartite", "loops"])
@pytest.mark.parametrize("n_blocks", [None, 3])
def test_every_shape_of_matrix_has_blocks_and_a_model(shape, n_blocks):
    z = np.random.default_rng(0).normal(size=(20, 30 if shape == "bipartite" else 20))
    z[:8, :8] += 4
    z = np.triu(z) + np.triu(z, 1).T if shape == "loops" else z
    options = {"directed": shape == "directed", "self_loops": shape == "loops"}
    found = ns.infer_graph(z, dependent=True, n_blocks=n_blocks, **options)
    assert found.n_blocks == len(found.model.pi) == (n_blocks or 2)
    assert_allclose(found.membership.sum(axis=1), 1)
    assert np.nanmean(found.qvalues[:8, :8] <= 0.1) > 0.85
    assert np.mean(found.qvalues[8:] <= 0.1) < 0.02


def test_as_many_blocks_come_as_were_asked_for():
    data = np.random.default_rng(0).normal(size=(50, 20))
    assert ns.infer_correlation(data, n_blocks=19).n_blocks == 19


def test_min_effect_is_a_null_of_its_own():
    group, runs = np.arange(40) // 10, []
    strong = (group[:, None] == group) & (group == 0) & ~np.eye(40, dtype=bool)
    for seed in range(20):  # all other pairs lie on the border of the null
        rng = np.random.default_rng(seed)
        data = np.linalg.cholesky(0.2 + 0.3 * strong + 0.8 * np.eye(40)) @ rng.normal(
            size=(40, 200)
        )
        found, plain = ns.infer_correlation(data.T, min_effect=0.2), ns.infer_correlation(data.T)
        assert_array_equal(found.scores, plain.scores)
        filtered = (plain.qvalues <= 0.1) & (plain.edge_values["correlation"] > 0.2)
        runs.append([ns.error_rates(chosen, strong) for chosen in (found.graph(), filtered)])
    (fdr, power), (filtered_fdr, _) = np.mean(runs, axis=0)
    assert (fdr <= 0.1, power > 0.95, filtered_fdr > 0.5) == (True, True, True)
    with pytest.raises(ns.InputError, match="min_effect"):
        ns.infer_correlation(data.T, min_effect=1)


def test_a_correlation_of_zero_has_the_interval_of_its_rows():
    edges = ns.infer_correlation(np.eye(3) + 1e-3 * np.eye(3)[::-1], n=1000).edges(1)
    assert_allclose(edges.upper - edges.lower, 2 * np.tanh(1.96 / 997**0.5), rtol=0.01)


def test_columns_without_common_rows_are_refused():
    data = np.random.default_rng(0).normal(size=(40, 2))
    data[:20, 0] = data[20:, 1] = np.nan
    with pytest.raises(ns.InputError, match="enough of the same rows"):
        ns.infer_correlation(data)


@pytest.mark.filterwarnings("error")
def test_huge_scores_and_counts_of_rows_do_not_overflow():
    data, _ = modules(np.random.default_rng(0), 30, 8, [4], 0.5)
    assert ns.infer_correlation(np.corrcoef(data.T), n=10**12).n_selected() == 28
    z = fisher(data)
    z[5, 6] = z[6, 5] = 1e300
    assert ns.infer_graph(z, dependent=True).qvalues[5, 6] < 1e-100
    assert ns.infer_graph(np.full((2, 2), np.inf), null=ns.Normal(), dependent=True).n_selected()
