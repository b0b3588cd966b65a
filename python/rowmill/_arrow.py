"""Capsules as pyarrow objects, and changes to the columns nested in an array."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import pyarrow as pa


class SchemaCapsule(NamedTuple):
    capsule: object

    def __arrow_c_schema__(self) -> object:
        return self.capsule


class ArrayCapsules:
    def __init__(self, schema: object, array: object) -> None:
        self._capsules = (schema, array)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


class StreamCapsule(NamedTuple):
    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def import_schema(capsule: object) -> "pa.Schema":
    import pyarrow as pa

    return pa.schema(SchemaCapsule(capsule))


def import_batch(schema: object, array: object) -> "pa.RecordBatch":
    import pyarrow as pa

    return pa.record_batch(ArrayCapsules(schema, array))


def import_table(stream: object) -> "pa.Table":
    import pyarrow as pa

    return pa.RecordBatchReader.from_stream(StreamCapsule(stream)).read_all()


def empty_batch(schema: "pa.Schema") -> "pa.RecordBatch":
    import pyarrow as pa

    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def has_leaf(fields: "pa.Schema | pa.DataType", test: "Callable[[pa.DataType], bool]") -> bool:
    """Whether any column without children, at any depth, is of a type that passes `test`."""

    def visit(data_type: "pa.DataType") -> bool:
        children = range(data_type.num_fields)
        return any(visit(data_type.field(i).type) for i in children) or test(data_type)

    return any(visit(field.type) for field in fields)


# Given a column without children and the names that lead to it.
LeafChange: TypeAlias = "Callable[[pa.Array, tuple[str, ...]], pa.Array]"


def change_leaves(batch: "pa.RecordBatch", change: LeafChange) -> "pa.RecordBatch":
    """Replace each column without children. The batch must not be a slice."""
    import pyarrow as pa

    def visit(array: "pa.Array", path: tuple[str, ...]) -> "pa.Array":
        if array.type.num_fields == 0:
            return change(array, path)
        if pa.types.is_struct(array.type):
            names = [field.name for field in array.type]
            children = [visit(array.field(i), (*path, name)) for i, name in enumerate(names)]
            data_type = pa.struct(zip(names, (child.type for child in children), strict=True))
        else:
            children = [visit(array.values, path)]
            make = pa.large_list if pa.types.is_large_list(array.type) else pa.list_
            data_type = make(children[0].type)
        buffers = array.buffers()[: array.type.num_buffers]
        return pa.Array.from_buffers(data_type, len(array), buffers, children=children)

    names = batch.schema.names
    columns = [visit(column, (name,)) for name, column in zip(names, batch.columns, strict=True)]
    return pa.RecordBatch.from_arrays(columns, names)
