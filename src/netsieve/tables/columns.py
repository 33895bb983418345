"""The columns of a table, from a file or from memory, as the code that gives roles sees them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError, option
from ..core.frames import exact
from ..core.notes import note, quoted
from ..core.types import Floats, Index, Mask
from .names import as_labels, find_column
from .numbers import TEXT, is_missing, is_word, matches, parse_numbers
from .words import TIMES, means

type Where = Mapping[str, Any] | Iterable[str] | str | None
_SAMPLE = 2000  # rows that are enough to tell what a column holds
_LARGE_SAMPLE = 50_000  # rows that are enough to tell whether two columns share values
WIDEST = 20  # columns of a list that are looked at to find its ends
_DATE = r"^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T].*)?$"
_UNIX_TIME = r"^([7-9]|1\d)\d{8}(\d{3}|\.\d+)?$"  # from 1992 to 2033, in seconds or thousandths
_ROUNDED = r"^\d([.,]\d+)?[eE]\+(1[1-9]|[2-9]\d)$"  # what a spreadsheet makes of a long id
_ERRORS = ["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"]


def _remembered[T](method: Callable[[Columns, int], T]) -> Callable[[Columns, int], T]:
    """Work out a fact about a column only once."""

    @wraps(method)
    def recall(table: Columns, k: int) -> T:
        if (method, k) not in table._known:
            table._known[method, k] = method(table, k)
        return table._known[method, k]

    return recall


@dataclass(frozen=True, eq=False)
class Columns:
    """The rows below a table's header.

    Attributes
    ----------
    names : list of str
        The header, or the columns' numbers from 1 if not `named`.
    fetch : callable
        ``fetch(k, rows)`` returns cells of column k: Arrow text from a file, else a Series.
    places : pandas.Index
        Each row's line or label, for messages. Its name is the word for these.
    levels : int
        How many of the first columns are known to label the rows.
    crossed : bool
        The columns are known to be the values of one variable, as in a pivot table.
    decimal : tuple
        The decimal mark, if known, and the one that the separator suggests.
    """

    names: list[str]
    fetch: Callable[[int, Any], Any]
    places: pd.Index
    named: bool = True
    levels: int = 0
    crossed: bool = False
    decimal: tuple[str | None, str | None] = (None, None)
    _known: dict[Any, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Columns:
        """Return the columns of a DataFrame, after its index if that says anything."""
        places = frame.index.to_flat_index().rename("Row")
        named = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
        names = [str(name) if named else str(name + 1) for name in frame.columns]
        levels = frame.index.names
        if levels == [None] and frame.index.equals(pd.RangeIndex(len(frame))):
            levels = []

        def fetch(k: int, rows: Any) -> pd.Series:
            if k < len(levels):
                return pd.Series(frame.index.get_level_values(k)[rows])
            return frame.iloc[rows, k - len(levels)]

        names = ["" if name is None else str(name) for name in levels] + names
        return cls(names, fetch, places, named, len(levels), frame.columns.name is not None)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def indexed(self) -> bool:
        """Whether the first column, and no other, is known to label the rows."""
        return self.levels == 1

    def without_empty(self) -> Columns:
        """Return a narrow table without its empty columns, if two others remain."""
        every = range(len(self.names))
        kept = [k for k in every if len(every) > WIDEST or self.kind(k) != "nothing"]
        if len(kept) == len(every) or len(kept) < 2:
            return self
        names = [self.names[k] for k in kept]
        return replace(self, names=names, fetch=lambda k, rows: self.fetch(kept[k], rows))

    def take(self, rows: Index) -> Columns:
        """Return some of the rows."""
        return replace(self, fetch=lambda k, at: self.fetch(k, rows[at]), places=self.places[rows])

    def place(self, row: Any) -> str:
        """Return where a row is, such as "Line 7"."""
        return f"{self.places.name} {self.places[row]}"

    def text(self, k: int, rows: Any = slice(None)) -> Any:
        """Return cells as Arrow text, empty where there is no value."""
        cells = self.fetch(k, rows)
        if not isinstance(cells, pd.Series):
            return cells
        codes, distinct = _factorized(cells)
        return pa.array([*map(str, distinct), ""], TEXT).take(codes % (len(distinct) + 1))

    @_remembered
    def sample(self, k: int) -> Any:
        """Return the text of cells spread over a column."""
        return self.text(k, slice(None, None, len(self) // _SAMPLE + 1))

    @_remembered
    def distinct(self, k: int) -> Any:
        """Return the different values in a column; in a very long one, those of a sample."""
        cells = self.text(k, slice(None, None, len(self) // _LARGE_SAMPLE + 1)).unique()
        return cells.filter(~is_missing(cells))

    def lenient(self, cells: Any) -> Floats:
        """Return text as numbers, with NaN for all that is none."""
        return parse_numbers(cells, self.decimal[0] or self.decimal[1] or ".", None)[0]

    @_remembered
    def kind(self, k: int) -> str:
        """Return what a column mostly holds: "text", "whole" or "real" numbers, or "nothing"."""
        cells = self.sample(k)
        if is_missing(cells).all():
            cells = self.text(k)
        cells = cells.filter(~is_missing(cells))[:_SAMPLE]
        if not len(cells):
            return "nothing"
        if 2 * is_word(cells).sum() > len(cells):
            return "text"
        values = self.lenient(cells)
        plain = np.isfinite(values) & (values >= 0)
        whole = (values[plain] % 1 == 0).all() and (plain | is_word(cells)).all()
        return "whole" if whole else "real"

    def is_binary(self, k: int) -> bool:
        """Whether a column holds only 0 and 1."""
        return bool(matches(self.sample(k), r"(?i)^([01]([.,]0*)?(e.00)?|true|false|)$").all())

    def is_time(self, k: int) -> bool:
        """Whether a column is named as a time, or holds dates or, without a name, Unix times."""
        cells = self.sample(k)
        cells = cells.filter(~is_missing(cells))
        patterns = _DATE if self.named else f"{_DATE}|{_UNIX_TIME}"
        return means(self.names[k], TIMES) or bool(len(cells) and matches(cells, patterns).all())

    def is_unique(self, k: int) -> bool:
        """Whether no two cells of a column are the same."""
        return len(self.text(k).unique()) == len(self)

    def numbers(self, k: int, remedy: str = "Correct the cell.") -> Floats:
        """Return a column as numbers, NaN where missing. Refuse words."""
        cells = self.fetch(k, slice(None))
        if isinstance(cells, pd.Series) and cells.dtype.kind in "biuf":
            return np.asarray(cells.to_numpy(np.float64, na_value=np.nan))
        values, bad = parse_numbers(cells := self.text(k), *self.decimal)
        if bad.any():
            raise InputError(
                f"{self.place(bad.argmax())} has {cells[int(bad.argmax())].as_py()[:60]!r} in "
                f"column {self.names[k]!r}, which is not a number. ",
                remedy,
            )
        return values

    def values(self, k: int) -> pd.Series:
        """Return a column as it is. From a file: numbers if all cells are, else text."""
        cells = self.fetch(k, slice(None))
        if isinstance(cells, pd.Series):
            return exact(cells.reset_index(drop=True))
        if self.kind(k) == "real" and matches(self.sample(k), "[.,eE]").any():
            with suppress(InputError):
                return pd.Series(self.numbers(k))
        coded = pc.dictionary_encode(cells)
        distinct, missing = coded.dictionary, is_missing(coded.dictionary)
        if (whole := as_labels(distinct.filter(~missing))).dtype.kind == "i":
            places = np.where(missing, -1, np.cumsum(~missing) - 1)[np.asarray(coded.indices)]
            return exact(pd.Series(whole)).reindex(places).reset_index(drop=True)
        labels = as_labels(distinct)
        # Codes with a leading zero or many digits, and truth values, are no quantities.
        codes = pc.match_substring_regex(distinct, r"(?i)^(0\d|\d{16,}$|true$|false$)")
        if not (is_word(distinct).any() or pc.any(codes).as_py()):
            numbers, bad = parse_numbers(distinct, self.decimal[0], self.decimal[1] or ",")
            labels = labels if bad.any() else pd.Index(numbers)
        if labels.dtype.kind == "O":  # among words, "-" and "none" are values
            missing &= labels.str.lower().isin(["", "na", "n/a", "#n/a", "<na>", "nan"])
        return pd.Series(labels.where(~missing).take(np.asarray(coded.indices)))

    def labels(self, ks: Sequence[int]) -> tuple[list[Index], pd.Index]:
        """Return the node of each cell of some columns, -1 if empty, and the nodes' labels."""
        columns = [self.fetch(k, slice(None)) for k in ks]
        if isinstance(columns[0], pd.Series):
            parts = [_factorized(column) for column in columns]
            merged, labels = pd.factorize(_joined([distinct for _, distinct in parts]))
            starts = np.cumsum([0] + [len(distinct) for _, distinct in parts])
            merged = np.append(merged, -1)
            return [
                merged[np.where(codes < 0, -1, codes + start)]
                for (codes, _), start in zip(parts, starts, strict=False)
            ], labels
        cells = pa.concat_arrays(columns)
        if (numbers := _plain_integers(cells)) is not None:  # far quicker to match than text
            codes, labels = pd.factorize(pd.Index(numbers))
            return np.split(codes, len(ks)), labels
        coded = pc.dictionary_encode(cells)
        given = ~np.asarray(pc.is_in(coded.dictionary, pa.array(["", *_ERRORS], TEXT)))
        if (rounded := matches(coded.dictionary, _ROUNDED)).any():
            raise _lost_digits(coded.dictionary[int(rounded.argmax())].as_py())
        merged = np.full(len(given), -1)
        merged[given], labels = pd.factorize(as_labels(coded.dictionary.filter(given)))
        return np.split(merged[np.asarray(coded.indices)], len(ks)), labels

    def matching(self, where: Where) -> Mask:
        """Return which rows have, in each column that `where` names, one of its values."""
        wanted: dict[int, list[str]] = {}
        for name, value in conditions(where):
            wanted.setdefault(find_column(name, self.names, "where"), []).append(value)
        kept = np.ones(len(self), dtype=bool)
        for k, values in wanted.items():
            coded = pc.dictionary_encode(self.text(k))
            cells = coded.dictionary
            found = np.zeros(len(cells), dtype=bool)
            for value in values:
                same = np.asarray(pc.equal(cells, value))
                if not same.any():  # 1 is 1.0
                    number = parse_numbers(pa.array([value], TEXT), ".", None)[0]
                    same = self.lenient(cells) == number
                if not same.any():
                    raise InputError(
                        option("where"),
                        f" asks for {value!r}, but the column {self.names[k]!r} holds "
                        f"{quoted(cells.to_pylist())}. Choose among these.",
                    )
                found |= same
            kept &= found[np.asarray(coded.indices)]
        if wanted and not kept.any():
            raise InputError("No row meets all the conditions of ", option("where"), ". Drop one.")
        if wanted:
            rule = " and ".join(f"{self.names[k]!r} is {quoted(v)}" for k, v in wanted.items())
            note(f"Kept the {kept.sum():,} of {len(self):,} rows in which {rule}.")
        return kept

    def question(self, *parts: str) -> InputError:
        """Return an error that asks the user, and shows the first rows."""
        shown = range(min(len(self.names), 10))
        rows = list(zip(*(self.text(k, slice(3)).to_pylist() for k in shown), strict=True))
        lines = [
            ", ".join(cell[:30] for cell in row) + ", ..." * (len(self.names) > len(shown))
            for row in [self.names[: len(shown)]] * self.named + [*map(list, rows)]
        ]
        return InputError(*parts, f" The table starts: {' / '.join(f'[{x}]' for x in lines)}")


def conditions(where: Where) -> list[tuple[str, str]]:
    """Return the column and the value of each condition."""
    if isinstance(where, Mapping):
        return [
            (name, str(value))
            for name, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    parts = [
        str(text).partition("=") for text in ([where] if isinstance(where, str) else where or ())
    ]
    if bad := [name for name, sign, _ in parts if not sign]:
        raise InputError(option("where"), f" has {bad[0]!r}, but must be like COLUMN=VALUE.")
    return [(name.strip(), value.strip()) for name, _, value in parts]


def _factorized(cells: pd.Series) -> tuple[Index, pd.Index]:
    """Return each cell's code, -1 if missing, and the distinct values, whole floats as integers."""
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # lists and the like
        codes, distinct = pd.factorize(cells.astype(str))
    if isinstance(distinct.dtype, pd.api.extensions.ExtensionDtype) and distinct.dtype != "str":
        distinct = pd.Index(distinct.tolist(), tupleize_cols=False)
    if distinct.dtype.kind == "f" and (abs(distinct) < 2**53).all() and not (distinct % 1).any():
        distinct = distinct.astype(np.int64)
    return codes, distinct


def _plain_integers(cells: Any) -> Any:
    """Return the cells as integers if all are digits without a leading zero, else None."""
    if pc.ascii_is_decimal(cells[:50]).false_count or pc.ascii_is_decimal(cells).false_count:
        return None
    lengths = np.asarray(pc.binary_length(cells))
    if (
        lengths.max(initial=0) > 18
        or (np.asarray(pc.starts_with(cells, "0")) & (lengths > 1)).any()
    ):
        return None
    return np.asarray(cells.cast(pa.int64()))


def _lost_digits(node: str) -> InputError:
    return InputError(
        f"The node {node} is stored as a float, which has lost its last digits. Load or export "
        "the ids as text or as integers."
    )


def _joined(parts: list[pd.Index]) -> pd.Index:
    """Join labels so that a node is the same in all columns, and no digit of an id is lost."""
    for part in parts:
        if part.dtype.kind == "f" and (abs(part) >= 2**53).any():
            raise _lost_digits(f"{abs(part).max():.0f}")
    if len({part.dtype for part in parts}) == 1 and parts[0].dtype != object:
        return parts[0].append(parts[1:])
    labels = [label for part in parts for label in part.tolist()]
    if pd.api.types.infer_dtype(labels) in ("mixed-integer", "mixed") and all(
        isinstance(label, str | int | float | np.number) for label in labels
    ):
        return as_labels([str(label).strip() for label in labels])  # 1 and "1" are one node
    return pd.Index(labels, tupleize_cols=False)
