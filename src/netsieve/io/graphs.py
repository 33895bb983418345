"""Files that list nodes and edges: GraphML, GEXF, GML, Pajek and SIF."""

import re
from xml.etree.ElementTree import fromstring

lazy import networkx as nx

from ..core.errors import InputError, option
from ..core.notes import quoted
from ..tables.columns import Where, conditions
from ..tables.networks.graphs import Graph, Networks, Nodes, listed_graph
from .files import decode, parsing
from .gexf import read_gexf
from .graphml import read_graphml
from .pajek import read_pajek

GRAPHS = {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML", ".sif": "SIF"}
GRAPHS |= dict.fromkeys((".net", ".paj", ".pajek"), "Pajek")


def read_graph(data: bytes, kind: str, encoding: str | None, where: Where) -> Graph:
    """Return the graph in a file, under its nodes' names, with the edges that match `where`."""
    with parsing(name := GRAPHS[kind]):
        if name in ("GraphML", "GEXF"):
            networks = (read_graphml if name == "GraphML" else read_gexf)(fromstring(data))
        else:
            reader = {"GML": _gml, "Pajek": read_pajek, "SIF": _sif}[name]
            networks = reader(decode(data, encoding))
    rules = conditions(where)
    if len(networks) != 1:
        chosen = [value for column, value in rules if column == "network"]
        if len(chosen) != 1 or chosen[0] not in networks:
            raise InputError(
                f"It holds {len(networks)} networks: {quoted(networks)}. Choose one with ",
                option("where", f"network={next(iter(networks), '')}"),
                ".",
            )
        networks = {"": networks[chosen[0]]}
        rules.remove(("network", chosen[0]))
    [(nodes, edges, directed)] = networks.values()
    relations = dict.fromkeys(edge[3].get("relation") for edge in edges if name == "Pajek")
    if len(relations) > 1 and "relation" not in dict(rules):
        raise InputError(
            f"It holds several relations: {quoted(relations)}. Choose with ",
            option("where", f"relation={next(filter(None, relations), '')}"),
            ", once for each that you want.",
        )
    return listed_graph(nodes, edges, directed, [f"{column}={value}" for column, value in rules])


def _gml(text: str) -> Networks:
    def respell(token: re.Match[str]) -> str:
        # Published files repeat edges without saying that they are multigraphs, and igraph
        # writes 1e-05 and NaN, of which NetworkX reads only a part.
        if token["whole"]:
            return f"{token['whole']}.0"
        if token["special"]:
            return f" {token['special'].upper()}"
        return token[0] + " multigraph 1 " if token["graph"] else "" if token["multi"] else token[0]

    tokens = (
        r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?P<multi>\bmultigraph\s+\d)'
        r"|(?<![\w.])(?P<whole>\d+)(?=[eE][-+]?\d)| (?P<special>NaN|-?Inf)\b"
    )
    graph = nx.parse_gml(re.sub(tokens, respell, text), label=None)
    edges = [
        (i, j, not facts.pop("directed", graph.is_directed()), facts)
        for i, j, facts in graph.edges(data=True)
    ]
    if not graph.is_directed() and not all(edge[2] for edge in edges):
        raise InputError(
            "It has directed edges in an undirected graph. Add 'directed 1' to the graph."
        )
    return {"": (dict(graph.nodes.items()), edges, graph.is_directed())}


def _sif(text: str) -> Networks:
    """Read lines of a source, a type of interaction and targets. A repeat counts once."""
    nodes: Nodes = {}
    found: dict[tuple[str, str, str], None] = {}
    for number, line in enumerate(text.splitlines(), 1):
        cells = list(
            filter(None, map(str.strip, line.split("\t" if "\t" in text[:100_000] else None)))
        )
        if len(cells) == 2:
            raise ValueError(f"line {number} has two cells, not a source, a type and targets")
        nodes.update((name, {}) for name in cells[:1] + cells[2:])
        found.update(((cells[0], target, cells[1]), None) for target in cells[2:])
    return {"": (nodes, [(i, j, False, {"interaction": kind}) for i, j, kind in found], True)}
