"""What an analysis found, in words, tables and figures. The commands and the report show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from ..core.results import with_row_labels

SOURCES = {
    "genovese": "Genovese, Roeder and Wasserman 2006, doi:10.1093/biomet/93.3.509.",
    "rebafka": "Rebafka, Roquain and Villers 2019, arXiv:1907.10176.",
    "kilian": "Kilian, Rebafka and Villers 2024, arXiv:2402.19021.",
    "epskamp": "Epskamp, Borsboom and Fried 2018, doi:10.3758/s13428-017-0862-1.",
    "liu": "Liu 2013, doi:10.1214/13-AOS1169.",
    "ren": "Ren et al. 2015, doi:10.1214/14-AOS1286.",
    "jankova": "Jankova and van de Geer 2017, doi:10.1007/s11749-016-0503-5.",
    "jankova-glasso": "Jankova and van de Geer 2015, doi:10.1214/15-EJS1031.",
    "george": "George and McCulloch 1993, doi:10.1080/01621459.1993.10476353.",
    "besag": "Besag and Clifford 1989, doi:10.1093/biomet/76.4.633.",
    "squartini": "Squartini and Garlaschelli 2011, doi:10.1088/1367-2630/13/8/083001.",
    "saracco": "Saracco et al. 2017, doi:10.1088/1367-2630/aa6b38.",
}


class Figure(NamedTuple):
    """A call of the function `plot` in `netsieve.plots`, made only when it is asked for."""

    plot: str
    arguments: tuple[Any, ...]
    caption: str
    options: dict[str, Any] | None = None
    wide: bool = False


class Step(NamedTuple):
    """What to run after a result that is empty or undecided.

    Attributes
    ----------
    purpose : str
        The start of a sentence, such as "To rank every pair".
    code : str
        A line of Python. A command puts its own whole command line here.
    options : dict
        What that command line changes, by flag. True stands for a flag without a value, and a
        `Path` for the ending of a new file's name.
    """

    purpose: str
    code: str
    options: dict[str, Any]


@dataclass
class Findings:
    """One section of output.

    Attributes
    ----------
    title : str
    summary : list of str
        The result in plain words.
    tables : dict of str to DataFrame
        By caption. The terminal shows these.
    details : callable
        Returns the further tables that only a report shows.
    figures : list of Figure
    diagnostics, methods : list of str
    sources : list of str
        Keys of `SOURCES`.
    terms : dict of str to str
        The meaning of each abbreviation and notation in this section.
    next_step : Step or None
    """

    title: str
    summary: list[str]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    details: Callable[[], dict[str, pd.DataFrame]] = dict
    figures: list[Figure] = field(default_factory=list)
    diagnostics: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)
    next_step: Step | None = None


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 edge" or "2,000 edges"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def at_level(fdr: float) -> str:
    """Return the words for a level."""
    return f"at a false discovery rate of {100 * fdr:g}%"


def joined(words: Sequence[str]) -> str:
    """Return words as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def as_text(table: pd.DataFrame, rows: int) -> tuple[list[str], list[list[str]], list[bool]]:
    """Return the header, the first `rows` rows as text, and which columns hold numbers."""
    table = with_row_labels(table).head(rows)
    numeric = [
        column.dtype.kind in "iuf" and name not in ("source", "target", "node", "motif", "")
        for name, column in table.items()
    ]
    columns = [
        list(map(_number if is_number else _name, column.tolist()))
        for (_, column), is_number in zip(table.items(), numeric, strict=True)
    ]
    return list(map(_name, table.columns)), list(map(list, zip(*columns, strict=True))), numeric


def _name(value: Any) -> str:
    return printable(str(value))


def printable(text: str) -> str:
    """Return text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def _number(value: float) -> str:
    if value != value:
        return ""
    if isinstance(value, int) or 1e5 <= abs(value) < 1e13:
        return f"{value:,.0f}"
    return f"{value:,.1f}" if 100 <= abs(value) < 1e5 else f"{value:.3g}"
