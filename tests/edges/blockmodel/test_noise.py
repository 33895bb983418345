"""Noise that is shared, wide or heavy-tailed, and scores on other scales."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import netsieve as ns
from netsieve.edges.blockmodel.families import as_family
from netsieve.edges.blockmodel.noise import evidence
from netsieve.edges.blockmodel.noise.echo import echo, mirror_echo
from netsieve.edges.blockmodel.noise.model import from_z, to_z
from netsieve.edges.layout import Layout
from netsieve.viz.edge_findings import describe_fit

MODEL = ns.NoisySBM([1 / 3] * 3, 0.01 + 0.3 * np.eye(3), ns.Normal(3.5, 1))
DRAW = MODEL.sample(60, rng=0)
PVALUES = 2 * stats.norm.sf(np.abs(DRAW.scores))


def symmetric(matrix):
    return np.triu(matrix, 1) + np.triu(matrix, 1).T


def shared_noise(rng, p=30, share=0.5):
    """Two factors load on each pair through its nodes."""
    nodes = rng.normal(size=(2, p, 1))
    loadings = (1 + nodes + nodes.transpose(0, 2, 1)) * np.sqrt(share / 6)
    z = np.tensordot(rng.normal(size=2), loadings, 1) + (1 - share) ** 0.5 * rng.normal(size=(p, p))
    return symmetric(z / np.sqrt(1 - share + (loadings**2).sum(axis=0)))


def as_pvalues(scores, **options):
    return ns.infer_pvalues(2 * stats.norm.sf(np.abs(scores)), **options)


@pytest.mark.parametrize("infer", [ns.infer_graph, as_pvalues])
def test_shared_noise_keeps_the_level_and_a_module_is_still_found(infer):
    found, rates = 0, []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        noise, module = shared_noise(rng), np.arange(30) < 10
        truth = symmetric(np.outer(module, module) & (rng.random((30, 30)) < 0.8))
        found += infer(noise, rng=rng).n_selected() > 0
        fit = infer(noise + 2.6 * truth, rng=rng)
        rates.append([ns.error_rates(q <= 0.1, truth) for q in (fit.qvalues, fit.baseline_qvalues)])
    (fdr, power), (_, plain) = np.mean(rates, axis=0)
    assert found <= 4
    assert fdr <= 0.12
    assert power >= plain + 0.08


def test_shuffled_patients_rarely_differ(reference):
    table = pd.read_csv(reference / "real/frontal.csv.gz").iloc[:, 3:]
    i, j = pd.factorize(np.ravel([name.split(".") for name in table]))[0].reshape(-1, 2).T
    found, scores = 0, np.zeros((28, 28))
    for seed in range(50):
        groups = np.split(np.random.default_rng(seed).permutation(table), 2)
        scores[i, j] = scores[j, i] = stats.ttest_ind(*groups).statistic
        found += ns.infer_graph(scores, df=46, rng=seed).n_selected() > 0
    assert found <= 6


def test_the_list_of_dependent_scores_does_not_hang_on_the_seed():
    for draw in range(6):
        scores = shared_noise(np.random.default_rng(draw), share=0.7)
        first, second = (ns.infer_graph(scores, rng=seed) for seed in range(2))
        assert first.dependent
        assert_array_equal(first.qvalues, second.qvalues)


def test_too_little_scatter_is_dependence_unless_the_user_asks_for_an_estimate():
    fit = ns.infer_graph(0.7 * DRAW.scores, rng=0)
    assert (fit.dependent, fit.null.sigma) == (True, 1)
    fit = ns.infer_graph(5 + 0.1 * DRAW.scores, null=ns.Normal(), rng=0)
    assert not fit.dependent
    assert_allclose([fit.null.mean, fit.null.sigma], [5, 0.1], atol=0.01)
    assert ns.error_rates(fit.graph(), DRAW.adjacency).tdp > 0.8


@pytest.mark.parametrize("nodes", [15, 30])
def test_wide_noise_in_a_small_matrix_rarely_gives_an_edge(nodes):
    noises = 1.5 * np.random.default_rng(0).normal(size=(30, nodes, nodes))
    assert sum(ns.infer_graph(symmetric(x), rng=0).n_selected() > 0 for x in noises) <= 6


def test_strong_edges_among_ten_nodes_are_no_wide_noise():
    model = ns.NoisySBM([2 / 3, 1 / 3], [0.8, 0.1, 0.9], ns.Normal(4, 1))
    draws = [model.sample(10, rng=seed) for seed in range(10)]
    rates = [ns.error_rates(ns.infer_graph(d.scores, rng=0).graph(), d.adjacency) for d in draws]
    assert np.mean(rates, axis=0)[1] >= 0.95


@pytest.mark.parametrize("df", [4, 8])
def test_heavy_tails_are_not_taken_for_edges(df):
    noises = np.random.default_rng(0).standard_t(df, (5, 80, 80))
    assert np.median([ns.infer_graph(symmetric(x), rng=0).n_selected() for x in noises]) == 0


def test_partial_correlations_with_two_observations_to_spare():
    tables = np.random.default_rng(0).normal(size=(20, 33, 30))
    fits = [ns.infer_graph(ns.ggm_scores(x, "fisher"), rng=0) for x in tables]
    assert sum(fit.n_selected() > 0 for fit in fits) <= 3


def test_real_edges_do_not_admit_the_noise_of_partial_correlations():
    draws = [ns.simulate_gaussian("band", 100, 50, rng=seed) for seed in range(15)]
    fits = [ns.infer_graph(ns.ggm_scores(draw.data, "fisher"), rng=0) for draw in draws]
    rates = [ns.error_rates(f.graph(), d.adjacency) for f, d in zip(fits, draws, strict=True)]
    assert np.mean(rates, axis=0)[0] <= 0.15


@pytest.mark.parametrize(
    "law", [stats.t(6), stats.halfnorm(), stats.chi2(3), stats.f(2, 20), stats.expon(scale=0.4343)]
)
def test_a_named_null_gives_the_graph_of_the_same_pvalues(law):
    signed = law.support()[0] < 0
    scores = np.sign(DRAW.scores) * law.isf(PVALUES / 2) if signed else law.isf(PVALUES)
    fit = ns.infer_graph(scores, rng=0, **({"df": 6} if signed else {"null": law}))
    same = ns.infer_graph(DRAW.scores, rng=0) if signed else ns.infer_pvalues(PVALUES, rng=0)
    assert_allclose(fit.qvalues, same.qvalues, atol=1e-4)
    pairs = np.triu_indices(60, 1)
    assert fit.n_selected(baseline=True) == sum(
        stats.false_discovery_control(PVALUES[pairs]) <= 0.1
    )
    assert_array_equal(fit.scores[pairs], scores[pairs])


@given(st.floats(0.01, 8), st.sampled_from([stats.t(3), stats.chi2(2), stats.norm(2, 3)]))
def test_scores_come_back_from_z(z, law):
    null = as_family(law, "null")
    assert to_z(from_z(z, null), null) == pytest.approx(z, rel=1e-5)


def long_table(name):
    i, j = np.triu_indices(60, 1)
    return pd.DataFrame({"source": i, "target": j, name: DRAW.scores[i, j]})


@pytest.mark.parametrize(
    ("infer", "given", "option"),
    [
        (ns.infer_graph, np.abs(DRAW.scores), "null"),
        (ns.infer_graph, DRAW.scores**2, "null"),
        (ns.infer_graph, np.log(PVALUES), "null"),
        (ns.infer_graph, long_table("t"), "df"),
        (ns.infer_graph, long_table("t.value"), "df"),
        (ns.infer_graph, np.where(PVALUES < 0.05, DRAW.scores, np.nan), "tests"),
        (ns.infer_graph, np.where(PVALUES > 0.9, -999, DRAW.scores), "missing"),
        (ns.infer_pvalues, np.where(PVALUES > 0.9, -9, PVALUES), "missing"),
        (ns.infer_pvalues, np.where(PVALUES < 0.05, PVALUES, np.nan), "tests"),
    ],
)
def test_other_scales_are_refused_with_their_option(infer, given, option):
    with pytest.raises(ns.InputError) as caught:
        infer(given)
    assert caught.value.option == option


def test_a_declared_code_is_an_untested_pair():
    holes = symmetric(np.random.default_rng(0).random((60, 60)) < 0.05)
    coded = ns.infer_graph(np.where(holes, -999, DRAW.scores), missing=-999, rng=0)
    plain = ns.infer_graph(np.where(holes, np.nan, DRAW.scores), rng=0)
    assert_array_equal(coded.qvalues, plain.qvalues)
    assert ns.infer_graph(np.where(holes, 99, DRAW.scores), missing=[], rng=0).n_untested == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p.round(2),
        lambda p: p.round(3),
        lambda p: np.floor(200 * p) / 200,
        lambda p: np.where(p < 0.005, 0, p),
        lambda p: np.where(p > 0.2, np.nextafter(1, 2), p),
    ],
)
def test_coarse_pvalues_give_no_edges_in_noise_and_most_real_ones(change):
    noises = np.random.default_rng(0).random((8, 60, 60))
    assert sum(ns.infer_pvalues(change(symmetric(p)), rng=0).n_selected() > 0 for p in noises) <= 2
    rates = []
    for draw in (MODEL.sample(60, rng=seed) for seed in range(8)):
        fit = ns.infer_pvalues(change(2 * stats.norm.sf(np.abs(draw.scores))), rng=0)
        rates.append(ns.error_rates(fit.graph(), draw.adjacency))
    fdr, power = np.mean(rates, axis=0)
    assert fdr <= 0.135
    assert power >= 0.4  # with two decimals, some draws have too few zeros to show anything


@pytest.mark.parametrize("tests", [1770, 20_000])
def test_a_list_under_a_cut_off_is_corrected_for_all_its_tests(tests):
    fit = ns.infer_pvalues(np.where(PVALUES < 0.004, PVALUES, np.nan), tests=tests, rng=0)
    listed = PVALUES[np.triu(PVALUES < 0.004, 1)]
    plain = stats.false_discovery_control(np.append(listed, np.ones(tests - listed.size)))
    assert fit.n_selected(baseline=True) == sum(plain <= 0.1) <= fit.n_selected() <= listed.size
    assert all(graph.n_edges <= listed.size for graph in fit.sample_graphs(3, rng=0))
    noise = symmetric(np.random.default_rng(1).random((60, 60)))
    assert not ns.infer_pvalues(np.where(noise < 0.05, noise, np.nan), tests=tests).n_selected(0.01)


def test_signs_of_a_list_under_a_cut_off_only_sign_its_scores():
    listed = np.where(PVALUES < 0.05, PVALUES, np.nan)
    plain = ns.infer_pvalues(listed, tests=1770, rng=0)
    signed = ns.infer_pvalues(listed, tests=1770, signs=-DRAW.scores, rng=0)
    assert_array_equal(signed.qvalues, plain.qvalues)
    assert_array_equal(signed.scores, plain.scores * -np.sign(DRAW.scores))


@pytest.mark.parametrize("effect", [None, ns.Normal()])
def test_the_greedy_search_refuses_effects_of_both_signs(effect):
    model = ns.NoisySBM([1 / 3] * 3, 0.02 + 0.48 * np.eye(3), ns.TwoSigned(3, 1))
    with pytest.raises(ns.InputError, match="both signs"):
        ns.infer_graph(model.sample(60, rng=0).scores, method="icl", effect=effect)


def test_counts_with_their_exact_null_are_independent_scores():
    rng, block = np.random.default_rng(0), np.arange(60) % 3
    truth = symmetric(rng.random((60, 60)) < np.where(block[:, None] == block, 0.8, 0.02))
    counts = symmetric(rng.binomial(5, np.where(truth, 0.7, 0.2)))
    fit = ns.infer_graph(counts, null=stats.binom(5, 0.2), rng=0)
    fdp, tdp = ns.error_rates(fit.graph(), truth)
    assert (fit.dependent, fdp < 0.14, tdp > 0.9) == (False, True, True)


def test_exact_tests_of_rare_events_keep_the_level():
    truth, rates = symmetric(np.eye(50, k=1, dtype=bool) & (np.arange(50) % 4 == 1)), []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        seen = 1 * (rng.random((300, 50)) < 0.04)
        seen[:, 1::4] = np.where(rng.random((300, 13)) < 0.6, seen[:, ::4], seen[:, 1::4])
        pvalues = stats.hypergeom.sf(seen.T @ seen - 1, 300, seen.sum(0)[:, None], seen.sum(0))
        fit = ns.infer_pvalues(symmetric(pvalues.clip(0, 1)), sides=1, rng=0)
        rates.append(ns.error_rates(fit.graph(), truth).fdp)
    assert np.mean(rates) <= 0.1


def test_narrow_scores_get_a_note_whose_remedy_works():
    assert "null=Normal()" in ns.infer_graph(0.2 * DRAW.scores, rng=0).notes[0]
    fit = ns.infer_graph(0.2 * DRAW.scores, null=ns.Normal(), rng=0)
    assert ns.error_rates(fit.graph(), DRAW.adjacency).tdp > 0.8


def test_an_estimated_null_takes_in_the_offsets_of_the_nodes():
    for rng in map(np.random.default_rng, range(3)):
        offsets = rng.normal(0, 0.5, 60)
        scores = symmetric(offsets[:, None] + offsets + rng.normal(size=(60, 60)))
        assert ns.infer_graph(scores, null=ns.Normal(), rng=0).n_selected() <= 2


def test_a_symmetric_matrix_has_no_directions():
    skew = np.triu(DRAW.scores, 1) - np.triu(DRAW.scores, 1).T
    for infer, matrix in [(ns.infer_pvalues, PVALUES), (ns.infer_graph, skew)]:
        with pytest.raises(ns.InputError, match="symmetric"):
            infer(matrix, directed=True)


def test_what_is_printed_agrees_with_itself():
    fit = ns.infer_graph(DRAW.scores, rng=0)
    assert fit.expected_false() == pytest.approx(fit.edges().lvalue.sum())
    assert f"{fit.expected_false():.1f} of them are false" in describe_fit(fit).summary[0]
    wide = ns.infer_graph(1.5 * DRAW.scores, rng=0)
    found = describe_fit(wide)
    mean, sd = (
        float(found.summary[1].split(word)[1].split()[0].strip(",")) for word in (" mean ", " sd ")
    )
    pvalues = 2 * stats.norm.sf(np.abs(1.5 * DRAW.scores[np.triu_indices(60, 1)] - mean) / sd)
    assert found.summary[1].endswith(f" {sum(stats.false_discovery_control(pvalues) <= 0.1)}.")
    assert "as estimated" in found.methods[0]
    assert ("weighted Benjamini" in found.methods[1]) == wide.dependent


def test_the_echo_is_the_sum_over_cycles_of_four():
    layout, z = Layout(5, 6, bipartite=True), np.random.default_rng(0).uniform(-1.9, 1.9, (5, 6))
    r = z - z.mean()
    terms = [
        r[i, k] * r[j, k] * r[i, l] * r[j, l]
        for i, j, k, l in np.ndindex(5, 5, 6, 6)
        if i != j and k != l
    ]
    error = 2 * np.sqrt(sum((r[i] ** 2 @ r[j] ** 2) ** 2 for i, j in np.ndindex(5, 5) if i != j))
    assert echo(z.reshape(1, -1), layout, layout.sides()) == pytest.approx(sum(terms) / error, 1e-3)


def test_the_evidence_of_noise_alone_is_its_likelihood():
    layout, z = Layout(40, 40), np.random.default_rng(0).normal(0.3, 1.4, (1, 780))
    data = evidence.histograms((z - 0.3) / 1.4, layout, np.zeros(40, int))
    sds = np.array([[1.0], [1.1], [1.3]])
    logs = evidence.log_evidence(data, data.points / sds, -np.log(sds), "any", True)
    exact = stats.norm.logpdf((z - 0.3) / 1.4, 0, sds).sum(axis=1)
    assert_allclose(np.diff(evidence.pooled(logs, "any", True)), np.diff(exact), atol=1.5)


@pytest.mark.parametrize("folded", [False, True])
def test_no_edges_bring_independent_directions_closer(folded):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(300, 2, 1000))
    null = [mirror_echo(z, folded) for z in noise]
    assert_allclose([np.mean(null), np.std(null)], [0, 1], atol=0.15)
    for effect in [1, 1], [3, 3], [2, 0], [2, -2]:
        edges = np.outer(effect, rng.random(1000) < 0.3)
        assert np.mean([mirror_echo(z + edges, folded) for z in noise]) < np.mean(null) + 0.1


def test_directions_that_share_their_noise_make_no_mutual_edges():
    rng, found = np.random.default_rng(0), 0
    for _ in range(20):
        z = 0.8 * symmetric(rng.normal(size=(25, 25))) + 0.6 * rng.normal(size=(25, 25))
        found += ns.infer_graph(z, directed=True, rng=0).n_selected(0.1) > 0
    assert found <= 4
