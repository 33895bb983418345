"""Names of nodes and of columns."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError, option
from ..core.notes import quoted
from ..core.types import Index
from .numbers import TEXT, matches

FORMULA = "[-=+@\t\r]"  # a spreadsheet would compute a cell that starts so

# Programs write these over the lists of undirected graphs too.
_NEUTRAL = [("source", "target"), ("from", "to"), ("row", "column"), ("row", "col")]
_NEUTRAL += [("src", "dst"), ("src", "dest"), ("src", "tgt"), ("source", "destination")]
_ONE_WAY = [("origin", "destination"), ("origin", "dest")]
_ONE_WAY += [("sender", "receiver"), ("sender", "recipient")]
_ONE_WAY += [("exporter", "importer"), ("lender", "borrower"), ("citing", "cited")]
_ONE_WAY += [("ego", "alter"), ("pre", "post"), ("regulator", "target"), ("tf", "target")]
_FILLER = re.compile(r"(node|vertex|id|name|label)s?")
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])id([\W_]|$)|^index$|^unnamed: 0$)|[a-z](Id|ID)$|^$")


def key(name: str) -> str:
    """Return a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def shape_of(name: str) -> str:
    """Return what the names of a numbered series share: "s0" for "s1" and "s12"."""
    return re.sub(r"\d+", "0", name)


def is_series(names: Sequence[str]) -> bool:
    """Whether three or more names differ only in their numbers."""
    return len(names) > 2 and len(set(map(shape_of, names))) == 1


def is_identifier(name: str) -> bool:
    """Whether a column has no name, or one such as id, ID_REF, gene_id or userId."""
    return bool(_IDENTIFIER.search(name))


def named_ends(names: Sequence[str], one_way: bool = False) -> tuple[int, int] | None:
    """Return the columns named like source and target; with `one_way`, like sender and receiver."""
    exact = [key(name) for name in names[:100]]
    for keys in (exact, [_FILLER.sub("", name) for name in exact]):
        for first, second in _ONE_WAY if one_way else _NEUTRAL + _ONE_WAY:
            if first in keys and second in keys:
                return keys.index(first), keys.index(second)
    return None


def twin_ends(names: Sequence[str]) -> list[tuple[int, int]]:
    """Return the pairs of columns named like node1 and node2, or i and j, with no third."""
    keys = [key(name) for name in names[:100]]
    return [
        (k, keys.index(name[:-1] + second))
        for k, name in enumerate(keys)
        for first, second, third in ("123", "abc", "ij-", "uv-", "xyz")
        if name.endswith(first)
        and not (name.isdecimal() or names[k][-2:].isdecimal())  # sp11 and sp12 are no pair
        and name[:-1] + second in keys
        and name[:-1] + third not in keys
    ]


def find_column(wanted: str | int, names: Sequence[str], argument: str) -> int:
    """Return the position of a column given by name or by its number, from 1."""
    text = str(wanted).strip()
    found = [k for k, name in enumerate(names) if name == text and isinstance(wanted, str)]
    if not found and text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    found = found or [k for k, name in enumerate(names) if key(name) == key(text) != ""]
    if len(found) != 1:
        raise InputError(
            option(argument),
            f" names the column {wanted!r}, but the columns are {quoted(names, 12)}. "
            "Give one's name, or its number from 1.",
        )
    return found[0]


def as_labels(cells: Any) -> pd.Index:
    """Return text as node labels: integers if all are plainly integers, else the text itself."""
    cells = pa.array(cells, TEXT) if isinstance(cells, list) else cells
    # 1.0 and 1.000000000000000000e+00 are how pandas and NumPy write a column of integers.
    for pattern, kind in [
        (r"^(0|-?[1-9]\d{0,18})$", pa.int64()),
        (r"^(0|-?[1-9]\d{0,14})(\.0)?$|^\d\.\d{18}e\+0\d$", pa.float64()),
    ]:
        if matches(cells[:50], pattern).all() and matches(cells, pattern).all():
            with suppress(pa.ArrowInvalid):  # a fraction, or too large
                return pd.Index(np.asarray(pc.cast(cells, kind).cast(pa.int64())))
    if pc.any(pc.match_substring(cells, "'")).as_py():  # undo what the writers do
        cells = pc.replace_substring_regex(cells, f"(^|[;\t])'('*{FORMULA})", r"\1\2")
    labels = pd.Index(cells.to_pandas())
    return labels if pc.all(pc.string_is_ascii(cells)).as_py() else labels.str.normalize("NFC")


def is_count(labels: pd.Index) -> bool:
    """Whether the labels only number the rows, from 0 or from 1."""
    if labels.dtype.kind != "i" or not len(labels):
        return False
    return labels[0] in (0, 1) and bool((np.diff(labels) == 1).all())


def same_names(columns: Sequence[Any], rows: Sequence[Any]) -> Index | None:
    """Return the column of each row's name; None if the names differ.

    Case may differ, and R's make.names may have rewritten the columns.
    """
    if len(rows) != len(columns) or not len(rows):
        return None
    spellings: list[Callable[[str], str]] = [
        str,
        str.casefold,
        lambda name: re.sub(r"^X(?=[\W\d_])|\W", "", name.removesuffix(".")),
    ]
    for spell in spellings:
        left, right = (pd.Index([spell(str(name)) for name in side]) for side in (rows, columns))
        if left.is_unique and right.is_unique and (order := right.get_indexer(left)).min() >= 0:
            return order
    return None
