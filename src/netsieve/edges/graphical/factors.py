"""Common factors: hidden causes that act on many variables.

A factor that acts on m variables gives each two of them a partial correlation of about 1 / m,
which is as good as none. But a sparse graph can imitate it only with many strong edges, placed by
chance. So a leading principal component of the correlations is shrunk to the level of the rest if

1. its variance stands out from that of the smaller components,
2. it is too wide for its partial correlations to be found one by one, and
3. it is not simply a hub with its neighbours.

Each condition holds by degrees, so that a small change in the table makes a small change in the
graph. Their product is the share of the component that is held fixed.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
lazy from scipy.sparse.linalg import eigsh

from ...core.errors import InputError, option
from ...core.pieces import chunks
from ...core.types import Floats, Mask, Singles
from ...tables.observations.samples import Samples

_MOST = 20  # factors that are learnt
_DENSE = 500  # variables, up to which a dense solver is faster
# Each condition starts to hold at the first value, and holds fully at the second.
_STANDS_OUT = 1.25, 2.1  # the variance, over the largest that the smaller components lead to expect
_TOO_WIDE = 3.0, 1.5  # the z-score of a partial correlation of 1 / m
_NO_HUB = 1.1, 1.6  # the variance, over what the hubs explain
_HUBS = 200  # the variables with the largest loadings are tried as hubs
_FILLS = 10  # rounds in which the gaps take the factors' values


class Factors(NamedTuple):
    """Leading principal components.

    Attributes
    ----------
    loadings : ndarray of shape (p, k)
        Each variable's correlation with each component.
    shares : ndarray of shape (k,)
        How far each is held fixed, from 0 to 1.
    """

    loadings: Floats
    shares: Floats


def _degree(values: Floats, start: float, full: float) -> Floats:
    """Return how far the values have come from `start` to `full` in logarithms, from 0 to 1."""
    return (np.log(values.clip(min=1e-9) / start) / np.log(full / start)).clip(0, 1)


def _components(correlation: Singles, count: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues and their eigenvectors."""
    if (p := len(correlation)) < _DENSE:
        values, vectors = linalg.eigh(correlation, subset_by_index=[p - count, p - 1])
    else:
        values, vectors = eigsh(correlation, count, which="LA", tol=1e-3, rng=0)
    return values[::-1].astype(np.float64), vectors[:, ::-1].astype(np.float64)


def _stands_out(values: Floats, correlation: Singles) -> Floats:
    """Return each eigenvalue over the upper edge of the smaller ones.

    That is the edge of Marchenko and Pastur's law with their mean and spread, so it allows for
    the noise of few or related rows, and for the correlations that a graph brings.
    """
    p, squares = len(correlation), np.vecdot(correlation, correlation).sum(dtype=np.float64)
    rest = p - np.arange(1, values.size + 1)
    means = ((p - values.cumsum()) / rest).clip(min=1e-6)
    spreads = np.sqrt(((squares - np.cumsum(values**2)) / rest / means**2 - 1).clip(min=0))
    ratios = values / (means * (1 + spreads) ** 2)
    return np.maximum.accumulate(ratios[::-1])[::-1]  # larger factors must not hide each other


def _beyond_hubs(loadings: Floats, held: Floats, correlation: Singles, n: int) -> Floats:
    """Return a component's variance over what is expected if each variable follows one other.

    That other is the partner that best carries the component's correlations, once the factors with
    the loadings `held` are taken out. In a star it is the hub, and the result is near 1.
    """
    nodes, spreads = np.arange(loadings.size), np.sqrt((1 - np.vecdot(held, held)).clip(min=1e-4))
    loadings = (loadings / spreads).clip(-1, 1)
    hubs = np.argsort(-np.abs(loadings))[:_HUBS]
    left = (correlation[hubs] - held[hubs] @ held.T) / np.outer(spreads[hubs], spreads)
    left = left.clip(-0.9999, 0.9999)
    carried = left / (1 - left**2) * np.outer(loadings[hubs], loadings)
    partners = hubs[best := np.where(hubs[:, None] == nodes, -np.inf, carried).argmax(axis=0)]
    r, theirs = left[best, nodes], loadings[partners]
    terms = (loadings - r * theirs) ** 2 / (1 - r * r) - (1 - theirs**2) / n  # less chance's part
    roots = (partners[partners] == nodes) & (loadings**2 >= theirs**2)  # of two mutual partners
    chance = (1 + np.sqrt(max(roots.sum() - 1, 0) / n)) ** 2  # of separate stars to move together
    return np.where(roots, loadings**2 / chance, terms).sum(keepdims=True)


def find_factors(correlation: Singles, n: int, count: int | None) -> Factors:
    """Return the `count` largest components of n rows, or those that the three conditions allow."""
    p = len(correlation)
    most = min(p, n) // 3  # beyond that, too little is left to judge by
    if count is not None and count > max(most, 1):
        raise InputError(
            option("factors"),
            f" is {count}, but {p:,} variables in {n:,} independent rows allow {max(most, 1):,} at "
            "the most. Ask for fewer, or leave it out.",
        )
    if not (wanted := min(most, _MOST) if count is None else count):
        return Factors(np.zeros((p, 0)), np.zeros(0))
    values, vectors = _components(correlation, wanted)
    loadings = vectors * np.sqrt(values.clip(min=1e-9))
    if count is not None:
        return Factors(loadings, np.ones(count))
    shares = _degree(_stands_out(values, correlation), *_STANDS_OUT)
    # k components that each spread over all p variables act like groups of p / k.
    shares *= _degree(np.sqrt(n) * (vectors.T**2 @ (vectors**2 @ shares)), *_TOO_WIDE)
    for k in np.flatnonzero(shares):
        held = loadings[:, :k] * np.sqrt(shares[:k])
        shares[k : k + 1] *= _degree(_beyond_hubs(loadings[:, k], held, correlation, n), *_NO_HUB)
    return Factors(loadings[:, shares > 0], shares[shares > 0])


def _shrunk(correlation: Singles, loadings: Floats, kept: Floats) -> tuple[Singles, Floats]:
    """Return the correlations with the factors' scores times `kept`, and the sds that are left."""
    part = (loadings * np.sqrt(1 - kept**2)).astype(np.float32)
    spreads, left = np.sqrt((1 - np.vecdot(part, part)).clip(min=1e-4)), correlation.copy()
    for rows, own, spread in chunks(left, part, spreads):
        rows -= own @ part.T
        rows /= np.outer(spread, spreads)
    np.fill_diagonal(left, 1)
    return left, spreads.astype(np.float64)


def _whitening(left: Singles, spreads: Floats, n: int) -> sparse.csr_array:
    """Return the map from variables to their standardised residuals on their closest partners."""
    nodes = np.arange(len(left))
    np.fill_diagonal(left, 0)
    partners = np.concatenate([np.abs(rows).argmax(axis=1) for [rows] in chunks(left)])
    r = left[nodes, partners].astype(np.float64).clip(-0.99, 0.99)
    r *= (1 - 2 * np.log(nodes.size) / (n * r * r + 1e-9)).clip(min=0) ** 0.5  # less chance's part
    r[(partners[partners] == nodes) & (nodes > partners)] = 0
    residuals = sparse.eye_array(nodes.size) - sparse.csr_array((r, (nodes, partners)), left.shape)
    return sparse.csr_array(residuals / np.sqrt(1 - r * r)[:, None] / spreads)


def _scores(correlation: Singles, factors: Factors, n: int) -> tuple[Floats, Floats, Floats]:
    """Return the weights and loadings of the factors' scores, and the part of each that is kept.

    A principal component also picks up the graph's own correlations. Generalised least squares, as
    if each variable followed its closest partner, leaves most of them out. What it keeps of a
    score is the noise of that estimate.
    """
    loadings, shares = factors
    variances = np.sum(loadings**2, axis=0)
    level = max(len(loadings) - float(shares @ variances), 1e-6) / (len(loadings) - shares.sum())
    kept = 1 - shares * (1 - np.sqrt(level / variances).clip(max=1))
    whitening = _whitening(*_shrunk(correlation, loadings, kept), n)
    weights = whitening.T @ (white := whitening @ loadings) @ np.linalg.pinv(white.T @ white)
    loadings = correlation @ weights.astype(np.float32)
    values, axes = np.linalg.eigh(weights.T @ loadings)
    turn = axes / np.sqrt(values.clip(min=1e-6)) @ axes.T  # the least that makes them orthonormal
    noise = 1 / np.linalg.norm(whitening @ loadings @ turn, axis=0).clip(min=1)
    return weights @ turn, loadings @ turn, 1 - shares * (1 - noise)


def _from_columns(
    columns: Floats, seen: Mask, weights: Floats, loadings: Floats, kept: Floats
) -> Floats:
    """Return variables with gaps, one per row, with the factors' scores multiplied by `kept`."""
    for _ in range(_FILLS):
        scores = weights.T @ columns
        columns = np.where(seen, columns, loadings @ scores)
    return (columns - (loadings * (1 - kept)) @ scores) * seen


def without_factors(samples: Samples, count: int | None) -> tuple[Samples, Factors]:
    """Return the samples with their common factors held fixed, in single precision, and those."""
    correlation: Any = samples.correlation.astype(np.float32)
    factors = find_factors(correlation, samples.n, count)
    if factors.shares.size:
        weights, loadings, kept = _scores(correlation, factors, samples.n)
        correlation = _shrunk(correlation, loadings, kept)[0]
        values = _from_columns(*samples.gaps, weights, loadings, kept) if samples.gaps else None
        noise = samples.noise.holding(float(factors.shares.sum()))
        samples = replace(samples, values=values, noise=noise)
    return replace(samples, correlation=correlation), factors
