"""The option `compute`. test_filter.py compares the values of random expressions with DuckDB's."""

import datetime
import pickle
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way, run_command

SALES = b"item,price,quantity\ntea,2.50,4\nrice,3,\nsalt,0.25,2\n"
TOTAL = {"total": "price * quantity"}


def test_computed_columns_come_last_and_the_other_options_see_them():
    table = read_every_way(SALES, compute=TOTAL | {"large": "total > 1"})
    assert table.schema.names == ["item", "price", "quantity", "total", "large"]
    assert table["total"].to_pylist() == [10.0, None, 0.5]
    assert table["large"].to_pylist() == [True, None, False]
    table = read_every_way(SALES, compute=TOTAL, filter="total < 1", drop=["total", "price"])
    assert table.to_pylist() == [{"item": "salt", "quantity": 2}]
    table = read_every_way(SALES, compute=TOTAL, types={"total": "decimal(5,2)"}, columns="total")
    assert table.to_pydict() == {"total": [Decimal("10.00"), None, Decimal("0.50")]}


def test_a_column_is_replaced_through_its_new_name():
    options = {"rename": {"item": "old"}, "drop": "old", "order": "item"}
    table = read_every_way(SALES, compute={"item": "upper(old)"}, **options)
    assert table.schema.names == ["item", "price", "quantity"]
    assert table["item"].to_pylist() == ["TEA", "RICE", "SALT"]


@pytest.mark.parametrize(
    ("expression", "data_type", "values"),
    [
        ("try_cast(v AS int16)", pa.int16(), [12, None, None, None, None]),
        ("TRY_CAST(v AS DOUBLE)", pa.float64(), [12, 1.5, None, None, None]),
        ("try_cast(v AS decimal(3, 1))", pa.decimal128(3, 1), [12, 1.5, None, None, None]),
        ("try_cast(v AS date)", pa.date32(), [None] * 3 + [datetime.date(1969, 2, 3), None]),
        ("try_cast(n AS string)", pa.string(), ["1", "2", None, "4", "5"]),
        ("try_cast(n AS bool)", pa.bool_(), [True, None, None, None, None]),
        ("try_cast(n * 100 AS int8)", pa.int8(), [100, None, None, None, None]),
        ("coalesce(n, '0')", pa.int64(), [1, 2, 0, 4, 5]),
        ("coalesce(n, 'none')", pa.string(), ["1", "2", "none", "4", "5"]),
        ("coalesce(v, n)", pa.string(), ["12", "1.5", "n/a", "1969-02-03 10:00:00", "5"]),
        ("coalesce(void, n)", pa.int64(), [1, 2, None, 4, 5]),
        ("coalesce(n / 1, 0.5)", pa.float64(), [1, 2, 0.5, 4, 5]),
        ("rtrim(n)", pa.string(), ["1", "2", None, "4", "5"]),
        ("n * 0.1", pa.decimal128(38, 1), [n and Decimal(n) / 10 for n in (1, 2, None, 4, 5)]),
        (
            "TIMESTAMP '2024-01-01 00:00:00'",
            pa.timestamp("us"),
            [datetime.datetime(2024, 1, 1)] * 5,
        ),
    ],
)
def test_the_type_follows_from_the_expression(expression, data_type, values):
    data = b"n,v,void\n1,12,\n2,1.5,\n,n/a,\n4,1969-02-03 10:00:00,\n5,,\n"
    column = rowmill.read(data, compute={"c": expression})["c"]
    assert (column.type, column.to_pylist()) == (data_type, values)


def test_an_integer_never_overflows():
    table = rowmill.read(b"n\n9223372036854775807\n1\n", compute={"m": "n + 1"})
    assert table["m"].to_pylist() == [2**63, 2]


def test_a_value_that_cannot_be_read_is_counted_and_warned_of():
    scan = rowmill.scan(b"n\n2\nn/a\n", compute={"twice": "n * 2"})
    with pytest.warns(rowmill.RowmillWarning, match="could not read 1 value.*try_cast"):
        assert scan.to_arrow()["twice"].to_pylist() == [4, None]
    assert scan.report.values_uncompared == 1
    builder = rowmill.TableBuilder(compute={"twice": "n * 2"})
    builder.extend([{"n": 2}, {"n": "n/a"}])
    with pytest.warns(rowmill.RowmillWarning, match="could not read"):
        assert builder.finish().to_pydict() == {"n": ["2", "n/a"], "twice": [4, None]}


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        ({"a": "1", "b": "price +"}, 'compute "b": at character 8, the end'),
        ({"price": "price * 2"}, "from itself"),
        ({"a": "B", "b": "1"}, "computed later"),
        ({"item": "'x'"}, "the input has it too"),
        ({"a": "prize"}, 'compute names it.*did you mean "price"'),
        ({"a": "try_cast(price AS money)"}, "expected a type"),
        ({"a": "try_cast(price)"}, "write try_cast"),
    ],
)
def test_a_wrong_expression_is_refused(compute, message):
    with pytest.raises(rowmill.PlanError, match=message):
        read_every_way(SALES, compute=compute)


def late(last: bytes) -> bytes:
    return b'{"a": 1, "b": null, "pad": "%s"}\n' % (b"x" * 1000) * 1100 + last + b"\n"


@pytest.mark.parametrize("last", [b'{"a": 1.5}', b'{"b": 7}', b'{"b": "1.50"}', b'{"c": 2}'])
def test_a_late_value_gives_what_an_early_one_does(last, tmp_path):
    compute = {"x": "coalesce(b, a)", "y": "coalesce(x, 0)", "z": "a * 2"}
    options = {"compute": compute, "columns": list(compute)}
    first = rowmill.read(last + b"\n" + late(b""), **options)
    expected = pa.concat_tables([first[1:], first[:1]])
    assert rowmill.read(late(last), **options) == expected
    assert pa.table(rowmill.scan(late(last), **options)) == expected
    assert pa.table(rowmill.scan(late(last), infer="all", **options)) == expected
    rowmill.scan(late(last), **options).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet") == expected


def test_a_late_field_with_a_computed_name_is_refused():
    with pytest.raises(rowmill.PlanError, match="the input has it too"):
        rowmill.read(late(b'{"x": 1}'), compute={"x": "a"})


def test_every_way_of_reading_computes(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_bytes(SALES)
    scan = rowmill.scan(path, compute=TOTAL, filter="total > 0")
    table = scan.to_arrow()
    assert scan.count() == 2
    assert scan.lazy().filter(pl.col("total") > 1).select("item").collect().rows() == [("tea",)]
    pieces = pickle.loads(pickle.dumps(scan.partitions(2)))
    assert pa.concat_tables(piece.to_arrow() for piece in pieces) == table
    assert rowmill.read(path, compute=TOTAL, filter="total > 0", schema=table.schema) == table
    result = run_command("convert", path, "-", "--compute", "one=quantity = 4", "--columns", "one")
    assert result.stdout.split()[0] == b'{"one":true}'
