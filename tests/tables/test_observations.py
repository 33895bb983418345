"""Tables as they come: gaps, outliers, counts, batches, repeats and time."""

from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats

import netsieve as ns
from netsieve.cli import main
from netsieve.edges.variables import score_matrix
from netsieve.tables.observations.noise import gaussian_noise, z_score
from netsieve.tables.observations.prepare import prepare
from netsieve.tables.observations.table import Options

BOTH = pytest.mark.parametrize("infer", [ns.infer_ggm, ns.infer_correlation])
TRUTH = np.kron(np.diag(np.arange(15) < 10), [[0, 1], [1, 0]])


def pairs(rng, n=120, rho=0.6):
    """Thirty variables, of which the first twenty form ten pairs."""
    data = rng.normal(size=(n, 30))
    data[:, 1:20:2] = rho * data[:, :20:2] + np.sqrt(1 - rho**2) * data[:, 1:20:2]
    return data


def shifted_rows(rng):
    return pairs(rng) + 4 * (np.arange(120) < 5)[:, None], {}


def heavy_rows(rng):
    return pairs(rng) / np.sqrt(rng.chisquare(3, (120, 1)) / 3), {}


def rare_counts(rng):
    return (pairs(rng, 300, 0.9) > 1.6) * rng.geometric(0.05, (300, 30)), {}


def band_pass(rng):
    band = signal.butter(4, [8, 12], "band", fs=128)
    return signal.filtfilt(*band, pairs(rng, 2000), axis=0)[200:-200], {}


def sorted_groups(rng):
    group = np.arange(120) // 40
    return pairs(rng) + 2 * rng.normal(size=(3, 30))[group], {"covariates": group.astype(str)}


def gaps(rng):
    return np.where(rng.random((200, 30)) < 0.3, np.nan, pairs(rng, 200)), {}


def visits(rng):
    subjects = rng.integers(60, size=180)
    return pairs(rng, 60, 0.7)[subjects] + pairs(rng, 180, 0.7), {"subjects": subjects}


def reads(rng):
    amounts = np.exp(pairs(rng, 200) + rng.normal(0, 2, 30))
    depths = rng.lognormal(9, 0.7, 200).astype(int)
    return rng.multinomial(depths, amounts / amounts.sum(1, keepdims=True)), {"compositional": True}


@pytest.mark.parametrize(
    "make", [shifted_rows, heavy_rows, rare_counts, band_pass, sorted_groups, gaps, visits, reads]
)
def test_the_rate_holds_and_the_pairs_are_found(make):
    rates = []
    for seed in range(12):
        data, options = make(np.random.default_rng(seed))
        rates.append(
            ns.error_rates(ns.infer_ggm(data, rng=seed, n_jobs=1, **options).graph(), TRUTH)
        )
    fdr, power = np.mean(rates, axis=0)
    assert fdr <= 0.17  # two standard errors above the level
    assert power >= 0.85


@given(st.floats(-0.97, 0.97), st.integers(10, 500))
def test_a_gaussian_pair_gets_the_t_test(r, n):
    z = z_score(gaussian_noise(n, 2), 0, 1, r, 0.0)
    exact = stats.norm.isf(stats.t.sf(abs(r) * np.sqrt((n - 2) / (1 - r * r)), n - 2))
    assert z == pytest.approx(np.copysign(exact, r), rel=0.015, abs=1e-6)


@pytest.mark.parametrize(("ones", "overlap"), [(3, 2), (5, 3), (10, 4), (30, 12)])
def test_rare_items_get_about_the_exact_test_of_their_overlap(ones, overlap):
    rows = np.random.default_rng(0).permutation(200)
    data = np.c_[rows < ones, (rows >= ones - overlap) & (rows < 2 * ones - overlap)]
    samples = prepare(data * 1.0, None, Options())
    exact = stats.norm.isf(stats.hypergeom.sf(overlap - 1, 200, ones, ones))
    assert exact - 0.7 < z_score(samples.noise, 0, 1, samples.correlation[0, 1], 0.0) < exact + 0.1


def test_the_ranks_of_a_few_rows_are_no_more_extreme_than_their_permutations():
    samples = prepare(np.random.default_rng(0).normal(size=(8, 3)), None, Options("normal"))
    scores = stats.norm.ppf(np.arange(1, 9) / 9)
    r = np.sort(np.array(list(permutations(scores))) @ scores / (scores @ scores))[::-1]
    for place in (1, 10, 100):
        z = z_score(samples.noise, 0, 1, r[place], 0.0)
        assert stats.norm.sf(z) > 0.7 * np.mean(r >= r[place] - 1e-9)


def test_clean_data_are_left_as_they_are():
    for seed in range(20):
        data = pairs(np.random.default_rng(seed))
        samples = prepare(data, None, Options())
        assert samples.n >= 117
        assert_allclose(samples.correlation, np.corrcoef(data.T), atol=0.03)


def test_covariates_and_gaps_give_the_textbook_estimates_and_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(pairs(rng)[:, :4], columns=list("abcd"))
    table = table.assign(batch=rng.choice(list("xyz"), 120), age=rng.normal(size=120))
    samples = prepare(table, None, Options(covariates=["batch", "age"]))
    design = np.c_[pd.get_dummies(table.batch), table.age]
    left = table.iloc[:, :4] - design @ np.linalg.lstsq(design, table.iloc[:, :4])[0]
    assert_allclose(samples.correlation, left.corr(), atol=1e-10)
    assert (samples.n, samples.names.tolist()) == (117, list("abcd"))
    holes = table.iloc[:, :4].mask(rng.random((120, 4)) < 0.2)
    samples = prepare(holes, None, Options())
    assert_allclose(samples.correlation, holes.corr(), atol=1e-10)
    assert_array_equal(samples.noise.rows, holes.notna().T * 1 @ holes.notna())


def test_outlying_rows_are_named():
    table = pd.DataFrame(pairs(np.random.default_rng(0)), [f"s{k}" for k in range(120)])
    table.loc[["s3", "s7"]] *= 5
    assert "Rows 's3', 's7'" in repr(ns.infer_correlation(table, rng=0))


def test_sorted_rows_are_no_time_series_unless_the_user_says_so():
    data = sorted_groups(np.random.default_rng(0))[0]
    by_value = (data + 2 * data[:, :1])[np.argsort(data[:, 0])]
    assert prepare(data, None, Options()).n == prepare(by_value, None, Options()).n == 120
    assert prepare(data, None, Options(serial=True)).n < 30
    series = band_pass(np.random.default_rng(0))[0]
    assert prepare(series, None, Options()).n < 200
    assert prepare(series, None, Options(serial=False)).n > 1500


def test_short_smooth_series_that_are_shifted_apart_give_no_edges():
    rng, time = np.random.default_rng(0), np.arange(22)[:, None] / 22
    waves = np.sin(2 * np.pi * (time + rng.random(150))) + 0.25 * rng.normal(size=(22, 150))
    assert ns.infer_correlation(waves, rng=0).n_selected() == 0


@BOTH
def test_constant_and_duplicate_columns_are_set_aside(infer):
    table = pd.DataFrame(pairs(np.random.default_rng(0))).add_prefix("v")
    more = table.assign(flat=3, copy=1 - 2 * table.v0, cube=table.v2**3, empty=np.nan)
    fit = infer(more, rng=0)
    assert np.isnan(fit.qvalues[30:]).all()
    assert ns.error_rates(fit.qvalues[:30, :30] <= 0.1, TRUTH).tdp == 1
    for text in ["'flat', 'empty'", "'copy' repeats 'v0'", "'cube' repeats 'v2'"]:
        assert text in repr(fit)


def test_a_declared_code_is_a_missing_cell():
    rng = np.random.default_rng(0)
    items, holes = np.clip(np.round(pairs(rng) + 3), 1, 5), rng.random((120, 30)) < 0.05
    for code in (9, 99, -999):
        with pytest.raises(ns.InputError, match=f"missing={code}"):
            ns.infer_correlation(np.where(holes, code, items))
    coded = ns.infer_correlation(np.where(holes, 99, items), missing=99, rng=0)
    assert_array_equal(
        coded.qvalues, ns.infer_correlation(np.where(holes, np.nan, items), rng=0).qvalues
    )


def test_shares_and_log_ratios_are_recognised_and_counts_asked_about():
    counts = reads(np.random.default_rng(0))[0]
    logs = np.log(counts + 0.5)
    for data in (
        (counts / counts.sum(1, keepdims=True)).round(6),
        logs - logs.mean(1, keepdims=True),
    ):
        assert ns.infer_correlation(data, rng=0).origin["compositional"]
    for data in counts, counts[:, :8] / counts[:, :8].sum(1, keepdims=True):
        with pytest.raises(ns.InputError) as caught:
            ns.infer_ggm(data)
        assert caught.value.option == "compositional"


@BOTH
def test_an_indefinite_matrix_is_refused_but_a_rounded_one_is_not(infer):
    with pytest.raises(ns.InputError, match="not positive definite"):
        infer([[1, 0.9, 0.9], [0.9, 1, 0.3], [0.9, 0.3, 1]], n=100)
    rounded = np.corrcoef(pairs(np.random.default_rng(0), 20).T).round(2)
    assert infer(rounded, n=20, rng=0).n_tested == 435


TABLE = pd.DataFrame(pairs(np.random.default_rng(1))).add_prefix("v")


@pytest.mark.parametrize(
    ("data", "options", "option"),
    [
        (TABLE.assign(subject=np.arange(120) // 4), {}, "subjects"),
        (TABLE.set_axis([f"s{k // 4}" for k in range(120)]), {}, "subjects"),
        (TABLE.assign(site=["a", "b"] * 60), {}, "covariates"),
        (TABLE, {"covariates": "age"}, "covariates"),
        (TABLE, {"covariates": np.arange(120).astype(str)}, "covariates"),
        (TABLE.corr(), {"n": 120, "serial": True}, "serial"),
        (TABLE.mask(TABLE > 2), {"statistic": "liu"}, "statistic"),
        (TABLE.assign(total=TABLE.sum(axis=1)), {}, "drop"),
    ],
)
def test_what_needs_an_option_names_it(data, options, option):
    with pytest.raises(ns.InputError) as caught:
        ns.infer_ggm(data, **options)
    assert caught.value.option == option


@BOTH
@settings(max_examples=25)
@given(arrays(float, (9, 4), elements=st.sampled_from([0, 0, 1, 2.5, -3, 1e6, np.nan])))
def test_any_small_table_gives_a_coherent_fit_or_a_refusal(infer, data):
    try:
        fit = infer(data, rng=0, n_jobs=1)
    except ns.InputError:
        return
    assert_array_equal(np.isnan(fit.scores), np.isnan(fit.qvalues))
    assert not (np.abs(fit.qvalues - 0.5) > 0.5).any()


@BOTH
def test_intervals_cover_and_graphs_carry_the_estimates(infer, tmp_path):
    signs = (-1) ** (np.arange(30) // 2 * np.arange(30))
    fits = [infer(pairs(np.random.default_rng(seed)) * signs, rng=0) for seed in range(10)]
    edges = pd.concat([fit.edges() for fit in fits]).query("target == source + 1 and target < 20")
    truth = 0.6 * np.sign(edges.score)
    assert 0.88 <= np.mean((edges.lower < truth) & (truth < edges.upper)) < 1
    name, listed = edges.columns[3], fits[0].edges().sort_values(["source", "target"])
    ns.write_network(fits[0].graph(weight=name), tmp_path / "edges.csv")
    written = pd.read_csv(tmp_path / "edges.csv")
    assert written.weight.min() < 0
    assert_allclose(written[["weight", "qvalue"]], listed[[name, "qvalue"]], atol=1e-12)


def test_a_negative_control_passes_a_sound_method_and_fails_an_unsound_one():
    def careless(table, **options):
        return ns.infer_correlation(np.corrcoef(table.T), n=4 * len(table), **options)

    good = ns.negative_control(TABLE, ns.infer_ggm, repeats=8, rng=0)
    assert good.holds.all()
    assert "holds in both" in repr(good)
    bad = ns.negative_control(TABLE, careless, repeats=8, rng=0)
    assert not bad.holds.any()
    assert "does not hold" in repr(bad)


def test_a_negative_control_takes_its_function_either_way_and_runs_on_dask():
    distributed = pytest.importorskip("distributed")
    control = partial(ns.negative_control, TABLE.iloc[:, :8], repeats=2, rng=0)
    local = control(ns.infer_correlation, method="pearson", n_jobs=1)
    loopback = {"protocol": "tcp://", "host": "127.0.0.1"}
    with (
        distributed.Client(processes=False, dashboard_address=None, **loopback),
        parallel_config("dask"),
    ):
        assert control(method=ns.infer_correlation).equals(local)
    with pytest.raises(ns.TooLargeError, match="repeats"):
        control(repeats=10**9)


def test_the_command_takes_compositions_and_a_time_column(tmp_path):
    counts = [reads(np.random.default_rng(seed))[0] for seed in (0, 1)]
    parts = [pd.DataFrame(x).add_prefix(name) for x, name in zip(counts, "ab", strict=True)]
    table = pd.concat(parts, axis=1).assign(when=np.arange(200) * 7 % 200)
    table.to_csv(file := tmp_path / "table.csv", index=False)
    words = ["--parts", "a*", "--parts", "b?,b??", "--time", "when", "--seed", "0"]
    with pytest.raises(SystemExit, match="0"):
        main(["ggm", str(file), "--correlation", "pearson", *words, "--out", f"{tmp_path}/e.csv"])
    lists = [part.columns for part in parts]
    fit = ns.infer_correlation(table, compositional=lists, serial="when", rng=0)
    assert_allclose(pd.read_csv(tmp_path / "e.csv").qvalue, fit.edges().qvalue, atol=1e-9)


def test_the_command_takes_the_options_by_column(tmp_path, capsys):
    data, options = visits(np.random.default_rng(0))
    table = pd.DataFrame(data + 3 * (np.arange(180) % 2)[:, None]).add_prefix("v")
    table.iloc[::9, 4] = -999
    table = table.assign(batch=["a", "b"] * 90, who=[f"s{k}" for k in options["subjects"]])
    table.to_csv(file := tmp_path / "table.csv", index=False)
    words = ["--covariates", "batch", "--subjects", "who", "--missing", "-999", "--check"]
    with pytest.raises(SystemExit, match="0"):
        main(["ggm", str(file), "--correlation", "pearson", *words, "--out", f"{tmp_path}/e.csv"])
    assert "holds in both" in capsys.readouterr().out
    fit = ns.infer_correlation(table, covariates="batch", subjects="who", missing=-999, rng=0)
    assert_allclose(pd.read_csv(tmp_path / "e.csv").qvalue, fit.edges().qvalue, atol=1e-9)


@pytest.mark.parametrize("n", [16, 25])
def test_light_tails_in_few_rows_keep_the_far_tail_of_the_null(n):
    rng = np.random.default_rng(0)
    tables = rng.uniform(size=(10, n, 800))
    samples = [prepare(table, None, Options("auto")) for table in tables]
    z = np.array([score_matrix(s, s.correlation, 0, 1)[np.triu_indices(800, 1)] for s in samples])
    assert 0.6 < np.mean(np.abs(z) > 4) / (2 * stats.norm.sf(4)) < 1.2
