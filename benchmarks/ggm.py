"""The graph sampler on real tables: known graphs, reproducibility, and speed.

python benchmarks/ggm.py [truth|hidden|reproducible|speed|genome ...]

`truth` needs scikit-learn. The rates are in ``drawn.py ggm`` and ``edges_reference.py graphs``.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from drawn import pick, real
from drawn_tables import graphical
from harness import REFERENCE, peak, run_sections, seconds, timing
from peers import genie3
from scipy import stats

import netsieve as ns

KNOWN = "dream4_multifactorial_1", "dream4_multifactorial_2", "netsim_2", "netsim_4"
REPEATS = 4


def partial_sizes(precision):
    return np.abs(precision) / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))


def ledoit_wolf(table):
    from sklearn.covariance import LedoitWolf

    values = ((table - table.mean()) / table.std()).fillna(0)
    return partial_sizes(LedoitWolf().fit(values).precision_)


def truth():
    from sklearn.covariance import GraphicalLassoCV
    from sklearn.metrics import average_precision_score

    for name in KNOWN:
        table = pd.read_csv(REFERENCE / f"truth/{name}.csv.gz")
        edges = pd.read_csv(REFERENCE / f"truth/{name}_edges.csv", dtype=str)
        known, ours = np.zeros((2, table.shape[1], table.shape[1]))
        known[table.columns.get_indexer(edges.source), table.columns.get_indexer(edges.target)] = 1
        ranked = ns.infer_ggm(table, rng=0).edges(fdr=1)
        ends = table.columns.get_indexer(ranked.source), table.columns.get_indexer(ranked.target)
        ours[ends] = -np.arange(len(ranked))
        with warnings.catch_warnings(action="ignore"):  # the smallest penalties do not converge
            lasso = GraphicalLassoCV().fit(stats.zscore(table))
        scores = {"netsieve": ours, "graphical lasso": partial_sizes(lasso.precision_)}
        scores |= {"Ledoit-Wolf": ledoit_wolf(table), "GENIE3": genie3(table)}
        pairs = np.triu_indices(len(known), 1)
        true = (known + known.T)[pairs] > 0
        yield {"table": name} | {
            method: average_precision_score(true, (x + x.T)[pairs]) for method, x in scores.items()
        }


def hidden():
    """Add hidden causes to known graphs, and judge the lists with and without those held fixed."""
    rng = np.random.default_rng(2)
    for count in 0, 1, 3:
        rates = []
        for _ in range(150):
            n, p = pick(rng, 40, 100, 300), pick(rng, 15, 40, 100)
            structure = pick(rng, "random", "band", "hubs", "scale-free", "small world")
            matrix, graph = graphical(structure, np.tanh(pick(rng, 2.5, 4, 6) / n**0.5), p, rng)
            loadings = rng.normal(pick(rng, 0, 0.6), pick(rng, 0.3, 0.6), (count, p))
            causes = rng.normal(size=(n, count))
            data = rng.normal(size=(n, p)) @ np.linalg.cholesky(matrix).T + causes @ loadings
            signs = -np.sign(np.linalg.inv(matrix + loadings.T @ loadings).round(9))
            fit = ns.infer_ggm(data, serial=False, rng=rng)
            known = ns.infer_ggm(data, covariates=causes, serial=False, rng=rng) if count else fit
            listed, right = fit.qvalues <= 0.1, signs * fit.edge_values["partial_correlation"] > 0
            rates.append(
                {
                    "no partial correlation of that sign": ns.error_rates(listed, right).fdp,
                    "not in the graph": ns.error_rates(listed, graph).fdp,
                    "the same, with covariates": ns.error_rates(known.graph(), graph).fdp,
                }
            )
        yield {"hidden causes": count, **pd.DataFrame(rates).mean()}


def real_tables():
    lymphoma, cells = (real(name).select_dtypes("number") for name in ("lymphoma", "blood_cells"))
    yield from [(name, real(name).select_dtypes("number")) for name in ("expression", "fmri")]
    yield "personality", real("personality").iloc[:, :25]
    yield "lymphoma, 150 genes", lymphoma.iloc[:, 1000:1150]
    yield "lymphoma, 200 at random", lymphoma.sample(200, axis=1, random_state=1)
    yield "blood_cells, 100 genes", cells.iloc[:, 100:200]


def jaccard(first, second):
    return len(first & second) / len(first | second) if first | second else 1.0


def reproducible():
    rng = np.random.default_rng(1)

    def listed(table):
        edges = ns.infer_ggm(table, rng=rng).edges()
        return set(map(frozenset, zip(edges.source, edges.target, strict=True)))

    def strongest(table, count):
        return set(np.argsort(-ledoit_wolf(table)[np.triu_indices(table.shape[1], 1)])[:count])

    for name, table in real_tables():
        draw, ours = partial(table.sample, random_state=rng), listed(table)
        orders = [jaccard(ours, listed(draw(frac=1, axis=1))) for _ in range(REPEATS)]
        parts, theirs = [draw(frac=0.95).sort_index() for _ in orders], strongest(table, len(ours))
        yield {
            "table": name,
            "edges": len(ours),
            "other order": np.mean(orders),
            "at the least": min(orders),
            "5% dropped": np.mean([jaccard(ours, listed(part)) for part in parts]),
            "Ledoit-Wolf": np.mean([jaccard(theirs, strongest(part, len(ours))) for part in parts]),
        }


def plain_correlations(values):
    """Test all correlations as a user of NumPy and SciPy would."""
    n, r = len(values), np.corrcoef(values.T)[np.triu_indices(values.shape[1], 1)]
    stats.false_discovery_control(2 * stats.t.sf(np.abs(r) * np.sqrt((n - 2) / (1 - r * r)), n - 2))


def speed():
    peers = pd.read_csv(REFERENCE / "ggm/graphs/peers.csv").query("method == 'BDgraph mpl'")
    for name, theirs in zip(peers.setting, peers.cpu_s, strict=True):
        tables = np.load(REFERENCE / f"ggm/graphs/{name}.npz")["data"][:5]
        ours = np.median([seconds(partial(ns.infer_ggm, x, rng=0), budget=0) for x in tables])
        yield timing(name, ours, "20x", "BDgraph", theirs, True)
    table = real("lymphoma").select_dtypes("number")
    ours = seconds(partial(ns.infer_ggm, table, rng=0), warm=False)
    theirs = seconds(partial(plain_correlations, table.to_numpy()), warm=False)
    yield timing("lymphoma, 62 x 4,026", ours, "0.25x", "correlations and BH", theirs)


def genome():
    """500 mixtures of the lymphoma samples, for real correlations, with 10,000 noisy genes."""
    rng, table = np.random.default_rng(0), stats.zscore(real("lymphoma").select_dtypes("number"))
    genes = np.asarray(table)[:, rng.integers(table.shape[1], size=10_000)]
    data = rng.normal(size=(500, len(genes))) @ genes / np.sqrt(len(genes))
    data += rng.normal(0, 0.7, data.shape)
    ns.infer_ggm(data[:, :600], rng=0)
    start, memory = time.perf_counter(), peak(partial(ns.infer_ggm, data, rng=0))
    yield timing(f"500 x 10,000 ({memory})", time.perf_counter() - start, "120 s, 8 GB")


SECTIONS = {
    truth: "Area under the precision-recall curve, over all pairs",
    hidden: "The share of the list at level 0.1 that is false, by two standards",
    reproducible: "Jaccard index of the list at level 0.1, each time with a new seed",
    speed: "Speed",
    genome: "A genome",
}

if __name__ == "__main__":
    run_sections(SECTIONS, sys.argv[1:])
