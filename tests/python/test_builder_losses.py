"""What a column cannot hold as the input had it is kept in another way, or warned of."""

import pyarrow as pa
import pytest

import rowmill
from support import read_every_way

GAP = b" " * (1 << 20)


def read_with_one_warning(source, pattern, **options):
    with pytest.warns(rowmill.RowmillWarning, match=pattern) as caught:
        table = read_every_way(source, **options)
    assert len(caught) == 1
    return table


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1", "2"),
        ("1", "2.5"),
        ('"a"', '"b"'),
        ("1", "null"),
        ("true", "1"),
        ("[1,2]", "[2,1]"),
        ("[[1],[]]", "[[],[1]]"),
        ("[null]", "[]"),
        ('{"x":1}', '{"y":1}'),
        ('{"x":1}', "{}"),
        ('{"x":1}', "7"),
    ],
)
@pytest.mark.parametrize(
    ("around", "path"), [("%s", "n"), ('{"o":%s}', "o.n"), ('{"l":[{},%s]}', "l.n")]
)
def test_a_key_that_comes_twice_is_warned_of_if_its_values_differ(first, second, around, path):
    def rows(*values):
        row = around % ("{" + ",".join(f'"n":{value}' for value in values) + "}")
        return f"{{}}\n{row}\n{row}\n".encode()

    options = {"format": "json", "rows": "/"}
    table = read_with_one_warning(rows(first, second), f'"{path}".*twice.*:2$', **options)
    assert table.num_rows == 3
    assert read_every_way(rows(second, second), **options) == rowmill.read(rows(second), **options)


def test_logfmt_warns_of_a_repeated_key_in_the_same_way():
    table = read_with_one_warning(b"a=1 b=x b=x\na=2 a=3 b=y\n", '"a".*twice.*:2$')
    assert table.to_pydict() == {"a": [1, 3], "b": ["x", "y"]}


@pytest.mark.parametrize("gap", [b"", GAP])
@pytest.mark.parametrize(
    ("usual", "odd"), [('"a"', "5"), ("5", '"a"'), ('"a"', "{}"), ("[1]", '"a"'), ('"a"', "true")]
)
def test_strings_that_gain_quotes_are_warned_of_where_the_kinds_first_differ(usual, odd, gap):
    rows = [f'{{"k":1,"v":{value}}}\n'.encode() for value in (usual, usual, odd, odd)]
    source = b'{"k":1}\n' + gap + gap[: 1 << 18].join(rows)
    table = read_with_one_warning(source, '"v".*keep their quotes.*types.*:4$')
    assert table["v"].to_pylist() == [None, usual, usual, odd, odd]
    assert read_every_way(source, types={"v": "raw"}) == table
    assert read_every_way(source, drop=["v"]).column_names == ["k"]


def test_json_text_without_strings_changes_no_value_and_gives_no_warning():
    assert read_every_way(b'{"v":5}\n{"v":[6]}\n')["v"].to_pylist() == ["5", "[6]"]


def test_quotes_that_a_filtered_row_causes_are_warned_of():
    source = b'{"k":1,"v":"a"}\n' + GAP + b'{"k":0,"v":{"x":1}}\n'
    assert read_with_one_warning(source, "quotes", filter="k = 1")["v"].to_pylist() == ['"a"']


@pytest.mark.parametrize("gap", [b"", GAP])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("around", "rows"),
    [
        (b"<d>%s</d>", [b"<r><s/></r>", b'<r><s why="x"/></r>', b"<r/>"]),
        (b"<d>%s</d>", [b"<r><s>\n</s></r>", b"<r><s> <why>x</why> </s></r>", b"<r/>"]),
        (b"%s", [b'{"s":{}}\n', b'{"s":{"why":"x"}}\n', b"{}\n"]),
        (b"%s", [b'{"s":{"why":null}}\n', b'{"s":{"why":"x"}}\n', b'{"s":null}\n']),
    ],
)
def test_flattening_marks_the_rows_in_which_a_struct_is_empty(around, rows, step, gap, tmp_path):
    source = around % gap.join(rows[::step])
    options = {"flatten": True} | ({"rows": "r"} if around != b"%s" else {"rows": "/"})
    table = read_every_way(source, **options)
    expected = {"s.why": [None, "x", None][::step], "s._empty": [True, None, None][::step]}
    assert table.to_pydict() == expected
    assert pa.table(rowmill.scan(source, **options)) == table
    assert rowmill.read(source, schema=table.schema, **options) == table
    rowmill.scan(source, **options).write(tmp_path / "out.arrow")
    assert pa.ipc.open_file(tmp_path / "out.arrow").read_all() == table


def test_a_struct_that_is_never_empty_gets_no_mark():
    source = b'{"s":{"a":1}}\n{"s":{"b":2}}\n{}\n'
    assert read_every_way(source, flatten=True).column_names == ["s.a", "s.b"]
    assert read_every_way(source, flatten=True, drop=["s.b"]).column_names == ["s.a"]
