"""The noise of each pair of variables, and the z-score of a correlation under it.

A pair has its own number of independent rows, and its own skewness and kurtosis.
"""

from math import copysign, exp, log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from ...core.jit import lean
from ...core.types import Floats, Index, Singles
from .batches import batches

_STEP = 20  # over n^3, about the step between the largest correlations that n ranks can have


class PairNoise(NamedTuple):
    """What a correlation of two unrelated variables looks like.

    Attributes
    ----------
    rows : ndarray of shape (p, p), or (1, p) if all pairs have the same
        The number of independent rows that the pair is worth.
    skew, kurtosis : ndarray of shape (p,)
        Each variable's, where they are more than chance. The kurtosis is the excess.
    lightness : ndarray of shape (p,)
        Each variable's excess kurtosis where it is negative, if the table's tails are light.
    step : float
        How far ties or ranks can put a correlation above its neighbouring value.
    """

    rows: Singles
    skew: Floats
    kurtosis: Floats
    lightness: Floats
    step: float = 0.0

    def holding(self, terms: float) -> PairNoise:
        """Return the noise with more terms held fixed."""
        return self._replace(rows=np.maximum(self.rows - terms, np.minimum(self.rows, 3)))


def gaussian_noise(n: float, p: int) -> PairNoise:
    """Return the noise of n independent Gaussian rows."""
    return PairNoise(np.full((1, p), n, dtype=np.float32), np.zeros(p), np.zeros(p), np.zeros(p))


def rank_noise(n: int, p: int) -> PairNoise:
    """Return the noise of the ranks of n independent rows without ties."""
    kurtosis = 6 / (n + 1) - 1.2 * (n * n + 1) / (n * n - 1)  # what `shapes` gives for 1 to n
    return gaussian_noise(n, p)._replace(lightness=light_tails(np.full(p, kurtosis), n))


def shapes(columns: Floats, counts: Index | int) -> tuple[Floats, Floats]:
    """Return the skewness and excess kurtosis of standardised variables with `counts` values."""
    third, fourth = np.empty((2, len(columns)))
    for some in batches(columns):
        squares = columns[some] ** 2
        third[some], fourth[some] = np.vecdot(squares, columns[some]), np.vecdot(squares, squares)
    return third / counts, fourth / counts - 3 * (counts - 1) / (counts + 1)


def beyond_chance(values: Floats, variance: Floats | float) -> Floats:
    """Shrink estimates of this variance to 0, unless they stand out, together or alone."""
    ratios = values**2 / variance + 1e-12
    together = 1 - (1 + 3 * np.sqrt(2 / values.size)) / ratios.mean()
    return values * np.maximum(1 - 9 / ratios, max(together, 0))


def light_tails(kurtosis: Floats, n: int) -> Floats:
    """Return the negative excess kurtoses; zeros unless their mean is clearly negative.

    Two variables with light tails match closely by chance more often than Gaussian ones.
    """
    return kurtosis.clip(max=0) * (kurtosis.mean() < -2 * sqrt(24 / (n * kurtosis.size)))


def pair_noise(rows: Singles, values: Floats, columns: Floats, ranks: str | None) -> PairNoise:
    """Return the noise of standardised `values`, made from `columns`, whose pairs have `rows`."""
    n, counts = values.shape[1], np.count_nonzero(~np.isnan(columns), axis=1)
    skew, kurtosis = shapes(values, counts)
    # Light tails make no jumps until they are those of a few levels. A uniform law has -1.2.
    own = beyond_chance(kurtosis, 24 / counts) * (np.abs(kurtosis + 0.65) > 0.65)
    scored = ranks == "normal"
    tied = n < 50 and (scored or np.mean(np.diff(np.sort(columns)).min(axis=1) == 0) > 0.5)
    light = light_tails(np.where(own, 0, kurtosis), n) * (not scored)
    return PairNoise(rows, beyond_chance(skew, 6 / counts), own, light, tied * _STEP / n**3)


@lean
def _tail_score(u: float, skew: float, jump: float) -> float:
    """Return the z-score of a standardised sum u >= 0 of rare terms of size `jump`, either sign.

    The sum is a difference of two Poisson counts. The result is its signed root deviance, with
    half a jump taken off.
    """
    u -= jump / 2
    if u <= 0:
        return 0.0
    balance = min(max(skew / jump, -0.999), 1.0)
    up, down, mean = (1 + balance) / 2, (1 - balance) / 2, balance + jump * u
    tilt = log((mean + sqrt(mean * mean + 4 * up * down)) / (2 * up))
    cumulant = up * (exp(tilt) - 1 - tilt) + down * (exp(-tilt) - 1 + tilt)
    return sqrt(max(2 * (tilt * jump * u - cumulant), 0.0)) / jump


@lean
def z_score(noise: PairNoise, i: int, j: int, r: float, held: float) -> float:
    """Return the z-score of the correlation r of variables i and j, with `held` others fixed.

    For Gaussian rows it is that of the t-test, also in the far tail.
    """
    n = max(noise.rows[min(i, len(noise.rows) - 1), j] - held, 2.5)
    size, root = max(abs(r) - noise.step, 0.0), sqrt(n)
    skew = noise.skew[i] * noise.skew[j] / root
    jump = sqrt(max(noise.kurtosis[i] * noise.kurtosis[j] / n, skew * skew))
    if jump > 0.01:
        size = min(size, _tail_score(size * root, skew if r > 0 else -skew, jump) / root)
    square = (2.5 - n) * log1p(-min(size * size, 1 - 1e-16))
    light = noise.lightness[i] * noise.lightness[j]
    if light > 0 and square > 3:  # Cornish and Fisher's term for the kurtosis
        square /= 1 + light * (n + 8) / (n * n) * (square - 3) / 12
    return copysign(sqrt(square), r)
