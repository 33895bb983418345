"""One linear model for each edge, fitted to the cells in which the edge has a value.

The test is the t or F test of least squares, with a variance that stays right where the usual one
is too small: if spreads differ, if subjects have several cells, and if values are tied or skewed.
Arrays have the edges on their first axis. It has length 1 for what all of them share.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtrit

from ...core.types import Floats, Mask, Singles
from ...tables.observations.noise import beyond_chance
from .design import FEWEST, Design
from .evidence import unit_length

_CHUNK = 200_000  # values that are fitted at once
_SAMPLE = 2000  # this many edges show what all have in common
_ROUNDING = 1e-9  # of a length


class Fitted(NamedTuple):
    """Least squares for some edges. Gaps are 0 in all arrays over the cells.

    Attributes
    ----------
    known : ndarray of shape (edges, cells)
        1 where there is a value.
    weights : ndarray of shape (edges, cells, regressors)
        Orthonormal columns that span the tested regressors, without what is held fixed.
    leverage : ndarray of shape (edges, cells)
        How far each cell's fitted value follows its own.
    estimable : ndarray of shape (edges,)
        The known cells determine all coefficients.
    along : ndarray of shape (edges, regressors)
        The values' products with `weights`.
    effects : ndarray of shape (edges, regressors)
        The coefficients.
    scale : ndarray of shape (edges,)
        The factor from `along` to `effects`, if there is one regressor.
    centred, residuals : ndarray of shape (edges, cells)
        The values without what is held fixed, and without the effects too.
    """

    known: Floats
    weights: Floats
    leverage: Floats
    estimable: Mask
    along: Floats
    effects: Floats
    scale: Floats
    centred: Floats
    residuals: Floats


class Tests(NamedTuple):
    """Each edge's test.

    Attributes
    ----------
    effects : ndarray of shape (edges, regressors)
        The coefficients.
    margin : ndarray of shape (edges,)
        Half the width of the 95% interval, if there is one regressor.
    pvalues : ndarray of shape (edges,)
        NaN if the edge has too few values.
    loadings : ndarray of shape (edges, cells)
        The values without what is held fixed, at length 1.
    lengths : ndarray of shape (edges,)
        Their lengths before that; 0 for an edge that does not vary.
    """

    effects: Floats
    margin: Floats
    pvalues: Floats
    loadings: Singles
    lengths: Floats


def least_squares(values: Floats, design: Design) -> Fitted:
    """Fit the design to values of shape (edges, cells), with NaN in their gaps."""
    gaps = np.isnan(values)
    known = 1.0 * ~(gaps if gaps.any() else gaps[:1])[..., None]
    nuisance, sizes, _ = np.linalg.svd(design.centred(known * design.nuisance, known), False)
    nuisance *= sizes[:, None] > _ROUNDING
    tested = design.centred(known * design.tested, known)
    weights, sizes, turn = np.linalg.svd(tested - nuisance @ (nuisance.mT @ tested), False)
    estimable = sizes[:, -1] > _ROUNDING * np.linalg.norm(design.tested)
    sizes[~estimable] = 1

    filled = np.where(gaps, 0, values)
    centred = design.centred(filled[..., None], known)[..., 0]
    centred = centred - np.matvec(nuisance, np.vecmat(centred, nuisance))
    centred[np.vecdot(centred, centred) <= 1e-24 * np.vecdot(filled, filled)] = 0
    along = np.vecmat(centred, weights)
    leverage = np.vecdot(nuisance, nuisance) + np.vecdot(weights, weights)
    effects, residuals = np.vecmat(along / sizes, turn), centred - np.matvec(weights, along)
    parts = along, effects, 1 / sizes[:, 0], centred, residuals
    return Fitted(known[..., 0], weights, leverage, estimable, *parts)


def _levels(fit: Fitted) -> Floats:
    """Return how noisy each cell is over all edges, near 1 if there are few.

    The fit follows a cell by its leverage, so a residual shows only the rest of its excess noise.
    """
    room = (fit.known - fit.leverage).clip(min=0) * fit.residuals.any(axis=1, keepdims=True)
    squares = unit_length(fit.residuals) ** 2 * room.sum(axis=1, keepdims=True)
    excess = (squares - room).sum(axis=0)
    return 1 + excess / (np.where(excess > 0, room**2, room).sum(axis=0) + 10)


def _rank_of(covariance: Floats) -> Floats:
    """Return Box's degrees of freedom for the squared length of a vector of this covariance."""
    trace = np.linalg.trace(covariance)
    return (trace**2 / (np.sum(covariance**2, axis=(1, 2)) + 1e-300)).clip(min=1)


def _between(fit: Fitted, design: Design, levels: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the summed variances of `along`, and the degrees of freedom of both sides of F.

    The variance is Welch's, from each group's own spread. A small group's spread is often far too
    low by chance, so the pooled variance counts if it is larger.
    """
    members, room = design.members, (fit.known - fit.leverage).clip(min=0)
    need = (np.vecdot(fit.weights, fit.weights) * levels) @ members
    have, free = (room * levels) @ members + 1e-300, (room @ members).clip(min=1)
    squares = fit.residuals**2 @ members + 1e-150
    parts = need * squares / have
    welch, pooled = parts.sum(axis=1), need.sum(axis=1) * squares.sum(axis=1) / have.sum(axis=1)
    df = 1 / np.vecdot((parts / welch[:, None]) ** 2, 1 / free)
    rank = np.ones(welch.size)
    if fit.along.shape[1] > 1:
        spreads = (squares / have) @ members.T * levels
        rank = _rank_of(fit.weights.mT @ (spreads[..., None] * fit.weights))
    return np.maximum(welch, pooled), rank, np.where(pooled > 1.001 * welch, free.sum(axis=1), df)


def _within(fit: Fitted, design: Design) -> tuple[Floats, Floats, Floats]:
    """Return the same from each subject's share of `along`, as in the paired t-test."""
    room = (1 - design.summed(fit.leverage) / fit.along.shape[1]).clip(min=0.01)
    shares = design.summed(fit.weights * fit.residuals[..., None]) / np.sqrt(room)[..., None]
    covariance, sizes = shares.mT @ shares, design.summed(np.vecdot(fit.weights, fit.weights))
    rank, df = _rank_of(covariance), sizes.sum(axis=1) ** 2 / np.vecdot(sizes**2, 1 / room)
    # Huynh and Feldt (1976): chance makes a covariance look less even than it is.
    rank = (((df + 1) * rank - 2) / (df - rank).clip(min=1e-9)).clip(1, fit.along.shape[1])
    return np.linalg.trace(covariance) + 1e-150, rank, rank * df


def tie_chances(values: Floats) -> Floats:
    """Return the chance that two of an edge's values are equal."""
    if not (tied := np.diff(np.sort(values), prepend=np.nan) == 0).any():
        return np.zeros(len(values))
    places, counts = np.arange(values.shape[1]), np.sum(~np.isnan(values), axis=1)
    earlier = places - np.maximum.accumulate(np.where(tied, 0, places), axis=1)
    return 2 * earlier.sum(axis=1) / (counts * (counts - 1)).clip(min=1)


def _skews(fit: Fitted) -> Floats:
    """Return the skewness of each edge's mean."""
    unit = unit_length(fit.residuals)
    return np.vecdot(unit * unit, unit)


def _unskewed(t: Floats, skews: Floats) -> Floats:
    """Return the factor on t by Hall's (1992) transformation, where that makes t smaller."""
    lean = skews * t / 3
    return np.minimum(1 + lean + lean**2 / 3, 1)


def _tests(values: Floats, design: Design, levels: Floats, skews: Floats) -> Tests:
    fit = least_squares(values, design)
    variance, rank, df = _within(fit, design) if design.paired else _between(fit, design, levels)
    explained, counts = np.vecdot(fit.along, fit.along), fit.known @ design.members
    free = fit.known.sum(axis=1) - fit.leverage.sum(axis=1)
    if design.paired:
        free = free - np.count_nonzero(design.summed(fit.known), axis=1)
    # Among tied values a perfect fit is no rare event, so part of it counts as noise. Nor is a fit
    # that one cell decides, which shows as a larger variance when each is left out in turn.
    left_out = fit.residuals / (1 - fit.leverage).clip(min=0.01)
    jackknife = np.vecdot(np.vecdot(fit.weights, fit.weights), left_out**2)
    doubt = explained * rank / free.clip(min=1) + (jackknife - variance).clip(min=0)
    variance = variance + tie_chances(values) * doubt
    if design.kind == "common":
        t = np.sign(fit.effects[:, 0]) * np.sqrt(explained / variance)
        variance /= np.min([_unskewed(t, skew) for skew in skews], axis=0) ** 2
    enough = fit.estimable & (counts.min(axis=1) >= FEWEST) & (free > FEWEST - 0.5)
    pvalues = np.where(enough, fdtrc(rank, df, explained / variance), np.nan)
    margin = stdtrit(df, 0.975) * np.sqrt(variance) * fit.scale
    lengths = np.linalg.norm(fit.centred, axis=1)
    return Tests(fit.effects, margin, pvalues, unit_length(fit.centred).astype(np.float32), lengths)


def edge_tests(values: Floats, design: Design) -> Tests:
    """Test the design on values of shape (edges, cells), with NaN in their gaps."""
    edges, cells = values.shape
    units = np.ldexp(1.0, np.frexp(np.fmax.reduce(np.abs(values), axis=1))[1] - 1)
    values = values / units[:, None]  # so that no square overflows or vanishes; this is exact
    levels = _levels(least_squares(values[:: 1 + edges // _SAMPLE], design))
    parts = np.array_split(values, -(-values.size // max(_CHUNK, cells)))
    skews = np.zeros((2, edges))
    if design.kind == "common":
        # An edge whose t is large by chance hides its own skew, so that of all edges counts too.
        own, chance = (
            np.concatenate([_skews(least_squares(p, design)) for p in parts]),
            6 / cells**2,
        )
        skews[0] = beyond_chance(own, chance)
        skews[1] = beyond_chance(own.mean(keepdims=True), chance / edges)
    found = (
        _tests(part, design, levels, skew)
        for part, skew in zip(parts, np.array_split(skews, len(parts), axis=1), strict=True)
    )
    effects, margin, pvalues, loadings, lengths = map(np.concatenate, zip(*found, strict=True))
    return Tests(effects * units[:, None], margin * units, pvalues, loadings, lengths * units)
