"""The commands backbone and weights, as a user runs them."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose

import netsieve as ns
from netsieve.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command in a folder with a graph that has one heavy edge."""

    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return " ".join((printed.err if status else printed.out).split())

    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    weights = rng.exponential(size=(30, 30)) * (rng.random((30, 30)) < 0.4)
    weights[3, 7] = 200
    names = [f"<b>{k}" for k in range(30)]
    ns.write_network(pd.DataFrame(weights, names, names), "graph.csv")
    return run


@pytest.mark.parametrize("kind", ["directed", "undirected", "bipartite"])
def test_backbone_writes_what_the_library_gives(run, kind):
    printed = run(f"backbone graph.csv --{kind} --out b.csv")
    options = {"bipartite": True} if kind == "bipartite" else {"directed": kind == "directed"}
    edges = ns.backbone(ns.read_network("graph.csv", **options)).edges()
    assert f"{len(edges)} of the" in printed
    assert edges.weight[0] >= 200
    pd.testing.assert_frame_equal(pd.read_csv("b.csv")[edges.columns], edges, check_dtype=False)


def test_all_writes_every_edge(run):
    assert "1 of the" in run("backbone graph.csv --all --out b.csv")
    assert len(pd.read_csv("b.csv")) == len(pd.read_csv("graph.csv"))


def test_keep_writes_a_backbone_of_that_size(run):
    printed = run("backbone graph.csv --keep 0.2 --out b.csv --save b.netsieve --report b.html")
    edges = pd.read_csv("b.csv")
    assert len(edges) == round(0.2 * len(pd.read_csv("graph.csv")))
    assert edges.significant.tolist() == [True] + [False] * (len(edges) - 1)
    assert "every node and every component" in printed
    assert len(ns.load("b.netsieve").edges()) == len(edges)
    assert "takes 29 edges" in run("backbone graph.csv --keep 10")
    assert "--keep 0.2" in run("backbone graph.csv --fdr 1e-12")


@pytest.mark.parametrize(("text", "keep"), [("1", 1), ("1.0", 1.0)])
def test_keep_means_what_it_means_in_python(run, text, keep):
    run(f"backbone graph.csv --keep {text} --out b.csv")
    expected = ns.backbone(ns.read_network("graph.csv"), keep=keep)
    assert len(pd.read_csv("b.csv")) == len(expected.edges())


def test_the_backbone_report_names_its_method(run):
    printed = run("backbone graph.csv --method disparity --out b.graphml --report b.html")
    assert "--method strengths" in printed
    page = BeautifulSoup(Path("b.html").read_text("utf-8"), "html.parser")
    assert "Serrano" in page.text
    assert "<b>3" in page.text


def test_weights_writes_what_the_library_gives(run):
    printed = run("weights graph.csv --null dcrem --samples 39 --seed 2 -o w.csv --report w.html")
    assert "By intensity" in printed
    table = ns.weight_test(ns.read_network("graph.csv"), "flux", "dcrem", samples=39, rng=2)
    assert_allclose(pd.read_csv("w.csv").query("metric == 'flux'").pvalue, table.pvalue)
    assert "reweighted graphs" in Path("w.html").read_text("utf-8")


def test_write_report_takes_both_results(run):
    graph = ns.read_network("graph.csv")
    ns.write_report("r.html", ns.backbone(graph), ns.weight_test(graph, samples=9))
    assert all("Read " in repr(result) for result in (ns.backbone(graph), ns.DCReM.fit(graph)))
    page = Path("r.html").read_text("utf-8")
    assert "heavier than their ends" in page
    assert "Where the weight lies" in page


@pytest.mark.parametrize("command", ["backbone", "weights"])
def test_a_graph_without_weights_is_refused(run, command):
    assert "with --weight." in run(f"{command} graph.csv --unweighted --out b.csv", 1)
    assert not Path("b.csv").exists()


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("bank,liabilities,assets", ""),
        ("country,Imports (USD),Exports (USD)", ""),
        ("node,in_strength,out_strength", ""),
        ("node,x,y", "--out-strengths y --in-strengths x"),
    ],
)
def test_reconstruct_writes_what_the_library_gives(run, header, options):
    Path("totals.csv").write_text(f"{header}\na,3,5\nb,3,3\nc,4,2\nd,2,2\n")
    run(f"reconstruct totals.csv --density 0.5 {options} --out links.csv --save m.netsieve")
    null = ns.reconstruct([5, 3, 2, 2], [3, 3, 4, 2], density=0.5, nodes=list("abcd"))
    pd.testing.assert_frame_equal(pd.read_csv("links.csv"), null.links())
    run("sample m.netsieve --seed 1 --out drawn.csv")
    assert_allclose(pd.read_csv("drawn.csv").weight, next(null.samples(1, 1)).adjacency.data)


@pytest.mark.parametrize("options", ["", "--out-strengths assets"])
def test_reconstruct_keeps_names_that_are_numbers(run, options):
    Path("totals.csv").write_text("bank,assets,debts\n3511,5,3\n628,3,3\n7,2,4\n1,2,2\n")
    printed = run(f"reconstruct totals.csv --density 0.5 {options} --out links.csv")
    assert printed.count("Read 4") == 1
    links = pd.read_csv("links.csv")
    assert {*links.source, *links.target} == {3511, 628, 7, 1}
    assert links.source[0] == 3511


def test_reconstruct_takes_one_column_as_undirected_and_asks_about_unclear_ones(run):
    Path("totals.csv").write_text("node,x,y\na,3,5\nb,3,3\nc,4,2\nd,2,2\n")
    assert "--out-strengths and --in-strengths" in run("reconstruct totals.csv --density 0.5", 1)
    printed = run("reconstruct totals.csv --density 0.5 --out-strengths x --report r.html")
    assert "is undirected, and expects 3.0 links" in printed
    assert "Cimini" in Path("r.html").read_text("utf-8")


def test_too_few_samples_give_no_verdict(run):
    for command in "weights graph.csv", "motifs graph.csv", "motifs a=graph.csv b=graph.csv":
        printed = run(f"{command} --samples 19")
        assert "undecided" in printed
        assert "--samples 519" in printed
        assert "stand" not in printed
