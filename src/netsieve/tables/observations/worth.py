"""Each pair's correlation, and the number of independent rows that it is worth.

That number is the pair's common rows, less their share of the removed terms, over the factor by
which time, repeated subjects and rows of unequal scale widen the null. Matrices are filled a
block at a time, so that nothing but the results has p x p cells.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft

from ...core.pieces import fill_tiles
from ...core.types import Floats, Index, Mask, Singles
from .design import Design
from .noise import beyond_chance
from .variables import FEWEST_ROWS

type Inflation = Callable[[slice, slice, Floats], Floats]  # of two blocks, given their correlations

WIDE = 8192  # with more variables, correlations are kept in single precision
_FEW_TERMS = 4  # series that share no more cosine terms than this correlate near 1 by chance
_PARTNERS = 1000  # this many partners show a variable's share in the rows' scales
_RELATED = 4.0  # a pair with a larger z-score has large products for a reason of its own


def correlations(values: Floats, seen: Mask | None) -> tuple[Floats, Singles]:
    """Return each pair's correlation in the rows that have both, and the number of those rows.

    That number is 0 for a pair that cannot be tested, and has shape (1, p) if there are no gaps.
    """
    p, m = values.shape
    matrix = np.empty((p, p), dtype=np.float32 if p > WIDE else np.float64)
    rows = np.full((1 if seen is None else p, p), m, dtype=np.float32)
    if seen is not None:
        present, squares = seen.astype(np.float64), values**2

    def compute(a: slice, b: slice) -> list[Floats]:
        block = values[a] @ values[b].T
        if seen is None:
            return [(block / m).clip(-1, 1)]
        common = (present[a] @ present[b].T).clip(min=1)
        first, second = values[a] @ present[b].T, present[a] @ values[b].T
        left = squares[a] @ present[b].T - first**2 / common
        right = present[a] @ squares[b].T - second**2 / common
        usable = (np.minimum(left, right) > 1e-8) & (common >= FEWEST_ROWS)
        block -= first * second / common
        block /= np.sqrt(np.where(usable, left * right, np.inf))
        return [block.clip(-1, 1), common * usable]

    fill_tiles([matrix] if seen is None else [matrix, rows], compute, True, 1)
    np.fill_diagonal(matrix, 1)
    return matrix, rows


def spectra(values: Floats) -> Floats:
    """Return the share of each cosine term in each variable's variance."""
    shares = fft.dct(values)[:, 1:] ** 2
    shares /= shares.sum(axis=1, keepdims=True) + 1e-300
    return shares


def serial_inflation(first: Floats, second: Floats, correlation: Floats) -> Floats:
    """Return Bartlett's factor: the overlap of two variables' `spectra`.

    It is the variance of their correlation if each cosine term of one gets a random sign. A real
    correlation adds twice its square, which is taken out again as far as chance cannot make it.
    """
    overlap = first @ second.T
    real = 2 * correlation**2 * (1 - _FEW_TERMS * overlap).clip(min=0)
    overlap *= first.shape[1] / (1 + real)
    return np.maximum(overlap, 1, out=overlap)


def by_time(values: Floats, slow: Mask) -> Inflation:
    """Return the factor for pairs of variables that both depend on their past."""
    shares = spectra(values)
    shares[~slow] = 0
    return lambda a, b, r: serial_inflation(shares[a], shares[b], r)


def by_subject(values: Floats, seen: Mask | None, subjects: Index) -> Inflation | None:
    """Return the factor for repeated subjects; None if their means were removed.

    With intraclass correlations a and b, it is 1 + a b times the mean number of other rows of a
    row's subject. Centring makes a and b negative, and then costs up to one row per subject.
    """
    m, sizes = subjects.size, np.unique(subjects, return_counts=True)[1]
    left = Design((subjects,), np.empty((m, 0)), np.ones(m)).residuals(values, seen)
    cells, within = np.vecdot(values, values), np.vecdot(left, left)
    if sizes.size == m or np.allclose(within, cells, rtol=1e-6):
        return None
    counts = sizes[None] if seen is None else np.array([np.bincount(subjects, x) for x in seen])
    freedom = (cells.round() - np.count_nonzero(counts, axis=1)).clip(min=1)
    alike, others = 1 - within / freedom, (counts * (counts - 1)).sum() / counts.sum()
    parts = np.c_[
        alike.clip(0, 1) * np.sqrt(others), alike.clip(-1, 0) * np.sqrt(m / sizes.size - 1)
    ]
    return lambda a, b, _: 1 + parts[a] @ parts[b].T


def by_scale(values: Floats, seen: Mask | None, correlation: Floats) -> Inflation | None:
    """Return the factor for rows that differ in scale; None if they do not.

    It is the mean product of the two variables' squares. That is too noisy for one pair, so it is
    built from each variable's mean over partners that it is not clearly related to.
    """
    (p, n), squares = values.shape, values**2
    some = slice(None, None, 1 + p // _PARTNERS)
    r, rows = correlation[some].T, n if seen is None else seen @ (1.0 * seen[some].T)
    unrelated = n * r * r < min(_RELATED**2, 0.99 * n)
    terms = (unrelated * rows).sum(axis=1)
    if not terms.any():
        return None
    ratios = unrelated * (squares @ squares[some].T) / (1 + 2 * (r * r - 1 / n))
    excess = (ratios.sum(axis=1) + 1) / (terms + 1) - 1
    mean = excess.mean()
    variance = (np.vdot(squares, squares) / squares.size - 1) ** 2 / terms.mean()
    if mean < 2.5 * np.sqrt(2 * variance / p) + 0.01:
        return None
    excess = (mean + beyond_chance(excess - mean, variance + 1e-12)).clip(min=0)
    excess /= np.sqrt(excess.mean())
    return lambda a, b, _: 1 + np.outer(excess[a], excess[b])


def independent_rows(
    common: Singles,
    correlation: Floats,
    removed: float,
    time: Inflation | None,
    subject: Inflation | None,
    scale: Inflation | None,
) -> Singles:
    """Return what each pair's `common` rows are worth, if a share of all rows was `removed`."""
    p = len(correlation)
    if len(common) == 1 and not (time or subject or scale):
        return (common * (1 - removed)).round()
    worth = np.empty((p, p), dtype=np.float32) if len(common) == 1 else common

    def compute(a: slice, b: slice) -> list[Floats]:
        r = correlation[a, b]
        rows = np.broadcast_to(common[:, b] if len(common) == 1 else common[a, b], r.shape)
        by = [factor(a, b, r) if factor else 1.0 for factor in (time, subject, scale)]
        inflation = np.maximum(by[0], by[1]) * by[2]
        # A covariate of a subject costs a whole one of the independent rows.
        left = rows * (1 / inflation - removed if subject else (1 - removed) / inflation)
        return [np.where(rows > 0, left.clip(min=3), 0)]

    fill_tiles([worth], compute, True, 1)
    return worth
