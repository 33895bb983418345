"""Whether the first row of a file names its columns: it does if it is unlike the rows below."""

import csv
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ..core.errors import option
from ..core.notes import note
from ..core.types import Mask
from ..tables.names import (
    as_labels,
    is_count,
    is_identifier,
    key,
    named_ends,
    same_names,
    shape_of,
    twin_ends,
)
from ..tables.numbers import is_missing
from ..tables.words import FEATURES, OBSERVATIONS, TIMES, means
from .grid import PEEK, Grid
from .text import KONECT


def with_header(grid: Grid, separator: str, comments: bool | None, named: list[object]) -> Grid:
    """Return the grid with `header` settled. `named` are the columns that the user asked for."""
    if grid.comments and KONECT.match(grid.comments[0]):
        return replace(grid, header=bool(grid.header))
    if grid.header is not False:
        grid = _with_corner(_from_comment(grid, separator, comments))
    if grid.header is not None:
        return grid
    top = {key(name) for name in grid.row(0)}
    asked = any(isinstance(n, str) and not n.strip().isdecimal() and key(n) in top for n in named)
    if (header := asked or has_header(grid)) is None:
        raise grid.columns().question(
            f"Line {grid.lines[0]} could be a header or data. Pass ",
            option("header", True),
            " or ",
            option("header", False),
            ".",
        )
    return replace(grid, header=header)


def has_header(grid: Grid) -> bool | None:
    """Whether the first row holds names; None if it could be either."""
    top, width = grid.row(0), grid.shape[1]
    below = grid[1 : 1 + max(min(PEEK, 20_000 // width), 5), :]
    words = grid[0, :].words()[0]
    if named_ends(top) or _heads_matrix(grid):
        return True
    if not len(below):
        return bool(words.all() and (width > 3 or twin_ends(top)))
    wordy = below.word_columns()
    over = words & ~wordy & below.filled.any(axis=0)  # words above numbers
    numbers = ~words & ~is_missing(grid[0, :].strings())
    if over[2:].any() and over.sum() >= numbers.sum():  # unless an edge has a slip in its weight
        return None if width <= 4 and wordy[:2].all() and _recurs(grid[:10_000, :]) else True
    if words[:2].any() and _recurs(grid[:, np.flatnonzero(words[:2])[0] :]):
        return False
    if not numbers.any():
        return bool(over.any()) or (bool(words.any()) and _words_as_names(grid, below))
    if _is_heading(top[0]) and not wordy[:2].all():
        return True
    if top in (["0", "1"], ["0", "1", "2"]):
        return _pandas_names(grid, wordy)
    if wordy[0] and _numbered_like_below(grid, below, 1):
        return False
    # An empty corner says nothing where the whole diagonal is empty.
    corner = _stands_out(grid[:, 0]) and wordy[0] if top[0] else grid[:4, :4].filled.trace() > 0
    signs = int(over.sum() + corner) + _unlike_numbers(grid[0, numbers], below[:, numbers])
    return None if signs == 1 else bool(signs)


def _heads_matrix(grid: Grid) -> bool:
    """Whether the first row repeats the first column, or has names beside an empty corner."""
    corner, *top = grid.row(0)
    square = len(top) + 1 == len(grid) > 2 and same_names(top, grid.column(0)[1:]) is not None
    worded = bool(grid[0, :].words().any())
    return (square and worded) if corner else (square or worded or is_count(as_labels(top)))


def _recurs(grid: Grid) -> bool:
    """Whether one of the first two cells occurs again, as the name of a node does."""
    first = grid[0, :2].strings()
    parts = grid[1:PEEK, :2], grid[PEEK:, :2]  # the first as a rule spares the search of the second
    return any(
        pc.is_in(part.strings(), first.filter(~is_missing(first))).true_count for part in parts
    )


def _is_heading(name: str) -> bool:
    known = is_identifier(name) or means(name, FEATURES, OBSERVATIONS, TIMES)
    return bool(name) and known and not re.search(r"\d", name)


def _stands_out(column: Grid) -> bool:
    """Whether the first cell, and no other, has its own pattern of capitals and digits."""
    styles = [
        re.sub(r"(.)\1+", r"\1", "".join(map(_style, name))) for name in column[:PEEK, :].column(0)
    ]
    return len(styles) > 5 and [s for s, n in Counter(styles).items() if n == 1] == styles[:1]


def _style(sign: str) -> str:
    return "0" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.isalpha() else sign


def _numbered_like_below(grid: Grid, below: Grid, width: int) -> bool:
    """Whether the first cells differ from those below only in their numbers, as g1 from g7."""
    shapes = set(map(shape_of, below[:, :width].strings().to_pylist()))
    return shapes.issuperset(map(shape_of, grid.row(0)[:width]))


def _words_as_names(grid: Grid, below: Grid) -> bool | None:
    """Judge a row of words above more words, none of which occurs again."""
    top = grid.row(0)
    if len(top) < 2 or _numbered_like_below(grid, below, 2):
        return False
    known = twin_ends(top) or any(_is_heading(top[k]) or _stands_out(grid[:, k]) for k in (0, 1))
    return True if known or _is_only_lone_edge(grid) else None


def _is_only_lone_edge(grid: Grid) -> bool:
    """Whether the list is long, and each edge below the first row touches another."""
    codes = np.asarray(pc.dictionary_encode(grid[1:, :2].strings()).indices)
    lone = (np.bincount(codes)[codes] == 1).reshape(-1, 2).all(axis=1)
    return len(lone) >= 20 and not lone.any()


def _pandas_names(grid: Grid, wordy: Mask) -> bool | None:
    """Judge 0, 1, 2, which pandas writes above unnamed columns, but which may be an edge."""
    if wordy[:2].all() or "real" in map(grid[1:PEEK, :].columns().kind, (0, 1)):
        return True
    return None if len(grid) > 4 and not _recurs(grid) else False


@np.errstate(all="ignore")
def _unlike_numbers(line: Grid, below: Grid) -> int:
    """Count the ways in which a row of different numbers is unlike the numbers below it."""
    names, values = line.lenient()[0], np.ma.masked_invalid(below.lenient())
    if len(names) < 2 or len(set(names)) < len(names):
        return 0
    low, high, steps = values.min(axis=0), values.max(axis=0), np.diff(names)
    outside = np.ma.filled(np.maximum(low - names, names - high) > high - low, False).mean() > 0.75
    decimals = np.ma.filled((values % 1 != 0).mean(axis=0) > 0.7, False).mean() > 0.75
    whole = as_labels(line.strings()).dtype.kind == "i"
    years = 1900 <= names.min() <= names.max() <= 2100
    ordered = (steps > 0).all() or (steps < 0).all()
    ordered &= np.ma.filled(np.diff(values) * steps > 0, False).all(axis=1).mean() < 0.5
    ordered &= len(names) > (2 if decimals or years else 3)  # an edge may be 1, 2, 3
    series = [years, len(names) > 7, np.allclose(steps, steps[0])] if ordered else []
    return int(np.sum([*series, whole and decimals, outside and len(below) > 4]))


def _with_corner(grid: Grid) -> Grid:
    """Shift a header that has no cell above the row names, as R's write.table leaves it."""
    top, side = grid[0, :].filled[0], grid[1:, :1]
    if len(grid) < 2 or len(top) < 3 or top[-1] or not top[:-1].all() or not side.filled.all():
        return grid
    header, names = grid.row(0)[:-1], as_labels(side.strings())
    shifted = grid[1:, :].with_header(["", *header])
    if len(header) == len(side) and set(header) == set(side.column(0)):
        return shifted
    if not names.is_unique or grid[1:, -1:].filled.mean() < 0.5:
        return grid
    # Row numbers rise, and row names are no nodes. Otherwise the last column lacks its name.
    rising = names.dtype.kind == "i" and names.is_monotonic_increasing
    if not rising and pc.is_in(side.strings(), grid[1:, 1].strings()).true_count:
        return grid
    return shifted if grid.header or has_header(shifted[:, 1:]) is not False else grid


def _from_comment(grid: Grid, separator: str, comments: bool | None) -> Grid:
    """Take the names from the last comment, where numpy.savetxt, STRING and BioGRID put them."""
    if not grid.comments or grid.comments[0].startswith("!"):
        return grid
    line = grid.comments[-1]
    splits = [re.split(r"[\t;,]", line), line.lstrip("#% ").split()]
    if separator != " ":
        splits = [next(csv.reader([line], delimiter=separator)), splits[0]]
    names = next((names for names in splits if len(names) == grid.shape[1] > 1), None)
    if names is not None and not has_header(grid):
        names = [name.strip(' "') for name in [names[0].lstrip("#"), *names[1:]]]
        headed = grid.with_header(names)
        # Any remark has some number of words, so spaces alone say little.
        telling = separator != " " or "," in line or len(names) > 3
        telling = telling or bool(named_ends(names) or twin_ends(names))
        tight = separator != " " and re.match(r"[#%][^\s#%]", line)
        if (telling and has_header(headed)) or (tight and grid.header):
            return headed
        if tight and comments is None and grid.header is None:
            raise grid.columns().question(
                f"The line {line[:60]!r} could be a comment, a header or data. Pass ",
                option("comments", True),
                ", ",
                option("header", True),
                " or ",
                option("comments", False),
                ".",
            )
    note(f"Skipped {len(grid.comments):,} comment line(s) above the table.")
    return grid
