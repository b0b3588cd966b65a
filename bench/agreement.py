"""Checks that a peer's table holds the same values as rowmill's. Floats must match exactly."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.contenders import READERS, Job, rowmill_read
from bench.schemas import arrow_schema


def as_table(result: Any) -> pa.Table:
    if type(result).__module__.startswith("pandas"):
        return pa.Table.from_pandas(result, preserve_index=False)
    return result.to_arrow() if hasattr(result, "to_arrow") else pa.table(result)


def expected_schema(job: Job) -> pa.Schema:
    kept = job.filter[2] if job.filter else job.schema
    return arrow_schema({name: job.schema[name] for name in kept})


def difference(ours: pa.Table, theirs: pa.Table, schema: pa.Schema) -> str | None:
    if len(ours) != len(theirs) or not len(ours):
        return f"it has {len(theirs)} rows and rowmill has {len(ours)}"
    for field in schema:
        if field.name not in theirs.column_names:
            return f"it lacks {field.name}"
        our_column = ours[field.name]
        if our_column.type == pa.string() != field.type:
            return f"rowmill left {field.name} as text"
        if not our_column.cast(field.type).equals(theirs[field.name].cast(field.type)):
            return f"its values of {field.name} differ from rowmill's"
    return None


def crxml_difference(job: Job, reader: str = "crxml", **options: str) -> str | None:
    """crxml builds text columns, named after the report's objects."""
    ours = rowmill_read(job, field_names="object", infer="none", **options)()
    names = (f"Field{number}" for number in range(1, 11))
    # It has no column for a field that only rejected rows have.
    fields = pa.schema((name, pa.string()) for name in names if ours[name].null_count < len(ours))
    return difference(ours, as_table(READERS[reader](job)()), fields)


def compare_readers(job: Job, peers: list[str]) -> dict[str, str | None]:
    """Returns what is wrong with each peer's table, or None if it agrees."""
    ours = rowmill_read(job)()
    ours.validate(full=True)
    if job.path.suffix == ".xml":
        # The XML peers build flat tables, under the innermost names.
        ours = ours.flatten()
        ours = ours.rename_columns([name.rpartition(".")[2] for name in ours.column_names])

    def compare(peer: str) -> str | None:
        if peer == "crxml":
            return crxml_difference(job)
        schema = expected_schema(job)
        if (peer, job.workload) == ("pandas", "crystal"):
            schema = schema.remove(schema.get_field_index("Text20"))
        return difference(ours, as_table(READERS[peer](job)()), schema)

    verdicts = {}
    for peer in peers:
        try:
            verdicts[peer] = compare(peer)
        except Exception as error:
            verdicts[peer] = f"{type(error).__name__}: {error}".splitlines()[0]
    return verdicts


def with_nulls(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The libraries differ on whether NA is text or null, and on whether empty text is null."""
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return column
    column = column.cast(pa.string())
    return pc.if_else(pc.is_in(column, pa.array(["NA", ""])), None, column)


def read_flat(path: Path | str) -> pa.Table:
    table = pq.read_table(path).flatten()
    return pa.table(list(map(with_nulls, table.columns)), names=table.column_names)


def compare_parquet(path: Path, others: Iterable[str]) -> dict[str, str | None]:
    """Returns what is wrong with each peer's file. A peer may leave as text what rowmill types."""
    ours = read_flat(path)
    verdicts = {}
    for other in others:
        try:
            verdicts[other] = difference(ours, read_flat(other), ours.schema)
        except pa.ArrowException as error:
            verdicts[other] = f"{type(error).__name__}: {error}".splitlines()[0]
    return verdicts
