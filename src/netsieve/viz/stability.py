"""How often edges and ranks return in subsamples."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..edges.stability import STABLE, Stability
from .style import BLUE, GREY, axes, legend, room, shortened, title, type_size

_NAMED = 40  # rows, at most


def _room_for_names(ax: Axes) -> int:
    """Return how many rows can be named, at 9 points each, between the title and the legend."""
    return int(np.clip((room(ax)[1] - 70) // 9, 1, _NAMED))


def _name_rows(ax: Axes, names: list[str]) -> None:
    ax.set_yticks(range(len(names)), names, parse_math=False, fontsize=min(type_size(ax), 7.5))
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)


def _size(rows: int) -> tuple[float, float]:
    return 5.5, max(1.5 + 0.14 * rows, 3) if rows <= _NAMED else 4.2


def stability(result: Stability, *, ax: Axes | None = None) -> Axes:
    """Draw how often each edge returned, and each other pair that came up at least half the time.

    The pairs are named if they are at most 40, and the axes have room.

    Parameters
    ----------
    result : DataFrame
        The table from `netsieve.stability`.
    ax : Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import netsieve as ns
    >>> from matplotlib.figure import Figure
    >>> data = ns.simulate_gaussian("hub", n=100, p=10, rng=0).data
    >>> found = ns.stability(data, repeats=5, rng=0)
    >>> ns.plots.stability(found, ax=Figure().add_subplot()).get_title()
    'Stability of the edges'
    """
    shown = result[result["listed"] | (result["stability"] >= 0.5)]
    shown = shown.sort_values("stability", ascending=False, kind="stable")
    ax = axes(ax, _size(len(shown)))
    named, listed = len(shown) <= _room_for_names(ax), shown["listed"].values
    places, shares = np.arange(len(shown)) + (not named), shown["stability"].to_numpy()
    style: dict[str, Any] = {
        "markersize": 4 if named else 2,
        "clip_on": False,
        "rasterized": len(shown) > 5000,
    }
    for chosen, marker, colour, label in (
        (listed, "o", BLUE, "edge of the whole table"),
        (~listed, "x", GREY, "other pair"),
    ):
        if chosen.any():
            ax.plot(shares[chosen], places[chosen], marker, color=colour, label=label, **style)
    if named:
        ends = (shortened(shown[end].tolist(), 12) for end in ("source", "target"))
        link = " \u2192 " if result.attrs.get("directed") else " \u2013 "
        _name_rows(ax, list(map(link.join, zip(*ends, strict=True))))
        ax.grid(axis="y", color="#eeeeee")
    else:
        ax.set(ylabel="pairs, the most stable first", ylim=(1.02 * len(shown), -0.02 * len(shown)))
    ax.axvline(STABLE, color="black", linewidth=0.6, linestyle=":")
    ax.set(xlim=(0, 1.02), xlabel="subsamples that list the pair")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    title(ax, "Stability of the edges")
    legend(ax)
    return ax


def node_ranks(result: Stability, *, ax: Axes | None = None) -> Axes:
    """Draw the ranks of the strongest nodes, each with its range in 90% of the subsamples.

    It draws 40 nodes, or as many as the axes have room for.

    Parameters
    ----------
    result : DataFrame
        The table from `netsieve.stability`.
    ax : Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import netsieve as ns
    >>> from matplotlib.figure import Figure
    >>> data = ns.simulate_gaussian("hub", n=100, p=10, rng=0).data
    >>> found = ns.stability(data, repeats=5, rng=0)
    >>> ns.plots.node_ranks(found, ax=Figure().add_subplot()).get_xlabel()
    'rank by strength'
    """
    ax = axes(ax, _size(min(len(result.nodes), _NAMED)))
    nodes = result.nodes.head(_room_for_names(ax))
    places = np.arange(len(nodes))
    ax.hlines(places, nodes["lower"], nodes["upper"], GREY, label="90% of the subsamples")
    ax.plot(nodes["rank"], places, "o", color=BLUE, markersize=4, label="whole table")
    _name_rows(ax, shortened(nodes["node"].tolist()))
    ax.set(xlabel="rank by strength", xlim=(0.5, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    title(ax, "Stability of the nodes' order")
    legend(ax)
    return ax
