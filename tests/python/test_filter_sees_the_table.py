"""Filters and the other options mean the columns as the table shows them."""

import datetime

import pyarrow as pa
import pytest

import rowmill
from support import read_every_way

HEAD = 1 << 20
LEAF, STRUCT = "<r><amt>5</amt></r>", '<r><amt ccy="EUR">7</amt></r>'


def document(*rows, gap=0):
    return f'<d xmlns:p="urn:p">{(" " * gap).join(rows)}</d>'.encode()


def read_all_ways(source, folder, **options):
    table = read_every_way(source, **options)
    rowmill.scan(source, **options).write(folder / "out.arrow")
    assert pa.ipc.open_file(folder / "out.arrow").read_all() == table
    assert pa.table(rowmill.scan(source, **options)) == table
    assert rowmill.scan(source, **options).count() == table.num_rows
    return table


@pytest.mark.parametrize("gap", [0, HEAD])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({"filter": "amt._text > 1"}, [5, 7]),
        ({"filter": "amt._text IS NOT NULL AND amt > 1 AND amt IS NOT NULL"}, [5, 7]),
        ({"filter": "amt._text < 6"}, [5]),
        ({"columns": ["amt._text"]}, [5, 7]),
        ({"types": {"amt._text": "string"}}, ["5", "7"]),
        ({"date_format": {"amt._text": "%d"}}, [datetime.date(1900, 1, day) for day in (5, 7)]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*year 1900")
def test_the_text_of_a_leaf_is_the_text_of_its_struct(options, texts, step, gap, tmp_path):
    source = document(*[LEAF, STRUCT][::step], gap=gap)
    table = read_all_ways(source, tmp_path, rows="r", flatten=True, **options)
    assert table["amt._text"].to_pylist() == texts[::step]


@pytest.mark.filterwarnings("ignore:.*JSON text")
@pytest.mark.parametrize("gap", [0, HEAD])
@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("v = 'a'", []),
        ("v = '\"a\"'", ['"a"']),
        ("v <> 'a'", ['"a"', "[5]"]),
        ("v = '[5]'", ["[5]"]),
    ],
)
def test_a_column_of_json_text_is_compared_as_that_text(condition, kept, gap, tmp_path):
    source = b'{"v":"a"}\n' + b" " * gap + b'{"v":[5]}\n'
    assert read_all_ways(source, tmp_path, filter=condition)["v"].to_pylist() == kept


@pytest.mark.parametrize(
    ("early", "late", "condition", "kept"),
    [
        ("1.613", "2,5", "v > 1000", [1]),
        ("03/04/2024", "25/04/2024", "v = DATE '2024-04-03'", [1]),
        ("12", "n/a", "v < '9'", [1]),
        ("12.50", "n/a", "v LIKE '%0'", [1]),
        ("12.50", "3.5", "v LIKE '%0'", []),
        (" ", "3", "v IS NULL", [1]),
    ],
)
def test_a_late_row_changes_how_the_filter_reads_earlier_ones(
    early, late, condition, kept, tmp_path
):
    source = f"id;v;pad\n1;{early};{'p' * HEAD}\n2;{late};p\n".encode()
    options = {"delimiter": ";", "has_header": True, "filter": condition, "columns": ["id"]}
    assert read_all_ways(source, tmp_path, **options)["id"].to_pylist() == kept


def test_a_replaced_object_takes_its_members_with_it():
    source = (
        b'{"id":1,"a":{"b":1},"a":{"c":2}}\n{"id":2,"a":{"b":1},"a":null}\n{"id":3,"a":{"b":1}}'
    )
    with pytest.warns(rowmill.RowmillWarning, match="twice"):
        assert read_every_way(source, filter="a.b = 1")["id"].to_pylist() == [3]


def test_a_malformed_record_does_not_widen_the_column_of_the_filter():
    source = b'{"n":1}\n' + b" " * HEAD + b'{"n":"x",}\n{"n":2}\n'
    with pytest.warns(rowmill.RowmillWarning, match="skipped 1"):
        assert read_every_way(source, filter="n > 1", on_error="skip")["n"].to_pylist() == [2]


@pytest.fixture(scope="module")
def unsampled():
    """Puts a row where the sample of a stream does not look."""
    rows = b'{"id":0,"v":"a","n":1,"o":{"k":1},"pad":"' + b"p" * 1000 + b'"}\n'
    return lambda row: rows * 1200 + row + b"\n" + rows * 60_000


@pytest.mark.parametrize("columns", [None, ["id"]])
@pytest.mark.parametrize(
    ("row", "condition"),
    [(b'{"v":5}', "v = 'b'"), (b'{"v":[]}', "v = 'b'"), (b'{"o":5}', "o.k = 2")],
)
def test_a_stream_fails_rather_than_keep_the_wrong_rows(unsampled, row, condition, columns):
    with pytest.raises(rowmill.SchemaError, match='how the filter.*infer="all"'):
        list(rowmill.scan(unsampled(row), filter=condition, columns=columns).batches())


def test_a_stream_goes_on_if_a_late_value_changes_no_verdict(unsampled):
    scan = rowmill.scan(unsampled(b'{"id":7,"n":2.5}'), filter="n > 1", columns=["id"])
    assert pa.table(scan)["id"].to_pylist() == [7]


def test_a_limit_stops_the_read_unless_all_rows_are_to_count():
    source = b'{"n":1}\n' + b" " * HEAD + b'{"n":2}\n{"n":2.5}\n'
    assert rowmill.read(source, limit=1)["n"].type == pa.int64()
    assert rowmill.read(source, limit=1, infer="all")["n"].type == pa.float64()


@pytest.mark.parametrize("gap", [0, HEAD])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("rename", [{"t": "x"}, {"p:t": "x"}, {"t": "k"}, {"k": "t"}])
def test_a_rename_beside_a_late_clash_gives_one_schema(rename, step, gap, tmp_path):
    rows = ["<r><t>1</t></r>", "<r><p:t>b</p:t></r>"][::step]
    options = {"rows": "r", "rename": rename}
    table = read_all_ways(
        document("<r><k>1</k></r>" + rows[0], rows[1], gap=gap), tmp_path, **options
    )
    assert table == rowmill.read(document("<r><k>1</k></r>", *rows), **options)


@pytest.mark.parametrize("gap", [0, HEAD])
@pytest.mark.parametrize("rename", [{"t": "k"}, {"k": "t"}])
def test_fields_that_a_late_clash_separates_keep_their_own_types(rename, gap, tmp_path):
    early = "<r><p:t>2.5</p:t></r><r><k>x</k></r>"
    source = document(early, "<r><t>y</t></r><r><p:t><u>1</u></p:t></r>", gap=gap)
    table = read_all_ways(source, tmp_path, rows="r", rename=rename)
    struct = pa.struct({"_text": pa.float64(), "u": pa.int64()})
    assert table.schema == pa.schema({"p:t": struct, [*rename.values()][0]: pa.string()})
