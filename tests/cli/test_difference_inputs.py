"""Every form of the same subjects gives the same result, in memory and through the command."""

import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import netsieve as ns
from netsieve.cli import main
from netsieve.edges.difference.forms import as_rows

NODES = ["V1_L", "V1_R", "M1_L", "M1_R", "PCC_L"]
PEOPLE = pd.DataFrame(
    {"id": [f"sub-{k}" for k in range(24)], "group": ["ill", "well"] * 12, "age": np.arange(24) % 7}
)
STACK = np.random.default_rng(0).normal(size=(24, 5, 5)).round(3)
STACK[::2, :3, :3] += 2
STACK = STACK + STACK.transpose(0, 2, 1)
I, J = np.triu_indices(5, 1)
MATRICES = {
    name: pd.DataFrame(m, NODES, NODES) for name, m in zip(PEOPLE["id"], STACK, strict=True)
}


def wide(join="."):
    names = [f"{NODES[i]}{join}{NODES[j]}" for i, j in zip(I, J, strict=True)]
    return pd.concat([PEOPLE, pd.DataFrame(STACK[:, I, J], columns=names)], axis=1)


def long():
    table = wide().melt(list(PEOPLE))
    table[["source", "target"]] = table.pop("variable").str.split(".", expand=True)
    return table


@pytest.fixture(scope="module")
def expected():
    return ns.infer_difference(
        MATRICES, PEOPLE["group"].to_numpy(), covariates=PEOPLE[["id", "age"]], rng=0
    )


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["difference", *shlex.split(line)])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    for name, matrix in MATRICES.items():
        matrix.to_csv(f"scans/{name}_rest.csv")
    PEOPLE[::-1].to_csv("scans/participants.tsv", sep="\t", index=False)
    PEOPLE.to_csv("people.csv", index=False)
    wide().to_csv("wide.csv", index=False, sep=";", decimal=",")
    wide().drop(columns=["group", "age"]).to_csv("bare.csv", index=False)
    long().to_csv("long.csv", index=False)
    long().drop(columns=["group", "age"]).to_csv("barelong.csv", index=False)
    np.save("stack.npy", STACK)
    return run


@pytest.mark.parametrize(
    "data",
    [
        STACK,
        np.triu(STACK),
        np.tril(STACK),
        STACK.tolist(),
        [m.iloc[::-1] if k else m for k, m in enumerate(MATRICES.values())],
        *map(wide, [".", "_", " -- ", "|"]),
        long(),
        long().rename(columns={"source": "roi1", "target": "roi2", "id": "who", "value": "x"}),
    ],
)
def test_all_forms_hold_the_same_values(data):
    rows = as_rows(data, None, None, ["group", ["age"]])
    assert_allclose(rows.values, STACK[:, I, J])
    assert rows.nodes.tolist() in (NODES, list(range(5)))


@pytest.mark.parametrize("kind", ["correlation", "covariance"])
@pytest.mark.parametrize("diagonal", [False, True])
def test_unnamed_triangles_are_read_as_nilearn_flattens_them(kind, diagonal):
    series = np.random.default_rng(0).normal(size=(24, 5, 30))
    stack = np.array([(np.corrcoef if kind == "correlation" else np.cov)(one) for one in series])
    cells = [(i, j) for i in range(5) for j in range(i + diagonal)]
    flat = np.transpose([stack[:, i, j] / (2**0.5 if i == j else 1) for i, j in cells])
    assert_allclose(as_rows(flat, "wide", None, []).values, stack[:, I, J])
    numbered = pd.DataFrame(flat).add_prefix("feature_")
    assert_allclose(as_rows(numbered, "wide", None, []).values, stack[:, I, J])
    with pytest.raises(ns.InputError, match="no triangle"):
        as_rows(flat[:, 1:], "wide", None, [])


@pytest.mark.parametrize("data", [STACK * 1j, list(STACK * 1j), STACK[:, I, J] * 1j])
def test_complex_values_are_refused(data):
    with pytest.raises(ns.InputError, match="complex"):
        ns.infer_difference(data, PEOPLE["group"])


def test_one_matrix_is_refused():
    with pytest.raises(ns.InputError, match="a matrix for each subject"):
        ns.infer_difference(np.corrcoef(STACK[:, I, J]), PEOPLE["group"])


def test_items_are_no_edges_and_asymmetry_is_direction():
    items = pd.DataFrame(STACK[:, I, J], columns=[f"{t}_{k}" for t in "AB" for k in range(5)])
    assert as_rows(items, None, None, []) is None
    data = STACK.copy()
    data[::2, 4, 3] += 5
    fit = ns.infer_difference(data, PEOPLE["group"], rng=0)
    assert (fit.directed, fit.qvalues[4, 3] < 0.01, fit.qvalues[3, 4] > 0.1) == (True, True, True)
    with pytest.raises(ns.InputError, match="not symmetric"):
        ns.infer_difference(data, PEOPLE["group"], directed=False)


def test_constant_edges_are_untested_and_unlabelled_rows_left_out():
    data = STACK.copy()
    data[:, 3, 4] = data[:, 4, 3] = 7
    fit = ns.infer_difference(data, [None, *PEOPLE["group"][1:]], rng=0)
    assert (fit.n_untested, fit.origin["n"]) == (1, 23)
    assert "for lack of a group" in repr(fit)


@pytest.mark.parametrize(
    "line",
    [
        "scans --table scans/participants.tsv",
        "wide.csv",
        "long.csv",
        "bare.csv --table scans/participants.tsv",
        "barelong.csv --table scans/participants.tsv",
        "stack.npy --table people.csv",
    ],
)
def test_the_command_gives_what_the_library_does(run, expected, line):
    printed = run(f"{line} --groups group --covariates age --out edges.csv")
    assert "any difference at all gives p = 0.001" in printed
    assert "Higher in ill: 3" in printed
    found, wanted = (t.iloc[:, 2:12] for t in (pd.read_csv("edges.csv"), expected.edges()))
    pd.testing.assert_frame_equal(found, wanted, atol=1e-4, check_dtype=False)


def test_tables_with_the_subjects_in_the_columns(run, expected):
    wide().set_index("id").drop(columns=["group", "age"]).T.to_csv("turned.csv")
    line = "turned.csv --transpose --table people.csv --groups group --covariates age"
    run(f"{line} --out edges.csv")
    assert_allclose(pd.read_csv("edges.csv")["score"], expected.edges()["score"], atol=1e-4)
    assert "observations" in run(f"{line} --layout observations --no-serial --missing none")


def test_three_groups_in_the_report(run, tmp_path):
    wide().assign(group=["ill", "well", "ill", "other"] * 6).to_csv("three.csv", index=False)
    assert "Highest in ill: 3." in run("three.csv --groups group --report r.html")
    assert "highest in ill" in (tmp_path / "r.html").read_text()


def test_reports_and_the_other_questions(run, tmp_path):
    assert "change with age" in run("wide.csv --groups age")
    assert "in common" in run("scans")
    assert "of 12 subjects" in run("scans --table people.csv --where group=ill")
    run("wide.csv --groups group --drop age --layout observations --report r.html")
    assert "Fisher" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scans --groups group", "--table"),
        ("scans --table people.csv --groups group --out people.csv", "overwritten"),
        ("scans --out scans/sub-1_rest.csv", "in the folder of matrices"),
        ("wide.csv --groups grup", "grup"),
        ("wide.csv --groups group --samples 1000000000", "--samples"),
        ("wide.csv --groups group --serial", "--serial"),
        ("scans --transpose", "--transpose"),
        ("wide.csv --groups group --partial", "--partial"),
    ],
)
def test_the_command_names_the_remedy(run, line, message):
    assert message in run(line, 1)
