"""What reports and commands say: of empty results, of long ones, and of their own notation."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

import netsieve as ns
from netsieve.cli import main
from netsieve.viz.edge_findings import describe_fit
from netsieve.viz.motif_findings import describe_ladder, describe_tests

from ..subgraphs.graphs import random_digraph

FILE = "my data's file.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(words):
        with pytest.raises(SystemExit) as stop:
            main(words)
        printed = capsys.readouterr()
        assert stop.value.code == 0, printed.err
        return printed.out

    monkeypatch.chdir(tmp_path)
    return run


def write_noise(kind):
    rng, names = np.random.default_rng(3), [f"g{k}" for k in range(12)]
    if kind == "table":
        table = pd.DataFrame(rng.normal(size=(60, 6)), columns=names[:6])
        table.assign(group=["a", "b"] * 30).to_csv(FILE, index=False)
    elif kind == "scores":
        scores = np.triu(rng.normal(size=(12, 12)), 1).clip(-2, 2)
        pd.DataFrame(scores + scores.T, names, names).to_csv(FILE)
    else:
        weights = rng.exponential(size=(12, 12)) * (rng.random((12, 12)) < 0.4)
        ns.write_network(pd.DataFrame(weights, names, names), FILE)


@pytest.mark.parametrize(
    ("kind", "line", "change"),
    [
        ("scores", "infer", "--all"),
        ("table", "ggm --drop group --no-serial", "--all"),
        ("table", "difference --groups group --samples 19", "--all"),
        ("table", "regulators --drop group --regulators g0 --regulators g1", "--all"),
        ("table", "lagged --drop group", "--all"),
        ("graph", "project --side columns", "--all"),
        ("graph", "backbone --fdr 0.01", "--keep 0.2"),
        ("graph", "motifs --steps 50", "--size 4"),
        ("graph", "motifs --steps 50 --ladder", "--size 4"),
        ("graph", "motifs --steps 50 --samples 19", "--samples 999"),
        ("graph", "motifs --steps 50 --metric transitivity", "--out"),
        ("graph", "weights --steps 50 --metric flux", "--out"),
    ],
)
def test_an_empty_result_names_a_command_that_runs(run, kind, line, change):
    write_noise(kind)
    name, *options = line.split()
    Path("my data's file_ranked.csv").write_text("earlier work")
    printed = run([name, FILE, *options])
    assert "The closest is " in printed
    assert "oise alone" in printed
    command = printed.split(", run:\n")[1].splitlines()[0].strip()
    assert change in command
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert shlex.split(command)[:3] == ["netsieve", name, FILE]
    again = run(shlex.split(command)[1:])
    assert command not in again
    assert all(path.read_bytes() == content for path, content in before.items())
    for written in set(Path().iterdir()) - set(before):
        assert len(pd.read_csv(written)) > 0


def test_an_empty_report_shows_no_empty_table_or_network(run):
    write_noise("graph")
    printed = run(["project", FILE, "--report", "r.html", "--out", "pairs.csv"])
    page = BeautifulSoup(Path("r.html").read_text("utf-8"), "html.parser")
    command = page.select_one(".next-step").text
    assert command in printed
    assert not {"r.html", "pairs.csv"} & set(shlex.split(command))
    assert not page.table
    assert not page.figure


def test_an_empty_list_ranks_no_nodes_but_can_rank_all_pairs(run):
    write_noise("table")
    options = ["--drop", "group", "--repeats", "2", "--all", "--out", "all.csv"]
    assert "Nodes, strongest first" not in run(["ggm", FILE, *options])
    ranked = pd.read_csv("all.csv")
    assert len(ranked) == 15
    assert ranked.qvalue.is_monotonic_increasing


@pytest.fixture(scope="module")
def blocks():
    draw = ns.NoisySBM([0.5, 0.5], [0.7, 0.05, 0.4], ns.Normal(2.5, 1)).sample(40, rng=0)
    return ns.infer_graph(draw.scores, n_blocks=2, rng=0)


def test_the_closest_pair_heads_the_ranking(blocks):
    fit = replace(blocks, qvalues=np.maximum(blocks.qvalues, 0.3))
    found, best = describe_fit(fit), fit.edges(1).iloc[0]
    words = f"the pair of {best.source:.0f} and {best.target:.0f}, with a q-value of 0.3."
    assert words in " ".join(found.summary)
    assert not {"network", "graph_matrix", "block_matrix"} & {f.plot for f in found.figures}


def test_the_figure_of_blocks_counts_the_listed_edges(blocks):
    found = describe_fit(blocks, 0.05)
    (figure,) = (figure for figure in found.figures if figure.plot == "block_matrix")
    shares = ns.plots.block_matrix(*figure.arguments, ax=Figure().add_subplot()).images[0]
    a, b = np.bincount(blocks.labels)
    pairs = [[a * (a - 1) / 2, a * b], [0, b * (b - 1) / 2]]
    assert (shares.get_array() * pairs).sum() == pytest.approx(blocks.n_selected(0.05))


def test_the_methods_claim_to_remove_shared_noise_only_from_matrices():
    values, groups = np.random.default_rng(0).normal(size=(20, 6, 6)), ["a", "b"] * 10
    for data, removed in [(values + values.mT, True), (values[:, 0], False)]:
        methods = " ".join(describe_fit(ns.infer_difference(data, groups, rng=0)).methods)
        assert "weighted Benjamini-Hochberg" in methods
        assert ("without the noise" in methods) == removed


def test_the_findings_on_real_connectomes_give_one_estimate_of_the_false_edges(reference):
    table = pd.read_csv(reference / "real/frontal.csv.gz")
    fit = ns.infer_difference(table.iloc[:, 3:], table["Group"], samples=19, rng=0)
    found = describe_fit(fit, 0.2)
    (edges,) = found.tables.values()
    assert len(edges) > 20
    assert f"{fit.expected_false(0.2):.1f} of them are false" in " ".join(found.summary)
    assert edges["lvalue"].sum() == pytest.approx(fit.expected_false(0.2), rel=0.1)


@pytest.fixture(scope="module")
def clustered():
    """Dense groups with many mutual links."""
    graph = random_digraph(60, 0.02)
    for start in range(0, 60, 12):
        graph[start : start + 12, start : start + 12] = random_digraph(12, 0.45, mutual=0.5)
    return graph


def test_a_long_result_shows_both_ways_and_says_what_it_leaves_out(clustered):
    table = ns.motif_test(clustered, size=4, samples=199, steps=1000, rng=0)
    sure = table[table.qvalue <= 0.05]
    more, less = (sure.ratio > 1).sum(), (sure.ratio < 1).sum()
    assert min(more, less) > 13
    found = describe_tests([table])
    assert found.summary[1].startswith(f"More common than expected ({more}): motif ")
    assert found.summary[2].startswith(f"Less common than expected ({less}): motif ")
    assert ">" not in " ".join(found.summary)
    assert [len(part) for part in found.tables.values()] == [more, less]
    assert {"a>b", "RBCM"} <= set(found.terms)
    ax = ns.plots.motif_profile(table, ax=Figure().add_subplot())
    assert f"13 of the {len(sure)} that stand out" in ax.get_title()
    assert np.sign(ax.lines[0].get_ydata()).tolist() == [1] * 7 + [-1] * 6


def test_a_ladder_says_which_motifs_turn(clustered):
    table = ns.motif_ladder(clustered, steps=1000, rng=0)
    sure = (table.qvalue_degrees <= 0.05) & (table.qvalue_reciprocity <= 0.05)
    turned = table.index[sure & (table.z_degrees > 0) & (table.z_reciprocity < 0)]
    found = describe_ladder(table)
    (line,) = (line for line in found.summary if "from too common to too rare" in line)
    assert [name for name in table.index if f"{name} (" in line] == turned.tolist()
    assert {"man", "DBCM", "RBCM"} <= set(found.terms)
    assert "false discovery rate of 5%" in " ".join(found.methods)


def test_a_test_of_nothing_that_varies_draws_nothing():
    found = describe_tests([ns.motif_test(1 - np.eye(4), samples=19, rng=0)])
    assert not found.figures
    assert [table.index.tolist() for table in found.tables.values()] == [["M13"]]


def test_a_cut_table_names_an_option_that_gives_all_of_it(run):
    series = np.random.default_rng(0).normal(size=(100, 40))
    series[1:, 20:] += series[:-1, :20]
    pd.DataFrame(series).add_prefix("g").to_csv(FILE, index=False)
    cuts = [line for line in run(["lagged", FILE]).splitlines() if line.startswith("... and")]
    assert [line.split()[4] for line in cuts] == ["--out", "--report"]


def test_a_report_explains_its_columns_and_gives_the_level(clustered, tmp_path):
    table = ns.motif_test(clustered, samples=199, steps=300, rng=0)
    ns.write_report(tmp_path / "r.html", table, fdr=0.2)
    page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")
    terms = {term.text.removesuffix(":") for term in page("dt")}
    assert {head.text for head in page("th")} - {"motif"} <= terms
    assert "rate of 20%" in page.find("h2", string="Methods").find_next("p").text
