"""Passing data between pyarrow and the extension, through the Arrow PyCapsule interface."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from rowmill import _native
from rowmill._errors import LimitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pyarrow as pa


class SchemaCapsule:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_schema__(self) -> object:
        return self._capsule


class ArrayCapsules:
    def __init__(self, schema: object, array: object) -> None:
        self._capsules = (schema, array)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


class StreamCapsule:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


@contextlib.contextmanager
def _explaining_depth() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if "Recursion level" not in str(error):
            raise
        raise LimitError(
            "the table is nested more than the 63 deep that pyarrow takes, whatever max_depth is "
            "(set flatten, give the deep column the type raw, or write JSON Lines)"
        ) from None


@_explaining_depth()
def import_schema(capsule: object) -> pa.Schema:
    import pyarrow as pa

    return pa.schema(SchemaCapsule(capsule))


@_explaining_depth()
def import_batch(schema: object, array: object) -> pa.RecordBatch:
    import pyarrow as pa

    return pa.record_batch(ArrayCapsules(schema, array))


@_explaining_depth()
def import_table(stream: object) -> pa.Table:
    import pyarrow as pa

    return pa.RecordBatchReader.from_stream(StreamCapsule(stream)).read_all()


def type_name(data_type: pa.DataType) -> str:
    """A type as a saved schema spells it, which leaves out the members of a struct."""
    return _native.spell_type(data_type.__arrow_c_schema__())


def empty_batch(schema: pa.Schema) -> pa.RecordBatch:
    import pyarrow as pa

    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)
