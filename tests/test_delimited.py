import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.delimited import read_rows, read_table
from forensics.errors import UsageError


@pytest.mark.parametrize(
    "content",
    [
        "name,x\ngate,1.5\nyard,2\n",
        "\ufeffname,x\r\ngate,1.5\r\nyard,2",
        "Export of Monday\n\n Name ; X ;\ngate;1,5;\n;;\nyard;2;\n\n",
        'x\tname\n"1.5"\t"gate"\n   \n2\tyard\n',
        "sep=,\nname, x, more\ngate, 1.5, a\nyard, 2e0, b\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode())
    table = read_table(tmp_path / "t.csv", ["name", "x"])
    assert table.columns["name"].to_pylist() == ["gate", "yard"]
    assert table.numbers("x").tolist() == [1.5, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"name,y\na,1\n", "no column named x"),
        (b"name,x\n", "no rows"),
        (b"name,x,x\na,1,2\n", "two columns named x"),
        (b"name,x\na,1\n \nb,tall\n", "line 4: x is 'tall'"),
        (b'name,x\na,"1,234"\n', "decimals or thousands"),
        (b"name,x\na,1,2\n", "line 2"),
        ("name,x\ncafé,1\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_faulty_table_names_its_fault(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_table(tmp_path / "t.csv", ["name", "x"]).numbers("x")


CELLS = st.text('ab,;|" é荡', max_size=6).map(lambda text: f"<{text}>")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_reads_back(tmp_path_factory, cells, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("one", "two"), *cells])
    assert [(row["one"], row["two"]) for _, row in read_rows(path, ["one", "two"])] == cells
