"""Compared correlations have honest p-values far out in the tail, in small or sparse groups."""

import numpy as np
import pandas as pd
import pytest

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


def test_choosing_what_to_hold_fixed_adds_no_noise_to_partial_correlations():
    rng, options = np.random.default_rng(0), {"partial": True, "samples": 19, "n_blocks": 1}
    fits = (
        ns.infer_difference(data, np.repeat(["a", "b"], 20), serial=False, rng=0, **options)
        for data in rng.normal(size=(60, 40, 25))
    )
    pvalues = np.array([fit.edge_values["pvalue"][np.triu_indices(25, 1)] for fit in fits])
    assert 0.007 < np.mean(pvalues < 0.01) < 0.0115
