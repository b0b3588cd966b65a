"""A scan of Python's rows gives what a TableBuilder makes of them."""

import itertools
import pickle
import random
import threading
from datetime import UTC, date, datetime
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill

POOLS = [
    [0, -7, 2**63 - 1, -(2**63)],
    [2**70, 1],
    [0.1, -0.0, 1e300, 5e-324, 2.0, float("inf"), float("-inf"), float("nan")],
    [1, 2.5],
    [True, False],
    ["", "12", "2024-01-01", 'a"\\\n\r\0,]}', "日本😀", "x" * 100, "null", b"bytes"],
    ["007", "true"],
    ["2024-01-01"],
    [1, "one"],
    [Decimal("1.50"), Decimal("-0.001"), Decimal(10**30)],
    [date.min, date(1969, 12, 31), date.max],
    [datetime.min, datetime(1969, 12, 31, 23, 59, 59, 5), datetime(2024, 1, 1), datetime.max],
    [datetime(2024, 1, 1, tzinfo=UTC), pd.Timestamp("2024-01-01T00:00:00.000000001+02:00")],
]


def random_maker(rng, depth):
    shape = rng.randrange(5) if depth > 0 else 4
    if shape == 0:
        item = random_maker(rng, depth - 1)
        return lambda: rng.choice([list, tuple])(item() for _ in range(rng.randrange(3)))
    if shape == 1:
        return random_mapping_maker(rng, depth - 1)
    pool = [*rng.choice(POOLS), None]
    return lambda: rng.choice(pool)


def random_mapping_maker(rng, depth):
    fields = {name: random_maker(rng, depth) for name in ["a", 'b"\n', "é", ""]}
    return lambda: rng.choice([dict, MappingProxyType])(
        {name: make() for name, make in fields.items() if rng.random() < 0.9}
    )


@pytest.mark.parametrize("seed", range(40))
def test_random_rows_give_what_a_builder_gives(seed):
    make = random_mapping_maker(random.Random(seed), 2)
    rows = [make() for _ in range(40)]
    builder = rowmill.TableBuilder()
    builder.extend(rows)
    expected = builder.finish()
    for scan in (rowmill.from_rows(iter(rows)), rowmill.from_rows(rows, chunk_size=99, threads=2)):
        table = scan.to_arrow()
        assert table.schema == expected.schema
        assert repr(table.to_pylist()) == repr(expected.to_pylist())


def test_the_plan_applies():
    rows = [{"n": "1", "b": b"\xff", "m": {"k": 1}, "x": [{"y": "]"}]}, {"n": "2"}, {"n": "x"}]
    entries = []
    scan = rowmill.from_rows(
        rows,
        types={"n": "int8", "b": "binary", "m": "map<int8>"},
        drop="x",
        compute={"twice": "n * 2"},
        filter="n IS NULL OR twice < 4",
        on_error="skip",
        on_reject=entries.append,
    )
    with pytest.warns(rowmill.RowmillWarning):
        assert list(scan.iter_rows()) == [{"n": 1, "b": b"\xff", "m": [("k", 1)], "twice": 2}]
    assert [(entry["line"], entry["raw"]) for entry in entries] == [(3, '{"n":"x"}')]


def test_lists_become_related_tables():
    tables = rowmill.from_rows(iter([{"n": 1, "tags": ["a", "b"]}, {"n": 2}])).to_tables()
    assert tables["rows"].to_pydict() == {"_id": [1, 2], "n": [1, 2]}
    assert tables["rows__tags"]["value"].to_pylist() == ["a", "b"]


def test_clashing_shapes_are_refused_unless_declared_raw():
    rows = [{"v": 1}, {"v": {"d": Decimal("1.50")}}, {"v": [None]}, {"v": None}]
    with pytest.raises(rowmill.SchemaError, match="<rows>:2"):
        rowmill.from_rows(rows).to_arrow()
    copy = pickle.loads(pickle.dumps(rowmill.from_rows(rows, types={"v": "raw"})))
    assert copy.to_arrow()["v"].to_pylist() == ["1", '{"d": 1.50}', "[null]", None]


def test_an_iterator_is_read_as_needed_on_the_callers_thread(tmp_path):
    threads = set()

    def endless():
        for number in itertools.count():
            threads.add(threading.get_ident())
            yield {"n": number, "pad": "x" * 1000}

    rowmill.from_rows(endless(), limit=3000).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["n"].to_pylist() == list(range(3000))
    scan = rowmill.from_rows(endless(), schema=pa.schema({"n": pa.int32()}), on_unknown="ignore")
    assert next(scan.iter_rows()) == {"n": 0}
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("error", [KeyError("mine"), InterruptedError("mine")])
def test_an_exception_from_the_iterator_leaves_no_file(error, tmp_path):
    def failing():
        yield from [{"pad": "x" * 1000}] * 2000
        raise error

    with pytest.raises((KeyError, OSError), match="mine"):
        rowmill.from_rows(failing()).write(tmp_path / "out.parquet")
    assert list(tmp_path.iterdir()) == []


def test_wrong_rows_and_options_are_refused():
    cycle = {}
    cycle["a"] = cycle
    for row in ([1], {1: 2}, {"a": object()}):
        with pytest.raises(TypeError):
            rowmill.from_rows(iter([row])).to_arrow()
    with pytest.raises((RecursionError, rowmill.LimitError)):
        rowmill.from_rows([cycle])
    with pytest.raises(rowmill.ParseError, match="binary"):
        rowmill.from_rows([{"a": b"\xff"}]).to_arrow()
    with pytest.raises(TypeError, match="delimiter"):
        rowmill.from_rows([], delimiter=";")
    assert rowmill.from_rows(iter([])).to_arrow().num_rows == 0


def test_a_zero_byte_does_not_end_the_name_of_a_column():
    rows = [{"a\0b": 1, "a\0c": 2}]
    builder = rowmill.TableBuilder()
    builder.extend(rows)
    for table in (rowmill.from_rows(rows).to_arrow(), builder.finish()):
        assert table.to_pylist() == [{"a\\u0000b": 1, "a\\u0000c": 2}]


@pytest.mark.parametrize("value", [b"\xff", {"b": [b"\xff"]}])
@pytest.mark.parametrize(
    "options",
    [{"types": {"a": "raw"}}, {"types": {"a": "string"}}, {"columns": ["z"], "rest": "r"}],
)
def test_json_text_refuses_bytes_that_are_not_utf8(value, options):
    rows = [{"z": 1, "a": {"k\t": "x\ty"}}, {"a": value}]
    with pytest.raises(rowmill.Error, match=r"<rows>:2.*not UTF-8"):
        rowmill.from_rows(rows, **options).to_arrow()


@pytest.mark.parametrize(
    ("scalar", "builtin"),
    [
        (np.float32(0.1), 0.10000000149011612),
        (np.float16(-2.5), -2.5),
        (np.True_, True),
        (np.False_, False),
        (np.uint8(200), 200),
        (pd.NA, None),
        (pd.NaT, None),
    ],
)
def test_a_scalar_of_numpy_or_pandas_is_the_value_that_it_stands_for(scalar, builtin):
    given = rowmill.from_rows([{"a": scalar, "b": [scalar]}]).to_arrow()
    assert given.equals(rowmill.from_rows([{"a": builtin, "b": [builtin]}]).to_arrow())
    assert given.to_pylist() == [{"a": builtin, "b": [builtin]}]


@pytest.mark.parametrize("scalar", [np.longdouble(1), np.datetime64(1, "ns"), np.complex64(1)])
def test_a_scalar_that_would_lose_digits_or_its_unit_is_refused(scalar):
    with pytest.raises(TypeError, match="no column can hold"):
        rowmill.from_rows([{"a": scalar}])
