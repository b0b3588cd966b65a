"""Arrow IPC files and streams."""

import collections
import tempfile
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa

from rowmill._arrow import empty_batch
from rowmill._output.destination import Sink
from rowmill._output.settings import Settings
from rowmill._reading import Stream


def write_ipc(stream: Stream, sink: Sink, settings: Settings) -> None:
    schema, batches = stream.schema(), stream.batches()
    if settings.to == "arrow" and any(map(_holds_dictionary, schema.types)):
        batches = _with_shared_dictionaries(schema, batches, sink.folder)
    codec = None if settings.compression == "none" else settings.compression
    new_writer = pa.ipc.new_file if settings.to == "arrow" else pa.ipc.new_stream
    options = pa.ipc.IpcWriteOptions(compression=codec, allow_64bit=True)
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
        else:
            children = [visit(array.values, path)]
            make = pa.large_list if pa.types.is_large_list(array.type) else pa.list_
            data_type = make(children[0].type)
        buffers = array.buffers()[: array.type.num_buffers]
        return pa.Array.from_buffers(data_type, len(array), buffers, children=children)

    names = batch.schema.names
    columns = [visit(column, (name,)) for name, column in zip(names, batch.columns, strict=True)]
    return pa.RecordBatch.from_arrays(columns, names)
