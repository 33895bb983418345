"""Finding the table in a file: between title and footnotes, under its header."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pyarrow.compute as pc

from ..core.atomic import PathLike
from ..core.errors import InputError, option
from ..core.notes import note
from ..core.types import Mask
from ..tables.columns import Columns, Where, conditions
from ..tables.names import key, named_ends
from .exports import without_descriptions
from .files import ARRAYS, ending, read_bytes, reading
from .grid import Grid
from .header import has_header, with_header
from .sheets import WORKBOOKS, parquet_grid, records_grid, sheet_grid
from .text import text_grid

_MARGIN = 20  # the most rows that a title or footnotes take
_SUMMARIES = ("total", "totals", "grandtotal", "sum", "mean", "average")


class TableOptions(TypedDict, total=False):
    """How to read a table. Each option is found from the file if it is left out.

    Attributes
    ----------
    sheet : str or int
        The sheet of a workbook, by name or by its number from 1, or the variable of a .mat file.
    header : bool
        Whether the first row holds names.
    separator : str
        One character; " " stands for any white space.
    decimal : {".", ","}
        The decimal mark.
    comments : bool
        Whether lines that start with # or % are comments.
    encoding : str
        Needed for text that is not UTF-8, UTF-16 with a BOM, or Windows-1252.
    where : dict, str or list of str
        Keep only the rows with these values: ``{"year": 2020}`` or ``"year=2020"``. Several
        values of one column are alternatives.
    """

    sheet: str | int | None
    header: bool | None
    separator: str | None
    decimal: str | None
    comments: bool | None
    encoding: str | None
    where: Where


def check_options(path: PathLike, options: TableOptions) -> None:
    """Refuse an option that is unknown, or that would have no effect."""
    if unknown := set(options) - set(TableOptions.__annotations__):
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}.")
    if options.get("where") and ending(path) in ARRAYS:
        raise InputError("An array has no named columns. Leave out ", option("where"), ".")
    if (decimal := options.get("decimal")) not in (None, ".", ","):
        raise InputError(option("decimal"), f" has {decimal!r}, but must be '.' or ','.")


def read_grid(path: PathLike, options: TableOptions, named: Iterable[object] = ()) -> Grid:
    """Return the table in a file, with its header settled and without what surrounds it.

    `named` are the columns that the user has asked for.
    """
    kind = ending(path)
    if kind in (".parquet", ".pq"):
        grid = parquet_grid(read_bytes(path))
    elif kind == ".json":
        grid = records_grid(read_bytes(path))
    else:
        grid, separator = read_cells(path, options)
        if grid.shape[1] > 1:
            grid = without_descriptions(grid)
            grid = _without_blanks(_without_title(_without_footnotes(grid)))
        named = [*named, *(name for name, _ in conditions(options.get("where")))]
        grid = with_header(grid, separator, options.get("comments"), named)
    if options.get("where"):
        grid = grid[
            np.append(
                np.ones(int(bool(grid.header)), bool), grid.columns().matching(options["where"])
            ),
            :,
        ]
    return grid


def read_cells(path: PathLike, options: TableOptions) -> tuple[Grid, str]:
    """Return the cells of text or of a spreadsheet, without blank rows, and the separator."""
    decimal = options.get("decimal")
    if ending(path) in WORKBOOKS:
        grid, separator = sheet_grid(read_bytes(path), options.get("sheet")), "\t"
    else:
        with reading(path) as handle:
            given = options.get("encoding"), options.get("separator"), options.get("comments")
            grid, separator = text_grid(handle, *given, decimal)
    if not grid.filled.any():
        raise InputError("The table is empty.")
    return _without_blanks(replace(grid, header=options.get("header"), decimal=decimal)), separator


def _without_blanks(grid: Grid) -> Grid:
    if (filled := grid.filled).all():
        return grid
    rows, columns = filled.any(axis=1), filled.any(axis=0)
    return grid if rows.all() and columns.all() else grid[rows, columns]


def _skip(grid: Grid, rows: range, where: str) -> None:
    for k in rows:
        text = " ".join(grid.row(k))[:60].strip()
        note(f"Skipped line {grid.lines[k]}, {where} the table: {text!r}.")


def _without_footnotes(grid: Grid) -> Grid:
    """Drop the last rows if each is one cell of words and a gap sets them apart."""
    end = len(grid)
    for k in range(len(grid) - 1, max(len(grid) - _MARGIN, 1), -1):
        row = grid[k, :]
        if row.filled.sum() != 1 or not row.words().any():
            break
        if grid.lines[k] - grid.lines[k - 1] > grid.lines[k - 1] - grid.lines[k - 2] or (
            grid.lines[k] - grid.lines[k - 1] > 1 and " " in "".join(row.row(0))
        ):
            end = k
    _skip(grid, range(end, len(grid)), "below")
    return grid[:end, :]


def _without_title(grid: Grid) -> Grid:
    """Drop the first rows if each is one cell of words, or is short and above a header."""
    top, used = grid[:_MARGIN, :], grid[len(grid) // 2 :, :].filled.any(axis=0)
    lone = (top.filled.sum(axis=1) == 1) & top.words().any(axis=1) & (used.sum() > 1)
    first, full = int(lone.argmin()), _first_full_row(top, used)
    wide = (top.filled.sum(axis=1) >= used.sum() - 1) & top.words().any(axis=1)
    first = next((k for k in range(full, first, -1) if wide[k] and has_header(grid[k:, :])), first)
    _skip(grid, range(first), "above")
    return grid[first:, :]


def _first_full_row(top: Grid, used: Mask) -> int:
    """Return the first row that fills the `used` columns and has no gap below it."""
    gaps = np.diff(top.lines, append=top.lines[-1] + 1)
    full = (top.filled >= used)[:, 1:].all(axis=1) & (gaps <= gaps[:-1].min(initial=9))
    k = int(full.argmax())  # a title with a comma is as wide as a list of edges
    return k + bool(k + 1 < len(top) and named_ends(top.row(k + 1)) and not named_ends(top.row(k)))


def list_columns(grid: Grid) -> Columns:
    """Return the columns of a list of pairs, without the headers that joined files repeat."""
    table = grid.columns()
    last = grid.body().filled[:, -1]
    unnamed = not table.names[-1] if table.named else 2 * last.sum() < len(table)
    if unnamed and grid.shape[1] > 2 and last.any() and not last.all():
        row = int(last.argmax())  # a separator in a name has shifted its cells
        raise InputError(
            f"{table.place(row)} has more cells than the others: {grid.body().row(row)}. Put "
            "quotation marks around a name or number that contains the separator, or give every "
            "line the same columns."
        )
    if table.named and len(table.names) > 1:
        again = np.flatnonzero(pc.equal(table.text(1), table.names[1]))
        again = again[np.asarray(pc.equal(table.text(0, again), table.names[0]))]
        if again.size:
            note(f"Skipped {again.size:,} repeat(s) of the header.")
            return table.take(np.delete(np.arange(len(table)), again))
    return table


def refuse_summaries(rows: list[str], what: str = "row") -> None:
    """Refuse a table whose last rows or columns sum up the others."""
    if found := [name for name in rows[1:][-3:] if key(name) in _SUMMARIES]:
        raise InputError(
            f"A last {what} is named {found[0]!r}, so it seems to sum up the others. "
            "Remove it, or rename it if it is data."
        )
