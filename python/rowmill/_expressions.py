"""Finding out what a pyarrow expression reads, and which rows it can keep.

pyarrow shows an expression's tree only in its pickle. That is an IPC file whose metadata lists the
nodes in order, and whose columns hold the literals. If this changes, it costs only speed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from rowmill import _native
from rowmill._predicates import (
    Condition,
    all_of,
    any_of,
    comparable_fields,
    comparison,
    membership,
    null_test,
)

# Each operator comes with its opposite.
_COMPARISONS = {
    "equal": ("=", "!="),
    "not_equal": ("!=", "="),
    "less": ("<", ">="),
    "less_equal": ("<=", ">"),
    "greater": (">", "<="),
    "greater_equal": (">=", "<"),
}


class Needs(NamedTuple):
    columns: set[str]
    """These may include the names of members of structs."""
    condition: Condition


def find_needs(expression: pc.Expression, schema: pa.Schema) -> Needs | None:
    """Return None if the expression cannot be taken apart."""
    try:
        file = pa.ipc.open_file(expression.__reduce__()[1][0])
        # As a dict, the metadata would lose the keys that repeat.
        entries = _native.list_metadata(file.schema.__arrow_c_schema__())
        tree = _Parser(iter(entries), file.get_batch(0), comparable_fields(schema)).take_node()
        return Needs({name for kind, name in entries if kind == "field_ref"}, _condition(tree))
    except (pa.ArrowException, ValueError, OverflowError, RecursionError):
        return None


class _Literal(NamedTuple):
    value: object


class _Call(NamedTuple):
    function: str
    arguments: list[Any]
    """If the function has options, the last is a _Literal with a dict of them."""


class _Parser(NamedTuple):
    entries: Iterator[tuple[str, str]]
    literals: pa.RecordBatch
    fields: dict[str, pa.Field]

    def take_node(self) -> Any:
        """Return None at the end of a call, and Ellipsis for a field that cannot be compared."""
        match next(self.entries):
            case "call", function:
                arguments = []
                while (argument := self.take_node()) is not None:
                    arguments.append(argument)
                return _Call(function, arguments)
            case "end", _:
                return None
            case "literal" | "options", index:
                return _Literal(self.literals.column(int(index))[0].as_py())
            case "field_ref", name:
                return self.fields.get(name, ...)
            case "nested_field_ref", count:
                for _ in range(int(count)):
                    self.take_node()
                return ...
            case kind, _:
                raise ValueError(f"unknown kind of node: {kind}")


def _condition(node: Any, is_negated: bool = False) -> Condition:
    """Negation moves down to the leaves, since a part that is left out cannot be negated."""
    match node:
        case _Call("invert", [inner]):
            return _condition(inner, not is_negated)
        case _Call("and_kleene" | "or_kleene" as function, parts):
            join = all_of if (function == "and_kleene") != is_negated else any_of
            return join(*(_condition(part, is_negated) for part in parts))
        case _Call("is_valid", [pa.Field() as field]):
            return null_test(field, is_null=is_negated)
        case _Call("is_null", [pa.Field() as field, _Literal({"nan_is_null": False})]):
            return null_test(field, is_null=not is_negated)
        case pa.Field():
            return comparison(node, "=", not is_negated)
        case _Call(function, [pa.Field() as field, _Literal(value)]) if function in _COMPARISONS:
            # In pyarrow NaN fails a comparison and its opposite, and so passes either one negated.
            if not (is_negated and pa.types.is_floating(field.type)):
                return comparison(field, _COMPARISONS[function][is_negated], value)
        case _Call("is_in", [pa.Field() as field, _Literal({"value_set": list(values)})]):
            return None if is_negated else membership(field, values)
        # DuckDB wraps IN like this, to give null for a null.
        case _Call("if_else", [_, inner, _Literal(None)]):
            return _condition(inner, is_negated)
    return None
