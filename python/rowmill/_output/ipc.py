"""Arrow IPC files and streams, which pyarrow writes."""

import collections
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from rowmill._arrow import empty_batch
from rowmill._errors import PlanError, WidenedError
from rowmill._output.annotations import Writable
from rowmill._output.destination import Sink, destination
from rowmill._reading import Reading, Stream


def write_ipc(
    reading: Reading, target: str | Writable, to: str, settings: Mapping[str, Any]
) -> None:
    options = _write_options(to, settings)
    with reading.holding_rejects():
        while True:
            try:
                with (
                    destination(target) as sink,
                    reading.streaming(widens=sink.can_restart) as stream,
                ):
                    _write_stream(stream, sink, to, options)
                return
            except WidenedError as cause:
                reading.warn(f"writing again from the start, with a wider schema: {cause}")


def _write_options(to: str, settings: Mapping[str, Any]) -> pa.ipc.IpcWriteOptions:
    for name, value in settings.items():
        if value is not None and name not in ("to", "compression", "compression_level", "verbatim"):
            hint = " (types can declare a unit)" if name == "timestamp_unit" else ""
            raise PlanError(f"{name} is not for {to}{hint}")
    name, level = (settings.get("compression") or "none").lower(), settings.get("compression_level")
    if name not in ("none", "zstd", "lz4"):
        raise PlanError(f'compression: {to} takes none, zstd or lz4, not "{name}"')
    if name == "none":
        if level is not None:
            raise PlanError('compression_level: "none" has no levels (try zstd)')
        return pa.ipc.IpcWriteOptions(allow_64bit=True)
    low, high = pa.Codec.minimum_compression_level(name), pa.Codec.maximum_compression_level(name)
    if level is not None and level not in range(low, high + 1):
        raise PlanError(f"compression_level: {name} has levels {low} to {high}, not {level!r}")
    return pa.ipc.IpcWriteOptions(compression=pa.Codec(name, level), allow_64bit=True)


def _write_stream(stream: Stream, sink: Sink, to: str, options: pa.ipc.IpcWriteOptions) -> None:
    stream.start()
    schema, batches = stream.schema(), stream.batches()
    if to == "arrow" and any(map(_holds_dictionary, schema.types)):
        batches = _with_shared_dictionaries(schema, batches, sink.folder)
    new_writer = pa.ipc.new_file if to == "arrow" else pa.ipc.new_stream
    with new_writer(sink, schema, options=options) as writer, sink.abandoned_on_failure():
        for batch in batches:
            writer.write_batch(batch)


def _holds_dictionary(data_type: pa.DataType) -> bool:
    children = (data_type.field(i).type for i in range(data_type.num_fields))
    return pa.types.is_dictionary(data_type) or any(map(_holds_dictionary, children))


def _with_shared_dictionaries(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], folder: str | None
) -> Iterator[pa.RecordBatch]:
    """Give all batches the same dictionaries.

    An IPC file cannot replace a dictionary, and not every reader accepts additions to one. So the
    rows wait in a temporary file, as indices, until the last batch has completed the dictionaries.
    """
    codes: dict[tuple[str, ...], dict[str, int]] = collections.defaultdict(dict)

    def to_indices(array: pa.Array, path: tuple[str, ...]) -> pa.Array:
        if not pa.types.is_dictionary(array.type):
            return array
        known = codes[path]
        places = [known.setdefault(text, len(known)) for text in array.dictionary.to_pylist()]
        return pa.array(places, pa.int32()).take(array.indices)

    def to_dictionary(array: pa.Array, path: tuple[str, ...]) -> pa.Array:
        if path not in dictionaries:
            return array
        return pa.DictionaryArray.from_arrays(array, dictionaries[path], safe=False)

    with tempfile.TemporaryFile(dir=folder) as spool:
        spooled_schema = _change_leaves(empty_batch(schema), to_indices).schema
        with pa.ipc.new_stream(spool, spooled_schema) as writer:
            for batch in batches:
                writer.write_batch(_change_leaves(batch, to_indices))
        dictionaries = {path: pa.array(list(known), pa.string()) for path, known in codes.items()}
        spool.seek(0)
        for batch in pa.ipc.open_stream(spool):
            yield _change_leaves(batch, to_dictionary)


def _change_leaves(
    batch: pa.RecordBatch, change: Callable[[pa.Array, tuple[str, ...]], pa.Array]
) -> pa.RecordBatch:
    """Replace each array that has no children with `change(array, its path of names)`."""

    def visit(array: pa.Array, path: tuple[str, ...]) -> pa.Array:
        if array.type.num_fields == 0:
            return change(array, path)
        if pa.types.is_struct(array.type):
            names = [field.name for field in array.type]
            children = [visit(array.field(i), (*path, name)) for i, name in enumerate(names)]
            data_type = pa.struct(zip(names, (child.type for child in children), strict=True))
        elif pa.types.is_map(array.type):
            keys, values = array.keys, visit(array.items, path)
            data_type = pa.map_(keys.type, values.type)
            fields = [data_type.key_field, data_type.item_field]
            children = [pa.StructArray.from_arrays([keys, values], fields=fields)]
        else:
            children = [visit(array.values, path)]
            make = pa.large_list if pa.types.is_large_list(array.type) else pa.list_
            data_type = make(children[0].type)
        buffers = array.buffers()[: array.type.num_buffers]
        return pa.Array.from_buffers(data_type, len(array), buffers, children=children)

    names = batch.schema.names
    columns = [visit(column, (name,)) for name, column in zip(names, batch.columns, strict=True)]
    return pa.RecordBatch.from_arrays(columns, names)
