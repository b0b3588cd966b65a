"""Spelling a query engine's predicate as a `filter`.

A filter need only keep every row that the predicate keeps, since the engine applies the predicate
as well. So a condition that cannot be spelled is None, and is left out.
"""

import datetime
import decimal
import math
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pyarrow as pa

Condition: TypeAlias = str | None


def comparable_fields(schema: pa.Schema) -> dict[str, pa.Field]:
    """A dotted name might be read as a path."""
    return {f.name: f for f in schema if "." not in f.name and not pa.types.is_nested(f.type)}


def as_filter(condition: Condition, options: Mapping[str, object]) -> str | None:
    """A filter takes a value that does not fit a declared type as null. Its row must be kept, so
    that converting it fails as it would without pushdown."""
    declares_types = any(options.get(name) is not None for name in ("types", "schema", "xsd"))
    return f"({condition}) IS NOT FALSE" if condition and declares_types else condition


def all_of(*conditions: Condition) -> Condition:
    known = [condition for condition in conditions if condition]
    return f"({' AND '.join(known)})" if known else None


def any_of(*conditions: Condition) -> Condition:
    known = [condition for condition in conditions if condition]
    return f"({' OR '.join(known)})" if len(known) == len(conditions) else None


def comparison(field: pa.Field, operator: str, value: object) -> Condition:
    literal = _literal(value, field.type)
    return literal and f"{_name(field)} {operator} {literal}"


def membership(field: pa.Field, values: Iterable[object]) -> Condition:
    literals = [_literal(value, field.type) or "" for value in values]
    return f"{_name(field)} IN ({', '.join(literals)})" if literals and all(literals) else None


def null_test(field: pa.Field, *, is_null: bool) -> Condition:
    return f"{_name(field)} IS {'NULL' if is_null else 'NOT NULL'}"


def _literal(value: object, column: pa.DataType) -> str | None:
    """Spell a value only if the column's type holds it, so that rowmill compares as engines do."""
    spelled = None
    match value:
        case bool():
            spelled = str(value) if column == pa.bool_() else None
        case int() if pa.types.is_integer(column):
            spelled = str(value)
        case float() if column == pa.float64() and math.isfinite(value):
            spelled = repr(value)
        case decimal.Decimal() if pa.types.is_decimal(column):
            spelled = f"{value:f}"
        case str() if column == pa.string() and "\0" not in value:
            spelled = _quote(value, "'")
        case datetime.datetime():
            is_alike = pa.types.is_timestamp(column) and bool(column.tz) == bool(value.tzinfo)
            spelled = f"TIMESTAMP '{value.isoformat()}'" if is_alike else None
        case datetime.date() if column == pa.date32():
            spelled = f"DATE '{value}'"
    return spelled if spelled and _holds(column, value) else None


def _holds(column: pa.DataType, value: object) -> bool:
    try:
        return bool(pa.scalar(value, column).as_py() == value)
    except (ValueError, OverflowError):
        return False


def _name(field: pa.Field) -> str:
    return _quote(field.name, '"')


def _quote(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark
