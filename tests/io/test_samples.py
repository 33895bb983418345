"""Tables of observations: what is a variable, a label, an annotation or a question."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import netsieve as ns

INPUTS = Path(__file__).parent / "inputs"
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)).round(3), columns=list("xyz"))


def test_a_header_may_start_with_a_mark(file):
    assert list(ns.read_samples(INPUTS / "percent_header.csv")) == ["% fat", "weight", "height"]
    for separator in ", ":
        np.savetxt(path := file(""), DATA, delimiter=separator, header="x,y,z")
        pd.testing.assert_frame_equal(ns.read_samples(path), DATA)


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [("numeric_ids.tsv", (12, 40), 43564), ("geo_series_matrix.txt", (3, 3), "1007_s_at")],
)
def test_genes_in_rows(name, shape, first):
    data = ns.read_samples(INPUTS / name)
    assert (data.shape, data.columns[0]) == (shape, first)
    assert "one variable per row" in data.attrs["notes"][-1]
    assert ns.read_samples(INPUTS / name, transpose=False).shape == shape[::-1]


SYMBOLS = [a + b + c for a in "ABCD" for b in "KLMN" for c in ("", "1", "2A", "X")]


@pytest.mark.parametrize(
    ("corner", "rows", "columns", "turned"),
    [
        ("gene", SYMBOLS, list("abcdef"), True),
        ("", [f"ENSMUSG{k:06}" for k in range(64)], list("abcdef"), True),
        ("name", SYMBOLS, [f"GSM{k}" for k in range(6)], True),
        ("school", SYMBOLS, list("abcdef"), False),
        ("", [f"r{k}" for k in range(64)], list("abcdef"), False),
        ("", SYMBOLS[:20], list("abcdef"), False),
        ("", SYMBOLS, list("abcdef"), None),
        ("year", range(1950, 2014), [f"patient{k}" for k in range(6)], None),
    ],
)
@pytest.mark.parametrize("axis", [0, 1])
def test_labels_and_shape_say_which_way_a_table_lies(file, corner, rows, columns, turned, axis):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(len(rows), 6))
    values += 3 * rng.normal(size=values.mean(axis, keepdims=True).shape)
    path = file(pd.DataFrame(values, rows, columns).to_csv(index_label=corner))
    if turned is None:
        with pytest.raises(ns.InputError, match="transpose=True"):
            ns.read_samples(path)
    else:
        assert_array_equal(ns.read_samples(path), values.T if turned else values)
    assert_array_equal(ns.read_samples(path, transpose=not turned), values if turned else values.T)


def test_annotations_beside_the_samples_are_no_observations(file):
    counts = pd.DataFrame(np.arange(40).reshape(5, 8) ** 2).add_prefix("s")
    genes = {"Geneid": [71, 15, 92, 43, 8], "Chr": "chr1", "Length": [900, 800, 700, 650, 20]}
    table = pd.concat([pd.DataFrame(genes), counts], axis=1)
    data = ns.read_samples(file(table.to_csv(index=False)), transpose=True)
    assert_array_equal(data, counts.T)
    assert data.columns.tolist() == genes["Geneid"]
    assert "'Chr', 'Length'" in data.attrs["notes"][0]
    path = file(table.assign(baseMean=3.5).to_csv(index=False))
    with pytest.raises(ns.InputError, match=r"'baseMean'.*drop="):
        ns.read_samples(path, transpose=True)
    assert ns.read_samples(path, transpose=True, drop=["baseMean", "15"]).shape == (8, 4)


@pytest.mark.parametrize(
    ("name", "labels"),
    [("site", list("aabbccdd")), ("subject", [1, 2] * 4), ("mouse_id", [7, 7, 9, 9] * 2)],
)
def test_repeating_labels_are_never_set_aside(file, name, labels):
    table = DATA.assign(**{name: labels})
    path = file(table.to_csv(index=False))
    with pytest.raises(ns.InputError, match=r"subjects=.*covariates=.*drop=") as caught:
        ns.read_samples(path)
    assert "--subjects or --covariates" in caught.value.message.command
    pd.testing.assert_frame_equal(ns.read_samples(path, keep=[name]), table)
    pd.testing.assert_frame_equal(ns.read_samples(path, drop=[name]), DATA)
    assert len(ns.read_samples(path, where={name: labels[0]})) == labels.count(labels[0])


def test_distinct_labels_become_the_index_wherever_they_stand(file):
    data = ns.read_samples(file(DATA.assign(sample_id=range(30, 14, -2)).to_csv(index=False)))
    assert (list(data), data.index[0]) == (list("xyz"), 30)


def test_columns_without_a_header_keep_their_numbers(file):
    path = file(DATA.to_csv(index=False, header=False))
    assert list(ns.read_samples(path, drop=["1"])) == [1, 2]
    assert_array_equal(ns.read_samples(path, columns=[3, 1]), DATA[["z", "x"]])


def test_real_tables(reference):
    frontal = ns.read_samples(reference / "real/frontal.csv.gz", keep=["group", "Sex", 3])
    pd.testing.assert_frame_equal(frontal, pd.read_csv(reference / "real/frontal.csv.gz"))
    assert frontal.attrs["kept"] == ["Group", "Sex", "Age"]
    assert ns.read_samples(reference / "real/personality.csv.gz").isna().to_numpy().sum() == 731
    cells = reference / "real/worm_cells.csv"
    worm = ns.read_network(reference / "real/worm_synapses.csv", nodes=cells)
    assert worm.node_attributes.loc["ADAL", "soma_pos"] == 0.21
    kept = ["cell_class", "neurotransmitters", "role"]
    assert ns.read_samples(cells, keep=kept).index[0] == "ADAL"


def test_a_row_without_values_is_no_observation(file):
    header, _, body = DATA.rename("m{}".format).to_csv().partition("\n")
    data = ns.read_samples(file(f"{header}\nunits,,,\n{body}"))
    assert_array_equal(data, DATA)
    assert "'units'" in data.attrs["notes"][0]


def test_numbers_as_a_header(file):
    assert list(ns.read_samples(file(DATA.set_axis([1, 2, 3], axis=1).to_csv(index=False)))) == [
        1,
        2,
        3,
    ]
    spectra = pd.DataFrame(np.tile(DATA, 4), columns=400.5 + np.arange(12))
    pd.testing.assert_frame_equal(
        ns.read_samples(file(spectra.to_csv(index=False))).rename(columns=float), spectra
    )
    with pytest.raises(ns.InputError, match="header=True"):
        ns.read_samples(file("1,2,3,4\n" + "2,5,1,4\n5,1,3,2\n1,3,5,5\n" * 3))


def test_the_size_line_of_a_gct_file_is_no_gene(file):
    table = DATA.T.add_prefix("s").rename_axis("Name").assign(Description="a gene")
    data = ns.read_samples(file("#1.2\n3\t8\n" + table.to_csv(sep="\t")), transpose=True)
    assert_array_equal(data, DATA)


@pytest.mark.parametrize("index", [False, True])
def test_a_rising_first_column_is_never_a_variable_in_silence(file, index):
    values, path = pd.concat([DATA, DATA + 1], ignore_index=True), file("")
    values.set_axis(pd.Index(range(501, 517), name="SEQN")).reset_index().to_csv(path, index=index)
    assert_array_equal(data := ns.read_samples(path), values)
    assert list(data.index) == list(range(501, 517))

    ids = pd.Index(np.arange(16) ** 2 + 501, name="SEQN")
    values.set_axis(ids).reset_index().to_csv(path, index=index)
    with pytest.raises(ns.InputError, match="'SEQN' only goes up"):
        ns.read_samples(path)
    assert_array_equal(ns.read_samples(path, drop="SEQN"), values)
    assert list(ns.read_samples(path, columns=["SEQN", "x"])["SEQN"]) == list(ids)


LONG = pd.DataFrame(np.random.default_rng(1).normal(size=(24, 2)).round(3), columns=list("xy"))
SHUFFLED = np.random.default_rng(1).permutation(24)


@pytest.mark.parametrize(
    ("name", "first", "role"),
    [
        ("hhidpn", 10001010 + 1010 * SHUFFLED, "question"),
        ("gdp", 9001 + 100 * np.arange(24), "question"),
        ("kcal", 2300 + 11 * SHUFFLED, "question"),
        ("ticket", 5001 + np.arange(24), "index"),
        ("eid", 1_000_000 + 90_001 * SHUFFLED, "question"),
        ("Madrid", 2000 + 101 * SHUFFLED, "question"),
        ("salary", 30_000 + 1703 * SHUFFLED, "question"),
        ("wave", np.arange(24) % 4, "question"),
        ("population", np.round(1.5**SHUFFLED * 1000), "variable"),
        ("born", 1950 + SHUFFLED // 2, "variable"),
        ("item", SHUFFLED % 5 + 1, "variable"),
    ],
)
def test_whole_numbers_label_or_measure_by_their_values(file, name, first, role):
    table = pd.concat([pd.Series(first, name=name, dtype=int), LONG], axis=1)
    path = file(table.to_csv(index=False))
    if role == "question":
        with pytest.raises(ns.InputError, match=f"'{name}'.*drop="):
            ns.read_samples(path)
    else:
        expected = table.set_index(name).rename_axis(None) if role == "index" else table
        pd.testing.assert_frame_equal(ns.read_samples(path), expected, check_dtype=False)
    assert_array_equal(ns.read_samples(path, columns=list(table)), table)


def test_year_and_quarter_are_one_time(file):
    times = pd.DataFrame({"quarter": SHUFFLED % 4 + 1, "year": 2000 + SHUFFLED // 4})
    data = ns.read_samples(file(text := pd.concat([times, LONG], axis=1).to_csv(index=False)))
    pd.testing.assert_frame_equal(data, LONG.set_axis(pd.Index(SHUFFLED + 1, name="time")))
    with pytest.raises(ns.InputError, match="named 'Total'"):
        ns.read_samples(file(text + "Total,,3.5,1.5\n"))


def test_a_leading_constant_stays_a_variable(file):
    table = LONG.assign(floor=2.5)[["floor", "x", "y"]]
    pd.testing.assert_frame_equal(ns.read_samples(file(table.to_csv(index=False))), table)
    assert_array_equal(ns.read_samples(file(table.T.to_csv(index_label="gene"))), table)
