"""Whether the z-scores of prepared tables hold their level, judged by Benjamini-Hochberg.

python benchmarks/tables_noise.py {flaws,tail,real} [--runs 40]
"""

import argparse

import numpy as np
import pandas as pd
from harness import REFERENCE, show
from scipy import stats
from tables_controls import TABLES as REAL
from tables_settings import TABLES

from netsieve.edges.variables import matrix_among_all, score_matrix
from netsieve.tables.observations.prepare import prepare
from netsieve.tables.observations.resampling import Resampler
from netsieve.tables.observations.table import Options

MARGINS = {
    "normal": (np.asarray, "auto"),
    "normal scores": (np.asarray, "normal"),
    "Spearman": (np.asarray, "plain"),
    "lognormal": (np.exp, "auto"),
    "uniform": (stats.norm.cdf, "auto"),
}


def z_scores(samples):
    """Return the scores of the pairs of tested variables, with 0 where a pair has no test."""
    z = score_matrix(samples, matrix_among_all(samples, samples.correlation), 0, 1)
    first, second = samples.tested[np.array(np.triu_indices(samples.tested.size, 1))]
    return np.nan_to_num(z[first, second])


def selected(data, **options):
    """Return the two ends of each pair that Benjamini-Hochberg lists at 0.1."""
    samples = prepare(data, None, Options(**options))
    pvalues = 2 * stats.norm.sf(np.abs(z_scores(samples)))
    chosen = stats.false_discovery_control(pvalues) <= 0.1
    return [samples.tested[end[chosen]] for end in np.triu_indices(samples.tested.size, 1)]


def flaws(runs, rng):
    for name, (p, make) in TABLES.items():
        rates = []
        for _ in range(runs if p < 1000 else runs // 4):
            data, options = make(rng)
            i, j = selected(data, missing=[], **options)
            true = np.sum((j < 20) & (i // 2 == j // 2))
            rates.append(((i.size - true) / max(i.size, 1), true / 10))
        yield {"table": name} | dict(zip(["FDR", "power"], np.mean(rates, axis=0), strict=True))


def tail(runs, rng):
    """Yield the share of tables of 100 unrelated columns that would give an edge.

    That is the share of pairs beyond the first cut, times their number. One table of 2,000
    columns has as many pairs as 400 such tables.
    """
    cut, pairs = stats.norm.isf(0.05 / 4950), 4950
    for name, (change, ranks) in MARGINS.items():
        row = {"columns": name}
        for n in 10, 14, 20, 30:
            tables = (change(rng.normal(size=(n, 2000))) for _ in range(max(runs // 10, 1)))
            found = (prepare(table, None, Options(ranks, serial=False)) for table in tables)
            beyond = [np.mean(np.abs(z_scores(s)) > cut) for s in found]
            row[f"{n} rows"] = pairs * np.mean(beyond)
        yield row


def real(runs, rng):
    files = [(f"real/{name}", options) for name, options in REAL]
    for name, options in [*files, ("truth/dream4_multifactorial_1", {})]:
        source, alarms, crossing = (
            Resampler(pd.read_csv(REFERENCE / f"{name}.csv.gz"), options),
            [],
            [],
        )
        for _ in range(runs):
            draw = source.shuffle(rng, halves=False)
            alarms.append(selected(draw.data, **draw.options)[0].size > 0)
        for _ in range(runs // 4):
            draw = source.shuffle(rng, halves=True)
            i, j = selected(draw.data, **draw.options)
            crossing.append(np.sum(draw.moved[i] != draw.moved[j]) / max(i.size, 1))
        title = ", ".join([name, *options])
        yield {"table": title, "runs with an edge": np.mean(alarms), "crossing": np.mean(crossing)}


def main():
    studies = {study.__name__: study for study in (flaws, tail, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--runs", type=int, default=40)
    args = parser.parse_args()
    show(f"{args.study}, level 0.1", list(studies[args.study](args.runs, np.random.default_rng(1))))


if __name__ == "__main__":
    main()
