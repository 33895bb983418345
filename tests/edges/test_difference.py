"""Which edges differ: each step against its definition, and the error rates by simulation."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse, stats

import netsieve as ns
from netsieve.edges.difference.forms import as_rows
from netsieve.edges.difference.linear import tie_chances
from netsieve.edges.difference.matrices import matrix_evidence
from netsieve.edges.difference.permutations import global_test
from netsieve.edges.difference.pooled import without_means
from netsieve.edges.difference.shared import scores_and_noise, whitened
from netsieve.edges.difference.statistics import excess_variance
from netsieve.edges.weighted.guide import Guide
from netsieve.tables.observations.table import Options

HALVES = np.repeat([0, 1], 20)
QUICK = {"samples": 19, "rng": 0, "n_jobs": 1}


def symmetric(values):
    return np.triu(values, 1) + np.triu(values, 1).mT


def subjects(rng, n=40, nodes=12, share=0.5):
    """Return symmetric matrices of variance about 1, of which one factor carries `share`."""
    values = rng.normal(size=(n, 1, 1)) * np.sqrt(share) * rng.uniform(0.5, 1.4, (nodes, nodes))
    return symmetric(values + np.sqrt(1 - share) * rng.normal(size=values.shape))


def pairs(data):
    return data[(..., *np.triu_indices(data.shape[-1], 1))]


def column(fit, name):
    return pairs(fit.edge_values[name])


def evidence_of(data, groups=None, **options):
    return matrix_evidence(as_rows(data, None, None, []), groups, Options(**options))


def global_pvalue(data, groups=None, samples=999, **options):
    found = evidence_of(data, groups, **options)
    return global_test(found.design, found.statistic, 1, samples, np.random.default_rng(0), 1)[0]


def assert_same_test(fit, test, effect):
    assert_allclose(column(fit, "pvalue"), test.pvalue, rtol=1e-6)
    assert_allclose(2 * stats.norm.sf(np.abs(pairs(fit.scores))), test.pvalue, rtol=1e-6)
    low, high = test.confidence_interval()
    assert_allclose([column(fit, "lower"), column(fit, "upper")], [low, high], atol=1e-6)
    assert_allclose(column(fit, effect), (low + high) / 2, atol=1e-6)
    assert_array_equal(column(fit, "direction"), np.sign(low + high))
    assert_array_equal(np.sign(pairs(fit.scores)), np.sign(low + high))


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_two_groups_give_welchs_test(gaps):
    rng = np.random.default_rng(0)
    data, groups = subjects(rng, nodes=6), np.repeat(["b", "a"], [12, 28])
    data[:12] = 3 * data[:12] + 1
    data[symmetric(rng.random(data.shape) < gaps)] = np.nan
    fit = ns.infer_difference(data, groups, rank_transform=False, **QUICK)
    first, second = pairs(data[12:]), pairs(data[:12])
    test = stats.ttest_ind(second, first, equal_var=False, nan_policy="omit")
    assert_allclose(column(fit, "pvalue"), test.pvalue, rtol=0.05)
    assert_allclose(column(fit, "upper"), test.confidence_interval().high, atol=0.03)
    assert_allclose(column(fit, "mean_a"), np.nanmean(first, axis=0))
    assert_allclose(column(fit, "mean_b"), np.nanmean(second, axis=0))


def test_pairs_repeats_and_no_groups_give_their_t_tests():
    data = subjects(np.random.default_rng(1), nodes=5) + 0.3
    first, second, who = pairs(data[:20]), pairs(data[20:]), np.tile(np.arange(20), 2)
    paired = ns.infer_difference(data, HALVES, subjects=who, **QUICK)
    assert_same_test(paired, stats.ttest_rel(second, first), "difference")
    assert_same_test(ns.infer_difference(data, **QUICK), stats.ttest_1samp(pairs(data), 0), "mean")
    repeats, means = ns.infer_difference(data, who % 2, subjects=who, **QUICK), (first + second) / 2
    welch = stats.ttest_ind(means[1::2], means[::2], equal_var=False)
    assert_same_test(repeats, welch, "difference")


def test_a_gap_in_one_run_costs_only_that_run():
    rng = np.random.default_rng(1)
    who, visit = np.tile(np.arange(20), 8), np.repeat([0, 1], 80)
    data = 2 * subjects(rng, 20, 5)[who] + subjects(rng, 160, 5, 0)
    data[symmetric(rng.random(data.shape) < 0.4)] = np.nan
    before, after = (pd.DataFrame(pairs(x)).groupby(who[:80]).mean() for x in np.split(data, 2))
    fit = ns.infer_difference(data, visit, subjects=who, **QUICK)
    assert_same_test(fit, stats.ttest_rel(after, before, nan_policy="omit"), "difference")


def test_a_slope_is_that_of_least_squares_with_the_covariates():
    rng = np.random.default_rng(2)
    data, age, site = subjects(rng, nodes=5), rng.normal(40, 9, 40), rng.choice(list("xyz"), 40)
    fit = ns.infer_difference(data, age, covariates=site, **QUICK)
    terms = np.column_stack([age, site[:, None] == np.array(list("xyz"))])
    assert_allclose(column(fit, "slope"), np.linalg.lstsq(terms, pairs(data))[0][0], atol=1e-9)


def test_three_groups_give_brown_and_forsythes_test_with_boxs_degrees_of_freedom():
    data, groups = subjects(np.random.default_rng(3), 36, 4), np.repeat(list("abc"), 12)
    data[:12] *= 2
    fit = ns.infer_difference(data, groups, rank_transform=False, **QUICK)
    parts = pairs(data).reshape(3, 12, -1)
    v = parts.var(axis=1, ddof=1)
    centring = np.eye(3) - 1 / 3
    rank = [np.trace(m := centring * s) ** 2 / np.trace(m @ m) for s in v.T]
    df = 11 * v.sum(axis=0) ** 2 / (v**2).sum(axis=0)
    pvalues = stats.f.sf(stats.f_oneway(*parts).statistic, rank, df)
    assert_allclose(column(fit, "pvalue"), pvalues, rtol=0.05)
    assert_allclose([column(fit, f"mean_{label}") for label in "abc"], parts.mean(axis=1))


def test_three_visits_give_huynh_and_feldts_test():
    data, visit = subjects(np.random.default_rng(4), 36, 4), np.repeat(list("abc"), 12)
    data[:12] *= 3
    fit = ns.infer_difference(
        data, visit, subjects=np.arange(36) % 12, rank_transform=False, **QUICK
    )
    for values, found in zip(pairs(data).T, column(fit, "pvalue"), strict=True):
        table = values.reshape(3, 12) - values.reshape(3, 12).mean(axis=0)
        spread = np.cov(table)
        box = np.trace(spread) ** 2 / np.sum(spread**2)
        rank = min((12 * box - 2) / (11 - box), 2)
        f = 12 * np.sum(table.mean(axis=1) ** 2) / np.trace(spread)
        assert found == pytest.approx(stats.f.sf(f, rank, 11 * rank))


@pytest.mark.parametrize("case", ["spreads", "three", "trait", "slopes", "confounder", "skew"])
def test_null_scores_are_standard_normal(case):
    rng = np.random.default_rng(5)
    data, groups, options = subjects(rng, 40, 120, 0), np.repeat([0, 1], [10, 30]), {}
    if case in ("spreads", "three"):
        data[:10] *= np.exp(symmetric(rng.normal(size=(120, 120))))
        groups = groups if case == "spreads" else np.repeat(list("abc"), [10, 15, 15])
    elif case == "trait":
        groups = rng.gamma(3, size=40)
        data *= groups[:, None, None]
    elif case == "slopes":  # each subject has its own, and they are 0 on average
        groups, options["subjects"] = np.arange(40.0) % 4, np.arange(40) // 4
        data += groups[:, None, None] * np.repeat(subjects(rng, 10, 120, 0), 4, axis=0)
        data[symmetric(rng.random(data.shape) < 0.1)] = np.nan
    elif case == "confounder":
        options["covariates"] = groups + rng.normal(size=40) / 2
        data = np.exp(data + options["covariates"][:, None, None])
    else:
        data, groups = np.exp(data) - np.exp(0.5), None
    pvalues = evidence_of(data, groups, **options).columns["pvalue"]
    assert 0.02 < np.mean(pvalues < 0.05) < 0.07
    assert np.mean(pvalues < 0.002) < 0.004


@given(st.lists(st.sampled_from([0, 1, 2, np.nan]), min_size=2, max_size=9))
def test_the_chance_of_a_tie_is_the_share_of_equal_pairs(values):
    equal = [a == b for a, b in combinations([v for v in values if v == v], 2)]
    assert tie_chances(np.array([values], float))[0] == pytest.approx(np.mean(equal or [0]))


@pytest.mark.parametrize("ones", [(0, 6), (1, 6), (1, 5)])
def test_binary_edges_have_p_values_near_fishers(ones):
    data = subjects(np.random.default_rng(6), 12, 4)
    data[:, 0, 1] = data[:, 1, 0] = np.ravel(np.arange(6) < np.array(ones)[:, None])
    found = ns.infer_difference(data, np.repeat([0, 1], 6), **QUICK).edge_values["pvalue"][0, 1]
    exact = stats.fisher_exact([ones, 6 - np.array(ones)]).pvalue
    assert exact / 3 < found < 2 * exact


def test_skewed_edges_keep_the_power_of_ranks_and_their_own_means():
    data = subjects(np.random.default_rng(7), share=0)
    data[20:, :5, :5] += 1.5
    fit = ns.infer_difference(np.exp(2 * data), HALVES, **QUICK)
    ranked = ns.infer_difference(data, HALVES, rank_transform=True, **QUICK)
    assert_allclose(fit.qvalues, ranked.qvalues)
    assert (fit.origin["rank_transform"], (fit.qvalues[:5, :5] <= 0.1).sum()) == (True, 20)
    assert_allclose(column(fit, "mean_1"), pairs(np.exp(2 * data[20:])).mean(axis=0))
    assert_array_equal(
        column(fit, "lower") * column(fit, "upper") > 0, column(fit, "pvalue") < 0.05
    )


@pytest.mark.parametrize("flaw", ["code", "zeros", "copies", "covariate"])
def test_flawed_matrices_give_the_fit_of_clean_ones(flaw):
    rng = np.random.default_rng(8)
    clean, age, rows, options = subjects(rng) + 1, rng.normal(size=40), np.arange(40), {}
    data, ages = clean.copy(), age.copy()
    if flaw in ("code", "zeros"):
        clean[25:, 3] = clean[25:, :, 3] = np.nan
        data = np.nan_to_num(clean, nan=-999 * (flaw == "code"))
    if flaw == "code":
        with pytest.raises(ns.InputError, match="missing=-999"):
            ns.infer_difference(data, HALVES)
        options["missing"] = -999
    elif flaw == "copies":
        rows = np.append(rows, [3, 3, 30])
    elif flaw == "covariate":
        ages[7], clean[7] = np.nan, np.nan
    fit = ns.infer_difference(data[rows], HALVES[rows], covariates=ages[rows], **options, **QUICK)
    assert_allclose(fit.scores, ns.infer_difference(clean, HALVES, covariates=age, **QUICK).scores)
    assert flaw == "code" or fit.notes


@pytest.mark.parametrize("edges", [4, 30])
def test_whitening_is_a_ridge_regression_among_the_subjects(edges):
    rows = np.random.default_rng(edges).normal(size=(edges, 9)).astype(np.float32)
    wanted = np.linalg.solve(rows.T @ rows + (1 + 0.3 * edges / 8) * np.eye(9), rows.T)
    assert_allclose(whitened(rows, 8), (wanted / np.linalg.norm(wanted, axis=0)).T, atol=1e-5)


def test_the_guide_sees_effects_but_not_an_edges_own_noise():
    found, truth = [], np.eye(20, k=1) + np.eye(20, k=-1)
    for rng in map(np.random.default_rng, range(60)):
        data = subjects(rng, nodes=20, share=0.6) + 0.7 * HALVES[:, None, None] * truth
        z, guide, _ = scores_and_noise(evidence_of(data, HALVES))
        found.append([z, guide.scores, np.log(guide.ratios[0] / guide.ratios[1])])
    z, scores, odds = np.swapaxes(found, 0, 1)
    null = np.triu(truth == 0, 1)
    assert -0.2 < np.corrcoef(z[:, null].ravel(), odds[:, null].ravel())[0, 1] < 0.02
    assert scores[:, truth > 0].mean() > z[:, truth > 0].mean()
    assert odds[:, truth > 0].mean() > 2 + odds[:, null].mean()


def test_a_guide_updates_the_chances_by_bayes_rule():
    guide = Guide(np.zeros((1, 1)), [np.full((1, 1), 4.0), np.full((1, 1), 0.5)])
    found = guide.updated([np.full((1, 1), 0.1), np.full((1, 1), 0.2)], np.array([0.3, 0.3]))
    assert_allclose(np.ravel(found), 0.9 * np.array([0.4, 0.1]) / 1.2 + 0.1 * 0.3)


def unequal_subjects(n):
    rng = np.random.default_rng(n)
    return subjects(rng, n, 5) * rng.lognormal(size=(n, 1, 1))


def assert_exact(pvalues, mirrors):
    """Each arrangement is the observed one in turn, so its p-value must be its rank."""
    ranks = mirrors * (1 + np.arange(len(pvalues)) // mirrors)
    assert_allclose(np.sort(pvalues), ranks / len(pvalues))


def test_the_global_test_is_exact_over_all_splits():
    data, splits = unequal_subjects(8), combinations(range(8), 3)
    assert_exact([global_pvalue(data, np.isin(np.arange(8), few)) for few in splits], 1)


def test_the_global_test_is_exact_over_all_signs_and_swaps():
    data, signs = unequal_subjects(6), np.array(list(product([1, -1], repeat=6)))
    assert_exact([global_pvalue(data * s[:, None, None]) for s in signs], 2)
    data, who = unequal_subjects(12), np.arange(12) % 6
    assert_exact([global_pvalue(data, np.append(s, -s), subjects=who) for s in signs], 2)


def test_the_global_test_is_exact_over_all_orders_of_three_visits():
    data, who = unequal_subjects(9), np.arange(9) // 3
    orders = product([tuple("abc")], *[list(permutations("abc"))] * 2)  # up to the labels' names
    assert_exact([global_pvalue(data, np.ravel(order), subjects=who) for order in orders], 1)


def test_the_global_test_is_exact_over_all_splits_of_observed_subjects():
    rows, who = np.random.default_rng(0).lognormal(size=(42, 4)), np.arange(42) % 7
    splits = (np.isin(who, few) for few in combinations(range(7), 3))
    fits = (ns.infer_difference(rows, g, subjects=who, serial=False, n_jobs=1) for g in splits)
    assert_exact([fit.global_pvalue for fit in fits], 1)


@pytest.mark.parametrize("case", ["spreads", "confounder", "trait"])
def test_the_global_test_keeps_its_level_where_it_is_not_exact(case):
    found = []
    for rng in map(np.random.default_rng, range(100)):
        data, groups, options = subjects(rng, nodes=8), np.repeat([0, 1], [10, 30]), {}
        if case == "spreads":
            data[:10] *= 3
        elif case == "confounder":
            options["covariates"] = groups + rng.normal(size=40) / 2
            data += 3 * options["covariates"][:, None, None]
        else:
            groups = rng.gamma(3, size=40)
            data *= np.sqrt(groups)[:, None, None]
        found.append(global_pvalue(data, groups, 39, **options))
    assert np.mean(np.array(found) <= 0.1) <= 0.17


@pytest.mark.parametrize("partial", [False, True])
def test_the_global_test_of_observations_ignores_the_groups_means(partial):
    found = []
    for rng in map(np.random.default_rng, range(50)):
        rows = rng.normal(size=(40, 25)) + 3 * np.outer(HALVES, rng.normal(size=25))
        found.append(ns.infer_difference(rows, HALVES, partial=partial, **QUICK).global_pvalue)
    assert np.mean(np.array(found) <= 0.1) <= 0.18


def test_rows_without_their_groups_means_stay_independent():
    groups = np.array([0, 1, 0, 0, 1, 1, 1])
    kept, weights = without_means(np.eye(7), np.ones((7, 7), bool), groups)
    assert_allclose(weights[:, kept].T @ weights[:, kept], np.eye(5), atol=1e-12)
    assert_allclose(np.eye(2)[groups].T @ weights[:, kept], 0, atol=1e-12)


def test_the_excess_variance_is_that_of_the_rows_influences():
    x = stats.zscore(np.random.default_rng(0).lognormal(size=(30, 4)).cumsum(axis=1)).T
    r, found = np.corrcoef(x), []
    for i, j in combinations(range(4), 2):
        influences = x[i] * x[j] - r[i, j] * (x[i] ** 2 + x[j] ** 2) / 2
        found.append(np.var(influences / (1 - r[i, j] ** 2)))
    assert excess_variance(x / np.sqrt(30), r) == pytest.approx(np.mean(found))


def test_the_global_test_keeps_its_level_on_time_series():
    series = signal.lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(40, 40, 30)), 1)
    fits = (ns.infer_difference(rows, HALVES, serial=True, **QUICK) for rows in series)
    assert np.mean([fit.global_pvalue for fit in fits]) > 0.4


@pytest.mark.parametrize("groups", [HALVES, np.repeat(list("abc"), [10, 10, 20])])
def test_a_module_is_found_where_benjamini_hochberg_fails(groups):
    truth, rates = np.outer(*[np.arange(20) < 7] * 2) & ~np.eye(20, dtype=bool), []
    for rng in map(np.random.default_rng, range(10)):
        data = subjects(rng, nodes=20) + 0.85 * HALVES[:, None, None] * truth
        fit = ns.infer_difference(data, groups, **QUICK)
        ours, theirs = (
            ns.error_rates(q <= 0.1, truth) for q in (fit.qvalues, fit.baseline_qvalues)
        )
        rates.append([ours.fdp, ours.tdp, theirs.tdp, fit.global_pvalue])
    fdr, power, baseline, pvalue = np.mean(rates, axis=0)
    assert fdr <= 0.12
    assert power >= 0.3 + baseline
    assert pvalue < 0.2


def test_an_effect_on_most_edges_is_not_taken_for_shared_noise():
    for rng in map(np.random.default_rng, range(4)):
        truth = subjects(rng, 1, 16, 0)[0] < 0.6
        data = subjects(rng, nodes=16) + 1.2 * HALVES[:, None, None] * truth
        fit = ns.infer_difference(data, HALVES, **QUICK)
        assert (fit.edges()["direction"] < 0).sum() <= 0.05 * fit.n_selected()
        assert fit.n_selected() >= 0.9 * fit.n_selected(baseline=True)


@settings(max_examples=10, deadline=None)
@given(st.permutations(range(8)), st.permutations(range(40)), st.floats(-200, 200))
def test_orders_units_and_seeds_do_not_change_the_list(nodes, rows, exponent):
    data = subjects(np.random.default_rng(9), nodes=8)
    data[20:, :4, :4] += 1
    fit = ns.infer_difference(data, HALVES, **QUICK)
    other = data[np.ix_(rows, nodes, nodes)] * 10**exponent
    other = ns.infer_difference(other, HALVES[rows], samples=19, rng=1, n_jobs=1)
    assert_allclose(other.qvalues, fit.qvalues[np.ix_(nodes, nodes)], rtol=0.1)


@pytest.mark.parametrize(("partial", "variables"), [(False, 6), (True, 6), (True, 130)])
def test_a_changed_link_of_a_chain(partial, variables):
    data = np.random.default_rng(6).normal(size=(500, variables))
    data[250:, 1] += data[250:, 0]
    data[:, 2] += data[:, 1] / data[:, 1].reshape(2, -1).std(axis=1).repeat(250)
    data[250:] = 5 * data[250:] - 3
    fit = ns.infer_difference(data, np.repeat(["x", "y"], 250), partial=partial, **QUICK)
    found = set(zip(*fit.edges(0.02)[["source", "target"]].to_numpy().T, strict=True))
    assert (0, 1) in found
    assert ((0, 2) in found) != partial
    assert_array_equal(
        column(fit, "lower") * column(fit, "upper") > 0, column(fit, "pvalue") < 0.05
    )
    if variables == 6:
        r = np.corrcoef(data[250:].T)
        if partial:
            r = -(r := np.linalg.inv(r)) / np.sqrt(np.outer(np.diag(r), np.diag(r)))
        assert_allclose(column(fit, "partial_" * partial + "correlation_y"), pairs(r), atol=1e-5)


def direct_pvalue(groups):
    """Test equal correlations of two columns, against the rows' influence on a common one."""
    matrices = [np.corrcoef(rows.T) for rows in groups]
    r, n = np.array([matrix[0, 1] for matrix in matrices]), len(groups[0])
    form = np.array([[-r.mean(), 1], [1, -r.mean()]]) / 2
    seen = np.mean([(x @ form @ x) ** 2 for rows in groups for x in stats.zscore(rows)])
    gaussian = np.mean(
        [2 * np.trace(form @ m @ form @ m) + np.trace(form @ m) ** 2 for m in matrices]
    )
    equal, kurtosis = (1 - r.mean() ** 2) ** 2, stats.kurtosis(groups, 1, fisher=False).mean()
    tails = min((kurtosis - 1) / (3 * (n - 1) / (n + 1) - 1), 1)
    variance = seen / (equal + tails * (gaussian - equal)) * equal / (n - 3)
    return stats.chi2.sf(len(r) * r.var() / variance, len(r) - 1)


def test_correlations_in_three_groups_get_the_weaker_of_two_tests():
    data = np.random.default_rng(10).uniform(size=(3, 200, 4))
    data[2, :, 1] += data[2, :, 0]
    table, groups = sparse.csr_array(data.reshape(600, 4)), np.repeat([1, 2, 3], 200)
    fit = ns.infer_difference(table, groups, **QUICK)
    r = np.array([pairs(np.corrcoef(part.T)) for part in data])
    assert_allclose([column(fit, f"correlation_{label}") for label in (1, 2, 3)], r)
    fisher = stats.chi2.sf(197 * 3 * np.arctanh(r).var(axis=0), 2)
    direct = [direct_pvalue(data[..., [i, j]]) for i, j in np.transpose(np.triu_indices(4, 1))]
    assert_allclose(np.log(column(fit, "pvalue")), np.log(np.maximum(fisher, direct)), rtol=1e-4)
    assert fit.edges(0.01)[["source", "target"]].to_numpy().tolist() == [[0, 1]]


@pytest.mark.parametrize("case", ["series", "pairs", "sparse", "depth"])
def test_null_scores_of_correlations_are_standard_normal(case):
    rng = np.random.default_rng(11)
    data, groups, options = rng.normal(size=(400, 60)), np.repeat([0, 1], 200), {}
    if case == "series":
        data = signal.lfilter([1], [1, -0.8], data, axis=0)
    elif case == "pairs":
        data += 1.5 * np.tile(rng.normal(size=(200, 60)) + rng.normal(size=(200, 1)), (2, 1))
        options["subjects"] = np.arange(400) % 200
    elif case == "sparse":
        data, options["compositional"] = 1.0 * (data + rng.normal(size=(400, 1)) > 2), False
    else:
        depth = np.exp(rng.normal(size=(400, 1)) * (0.2 + 0.8 * groups[:, None]))
        data, options["compositional"] = rng.poisson(depth * np.exp(4 + data / 2)), True
    fit = ns.infer_difference(data, groups, **options, **QUICK)
    assert pairs(fit.scores).std() == pytest.approx(0.97, abs=0.13)
    assert fit.n_selected(0.05) <= 1


@pytest.mark.parametrize("flaw", ["code", "copies", "covariate"])
def test_flawed_observations_give_the_fit_of_clean_ones(flaw):
    rng = np.random.default_rng(12)
    clean, age, rows = rng.normal(size=(40, 5)), rng.normal(size=40), np.arange(40)
    clean[[3, 30], 1] = np.nan
    data, kept = np.nan_to_num(clean, nan=-999 if flaw == "code" else np.nan), rows
    if flaw == "copies":
        rows = np.append(rows, [5, 5, 25])
    elif flaw == "covariate":
        age[7], kept = np.nan, np.delete(rows, 7)
    fit = ns.infer_difference(data[rows], HALVES[rows], covariates=age[rows], missing=-999, **QUICK)
    wanted = ns.infer_difference(clean[kept], HALVES[kept], covariates=age[kept], **QUICK)
    assert_allclose(fit.scores, wanted.scores)
    assert fit.global_pvalue == wanted.global_pvalue


def test_threads_and_saving_change_nothing(tmp_path):
    data = subjects(np.random.default_rng(8), nodes=8) + HALVES[:, None, None] * 0.4
    one = ns.infer_difference(data, HALVES, rng=0, n_jobs=1)
    ns.infer_difference(data, HALVES, rng=0, n_jobs=2).save(tmp_path / "fit")
    other = ns.load(tmp_path / "fit")
    assert other.origin == one.origin
    pd.testing.assert_frame_equal(other.edges(1), one.edges(1))


@pytest.mark.parametrize(
    ("n", "arguments", "message"),
    [
        (5, {}, "Add subjects"),
        (6, {"groups": [0, 1] * 3, "subjects": np.arange(6) // 2}, "3 subjects are too few to"),
        (30, {"groups": [0] * 2 + [1] * 28}, "spread is unknown"),
        (12, {"groups": [1] * 12}, "must have two"),
        (12, {"groups": [0, 1] * 5}, "has 10 values"),
        (12, {"groups": [0, 1] * 6, "covariates": list("ab") * 6}, "cannot be told apart"),
        (12, {"groups": [0, 1] * 6, "covariates": np.eye(12)[:, :8]}, "too few for"),
        (12, {"groups": [0, 1] * 6, "subjects": [0, *range(11)]}, "Only 1 of 11"),
        (12, {"groups": [0, 1] * 6, "partial": True}, "applies to a table"),
        (12, {"groups": [0, 1] * 6, "samples": 10**9}, "at most 1,000,000"),
    ],
)
def test_designs_that_cannot_work_are_refused(n, arguments, message):
    with pytest.raises(ns.InputError, match=message):
        ns.infer_difference(subjects(np.random.default_rng(0), n, 4), **arguments)
