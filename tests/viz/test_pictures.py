"""Pictures, notebook tables and the report."""

from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import netsieve as ns
from netsieve.viz import explorer, findings

MODEL = ns.NoisySBM([0.6, 0.4], [0.6, 0.05, 0.7], ns.Normal(4, 1))
MARKUP = "<script>x</script>"


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


@pytest.fixture(scope="module")
def case():
    draw, names = MODEL.sample(24, rng=0), [MARKUP, r"$\oops$", "東京", *map(str, range(21))]
    return ns.infer_graph(pd.DataFrame(draw.scores, names, names), rng=0), draw


def test_the_names_of_ranked_nodes_do_not_overlap():
    data = ns.simulate_gaussian("hub", n=60, p=40, marginal=True, rng=0).data
    found = ns.stability(data, ns.infer_correlation, repeats=2, rng=0)
    ax = ns.plots.node_ranks(found, ax=Figure((3.4, 3.2), layout="constrained").add_subplot())
    ax.figure.draw_without_rendering()
    boxes = [name.get_window_extent() for name in ax.get_yticklabels()]
    assert len(boxes) > 10
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_heat_maps_are_ordered_by_block(case, ax):
    fit, draw = case
    order = np.ix_(*[np.argsort(fit.labels, kind="stable")] * 2)
    assert ns.plots.score_matrix(fit, ax=ax) is ax
    ns.plots.true_matrix(fit, draw.adjacency, ax=ax)
    ns.plots.graph_matrix(fit, 0.05, truth=draw.adjacency, ax=ax)
    shown = [image.get_array().filled(np.nan) for image in ax.images]
    assert_array_equal(shown, [m[order] for m in (fit.scores, draw.adjacency, fit.qvalues <= 0.05)])
    assert (
        "FDP {:.3f}, TDP {:.3f}".format(*ns.error_rates(fit.graph(0.05), draw.adjacency))
        in ax.get_title()
    )


def test_a_large_matrix_is_averaged(ax):
    fit = ns.infer_graph(MODEL.sample(600, rng=0).scores, rng=0)
    image = ns.plots.graph_matrix(fit, ax=ax).images[0].get_array()
    assert image.shape == (300, 300)
    assert image.mean() == pytest.approx(fit.graph().adjacency.mean())
    assert "6,000 drawn" in ns.plots.network(fit, ax=ax).get_title()


def test_the_fitted_curves_add_up_to_the_histogram(case, ax):
    lines = ns.plots.score_histogram(case[0], ax=ax).lines
    bars = len(ax.patches[0].get_data().values)
    null, effects = (line.get_ydata().mean() * bars for line in lines)
    for curve in (line.get_ydata() for line in lines):  # no corners
        assert np.abs(np.diff(curve, 2)).max() < 0.01 * curve.max()
    assert null + effects == pytest.approx(276, rel=0.03)
    assert effects == pytest.approx(case[1].adjacency.sum() / 2, rel=0.1)


def test_discoveries_match_the_fit(case, ax):
    ours, theirs = (line.get_ydata()[99] for line in ns.plots.discoveries(case[0], ax=ax).lines)
    assert (ours, theirs) == (case[0].n_selected(0.1), case[0].n_selected(0.1, baseline=True))


def test_pattern_pictures_show_their_tables(ax):
    graph = MODEL.sample(20, rng=0).adjacency * np.tri(20, k=3)
    null, table = ns.RBCM.fit(graph), ns.metric_test(graph, ns.reciprocity, "dbcm", rng=0)
    scores = null.motif_zscores("exact")
    assert_allclose(ns.plots.motif_profile({"a": scores}, ax=ax).lines[0].get_ydata(), scores.z)
    assert len(ax.artists) == 13
    ax.clear()
    ns.plots.null_distribution(table, ax=ax)
    assert sum(bar.get_height() for bar in ax.patches) == 999
    assert ax.lines[0].get_xdata()[0] == ns.reciprocity(graph)
    ax.clear()
    for points in ns.plots.constraints(null, ax=ax).collections:
        assert_allclose(*np.asarray(points.get_offsets()).T, atol=1e-6)
    with pytest.raises(ns.InputError, match="no samples"):
        ns.plots.null_distribution(scores, ax=ax)


def test_notebooks_show_tables_and_names_as_text(case):
    fit = case[0]
    for result in [
        fit,
        fit.graph(),
        ns.UBCM.fit(fit.graph()),
        ns.motif_test(fit.graph(), samples=9),
    ]:
        page = BeautifulSoup(result._repr_html_(), "html.parser")
        assert page.table
        assert not page.script


def test_the_report_is_one_offline_page_that_keeps_names_as_text(case, tmp_path):
    (fit, draw), path = case, tmp_path / "report.html"
    graph = fit.graph()
    results = (
        fit,
        ns.motif_test(fit, samples=50, rng=0),
        ns.UBCM.fit(graph),
        ns.project(draw.adjacency),
    )
    ns.write_report(path, *results, truth=draw.adjacency, seed=7, command=f"netsieve {MARKUP}")
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    assert not page.find_all(["link", "a"])
    assert not page("script", src=True)
    assert not [script for script in page("script") if MARKUP[:-1] in script.text]
    assert page.find("td", string=MARKUP)
    for words in [f"{fit.n_selected()} edges", "seed 7", ns.__version__, "Kilian", "Saracco"]:
        assert words in page.text
    assert len(page("img")) == 10  # the projection is empty, and has none
    for image in page("img"):
        head, data = image["src"].split(",")
        assert head == "data:image/svg+xml;base64"
        assert not ElementTree.fromstring(b64decode(data)).findall(".//{*}script")


def test_the_page_sorts_numbers_by_value_and_names_as_people_count():
    table = pd.DataFrame({"node": ["g10", "G9", "a"], "z": [1e-9, np.nan, -200.0]})
    assert explorer.table_data(table)["ranks"] == [[3, 2, 1], [2, 0, 1]]


def test_a_page_that_cannot_hold_all_edges_keeps_the_surest(case, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_ROWS", 10)
    data = explorer.network_data(findings.Figure("network", (case[0], 0.1), ""))
    qvalues = np.sort(case[0].edges(0.25).qvalue)
    assert [*data["qvalues"], data["cut_at"]] == qvalues[:11].tolist()
