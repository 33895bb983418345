"""The commands, as a user runs them."""

import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose
from scipy import stats

import netsieve as ns
from netsieve.cli import main


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Return a folder with scores, samples and a network."""
    with chdir(folder := tmp_path_factory.mktemp("inputs")):
        for line in (
            "simulate --nodes 30 --seed 1 --out scores.csv --truth-out truth.csv",
            "simulate samples --graph hub --nodes 20 --n 300 --seed 1 --out data.csv",
        ):
            with pytest.raises(SystemExit, match=r"^0$"):
                main(line.split())
        ns.write_network(ns.datasets.drosophila().adjacency[:25, :25], "graph.csv")
    return folder


@pytest.fixture
def run(inputs, tmp_path, monkeypatch, capsys):
    """Return a function that runs a command in a copy of that folder."""

    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    monkeypatch.chdir(tmp_path)
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    return run


def test_demo_runs_both_jobs(run):
    printed = run("demo")
    assert "Benjamini-Hochberg" in printed
    assert "M13" in printed


def test_infer_writes_what_the_library_gives(run):
    outputs = "--out e.csv --save f --blocks-out b.csv"
    printed = run(f"infer scores.csv --fdr 0.05 --seed 3 --truth truth.csv {outputs}")
    fit = ns.infer_graph(ns.read_scores("scores.csv"), rng=3)
    pd.testing.assert_frame_equal(pd.read_csv("e.csv"), fit.edges(0.05).assign(type="undirected"))
    pd.testing.assert_frame_equal(pd.read_csv("b.csv"), ns.load("f").blocks(), check_dtype=False)
    truth = nx.from_pandas_edgelist(pd.read_csv("truth.csv"))
    fdp = ns.error_rates(fit.graph(0.05), nx.to_numpy_array(truth, fit.nodes)).fdp
    assert f"{fdp:.1%} of the selected edges are false" in printed
    run("infer scores.csv --blocks 3 --null 0,1 --method icl --out e.graphml")
    assert set(dict(nx.read_graphml("e.graphml").nodes(data="block")).values()) == {0, 1, 2}


def test_pvalues_are_recognised(run):
    ns.write_table(ns.read_scores("scores.csv").abs().map(stats.norm.sf) * 2, "p.csv")
    assert "add --pvalues" in run("infer p.csv", 1)
    assert "pvalue" in run("infer p.csv --pvalues")


def test_directed_scores_with_motifs(run):
    run("simulate --nodes 30 --pi 1 --w 0.15 --reciprocity 0.6 --seed 1 --out d.csv")
    assert "--directed" in run("infer d.csv", 1)
    said = run("infer d.csv --directed --motifs --samples 99 --motifs-out m.csv --fdr 0.01")
    assert "also run the other way" in said
    assert "too few for a lone finding to reach a false discovery rate of 1%" in said
    assert len(pd.read_csv("m.csv")) == 13


@pytest.mark.parametrize(
    "command",
    [
        "ggm data.csv --min-effect 0.1 --factors 1",
        "ggm data.csv --correlation pearson",
        "regulators data.csv --regulators v1,v2",
        "lagged data.csv",
        "difference halves.csv --groups half",
    ],
)
def test_each_command_on_a_table_has_stability(run, command):
    pd.read_csv("data.csv").assign(half=["a", "b"] * 150).to_csv("halves.csv", index=False)
    assert "3 subsamples" in run(f"{command} --stability --repeats 3 --stability-out s.csv")
    assert "stability" in pd.read_csv("s.csv")


def test_ggm_takes_observations_or_their_correlations(run):
    run("ggm data.csv --out a.csv")
    data = pd.read_csv("data.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv("a.csv").drop(columns="type"), ns.infer_ggm(data, rng=0).edges()
    )
    data.corr().where(np.tri(20, k=-1, dtype=bool)).to_csv("r.csv")
    run("ggm r.csv --n 300 --out b.csv")
    pd.testing.assert_frame_equal(pd.read_csv("b.csv"), pd.read_csv("a.csv"))
    assert "18 variables" in run("ggm data.csv --correlation spearman --drop v1,v2")


def test_motifs_writes_13_rows(run):
    run("motifs graph.csv --samples 99 --seed 2 --out m.csv")
    table, expected = (
        pd.read_csv("m.csv"),
        ns.motif_test(ns.read_network("graph.csv"), samples=99, rng=2),
    )
    assert table.motif.tolist() == expected.index.tolist()
    assert_allclose(table[expected.columns], expected)
    assert "DBCM" in run("motifs graph.csv --null rbcm --null dbcm --samples 19")
    assert "UBCM" in run("motifs truth.csv --samples 19")


def test_null_compares_models_and_sample_draws_from_them(run):
    assert "no test" in run("null graph.csv --zscores exact --out n.csv --save best.netsieve")
    assert set(pd.read_csv("n.csv").model) == {"RBCM", "DBCM", "DECM", "CRWCM", "DCReM"}
    run("sample best.netsieve --count 3 --seed 1 --out s.csv")
    assert set(pd.read_csv("s.csv")["sample"]) == {1, 2, 3}
    run("sample graph.csv --rewire --out r.graphml")
    pd.testing.assert_frame_equal(
        *(ns.degrees(ns.read_network(f)) for f in ("graph.csv", "r.graphml"))
    )


def test_project_lists_the_validated_pairs(run):
    rows, columns = np.nonzero(np.kron(np.eye(10), np.ones((2, 30))))
    pd.DataFrame({"person": rows, "club": columns}).to_csv("clubs.csv", index=False)
    run("project clubs.csv --out p.csv")
    pairs = pd.read_csv("p.csv")[["source", "target"]].to_numpy()
    assert sorted(pairs.tolist()) == np.arange(20).reshape(10, 2).tolist()


@pytest.mark.parametrize(
    "line",
    [
        "infer scores.csv",
        "ggm data.csv",
        "motifs graph.csv",
        "null graph.csv",
        "sample graph.csv",
        "project graph.csv",
        "simulate",
    ],
)
def test_the_command_in_a_report_repeats_the_result(run, line):
    run(f"{line} --out out.csv --report 'my report.html'")
    page, first = (
        BeautifulSoup(Path("my report.html").read_text("utf-8"), "html.parser"),
        Path("out.csv").read_text(),
    )
    assert bool(page.img) == (line.split()[0] not in ("motifs", "project"))  # those are empty
    Path("out.csv").unlink()
    run(page.pre.text.removeprefix("netsieve ").replace("--report 'my report.html'", ""))
    assert Path("out.csv").read_text() == first


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("infer absent.csv", "absent.csv: No such file"),
        ("infer scores.csv --fdr 5", "--fdr is 5.0"),
        ("infer scores.csv --blocks many", "like 3 or 2-6"),
        ("infer scores.csv --report nowhere/r.html", "folder does not exist"),
        ("infer scores.csv --report r.pdf", "must be one of .html"),
        ("infer scores.csv --save scores.csv", "would be overwritten"),
        ("ggm scores.csv", "--n"),
        ("ggm data.csv --drop nothing", "--drop names the column"),
        ("motifs graph.csv --null er", "'rbcm', 'dbcm'"),
        ("null graph.csv --model ubcm", "directed"),
        ("simulate --graph hub", "netsieve simulate samples"),
    ],
)
def test_an_input_error_is_one_line_and_keeps_old_output(run, line, message):
    Path("out.csv").write_text("old")
    printed = run(f"{line} --out out.csv", 1)
    assert message in printed
    assert printed.count("\n") == 1
    assert Path("out.csv").read_text() == "old"


def test_an_interrupted_run_replaces_no_file(run, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("netsieve.cli.run.write_report", interrupt)
    Path("out.csv").write_text("old")
    before = sorted(Path().iterdir())
    run("infer scores.csv --out out.csv --report r.html", 130)
    assert (Path("out.csv").read_text(), sorted(Path().iterdir())) == ("old", before)


def test_a_terminal_shows_progress(run, monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("netsieve.cli.run._PATIENCE", 0)
    with pytest.raises(SystemExit):
        main(["motifs", "graph.csv"])
    assert "Rewiring" in capsys.readouterr().err


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "netsieve", "infer", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Usage" in done.stdout
    assert "numpy" not in done.stderr


def test_what_infer_writes_is_tested_as_undirected(run):
    scores = Path(__file__).parents[1] / "io" / "inputs" / "undirected_scores.csv"
    for name in ("e.csv", "e.json", "e.graphml"):
        run(f"infer {shlex.quote(str(scores))} --out {name}")
        assert f"{name}: undirected" in run(f"motifs {name} --samples 19")


def test_a_doubtful_reading_ends_in_a_question(run):
    pd.read_csv("truth.csv")[["source", "target"]].to_csv("bare.csv", index=False)
    assert "--undirected if they have no direction" in run("motifs bare.csv", 1)
    assert "UBCM" in run("motifs bare.csv --undirected --samples 19")
    assert "bare.csv: directed" in run("motifs bare.csv --directed --samples 19")
    Path("clubs.csv").write_text("from,to\n" + "".join(f"p{k},c{k % 3}\n" for k in range(12)))
    assert "--bipartite" in run("null clubs.csv", 1)
    pd.read_csv("data.csv").T.add_prefix("GSM").to_csv("genes.csv", index=False)
    assert "--transpose if so, or else --no-transpose" in run("ggm genes.csv", 1)


def test_rows_are_chosen_and_counted(run):
    run("sample graph.csv --count 2 --seed 1 --out s.csv")
    assert "--where sample=1" in run("null s.csv --model dbcm", 1)
    edges = (pd.read_csv("s.csv")["sample"] == 2).sum()
    printed = run("null s.csv --model dbcm --where sample=2 --count-repeats")
    assert f" {edges} edges" in printed
    assert printed.count("with their repeats as weights") == 1


def test_the_users_own_text_is_not_reworded(run):
    Path("odd.csv").write_text("from,to,weight\na,b,1\nb,c,2\nc,a,use header=False or n=3\n")
    assert "'use header=False or n=3'" in run("null odd.csv", 1)
    Path("odd.csv").write_text("made with weight=False\n\n" + Path("graph.csv").read_text())
    assert "'made with weight=False'" in run("null odd.csv --model dbcm")
