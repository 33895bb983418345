"""Reading a table of observations from a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from ..core.atomic import PathLike
from ..core.checks import require_memory
from ..core.errors import InputError, Message, option
from ..core.notes import collecting, note, quoted
from ..core.types import Mask
from ..tables.names import as_labels, find_column, key
from ..tables.observed import annotating, is_turned, labelling, row_labels
from .arrays import read_array
from .exports import bookkeeping
from .files import ARRAYS, ending, naming
from .graphs import GRAPHS
from .grid import PEEK, Grid
from .table import TableOptions, check_options, read_grid, refuse_summaries
from .tenx import matrix_in, names_beside

type Names = Sequence[str | int] | str | None
type Wanted = dict[str, list[str | int]]  # the columns that each option names


def read_samples(
    path: PathLike,
    *,
    columns: Names = None,
    drop: Names = None,
    keep: Names = None,
    transpose: bool | None = None,
    drop_incomplete: bool = False,
    **table: Unpack[TableOptions],
) -> pd.DataFrame:
    r"""Read a table with one observation per row and one variable per column.

    A column of distinct names, identifiers or row numbers becomes the index. One whose values
    repeat, such as a subject or a batch, must be named in `keep` or in `drop`.

    Parameters
    ----------
    path : str or path
        Delimited text, a spreadsheet, Parquet, JSON, a GEO series matrix, Matrix Market, .mat,
        .npy, or the folder of a 10x Genomics matrix, whose columns stay sparse.
    columns : sequence of str or int, optional
        The variables to use, by name or by number from 1.
    drop : sequence of str or int, optional
        The columns to leave out.
    keep : sequence of str or int, optional
        Columns to return as they are, text included: covariates, subjects or groups.
    transpose : bool, optional
        Whether the file has one variable per row. By default its labels decide. Columns that
        annotate such variables, such as their symbols or lengths, are left out.
    drop_incomplete : bool, default False
        Leave out the observations with a missing value. By default these cells are NaN.
    **table : TableOptions
        How to split the file into cells, such as `sheet` or `separator`. See `TableOptions`.

    Returns
    -------
    DataFrame
        ``attrs["notes"]`` says how it was read, and ``attrs["kept"]`` has the name of each
        column of `keep`. Without a header, variables are named by their position, from 0.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import netsieve as ns
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "a.csv")).write_text("sex,x,y\nF,1,2\nF,3,\n")
    ...     ns.read_samples(path, keep="sex").to_numpy().tolist()
    [['F', 1.0, 2.0], ['F', 3.0, nan]]
    """
    wanted: Wanted = {
        name: [value] if isinstance(value, str | int) else [] if value is None else list(value)
        for name, value in [("columns", columns), ("drop", drop), ("keep", keep)]
    }
    with naming(path), collecting() as notes:
        check_options(path, table)
        if Path(path).expanduser().is_dir():
            path = matrix_in(path)
        if (kind := ending(path)) in GRAPHS:
            raise InputError("A graph file holds no observations. Give a table of numbers.")
        if kind in ARRAYS:
            data, transpose = _from_array(path, table, wanted, transpose)
        else:
            data, transpose = _from_table(path, table, wanted, transpose)
        if (bare := _without_values(data)).any():
            note(f"Left out the row(s) without any value: {quoted(data.index[bare].tolist())}.")
            data = data[~bare]
        if drop_incomplete and (incomplete := data.isna().to_numpy().any(axis=1)).any():
            note(f"Left out {incomplete.sum():,} incomplete observation(s) of {len(data):,}.")
            data = data[~incomplete]
        variables = data.shape[1] - len(data.attrs["kept"])
        note(
            f"Read {len(data):,} observations of {variables:,} variables, one variable per "
            f"{'row' if transpose else 'column'}."
        )
    data.attrs["notes"] = notes
    return data


def _from_array(
    path: PathLike, options: TableOptions, wanted: Wanted, transpose: bool | None
) -> tuple[pd.DataFrame, bool]:
    """Return the observations in an array, and whether it was turned. 10x counts stay sparse."""
    array = read_array(path, options.get("sheet"))[0].astype(np.float64, copy=False)
    names = names_beside(path, array.shape, transpose)
    turned = names is not None if transpose is None else transpose
    rows, columns = (names or (None, None))[:: -1 if turned else 1]
    array = array.T if turned else array
    if not sparse.issparse(array):
        data = pd.DataFrame(array, rows, columns, copy=False)
    elif names:
        data = pd.DataFrame.sparse.from_spmatrix(array, rows, columns)
    else:
        require_memory(8.0 * array.shape[0] * array.shape[1], "The table", "Save a smaller one.")
        data = pd.DataFrame(array.toarray(), copy=False)
    chosen, dropped, kept = _positions(
        wanted, [""] * data.shape[1] if columns is None else list(columns)
    )
    titles = data.columns[[k for k in kept if k not in dropped]].tolist()
    if chosen or dropped:
        used = dict.fromkeys([*(chosen or range(data.shape[1])), *kept])
        data = data.iloc[:, [k for k in used if k not in dropped]]
    data.attrs["kept"] = titles
    return data, turned


def _from_table(
    path: PathLike, options: TableOptions, wanted: Wanted, transpose: bool | None
) -> tuple[pd.DataFrame, bool]:
    """Return the observations in a table, and whether it was turned."""
    named = [] if transpose else [name for names in wanted.values() for name in names]
    grid = _without_units(read_grid(path, options, named))
    table = grid.columns()
    if min(grid.shape) < 2:
        raise table.question(
            f"The table has {len(grid)} row(s) and {grid.shape[1]} column(s), too few for "
            "a network. If the cells have an unusual separator, name it with ",
            option("separator"),
            ".",
        )
    if transpose is None:  # to name a variable in the header is to say which way the table lies
        used = {
            key(name) for name in [*wanted["columns"], *wanted["keep"]] if isinstance(name, str)
        }
        upright = table.named and not used.isdisjoint(map(key, table.names))
        transpose = not upright and is_turned(table, grid.body().word_columns())
    grid = _turned(grid, wanted["drop"]) if transpose else grid
    return _from_grid(grid, wanted, transpose), transpose


def _without_units(grid: Grid) -> Grid:
    """Drop a second header: a row with words above all columns of numbers, and no number."""
    if not grid.header or len(grid) < 4:
        return grid
    second, rest = grid[1, :], grid[2:PEEK, :]
    words, numeric = second.words()[0], ~rest.word_columns() & rest.filled.any(axis=0)
    if (words & numeric).sum() < max(2, numeric.sum() / 2) or np.isfinite(second.lenient()).any():
        return grid
    note(f"Skipped line {grid.lines[1]}, which describes the columns: {quoted(second.row(0), 4)}.")
    return grid[np.r_[0, 2 : len(grid)], :]


def _without_values(data: pd.DataFrame) -> Mask:
    """Return the rows in which no variable has a value."""
    bare = None
    for name, column in data.items():
        if name not in data.attrs["kept"]:
            bare = column.isna().to_numpy() & (True if bare is None else bare)
            if not bare.any():
                break
    return np.zeros(len(data), dtype=bool) if bare is None else bare


def _positions(wanted: Wanted, names: list[str]) -> list[list[int]]:
    return [
        [find_column(name, names, argument) for name in wanted[argument]] for argument in wanted
    ]


def _turned(grid: Grid, dropped: list[str | int]) -> Grid:
    """Return the grid with one observation per row. Dropped annotations are taken off the list."""
    table, body = grid.columns(), grid.body()
    row_names, aside = annotating(table, body.word_columns() | ~body.filled.any(axis=0), dropped)
    if aside[row_names:].all():
        raise table.question("No column holds numbers. Give a table of numbers.")
    turned = (grid[:, ~aside] if aside.any() else grid).transposed()
    turned = replace(turned, header=row_names, lines=np.flatnonzero(~aside) + 1)
    if table.named and row_names:
        refuse_summaries(table.text(0).to_pylist())
        return turned.body().with_header(["", *turned.row(0)[1:]])
    return turned


def _from_grid(grid: Grid, wanted: Wanted, turned: bool) -> pd.DataFrame:
    table, body = grid.columns(), grid.body()
    names = table.names
    chosen, dropped, kept = _positions(wanted, names)
    free = sorted(set(range(len(names))) - {*chosen, *dropped, *kept})
    if forms := [k for k in bookkeeping(names) if k in free]:
        note(f"Left out what the survey tool recorded: {quoted(names[k] for k in forms)}.")
        free = [k for k in free if k not in forms]
    labels = labelling(table, free, body.word_columns(), bool(chosen), turned)
    filled = np.asarray(body.filled.any(axis=0))
    if empty := [k for k in free if not filled[k] and not chosen and k not in labels]:
        note(f"Left out the empty column(s) {quoted(names[k] for k in empty)}.")
    unused = {*dropped, *kept, *labels, *empty}
    variables = [k for k in dict.fromkeys(chosen or free) if k not in unused]
    if "" in (heads := [names[k] for k in variables]):
        raise InputError(
            f"Variable {variables[heads.index('')] + 1} has no name. Name it, or look for a line "
            "with more cells than the header."
        )
    remedy = Message("Correct the cell, or leave the column out with ", option("drop"), ".")
    run = variables and variables == list(range(variables[0], variables[-1] + 1))  # needs no copy
    part = slice(variables[0], variables[-1] + 1) if run else variables
    values, kept = (
        body[:, part].numbers(heads, remedy),
        sorted(set(kept) - set(dropped), key=kept.index),
    )
    numbers = pd.Index([*variables, *kept])
    titles = as_labels([names[k] for k in numbers]) if table.named else numbers - (0 in labels)
    data = pd.DataFrame(values, columns=titles[: len(variables)], copy=False)
    for k, title in zip(kept, titles[len(variables) :], strict=True):
        data.insert(
            int(np.sum(numbers[: data.shape[1]] < k)), title, table.values(k), allow_duplicates=True
        )
    for k in labels:
        refuse_summaries(table.text(k, slice(-4, None)).to_pylist())
    if (index := row_labels(table, labels)) is not None:
        data.index = index
    data.attrs["kept"] = titles[len(variables) :].tolist()
    return data
