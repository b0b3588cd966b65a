"""A query of a scan's dataset gives what the same query of its table gives."""

import operator
import random
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest

import rowmill

MOMENTS = ["2024-03-31T01:30:00", "2024-03-31T03:00:00", "1969-12-31T23:59:59", ""]
VALUES = {
    "n": ["1", "-7", str(2**63 - 1), str(2**53 + 1), ""],
    "x": ["0.1", "-0.0", "0", "1e300", "NaN", "-inf", ""],
    's "q"': ["it's", "007", "7", " ", "é", "", "--"],
    "flag": ["true", "false", ""],
    "day": ["13/02/2024", "01/02/2024", ""],
    "at": ["2024-03-31T01:30:00.5", *MOMENTS],
    "ns": ["2024-03-31T01:30:00.000000001", *MOMENTS],
    "utc": ["2024-03-31T01:30:00+02:00", "2024-03-30T23:30:00Z", "2024-03-31T00:00:00Z", ""],
    "zoned": ["2024-03-31T01:30:00Z", "2024-03-31T01:30:00+01:00", ""],
    "small": ["0", "255", ""],
    "single": ["0.1", "2", ""],
    "price": ["1.50", "-0.01", ""],
    "word": ["a", "b", ""],
    "a.b": ["1", "2"],
}
OPTIONS = {
    "types": {
        "x": "float64",
        "zoned": pa.timestamp("s", "Europe/Oslo"),
        "small": "uint8",
        "single": "float32",
        "price": "decimal(9,2)",
    },
    "dictionary": "word",
    "chunk_size": 4000,
}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def make_source():
    rng = random.Random(1)
    rows = (";".join(rng.choice(some) for some in VALUES.values()) for _ in range(80))
    return "\n".join([";".join(VALUES), *rows]).encode()


SOURCE = make_source()


def random_condition(rng, table, depth):
    if depth > 0 and rng.random() < 0.7:
        first, second = (random_condition(rng, table, depth - 1) for _ in range(2))
        return rng.choice([first & second, first | second, ~first])
    name = rng.choice(table.column_names)
    field, column = pc.field(name), pa.concat_arrays(table[name].chunks)
    values = column.dictionary_decode() if name == "word" else column
    compared = rng.choice(COMPARISONS)(field, rng.choice(values))
    member = field.isin(values.take(rng.sample(range(len(values)), 2)))
    return rng.choice([compared, compared, member, field.is_null(), field.is_valid()])


def test_random_queries_give_what_they_give_on_the_table():
    rng = random.Random(1)
    scan = rowmill.scan(SOURCE, **OPTIONS)
    table, dataset = scan.to_arrow(), scan.dataset()
    pushed = 0
    for _ in range(200):
        condition = random_condition(rng, table, 2)
        columns = rng.sample(table.column_names, rng.randrange(3))
        result = dataset.to_table(columns=columns, filter=condition)
        expected = ds.dataset(table).to_table(columns=columns, filter=condition)
        assert (result.schema, len(result)) == (expected.schema, len(expected)), condition
        assert str(result.to_pydict()) == str(expected.to_pydict()), condition
        pushed += scan.report.rows_filtered > 0
    assert pushed > 60


@pytest.mark.parametrize(
    ("condition", "is_pushed"),
    [
        ("n > 0 AND flag", True),
        ("n IN (1, 5, -7)", True),
        ("x < 0.1", True),
        ('"s ""q""" = \'7\' OR small > 3', True),
        ("day >= DATE '2024-02-02'", True),
        ("\"at\" > TIMESTAMP '2024-03-31 01:30:00'", True),
        ("utc = TIMESTAMPTZ '2024-03-30 23:30:00Z'", True),
        ("price > 1", True),
        ("n IS NULL", True),
        ("n NOT IN (1, 5, -7)", False),
        ('"a.b" = 2', False),
    ],
)
def test_duckdb_pushes_filters_down(condition, is_pushed):
    scan = rowmill.scan(SOURCE, **OPTIONS)
    table, dataset = scan.to_arrow(), scan.dataset()  # noqa: F841
    query = f'select n, word, "a.b" from {{}} where {condition}'
    expected = duckdb.sql(query.format('"table"')).fetchall()
    assert duckdb.sql(query.format("dataset")).fetchall() == expected != []
    assert (scan.report.rows_filtered > 0) == is_pushed


def test_a_literal_that_the_column_cannot_hold_is_not_rounded():
    dataset = rowmill.scan(SOURCE, **OPTIONS).dataset()
    table = dataset.to_table()
    late = pa.scalar("2024-03-31T01:30:00.4Z").cast(pa.timestamp("ms", "Europe/Oslo"))
    for name, value in {"price": Decimal("1.504"), "small": 256, "zoned": late}.items():
        assert dataset.count_rows(filter=pc.field(name) < value) == len(table[name].drop_null())


def test_a_bad_value_is_an_error_only_if_the_query_needs_its_column():
    source = b"a,b,c\n" + b"1,2,3\n" * 200_000 + b"1,x,3\n"
    scan = rowmill.scan(source, types={"b": "int64"})
    dataset = scan.dataset()
    assert duckdb.sql("select sum(a) from dataset where c = 3").fetchall() == [(200_001,)]
    with pytest.raises(rowmill.ParseError):
        dataset.count_rows(filter=pc.field("b") == 2)
    with pytest.raises((rowmill.ParseError, pl.exceptions.ComputeError), match="not an int64"):
        scan.lazy().filter(pl.col("b") == 2).collect()


def test_the_scans_own_options_come_first():
    source = b"".join(b'{"n": %d, "s": {"n": %d}}\n' % (n, -n) for n in range(50))
    dataset = rowmill.scan(source, filter="n > 9", limit=5).dataset()  # noqa: F841
    query = "select a.n from dataset a join dataset b using (n) where a.s.n < -11 and b.n != 13"
    assert sorted(duckdb.sql(query).fetchall()) == [(12,), (14,)]


def test_the_methods_of_a_dataset_work_or_refuse():
    dataset = rowmill.scan(b"n,s\n1,a\n2,b\n3,c\n").dataset()
    some = dataset.filter(pc.field("n") > 1)
    assert some.count_rows() == 2
    assert some.head(1, columns={"m": pc.field("n") * 2}).to_pylist() == [{"m": 4}]
    assert some.take([0], filter=pc.field(1) != "b").to_pylist() == [{"n": 3, "s": "c"}]
    frame = pl.scan_pyarrow_dataset(dataset).filter(pl.col("n") < 2).select("s").collect()
    assert frame.rows() == [("a",)]
    for use in (lambda: dataset.sort_by("n"), lambda: ds.dataset([dataset]).to_table()):
        with pytest.raises(rowmill.PlanError, match="to_table"):
            use()
