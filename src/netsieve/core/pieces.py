"""Work on large matrices in pieces, so that temporary arrays stay small."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from numpy.typing import NDArray

from .blas import one_blas_thread
from .parallel import run_tasks

TILE = 128  # nodes; the tables of this many stay in the processor's cache
_CHUNK = 2**16  # entries
_THREADED = 8  # fewer pieces are done before threads would have started


def chunks(*arrays: NDArray[Any]) -> list[list[NDArray[Any]]]:
    """Return views of the same few rows of each array, for all rows."""
    rows = len(arrays[0])
    step = max(_CHUNK * rows // max(array.size for array in arrays), 1)
    return [[array[start : start + step] for array in arrays] for start in range(0, rows, step)]


def tiles(count: int) -> list[slice]:
    """Return slices that cover `count` nodes."""
    return [slice(start, min(start + TILE, count)) for start in range(0, count, TILE)]


def in_threads[Piece, Result](
    function: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    n_jobs: int | None,
    label: str | None = None,
) -> Iterator[Result]:
    """Yield the result for each piece. The function may write into arrays that it shares."""
    n_jobs = 1 if len(pieces) < _THREADED else n_jobs
    with one_blas_thread(n_jobs != 1):
        yield from run_tasks(function, pieces, n_jobs, label, local=True)


def fill_tiles(
    matrices: Sequence[NDArray[Any]],
    compute: Callable[[slice, slice], Sequence[NDArray[Any]] | NDArray[Any]],
    symmetric: bool,
    n_jobs: int | None,
    label: str | None = None,
) -> None:
    """Fill the matrices with ``compute(rows, columns)``; if symmetric, from the upper triangle."""

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        for matrix, part in zip(matrices, compute(rows, columns), strict=True):
            if symmetric:
                part = (part + part.T) / 2 if rows == columns else part
                matrix[columns, rows] = part.T
            matrix[tile] = part

    height, width = matrices[0].shape
    every = product(tiles(height), tiles(width))
    wanted = [tile for tile in every if tile[0].start <= tile[1].start or not symmetric]
    list(in_threads(fill, wanted, n_jobs, label))
