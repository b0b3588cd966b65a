"""Scans as pyarrow datasets, into which query engines push their columns and filters.

pyarrow has no way to write a dataset in Python. But DuckDB, polars and pyarrow's own methods for
reading all call `scanner`, so a subclass can take them over.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias

import pyarrow as pa
import pyarrow.dataset as ds

from rowmill._arrow import empty_batch
from rowmill._errors import PlanError
from rowmill._expressions import find_needs
from rowmill._predicates import as_filter
from rowmill._reading import Reading

_Columns: TypeAlias = Sequence[str] | Mapping[str, ds.Expression] | None


class _UnreadableFile(io.BytesIO):
    """What Arrow's C++ code finds if it goes past `scanner`. It must not see an empty dataset."""

    def _refuse(self, *_: object) -> NoReturn:
        raise PlanError("this use of a scan's dataset needs a table (call its to_table() first)")

    read = seek = _refuse


class ScanDataset(ds.FileSystemDataset):  # type: ignore[misc]
    """`Scan.dataset` makes one."""

    def __init__(
        self, reading: Reading, schema: pa.Schema, condition: ds.Expression | None = None
    ) -> None:
        ipc = ds.IpcFileFormat()
        super().__init__([ipc.make_fragment(_UnreadableFile())], schema, ipc)
        self._reading, self._condition = reading, condition

    def filter(self, expression: ds.Expression) -> "ScanDataset":
        return ScanDataset(self._reading, self.schema, self._with_condition(expression))

    def scanner(
        self, columns: _Columns = None, filter: ds.Expression | None = None, *_: Any, **__: Any
    ) -> "Scanner":
        """The other arguments tune pyarrow's own readers. Here the scan's options do that."""
        return Scanner(self._reading, self.schema, columns, self._with_condition(filter))

    def _with_condition(self, other: ds.Expression | None) -> ds.Expression | None:
        if self._condition is None or other is None:
            return self._condition if other is None else other
        return self._condition & other

    def __reduce__(self) -> NoReturn:
        raise TypeError("a scan's dataset cannot be pickled (pickle the scan)")


class Scanner:
    """It stands in for pyarrow's, which would read a stream ahead of its consumer without bound."""

    def __init__(
        self, reading: Reading, schema: pa.Schema, columns: _Columns, filter: ds.Expression | None
    ) -> None:
        self._reading, self._columns, self._filter = reading, columns, filter
        self.dataset_schema = schema
        self.projected_schema = self._apply(empty_batch(schema)).schema

    def _apply(self, batch: pa.RecordBatch) -> pa.Table:
        return ds.dataset(batch).to_table(self._columns, self._filter, use_threads=False)

    def _hints(self) -> dict[str, object]:
        """The library applies those that cannot change the result."""
        schema, columns = self.dataset_schema, self._columns
        needs = find_needs(ds.scalar(True) if self._filter is None else self._filter, schema)
        if needs is None:
            return {}
        hints: dict[str, object] = {"filter": as_filter(needs.condition, self._reading.options)}
        if isinstance(columns, Sequence) and set(columns) < set(schema.names):
            wanted = needs.columns.union(columns)
            hints["columns"] = [name for name in schema.names if name in wanted] or schema.names[:1]
        return hints

    def to_batches(self) -> Iterator[pa.RecordBatch]:
        with self._reading.streaming(hints=self._hints()) as stream:
            for batch in stream.batches():
                yield from filter(len, self._apply(batch).to_batches())

    def to_reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.projected_schema, self.to_batches())

    def to_table(self) -> pa.Table:
        return pa.Table.from_batches(self.to_batches(), self.projected_schema)

    def head(self, num_rows: int) -> pa.Table:
        batches = []
        for batch in self.to_batches():
            batches.append(batch.slice(0, num_rows))
            num_rows -= len(batch)
            if num_rows <= 0:
                break
        return pa.Table.from_batches(batches, self.projected_schema)

    def take(self, indices: Any) -> pa.Table:
        return self.to_table().take(indices)

    def count_rows(self) -> int:
        without_columns = Scanner(self._reading, self.dataset_schema, [], self._filter)
        return sum(map(len, without_columns.to_batches()))
