"""Ordinary files of many programs give the right result, or a question that names the option."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netsieve as ns

INPUTS = Path(__file__).parent / "inputs"


def described(network):
    """Return the kind of a network and its edges, such as "directed: a>b b>c=2"."""
    kind = repr(network).split()[1].rstrip(",")
    edges = network.to_pandas()[["source", "target", "weight"]].itertuples(index=False)
    return f"{kind}: " + " ".join(f"{i}>{j}" + f"={w:g}" * (w != 1) for i, j, w in edges)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("r_filtered.txt", {}, "directed: a>b b>c c>a c>d"),
        (
            "food_web.csv",
            {"header": False},
            "directed: Fox>Eagle Grass>Mouse Mouse>Owl Plant>Rabbit",
        ),
        ("receiver_first.csv", {}, "directed: b>a c>b"),
        ("hash_in_name.csv", {}, "directed: Plot # 1>Plot # 2 Plot # 2>Plot # 3 Plot # 3>Plot # 1"),
        ("string.tsv", {}, "directed: A>B=0.9 A>C=0.7 B>C=0.6"),
        ("string.tsv", {"source": "node1", "weight": 6}, "directed: A>B=0.9 A>C=0.7 B>C=0.6"),
        ("biogrid.txt", {}, "directed: 11>12 12>13 13>11"),
        (
            "biogrid.txt",
            {"source": 8, "target": "official symbol interactor b", "weight": False},
            "directed: AAA>BBB BBB>CCC CCC>AAA",
        ),
        (
            "contacts.txt",
            {"source": 2, "target": 3, "count_repeats": True},
            "directed: 15>16=2 15>22 15>31 16>22",
        ),
        ("contacts.txt", {"source": 2, "target": 3, "where": "5=NUR"}, "directed: 15>16"),
        ("time_first.csv", {}, "directed: 1>2 1>3 2>3 3>4"),
        ("time_first.csv", {"where": {"time": [20, 40.0]}}, "directed: 1>2 2>3"),
        ("cytoscape.sif", {}, "directed: A>B A>C B>C C>D D>A"),
        ("cytoscape.sif", {"where": "interaction=pd"}, "directed: B>C D>A"),
        ("gephi_undirected.csv", {}, "undirected: 0>1 0>2 1>2=2 2>3"),
        ("undirected_both_ways.csv", {"directed": False}, "undirected: a>b=2 b>c=3 c>d"),
        ("gephi.gexf", {}, "directed: a>b=5 a>d b>c=4 c>a c>b=4 d>a"),
        ("gephi.gexf", {"where": "kind=call"}, "directed: a>b=3"),
        ("own_output.json", {}, "directed: a>b a>d b>c c>a"),
        ("exponent.gml", {}, "directed: 0>1=1e-05 1>2=2e+06"),
        ("two_mode.gml", {}, "bipartite: 0>2 0>3 1>2"),
        ("yed_folder.graphml", {}, "directed: A>C C>D"),
        ("default_weight.graphml", {}, "directed: a>b=5 b>c=5"),
        ("two_networks.paj", {"where": "network=trade"}, "directed: y>z z>x"),
        ("two_relations.net", {"where": "relation=likes"}, "directed: a>b"),
        ("partition_first.paj", {}, "directed: algae>snail snail>crab"),
        ("repeated_name.net", {}, "directed: Lee (1)>Lee (2) Lee (2)>Wu"),
        ("konect_dynamic.txt", {}, "directed: 2>3 3>1 3>4"),
        ("konect_repeats.txt", {}, "directed: 1>2=2 1>6 2>3 3>1"),
        ("konect_zero_rating.txt", {}, "bipartite: 1>1 1>2 2>1 2>3"),
    ],
)
def test_networks(name, options, expected):
    assert described(ns.read_network(INPUTS / name, **options)) == expected


@pytest.mark.parametrize(
    ("name", "option", "message"),
    [
        ("food_web.csv", "header", r"\[Plant, Rabbit\] / \[Grass, Mouse\]"),
        ("contacts.txt", "source", r"\[140, 15, 31, MED, ADM\]"),
        ("two_networks.paj", "where", "'friends', 'trade'"),
        ("two_relations.net", "where", "'likes', 'dislikes'"),
        ("error_cells.xlsx", None, "C2 holds the error #DIV/0!"),
        ("uncomputed_formulas.xlsx", None, "C2 has never been computed"),
    ],
)
def test_questions(name, option, message):
    with pytest.raises(ns.InputError, match=message) as caught:
        ns.read_network(INPUTS / name)
    assert caught.value.option == option


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
THREE = '<node id="a"/><node id="b"/><node id="c"/>'
GEXF = "<gexf><graph><nodes><node id='a'/><node id='b'/></nodes><edges>{}</edges></graph></gexf>"
TWICE = "<attvalue for='weight' value='1'/>" * 2
GML = 'Creator "graph [ 1e5" graph [ node [ id 1 label "x 1e5" ] node [ id 2 label "y" ] {} ]'


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "0 1\n1 2\n2 3\n", "directed: 0>1 1>2 2>3"),
        ("a.csv", "0,1\n5,6\n6,7\n7,8\n8,5\n", None),
        ("a.csv", ",0,1,2\n0,a,b,3\n1,b,c,1\n", "directed: a>b=3 b>c"),
        ("a.txt", "1 2 3\n2 3 1\n3 4 2\n4 5 1\n", "directed: 1>2=3 2>3 3>4=2 4>5"),
        ("a.txt", "a b # first\nb c\n", "directed: a>b b>c"),
        ("a.txt", "# my network\na b\nb c\n", "directed: a>b b>c"),
        ("a.txt", "# Undirected graph\n2\t1\n3\t2\n4\t3\n", "undirected: 1>2 2>3 3>4"),
        ("a.txt", "a b {'weight': 2}\nb c {'weight': 3}\n", "directed: a>b=2 b>c=3"),
        ("a.txt", "% sym dynamic\n1 2 -1 9\n2 1 +1 5\n2 3 +1 1\n", "undirected: 2>3"),
        ("a.txt", "% sym positive\n1 2 1 10\n2 1 1 11\n2 3 1 12\n", "undirected: 1>2=2 2>3"),
        ("a.txt", "% sym multisigned\n1 2 -1\n2 1 -1\n2 3 1\n3 2 -1\n", "undirected: 1>2=-2"),
        ("a.txt", "% sym unweighted\n1 2\n2 1\n", "undirected: 1>2"),
        ("a.txt", "1 2 1217567877\n2 3 1217573801\n", "directed: 1>2 2>3"),
        ("a.csv", "who,firm,born,seat\na,x,DE,FR\nb,y,FR,DE\nc,z,DE,DE\n", None),
        ("a.csv", "from,to\na,b,3\nb,c,2\n", "directed: a>b=3 b>c=2"),
        ("a.csv", "importer,exporter\nDE,FR\n", "directed: FR>DE"),
        (
            "a.csv",
            "p,q,x,y\nF,F,a,b\nF,M,b,c\nM,F,c,d\nF,F,d,e\nF,F,e,a\n",
            "directed: a>b b>c c>d d>e e>a",
        ),
        ("a.csv", "who,firm,from,to\na,x,2001,2004\nb,x,2004,2009\n", None),
        ("a.gexf", GEXF.format("<edge source='a' target='b'/>"), "undirected: a>b"),
        ("a.csv", "#a,#b\n#b,#c\nx,#a\n", "directed: #a>#b #b>#c x>#a"),
        ("a.csv", "from,to,w\na,b,2 # twice\nb,c,1\n", "directed: a>b=2 b>c"),
        ("a.csv", "from,to\na,b\nfrom,to\nb,c\n", "directed: a>b b>c"),
        ("a.csv", "hub,1\n1,2\n2,hub\n", "directed: 1>2 2>hub hub>1"),
        ("a.csv", "gene1,gene2,pvalue\nTP53,MYC,0\nJUN,FOS,0.1\n", "directed: JUN>FOS TP53>MYC"),
        ("a.csv", ",p,q\n3,1,2\n7,2,3\n9,3,4\n", "directed: 1>2 2>3 3>4"),
        ("a.csv", "from,to,type\na,b,Directed\nb,c,Undirected\n", "directed: a>b b>c c>b"),
        (
            "a.csv",
            "from,to\n900719925474099301,900719925474099302\n",
            "directed: 900719925474099301>900719925474099302",
        ),
        (
            "a.csv",
            "site,ant,bee,fly\n7,0,1,0\n9,1,0,0\n4,1,0,0\n2,0,0,1\n5,0,0,0\n",
            "bipartite: 7>bee 9>ant 4>ant 2>fly",
        ),
        ("a.csv", "u1,film,stars,day\n7,3,1,5\n9,1,4,2\n", None),
        (
            "a.csv",
            "plot_id,sp1,sp2,sp3,sp4\n7,0,1,0,0\n9,1,0,0,2\n",
            "bipartite: 7>sp2 9>sp1 9>sp4=2",
        ),
        ("a.csv", "a,b,heavy\nb,c,2\nc,a,3\n", None),
        ("a.txt", "% asym posweighted\n1 2 3 4\n2 3 1 9\n", "directed: 1>2=3 2>3"),
        ("a.csv", "20,1,2\n40,2,3\n60,1,3\n80,3,4\n", "directed: 1>2 1>3 2>3 3>4"),
        ("a.csv", "A,pp,B\nB,pp,C\nC,pd,A\n", "directed: A>B B>C C>A"),
        ("a.csv", "from,to\na,b # note\nb,c\n", None),
        ("a.csv", "#a,b,1\nb,c,2\nc,d,1\n", None),
        ("a.csv", "from,to,sign\na,b,0\nb,c,1\n", None),
        ("a.csv", "from,to,sample\na,b,1\nb,c,2\n", None),
        (
            "a.mtx",
            "%%MatrixMarket matrix coordinate real general\r\n2 2 1\r\n1 2 3 ",
            "directed: 0>1=3",
        ),
        ("a.sif", "A pp B C\nA pd B\nD\n", "directed: A>B A>C"),
        (
            "a.gml",
            GML.format("edge [ source 1 target 2 value 2E3 ]" * 2),
            "undirected: x 1e5>y=4000",
        ),
        (
            "a.net",
            "*Vertices 3\n*Arcs\n1 2 2 c Red\n*Edges\n2 3 c Red\n",
            "directed: 1>2=2 2>3 3>2",
        ),
        ("a.net", "*Vertices 3\n*Arcs\n: 2 1\n*Arcs\n2 3\n", None),
        ("a.net", "*Vertices 3 1\n*Matrix\n0 4\n", "bipartite: 1>3=4"),
        ("a.net", "*Vertices 3\n*Edgeslist\n1 2 3\n", "undirected: 1>2 1>3"),
        (
            "a.graphml",
            GRAPHML.format(
                f'<graph edgedefault="undirected">{THREE}<edge source="a" target="b"/>'
                '<edge source="b" target="c" directed="true"/></graph>'
            ),
            "directed: a>b b>a b>c",
        ),
        (
            "a.graphml",
            GRAPHML.format(f'<graph edgedefault="directed">{THREE}</graph>'),
            "directed: ",
        ),
        ("a.graphml", GRAPHML.format(f"<graph>{THREE}</graph>" * 2), None),
    ],
)
def test_other_files_of_these_kinds(file, name, content, expected):
    if expected is not None:
        assert described(ns.read_network(file(content, name))) == expected
        return
    with pytest.raises(ns.InputError) as caught:
        ns.read_network(file(content, name))
    assert caught.value.option is not None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.graphml", GRAPHML.format("<graph><hyperedge/></graph>"), "<hyperedge>"),
        ("a.graphml", GRAPHML.format('<graph><edge source="a" target="b"/></graph>'), "'a', which"),
        ("a.net", "*Vertices 2\n*Arcs\n1 2 1 [1-4]\n", "time intervals"),
        ("a.net", "*Vertices 2\n*Events\nTI 1\n", r"\*events section"),
        ("a.txt", "0 1 2 7\n1 2\n2 0 3\n3\n4 0\n5 1\n", "lists of neighbours|more cells"),
        (
            "a.gexf",
            GEXF.format(f"<edge source='a' target='b'><attvalues>{TWICE}</attvalues></edge>"),
            "'weight' changes with time",
        ),
        ("a.csv", "a,b,c,name\n0,1,0,a\n0,0,2,b\n1,0,0,c\n", "in its last column"),
        ("a.csv", "from,to\n7.20576E+17,7.20577E+17\n", "lost its last digits"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1,5", "Line 3"),
        ("a.mtx", "%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 1.5\n", "Line 3"),
        ("a.sif", "A B\n", "two cells"),
        ("a.json", '{"nodes": []}', "no list of records"),
        ("a.csv", "from,to\na,#N/A\n", "Line 2 lacks.*#N/A"),
    ],
)
def test_what_is_not_supported_is_named(file, name, content, message):
    with pytest.raises(ns.InputError, match=message):
        ns.read_network(file(content, name))


def test_attributes_are_kept(file):
    assert ns.read_network(INPUTS / "partition_first.paj").node_attributes["kind"].tolist() == [
        1,
        1,
        2,
    ]
    cells = file("role,cell,x\nmotor,D,0.5\nsensory,A,1.5\n,Z,2\n")
    network = ns.read_network(INPUTS / "cytoscape.sif", nodes=cells)
    assert network.edge_attributes["interaction"].tolist() == ["pp", "pp", "pd", "pp", "pd"]
    assert network.nodes.tolist() == list("ABCDZ")
    assert network.node_attributes.astype(object).where(pd.notna, 0).to_dict("list") == {
        "role": ["sensory", 0, 0, "motor", 0],
        "x": [1.5, 0, 0, 0.5, 2],
    }
    merged = ns.read_network(file("from,to,sign,n\na,b,+,1\na,b,-,2\n"), weight=False)
    assert merged.edge_attributes["sign"].tolist() == ["+|-"]
    assert "differ in 'n'" in merged.notes[-1]


def test_a_result_says_how_its_input_was_read(file):
    network = ns.read_network(file("Mail, 2020\n\nreceiver,sender,n\na,b,1\nb,c,2\n"))
    printed = repr(ns.motif_counts(network))
    assert "Skipped line 1" in printed
    assert "directed edges from the column 'sender' to 'receiver', with weights from 'n'" in printed


def test_long_scores_under_stored_row_names():
    scores = ns.read_scores(INPUTS / "pandas_filtered_scores.csv")
    assert (scores.shape, scores.count().sum(), scores.loc[1, 2]) == ((4, 4), 6, 2.4)
    assert ns.read_scores(INPUTS / "r_filtered_scores.txt").loc["c", "b"] == -1.1


def test_pvalues_come_from_the_column_of_that_name(file):
    path = file("a,b,score,P.Value\ng1,g2,0.9,0.01\ng1,g3,0.1,0.8\n")
    assert ns.read_scores(path).attrs["score"] == "score"
    assert ns.read_scores(path, pvalues=True).loc["g1", "g2"] == 0.01
    with pytest.raises(ns.InputError, match="p-values could be in"):
        ns.read_scores(file("a,b,score,other\ng1,g2,0.9,0.01\ng1,g3,0.1,0.8\n"), pvalues=True)


def test_a_damaged_result_is_refused():
    with pytest.raises(ns.InputError, match="damaged"):
        ns.load(INPUTS / "damaged.netsieve")


@pytest.mark.parametrize("quoting", [0, 1])
def test_a_file_of_many_blocks_reads_exactly(file, monkeypatch, quoting):
    monkeypatch.setattr("netsieve.io.text._BLOCK", 3000)
    names = [f"gène {k}" for k in range(120)]
    values = np.random.default_rng(0).normal(size=(120, 120))
    values[np.tril_indices(120, -1)], values[50, 90] = np.nan, 3
    text = pd.DataFrame(values, names, names).to_csv(na_rep="NA", quoting=quoting)
    scores = ns.read_scores(file(text.encode("cp1252")))
    assert scores.index.tolist() == names
    np.testing.assert_array_equal(scores, values)
    np.testing.assert_array_equal(ns.read_samples(file(text), transpose=True), values.T)
    with pytest.raises(ns.InputError, match="Line 102 has 'oops' for 'gène 119'"):
        ns.read_scores(file(text.replace(repr(float(values[100, 119])), "oops")))


def test_an_option_without_effect_is_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.eye(3))
    with pytest.raises(ns.InputError, match="Leave out where="):
        ns.read_scores(tmp_path / "a.npy", where="a=1")
    with pytest.raises(ns.InputError, match="Leave out source="):
        ns.read_network(INPUTS / "exponent.gml", source="target")


def test_one_triangle_of_an_undirected_matrix_stands_for_both(file):
    text = ",a,b,c\na,,1,{}\nb,NA,,3\nc,NA,NA,\n"
    network = ns.read_network(file(text.format(2)), directed=False)
    assert described(network) == "undirected: a>b a>c=2 b>c=3"
    with pytest.raises(ns.InputError, match="is NaN"):
        ns.read_network(file(text.format("NA")), directed=False)
