"""A list of edges as a `Network`: its weights, its direction and its attributes."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...core.build import asymmetry, from_edges, with_direction
from ...core.errors import InputError, option
from ...core.network import Network
from ...core.notes import note, quoted
from ...core.types import Floats, Index, Mask
from ..columns import Columns
from ..labels import are_labels
from ..names import find_column, key, named_ends
from ..pairs import nodes_of
from ..roles import Column, find_ends, other_columns, value_columns
from ..words import SIGNIFICANCE, WEIGHTS, means
from .doubts import TWO_KINDS, direction_doubt, numbers_two_kinds, with_doubt

KIND_COLUMNS = ("type", "graph_type")  # as Gephi and `write_network` state the kind of graph
UNWEIGHTED = option("weight", False, "--unweighted")


@dataclass(frozen=True)
class Reading:
    """What the user says of a graph. See `read_network`.

    With `one_set`, the caller takes no bipartite network, so signs of two sets raise only a doubt.
    """

    directed: bool | None = None
    bipartite: bool | None = None
    source: Column = None
    target: Column = None
    weight: str | int | bool | None = None
    count_repeats: bool = False
    layout: str | None = None
    one_set: bool = False

    @property
    def open(self) -> bool:
        """Whether the user has left the kind of network to the input."""
        return self.directed is None and self.bipartite is None

    @property
    def chosen(self) -> bool:
        """Whether a column is named, so that the table is a list."""
        named = self.weight is not None and not isinstance(self.weight, bool)
        return named or self.count_repeats or (self.source, self.target) != (None, None)


def from_list(
    table: Columns, reading: Reading, declared: str | None = None, events: bool = False
) -> Network:
    """Return the network of a list.

    A file may have `declared` its kind above the table, and that its rows are separate `events`.
    """
    ends = find_ends(table, reading.source, reading.target, reading.bipartite)
    stated, declared, two_way = _stated_kind(table, ends, declared)
    _refuse_several_graphs(table)
    weighted, weights = _weights(table, ends, reading)
    rest = other_columns(table, [*ends, *stated, *weighted])
    others = pd.DataFrame({table.names[k]: table.values(k) for k in rest}).dropna(axis=1, how="all")
    attributes = others if others.shape[1] else None
    bipartite = declared == "bipartite" if reading.bipartite is None else reading.bipartite
    i, j, rows, columns = nodes_of(table, ends, bipartite)
    doubtful = reading.open and not declared and numbers_two_kinds(table, ends, i, j, rows)
    if doubtful and not reading.one_set and _would_lose_rows(i, j):
        bipartite = True
        i, j, rows, columns = nodes_of(table, ends, bipartite)
    if columns is None:
        (i, j), rows = _sorted([i, j], rows)
    else:
        ((i,), rows), ((j,), columns) = _sorted([i], rows), _sorted([j], columns)

    directed = reading.directed is not False and declared in (None, "directed") and not bipartite
    kind = "bipartite" if bipartite else "directed" if directed else "undirected"
    names = [table.names[end] for end in ends]
    source = f"weights from {table.names[weighted[0]]!r}" if weighted else "no weights"
    note(
        f"Read {len(table):,} row{'s' * (len(table) != 1)} as {kind} edges from the column "
        f"{names[0]!r} to {names[1]!r}, "
        f"with {'their repeats as weights' if reading.count_repeats else source}."
    )
    _note_spellings(rows if columns is None else rows.append(columns).unique())
    if bipartite:
        network = from_edges(i, j, weights, rows, False, columns, attributes)
        return with_doubt(network, TWO_KINDS if doubtful else None)
    if not directed:
        once = slice(None) if events or reading.count_repeats else _once_each(i, j, weights, rows)
        i, j, weights, attributes = rows_of(once, i, j, weights, attributes)
    elif two_way is not None:
        i, j, weights, attributes = both_ways(two_way, i, j, weights, attributes)
    network = from_edges(i, j, weights, rows, directed, None, attributes)
    if reading.directed is not None or declared or named_ends(names, one_way=True):
        return with_direction(network, reading.directed)
    return with_doubt(network, direction_doubt(network, doubtful, reading.bipartite is False))


def _note_spellings(nodes: pd.Index) -> None:
    """Point out names that differ only in case or a last full stop. Genes may, so they stay."""
    if nodes.dtype == "str" and not (folded := nodes.str.lower().str.rstrip(".")).is_unique:
        alike = nodes[folded == folded[folded.duplicated()][0]]
        note(f"Names that are nearly the same, such as {quoted(alike, 2)}, are different nodes.")


def _would_lose_rows(i: Index, j: Index) -> bool:
    """Whether two columns that do not draw on the same ids have equal ones in some row."""
    sources, targets = (np.bincount(end, minlength=max(i.max(), j.max()) + 1) > 0 for end in (i, j))
    return bool((i == j).any() and (sources & targets).mean() < 0.9)


def rows_of(rows: Any, *parts: Any) -> list[Any]:
    """Return the same rows of several arrays and tables, any of which may be None."""
    return [None if part is None else getattr(part, "iloc", part)[rows] for part in parts]


def both_ways(two_way: Mask, i: Index, j: Index, *parts: Any) -> list[Any]:
    """Return the edges of a mixed graph with each undirected one as a mutual pair."""
    back = np.flatnonzero(two_way & (i != j))
    note(f"Among directed edges, {len(back):,} undirected one(s) count as mutual pairs.")
    rows = np.append(np.arange(len(i)), back)
    return [np.append(i, j[back]), np.append(j, i[back]), *rows_of(rows, *parts)]


def _sorted(ends: list[Index], labels: pd.Index) -> tuple[list[Index], pd.Index]:
    with suppress(TypeError):  # labels that cannot be compared stay in order of appearance
        order = labels.argsort()
        rank = np.argsort(order)
        return [rank[end] for end in ends], labels[order]
    return ends, labels


def _stated_kind(
    table: Columns, ends: tuple[int, int], declared: str | None
) -> tuple[list[int], str | None, Mask | None]:
    """Return the column that states the kind of graph, that kind, and any undirected rows."""
    for k, name in enumerate(table.names):
        if key(name) in map(key, KIND_COLUMNS) and k not in ends:
            cells = pc.utf8_lower(table.text(k))
            kinds = set(cells.unique().to_pylist())
            if kinds in ({"directed"}, {"undirected"}, {"bipartite"}):
                return [k], kinds.pop(), None
            if kinds and kinds <= {"directed", "undirected", "mutual"}:
                return [k], "directed", np.asarray(pc.not_equal(cells, "directed"))
    return [], declared, None


def _refuse_several_graphs(table: Columns) -> None:
    """Refuse to merge the graphs that `netsieve sample` numbers in one table."""
    k = table.names.index("sample") if "sample" in table.names else None
    if k is not None and table.kind(k) == "whole" and (count := len(table.text(k).unique())) > 1:
        raise InputError(
            f"The column 'sample' numbers {count:,} graphs. Choose one with ",
            option("where", "sample=1"),
            ", or rename the column to merge them.",
        )


def _weights(
    table: Columns, ends: tuple[int, int], reading: Reading
) -> tuple[list[int], Floats | None]:
    """Return the column of weights, in a list, and its values."""
    wanted = reading.weight
    if reading.count_repeats:
        if wanted not in (None, False):
            raise InputError(
                option("count_repeats", True),
                " makes its own weights. Leave out ",
                option("weight"),
                ".",
            )
        return [], np.ones(len(table))
    if wanted is False:
        return [], None
    if wanted is None or wanted is True:
        found = value_columns(table, ends, WEIGHTS)
        found = [k for k in found if not means(table.names[k], SIGNIFICANCE)]
        found = [
            k
            for k, name in enumerate(table.names)
            if key(name) == "weight" and k not in ends and table.kind(k) == "text"
        ] or found
    else:
        found = [find_column(wanted, table.names, "weight")]
    if len(found) != 1:
        if possible := found or _unclear_numbers(table, ends):
            listed = quoted(table.names[k] for k in possible)
            choice = f"The weights may be in {listed}. To use a column, name it with "
            if wanted or not found:
                raise table.question(
                    choice, option("weight"), ". To read the links alone, pass ", UNWEIGHTED, "."
                )
            note(choice, option("weight"), ".")  # the tests that need weights will ask
        return [], None
    values, name = table.numbers(found[0]), table.names[found[0]]
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        raise InputError(
            f"{table.place(bad[0])} has no finite weight in column {name!r}. Fill it in, or pass ",
            UNWEIGHTED,
            " to read the links alone.",
        )
    zeros, sure = table.named and not values.all(), wanted is not None or means(name, *WEIGHTS)
    if not sure and (zeros or are_labels(table, found[0]) is not False):
        sign = "the rows where it is 0 would be no links" if zeros else "its numbers look like ids"
        raise table.question(
            f"The column {name!r} may hold weights, but {sign}. Pass ",
            option("weight", name),
            " if it does, or else ",
            UNWEIGHTED,
            ".",
        )
    return found, values


def _unclear_numbers(table: Columns, ends: tuple[int, int]) -> list[int]:
    """Return unsorted times, which may be durations, or unnamed numbers before the ends."""
    times = [k for k in range(max(ends) + 1, len(table.names)) if means(table.names[k], "time")]
    return [
        k
        for k in (times if table.named else range(min(ends)))
        if table.kind(k) != "text"
        and not pd.Index(table.lenient(table.sample(k))).dropna().is_monotonic_increasing
        and are_labels(table, k) is False
    ]


def _once_each(i: Index, j: Index, weights: Floats | None, nodes: pd.Index) -> Any:
    """Return the rows of an undirected list, without the second of each edge given both ways."""
    matrix = from_edges(i, j, weights, nodes, True).adjacency
    there = matrix.multiply(matrix.T.astype(bool)).tocsr()
    if not there.nnz:
        return slice(None)
    if asymmetry(there).nnz:
        note(f"{there.nnz // 2:,} edge(s) are listed both ways. Their two weights were added.")
        return slice(None)
    note(f"{there.nnz // 2:,} edge(s) are listed both ways, and count once.")
    return np.flatnonzero((i <= j) | (there[i, j] == 0))
