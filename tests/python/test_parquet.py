"""The Parquet encoder, judged by other readers. pyarrow's writer says what they should find."""

import datetime
import decimal
import math
import os
import random
import struct

import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

from compact_thrift import read_footer, read_struct
from random_tables import TEXTS, is_list, random_table
from random_tables import write_batches as write
from rowmill._errors import WidenedError

CODECS = ["snappy", "zstd", "lz4", "gzip", "brotli", "none"]
SEEDS = range(int(os.environ.get("ROWMILL_TEST_SEEDS", "16")))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ours.parquet"


@pytest.fixture(scope="module")
def database():
    return duckdb.connect(config={"threads": 1})


def random_batches(rng, table):
    longest = max(rng.choice([3, 200, 5000, 100_000]), len(table) // 200)
    start = 0
    while start < len(table):
        length = rng.randint(0, longest)
        yield from table.slice(start, length).to_batches()
        start += length


def random_options(rng, table):
    return {
        "compression": rng.choice(CODECS),
        "parquet_version": rng.choice([1, 2]),
        "row_group_size": rng.choice([None, None, rng.randint(len(table) // 8, len(table)) + 1]),
        "bloom_filters": [name for name in table.column_names if rng.random() < 0.3],
    }


def write_both(seed, table, path, **fixed):
    """Writes the table in random batches with random options, and beside it with pyarrow."""
    rng = random.Random(seed)
    options = random_options(rng, table) | fixed
    write(random_batches(rng, table), path, table.schema, **options)
    reference = path.with_name("reference.parquet")
    pq.write_table(table, reference, row_group_size=options["row_group_size"])
    return reference


def comparable(array):
    """Plain values, with floats as their bits, so that NaN equals NaN and -0 differs from 0."""
    if isinstance(array, pa.ChunkedArray):
        return [value for chunk in array.chunks for value in comparable(chunk)]
    if pa.types.is_struct(array.type):
        members = [comparable(member) for member in array.flatten()]
        return list(zip(array.is_valid().to_pylist(), *members, strict=True))
    if is_list(array.type):
        items = iter(comparable(array.flatten()))
        lengths = array.value_lengths().to_pylist()
        return [None if n is None else [next(items) for _ in range(n)] for n in lengths]
    if pa.types.is_floating(array.type) or pa.types.is_temporal(array.type):
        return array.view(f"int{array.type.bit_width}").to_pylist()
    return array.to_pylist()


def assert_same(found, expected):
    found.validate(full=True)
    assert found.schema == expected.schema
    for name in expected.column_names:
        is_same = comparable(found[name]) == comparable(expected[name])
        assert is_same, expected.schema.field(name)


def assert_readers_agree(database, path, reference):
    assert_same(pq.read_table(path), pq.read_table(reference))
    assert_frame_equal(pl.read_parquet(path), pl.read_parquet(reference), check_exact=True)
    assert_same(*(database.sql(f"FROM '{file}'").to_arrow_table() for file in (path, reference)))


def row_groups(path):
    metadata = pq.read_metadata(path)
    return [metadata.row_group(index) for index in range(metadata.num_row_groups)]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_tables_read_back(seed, path, database):
    reference = write_both(seed, random_table(seed, depth=seed % 4), path)
    assert_readers_agree(database, path, reference)
    assert [group.num_rows for group in row_groups(path)] == [
        group.num_rows for group in row_groups(reference) if group.num_rows
    ]


def columns_that_fastparquet_misreads(path, table):
    names = [field.name for field in table.schema if field.type in TEXTS]
    frame = fastparquet.ParquetFile(path).to_pandas(columns=names)
    found = frame.astype(object).where(frame.notna(), None)
    return {name for name in names if found[name].tolist() != table[name].to_pylist()}


@pytest.mark.parametrize("seed", SEEDS)
def test_fastparquet_reads_flat_tables(seed, path, monkeypatch):
    table = random_table(seed, depth=0)
    reference = write_both(seed, table, path, parquet_version=1)
    pq.write_table(table, reference, data_page_version="1.0", write_time_adjusted_to_utc=True)
    # With pandas 3, fastparquet 2026.11 loses values from a text column that has pages both with
    # and without a dictionary. It may do so in our file only if it does in pyarrow's.
    lost = columns_that_fastparquet_misreads
    assert lost(path, table) <= lost(reference, table)
    monkeypatch.setattr("fastparquet.api._USE_ARROW_STRINGS", False, raising=False)
    frames = (fastparquet.ParquetFile(file).to_pandas() for file in (path, reference))
    ours, theirs = (frame.astype(object).where(frame.notna(), None) for frame in frames)
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_filters_find_every_row(seed, path, database):
    table = random_table(seed, depth=0)
    write_both(seed, table, path, bloom_filters=table.column_names[::2])
    database.execute(f"CREATE OR REPLACE TABLE whole AS FROM '{path}'").fetchall()
    frame = pl.read_parquet(path)
    for name in table.column_names:
        rows = random.Random(seed).sample(range(len(table)), min(len(table), 2))
        for row in rows:
            text, kind = database.sql(
                f"SELECT {name}::VARCHAR, typeof({name}) FROM whole WHERE rowid = {row}"
            ).fetchall()[0]
            for operator in ("=", "<=", ">"):
                query = f"SELECT count(*) FROM {{}} WHERE {name} {operator} ?::{kind}"
                found, expected = (
                    database.execute(query.format(source), [text]).fetchall()
                    for source in (f"'{path}'", "whole")
                )
                assert found == expected, (name, operator, text)
            if frame[name].dtype != pl.Categorical and text is not None:
                value = pl.lit(frame[name].slice(row, 1)).first()
                for test in (pl.col(name) == value, pl.col(name) > value):
                    assert len(pl.scan_parquet(path).filter(test).collect()) == len(
                        frame.filter(test)
                    )


@pytest.mark.parametrize("seed", SEEDS)
def test_statistics_bound_the_values(seed, path):
    table = random_table(seed, depth=0)
    write_both(seed, table, path)
    file = pq.ParquetFile(path)
    for index, group in enumerate(row_groups(path)):
        for number, column in enumerate(file.read_row_group(index).columns):
            statistics = group.column(number).statistics
            assert statistics.null_count == column.null_count
            if pa.types.is_temporal(column.type):
                column = column.cast(f"int{column.type.bit_width}")
                bounds = statistics.min_raw, statistics.max_raw
            else:
                bounds = statistics.min, statistics.max
            values = [value for value in column.to_pylist() if value is not None]
            if not values or any(value != value for value in values):
                assert not statistics.has_min_max
            elif isinstance(values[0], str) and max(len(v.encode()) for v in values) > 64:
                assert not statistics.has_min_max or bounds[0] <= min(values)
                assert not statistics.has_min_max or bounds[1] >= max(values)
            else:
                assert bounds == (min(values), max(values))


def write_columns(path, options=None, **columns):
    table = pa.table(columns)
    write(table.to_batches(10_000), path, table.schema, **(options or {}))
    assert_same(pq.read_table(path), table)
    return row_groups(path)[0]


def test_zero_bounds_cover_both_zeros(path):
    group = write_columns(path, plus=[0.0], minus=[-0.0])
    for statistics in (group.column(0).statistics, group.column(1).statistics):
        assert (math.copysign(1, statistics.min), math.copysign(1, statistics.max)) == (-1, 1)


def test_long_bounds_are_cut_between_characters(path):
    group = write_columns(path, a=["a" + "é" * 99], b=["a" + "\x7f" * 99], c=["\U0010ffff" * 99])
    statistics = [group.column(index).statistics for index in range(3)]
    assert (statistics[0].min, statistics[0].max) == ("a" + "é" * 31, "a" + "é" * 30 + "ê")
    assert statistics[1].max == "b"
    assert not statistics[2].has_min_max


def test_page_indexes_describe_each_page(path):
    rows = range(150_000)
    columns = {
        "rising": [None if 20_000 <= n < 110_000 else n - 9 for n in rows],
        "falling": [f"{10**6 - n:07}" for n in rows],
        "neither": [[n % 100_000, None] for n in rows],
    }
    write_columns(path, **columns)
    data = path.read_bytes()
    (group,) = read_footer(data)[4]
    for chunk, values, order in zip(group[1], columns.values(), [1, 2, 0], strict=True):
        offset_index, offset_index_size = read_struct(data, chunk[4])
        index, index_size = read_struct(data, chunk[6])
        assert (offset_index_size, index_size, index[4]) == (chunk[5], chunk[7], order)
        pages = offset_index[1]
        assert len(pages) > 1
        ends = [page[3] for page in pages[1:]] + [len(rows)]
        for number, (page, end) in enumerate(zip(pages, ends, strict=True)):
            entries = values[page[3] : end]
            if isinstance(entries[0], list):
                entries = [item for entry in entries for item in entry]
            header, header_size = read_struct(data, page[1])
            assert (header_size + header[3], header[5][1]) == (page[2], len(entries))
            present = [entry for entry in entries if entry is not None]
            bounds = [
                value.encode() if isinstance(value, str) else struct.pack("<q", value)
                for value in (min(present), max(present))
            ]
            found = [index[field][number] for field in (1, 2, 3, 5)]
            assert found == [False, *bounds, len(entries) - len(present)]


def test_a_page_of_nulls_has_no_bounds_and_nan_removes_the_index(path):
    table = pa.table({"nulls": pa.nulls(2, pa.int64()), "nan": [1.0, math.nan]})
    write(table.to_batches(), path, table.schema)
    data = path.read_bytes()
    nulls, nan = read_footer(data)[4][0][1]
    assert read_struct(data, nulls[6])[0] == {1: [True], 2: [b""], 3: [b""], 4: 1, 5: [2]}
    assert 6 not in nan
    assert nan[3][12] == {3: 0, 9: 1}


def test_bloom_filters_exclude_absent_values(path, database):
    numbers = range(0, 20_000, 2)
    options = {"bloom_filters": ["n", "s.text"]}
    group = write_columns(path, options, n=numbers, s=[{"text": f"{n}", "x": n} for n in numbers])
    offsets = database.sql(f"SELECT bloom_filter_offset FROM parquet_metadata('{path}')").fetchall()
    assert [offset is not None for (offset,) in offsets] == [True, True, False]
    assert group.column(0).has_column_index
    assert group.column(0).has_offset_index
    probe = f"SELECT bloom_filter_excludes FROM parquet_bloom_probe('{path}', 'n', ?)"
    excluded = [database.execute(probe, [n]).fetchall()[0][0] for n in range(100)]
    assert not any(excluded[::2])
    assert sum(excluded[1::2]) >= 47


def test_a_dictionary_is_used_while_it_pays(path, database):
    rng = random.Random(1)
    distinct = [f"{rng.getrandbits(128):x}" for _ in range(80_000)]
    repeated = rng.choices(distinct[:100], k=80_000)
    growing = [text for text in distinct[:40_000] for _ in range(2)]
    columns = {"a": distinct, "b": repeated, "c": repeated[:50_000] + distinct[:30_000]}
    group = write_columns(path, {"compression": "none"}, **columns, d=growing)
    assert [group.column(i).has_dictionary_page for i in range(4)] == [False, True, True, True]
    assert group.column(1).total_compressed_size < 80_000
    assert all(group.column(i).total_uncompressed_size > 1 << 20 for i in (2, 3))
    pq.write_table(pa.table(columns | {"d": growing}), path.with_name("reference.parquet"))
    assert_readers_agree(database, path, path.with_name("reference.parquet"))


@pytest.mark.parametrize("compression", ["snappy", "none"])
@pytest.mark.parametrize("row_group_size", [None, 10_000, 29_999])
def test_fastparquet_reads_text_whose_repetition_changes(path, compression, row_group_size):
    distinct, few, nulls = [f"value {n}" for n in range(10_000)], ["a", "b"] * 5000, [None] * 10_000
    columns = {
        "rising": few + few + distinct,
        "falling": distinct + few + few,
        "gap": few + nulls + distinct,
        "sparse": ["x", *nulls[1:]] + few + distinct,
    }
    write_columns(path, {"compression": compression, "row_group_size": row_group_size}, **columns)
    assert not columns_that_fastparquet_misreads(path, pa.table(columns))


def test_version_2_finds_the_encoding_that_suits(path):
    rng = random.Random(1)
    rows = range(20_000)
    columns = {"id": rows, "x": [rng.gauss(9, 1) for _ in rows], "key": [f"k{n:09}" for n in rows]}
    group = write_columns(path, {"parquet_version": 2, "compression": "zstd"}, **columns)
    assert "DELTA_BINARY_PACKED" in group.column(0).encodings
    assert "BYTE_STREAM_SPLIT" in group.column(1).encodings
    assert any(name.startswith("DELTA") for name in group.column(2).encodings)
    group = write_columns(path, **columns)
    assert all(set(group.column(i).encodings) == {"PLAIN", "RLE"} for i in range(3))


def test_a_sparse_column_costs_what_it_holds(path):
    values = [{"a": [n]} if n % 20_000 == 0 else None for n in range(100_000)]
    group = write_columns(path, {"compression": "none"}, sparse=values)
    assert group.column(0).total_compressed_size < 250


def test_memory_bounds_the_row_groups_of_one_huge_batch(path):
    table = pa.table({"text": pc.binary_repeat(pa.array(range(20_000)).cast("string"), 200)})
    write(table.to_batches(), path, table.schema, memory=1 << 20)
    assert_same(pq.read_table(path), table)
    assert max(group.total_byte_size for group in row_groups(path)) < 8 << 20


def test_pandas_keeps_large_integers_beside_nulls(path):
    large = 2**62 + 1
    unsigned = pa.array([None, 2**64 - 1], pa.uint64())
    write_columns(path, **{'i"d': [-large, None]}, u=unsigned, small=[1, None], whole=[large, 1])
    frame = pd.read_parquet(path)
    assert [str(kind) for kind in frame.dtypes] == ["Int64", "UInt64", "float64", "int64"]
    assert (frame['i"d'][0], frame["u"][1]) == (-large, 2**64 - 1)
    assert fastparquet.ParquetFile(path).to_pandas()['i"d'][0] == -large
    write_columns(path, small=[1, None])
    assert b"pandas" not in pq.read_metadata(path).metadata


@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])
def test_the_metadata_for_pandas_changes_no_other_column(engine, path):
    others = {
        "day": pa.array([1, None], pa.date32()),
        "local": pa.array([1, None], pa.timestamp("ms")),
        "zoned": pa.array([1, None], pa.timestamp("ns", "UTC")),
        "nested": pa.array([{"at": 1}, None], pa.struct({"at": pa.timestamp("us")})),
        "text": ["a", None],
        "flag": [True, None],
    }
    write_columns(path, **others)
    expected = pd.read_parquet(path, engine=engine)
    write_columns(path, **others, id=[2**62 + 1, None])
    pd.testing.assert_frame_equal(pd.read_parquet(path, engine=engine).drop(columns="id"), expected)


def without_some_fields(rng, fields):
    kept = [field for field in fields if rng.random() < 0.7] or [fields[-1]]
    return [field.with_type(narrower_type(rng, field.type)) for field in kept]


def narrower_type(rng, kind):
    if pa.types.is_struct(kind):
        return pa.struct(without_some_fields(rng, list(kind)))
    if is_list(kind):
        lists = pa.list_ if pa.types.is_list(kind) else pa.large_list
        return lists(narrower_type(rng, kind.value_type))
    return kind


def reshaped(array, kind):
    """The array without the fields that `kind` lacks, and with nulls for those that it adds."""
    if pa.types.is_struct(kind):
        members = [
            reshaped(array.field(field.name), field.type)
            if field.name in array.type.names
            else pa.nulls(len(array), field.type)
            for field in kind
        ]
        return pa.StructArray.from_arrays(members, fields=list(kind), mask=array.is_null())
    if is_list(kind):
        offsets = pa.array(array.offsets.to_pylist())
        items = reshaped(array.values, kind.value_type)
        return type(array).from_arrays(offsets, items, mask=array.is_null())
    return array


@pytest.mark.parametrize("seed", SEEDS)
def test_late_fields_are_null_in_earlier_rows(seed, path, database):
    rng = random.Random(seed)
    table = random_table(seed, depth=3).slice(0, 3000)
    kinds = [pa.struct(table.schema)]
    for _ in range(2):
        kinds.insert(0, narrower_type(rng, kinds[0]))
    rows = pa.StructArray.from_arrays([c.chunk(0) for c in table.columns], fields=table.schema)
    cuts = [0, *sorted(rng.randint(0, len(rows)) for _ in range(2)), len(rows)]
    parts = [reshaped(rows[cuts[i] : cuts[i + 1]], kind) for i, kind in enumerate(kinds)]
    write(map(pa.RecordBatch.from_struct_array, parts), path, **random_options(rng, table))
    expected = [pa.RecordBatch.from_struct_array(reshaped(part, kinds[-1])) for part in parts]
    pq.write_table(pa.Table.from_batches(expected), path.with_name("reference.parquet"))
    assert_readers_agree(database, path, path.with_name("reference.parquet"))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (pa.int64(), pa.float64()),
        (pa.int64(), pa.decimal128(38, 2)),
        (pa.int32(), pa.int64()),
        (pa.uint32(), pa.int64()),
        (pa.decimal128(12, 0), pa.decimal128(18, 3)),
        (pa.decimal128(12, 0), pa.decimal128(15, 0)),
        (pa.decimal128(38, 1), pa.decimal128(38, 5)),
        (pa.date32(), pa.timestamp("us")),
        (pa.timestamp("s", "UTC"), pa.timestamp("ns", "UTC")),
        (pa.string(), pa.large_string()),
    ],
    ids=str,
)
def test_a_late_widening_converts_earlier_rows(narrow, wide, version, path, database):
    rng = random.Random(f"{narrow} {wide} {version}")
    low = 2**32 - 9000 if narrow == pa.uint32() else -4000
    numbers = [low + n for n in range(2000)] + rng.choices([None, low, low + 8000], k=2500)
    values = pa.array(numbers, pa.int32() if narrow == pa.date32() else pa.int64())
    if pa.types.is_decimal(narrow):
        values = values.cast(pa.decimal128(30, 0))
    values = values.cast(narrow)
    batches = [
        pa.record_batch(
            {
                "a": column,
                "kept": [f"row {n}" for n in range(len(column))],
                "list": pa.ListArray.from_arrays([n // 3 * 3 for n in range(4501)], column),
            }
        )
        for column in (values, values.cast(wide))
    ]
    options = {"compression": rng.choice(CODECS), "bloom_filters": ["a"], "row_group_size": 2000}
    write(batches, path, parquet_version=version, **options)
    pq.write_table(pa.Table.from_batches(batches[1:] * 2), path.with_name("reference.parquet"))
    assert_readers_agree(database, path, path.with_name("reference.parquet"))
    # Spark reads only the row groups whose middle it finds inside the file.
    for group in row_groups(path):
        start = group.column(0).dictionary_page_offset or group.column(0).data_page_offset
        size = sum(group.column(index).total_compressed_size for index in range(3))
        assert start + size // 2 < path.stat().st_size


@pytest.mark.parametrize("late", [1, {"b": [1.5]}, [datetime.date(2020, 1, 2)]], ids=str)
def test_a_column_of_nulls_may_become_anything(late, path):
    early = pa.array([None, {"a": None}, {"a": None}], pa.struct({"a": pa.string()}))
    batches = [pa.record_batch({"s": early}), pa.record_batch({"s": [{"a": late}]})]
    write(batches, path, row_group_size=2)
    assert pq.read_table(path)["s"].to_pylist() == [*early.to_pylist(), {"a": late}]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        (2**53 + 1, 0.5),
        (1000, decimal.Decimal("0.5")),
        (0.5, decimal.Decimal("0.5")),
        (1, "text"),
        (1, [1]),
        ({"a": 1}, {"b": 1}),
    ],
    ids=str,
)
def test_a_change_that_would_alter_values_is_refused(early, late, path):
    with pytest.raises(WidenedError, match='column "x'):
        write([pa.record_batch({"x": [early]}), pa.record_batch({"x": [late]})], path)
