"""Differences have honest p-values far out in the tail, where a few rows can decide them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import netsieve as ns


def compared(data, sizes):
    groups = np.repeat(list("abc")[: len(sizes)], sizes)
    options = {"serial": False, "compositional": False, "missing": []}
    return ns.infer_difference(data, groups, samples=19, n_blocks=1, rng=0, **options)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("sizes", [(8, 8), (8, 40), (9, 9, 9)])
def test_small_groups_of_noise_give_no_excess_of_tiny_pvalues(sizes, sparse):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(4):
        data = rng.normal(size=(sum(sizes), 300))
        data = rng.poisson(np.exp(data - 1.5)) if sparse else data
        pvalues.append(compared(data, sizes).edge_values["pvalue"][np.triu_indices(300, 1)])
    pvalues = np.concatenate(pvalues)
    assert np.sum(pvalues < 2e-4) < 1.25 * 2e-4 * np.sum(pvalues <= 1)
    assert np.sum(pvalues < 0.05) > 0.02 * np.sum(pvalues <= 1)


@pytest.mark.parametrize("shared", [0, 1])
def test_small_groups_of_binary_answers_seldom_differ(shared):
    rng, found = np.random.default_rng(0), 0
    for _ in range(30):
        answers = rng.normal(size=(28, 40)) + shared * rng.normal(size=(28, 1)) > 0
        found += compared(1.0 * answers, (14, 14)).n_selected(0.1) > 0
    assert found <= 5


def test_random_groups_of_single_cells_seldom_differ(reference):
    rng, found = np.random.default_rng(0), 0
    table = pd.read_csv(reference / "real/blood_cells.csv.gz").select_dtypes("number")
    for _ in range(30):
        some = table.sample(40, random_state=rng).sample(60, axis=1, random_state=rng)
        found += compared(some, (20, 20)).n_selected(0.1) > 0
    assert found <= 5


def test_a_skewed_trait_makes_no_edges_of_sparse_counts():
    rng = np.random.default_rng(0)
    counts = np.triu(rng.poisson(0.15, (60, 100, 100)), 1)
    fit = ns.infer_difference(counts + counts.mT, rng.lognormal(size=60), samples=19, rng=0)
    assert np.sum(fit.edge_values["pvalue"] < 1e-3) < 1e-3 * 100 * 99


def edge_pvalues(values, groups):
    """Test the upper triangles of 60 nodes, on the values themselves."""
    values = np.triu(values, 1)
    options = {"rank_transform": False, "missing": [], "samples": 19, "n_blocks": 1}
    fit = ns.infer_difference(values + values.mT, groups, rng=0, **options)
    return fit.edge_values["pvalue"][np.triu_indices(60, 1)]


def test_edges_that_only_a_small_group_has_are_found():
    small = np.arange(100) < 6
    chances = np.where(small, 0.98, 0.02)[:, None, None]
    pvalues = edge_pvalues(1.0 * (np.random.default_rng(0).random((100, 60, 60)) < chances), small)
    assert np.mean(pvalues < 1e-3) > 0.8


SKEWED = np.exp(stats.norm.ppf(np.linspace(0, 1, 62)[1:-1]) * 1.3)


@pytest.mark.parametrize("trait", [SKEWED, 1.0 * (np.arange(60) < 5)])
def test_an_effect_on_all_edges_is_not_taken_for_noisy_subjects(trait):
    noise = np.random.default_rng(0).normal(size=(60, 60, 60))
    values = noise + 0.8 * stats.zscore(trait)[:, None, None]
    few = np.where(np.arange(60) < 10, values, noise)
    changed = np.triu_indices(60, 1)[1] < 10
    among_all, among_few = (np.log(edge_pvalues(x, trait)[changed]) for x in (values, few))
    assert_allclose(among_all, among_few, rtol=0.05)


def test_a_skewed_trait_is_ranked_and_its_slope_keeps_its_unit():
    values = np.triu(np.random.default_rng(0).normal(size=(60, 30, 30)), 1)
    values += 0.15 * SKEWED[:, None, None] * np.triu(np.ones((30, 30)), 1)
    options = {"samples": 19, "n_blocks": 1, "rng": 0}
    edges = ns.infer_difference(values + values.mT, SKEWED, **options).edges(1)
    assert edges["slope"].mean() == pytest.approx(0.15, rel=0.05)
    assert np.mean((edges["lower"] < 0.15) & (edges["upper"] > 0.15)) > 0.93
    squared = ns.infer_difference(values + values.mT, SKEWED**2, **options).edges(1)
    assert_allclose(squared["pvalue"], edges["pvalue"], rtol=1e-6)


def test_counts_that_follow_a_skewed_trait_are_found():
    counts = np.random.default_rng(0).poisson(0.1 + SKEWED[:, None, None], (60, 60, 60))
    assert np.mean(edge_pvalues(counts, SKEWED) < 1e-4) > 0.9


def test_a_spread_that_grows_with_a_skewed_trait_makes_no_edges():
    noise = np.random.default_rng(0).normal(size=(60, 60, 60))
    assert np.mean(edge_pvalues(noise * (3 + SKEWED)[:, None, None], SKEWED) < 0.01) < 0.015


def test_choosing_what_to_hold_fixed_adds_no_noise_to_partial_correlations():
    rng, options = np.random.default_rng(0), {"partial": True, "samples": 19, "n_blocks": 1}
    fits = (
        ns.infer_difference(data, np.repeat(["a", "b"], 20), serial=False, rng=0, **options)
        for data in rng.normal(size=(60, 40, 25))
    )
    pvalues = np.array([fit.edge_values["pvalue"][np.triu_indices(25, 1)] for fit in fits])
    assert 0.007 < np.mean(pvalues < 0.01) < 0.0115
