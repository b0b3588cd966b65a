"""Tables and scans as polars frames."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from rowmill._arrow import empty_batch, import_schema
from rowmill._errors import PlanError
from rowmill._predicates import translate
from rowmill._reading import Reading


def to_polars(rows: pa.Table | pa.RecordBatch) -> pl.DataFrame:
    frame = pl.from_arrow(rows, rechunk=False)
    assert isinstance(frame, pl.DataFrame)
    return frame


def lazy_frame(
    reading: Reading, schema: pa.Schema, begin: Callable[[Reading], Reading]
) -> pl.LazyFrame:
    def frames(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """polars leaves the limit and the predicate to us, and expects the limit to apply first."""
        narrowed = _narrow(reading, schema, columns or schema.names, predicate, limit)
        with begin(narrowed).streaming() as stream:
            for batch in stream.batches():
                frame = to_polars(batch)
                if limit is not None:
                    frame = frame.head(limit)
                    limit -= frame.height
                if predicate is not None:
                    frame = frame.filter(predicate)
                yield frame if columns is None else frame.select(pl.nth(_places(frame, columns)))
                if limit == 0:
                    break

    return register_io_source(frames, schema=to_polars(empty_batch(schema)).schema)


def _places(frame: pl.DataFrame, columns: list[str]) -> list[int]:
    """Select by position, because polars takes names such as "*" and "^a$" for patterns."""
    return [frame.get_column_index(name) for name in columns]


def _narrow(
    reading: Reading,
    schema: pa.Schema,
    columns: list[str],
    predicate: pl.Expr | None,
    limit: int | None,
) -> Reading:
    """The scan that does the least work and still gives the promised types."""
    if not all(one.can_be_reopened() for one in reading.inputs):
        return reading
    projection: dict[str, Any] = {}
    # A record is skipped only for a cell that is kept, so fewer columns could mean more rows.
    if reading.options.get("on_error") != "skip" and columns != schema.names:
        projection = {"columns": columns, "order": None}
    selection = _selection(reading, schema, predicate, limit)
    for changes in [projection | selection, projection] if selection else [projection]:
        if changes and (narrowed := _derive(reading, changes, schema, columns)):
            return narrowed
    return reading


def _selection(
    reading: Reading, schema: pa.Schema, predicate: pl.Expr | None, limit: int | None
) -> dict[str, Any]:
    own_limit, own_filter = reading.options.get("limit"), reading.options.get("filter")
    if own_limit is not None:
        return {}
    if limit is not None:
        return {"limit": limit}
    if predicate is None or (condition := translate(predicate, schema)) is None:
        return {}
    return {"filter": f"({own_filter}\n) AND {condition}" if own_filter else condition}


def _derive(
    reading: Reading, changes: dict[str, Any], schema: pa.Schema, columns: list[str]
) -> Reading | None:
    """None if the changes do not apply, or leave rows from which other types are inferred."""
    try:
        narrowed = Reading(reading.inputs, {**reading.options, **changes})
        with narrowed.running() as scan:
            types = {field.name: field.type for field in import_schema(scan.schema())}
    except PlanError:
        return None
    same = all(name in types and types[name] == schema.field(name).type for name in columns)
    return narrowed if same else None
