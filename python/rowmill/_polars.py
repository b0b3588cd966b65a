"""Tables and scans as polars frames."""

import datetime
import json
from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from rowmill._arrow import empty_batch
from rowmill._predicates import Condition, all_of, any_of, as_filter, comparable_fields, comparison
from rowmill._reading import Reading

_COMPARISONS = {"Eq": "=", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
_EPOCH = datetime.date(1970, 1, 1)


def to_polars(rows: pa.Table | pa.RecordBatch) -> pl.DataFrame:
    frame = pl.from_arrow(rows, rechunk=False)
    assert isinstance(frame, pl.DataFrame)
    return frame


def lazy_frame(reading: Reading, schema: pa.Schema) -> pl.LazyFrame:
    def frames(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """polars leaves the limit and the predicate to us, and expects the limit to apply first."""
        with reading.streaming(hints=_hints(reading, schema, columns, predicate, limit)) as stream:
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
    reading: Reading,
    schema: pa.Schema,
    columns: list[str] | None,
    predicate: pl.Expr | None,
    limit: int | None,
) -> dict[str, object]:
    """The library applies those that cannot change the result."""
    hints: dict[str, object] = {
        "columns": None if columns == schema.names else columns,
        "limit": limit,
    }
    if predicate is not None and limit is None:
        hints["filter"] = as_filter(_translate(predicate, schema), reading.options)
    return hints


def _translate(predicate: pl.Expr, schema: pa.Schema) -> Condition:
    """What is not understood is left out, so a change in polars' trees costs only speed."""
    try:
        tree = json.loads(predicate.meta.serialize(format="json"))
        return _condition(tree, comparable_fields(schema))
    except (pl.exceptions.PolarsError, ValueError, OverflowError, RecursionError):
        return None


def _condition(node: Any, fields: dict[str, pa.Field]) -> Condition:
    match node:
        case {"BinaryExpr": {"left": left, "op": "And", "right": right}}:
            return all_of(_condition(left, fields), _condition(right, fields))
        case {"BinaryExpr": {"left": left, "op": "Or", "right": right}}:
            return any_of(_condition(left, fields), _condition(right, fields))
        case {"BinaryExpr": {"left": left, "op": str(op), "right": right}} if op in _COMPARISONS:
            return _comparison(left, _COMPARISONS[op], right, fields)
        case {
            "Function": {"input": [column, low, high], "function": {"Boolean": {"IsBetween": _}}}
        }:
            return all_of(
                _comparison(column, ">=", low, fields), _comparison(column, "<=", high, fields)
            )
        case {"Column": str(name)} if name in fields:
            return comparison(fields[name], "=", True)
    return None


def _comparison(left: Any, operator: str, right: Any, fields: dict[str, pa.Field]) -> Condition:
    match left, right:
        case {"Column": str(name)}, {"Literal": {"Scalar": scalar}} if name in fields:
            return comparison(fields[name], operator, _value(scalar))
    return None


def _value(scalar: Any) -> object:
    match scalar:
        case {"Int64": value} | {"Float64": value} | {"String": value} | {"Boolean": value}:
            return value
        case {"Date": int(days)}:
            return _EPOCH + datetime.timedelta(days)
    return None
