"""Spark reads the Parquet that rowmill writes."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from random_tables import is_list, random_table, write_batches

NEW_ENCODINGS = {
    "DELTA_BINARY_PACKED",
    "DELTA_LENGTH_BYTE_ARRAY",
    "DELTA_BYTE_ARRAY",
    "BYTE_STREAM_SPLIT",
}


def spark_has(kind):
    """Spark has no times of day and no nanoseconds, whoever writes them."""
    if pa.types.is_struct(kind):
        return all(spark_has(field.type) for field in kind)
    if is_list(kind):
        return spark_has(kind.value_type)
    return not pa.types.is_time(kind) and not (pa.types.is_timestamp(kind) and kind.unit == "ns")


def as_json(spark, path, condition="true"):
    """The types, and the rows as text, which tells -0 from 0 and keeps NaN."""
    frame = spark.read.parquet(str(path)).where(condition)
    return frame.schema, [row[0] for row in frame.selectExpr("to_json(struct(*))").collect()]


def wide_table(row_count):
    """Columns of random tables side by side, since each file costs Spark a job."""
    tables = (random_table(seed, depth=seed % 4) for seed in range(60))
    columns = [
        column.slice(0, row_count)
        for table in tables
        if len(table) >= row_count
        for column in table.columns
        if spark_has(column.type)
    ]
    return pa.table({f"c{index}": column for index, column in enumerate(columns)})


@pytest.fixture(scope="module")
def reference(spark, tmp_path_factory):
    rng, rows = random.Random(1), range(5000)
    # Version 2 gives each of these another encoding.
    table = wide_table(len(rows))
    for name, column in {
        "rising": pa.array(rows),
        "rising32": pa.array(rows, pa.int32()),
        "gauss": pa.array([rng.gauss(9, 1) for _ in rows]),
        "gauss32": pa.array([rng.gauss(9, 1) for _ in rows], pa.float32()),
        "key": pa.array([f"k{n:09}" for n in rows]),
        "hash": pa.array([f"{rng.getrandbits(n % 90 + 30):x}" for n in rows]),
    }.items():
        table = table.append_column(name, column)
    path = tmp_path_factory.mktemp("reference") / "reference.parquet"
    pq.write_table(table, path)
    return table, as_json(spark, path)


@pytest.mark.parametrize(("version", "compression"), [(1, "snappy"), (2, "zstd")])
def test_random_columns_read_as_pyarrows_do(spark, tmp_path, reference, version, compression):
    table, (schema, rows) = reference
    path = tmp_path / "out.parquet"
    options = {"compression": compression, "row_group_size": 3000, "bloom_filters": ["key"]}
    write_batches(table.to_batches(700), path, parquet_version=version, **options)
    group = pq.read_metadata(path).row_group(0)
    encodings = {
        name for index in range(group.num_columns) for name in group.column(index).encodings
    }
    assert encodings - {"PLAIN", "RLE", "RLE_DICTIONARY"} == (
        NEW_ENCODINGS if version == 2 else set()
    )
    found_schema, found = as_json(spark, path)
    assert found_schema == schema
    assert [index for index, row in enumerate(found) if row != rows[index]] == []
    assert len(found) == len(rows)
    assert as_json(spark, path, "key = 'k000004000' or rising < 2")[1] == [*rows[:2], rows[4000]]


def test_a_file_that_was_mended_reads_whole(spark, tmp_path):
    early = pa.record_batch({"n": range(50_000), "s": [{"a": n} for n in range(50_000)]})
    late = pa.record_batch({"n": [0.5], "s": [{"a": 1, "b": "x"}], "new": [True]})
    write_batches([early, late], tmp_path / "out.parquet", row_group_size=10_000)
    frame = spark.read.parquet(str(tmp_path / "out.parquet"))
    found = frame.selectExpr("count(*)", "sum(n)", "count(s.b)", "count(new)").first()
    assert tuple(found) == (50_001, sum(range(50_000)) + 0.5, 1, 1)
