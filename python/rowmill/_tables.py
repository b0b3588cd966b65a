"""Related tables: reading them into memory, streaming one, and counting their rows."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rowmill._arrow import import_batch
from rowmill._reading import Reading

if TYPE_CHECKING:
    import pyarrow as pa


def read_all(reading: Reading) -> "dict[str, pa.Table]":
    """Parents come before their children."""
    import pyarrow as pa

    batches: dict[str, list[pa.RecordBatch]] = {}
    tables = {}

    def take(name: str, parent: str | None, is_last: bool, schema: object, array: object) -> None:
        batch = import_batch(schema, array)
        earlier = batches.setdefault(name, [])
        if batch.num_rows > 0:
            earlier.append(batch)
        if is_last:
            tables[name] = pa.Table.from_batches(earlier, batch.schema)

    with reading.running() as scan:
        scan.tables(False, take)
    return tables


def stream_table(reading: Reading, wanted: str) -> "Iterator[pa.RecordBatch]":
    """The batches wait in a temporary file, since a late value can make tables start again."""
    import tempfile

    import pyarrow as pa

    count = 0

    def take(name: str | None, _: object, __: bool, schema: object, array: object) -> None:
        nonlocal count
        if name is None:
            spool.seek(0)
            count = 0
        elif name == wanted:
            batch = import_batch(schema, array)
            with pa.ipc.new_stream(spool, batch.schema) as writer:
                writer.write_batch(batch)
            count += 1

    with tempfile.TemporaryFile() as spool:
        with reading.running() as scan:
            scan.tables(True, take)
        spool.seek(0)
        for _ in range(count):
            yield from pa.ipc.open_stream(spool)


@dataclasses.dataclass(frozen=True)
class TableSummary:
    """What `inspect` has found of one related table."""

    parent: str | None
    rows: int
    schema: "pa.Schema"


def summarize(reading: Reading) -> dict[str, TableSummary]:
    """Count the rows of each table, within `memory`. Parents come before their children."""
    counts: dict[str, int] = {}
    tables = {}

    def take(
        name: str | None, parent: str | None, is_last: bool, schema: object, array: object
    ) -> None:
        if name is None:
            counts.clear()
            return
        batch = import_batch(schema, array)
        counts[name] = counts.get(name, 0) + batch.num_rows
        if is_last:
            tables[name] = TableSummary(parent, counts[name], batch.schema)

    with reading.running() as scan:
        scan.tables(True, take)
    return tables
