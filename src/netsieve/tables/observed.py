"""The roles of columns in a table of observations: variables, labels and annotations."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ..core.errors import InputError, option, phrase
from ..core.notes import note, quoted
from ..core.types import Mask
from .columns import WIDEST, Columns
from .labels import are_alike, are_labels, is_regular, is_sorted
from .layout import names_rows
from .names import as_labels, is_count, is_identifier, key, shape_of
from .words import (
    ANNOTATIONS,
    CALENDAR,
    DESIGN,
    FEATURES,
    OBSERVATIONS,
    SUBJECTS,
    TIMES,
    means,
)


def labelling(
    table: Columns, free: list[int], words: Mask, chosen: bool, turned: bool = False
) -> list[int]:
    """Return those of the `free` columns that label observations. Ask if their labels repeat.

    `words` marks the columns of text. If the user has `chosen` the variables, only a column
    of subjects is asked about. In a table that was `turned`, values label nothing.
    """
    times = _parts_of_time(table, free)
    found: list[int] = []
    for k in free:
        known = words[k] or k in times or _is_named_label(table, k) or _is_clock(table, k, found)
        if known or (not turned and _has_label_values(table, k, found, chosen)):
            found.append(k)
    repeating = [
        table.names[k]
        for k in found
        if k not in times and 1 < len(table.text(k).unique()) < len(table)
        if not chosen or means(table.names[k], SUBJECTS)
    ]
    if repeating:
        remedy = phrase(
            "Read such a column with keep= and analyse it with subjects= or covariates=, or "
            "leave it out with drop=.",
            "Name such a column with --subjects or --covariates, or leave it out with --drop.",
            *("keep", "subjects", "covariates", "drop"),
        )
        problem = (
            f"The values of {quoted(repeating)} repeat, so rows that share one may be related. "
        )
        raise InputError(problem, remedy)
    if named := [table.names[k] for k in found if table.names[k]]:
        note(f"The column(s) {quoted(named)} label the observations, and are no variables.")
    return found


def _is_named_label(table: Columns, k: int) -> bool:
    """Whether a column is a stored index, or has whole numbers named as ids, subjects or groups."""
    name = table.names[k]
    named = (name and is_identifier(name)) or means(name, OBSERVATIONS, DESIGN)
    return k < table.levels or not (k or name) or (named and table.kind(k) == "whole")


def _is_clock(table: Columns, k: int, labels: list[int]) -> bool:
    """Whether a column with only `labels` before it gives each row a time, in order."""
    if k > len(labels) or not means(table.names[k], TIMES):
        return False
    steps = np.diff(table.lenient(table.text(k)))
    return bool((steps > 0).all() or (steps < 0).all())


def _parts_of_time(table: Columns, ks: list[int]) -> list[int]:
    """Return columns such as year and quarter if together, and only so, they tell rows apart."""
    parts = [k for k in ks[:WIDEST] if means(table.names[k], CALENDAR) and table.kind(k) == "whole"]
    joint = len(parts) > 1 and not any(map(table.is_unique, parts))
    return parts if joint and _times(table, parts).is_unique else []


def _times(table: Columns, parts: list[int]) -> pd.Index:
    """Return the place in time, from 1, of each row's year, month and so on."""
    parts = sorted(parts, key=lambda k: CALENDAR.find(key(table.names[k])))
    values = np.column_stack([table.lenient(table.text(k)) for k in parts])
    return pd.Index(np.unique(values, axis=0, return_inverse=True)[1] + 1, name="time")


def _has_label_values(table: Columns, k: int, labels: list[int], chosen: bool) -> bool:
    """Whether a column labels the rows by its values. Ask if it may, unless variables are `chosen`.

    A price or a growing economy may be sorted and lie in a band, so signs alone drop no column.
    Ids come first, so further right it takes two signs to raise the question. None does in a
    time series, whose measurements rise, and a band does not in a table of counts.
    """
    if k >= WIDEST or means(table.names[k], TIMES) or any(map(table.is_time, labels)):
        return False
    first = k == len(labels) and all(is_count(as_labels(table.text(j))) for j in labels)
    counts = "real" not in map(table.kind, range(len(table.names))[:WIDEST])
    ordered, verdict = is_sorted(table, k) or is_regular(table, k), are_labels(table, k)
    if verdict is False or not (ordered or (table.is_unique(k) and (first or not counts))):
        return False
    if first and is_regular(table, k):
        return True
    if (verdict or k == len(labels)) and not chosen:
        sign = "only goes up" if is_sorted(table, k) else "has whole numbers in a band or a cycle"
        raise table.question(
            f"The column {table.names[k]!r} {sign}, as ids do. If it is no variable, leave it out "
            "with ",
            option("drop"),
            ". If it is one, name all variables with ",
            option("columns"),
            ".",
        )
    return False


def row_labels(table: Columns, labels: list[int]) -> pd.Index | None:
    """Return the first of some columns that tells all rows apart, and is more than a count.

    Times keep their name, by which an analysis knows them.
    """
    if parts := _parts_of_time(table, labels):
        return _times(table, parts)
    found = []
    for k in filter(table.is_unique, labels):
        name = table.names[k] if means(table.names[k], TIMES) else "date"
        time = table.is_time(k)
        cells = (
            pd.Index(table.values(k))
            if time and table.kind(k) == "real"
            else as_labels(table.text(k))
        )
        found.append(cells.rename(name if time else None))
    return min(found, key=is_count, default=None)


def names_subjects(name: object) -> bool:
    """Say whether a column's name says that it identifies subjects."""
    return isinstance(name, str) and (key(name) == "id" or means(name, SUBJECTS))


def is_turned(table: Columns, words: Mask) -> bool:
    """Whether the variables are in the rows, as the labels say. Ask if only the shape says so."""
    if len(table) < 2 or words[1:].all():
        return False
    heads = [table.names[k] for k in np.flatnonzero(~words[1:])[:200] + 1]
    corner, side = table.names[0], table.sample(0).to_pylist()
    named = table.kind(0) == "text" or (table.kind(0) == "whole" and table.is_unique(0))
    features = named and any(means(word, FEATURES) for word in (corner, _stem(side)))
    samples = table.is_time(0) or any(means(word, OBSERVATIONS) for word in (corner, _stem(side)))
    turned = features or means(_stem(heads), OBSERVATIONS)
    upright = samples or not named or means(_stem(heads), FEATURES) or _may_be_amounts(table)
    if (turned and upright) or not (turned or upright or _has_few_names(table, heads, side)):
        raise table.question(
            "The rows may be variables, such as genes, and the columns observations. Pass ",
            option("transpose", True),
            " if so, or else ",
            option("transpose", False),
            ".",
        )
    return turned


def _may_be_amounts(table: Columns) -> bool:
    """Whether the first column has unsorted numbers, under a heading that does not say id."""
    corner = key(table.names[0])
    return not (table.kind(0) == "text" or not corner or "id" in corner or is_sorted(table, 0))


def _has_few_names(table: Columns, heads: list[str], side: list[str]) -> bool:
    """Whether the rows are too few to be genes, or the headings show that they are none."""
    mute = not table.named or means(table.names[0], "|(row)?names?|id|index|x|symbol|unnamed0")
    numbered = table.named and all(shape_of(name) != name for name in heads)
    if table.kind(0) != "text" or not (mute or numbered):
        return True
    most = (1000, 50, 20)[mute + numbered - bool(_stem(side))]
    return len(table) <= max(2 * len(heads), most)


def _stem(names: list[str]) -> str:
    """Return the word in a series of numbered names: "gsm" for GSM7 and GSM12. Else ""."""
    stems = {re.sub(r"\d+", "", key(name)) if re.search(r"\d", name) else "" for name in names}
    return stems.pop() if len(stems) == 1 else ""


def annotating(table: Columns, words: Mask, dropped: list[str | int]) -> tuple[bool, Mask]:
    """Return whether the first column names the variables in the rows, and which describe them.

    A name in `dropped` that is a column's, and no variable's, is taken off that list.
    """
    names, aside = table.names, words.copy()
    numbered = table.kind(0) == "whole" and table.is_unique(0)
    row_names = names_rows(table) or (numbered and table.kind(len(names) - 1) == "real")
    if table.named:
        row_names |= means(names[0], FEATURES)
        for name in set(dropped) & set(names) - set(table.text(0).to_pylist()):
            aside[names.index(str(name))] = True
            dropped.remove(name)
        aside |= [means(name, ANNOTATIONS, FEATURES) for name in names]
        _refuse_odd(table, [k for k in range(row_names, len(names)) if not aside[k]])
    aside[0] &= not row_names
    if aside.any():
        note(f"Left out the annotations {quoted(np.array(names)[aside].tolist())}.")
    return row_names, aside


def _refuse_odd(table: Columns, observations: list[int]) -> None:
    """Ask about a column that is unlike a numbered series of others, in name and in numbers."""
    shapes = Counter(shape_of(table.names[k]) for k in observations)
    lone = [k for k in observations if shapes[shape_of(table.names[k])] == 1]
    series = sorted(set(observations) - set(lone))[:5]
    for k in lone[:WIDEST] if len(series) > 2 else ():
        if is_identifier(table.names[k]) or not any(are_alike(table, [k, j]) for j in series):
            raise table.question(
                f"The column {table.names[k]!r} is unlike the others. If it is no observation, "
                "leave it out with ",
                option("drop"),
                ". If it is one, number it like the others.",
            )
