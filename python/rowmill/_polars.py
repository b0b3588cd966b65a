"""Tables and scans as polars frames."""

from collections.abc import Iterator

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from rowmill._arrow import empty_batch
from rowmill._predicates import translate
from rowmill._reading import Reading


def to_polars(rows: pa.Table | pa.RecordBatch) -> pl.DataFrame:
    frame = pl.from_arrow(rows, rechunk=False)
    assert isinstance(frame, pl.DataFrame)
    return frame


def lazy_frame(reading: Reading, schema: pa.Schema) -> pl.LazyFrame:
    def frames(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """polars leaves the limit and the predicate to us, and expects the limit to apply first."""
        with reading.streaming(hints=_hints(schema, columns, predicate, limit)) as stream:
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


def _hints(
    schema: pa.Schema, columns: list[str] | None, predicate: pl.Expr | None, limit: int | None
) -> dict[str, object]:
    """The library applies those that cannot change the result."""
    hints: dict[str, object] = {
        "columns": None if columns == schema.names else columns,
        "limit": limit,
    }
    if predicate is not None and limit is None:
        hints["filter"] = translate(predicate, schema)
    return hints
