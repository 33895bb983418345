"""Files as people save them give what clean files give."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import mmwrite
from scipy.sparse import coo_array

import netsieve as ns

EDGES = "source,target,weight\nAnaïs,007,1.5\n007,NA,2\nNA,1e3,0.25\n1e3,Anaïs,3\nNA,007,1\n"
EXPECTED = {
    ("Anaïs", "007"): 1.5,
    ("007", "NA"): 2,
    ("NA", "1e3"): 0.25,
    ("1e3", "Anaïs"): 3,
    ("NA", "007"): 1,
}
NAMES = ["Anaïs", "007", "NA", "1e3"]
MATRIX = pd.DataFrame(
    [[EXPECTED.get((i, j), 0) for j in NAMES] for i in NAMES], NAMES, NAMES, dtype=float
)
BODY = EDGES.partition("\n")[2]


def links(network):
    return {(i, j): weight for i, j, weight in network.to_pandas().iloc[:, :3].to_numpy()}


TEXT_FORMS = {
    "clean": EDGES,
    "tabs": EDGES.replace(",", "\t"),
    "spaces": EDGES.replace(",", "   "),
    "comma and space": EDGES.replace(",", ", "),
    "semicolons": EDGES.replace(",", ";").replace(".", ","),
    "BOM and CRLF": "\ufeff" + EDGES.replace("\n", "\r\n"),
    "Windows-1252": EDGES.encode("cp1252"),
    "UTF-16": EDGES.replace(",", "\t").encode("utf-16"),
    "decomposed accent": EDGES.replace("ï", "i\u0308", 1),
    "blank rows": "\n" + EDGES.replace("\n", "\n,,\n\n"),
    "title": "Grooming, spring 2020\n\n" + EDGES,
    "no header": BODY,
    "header case": " Source ,TARGET, Weight\n" + BODY,
    "SNAP": "# Directed graph\n# FromNodeId\tToNodeId\n" + BODY.replace(",", "\t"),
    "KONECT": "% asym posweighted\n% 5 4 4\n" + BODY.replace(",", " "),
    "R's write.csv": '"","from","to","weight"\n'
    + "".join(f'"{k}","{i}","{j}",{w}\n' for k, ((i, j), w) in enumerate(EXPECTED.items(), 1)),
    "matrix": MATRIX.to_csv(),
    "matrix, columns reversed": MATRIX[NAMES[::-1]].to_csv(),
    "matrix, empty cells": MATRIX.replace(0, np.nan).to_csv(),
    "matrix, semicolons": MATRIX.to_csv(sep=";", decimal=","),
    "R's write.table": MATRIX.to_csv(sep=" ", index_label=False, quoting=2),
}


@pytest.mark.parametrize("content", TEXT_FORMS.values(), ids=TEXT_FORMS)
def test_every_form_of_text_gives_the_same_network(file, content):
    assert links(ns.read_network(file(content))) == EXPECTED


TABLE = pd.DataFrame([(*ends, w) for ends, w in EXPECTED.items()], columns=["from", "to", "weight"])
GRAPH = nx.from_pandas_edgelist(TABLE, "from", "to", "weight", nx.DiGraph)
WRITERS = {
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(EDGES.encode())),
    "a.xlsx": lambda path: TABLE.to_excel(path, index=False, startrow=2, startcol=1),
    "matrix.xlsx": MATRIX.to_excel,
    "a.parquet": TABLE.to_parquet,
    "matrix.parquet": MATRIX.to_parquet,
    "a.graphml": lambda path: nx.write_graphml(GRAPH, path),
    "a.gml": lambda path: nx.write_gml(GRAPH, path),
    "a.net": lambda path: nx.write_pajek(GRAPH, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_network(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert links(ns.read_network(tmp_path / name)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", np.save),
        ("a.mtx", mmwrite),
        ("a.mtx", lambda path, matrix: mmwrite(path, coo_array(matrix))),
        ("a.txt", np.savetxt),
    ],
)
def test_bare_matrices(tmp_path, name, write):
    write(path := tmp_path / name, MATRIX.to_numpy())
    assert_array_equal(ns.read_network(path).adjacency.toarray(), MATRIX)
    listed = b"coordinate" in path.read_bytes()  # the pairs that it leaves out are untested
    assert_array_equal(ns.read_scores(path), MATRIX.replace(0, np.nan) if listed else MATRIX)


def test_options_choose_sheet_columns_and_further_nodes(tmp_path, file):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        MATRIX.to_excel(book, sheet_name="wide")
        TABLE.set_axis(["p", "q", "r"], axis=1).assign(s=9).to_excel(book, sheet_name="long")
    with pytest.raises(ns.InputError, match=r"sheet=.*'wide', 'long'"):
        ns.read_network(path)
    nodes = file("name\n007\nthe loner\n", "nodes.txt")
    network = ns.read_network(path, sheet="long", source="p", target="q", weight="r", nodes=nodes)
    assert links(network) == EXPECTED
    assert set(network.nodes) == {*NAMES, "the loner"}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("0,1,2\n1,0,1\n2,1,0\n", "a.csv", 'edges or a matrix.*layout="edges"'),
        ("", "a.csv", "empty"),
        ("a\nb\nc\n", "a.csv", "one column"),
        (EDGES + "NA,,1\n", "a.csv", "Line 7.*lacks"),
        (EDGES + "NA,x,heavy\n", "a.csv", "Line 7 has 'heavy'"),
        (EDGES + '"NA,x,1\nx,y,2\n', "a.csv", "never closed"),
        (gzip.compress(EDGES.encode())[:-12], "a.csv.gz", "complete"),
        (EDGES, "a.xlsx", "spreadsheet"),
        (EDGES, "a.graphml", "GraphML"),
        (EDGES, "a.npy", "NumPy"),
    ],
)
def test_unreadable_files_are_refused_with_the_cause(file, content, name, message):
    with pytest.raises(ns.InputError, match=f"{name}: .*{message}"):
        ns.read_network(file(content, name))


def test_a_long_table_of_scores_leaves_other_pairs_untested(file):
    scores = ns.read_scores(file(EDGES.replace("weight", "z")))
    assert_array_equal(scores.loc[NAMES, NAMES], MATRIX.replace(0, np.nan))
    with pytest.raises(ns.InputError, match="different scores"):
        ns.read_scores(file(EDGES + "NA,007,5\n"))


SAMPLES = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 4)).round(4), columns=NAMES)
SAMPLE_FORMS = {
    "clean": SAMPLES.to_csv(index=False),
    "row numbers": SAMPLES.to_csv(),
    "row names": SAMPLES.set_axis(list("abcdefghi")).to_csv(index_label="mouse"),
    "semicolons": SAMPLES.to_csv(index=False, sep=";", decimal=","),
    "title": "Levels by cell\n" + SAMPLES.to_csv(index=False),
    "R's write.table": SAMPLES.set_axis(range(1, 10)).to_csv(sep=" ", index_label=False),
}


@pytest.mark.parametrize("content", SAMPLE_FORMS.values(), ids=SAMPLE_FORMS)
def test_every_form_of_a_sample_table_gives_the_same_data(file, content):
    data = ns.read_samples(file(content))
    assert data.columns.tolist() == NAMES
    assert_array_equal(data, SAMPLES)


def test_sample_tables_can_be_turned_and_trimmed(file):
    turned = SAMPLES.T.add_prefix("cell").to_csv()
    assert_array_equal(ns.read_samples(file(turned), transpose=True), SAMPLES)
    path = file(SAMPLES.mask(SAMPLES.iloc[2, 1] == SAMPLES).to_csv(index=False))
    assert np.argwhere(ns.read_samples(path).isna()).tolist() == [[2, 1]]
    assert ns.read_samples(path, drop_incomplete=True).shape == (8, 4)
    assert ns.read_samples(path, drop=["007"]).shape == (9, 3)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("from,to,Time (min)\na,b,30\nb,c,10\nc,a,20\n", "Time (min)"),
        ("30 a b\n10 b c\n20 c a\n", 1),
    ],
)
def test_possible_weights_are_not_left_out_unasked(file, text, column):
    with pytest.raises(ns.InputError, match="The weights may be in"):
        ns.read_network(path := file(text))
    assert list(links(ns.read_network(path, weight=column)).values()) == [30, 10, 20]
    assert list(links(ns.read_network(path, weight=False)).values()) == [1, 1, 1]


def test_several_possible_weights_are_kept_and_asked_about_when_needed(file):
    path = file("source,target,score,correlation,qvalue\na,b,3.5,0.4,0.01\nb,c,2.5,0.3,0.02\n")
    network = ns.read_network(path)
    assert set(links(network).values()) == {1}
    assert list(network.edge_attributes) == ["score", "correlation", "qvalue"]
    with pytest.raises(ns.InputError, match="The weights may be in"):
        ns.read_network(path, weight=True)
    with pytest.raises(ns.InputError, match="Name their column"):
        ns.backbone(network)


@pytest.mark.parametrize("name", ["padj", "p.adjust", "adj.P.Val"])
def test_adjusted_pvalues_are_no_weights(file, name):
    network = ns.read_network(file(f"gene1,gene2,{name}\na,b,0.01\nb,c,0.02\n"))
    assert set(links(network).values()) == {1}
    assert list(network.edge_attributes) == [name]


def test_a_list_whose_ends_come_late_is_not_taken_for_a_matrix(file):
    names = ["school", "room", "grade", "student1", "student2", "contacts"]
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 40, (50, 6)), columns=names)
    with pytest.raises(ns.InputError, match="list of edges or a matrix"):
        ns.read_network(file(table.to_csv(index=False)))


@pytest.mark.parametrize("names", [list("ABCDEFGHIJKLMNOP"), [f"sp{k}" for k in range(1, 13)]])
def test_lettered_or_numbered_columns_are_no_ends_and_no_values(file, names):
    cells = np.random.default_rng(0).integers(0, 2, (50, len(names)))
    table = pd.DataFrame(cells, columns=names)
    assert_array_equal(ns.read_network(file(table.to_csv(index=False))).adjacency.toarray(), cells)


def test_infinite_numbers_before_the_ends_raise_no_warning(file):
    with pytest.raises(ns.InputError, match="The weights may be in"):
        ns.read_network(file("1e999 a b\n1e999 b c\n2.5 c a\n"))


def test_ids_behind_yes_or_no_columns_are_not_taken_for_a_matrix(file):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 2, (80, 3)), columns=["urban", "kin", "caste"])
    table[["supplier", "customer"]] = rng.integers(1, 40, (80, 2))
    with pytest.raises(ns.InputError, match="list of edges or a matrix"):
        ns.read_network(file(table.to_csv(index=False)))
