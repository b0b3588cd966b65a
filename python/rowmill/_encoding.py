"""Turning keyword arguments into the text options that the library takes."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence

from rowmill import _adapters, _native
from rowmill._errors import KeywordError, PlanError, suggestion
from rowmill._kinds import PARTITION_OPTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rowmill._native import Kind


def encode_options(options: Mapping[str, object], kinds: Mapping[str, Kind]) -> _native.Options:
    """Encode the keywords that `kinds` allows. For a scan, plug-ins add their own."""
    encoded = _native.Options()
    known = list(kinds)
    if "format" in kinds:
        added = _adapters.options()
        known += added
        kinds = {name: one.kind for name, one in added.items() if one.kind} | dict(kinds)
        for adapter in _adapters.LOADED.values():
            encoded.add_adapter(adapter.handle)
        if options.get("xsd") is not None or options.get("all_columns") is not None:
            from rowmill._xsd import expand_xsd

            options = expand_xsd(options)
    for name, value in options.items():
        if name not in known and name not in PARTITION_OPTIONS:
            raise KeywordError(f'there is no option "{name}"{suggestion(name, known)}')
        if name == "schema" and "format" in kinds and isinstance(value, str | os.PathLike):
            # A scan loads the file itself, with the tables that it may list.
            encoded.set(name, _text(name, value))
        elif value is not None:
            _encode(encoded, name, kinds.get(name) or _kind_of(value), value)
    return encoded


def _kind_of(value: object) -> Kind:
    if isinstance(value, Mapping):
        return "MAPPING"
    return "LIST" if isinstance(value, list | tuple) else "TEXT"


def _encode(encoded: _native.Options, name: str, kind: Kind, value: object) -> None:
    if kind == "CALLBACK":
        if not isinstance(value, bool) and not callable(value):
            raise _wrong_type(name, "True, False or a function", value)
    elif kind == "FUNCTION":
        if not callable(value):
            raise _wrong_type(name, "a function", value)
    elif name == "schema" and isinstance(value, str | os.PathLike):
        encoded.set_schema(_native.load_schema(os.fsencode(value)))
    elif name == "schema":
        encoded.set_schema(_schema_capsule(name, value))
    elif name == "types" and not isinstance(value, Mapping):
        encoded.put_types(_schema_capsule(name, value))
    elif kind == "MAPPING" or (kind == "PATTERNS" and isinstance(value, Mapping)):
        _encode_mapping(encoded, name, value)
    elif kind == "LISTS" and isinstance(value, Mapping):
        _encode_lists(encoded, name, value)
    elif kind in ("LIST", "LISTS") or (kind == "LIST_OR_AUTO" and value != "auto"):
        _encode_list(encoded, name, value)
    else:
        encoded.set(name, _text(name, value))


def _encode_list(encoded: _native.Options, name: str, value: object) -> None:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, Iterable) or isinstance(items, bytes | Mapping):
        raise _wrong_type(name, "a list of texts", value)
    encoded.set(name)
    for item in items:
        encoded.add(name, _text(name, item))


def _encode_lists(encoded: _native.Options, name: str, lists: Mapping[Any, Any]) -> None:
    """The library takes a column's list as a line of CSV. The key None stands for all columns."""
    encoded.set(name)
    for key, value in lists.items():
        is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        items = [_text(name, item) for item in (value if is_several else [value])]
        if key is None:
            for item in items:
                encoded.add(name, item)
        elif items:
            quoted = (b'"%s"' % item.replace(b'"', b'""') for item in items)
            encoded.put(name, _text(name, key), b",".join(quoted))


def _encode_mapping(encoded: _native.Options, name: str, mapping: object) -> None:
    if not isinstance(mapping, Mapping):
        raise _wrong_type(name, "a mapping", mapping)
    for key, value in mapping.items():
        if name == "types" and not isinstance(value, str):
            encoded.put_types(_one_field_capsule(key, value))
        elif name == "pivot" and not isinstance(value, str):
            if not isinstance(value, Sequence) or len(value) != 2:
                raise _wrong_type(name, 'pairs like ("@k", "@v")', value)
            encoded.put(name, _text(name, key), b",".join(_text(name, part) for part in value))
        else:
            encoded.put(name, _text(name, key), _text(name, value))


def _schema_capsule(name: str, schema: Any) -> object:
    if not hasattr(schema, "__arrow_c_schema__"):
        other = "the path of a saved one" if name == "schema" else "a mapping"
        raise _wrong_type(name, f"a pyarrow.Schema or {other}", schema)
    return schema.__arrow_c_schema__()


def _one_field_capsule(column: str, data_type: object) -> object:
    import pyarrow as pa

    if not isinstance(data_type, pa.DataType):
        raise _wrong_type("types", 'names like "int64", or pyarrow types', data_type)
    return pa.schema([(column, data_type)]).__arrow_c_schema__()


def _text(name: str, value: object) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, numbers.Real):
        return str(value).encode()
    if not isinstance(value, str | bytes | os.PathLike):
        raise _wrong_type(name, "one text, number or truth value", value)
    value = os.fspath(value)
    text = value if isinstance(value, bytes) else value.encode(errors="surrogateescape")
    if b"\0" in text:
        raise PlanError(f"{name}: an option cannot hold a NUL character")
    return text


def _wrong_type(name: str, expected: str, value: object) -> KeywordError:
    return KeywordError(f"{name} takes {expected}, not {value!r}")
