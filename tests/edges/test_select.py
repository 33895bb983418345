"""The two rules, against oracles that follow their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import netsieve as ns
from netsieve.edges.select import weighted_rule

LEVELS = st.sampled_from([0.0123, 0.1234, 0.4321])


@given(arrays(float, (2, 12), elements=st.floats(0, 1)), LEVELS, st.booleans())
def test_the_posterior_rule_takes_the_longest_list_within_the_level(values, level, floor):
    lvalues, pvalues = np.sort(values[0]) * 0.99 + np.arange(12) * 1e-9, values[1] ** 4
    length = max(k for k in range(13) if lvalues[:k].sum() <= level * k)
    if floor:
        length = max(length, sum(stats.false_discovery_control(pvalues) <= level))
    listed = ns.running_qvalues(lvalues, pvalues if floor else None) <= level
    assert_array_equal(listed, (np.arange(12) < length) & (lvalues <= 0.9))


def slow_counts(z, rise, fall):
    """At each pair's cut: the length of the list, and the null chances of all pairs to pass it."""
    ranking = np.maximum(np.log(rise) + 2.8 * z, np.log(fall) - 2.8 * z)
    above, below = (ranking[:, None] - np.log(rise)) / 2.8, (np.log(fall) - ranking[:, None]) / 2.8
    false = np.sum(stats.norm.sf(above) + stats.norm.cdf(below), axis=1)
    return np.sum(ranking >= ranking[:, None], axis=1), false


def slow_qvalues(z, rise, fall):
    lengths, false = slow_counts(z, rise, fall)
    return np.array([np.min(false / lengths, where=lengths >= own, initial=1) for own in lengths])


def slow_local_rates(z, rise, fall):
    """Take the slope of the highest convex curve under the false edges, by the list's length."""
    lengths, false = slow_counts(z, rise, fall)
    real = slow_qvalues(z, rise, fall) <= 0.5
    points = [(0, 0), *zip(lengths[real], false[real], strict=True)]
    return [
        max(min((y - v) / (x - u) for x, y in points if x >= own) for u, v in points if u < own)
        if listed
        else 1
        for own, listed in zip(lengths, real, strict=True)
    ]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(3))
def test_the_weighted_rule_follows_its_definition(seed, kind):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=150) * rng.choice([1, 3], 150)
    rise, fall = np.exp(-rng.integers(6, 80, (2, 150)) / 8)  # the rule rounds to these
    given = [np.append(x, np.nan).astype(kind) for x in (z, rise, fall)]
    found, lvalues = weighted_rule(*given)
    assert_allclose(found, np.append(slow_qvalues(z, rise, fall), np.nan), rtol=0.01, atol=1e-30)
    null = (1 - rise - fall) * stats.norm.pdf(z)
    total = null + rise * stats.norm.pdf(z - 2.8) + fall * stats.norm.pdf(z + 2.8)
    expected = np.minimum(null / total, slow_local_rates(z, rise, fall))
    assert_allclose(lvalues, np.append(expected, np.nan), rtol=0.02, atol=1e-30)


@given(arrays(float, 20, elements=st.floats(-50, 50)), st.floats(1e-9, 0.45))
def test_equal_chances_give_benjamini_hochberg(z, chance):
    found = weighted_rule(z, np.full(20, chance), np.full(20, chance))[0]
    plain = stats.false_discovery_control(2 * stats.norm.sf(np.abs(z)))
    assert_allclose(found, plain, rtol=0.02, atol=1e-300)


@given(arrays(float, (3, 30), elements=st.floats(0, 1)), LEVELS)
def test_the_lvalues_of_a_weighted_list_never_contradict_its_level(values, level):
    qvalues, lvalues = weighted_rule(10 * values[0] - 5, *(0.45 * values[1:] ** 6))
    listed = (qvalues <= level) & (qvalues.min() <= 0.1)
    assert lvalues[listed].sum() <= 1.000001 * listed.sum() * qvalues.max(where=listed, initial=0)


def test_noise_without_a_list_keeps_the_lvalues_of_its_chances():
    z = 1.2 * stats.norm.ppf(np.linspace(0, 1, 402)[1:-1])
    qvalues, lvalues = weighted_rule(z, np.full(400, 1e-3), np.full(400, 1e-3))
    assert 0.1 < qvalues.min() < 0.5
    assert np.sum(1 - lvalues) < 3


def test_any_fixed_weights_hold_the_level_on_independent_scores():
    rng, found = np.random.default_rng(0), 0
    rise, fall = np.exp(rng.uniform(-9, -1, (2, 50)))
    for z in rng.normal(size=(400, 50)):
        found += (weighted_rule(z, rise.copy(), fall.copy())[0] <= 0.2).any()
    assert 60 <= found <= 100
