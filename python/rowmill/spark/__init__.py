"""rowmill as a data source of Apache Spark 4.

rowmill.spark.register(spark)
spark.read.format("rowmill").option("rows", "row").load("Posts.xml")

Importing this module registers it with the active session, if there is one.
"""

import sys
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.types import StructType
from pyspark.sql.utils import is_remote

from rowmill.spark._driver import Driver, serve
from rowmill.spark._planning import Plan, make_plan
from rowmill.spark._tables import read_tables
from rowmill.spark._types import to_arrow_schema

__all__ = ["RowmillDataSource", "read_tables", "register"]


class RowmillDataSource(DataSource):
    """The data source. Unless `register` added it, one process infers the schema, not executors."""

    _driver: Driver | None = None
    _plan: Plan | None = None

    @classmethod
    def name(cls) -> str:
        return "rowmill"

    def schema(self) -> StructType:
        # Spark pickles the instance after this, so `reader` finds the plan.
        self._plan = self._make_plan(None)
        return self._plan.schema

    def reader(self, schema: StructType) -> DataSourceReader:
        is_planned = self._plan is not None and self._plan.schema == schema
        return _Reader(self._plan if self._plan and is_planned else self._make_plan(schema))

    def _make_plan(self, schema: StructType | None) -> Plan:
        plan = make_plan if self._driver is None else self._driver.make_plan
        return plan(dict(self.options), schema)


class _Reader(DataSourceReader):
    """It must not have `pushFilters`. Spark keeps one reader for each `load`, and so would apply
    one query's filters to other uses of the same DataFrame."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(piece) for piece in self._plan.pieces]

    def read(self, partition: Any) -> Iterator[pa.RecordBatch]:
        schema = to_arrow_schema(self._plan.schema)
        for batch in partition.value.batches():
            yield batch.cast(schema)


def register(spark: SparkSession | None = None) -> None:
    """Make `format("rowmill")` known to a session, by default the active one."""
    # Under Spark Connect the workers cannot reach this process.
    driver = None if is_remote() else serve()

    class Registered(RowmillDataSource):
        _driver = driver

    (spark or SparkSession.active()).dataSource.register(Registered)


def _has_active_session() -> bool:
    # Asking would import all of Spark Connect, which exits the process under `python -c`.
    if is_remote() and "pyspark.sql.connect.session" not in sys.modules:
        return False
    return SparkSession.getActiveSession() is not None


if _has_active_session():
    register()
