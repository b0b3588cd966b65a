"""pandas, polars and DuckDB."""

import datetime as dt
import io
import json
import operator
import random

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rowmill

BIG = 2**53 + 1
ROWS = [
    {
        "n": n if n % 7 else None,
        "x": n / 4,
        'it\'s "t"': ["a", "b'", "", "10", "9", None][n % 6],
        "day": str(dt.date(2024, 1, 1) + dt.timedelta(n)),
        "ok": n % 2 == 0,
        "mixed": [1, "1", "a", True, 1.5][n % 5],
        "s": {"k": n},
    }
    for n in range(100)
]
SOURCE = "\n".join(map(json.dumps, ROWS)).encode()
N, X, T = pl.col("n"), pl.col("x"), pl.col('it\'s "t"')


def test_pandas_keeps_integers_beside_nulls():
    source = b'{"n": %d, "m": 1, "l": [%d, null], "s": {"k": %d}}\n{"m": 2}' % (BIG, BIG, BIG)
    frame = rowmill.scan(source).to_pandas()
    assert (str(frame["n"].dtype), str(frame["m"].dtype)) == ("Int64", "int64")
    assert int(frame["n"][0]) == int(frame["l"][0][0]) == int(frame["s"][0]["k"]) == BIG


def test_polars_gets_the_rows():
    frame = rowmill.scan(SOURCE, columns=["n", "s"], chunk_size=512).to_polars()
    assert frame.to_dicts() == [{"n": row["n"], "s": row["s"]} for row in ROWS]


PUSHED = [
    N > 90,
    N != 3,
    (X <= 2.5) | (N == 50),
    (N > 10) & (N % 2 == 0),
    N.is_between(3, 9, closed="none"),
    T == "b'",
    T == "",
    T > "10",
    pl.col("day") >= dt.date(2024, 3, 1),
    pl.col("ok"),
    pl.col("mixed") == "1",
]
KEPT_BY_POLARS = [
    N.eq_missing(None),
    N.is_null(),
    (N > 90) | (N % 2 == 0),
    pl.col("s").struct["k"] > 3,
]


@pytest.mark.parametrize("predicate", PUSHED + KEPT_BY_POLARS, ids=str)
def test_a_lazy_filter_gives_what_an_eager_one_does(predicate):
    scan = rowmill.scan(SOURCE)
    expected = scan.to_polars().filter(predicate).select("x", "s")
    assert_frame_equal(scan.lazy().filter(predicate).select("x", "s").collect(), expected)
    assert (scan.report.rows_filtered > 0) == any(predicate is pushed for pushed in PUSHED)


@pytest.mark.parametrize(
    "query",
    [
        lambda frame: frame.head(20).filter(N > 10),
        lambda frame: frame.filter(N > 10).head(3),
        lambda frame: frame.filter(N > 1000),
        lambda frame: frame.head(0),
        lambda frame: frame.select(pl.len()),
        lambda frame: frame.select("x", "n").join(frame.select("n"), on="n").sort("n"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"limit": 15}, {"filter": "x < 4 OR x > 20"}])
def test_lazy_queries_respect_the_scans_own_options(query, options):
    scan = rowmill.scan(SOURCE, chunk_size=512, **options)
    assert_frame_equal(query(scan.lazy()).collect(), query(scan.to_polars()))


def test_a_lazy_limit_stops_the_read():
    scan = rowmill.scan(SOURCE)
    assert scan.lazy().head(3).collect().height == scan.report.rows_kept == 3


def test_a_lazy_projection_spares_the_other_columns_conversion():
    scan = rowmill.scan(b"a,b\n" + b"1,2\n" * 300_000 + b"1,x\n", types={"b": "int64"})
    assert scan.lazy().select(pl.col("a").sum()).collect().item() == 300_001


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
def test_a_lazy_projection_does_not_bring_skipped_rows_back():
    scan = rowmill.scan(b"a,b\n1,2\n3,x\n", types={"b": "int64"}, on_error="skip")
    assert scan.lazy().select("a").collect()["a"].to_list() == [1]


def test_a_lazy_filter_keeps_the_types_of_late_values():
    scan = rowmill.scan(b"k,v\n" + b"1,2\n" * 300_000 + b"2,2.5\n", infer="all")
    frame = scan.lazy().filter(pl.col("k") == 1).collect()
    assert frame.schema["v"] == pl.Float64 and frame.height == 300_000


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize("before", [1, 200_000])
def test_pushdown_keeps_a_column_of_json_text_as_it_is(before):
    scan = rowmill.scan(b'{"v":"a"}\n' * before + b'{"v":5}\n')
    eager = scan.to_polars()
    assert eager["v"][0] == '"a"'
    assert_frame_equal(scan.lazy().filter(pl.col("v") != "a").collect(), eager)
    assert_frame_equal(scan.lazy().head(1).collect(), eager.head(1))


# The values of each group fit one column, but a few rows of it would often be read another way.
AMBIGUOUS_VALUES = [
    ["1", "2", "2.5", ""],
    ["7", "007", "8", "x"],
    ["1,234", "2,5", "3"],
    ["1,234", "1,234.5", "3"],
    ["01/02/2024", "03/04/2024", "13/02/2024", ""],
    ["2024-01-01", "2024-01-01T00:00:00", "soon", "NA"],
    ["true", "FALSE", "", "NA"],
    ["a", "b", 5, True, None],
    [1, 2, 2.5, None],
]


def ambiguous_input(rng):
    groups = rng.sample(AMBIGUOUS_VALUES, 3)
    rows = [[rng.choice(group[: 1 + row // 4]) for group in groups] for row in range(24)]
    records = [dict(zip("abc", row, strict=True)) for row in rows]
    match rng.choice(["json", "csv", "xml"]):
        case "json":
            return "\n".join(map(json.dumps, records))
        case "csv":
            return "a;b;c\n" + "".join(";".join(map(str, row)) + "\n" for row in rows)
    fields = ("".join(f"<{k}>{v}</{k}>" for k, v in record.items()) for record in records)
    return "<d>" + "".join(f"<r>{row}</r>" for row in fields) + "</d>"


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_lazy_query_gives_what_it_gives_on_the_whole_table(seed):
    rng = random.Random(seed)
    comparisons = [operator.eq, operator.ne, operator.lt, operator.ge]
    rows_spared = 0
    for _ in range(25):
        data = ambiguous_input(rng).encode()
        options = rng.choice(
            [{}, {}, {"null_values": ["NA"]}, {"filter": "a IS NOT NULL"}, {"rename": {"a": "d"}}]
        )
        scan = rowmill.scan(data, **options)
        whole = scan.to_polars()
        for name in whole.columns:
            value = rng.choice(whole[name].drop_nulls().to_list() or [None])
            predicate = rng.choice(comparisons)(pl.col(name), value)
            columns = rng.sample(whole.columns, rng.choice([1, 2, 3]))
            expected = whole.filter(predicate).select(columns)
            assert_frame_equal(scan.lazy().filter(predicate).select(columns).collect(), expected)
            rows_spared += whole.height - scan.report.rows_kept
            first = scan.lazy().select(columns).head(2).collect()
            assert_frame_equal(first, whole.select(columns).head(2))
    assert rows_spared > 100


@pytest.mark.parametrize("wrap", [bytes, io.BytesIO])
def test_duckdb_queries_a_scan_twice(wrap):
    scan = rowmill.scan(wrap(SOURCE))  # noqa: F841
    assert duckdb.sql("from scan select count(n)").fetchall() == [(85,)]
    assert duckdb.sql("from scan select s.k where x > 24.5").fetchall() == [(99,)]


def test_duckdb_shows_our_error():
    scan = rowmill.scan(b"n\n" + b"1234\n" * 300_000 + b"x\n", types={"n": "int64"})  # noqa: F841
    with pytest.raises(Exception, match='300002: column "n"'):
        duckdb.sql("from scan select sum(n)").fetchall()
