"""Related tables in a temporary file, where they wait until their schemas are final."""

import contextlib
import dataclasses
import tempfile
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from rowmill._arrow import import_batch
from rowmill._reading import Reading


@dataclasses.dataclass
class SpooledTable:
    file: IO[bytes]
    schema: pa.Schema = None
    offsets: list[int] = dataclasses.field(default_factory=list)

    def add(self, batch: pa.RecordBatch) -> None:
        self.schema = batch.schema
        self.offsets.append(self.file.tell())
        with pa.ipc.new_stream(self.file, batch.schema) as writer:
            writer.write_batch(batch)

    def batches(self) -> Iterator[pa.RecordBatch]:
        for offset in self.offsets:
            self.file.seek(offset)
            batch = pa.ipc.open_stream(self.file).read_next_batch()
            columns = [_widen(batch, field) for field in self.schema]
            yield pa.RecordBatch.from_arrays(columns, schema=self.schema)


def _widen(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    column = batch.column(field.name) if field.name in batch.schema.names else None
    if column is None or column.null_count == len(batch):
        return pa.nulls(len(batch), field.type)
    # pyarrow refuses a direct cast unless any int64 would fit, whatever the values are.
    if pa.types.is_integer(column.type) and pa.types.is_decimal(field.type):
        column = column.cast(pa.decimal128(20))
    return column.cast(field.type)


@contextlib.contextmanager
def spooled_tables(reading: Reading) -> Iterator[dict[str, SpooledTable]]:
    """Parents come before their children."""
    tables: dict[str, SpooledTable] = {}

    def take(name: str | None, _: object, is_last: bool, schema: object, array: object) -> None:
        if name is None:
            tables.clear()
            file.truncate(file.seek(0))
            return
        tables.setdefault(name, SpooledTable(file)).add(import_batch(schema, array))
        if is_last:
            tables[name] = tables.pop(name)

    with tempfile.TemporaryFile() as file:
        with reading.running() as scan:
            scan.tables(True, take)
        yield tables
