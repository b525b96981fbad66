"""How a table is written makes no difference to what is read."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lagbench import InputError, LagbenchWarning
from lagbench.io import read, read_edges, read_truth
from lagbench.io.tables import table

CLEAN = "time,año,b\n0,0.5,-1.25\n1,1.5,2\n2,2.5,3.5\n3,0.25,7\n"
VALUES = [[0.5, -1.25], [1.5, 2], [2.5, 3.5], [0.25, 7]]
BODY = CLEAN.partition("\n")[2]

SAVED_AS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "blanks and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "aligned blanks": CLEAN.replace(",", "   ").replace("\n", "\n  "),
    "bars": CLEAN.replace(",", "|"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "title": "Results, second run\n\n" + CLEAN,
    "padded details": "Exported by,Ann,\nRows,4,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n1,", "\n\n,,\n  \n1,") + ",,\n\n",
    "header in other case": " TIME (s) , año , b \n" + BODY,
    "decomposed accent": CLEAN.replace("ñ", "n\u0303"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "time,año,b\n" + BODY.replace("\n", ",\n"),
    "typographic minus": CLEAN.replace("-", "−"),
    "comments": "# seed = 3\n" + CLEAN.replace("\n2,", "\n# a note\n2,"),
    "header in a comment": "# " + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "pandas index": ",time,año,b\n" + "".join(f"{i + 7},{line}\n" for i, line in enumerate(BODY.split())),
    "R row names": "time,año,b\n" + "".join(f'"{i + 1}",{line}\n' for i, line in enumerate(BODY.split())),
}


def assert_clean(series):
    assert series.names == ("año", "b")
    assert series.values.tolist() == VALUES
    assert series.sample_times().tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it(saved, form):
    assert_clean(read(saved(SAVED_AS[form])).series)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert_clean(read(saved(CLEAN, encoding=encoding)).series)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,a,b\ns,mV,mV\n" + BODY, "lines 1 and 2 .* header=1"),
        ("a\tb\n1,234\t2\n5,678\t3\n", "line 2: .*decimals or thousands.*decimal="),
        (CLEAN.replace("1.5", "about 1"), "line 3: 'about 1' in column 'año' is not a number"),
        (CLEAN.replace("1.5", '"1,234.5"'), "line 3: .*thousands separators"),
        (CLEAN.replace("1.5", "1_5"), "line 3: '1_5'"),
        ("cell,a,b\nx,.5,1\ny,.25,2\nTotal,.75,3\n", "line 4: this row is the total"),
        (CLEAN.replace("1.5", "inf"), "line 3: column 'año' is infinite"),
        (CLEAN.replace("1.5,", ""), "line 3: 2 fields in a table of 3"),
        (CLEAN.replace("1.5", "1,5"), "line 3: 4 fields in a table of 3"),
        (CLEAN.replace("1.5", '"1.5'), "line 3: a quote is opened"),
        (CLEAN + "Total,4.75,11.25\n", "line 6: this row is the total"),
        ("#DIV/0!,1.5\n2.5,0.5\n1.5,3.5\n", "line 1: '#DIV/0!'"),
        ("a,b\n0.5,1.5,2.5\n1.5,0.5,2.5\n", "column 3 has numbers but no name"),
        ("a,b,a\n0.5,1.5,2.5\n1.5,0.5,2.5\n", "'a' is given to several"),
        ("a,b\n5%,1.5\n6%,2.5\n", "line 2: '5%'"),
        ("time,a,b\n", "no rows of data"),
        ("", "holds no table"),
        ("a,b\n1,\0\n", "line 2: a NUL"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_the_option_in_the_message_settles_it(saved):
    with pytest.warns(LagbenchWarning, match="skipped line 2"):
        assert_clean(read(saved("time,año,b\ns,mV,mV\n" + BODY), header=1).series)
    assert read(saved("a\tb\n1,234\t2\n5,678\t3\n"), decimal=",").series.values[:, 0].tolist() == [
        1.234,
        5.678,
    ]


def test_a_header_of_positions_is_no_sample(saved):
    frame = pd.DataFrame(VALUES)
    assert read(saved(frame.to_csv())).series.values.tolist() == VALUES
    path = saved(frame.to_csv(index=False))
    with pytest.warns(LagbenchWarning, match="for a header"):
        assert read(path).series.values.tolist() == VALUES
    assert read(path, header=0).series.n_samples == 5


def test_text_columns_are_left_out_aloud(saved):
    with pytest.warns(LagbenchWarning, match="without numbers: 'note'"):
        assert_clean(read(saved("time,año,b,note\n" + BODY.replace("\n", ',"fine;\nreally"\n'))).series)


def test_variables_in_rows(saved):
    path = saved("gene,0,1,2,3\naño,0.5,1.5,2.5,0.25\nb,-1.25,2,3.5,7\n")
    with pytest.raises(InputError, match="transpose=true"):
        read(path)
    assert_clean(read(path, transpose=True).series)


def test_workbooks(tmp_path):
    path, frame = tmp_path / "book.xlsx", pd.DataFrame(VALUES, columns=["año", "b"])
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Some notes"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.set_index(pd.date_range("2020-02-28", periods=4)).to_excel(book, sheet_name="First", startrow=2)
    assert_clean(read(path).series)
    with pd.ExcelWriter(path, mode="a") as book:
        (2 * frame).to_excel(book, sheet_name="Second", index=False)
    with pytest.raises(InputError, match="'First', 'Second' with sheet="):
        read(path)
    assert read(path, sheet="second").series.values[0].tolist() == [1, -2.5]


@pytest.mark.parametrize(
    "suffix", [".xlsx", ".npy", ".npz", ".mat", ".h5ad", ".parquet", ".feather", ".csv.gz"]
)
def test_a_file_that_is_not_what_its_name_says(saved, suffix):
    with pytest.raises(InputError, match="cannot read"):
        read(saved(CLEAN, "data" + suffix))


def test_an_odd_number_far_below_the_header(saved):
    values = np.random.default_rng(0).normal(size=(300, 2))
    lines = pd.DataFrame(values, columns=["a", "b"]).to_csv(index=False).splitlines()
    lines[200] = lines[200].replace("-", "−").replace(",", "\xa0,")
    assert np.array_equal(read(saved("\n".join(lines))).series.values, values)
    lines[250] = "1,x"
    with pytest.raises(InputError, match="line 251"):
        read(saved("\n".join(lines)))


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_parquet_and_feather(tmp_path, kind, monkeypatch):
    path, frame = tmp_path / f"data.{kind}", pd.DataFrame(VALUES, columns=["año", "b"]).assign(time=range(4))
    save = getattr(pd.DataFrame, f"to_{kind}")
    for stored in (frame, frame[::-1].set_index("time")):
        save(stored, path)
        assert_clean(read(path).series)
    save(frame.replace(7, np.inf), path)
    with pytest.raises(InputError, match=f"data.{kind}, row 3: column 'b' is infinite"):
        read(path)
    save(pd.DataFrame({"source": ["a"], "target": ["b"]}), path)
    assert read_truth(path, ["b", "a"]).adjacency.tolist() == [[False, False], [True, False]]
    monkeypatch.setattr(table, "MAX_VALUES", 1)
    with pytest.raises(InputError, match="the limit is 1"):
        read_truth(path)


def test_limits(saved, monkeypatch):
    monkeypatch.setattr(table, "MAX_VALUES", 10)
    with pytest.raises(InputError, match="the limit is 10"):
        read(saved(CLEAN))
    monkeypatch.setattr("lagbench.io.tables.lines.MAX_LINE_BYTES", 8)
    with pytest.raises(InputError, match="a line above the limit of 8"):
        read(saved(CLEAN))


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.integers(2, 4)), elements=st.floats(-1e300, 1e300)),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", "."), (";", ".")]),
)
def test_every_number_comes_back_exactly(tmp_path_factory, values, marks):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    frame = pd.DataFrame(values).add_prefix("v")
    frame.to_csv(path, sep=marks[0], decimal=marks[1], index_label="time")
    assert np.array_equal(read(path, missing=False).series.values, values)


_CELLS = ["", "0", "1", "2", "-1.5", "2,5", "NA", "inf", "a", "b", "+", '"', "#", "# a", "1/2/2020", "12:30"]
_CELLS += [
    "time",
    "t",
    "run",
    "pseudotime",
    "lineage",
    "source",
    "target",
    "score",
    "lag",
    "sign",
    "edge",
    "p",
]


@settings(max_examples=300)
@given(
    st.integers(1, 4).flatmap(
        lambda width: st.lists(st.lists(st.sampled_from(_CELLS), min_size=width, max_size=width), max_size=5)
    ),
    st.sampled_from(",;\t "),
    st.sampled_from([read, read_truth, read_edges]),
)
def test_any_text_is_read_or_refused_in_one_line(tmp_path_factory, rows, delimiter, reader):
    path = tmp_path_factory.getbasetemp() / "anything.csv"
    path.write_text("\n".join(map(delimiter.join, rows)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LagbenchWarning)
        try:
            outcome = repr(reader(path))
        except InputError as error:
            outcome = str(error)
    assert "\n" not in outcome


@pytest.mark.parametrize("last", [0.5, np.nan])
def test_long_rows(saved, last):
    values, names = np.random.default_rng(0).normal(size=(90, 600)), tuple(f"gène{at}" for at in range(90))
    values[-1, -1] = last
    text = pd.DataFrame(values, names).add_prefix("cell").to_csv()
    with warnings.catch_warnings(action="ignore", category=LagbenchWarning):
        series = read(saved(text), transpose=True).series
    assert series.names == names
    np.testing.assert_array_equal(series.values, values.T)
    with pytest.raises(InputError, match="fields in a table of"):
        read(saved(text.rstrip() + ",1\n"), transpose=True)


@pytest.mark.parametrize("header", ["gene,1,2,3,\n", ""])
def test_a_delimiter_at_the_end_of_each_line_adds_no_sample(saved, header):
    series = read(saved(header + "a,0.5,0.1,0.7,\nb,0.2,0.9,0.4,\n"), transpose=True).series
    assert series.values.tolist() == [[0.5, 0.2], [0.1, 0.9], [0.7, 0.4]]
