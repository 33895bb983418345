"""The report as a reader uses it: a file in headless Chromium, with the network cut off."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import netsieve as ns
from netsieve.viz.findings import Figure, Findings

MARKUP = '</script><img src=x onerror="document.title=1">'
NAMES = [MARKUP, "=1+1", 'a,"b"\nc', "東京", *(f"gene {k}" for k in range(16))]
SOURCE = "name => Bokeh.documents[0].get_model_by_name(name).data"
# Where the nodes are in the window, by name.
PLACES = """() => {
  const { x_range, y_range } = Bokeh.documents[0].get_model_by_name("plot");
  const { names, x, y } = JSON.parse(document.querySelector(".explorer script").text);
  const box = document.querySelector(".stage").getBoundingClientRect();
  const share = (value, range) => (value - range.start) / (range.end - range.start);
  return Object.fromEntries(names.map((name, k) => [name,
    [box.x + box.width * share(x[k], x_range), box.bottom - box.height * share(y[k], y_range)]]));
}"""
# What the page says of each of some places.
TIPS = """places => places.map(([clientX, clientY]) => {
  const move = new PointerEvent("pointermove", { clientX, clientY });
  document.querySelector(".stage").dispatchEvent(move);
  return document.querySelector(".tip").textContent;
})"""
SPAN = "() => { const r = Bokeh.documents[0].roots()[0].x_range; return r.end - r.start }"


@pytest.fixture(scope="module")
def fit():
    draw = ns.NoisySBM([1], [0.3], ns.Normal(3, 1)).sample(20, rng=0)
    return ns.infer_graph(pd.DataFrame(draw.scores, NAMES, NAMES), rng=0)


@pytest.fixture(scope="module")
def report(fit, tmp_path_factory):
    """Return a report of the fit, and of a long and broad table."""
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(250, 9)) * 1e-5)
    names = pd.DataFrame({"taxon": [f"Faecalibacterium_prausnitzii_{k}" for k in range(250)]})
    table = names.assign(gene="HLA-DRB1").join(numbers.add_prefix("mean_"))
    words = pd.DataFrame({"motif": ["38 b>a:activates c>a:represses"], "name": "a loop, " * 4})
    tables = {"Words": words.join(numbers.iloc[:, :6]), "Taxa": table}
    ns.write_report(
        path := tmp_path_factory.mktemp("page") / "report.html",
        fit,
        Findings("More", ["Pass --no-rank-transform to keep the values. " * 12], tables),
    )
    return path


@pytest.fixture(scope="module")
def visit(browser):
    """Return a function that opens a report. No page may err, or ask for another file."""
    faults = []

    def opened(path, width=1280, height=800, **options):
        page = browser.new_page(
            viewport={"width": width, "height": height}, offline=True, **options
        )
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
        page.goto(path.as_uri())
        page.wait_for_selector(".explorer[data-ready]")
        return page

    yield opened
    assert faults == []


@pytest.fixture(scope="module")
def laptop(visit, report):
    return visit(report)


@pytest.fixture
def page(laptop):
    laptop.click(".reset")
    return laptop


def downloaded(button):
    with button.page.expect_download() as saved:
        button.click()
    return pd.read_csv(saved.value.path(), encoding="utf-8-sig")


def places(page):
    page.locator(".stage").scroll_into_view_if_needed()
    return {name: np.array(place) for name, place in page.evaluate(PLACES).items()}


def test_the_slider_sets_the_level(page, fit):
    for level in (0.1, 0.01, 0.25):
        page.fill(".level", str(level))
        assert page.inner_text(".status") == f"{fit.n_selected(level)} edges at FDR {level}."
        assert len(page.evaluate(SOURCE, "edges")["x0"]) == fit.n_selected(level)
    page.fill(".level", "0.05")
    saved = downloaded(page.locator(".explorer .save"))
    assert sorted(saved.score) == pytest.approx(sorted(fit.edges(0.05).score))
    assert {MARKUP, "'=1+1", NAMES[2]} <= {*saved.source, *saved.target}


def test_a_search_lists_the_neighbours_and_narrows_the_table(page, fit):
    table, edges = page.locator(".table").first, fit.edges()
    own = edges[(edges.source == "gene 1") | (edges.target == "gene 1")]
    page.fill(".search", "GENE 1")  # a whole name, and also the start of six others
    listed = [
        text.rpartition(" (")[0] for text in page.locator(".neighbours button").all_inner_texts()
    ]
    others = own.source.where(own.source != "gene 1", own.target)
    assert listed == [
        name.replace("\n", " ")
        for name in others[own.score.abs().sort_values(ascending=False).index]
    ]
    assert page.evaluate(SOURCE, "nodes")["alpha"].count(1) == len(own) + 1
    assert table.locator("tbody tr").count() == len(own) > 0
    assert sorted(downloaded(table.locator(".save")).score) == pytest.approx(sorted(own.score))
    page.locator(".neighbours button").first.click()
    assert page.input_value(".search") == listed[0]
    table.locator(".release").click()
    assert table.locator(".count").inner_text() == f"Rows 1 to 20 of {len(edges)}."


def test_a_part_of_a_name_picks_no_node(page):
    page.fill(".search", "ene 1")
    assert page.locator(".offered button").count() == 7
    assert page.inner_text(".neighbours") == ""
    page.locator(".offered button", has_text="gene 12").click()
    assert page.inner_text(".neighbours p").startswith("gene 12: ")
    page.fill(".search", "absent")
    assert "No node" in page.inner_text(".offered")


def test_a_node_without_edges_is_not_taken_for_another(visit, tmp_path):
    names = ["CD4", *(f"CD4{k}" for k in range(70))]
    links = np.diag([0, *[1] * 69], 1)
    graph = ns.as_network(pd.DataFrame(links, names, names), directed=True)
    ns.write_report(
        tmp_path / "r.html", Findings("A", [], figures=[Figure("network", (graph,), "")])
    )
    page = visit(tmp_path / "r.html")
    page.fill(".search", "CD4")
    assert page.inner_text(".offered p").startswith("CD4 has no edge")
    page.fill(".search", "CD41")
    assert page.locator(".neighbours button").all_inner_texts() == ["from CD40 (1)", "to CD42 (1)"]


def test_pointing_at_an_edge_describes_that_edge(page, fit):
    at, edges = places(page), fit.edges().replace("\n", " ", regex=True)
    points = [0.55 * at[a] + 0.45 * at[b] for a, b in zip(edges.source, edges.target, strict=True)]
    tips, checked = page.evaluate(TIPS, [point.tolist() for point in points]), 0
    for edge, point, tip in zip(edges.itertuples(), points, tips, strict=True):
        if min(np.hypot(*(place - point)) for place in at.values()) > 15:  # no node covers it
            assert tip.startswith(f"{edge.source} \u2013 {edge.target}: score {edge.score:.3g},")
            checked += 1
    assert checked > 0.7 * len(edges)
    page.mouse.move(*at[MARKUP], steps=2)
    assert page.inner_text(".tip").startswith(f"{MARKUP}: ")
    assert page.locator("img[src=x]").count() == 0
    whole = page.evaluate(SPAN)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -200)
    page.keyboard.up("Control")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(SPAN) < whole


def test_pages_and_downloads_follow_the_sorting_and_the_filter(page, fit):
    table, scores = page.locator(".table").first, np.sort(fit.edges().score)
    for wanted in (scores, scores[::-1]):
        table.get_by_role("button", name="score").click()
        table.locator(".next").click()
        shown = table.locator("td:nth-child(3)").all_inner_texts()
        assert list(map(float, shown)) == pytest.approx(wanted[20:40], rel=0.006)
        assert downloaded(table.locator(".save")).score.tolist() == pytest.approx(wanted)
    table.locator(".filter").fill("東")
    saved = downloaded(table.locator(".save"))
    assert len(saved) == fit.graph().adjacency[[3]].sum() > 0
    assert saved.score.is_monotonic_decreasing
    table.locator(".filter").fill("")


def test_the_print_is_whole_and_legible(page, tmp_path):
    if not shutil.which("pdftohtml"):
        pytest.skip("Poppler's pdftohtml is not on PATH")
    page.pdf(path=tmp_path / "r.pdf", format="A4", prefer_css_page_size=True)
    command = ["pdftohtml", "-xml", "-stdout", "-i", "-zoom", "3", tmp_path / "r.pdf"]
    printed = ElementTree.fromstring(subprocess.check_output(command))
    assert min(int(font.get("size")) for font in printed.iter("fontspec")) >= 3 * 6
    text = " ".join(printed.itertext())
    assert re.findall(r"Faecalibacterium_prausnitzii_(\d+)", text) == list(map(str, range(250)))
    assert text.count("HLA-DRB1") == 250
    assert text.count("--no-rank-transform") == 12
    assert "Discoveries by level" in text
    assert "Explore the network" not in text
    assert page.locator(".table").last.locator("tbody tr").count() == 20


def test_long_words_push_no_column_out_of_sight(page):
    table = page.locator(".table", has_text="Words").locator(".scroll")
    assert table.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_a_reader_with_a_phone(visit, report):
    page = visit(report, 375, 667, is_mobile=True, has_touch=True)
    whole = page.evaluate(SPAN)
    page.tap(".closer")
    assert page.evaluate(SPAN) == pytest.approx(whole / 1.6)
    page.tap(".reset")
    page.touchscreen.tap(*places(page)["東京"])
    page.locator(".neighbours", has_text="東京: ").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
