"""Related tables as DataFrames that share one plan."""

import os
from collections.abc import Iterable, Iterator
from typing import Unpack

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType
from pyspark.sql.utils import is_remote

from rowmill._options import Options, Path
from rowmill._partitions import Piece
from rowmill._tables import stream_table
from rowmill.spark._planning import divide_for_tasks, open_reading
from rowmill.spark._types import to_arrow_schema, to_spark_schema


def read_tables(
    path: Path | Iterable[Path],
    *,
    spark: SparkSession | None = None,
    partitions: int | None = None,
    exact: bool = False,
    **options: Unpack[Options],
) -> dict[str, DataFrame]:
    """Return a DataFrame for each table of `rowmill.read_tables`, with the same rows and keys."""
    spark = spark or SparkSession.active()
    reading = open_reading([path] if isinstance(path, str | os.PathLike) else path, options)
    cluster = None if is_remote() else spark.sparkContext
    pieces, schemas = divide_for_tasks(reading, partitions, exact, cluster, tables=True)
    return {
        name: _make_frame(spark, pieces, name, to_spark_schema(schema, reading.warn, f"{name}."))
        for name, schema in schemas.items()
    }


def _make_frame(
    spark: SparkSession, pieces: list[Piece], name: str, schema: StructType
) -> DataFrame:
    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        expected = to_arrow_schema(schema)
        for number in (one for batch in numbers for one in batch["id"].to_pylist()):
            yield from (batch.cast(expected) for batch in stream_table(pieces[number].open(), name))

    return spark.range(len(pieces), numPartitions=len(pieces)).mapInArrow(read, schema)
