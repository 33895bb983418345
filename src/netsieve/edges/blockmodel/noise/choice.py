"""Which noise the scores support: the standard one, or one of four departures from it.

Independent scores never scatter less than their null within a block pair, edges or not. Too
little scatter is therefore read as a shared shift, and never as a narrower null. Shared noise can
also widen or move the null, so after any departure the scores count as dependent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln, log_softmax, ndtri, softmax, stdtr
lazy from scipy import stats

from ....core.types import Floats, Labels
from ...layout import Layout
from ..families import Frozen, Normal, TwoSigned
from .echo import echo, mirror_echo
from .evidence import Histograms, histograms, log_evidence, log_sum, pooled
from .model import Noise, to_z

PRIOR = {"standard": 0.58, "shared": 0.27, "wide": 0.1, "tails": 0.03, "moved": 0.02}
_ECHO, _MIRROR = 3.0, 2.33  # standard errors that independent scores pass in one matrix of 100

# The values that each kind of noise may take, all equally likely.
_SCALES = np.geomspace(1.05, 3, 12)  # and on from there, if the scores reach further
_MEANS = np.array([-1, -0.7, -0.45, -0.3, -0.15, 0.15, 0.3, 0.45, 0.7, 1])
_DEGREES = np.array([2, 3, 4, 5.5, 7.5, 10, 14])  # of Student's t; more is nearly Gaussian
_SHARES = np.array([0.2, 0.35, 0.55, 0.8])
_STEPS = np.linspace(-0.24, 0.24, 7)
_UNIT = Normal(0.0, 1.0)
_SHIFTS = np.sinh(np.linspace(-1.8, 1.8, 25))


@dataclass(frozen=True)
class Freedom:
    """Which of the null's parameters may be estimated; with `forced`, must be."""

    mean: bool = True
    sigma: bool = True
    forced: bool = False


def _gaussian(data: Histograms, means: Any, sds: Any, signs: str, clear: bool = True) -> Floats:
    means, sds = (np.reshape(values, (-1, 1)) for values in np.broadcast_arrays(means, sds))
    return log_evidence(data, (data.points - means) / sds, -np.log(sds), signs, clear)


def _folded(data: Histograms, means: Floats, sds: Floats, signs: str) -> Floats:
    law = TwoSigned(*(values.reshape(-1, 1) for values in np.broadcast_arrays(means, sds)))
    z = -ndtri(law.cdf(-data.points).clip(min=1e-300))
    return log_evidence(data, z, law.logpdf(data.points) - _UNIT.logpdf(z), signs, True)


def _student(data: Histograms, signs: str) -> Floats:
    x, df = data.points, _DEGREES[:, None]
    z = np.copysign(ndtri(stdtr(df, -np.abs(x))), x)
    density = gammaln((df + 1) / 2) - gammaln(df / 2) - np.log(np.pi * df) / 2
    density = density - (df + 1) / 2 * np.log1p(x * x / df)
    density -= np.log1p(-2 * stdtr(df, -data.cut))
    return log_evidence(data, z, density - _UNIT.logpdf(z), signs, True)


def _shifted(data: Histograms, signs: str) -> Floats:
    """Return the log evidence under each of `_SHARES`, and last if block pairs differ in it."""
    share = _SHARES[:, None]
    prior = log_softmax(np.log(np.gradient(_SHIFTS)) - _SHIFTS**2 / (2 * share), axis=1)
    given = (_folded if signs == "even" else _gaussian)(data, _SHIFTS, np.sqrt(1 - share), signs)
    common = log_sum(given.reshape(*prior.shape, *given.shape[1:]) + prior[..., None, None], 1)
    some = log_sum(common, 0) - np.log(share.size)
    return np.vstack([common, np.logaddexp(some, _gaussian(data, 0, 1, signs)) - np.log(2)])


def _evidence(data: Histograms, free: Freedom, signs: str) -> tuple[dict[str, Floats], Floats]:
    """Return the log evidence of each value of each kind of noise, and the wide nulls' sds."""
    further = np.log(max(np.abs(data.points).max() / 2 / _SCALES[-1], 1))
    scales = np.append(_SCALES, _SCALES[-1] * np.exp(np.arange(0.2, further + 0.2, 0.2)))
    found = {"standard": _gaussian(data, 0, 1, signs, False), "shared": _shifted(data, signs)}
    if free.sigma:
        found |= {"wide": _gaussian(data, 0, scales, signs), "tails": _student(data, signs)}
    if free.mean:
        found["moved"] = _gaussian(data, _MEANS, 1, signs)
    return {kind: pooled(logs, signs, kind != "standard") for kind, logs in found.items()}, scales


def _refined(
    null: Normal, count: Callable[[Normal], Histograms], free: Freedom, signs: str
) -> Normal:
    """Return the posterior mean of a Gaussian null, from grids that follow it from `null`."""
    means, logs = np.meshgrid(_STEPS if free.mean else 0.0, _STEPS if free.sigma else 0.0)
    for zoom in (4, 2, 0.5) if free.forced else (1, 0.4):
        evidence = _gaussian(count(null), zoom * means, np.exp(zoom * logs), signs)
        weights = zoom * softmax(pooled(evidence, signs, True))
        mean = null.mean + null.sigma * (weights @ means.ravel())
        null = Normal(mean, null.sigma * np.exp(weights @ logs.ravel()))
    return null if free.forced else Normal(null.mean, max(null.sigma, 1.0))


def choose_noise(
    z: Floats, layout: Layout, labels: Labels, free: Freedom, signs: str, dependent: bool | None
) -> Noise:
    """Return the most probable noise of a pair vector of z-scores, given rough blocks.

    Its null is in the units of `z`. `dependent`, unless None, decides whether any is shared.
    """

    def count(null: Normal) -> Histograms:
        return histograms(to_z(z, null), layout, labels)

    if free.forced:
        finite = z[np.isfinite(z)] if np.isfinite(z).any() else np.zeros(1)
        mean = np.median(finite) * free.mean
        sigma = np.median(np.abs(finite - mean)) / 0.6745 if free.sigma else 1.0
        null = _refined(overall := Normal(mean, sigma or 1.0), count, free, signs)
        rest = choose_noise(to_z(z, null), layout, labels, Freedom(False, False), signs, dependent)
        # Shared noise moves whole blocks, so no one block's law is the null: that of all is.
        return Noise(overall if rest.shared else null, rest.shared, estimated=True)

    found, scales = _evidence(count(_UNIT), free, signs)
    odds = {kind: np.log(PRIOR[kind] / logs.size) + log_sum(logs) for kind, logs in found.items()}
    if dependent is None:
        dependent = softmax(list(odds.values()))[0] < 0.5 or echo(z, layout, labels) > _ECHO
        dependent |= layout.directed and mirror_echo(z, signs == "even") > _MIRROR
    elif not dependent:
        del odds["shared"]
    kind = max(odds, key=odds.__getitem__)
    weights, shared = softmax(found[kind]), bool(dependent)
    if kind in ("standard", "shared"):
        return Noise(_UNIT, shared)
    if kind == "tails":
        return Noise(Frozen(stats.t(round(1 / float(weights @ (1 / _DEGREES)), 1))), shared, True)
    start = Normal(0.0, weights @ scales) if kind == "wide" else Normal(weights @ _MEANS, 1.0)
    return Noise(_refined(start, count, free, signs), shared, True)
