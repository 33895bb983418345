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
