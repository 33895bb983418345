"""The law of a block pair's scores, blended from tabulated distributions.

A block pair has ten parameters. Those of the effect and the null are fractional positions in a
grid of tabulated laws, so that one set of kernels serves every family.
"""

from typing import NamedTuple

from ....core.jit import lean
from ....core.types import Floats
from ....core.vector import fast_log

W = 0  # probability of an edge
LOCATION, SPREAD = 1, 2  # position in the effect grid
POSITIVE = 3  # share of the effects that come from the upper grid, not from its mirror image
WIDE = 4  # share of the effects that are outliers of any size
RECIPROCITY = 5  # from -1 (as few mutual pairs as w allows) over 0 (independent) to 1
# The last four are 0, except in draws that were saved in formats 1 and 2.
SHIFT, SHIFT_POSITIVE = 6, 7  # the null moves this far, up with this probability, else down
NULL_MEAN, NULL_SD = 8, 9  # position in the null grid
N_PARAMETERS = 10


class Table(NamedTuple):
    """Distributions tabulated on bins or at knots, one per row.

    The rows are the upper effect grid, the lower one, the law of outliers and the null grid.
    """

    rows: Floats
    locations: int
    spreads: int
    means: int
    sds: int


@lean
def _add_row(rows: Floats, row: int, weight: float, out: Floats) -> None:
    if weight > 0:
        source = rows[row]
        for b in range(out.size):
            out[b] += weight * source[b]


@lean
def _add_blend(
    rows: Floats, first: int, width: int, x: float, y: float, weight: float, out: Floats
) -> None:
    """Add the law at position (x, y) of the grid that starts at row `first`."""
    if weight > 0:
        i, j = int(x), int(y)
        row, x, y = first + i * width + j, x - i, y - j
        _add_row(rows, row, weight * (1 - x) * (1 - y), out)
        _add_row(rows, row + 1, weight * (1 - x) * y, out)
        _add_row(rows, row + width, weight * x * (1 - y), out)
        _add_row(rows, row + width + 1, weight * x * y, out)


@lean
def blend(table: Table, theta: Floats, null: Floats, effect: Floats) -> None:
    """Tabulate the null and the effect of a block pair with parameters `theta`."""
    rows, size = table.rows, table.locations * table.spreads
    wide, share = rows[2 * size], theta[WIDE]
    for b in range(null.size):
        null[b] = 0.0
        effect[b] = share * wide[b]
    x, y, up = theta[LOCATION], theta[SPREAD], theta[POSITIVE]
    _add_blend(rows, 0, table.spreads, x, y, (1 - share) * up, effect)
    _add_blend(rows, size, table.spreads, x, y, (1 - share) * (1 - up), effect)
    x, y, shift = theta[NULL_MEAN], theta[NULL_SD], theta[SHIFT]
    up = theta[SHIFT_POSITIVE] if shift > 0 else 1.0
    _add_blend(rows, 2 * size + 1, table.sds, min(x + shift, table.means - 1.0), y, up, null)
    _add_blend(rows, 2 * size + 1, table.sds, max(x - shift, 0.0), y, 1 - up, null)


@lean
def state_probabilities(
    forward: float, backward: float, reciprocity: float
) -> tuple[float, float, float, float]:
    """Return the probabilities that a pair is absent, forward only, backward only or mutual."""
    both = forward * backward
    bound = min(forward, backward) if reciprocity > 0 else max(forward + backward - 1, 0.0)
    both += abs(reciprocity) * (bound - both)
    neither = max(1 - forward - backward + both, 0.0)
    return neither, max(forward - both, 0.0), max(backward - both, 0.0), both


@lean
def cell_logs(table: Table, forward: Floats, backward: Floats, work: Floats, out: Floats) -> None:
    """Set `out` to the log probability of each code, with the edges summed out.

    A code is a bin, or for a directed pair ``forward bin + bins * backward bin``.
    """
    bins = table.rows.shape[1]
    directions = 1 + (out.size > bins)
    blend(table, forward, work[0], work[1])
    if directions == 2:
        blend(table, backward, work[2], work[3])
    null, effect = work[0], work[1]
    if directions == 1:
        w = forward[W]
        for b in range(bins):
            out[b] = (1 - w) * null[b] + w * effect[b]
    else:
        neither, ahead, back, both = state_probabilities(
            forward[W], backward[W], forward[RECIPROCITY]
        )
        for r in range(bins):
            absent = neither * work[2, r] + back * work[3, r]
            present = ahead * work[2, r] + both * work[3, r]
            part = out[r * bins : (r + 1) * bins]
            for b in range(bins):
                part[b] = absent * null[b] + present * effect[b]
    for c in range(out.size):
        out[c] = fast_log(out[c])
