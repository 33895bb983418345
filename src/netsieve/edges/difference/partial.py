"""Partial correlations, as the correlations of what other variables leave of each pair."""

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.notes import quoted
from ...core.types import Floats, Index
from .evidence import unit_length


def ridge_partials(correlation: Floats, ridge: float) -> Floats:
    """Return the partial correlations of a correlation matrix whose diagonal is raised."""
    inverse = np.linalg.inv(correlation + (ridge + 1e-9) * np.eye(len(correlation)))
    return -inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))


def given_all(values: Floats, names: pd.Index, compositional: bool) -> Floats:
    """Return what all other variables leave of each. These correlate against the partial ones."""
    sizes, vectors = np.linalg.eigh(values @ values.T)
    kept = sizes > 1e-8 * sizes.mean()
    if not (kept.all() or compositional):  # log-ratios have a sum of 0
        tied = names[np.abs(vectors[:, 0]) > 1e-3].tolist()
        raise InputError(
            f"The columns {quoted(tied)} determine each other, so they have no partial "
            "correlations. Leave one out."
        )
    return (vectors[:, kept] / sizes[kept]) @ vectors[:, kept].T @ values


def neighbours(groups: list[Floats], most: int, i: Index, j: Index) -> Index:
    """Return the variables to hold fixed for each pair, padded with the number of variables.

    They are the `most` that stand out as related to either end, in any group, and still do so
    without the other end. A variable that was chosen with its help would add to the pair's noise.
    """
    none, ends, others = len(groups[0]), np.append(i, j)[:, None], np.append(j, i)[:, None]
    partials = [ridge_partials(x @ x.T, none / x.shape[1]) for x in map(unit_length, groups)]
    for matrix in partials:
        np.fill_diagonal(matrix, 0)
    usual = [np.median(np.abs(matrix)) / 0.6745 + 1e-300 for matrix in partials]
    scores = np.max([np.abs(r) / size for r, size in zip(partials, usual, strict=True)], axis=0)
    best = np.argsort(-scores, axis=1)[ends[:, 0], :most]
    alone = np.zeros(best.shape)
    for r, size in zip(partials, usual, strict=True):
        own, theirs = r[ends, others], r[others, best]
        without = (r[ends, best] + own * theirs) / np.sqrt((1 - own**2) * (1 - theirs**2))
        alone = np.maximum(alone, np.abs(without) / size)
    best[alone < np.sqrt(1.5 * np.log(none))] = none
    given = np.sort(np.hstack(np.split(best, 2)), axis=1)
    given[(given == i[:, None]) | (given == j[:, None]) | (np.diff(given, prepend=-1) == 0)] = none
    given.sort(axis=1)
    return given[:, : (given < none).sum(axis=1).max()]


def given_some(values: Floats, given: Index, i: Index, j: Index) -> tuple[Floats, Floats]:
    """Return what each pair's `given` variables leave of its two."""
    values = np.pad(unit_length(values), [(0, 1), (0, 0)])
    held, ends = values[given], values[np.column_stack([i, j])]
    grams = held @ held.mT + 1e-8 * np.eye(given.shape[1])
    left = ends - np.linalg.solve(grams, held @ ends.mT).mT @ held
    return left[:, 0], left[:, 1]
