"""What each column of a list of pairs is for: an end, a value, or an attribute.

Files and tables in memory both come here. A reading is chosen only when the names or the cells
rule out the others. Otherwise the user is asked, and told which option answers.
"""

import re
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from ..core.errors import option
from .columns import WIDEST, Columns
from .labels import are_labels, is_constant, is_regular, is_sorted, recodes
from .names import find_column, is_identifier, key, named_ends, twin_ends
from .words import CONTEXT, VALUES, means

type Column = str | int | None


def first_column(table: Columns) -> int:
    """Return 1 if a list starts with a stored index, else 0."""
    stored = (
        table.named
        and len(table.names) > 2
        and re.fullmatch("(edge)?id|index|unnamed0|", key(table.names[0]))
    )
    return int(table.indexed or bool(stored and (not table.names[0] or table.is_unique(0))))


def find_ends(
    table: Columns, source: Column = None, target: Column = None, bipartite: bool | None = None
) -> tuple[int, int]:
    """Return the two columns of a list that hold the nodes."""
    if len(table.names) < 2:
        raise table.question("The table has one column, but an edge needs two: source and target.")
    given = [
        None if wanted is None else find_column(wanted, table.names, name)
        for wanted, name in [(source, "source"), (target, "target")]
    ]
    if given[0] is not None and given[1] is not None:
        ends = given[0], given[1]
    elif (evident := _evident_ends(table, bool(bipartite))) is None:
        raise table.question(
            "It is unclear which two columns hold the nodes. Give their names, or their numbers "
            "from 1, with ",
            option("source"),
            " and ",
            option("target"),
            ".",
        )
    else:
        ends = evident[::-1] if given[0] == evident[1] or given[1] == evident[0] else evident
        ends = ends[0] if given[0] is None else given[0], ends[1] if given[1] is None else given[1]
    if ends[0] == ends[1]:
        raise table.question(
            "Both ends would come from one column. Name two with ",
            option("source"),
            " and ",
            option("target"),
            ".",
        )
    return ends


def _evident_ends(table: Columns, bipartite: bool) -> tuple[int, int] | None:
    """Return the columns that are named as ends, else share their values, else come first."""
    first = min(first_column(table), len(table.names) - 2)
    if (ends := named_ends(table.names)) and not table.is_time(ends[0]):
        return None if _is_period(table, ends) else ends
    if len(table.names) - first == 2 or not len(table):
        return first, first + 1
    if len(able := _could_be_nodes(table, first)) < 2:
        return None
    for pair in _likely_pairs(table, able, bipartite):
        if not _follow_richer(table, pair, able):
            return pair
    return None if _has_rival(table, able) else (able[0], able[1])


def _is_period(table: Columns, ends: tuple[int, int]) -> bool:
    """Whether from and to may be years: they are numbers that follow two columns of names."""
    after_names = [*map(table.kind, range(min(ends)))].count("text") > 1
    return after_names and key(table.names[ends[0]]) == "from" and table.kind(ends[0]) != "text"


def _could_be_nodes(table: Columns, first: int) -> list[int]:
    """Return the columns of names or whole numbers, but for values, times and context."""
    able = [
        k
        for k in range(first, min(len(table.names), WIDEST))
        if table.kind(k) == "text"
        or (table.kind(k) == "whole" and not means(table.names[k], VALUES))
    ]
    # A site or a day can be a node, so they give way only to two other columns of one kind.
    others = [k for k in able if not _is_context(table, k)]
    kinds = [table.kind(k) for k in others]
    if kinds.count("text") > 1 or kinds[:2] == ["whole", "whole"]:
        able = others
    texts = [k for k in able if table.kind(k) == "text"]
    # Numbers that follow two columns of names are measurements.
    return [k for k in able if k in texts or len(texts) < 2 or k < texts[1]]


def _is_context(table: Columns, k: int) -> bool:
    return table.is_time(k) or means(table.names[k], CONTEXT)


def _likely_pairs(table: Columns, able: list[int], bipartite: bool) -> list[tuple[int, int]]:
    """Return the twins and other pairs with the `same_nodes`, those least often equal first."""
    pairs = [pair for pair in twin_ends(table.names) if set(pair) <= set(able)]
    rest = [] if bipartite else [k for k in able if not any(k in pair for pair in pairs)]
    pairs += [pair for pair in combinations(rest, 2) if same_nodes(table, *pair)]
    return sorted(pairs, key=lambda pair: round(_ties(table, *pair), 2))


def _follow_richer(table: Columns, pair: tuple[int, int], able: list[int]) -> bool:
    """Whether two earlier columns have more values, so that a pair may hold their classes."""
    fewest = min(len(table.distinct(k)) for k in pair)
    return sum(k < min(pair) and len(table.distinct(k)) > fewest for k in able) > 1


def _has_rival(table: Columns, able: list[int]) -> bool:
    """Whether a later column with about as many values could be an end instead of the first.

    It could if it shares more values, or the first only numbers the rows. Text with no fewer
    values always could, unless it stands alone and the first two share values.
    """
    fewest = min(len(table.distinct(k)) for k in able[:2])
    later = [k for k in able[2:] if 2 * len(table.distinct(k)) > fewest]
    own = _shared(table, able[0], able[1])
    closer = any(_shared(table, *pair) > own for pair in combinations([able[1], *later], 2))
    texts = sum(table.kind(k) == "text" and len(table.distinct(k)) >= fewest for k in later)
    return closer or texts > bool(own) or bool(later and is_regular(table, able[0]))


def same_nodes(table: Columns, a: int, b: int) -> bool:
    """Whether two columns share names, or most of their ids, but seldom in the same row."""
    # Numbers are often equal by chance, so more is asked of them.
    least, ties = (0.04, 0.25) if table.kind(a) == "text" else (2 / 3, 0.02)
    mean = (len(table.distinct(a)) + len(table.distinct(b))) / 2
    return (
        table.kind(a) != "real"
        and _shared(table, a, b) >= least * mean
        and _ties(table, a, b) < ties
    )


def _shared(table: Columns, a: int, b: int) -> int:
    return int(pc.is_in(table.distinct(a), table.distinct(b)).true_count)


def _ties(table: Columns, a: int, b: int) -> float:
    """Return the share of rows in which two columns are equal."""
    return float(np.mean(pc.equal(table.sample(a), table.sample(b))))


def value_columns(table: Columns, ends: tuple[int, int], usual: tuple[str, ...]) -> list[int]:
    """Return the columns that could hold a number for each pair: those named `usual`, if any."""
    start = first_column(table) if table.named else max(ends)  # unnamed values follow their pair
    rest = [k for k in range(start, len(table.names)) if k not in ends]
    numeric = [k for k in rest if table.kind(k) in ("whole", "real")]
    for pattern in usual:
        if found := [k for k in numeric if means(table.names[k], pattern)]:
            return found
    numeric = [k for k in numeric if not (_is_context(table, k) or _is_code(table, k, ends))]
    return [k for k in numeric if not are_labels(table, k)] or numeric


def _is_code(table: Columns, k: int, ends: tuple[int, int]) -> bool:
    """Whether a column is named as ids, leads as a constant or row number, or recodes an end."""
    counts = is_sorted(table, k) and table.is_unique(k)
    leads = k < min(ends) and (counts or is_constant(table, k))
    if leads or (table.names[k] and is_identifier(table.names[k])):
        return True
    return table.kind(k) == "whole" and any(recodes(table, k, end) for end in ends)


def other_columns(table: Columns, used: list[int]) -> list[int]:
    """Return the columns of a list that are neither `used` nor an unnamed stored index."""
    return [k for k, name in enumerate(table.names) if k not in used and name]
