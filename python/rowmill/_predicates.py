"""Translating polars predicates into the `filter` option.

A filter need only keep every row that the predicate keeps, since the predicate is applied as well.
So what is not understood is left out, and a change in polars' expression tree costs only speed.
"""

import datetime
import json
import math
from typing import Any

import polars as pl
import pyarrow as pa

_COMPARISONS = {"Eq": "=", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
_EPOCH = datetime.date(1970, 1, 1)


def translate(predicate: pl.Expr, schema: pa.Schema) -> str | None:
    try:
        tree = json.loads(predicate.meta.serialize(format="json"))
        # A dotted name might be read as a path.
        return _condition(tree, {f.name: f.type for f in schema if "." not in f.name})
    except (pl.exceptions.PolarsError, ValueError, OverflowError, RecursionError):
        return None


def _condition(node: Any, types: dict[str, pa.DataType]) -> str | None:
    match node:
        case {"BinaryExpr": {"left": left, "op": "And", "right": right}}:
            return _all(_condition(left, types), _condition(right, types))
        case {"BinaryExpr": {"left": left, "op": "Or", "right": right}}:
            first, second = _condition(left, types), _condition(right, types)
            return f"({first} OR {second})" if first and second else None
        case {"BinaryExpr": {"left": left, "op": str(op), "right": right}} if op in _COMPARISONS:
            return _comparison(left, _COMPARISONS[op], right, types)
        case {
            "Function": {"input": [column, low, high], "function": {"Boolean": {"IsBetween": _}}}
        }:
            return _all(
                _comparison(column, ">=", low, types), _comparison(column, "<=", high, types)
            )
        case {"Column": _}:
            return _comparison(node, "=", {"Literal": {"Scalar": {"Boolean": True}}}, types)
    return None


def _all(*conditions: str | None) -> str | None:
    known = [condition for condition in conditions if condition]
    return f"({' AND '.join(known)})" if known else None


def _comparison(left: Any, operator: str, right: Any, types: dict[str, pa.DataType]) -> str | None:
    match left, right:
        case {"Column": str(name)}, {"Literal": {"Scalar": scalar}} if name in types:
            if literal := _literal(scalar, types[name]):
                return f"{_quote(name, chr(34))} {operator} {literal}"
    return None


def _literal(scalar: Any, column: pa.DataType) -> str | None:
    """Spell a literal only if it has the column's type, so that rowmill compares as polars does."""
    match scalar:
        case {"Int64": int(number)} if column == pa.int64():
            return str(number)
        case {"Float64": float(real)} if column == pa.float64() and math.isfinite(real):
            return repr(real)
        case {"String": str(text)} if column == pa.string() and "\0" not in text:
            return _quote(text, "'")
        case {"Boolean": bool(truth)} if column == pa.bool_():
            return "TRUE" if truth else "FALSE"
        case {"Date": int(days)} if column == pa.date32():
            return f"DATE '{_EPOCH + datetime.timedelta(days)}'"
    return None


def _quote(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark
