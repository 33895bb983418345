import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

import netsieve as ns
from netsieve.tables.networks.convert import convert

MATRIX = np.array([[0, 2, 0, 0], [1, 0, -3, 0], [0, 0, 0, 0], [0, 0, 0, 0]], dtype=float)
NAMES = ["d", "a", "c", "alone"]
FRAME = pd.DataFrame(MATRIX, NAMES, NAMES)


@pytest.mark.parametrize(
    "graph",
    [
        FRAME,
        FRAME[NAMES[::-1]],
        nx.from_pandas_adjacency(FRAME, create_using=nx.DiGraph),
        ns.as_network(FRAME).to_networkx(),
        ns.as_network(FRAME).to_igraph(),
    ],
)
def test_labels_order_and_isolated_nodes_survive(graph):
    network = ns.as_network(graph)
    assert network.nodes.tolist() == NAMES
    assert_array_equal(network.adjacency.toarray(), MATRIX)


@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist, sparse.csc_matrix, sparse.csr_array])
def test_matrices_run_from_row_to_column_and_stay_writable(kind):
    matrix = kind(MATRIX)
    assert_array_equal(ns.as_network(matrix).adjacency.toarray(), MATRIX)
    assert not sparse.issparse(matrix) or matrix.data.flags.writeable


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-2, 2)), min_size=1))
def test_repeats_add_up_and_what_is_dropped_is_counted(edges):
    network = ns.as_network(pd.DataFrame(edges, columns=["Source", "Target", "Weight"]))
    links = [(i, j) for i, j, weight in edges if weight and i != j]
    sums = {pair: sum(w for *ends, w in edges if tuple(ends) == pair) for pair in links}
    found = {(i, j): weight for i, j, weight in network.to_pandas().itertuples(index=False)}
    assert found == {pair: total for pair, total in sums.items() if total}
    assert network.cleaning.duplicates == len(links) - len(set(links))
    assert network.cleaning.self_loops == sum(i == j and w != 0 for i, j, w in edges)


def test_undirected_edges_count_once_and_become_mutual_pairs():
    graph = igraph.Graph([(0, 1), (1, 0), (1, 2)])
    assert (ns.as_network(graph).n_edges, ns.as_network(graph).cleaning.duplicates) == (2, 1)
    assert ns.as_network(graph, directed=True).n_edges == 4


def test_tuple_labels_stay_whole():
    graph = nx.grid_2d_graph(2, 2)
    assert nx.utils.edges_equal(ns.as_network(graph).to_networkx().edges, graph.edges)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (np.ones((2, 3)), "must be square"),
        ([[0, np.nan], [1, 0]], "from 0 to 1 is NaN"),
        ([["a", "b"], ["c", "d"]], "real numbers"),
        ("edges.csv", "read_network"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), "lacks its source"),
        (FRAME.rename(index={"d": "e"}), "row 'e' has no column"),
    ],
)
def test_bad_input_names_its_cause(graph, message):
    with pytest.raises(ValueError, match=message):
        ns.as_network(graph)


def test_a_directed_graph_is_not_symmetrised():
    with pytest.raises(ValueError, match="is directed"):
        ns.as_network(MATRIX, directed=False)


def test_weights_that_cancel_leave_no_link_and_no_attribute():
    rows = [("a", "b", 0.1, "p"), ("b", "a", 0.2, "p"), ("a", "b", -0.3, "p"), ("b", "c", 2, "q")]
    network = ns.as_network(
        pd.DataFrame(rows, columns=["from", "to", "weight", "tag"]), directed=False
    )
    assert network.to_pandas().to_numpy().tolist() == [["b", "c", 2, "q"]]
    assert "add up to 0" in network.notes[-1]


MARKED = nx.bipartite.random_graph(5, 7, 0.5, seed=0)


@pytest.mark.parametrize(
    "graph", [MARKED, igraph.Graph.Bipartite([node >= 5 for node in MARKED], list(MARKED.edges))]
)
def test_marked_sides_make_a_graph_bipartite_unless_the_user_says_otherwise(graph):
    assert convert(graph).adjacency.shape == (5, 7)
    with pytest.raises(ns.InputError, match="bipartite=True"):
        ns.as_network(graph).cleaning.require_settled()
    assert ns.as_network(graph, directed=False).cleaning.doubt is None


def test_metrics_and_models_see_the_sides_of_a_marked_graph():
    graph = nx.davis_southern_women_graph()
    sided = ns.as_bipartite(graph)
    assert ns.suitable_models(graph) == ns.suitable_models(sided)
    pd.testing.assert_frame_equal(ns.degrees(graph), ns.degrees(sided))


@pytest.mark.parametrize(("name", "ids"), [("nr", range(70, 106, 3)), ("SUID", range(82, 70, -1))])
def test_the_numbers_of_rows_are_no_weights(name, ids):
    edges = pd.DataFrame({name: ids, "source": range(12), "target": range(1, 13)})
    assert set(ns.as_network(edges).adjacency.data) == {1}


def test_an_attribute_named_like_an_end_stays_in_the_table():
    edges = pd.DataFrame({"gene_a": list("abc"), "gene_b": list("bca"), "source": list("XXY")})
    table = ns.as_network(edges).to_pandas()
    assert (list(table["source"]), list(table["source_attribute"])) == (list("abc"), list("XXY"))


@pytest.mark.parametrize("label", [int, "p{}".format])
def test_lists_of_friends_are_no_matrix_and_no_edge_list(label):
    friends = {f"friend{k}": (np.arange(12) + k) % 12 + 1 for k in (1, 2, 3)}
    with pytest.raises(ns.InputError, match="neighbours of a node"):
        ns.as_bipartite(pd.DataFrame({"ego": range(1, 13), **friends}).map(label))


CHAIN = pd.DataFrame({"from": range(12), "to": range(1, 13)})
SHUFFLED = np.random.default_rng(0).permutation(12)


@pytest.mark.parametrize(
    "values", [10**7 + 999_983 * SHUFFLED, 1100 + 250 * SHUFFLED, np.arange(1, 13) ** 2]
)
def test_weights_that_look_like_ids_are_neither_taken_nor_lost_in_silence(values):
    with pytest.raises(ns.InputError, match=r"'x'.*look like ids"):
        ns.as_network(CHAIN.assign(x=values))
    for network in (
        ns.as_network(CHAIN.assign(x=values), weight="x"),
        ns.as_network(CHAIN.assign(count=values)),
    ):
        assert network.adjacency.data.tolist() == values.tolist()


@pytest.mark.parametrize(
    ("name", "others"),
    [("x", []), ("value", ["amount", "flow"]), ("amount", ["x"]), ("combined_score", ["x"])],
)
def test_the_surest_name_gives_the_weights(name, others):
    edges = CHAIN.assign(**dict.fromkeys(others, SHUFFLED % 2 + 1), **{name: 4**SHUFFLED})
    assert ns.as_network(edges).adjacency.data.tolist() == (4**SHUFFLED).tolist()


def test_a_product_code_does_not_compete_with_the_weights():
    network = ns.as_network(CHAIN.assign(k=100199, v=4**SHUFFLED))
    assert network.adjacency.data.tolist() == (4**SHUFFLED).tolist()


def test_the_classes_of_nodes_are_no_ends_although_they_are_named_as_twins():
    names = np.array(list("abcdefghijkl"))
    sexes = {"sex1": list("FM" * 6), "sex2": list("FFM" * 4)}
    edges = pd.DataFrame({**sexes, "focal": names, "partner": np.roll(names, 1)})
    assert ns.as_network(edges).nodes.tolist() == names.tolist()


def test_twins_with_loops_are_not_split_by_counts_in_the_range_of_their_ids():
    i, j = np.indices((8, 8)).reshape(2, -1) + 1
    counts = (i + j % 7) % 8 + 1
    network = ns.as_network(pd.DataFrame({"node1": i, "node2": j, "n": counts}))
    assert network.adjacency.data.tolist() == counts[i != j].tolist()


def test_a_later_column_with_fewer_names_is_an_attribute():
    visits = {
        "plant": list("abcd" * 3),
        "bee": list("uuvvwwxxyyzz"),
        "family": list("AAAABBBBCCCC"),
    }
    network = ns.as_bipartite(pd.DataFrame(visits))
    assert (list(network.nodes), list(network.columns)) == (list("abcd"), list("uvwxyz"))


def test_years_may_name_the_rows_of_a_matrix():
    seen = pd.DataFrame({name: (SHUFFLED >> k) % 2 for k, name in enumerate(["ant", "bee", "fly"])})
    seen = seen.assign(moth=1 - seen["ant"]).set_axis(pd.RangeIndex(2001, 2013, name="year"))
    assert (ns.as_bipartite(seen.reset_index()).adjacency.toarray() == seen.to_numpy()).all()


def test_codes_of_the_nodes_are_no_weights():
    i, j = np.nonzero(1 - np.eye(6))
    codes, weights = np.array([840, 4, 276, 36, 156, 76]), 7 * (i + j) % 11 + 1
    trade = pd.DataFrame({"from": i, "to": j, "m49": codes[j], "usd": weights})
    assert ns.as_network(trade).adjacency.data.tolist() == weights.tolist()


def test_a_list_that_starts_with_its_dates_is_no_matrix():
    i, j = np.nonzero(1 - np.eye(5))
    days = pd.date_range("2020", periods=20).astype(str)
    moves = pd.DataFrame({"moved": days, "off": i + 71, "on": j + 71, "cows": 3 + i * j})
    assert ns.as_network(moves).to_pandas()["weight"].tolist() == moves["cows"].tolist()
