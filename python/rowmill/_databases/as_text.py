"""Spelling a column as JSON Lines output does, for a database that lacks its type."""

import pyarrow as pa
import pyarrow.compute as pc

from rowmill._output.json_lines import to_json_lines


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Nested values become JSON. Others become the text of a number, date or time."""
    return pa.chunked_array([_spell(chunk) for chunk in column.chunks if len(chunk)], pa.string())


def _spell(values: pa.Array) -> pa.Array:
    text = to_json_lines([pa.RecordBatch.from_arrays([values], ["v"])])
    lines = pc.split_pattern(pa.array([text[:-1]]), b"\n").values
    texts = pc.binary_slice(lines, len('{"v":'), -len("}")).cast(pa.string())
    if not pa.types.is_nested(values.type):
        texts = pc.ascii_trim(texts, '"')
    return pc.if_else(values.is_valid(), texts, None)
