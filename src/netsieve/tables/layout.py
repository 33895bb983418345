"""Whether a table is a list of pairs or a matrix. Files and tables in memory both come here."""

from itertools import pairwise

import numpy as np

from ..core.checks import check_choice
from ..core.errors import InputError, option
from .columns import WIDEST, Columns
from .labels import are_alike, are_labels
from .names import is_identifier, is_series, named_ends, same_names, twin_ends
from .numbers import is_word
from .roles import first_column, same_nodes
from .words import VALUES, means


def is_matrix(table: Columns, layout: str | None = None, chosen: bool = False) -> bool:
    """Whether a table is a matrix. `chosen` says that the user has named columns of a list."""
    if layout is not None:
        return check_choice(layout, "layout", ("edges", "matrix")) == "matrix"
    if len(table.names) < 2:
        raise table.question(
            "The table has one column, but at least two are needed. If the cells have an unusual "
            "separator, name it with ",
            option("separator"),
            ".",
        )
    if _header_repeats(table, 0):
        return True
    if _header_repeats(table, len(table.names) - 1):
        raise table.question("The names of the matrix's rows are in its last column. Put it first.")
    if chosen or named_ends(table.names) or not len(table):
        return False
    if _lists_neighbours(table):
        raise table.question(
            "Each row seems to list the neighbours of a node, which netsieve does not read. Give "
            "one edge per row. If the table is a matrix, pass ",
            option("layout", "matrix"),
            ".",
        )
    table = table.without_empty()
    if _has_later_names(table):
        return False
    if _lacks_ends(table):
        return True
    ks = range(first_column(table), len(table.names))
    matrix = _has_cells(table, ks[1:] if table.kind(ks[0]) == "text" else ks)
    listed = _is_narrow(table, ks) or _has_ends(table, ks)
    if matrix == listed or (matrix and _may_hide_ends(table, ks)):
        raise either_layout(table)
    return matrix


def either_layout(table: Columns) -> InputError:
    """Return the question about a table with two readings."""
    either = option("layout", "edges"), " or ", option("layout", "matrix"), "."
    return table.question("The table could be a list of edges or a matrix. Pass ", *either)


def names_rows(table: Columns) -> bool:
    """Whether the first column holds the names of the rows: text, or ids that are all different."""
    corner, *others = table.names
    if table.indexed or table.kind(0) == "text" or (table.named and not corner):
        return True
    if table.kind(0) != "whole" or not table.is_unique(0):
        return False
    headed = is_identifier(corner) or (is_series(others) and not is_series(table.names))
    square = len(others) == len(table) > (1 if table.named else 9)
    unlike = len(table) > 4 and all(
        table.kind(k) == "real" or table.is_binary(k) for k in range(1, len(table.names))[:3]
    )
    return (table.named and headed) or square or unlike or bool(are_labels(table, 0))


def _header_repeats(table: Columns, k: int) -> bool:
    """Whether the rest of the header has the names in a column or, if it is long, most of them."""
    heads = table.names[:k] + table.names[k + 1 :]
    if not table.named or not 1 < len(table) <= len(heads) + 6:
        return False
    side = table.text(k).to_pylist()
    most = len(heads) > 4 and 2 * len(set(heads) & set(side)) > len(side)
    return most or same_names(heads, side) is not None


def _lists_neighbours(table: Columns) -> bool:
    """Whether columns such as friend1, friend2 and friend3 hold most of the rows' own names."""
    others = table.names[1:]
    if not (table.named and len(others) < WIDEST and is_series(others) and table.is_unique(0)):
        return False
    own, *lists = (set(table.distinct(k).to_pylist()) for k in range(len(table.names)))
    listed = set().union(*lists)
    return listed <= own and 2 * len(listed) > len(own) > 9


def _has_later_names(table: Columns) -> bool:
    """Whether a column other than the first holds names, which a matrix has no place for."""
    mixed = len(table.names) < 4 and table.kind(0) != "text" and is_word(table.sample(1)).any()
    return bool(mixed) or "text" in map(table.kind, range(1, len(table.names))[:WIDEST])


def _lacks_ends(table: Columns) -> bool:
    """Whether no two neighbours among the first columns hold names or whole numbers."""
    first = range(first_column(table), len(table.names))[:4]
    able = [table.kind(k) in ("text", "whole") for k in first]
    return (True, True) not in pairwise(able) or (table.crossed and table.indexed)


def _share_of_zeros(table: Columns, k: int) -> float:
    return float(np.mean(table.lenient(table.sample(k)) == 0))


def _has_cells(table: Columns, ks: range) -> bool:
    """Whether columns of numbers have named rows, are a square, have many zeros, or are alike."""
    if table.kind(0) == "text":  # sources repeat, and a list may start with its ids or dates
        listed = table.is_time(0) or (table.names[0] and is_identifier(table.names[0]))
        if len(ks) < 2 or not (listed and table.is_unique(0)):
            return len(ks) > 1 and table.is_unique(0)
    zeros = all(_share_of_zeros(table, k) > 0.2 for k in ks[:3][-2:])
    alike = len(table.names) > 5 and (
        len(ks) > WIDEST or names_rows(table) or are_alike(table, ks[:6])
    )
    return len(ks) == len(table) > 1 or (zeros and len(ks) * len(table) > 9) or alike


def _is_narrow(table: Columns, ks: range) -> bool:
    """Whether there are at most three columns, or four of which the first repeats its names."""
    if table.kind(0) == "text":
        return not ks[0] and len(ks) <= (3 if table.is_unique(0) else 4)
    return len(ks) <= 3


def _has_ends(table: Columns, ks: range) -> bool:
    """Whether two early columns have the same nodes, or are ids beside another kind of column."""
    if len(ks) > WIDEST or len(ks) == len(table):
        return False
    ends = [a for a, b in pairwise(ks) if same_nodes(table, a, b) and not table.is_binary(a)]
    if len(table) > max(5, len(ks)) and len(ends) == 1 and ends[0] <= ks[1]:
        return True
    names = table.names
    lettered = "abcdefghij" in "".join(names).lower()  # then i, j and p are only letters
    headed = table.named and not lettered and (twin_ends(names) or is_identifier(names[ks[1]]))
    valued = any(
        table.kind(k) == "real" or (not lettered and means(names[k], VALUES)) for k in ks[2:]
    )
    may_name_rows = ks[0] == 0 and table.is_unique(0)  # as years do in a matrix
    timed = any(map(table.is_time, ks[1:] if may_name_rows else ks))
    return table.kind(0) != "text" and bool(headed or valued or timed)


def _may_hide_ends(table: Columns, ks: range) -> bool:
    """Whether a long table without row names has two columns of ids among others full of zeros."""
    if not len(ks) < min(WIDEST, len(table) / 2) or names_rows(table):
        return False
    zeros = np.array([_share_of_zeros(table, k) for k in ks])
    varied = np.array([len(table.distinct(k)) > 9 for k in ks])
    return bool(np.sum(varied & (zeros < 0.1)) > 1 and zeros.max() > 0.2)
