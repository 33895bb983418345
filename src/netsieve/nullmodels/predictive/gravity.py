"""A gravity model that predicts each weight from the other links at its two ends.

A link's log rate is a term for each end, plus normal scatter. A continuous weight is its rate, and
a count is Poisson at that rate. A plain fit would explain any heavy link by raising the terms of
its ends, so each link is judged by what the other links say of them (Gaussian message passing).
The terms are normal about a line in the log degree, which is all that is known of a node with
one link. A link that lies far out is hardly heeded, so that one heavy link does not hide the next.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.jit import kernel
from ...core.parallel import run_tasks
from ...core.progress import report
from ...core.types import Floats, Index
from .counts import cumulants, own_rate, peak, tail_score

_HALF_HEEDED = 3.0  # the |z| at which a link counts half
_HEEDED_VARIANCE = 0.94  # of a standard normal variable, with that weighting
_PLAIN_SWEEPS = 4  # these heed every link, so that a heavy node is not taken for many outliers
_MOST_SWEEPS = 40
_MOST_HIDDEN = 2.0  # the variance of log rates that counts of 1 may hide
_TOLERANCE = 0.01  # for the change of the predictions in a sweep, in their sds
_LINKS_PER_TASK = 100_000


class Prediction(NamedTuple):
    """What the other links say of each link.

    `expected` is its mean weight at the median rate. `low` and `high` are the z-scores of its
    weight and of the next count, which are equal for continuous weights.
    """

    expected: Floats
    low: Floats
    high: Floats


class _Links(NamedTuple):
    """Each link's ends and weight, and the current state of what is known about it."""

    ends: Index  # (links, 2)
    values: Floats  # counts, or the logarithms of continuous weights
    best: Floats  # the largest log-likelihood that a count can have; empty if continuous
    messages: Floats  # (links, 2, 2): to each end a precision, and that times a mean
    centre: Floats  # the mean of the sum of the ends' terms, without the link
    doubt: Floats  # its variance
    rate: Floats  # the likeliest log rate, with the link


class _Variance:
    """A variance that is learnt by Fisher scoring, at half the pace after each overshoot."""

    def __init__(self, start: float) -> None:
        self.start = self.value = start
        self._pace, self._step = 1.0, 0.0

    def update(self, score: float, information: float) -> None:
        """Take one step."""
        self._pace = self._pace / 2 if score * self._step < 0 else min(1.2 * self._pace, 1.0)
        self._step = self._pace * score / information
        lowest, highest = max(self.value / 4, 1e-5 * self.start), self.start + _MOST_HIDDEN
        self.value = min(max(self.value + self._step, lowest), 2 * self.value, highest)


def predict(
    ends: Index, sides: Index, weights: Floats, whole: bool, n_jobs: int | None = None
) -> Prediction:
    """Predict each weight from the others.

    `ends`, of shape (links, 2), numbers the terms, and `sides` says which terms share a prior.
    If `whole`, the weights are counts.
    """
    size, logs = weights.size, np.log(weights)
    best = np.empty(0)
    if whole:
        counts, which = np.unique(weights, return_inverse=True)
        best = _best_likelihoods(counts)[which]
    state = np.zeros((size, 2, 2)), np.zeros(size), np.zeros(size), logs.copy()
    links = _Links(ends, weights if whole else logs, best, *state)
    degrees = np.bincount(ends.ravel(), minlength=sides.size)
    groups = [np.flatnonzero((sides == side) & (degrees > 0)) for side in np.unique(sides)]
    total = float(logs.var() + whole * np.mean(1 / weights))
    scatter, spreads = _Variance(total), [_Variance(total) for _ in groups]
    beliefs = np.tile([1 / total, logs.mean() / 2 / total], (sides.size, 1))
    for sweep in range(_MOST_SWEEPS):
        report("Judging links", sweep, _MOST_SWEEPS)
        plain, before = sweep < _PLAIN_SWEEPS, scatter.value
        sums = _in_tasks(partial(_sweep, links, beliefs, before, plain), size, n_jobs)
        score, information, change = np.sum(sums, axis=0)
        scatter.update(score, information)
        change += (scatter.value - before) ** 2 * information
        if not plain and change < _TOLERANCE**2 * size:
            break
        beliefs = _totals(ends, links.messages, sides.size)
        for nodes, spread in zip(groups, spreads, strict=True):
            line = _prior_means(beliefs[nodes], degrees[nodes], spread)
            beliefs[nodes] += np.c_[np.ones(nodes.size), line] / spread.value
    report("Judging links", _MOST_SWEEPS, _MOST_SWEEPS)

    variance, expected = links.doubt + scatter.value, np.exp(links.centre.clip(-700, 700))
    if not whole:
        scores = (logs - links.centre) / np.sqrt(variance)
        return Prediction(expected, scores, scores)
    low, high = np.empty((2, size))
    _in_tasks(partial(_score_counts, links, variance, low, high), size, n_jobs)
    return Prediction(expected / -np.expm1(-expected), low, high)


def _in_tasks(task: Callable[[tuple[int, int]], Any], size: int, n_jobs: int | None) -> list[Any]:
    starts = range(0, size, _LINKS_PER_TASK)
    spans = [(start, min(start + _LINKS_PER_TASK, size)) for start in starts]
    return list(run_tasks(task, spans, n_jobs, local=True))


def _prior_means(heard: Floats, degrees: Index, spread: _Variance) -> Floats:
    """Return the line that one side's terms lie about, and update their `spread` about it."""
    precision = heard[:, 0] + 1e-100
    terms, weights = heard[:, 1] / precision, 1 / (spread.value + 1 / precision)
    size = np.log(degrees) - np.average(np.log(degrees), weights=weights)
    slope = (weights * size) @ terms / ((weights * size) @ size + 1 / spread.start)
    line = np.average(terms, weights=weights) + slope * size
    spread.update(weights**2 @ (terms - line) ** 2 - weights.sum(), np.sum(weights**2))
    return line


@kernel
def _best_likelihoods(counts: Floats) -> Floats:
    best = np.empty(counts.size)
    for k in range(counts.size):
        best[k] = own_rate(counts[k])[1]
    return best


@kernel
def _totals(ends: Index, messages: Floats, size: int) -> Floats:
    totals = np.zeros((size, 2))
    for e in range(len(ends)):
        for k in range(2):
            totals[ends[e, k], 0] += messages[e, k, 0]
            totals[ends[e, k], 1] += messages[e, k, 1]
    return totals


@kernel
def _sweep(
    links: _Links, beliefs: Floats, scatter: float, plain: bool, span: tuple[int, int]
) -> tuple[float, float, float]:
    """Renew the predictions and the messages.

    Returns the score and the information for `scatter`, and how much the predictions moved.
    """
    ends, values, best, messages, centres, doubts, rates = links
    score = information = change = 0.0
    for e in range(span[0], span[1]):
        i, j = ends[e, 0], ends[e, 1]
        doubt_i = 1 / (beliefs[i, 0] - messages[e, 0, 0])
        doubt_j = 1 / (beliefs[j, 0] - messages[e, 1, 0])
        term_i = (beliefs[i, 1] - messages[e, 0, 1]) * doubt_i
        term_j = (beliefs[j, 1] - messages[e, 1, 1]) * doubt_j
        centre, variance = term_i + term_j, doubt_i + doubt_j + scatter
        if best.size:  # the count acts as a normal measurement of the log rate, with `noise`
            x = rates[e] = peak(values[e], centre, variance, rates[e])
            normaliser, _, curvature, skew = cumulants(x)
            noise = 1 / curvature
            width = 1 / np.sqrt(curvature + 1 / variance)
            mean = x - min(skew * width**3, 1.0) * width / 2
            gap = (mean - centre) * (1 + noise / variance)
            square = 2 * (best[e] - values[e] * x + normaliser) + (x - centre) ** 2 / variance
            if values[e] == 2 and gap > 0:  # among ones, these are all that tells the rate
                square = 0.0
        else:
            noise, gap = 0.0, values[e] - centre
            square = gap**2 / variance
        heed = 1.0 if plain else 1 / (1 + np.exp(min(square - _HALF_HEEDED**2, 50.0) / 2))
        precision = 1 / (variance + noise)
        score += heed * precision * (gap**2 * precision - (1.0 if plain else _HEEDED_VARIANCE))
        # A small count tells more about the scatter than its noise suggests.
        information += heed * precision**2 * (1 + noise**3 * precision**2 / 2)
        change += (centre - centres[e]) ** 2 * precision
        centres[e], doubts[e] = centre, doubt_i + doubt_j
        for k, (term, other) in enumerate(((term_i, doubt_j), (term_j, doubt_i))):
            weight = heed / (scatter + noise + other)
            # Both ends move at once, so each goes half the way.
            messages[e, k, 0] = (messages[e, k, 0] + weight) / 2
            messages[e, k, 1] = (messages[e, k, 1] + weight * (term + gap)) / 2
    return score, information, change


@kernel
def _score_counts(
    links: _Links, variance: Floats, low: Floats, high: Floats, span: tuple[int, int]
) -> None:
    for e in range(span[0], span[1]):
        low[e] = tail_score(links.values[e], links.centre[e], variance[e], links.rate[e])
        high[e] = tail_score(links.values[e] + 1, links.centre[e], variance[e], links.rate[e])
