"""Whether an input that does not state its kind may be another kind than it was read as."""

from dataclasses import replace

import numpy as np
import pandas as pd
lazy from scipy.sparse.csgraph import connected_components

from ...core.errors import Message, option, phrase
from ...core.network import Network
from ...core.types import Index
from ..columns import Columns
from ..names import is_count, named_ends, twin_ends

_FEWEST = 10  # links; fewer show no pattern, and support no verdict


def numbers_two_kinds(
    table: Columns, ends: tuple[int, int], i: Index, j: Index, nodes: pd.Index
) -> bool:
    """Whether the ends of a list may be ids of different things, such as users and films.

    They may if their names are unrelated or, without names, if each runs through its own range.
    """
    names = [table.names[end] for end in ends]
    if nodes.dtype.kind not in "iu" or not len(i):
        return False
    if table.named and not names[0].isdecimal():
        return not (named_ends(names) or twin_ends(names) or max(map(len, names)) < 2)
    fewer, more = sorted(
        (nodes[np.bincount(end).nonzero()[0]].sort_values() for end in (i, j)), key=len
    )
    return is_count(fewer) and is_count(more) and len(more) > 1.5 * len(fewer) > 7


def direction_doubt(
    network: Network, two_kinds: bool = False, one_mode: bool = False
) -> str | None:
    """Return what to ask before a verdict on a network whose input did not state its kind.

    `two_kinds` says that the two columns number things with different names, and `one_mode`
    that the user has ruled out two sets of nodes.
    """
    if network.n_edges < _FEWEST:
        return None
    links = network.adjacency.astype(bool)
    sent, received = np.diff(links.indptr), np.bincount(links.indices, minlength=links.shape[0])
    chains = float(sent.astype(float) @ received)
    if two_kinds and not one_mode:
        return TWO_KINDS
    if not chains:
        return _asking("No source is a target", not one_mode)
    if links.multiply(links.T).nnz:
        return None
    by_chance = (chains / links.nnz) ** 2 / 2  # the mutual pairs that the degrees predict
    if by_chance > 5 or _follows_an_order(network, chains, sent + received):
        return _asking("No link is returned, as in a list of undirected edges", False)
    return None


def with_doubt(network: Network, doubt: str | None) -> Network:
    """Return the network with a question that `Cleaning.require_settled` will ask."""
    return replace(network, cleaning=replace(network.cleaning, doubt=doubt))


def _follows_an_order(network: Network, chains: float, degrees: Index) -> bool:
    """Whether all links run one way in some order of the nodes, which is no hierarchy.

    In an undirected graph that is listed so, about a third of the paths of two links are
    `chains`, which run through their middle node. In a hierarchy few are.
    """
    i, j, _ = network.edge_arrays()
    if (i < j).all() or (i > j).all():
        return True
    parts = connected_components(network.adjacency.copy(), connection="strong")[0]
    return parts == network.n_nodes and bool(8 * chains > degrees @ (degrees - 1.0) / 2)


def _asking(sign: str, sides: bool) -> Message:
    return Message(
        f"{sign}. Say what the links are: ",
        phrase("pass ", "add "),
        *[option("bipartite", True), " for two sets of nodes, "] * sides,
        option("directed", False, "--undirected"),
        " if they have no direction, or ",
        option("directed", True),
        " if they run from source to target",
        phrase(" (to read_network or as_network).", "."),
    )


TWO_KINDS = _asking(
    "The two columns may number different things, so that 1 in each is not one node", True
)
MARKED = _asking("The nodes are marked as two sides, and every link runs between these", True)
