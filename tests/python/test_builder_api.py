"""rowmill.TableBuilder."""

import datetime as dt
from decimal import Decimal
from types import MappingProxyType

import pandas as pd
import pyarrow as pa
import pytest

import rowmill
from rowmill import TableBuilder


def build(rows, **plan) -> pa.RecordBatch:
    builder = TableBuilder(**plan)
    builder.extend(rows)
    batch = builder.finish()
    batch.validate(full=True)
    return batch


def test_the_row_protocol():
    builder = TableBuilder(capacity=4)
    builder.begin_row()
    builder.put("a", 1)
    builder.put("a", 2)
    builder.end_row()
    builder.begin_row()
    builder.put("a", 3)
    builder.abort_row()
    builder.append({"b": "x"})
    assert len(builder) == 2
    assert builder.finish().to_pydict() == {"a": [2, None], "b": [None, "x"]}
    assert len(builder) == 0


@pytest.mark.parametrize(
    "value",
    [
        True,
        -(2**63),
        2**63,
        -(10**38) + 1,
        0.1,
        "",
        "007 é\0",
        Decimal("-12.50"),
        Decimal("1E+5"),
        Decimal("1E-20"),
        dt.date(1, 1, 1),
        dt.date(2024, 2, 29),
        dt.datetime(1969, 12, 31, 23, 59, 59, 999999),
        dt.datetime(2024, 1, 1, 0, 0, 0, 5, dt.timezone(dt.timedelta(hours=-3, minutes=-30))),
        dt.datetime(2024, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=9))),
        pd.Timestamp("2024-01-01 00:00:00.000000001"),
        [1, None, 3],
        [[], ["a"]],
        {"a": {"b": [{"c": 1}, {"c": 2}]}},
    ],
    ids=repr,
)
def test_a_value_comes_back_equal(value):
    assert build([{"v": value}, {"v": None}])["v"].to_pylist() == [value, None]


@pytest.mark.parametrize("number", [10**40, Decimal("1E+999999"), Decimal("NaN")])
def test_a_number_that_no_decimal_holds_keeps_its_digits_as_text(number):
    assert build([{"v": number}])["v"].to_pylist() == [str(number)]


def test_any_mapping_is_a_struct_and_a_tuple_is_a_list():
    row = MappingProxyType({"s": MappingProxyType({"t": (1, 2)})})
    assert build([row]).to_pylist() == [{"s": {"t": [1, 2]}}]


def test_the_plan_applies():
    rows = [{"n": str(n), "old": "x", "junk": 0} for n in range(9)]
    plan = {"rename": {"old": "new"}, "drop": ["junk"], "types": {"n": "int8"}}
    batch = build(rows, **plan, filter="n > 3", limit=2, order=["new"])
    assert batch.to_pylist() == [{"new": "x", "n": 4}, {"new": "x", "n": 5}]
    assert batch.schema.names == ["new", "n"]


def test_an_option_of_scans_is_refused():
    with pytest.raises(rowmill.PlanError, match="threads"):
        TableBuilder(threads=2)


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ({"a": 2, "b": [1, object()]}, TypeError),
        ({"a": 2, 3: 4}, TypeError),
        ({"a": "two"}, rowmill.ParseError),
        ({"a": 2, "b": "\udc80"}, UnicodeError),
        ([("a", 2)], TypeError),
    ],
)
def test_a_row_that_raises_leaves_nothing(row, error):
    builder = TableBuilder(types={"a": "int64"})
    with pytest.raises(error):
        builder.append(row)
    builder.append({"c": 1})
    (kept,) = builder.finish().to_pylist()
    assert {name: value for name, value in kept.items() if value is not None} == {"c": 1}


def test_a_value_that_holds_itself_is_past_the_depth_limit():
    loop = []
    loop.append(loop)
    with pytest.raises(rowmill.LimitError, match="max_depth"):
        TableBuilder().append({"v": loop})


def test_calls_out_of_order_say_what_is_missing():
    builder = TableBuilder()
    with pytest.raises(rowmill.Error, match="begin_row"):
        builder.put("a", 1)
    builder.begin_row()
    with pytest.raises(rowmill.Error, match="end_row"):
        builder.begin_row()


def test_extend_unites_columns_and_widens():
    first, second = TableBuilder(), TableBuilder()
    first.append({"n": 1})
    second.append({"n": 2.5, "t": "x"})
    first.extend(second)
    assert first.finish().to_pydict() == {"n": [1.0, 2.5], "t": [None, "x"]}
    assert len(second) == 1


def test_take_column_memory_and_reset():
    builder = TableBuilder()
    builder.extend({"n": n, "t": "text"} for n in range(100))
    assert 800 <= builder.memory()["n"].used <= builder.memory()["n"].reserved
    assert builder.take_column("n").to_pylist() == list(range(100))
    assert list(builder.memory()) == ["t"]
    builder.reset()
    assert builder.finish().shape == (0, 0)


def test_warnings_arrive_at_finish():
    with pytest.warns(rowmill.RowmillWarning):
        assert build([{"a": 1, "b": 2}], rename={"b": "a"}).to_pydict() == {"a": [2]}
