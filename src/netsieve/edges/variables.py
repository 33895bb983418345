"""From the tested variables of a table to a fit over all of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from ..core.errors import InputError
from ..core.jit import lean
from ..core.pieces import chunks, fill_tiles
from ..core.types import Floats, Index
from ..tables.observations.noise import PairNoise, z_score
from ..tables.observations.samples import Samples
from .layout import Layout
from .weighted.echo import TableEcho


def rank_option(rank_transform: bool | None) -> str | None:
    """Return `Options.ranks` for the argument `rank_transform`."""
    return "auto" if rank_transform is None else "normal" if rank_transform else None


def tested_places(samples: Samples) -> Index | slice:
    """Return where the pairs of the tested variables stand among all pairs."""
    p = len(samples.all_names)
    if samples.tested.size == p:
        return slice(None)
    tested = np.isin(np.arange(p), samples.tested)
    return np.flatnonzero(Layout(p, p).to_pairs(np.outer(tested, tested)))


def matrix_among_all(samples: Samples, matrix: NDArray[Any]) -> NDArray[Any]:
    """Return a matrix of the tested variables as one of all, with NaN where untested."""
    p = len(samples.all_names)
    if samples.tested.size < p:
        matrix, own = np.full((p, p), np.nan, matrix.dtype), matrix
        matrix[np.ix_(samples.tested, samples.tested)] = own
    return matrix


@lean
def _fill_scores(
    noise: PairNoise, rows: Index, columns: Index, r: Floats, held: float, out: Floats
) -> None:
    for a, i in enumerate(rows):
        worth = noise.rows[min(max(i, 0), len(noise.rows) - 1)]
        for b, j in enumerate(columns):
            tested = i != j and min(i, j) >= 0 and worth[j] > 0
            out[a, b] = z_score(noise, i, j, r[a, b], held) if tested else np.nan


def score_matrix(
    samples: Samples, r: NDArray[Any], held: float, n_jobs: int | None
) -> NDArray[Any]:
    """Return the z-scores of a matrix of correlations among all variables, NaN where untested."""
    places, z = np.full(len(r), -1), np.empty(r.shape, r.dtype)
    places[samples.tested] = np.arange(samples.tested.size)

    def compute(rows: slice, columns: slice) -> list[Floats]:
        part = r[rows, columns].astype(np.float64, order="C")
        _fill_scores(samples.noise, places[rows], places[columns], part, float(held), part)
        return [part]

    fill_tiles([z], compute, True, n_jobs)
    if all(np.isnan(part).all() for [part] in chunks(z)):
        raise InputError(
            "No two variables have values in enough of the same rows to be tested. Check that the "
            "columns' rows are matched, or add rows."
        )
    return z


def table_echo(samples: Samples, residuals: Any = None) -> TableEcho:
    """Return the echo of the variables' correlations, or of those of their `residuals`."""
    values = samples.values
    if values is None or values.shape[1] > len(values):  # any with the same correlations will do
        factor, order, rank, _ = lapack.dpstrf(samples.correlation, lower=True)
        values = np.tril(factor)[np.argsort(order), :rank]
    spread = np.zeros((len(samples.all_names), values.shape[1]), np.float32)
    spread[samples.tested] = values if residuals is None else residuals @ values
    return TableEcho(spread, residuals is not None)
