"""The steps of `prepare`, each against its definition."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse, stats

import netsieve as ns
from netsieve.edges.variables import score_matrix
from netsieve.tables.observations import batches, inputs, worth
from netsieve.tables.observations.design import Design
from netsieve.tables.observations.prepare import observe, prepare, prepare_groups
from netsieve.tables.observations.ranks import normal_scores, ranks
from netsieve.tables.observations.resampling import Resampler
from netsieve.tables.observations.table import Options


def noise(n=120, p=12, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def frame(values):
    return pd.DataFrame(values).add_prefix("v")


def z_scores(samples):
    z = score_matrix(samples, samples.correlation, 0, 1)
    return z[np.triu_indices_from(z, 1)]


def prepared(data, **options):
    return prepare(data, None, Options(**options))


def reads(p, seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(rng.lognormal(5, 1, (200, 1)) * rng.lognormal(0, 0.7, (200, p)))


@settings(max_examples=30)
@given(arrays(float, (3, 7), elements=st.sampled_from([0, 1, 2.5, -3, np.nan])))
def test_ranks_are_scipys(columns):
    expected = stats.rankdata(columns, axis=1, nan_policy="omit")
    assert_array_equal(ranks(columns), expected)
    counts = np.isfinite(columns).sum(axis=1, keepdims=True)
    assert_allclose(normal_scores(columns), stats.norm.ppf(expected / (counts + 1)))


@pytest.mark.parametrize("levels", [1, 4, 70])
def test_residuals_are_those_of_least_squares_on_the_seen_rows(levels):
    rng = np.random.default_rng(levels)
    factors = np.arange(300) % levels, rng.integers(3, size=300)
    numbers, weights, seen = noise(300, 2), rng.uniform(0.5, 1, 300), rng.random((4, 300)) > 0.2
    terms = np.hstack([*map(pd.get_dummies, factors), numbers]) * weights[:, None]
    design, columns = Design(factors, numbers, weights), noise(4, 300, 1) * seen
    assert design.size == np.linalg.matrix_rank(terms)
    assert_allclose(design.matrix @ design.matrix.T @ terms, terms, atol=1e-9)
    for column, rows, left in zip(columns, seen, design.residuals(columns, seen), strict=True):
        fitted = terms[rows] @ np.linalg.lstsq(terms[rows], column[rows])[0]
        assert_allclose(left[rows], column[rows] - fitted, atol=1e-8)
        assert not left[~rows].any()


def test_thirty_thousand_categories_cost_a_row_each():
    assert prepared(noise(60_000, 3), covariates=pd.Categorical(np.arange(60_000) // 2)).n == 30_001


def test_copied_rows_count_once_but_equal_answers_do_not():
    rows = np.random.default_rng(0).integers(120, size=120)
    for data in noise(), noise(p=2), noise(p=30).round().clip(-2, 2):
        assert_array_equal(prepared(data[rows]).rows, np.sort(np.unique(rows, True)[1]))
    trait = noise(400, 1, 1)
    for data in noise(400, 4) > 0, noise(400, 40) + 3 * trait > 0, noise(400, 30) > 2:
        assert prepared(data).rows.size == 400


SUBJECTS = np.arange(120) // 3


@pytest.mark.parametrize(
    ("sets", "p", "declared"),
    [
        (np.random.default_rng(0).permutation(SUBJECTS), 12, True),
        (SUBJECTS, 12, False),
        (np.repeat([0, 1, 2], [10, 70, 40]), 12, False),
        (np.arange(120) % 40, 12, False),
        (np.random.default_rng(0).permutation(120) // 2, 12, False),
        (np.random.default_rng(0).permutation(SUBJECTS), 300, False),
    ],
    ids=["declared", "runs", "batches", "waves", "pairs", "wide"],
)
def test_means_that_were_removed_cost_their_rows(sets, p, declared):
    data = frame(noise(p=p))
    data = (data - data.groupby(sets).transform("mean") + 5).round(3)
    samples = prepared(data, subjects=sets if declared else None, robust=False)
    assert samples.freedom == samples.n - 1 == 120 - (sets.max() + 1)


def test_centred_variables_beside_others_cost_their_rows_alone():
    data = frame(noise())
    data.iloc[:, :6] -= data.iloc[:, :6].groupby(SUBJECTS).transform("mean")
    rows = prepared(data, subjects=SUBJECTS).noise.rows
    assert_allclose(rows[:6, :6], 80, rtol=0.02)
    assert np.median(rows[6:, 6:]) > 110


def test_rows_without_a_covariate_are_left_out():
    age = np.where(np.arange(120) % 5, 40 + 10 * noise(p=1, seed=1)[:, 0], np.nan)
    known = ~np.isnan(age)
    expected = prepared(noise()[known], covariates=age[known]).correlation
    assert_allclose(prepared(noise(), covariates=age).correlation, expected)
    coded = prepared(noise(), covariates=np.nan_to_num(age, nan=-999), missing=-999)
    assert_allclose(coded.correlation, expected)


def test_categories_count_by_their_order_only_if_they_have_one():
    data, codes = frame(noise()), np.arange(120) % 3
    grades = pd.Categorical.from_codes(codes, ["low", "mid", "high"], ordered=True)
    assert_allclose(
        *(prepared(data.assign(x=x), serial=False).correlation for x in (grades, codes))
    )
    assert prepared(data.assign(site=codes), covariates="site").n == 118
    assert prepared(data.assign(id=np.arange(120))).names.equals(data.columns)


WALKS = frame(noise(18, 20).cumsum(axis=0))
DATES = pd.date_range("2024-01-01", periods=18)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (WALKS.assign(day=np.arange(18)), {}),
        (WALKS.assign(Date=DATES.astype(str))[::-1], {}),
        (WALKS.set_axis(DATES).sample(frac=1, random_state=0), {}),
        (WALKS.assign(x=np.arange(18) ** 2).sample(frac=1, random_state=0), {"serial": "x"}),
    ],
)
def test_a_time_column_orders_the_rows_and_is_no_variable(data, options):
    found, expected = prepared(data, **options), prepared(WALKS, serial=True)
    assert found.all_names.equals(WALKS.columns)
    assert_allclose(found.noise.rows, expected.noise.rows, rtol=1e-5)
    assert (np.diff(found.times) > 0).all()


def test_order_is_read_as_time_or_asked_about():
    assert prepared(WALKS.assign(x=np.arange(18))).origin["serial"]
    assert prepared(signal.lfilter([1], [1, -0.3], noise(100, 20), axis=0)).origin["serial"]
    assert "time" in prepared(frame(noise()).assign(time=noise(p=1, seed=1))).names
    scored = noise(200, 30) + noise(200, 1, 1)
    walks = frame(noise(60, 20).cumsum(axis=0)).assign(day=np.arange(60))
    for data in scored[scored.sum(axis=1).argsort()], walks.sample(frac=1, random_state=0):
        with pytest.raises(ns.InputError) as caught:
            prepared(data)
        assert caught.value.option == "serial"


def reading(data):
    try:
        return "time" if prepared(data).origin["serial"] else "independent"
    except ns.InputError:
        return "question"


def with_factors(n, seed):
    return noise(n, 30, seed) + noise(n, 2, 100 + seed) @ noise(2, 30, 200 + seed)


@pytest.mark.parametrize(("n", "memory", "offset"), [(20, 0.5, 0), (60, 0.3, 0), (100, 0.5, 8)])
def test_related_series_do_not_pass_for_sorted_groups(n, memory, offset):
    readings = []
    for seed in range(20):
        series = signal.lfilter([1], [1, -memory], with_factors(n + 20, seed), axis=0)[20:]
        readings.append(reading(series + offset * noise(2, 30, 300)[2 * np.arange(n) // n]))
    assert readings.count("independent") <= 3


@pytest.mark.parametrize(("n", "offset"), [(12, 0), (100, 0), (12, 3), (60, 2)])
def test_independent_rows_are_read_so_even_in_sorted_groups(n, offset):
    means = offset * noise(2, 30, 300)[2 * np.arange(n) // n]
    readings = [reading(with_factors(n, seed) + means) for seed in range(20)]
    assert "time" not in readings
    assert readings.count("question") <= 2 * (offset > 0)


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("personality", slice(None), "independent"),
        ("personality", slice(25), "independent"),
        ("lymphoma", slice(1, 300), "independent"),
        ("fmri", slice(None), "time"),
    ],
)
def test_the_order_of_real_tables(reference, name, columns, expected):
    assert reading(pd.read_csv(reference / f"real/{name}.csv.gz").iloc[:, columns]) == expected


@pytest.mark.parametrize("n", [12, 40, 300])
def test_a_spearman_matrix_has_the_null_of_its_data(n):
    data, options = frame(noise(n)), Options("plain", robust=False)
    found = prepare(data.corr("spearman"), n, options), prepare(data, None, options)
    assert_allclose(*map(z_scores, found), atol=1e-9)


def test_far_values_are_pulled_in_only_where_they_are():
    data = noise(200, 30)
    data[:2, :2] += 15
    data[5:9] *= 6
    samples = prepared(data)
    assert (samples.origin["rank_transform"], samples.origin["pulled"]) == (False, 2)
    assert samples.origin["outliers"] == ["5", "6", "7", "8"]
    assert 2.6 < samples.values[0].max() < 3.5
    assert_allclose(samples.correlation[2:, 2:], prepared(data, ranks=None).correlation[2:, 2:])


@pytest.mark.parametrize("kind", [None, "normal", "plain"])
def test_the_far_tail_of_the_null_holds_in_few_rows(kind):
    samples = [prepared(noise(n, 1000), ranks=kind, serial=False) for n in (14, 20, 30)]
    z = np.hstack([z_scores(s) for s in samples])
    assert 0.6 < np.mean(np.abs(z) > 3.9) / (2 * stats.norm.sf(3.9)) < 1.2


def test_two_compositions_have_a_depth_each():
    data = frame(np.c_[reads(25, 0), reads(30, 1), noise(200, 1)])
    samples = prepared(data, compositional=[data.columns[:25], data.columns[25:55]])
    z = z_scores(samples)
    assert abs(z.mean()) < 0.1
    assert z.std() < 1.1
    for wrong in [["v0", "w"]], [data.columns[:25], data.columns[24:]], "yes":
        with pytest.raises(ns.InputError) as caught:
            prepared(data, compositional=wrong)
        assert caught.value.option == "compositional"


@pytest.mark.parametrize("wholes", [1, 2])
@pytest.mark.parametrize("counted", [False, True])
def test_dominant_parts_are_not_related_by_their_total(wholes, counted):
    amounts = np.exp(noise(600, 25 * wholes) + 5 * (np.arange(25 * wholes) % 25 < 2))
    amounts = amounts.reshape(600, wholes, 25)
    data = (amounts / amounts.sum(axis=2, keepdims=True)).reshape(600, -1)
    if counted:
        data = np.random.default_rng(0).poisson(20_000 * data)
    samples = prepared(data, compositional=np.arange(25 * wholes).reshape(wholes, 25))
    assert np.abs(z_scores(samples)).max() < 4.2


def test_sparse_matrices_and_anndata_are_tables():
    counts, batch = np.random.default_rng(0).poisson(0.7, (120, 12)), ["a", "b"] * 60
    expected = prepared(counts, covariates=batch).correlation
    obs = pd.DataFrame({"batch": batch}, [f"cell{k}" for k in range(120)])
    cells = SimpleNamespace(X=sparse.csr_matrix(counts), obs=obs, var_names=frame(counts).columns)
    for data, covariates in (sparse.coo_array(counts), batch), (cells, "batch"):
        samples = prepared(data, covariates=covariates)
        assert_allclose(samples.correlation, expected)
    assert samples.names.equals(cells.var_names)


def test_a_wide_table_needs_little_beyond_its_results(monkeypatch):
    data = noise(30, 2500) * np.exp(0.2 * noise(30, 1, 1))
    monkeypatch.setattr(worth, "WIDE", 1000)
    tracemalloc.start()
    samples = prepared(data, ranks=None, memory=8)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert samples.noise.rows.shape == (2500, 2500)
    assert peak < 1.6 * 8 * 2500**2
    assert_allclose(
        samples.correlation[::9], samples.values[::9] @ samples.values.T / 30, atol=1e-6
    )


def test_a_table_beyond_memory_is_told_what_would_fit(monkeypatch):
    monkeypatch.setattr(inputs, "free_memory", lambda: 1e9)
    with pytest.raises(ns.TooLargeError, match="About 9,762 columns would fit"):
        prepared(sparse.csr_array((100, 10**7)), memory=10)


def test_groups_share_their_treatment_and_are_standardised_apart():
    data, groups = frame(np.exp(noise())), np.array(["b", "a"] * 60)
    data.loc[groups == "a", "v3"] = 1
    data[groups == "b"] *= 10
    found = prepare_groups(data.assign(g=groups), "g", Options())
    assert list(found) == ["a", "b"]
    for label, samples in found.items():
        alone = prepared(data[groups == label].drop(columns="v3"), ranks="normal")
        assert_array_equal(samples.rows, np.flatnonzero(groups == label))
        assert_allclose(samples.correlation, alone.correlation)


def test_observations_within_subjects_have_no_subject_means():
    found = observe(noise() + noise(40, seed=1)[SUBJECTS], Options(subjects=SUBJECTS), within=True)
    assert found.freedom == 80
    assert_allclose(found.values.reshape(12, 40, 3).sum(axis=2), 0, atol=1e-9)


def test_draws_keep_covariates_subjects_and_time_with_their_rows():
    table = frame(noise()).assign(age=noise(p=1, seed=1), who=SUBJECTS, x=np.arange(120) % 3)
    table = table.sample(frac=1, random_state=0)
    source = Resampler(table, {"covariates": "age", "subjects": "who", "serial": "x"})
    data, options, rows, _ = source.subsample(np.random.default_rng(0), 0.5)
    drawn = table.iloc[rows]
    assert drawn.who.value_counts().tolist() == [3] * 20
    assert_array_equal(np.c_[data, options["covariates"]], drawn.iloc[:, :13])
    assert_array_equal(prepared(data, **options).times, drawn.x)
    data, options, rows, moved = source.shuffle(np.random.default_rng(0), halves=True)
    assert_array_equal((data.to_numpy() != table.iloc[rows, :12].to_numpy()).any(axis=0), moved)


def test_the_result_does_not_depend_on_the_batches_of_variables(monkeypatch):
    data = np.where(noise(seed=1) > 1.5, np.nan, noise() * (1 + 5 * (SUBJECTS == 0))[:, None])
    whole = prepared(data, covariates=noise(p=1, seed=2))
    monkeypatch.setattr(batches, "_CELLS", 1)
    split = prepared(data, covariates=noise(p=1, seed=2))
    assert_allclose(*map(z_scores, (whole, split)), atol=1e-5)
