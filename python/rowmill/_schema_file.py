"""Schemas as JSON that people can edit."""

import json
import os
import re
from typing import TYPE_CHECKING, Any

from rowmill._errors import PlanError, suggestion
from rowmill._options import Path

if TYPE_CHECKING:
    import pyarrow as pa

VERSION = 1


def _named_types() -> "dict[str, pa.DataType]":
    """The types without parameters. Of two names for one type, the first is written."""
    import pyarrow as pa

    integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    aliases = ["string", "large_string", "bool", "float32", "float64", *integers]
    return {name: pa.type_for_alias(name) for name in aliases} | {
        "date": pa.date32(),
        "time": pa.time64("us"),
        "time[s]": pa.time32("s"),
        "time[ms]": pa.time32("ms"),
        "time[us]": pa.time64("us"),
        "time[ns]": pa.time64("ns"),
        "timestamp[us]": pa.timestamp("us"),
        "timestamp": pa.timestamp("us"),
        "dictionary<string>": pa.dictionary(pa.int32(), pa.string()),
    }


def _is_list(data_type: "pa.DataType") -> bool:
    import pyarrow as pa

    return isinstance(data_type, pa.ListType | pa.LargeListType)


def type_name(data_type: "pa.DataType") -> str:
    """A type as `types` spells it. A struct's members are left to `members`."""
    import pyarrow as pa

    if _is_list(data_type):
        large = "large_" if pa.types.is_large_list(data_type) else ""
        return f"{large}list<{type_name(data_type.value_type)}>"
    if pa.types.is_struct(data_type):
        return "struct"
    if pa.types.is_decimal128(data_type):
        return f"decimal({data_type.precision},{data_type.scale})"
    if pa.types.is_timestamp(data_type):
        return f"timestamp[{','.join(filter(None, [data_type.unit, data_type.tz]))}]"
    for name, named in _named_types().items():
        if named == data_type:
            return name
    raise PlanError(f"schema: rowmill has no columns of type {data_type}")


def members(data_type: "pa.DataType") -> "list[pa.Field]":
    """The fields of a struct, or of the structs in a list at any depth."""
    return members(data_type.value_type) if _is_list(data_type) else _children(data_type)


def _children(data_type: "pa.DataType") -> "list[pa.Field]":
    return [data_type.field(i) for i in range(data_type.num_fields)]


def _column_lines(fields: "list[pa.Field]", indent: str) -> str:
    lines = []
    for field in fields:
        entry = f'"name": {_quote(field.name)}, "type": {_quote(type_name(field.type))}'
        if inner := members(field.type):
            entry += f', "columns": [\n{_column_lines(inner, indent + "  ")}\n{indent}]'
        lines.append(f"{indent}{{{entry}}}")
    return ",\n".join(lines)


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def schema_to_json(schema: "pa.Schema") -> str:
    columns = _column_lines(list(schema), "    ")
    return f'{{\n  "version": {VERSION},\n  "columns": [\n{columns}\n  ]\n}}\n'


def save_schema(schema: "pa.Schema", path: Path) -> None:
    """Save a schema as a JSON file, to edit and to pass as the `schema` option."""
    text = schema_to_json(schema)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def load_schema(path: Path) -> "pa.Schema":
    """Read a file that `save_schema` or `rowmill schema --json` wrote."""
    import pyarrow as pa

    with open(path, "rb") as file:
        text = file.read()
    try:
        return pa.schema(_parse_document(json.loads(text)))
    except (ValueError, OverflowError, RecursionError) as cause:
        error = PlanError(f"{os.fspath(path)}: not a usable schema file: {cause}")
        error.path, error.line = os.fspath(path), getattr(cause, "lineno", None)
        raise error from None


def _parse_document(document: Any) -> "list[pa.Field]":
    if not isinstance(document, dict) or type(document.get("version")) is not int:
        raise ValueError('it has no "version" (make one with: rowmill schema FILE --json)')
    if document["version"] > VERSION:
        raise ValueError(
            f"it has version {document['version']}, and this rowmill reads up to {VERSION} "
            "(upgrade rowmill, or save the schema again)"
        )
    return _parse_columns(document.get("columns"))


def _parse_columns(entries: Any) -> "list[pa.Field]":
    if not isinstance(entries, list):
        raise ValueError('"columns" must be a list')
    return [_parse_column(entry) for entry in entries]


def _parse_column(entry: Any) -> "pa.Field":
    import pyarrow as pa

    match entry:
        case {"name": str(name), "type": str(text), **others} if set(others) <= {"columns"}:
            inner = _parse_columns(others.get("columns", []))
            return pa.field(name, _parse_type(text.replace(" ", ""), name, inner))
    raise ValueError(f'a column has a "name", a "type" and perhaps "columns": {json.dumps(entry)}')


def _parse_type(text: str, column: str, inner: "list[pa.Field]") -> "pa.DataType":
    import pyarrow as pa

    if match := re.fullmatch(r"(large_)?list<(.+)>", text):
        return (pa.large_list if match[1] else pa.list_)(_parse_type(match[2], column, inner))
    if text == "struct":
        return pa.struct(inner)
    if inner:
        raise ValueError(f'column {_quote(column)} has "columns", but is no struct')
    if match := re.fullmatch(r"decimal\((\d+),(\d+)\)", text):
        return pa.decimal128(int(match[1]), int(match[2]))
    if match := re.fullmatch(r"timestamp\[(s|ms|us|ns)(?:,(.+))?\]", text):
        return pa.timestamp(match[1], match[2])
    named = _named_types()
    if text not in named:
        hint = suggestion(text, named)
        raise ValueError(f"column {_quote(column)} has the unknown type {_quote(text)}{hint}")
    return named[text]
