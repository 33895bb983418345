"""Whether whole numbers label, as ids and years do, or measure, as counts do."""

from collections.abc import Sequence

import numpy as np

from ..core.types import Floats
from .columns import Columns

_FEWEST = 6  # rows; fewer show no pattern


def are_labels(table: Columns, k: int) -> bool | None:
    """Whether a column's values are labels. Two signs say so, and one leaves it open: None."""
    if is_regular(table, k):
        return True
    signs = is_sorted(table, k) + _in_band(table, k) + _in_band(table, k, 1.2)
    return None if signs == 1 else bool(signs)


def is_regular(table: Columns, k: int) -> bool:
    """Whether whole numbers go up one by one, or go through the same cycle again and again."""
    values = _start(table, k)
    if (period := len(np.unique(values))) < 3:
        return False
    cycles = 3 * period <= len(values) and (values[period:] == values[:-period]).all()
    return bool(cycles or (np.diff(values) == 1).all())


def is_sorted(table: Columns, k: int) -> bool:
    """Whether whole numbers never go down."""
    values = _start(table, k)
    return (
        len(values) > 9 and len(np.unique(values)) >= _FEWEST and bool((np.diff(values) >= 0).all())
    )


def is_constant(table: Columns, k: int) -> bool:
    """Whether all rows have the same number, such as a year or a setting, and it is not 0."""
    one = len(table) >= _FEWEST and len(table.distinct(k)) == 1
    return one and bool(table.lenient(table.distinct(k))[0])


def recodes(table: Columns, k: int, other: int) -> bool:
    """Whether a column has one value of its own for each name in another, whose names repeat."""
    codes, names = table.sample(k).to_pylist(), table.sample(other).to_pylist()
    count = len(set(zip(codes, names, strict=True)))
    return _FEWEST <= count == len(set(codes)) == len(set(names)) <= len(names) - _FEWEST


def _in_band(table: Columns, k: int, factor: float = 4) -> bool:
    """Whether most values are over 1,000 and within a `factor`, unlike those beside them."""
    if table.kind(k) != "whole" or len(table) < _FEWEST:
        return False
    values = table.lenient(table.distinct(k))
    low, high = np.quantile(np.nan_to_num(values, posinf=0), [0.1, 0.9])
    beside = [j for j in (k - 1, k + 1) if 0 <= j < len(table.names)]
    return 1000 < low >= high / factor and not any(are_alike(table, [k, j]) for j in beside)


def are_alike(table: Columns, ks: Sequence[int]) -> bool:
    """Whether columns hold numbers of one kind, with means within a factor of four."""
    if {table.kind(k) for k in ks} not in ({"whole"}, {"real"}):
        return False
    cells = [np.nan_to_num(table.lenient(table.sample(k)), posinf=0, neginf=0) for k in ks]
    means = [(abs(values) / len(values)).sum() for values in cells]
    return bool(max(means) / 4 <= min(means))


def _start(table: Columns, k: int) -> Floats:
    """Return the first of a column's whole numbers; none if it has others, or too few."""
    enough = table.kind(k) == "whole" and len(table) >= _FEWEST
    return table.lenient(table.text(k, slice(2000 * enough))).clip(-1e300, 1e300)
