"""Tables and schemas as text for people."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rowmill._arrow import type_name
from rowmill._cli.text import printable
from rowmill._output.json_lines import to_json_lines

if TYPE_CHECKING:
    import pyarrow as pa

_CELL_WIDTH = 48
_LARGE_BATCH_BYTES = 1 << 20


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in spacing)


def _clip(text: str, width: int) -> str:
    text = printable(text[: width + 1])
    if _width(text) <= width:
        return text
    while _width(text) >= width:
        text = text[:-1]
    return f"{text}…"


def align(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    """Pad cells into columns. Those whose index is in `right` are aligned to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    to_right = set(right)

    def pad(index: int, cell: str) -> str:
        padding = " " * (widths[index] - _width(cell))
        return padding + cell if index in to_right else cell + padding

    return ["  ".join(pad(i, cell) for i, cell in enumerate(row)).rstrip(" ") for row in rows]


def _members(data_type: "pa.DataType") -> "list[pa.Field]":
    """The fields of a struct, or of the struct inside nested lists."""
    import pyarrow as pa

    while isinstance(data_type, pa.ListType | pa.LargeListType):
        data_type = data_type.item_type if pa.types.is_map(data_type) else data_type.value_type
    return [data_type.field(i) for i in range(data_type.num_fields)]


def schema_lines(schema: "pa.Schema") -> list[str]:
    def rows(fields: "Iterable[pa.Field]", indent: str) -> Iterator[tuple[str, str]]:
        for field in fields:
            yield indent + printable(field.name), type_name(field.type)
            yield from rows(_members(field.type), indent + "  ")

    return align(list(rows(schema, "")))


class _Number(str):
    """The text of a JSON number, which is shown without quotes."""


def _spell(value: object, *, nested: bool = False) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_spell(v, nested=True)}' for key, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(_spell(item, nested=True) for item in value)}]"
    if isinstance(value, _Number):
        return value
    if isinstance(value, str):
        return f'"{value}"' if nested or value in ("", "null") else value
    return json.dumps(value)


def _shorten(array: "pa.Array", count: int) -> "pa.Array":
    """Keep the first `count` items of each list."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_struct(array.type):
        members = [_shorten(array.field(i), count) for i in range(array.type.num_fields)]
        return pa.StructArray.from_arrays(members, type=array.type, mask=array.is_null())
    if not pa.types.is_list(array.type):
        return array
    short = pc.list_slice(array, 0, count)
    items = _shorten(short.values, count)
    return pa.ListArray.from_arrays(short.offsets, items, array.type, mask=array.is_null())


def visible_part(batch: "pa.RecordBatch", screen_width: int | None) -> "pa.RecordBatch":
    """Drop from a large batch the items of lists that no cell has room for."""
    if batch.nbytes < _LARGE_BATCH_BYTES:
        return batch
    # An item takes at least three characters.
    count = max(screen_width or 0, _CELL_WIDTH) // 3 + 1
    columns = [_shorten(array, count) for array in batch.columns]
    return batch.from_arrays(columns, schema=batch.schema)


def _spell_rows(table: "pa.Table", screen_width: int | None) -> list[list[str]]:
    """Spell each cell by way of JSON Lines, because Python's own values would lose nanoseconds."""
    batches = (visible_part(batch, screen_width) for batch in table.to_batches())
    lines = to_json_lines(batches).splitlines()
    rows = (json.loads(line, parse_int=_Number, parse_float=_Number) for line in lines)
    return [[_spell(value) for value in row.values()] for row in rows]


def table_lines(table: "pa.Table", screen_width: int | None) -> list[str]:
    """A grid or, if that is wider than the screen, one block of lines for each row."""
    if not table.num_columns:
        return []
    rows = _spell_rows(table, screen_width)
    names = [printable(name) for name in table.column_names]
    types = [type_name(data_type) for data_type in table.schema.types]
    numbers = (i for i, name in enumerate(types) if name.startswith(("int", "uint", "flo", "dec")))
    cells = [names, types, *([_clip(cell, _CELL_WIDTH) for cell in row] for row in rows)]
    rule = ["─" * max(map(_width, column)) for column in zip(*cells, strict=True)]
    grid = align([*cells[:2], rule, *cells[2:]], numbers)
    if screen_width is None or len(grid[2]) <= screen_width or not rows:
        return grid
    room = max(screen_width - max(map(_width, names)) - 2, _CELL_WIDTH)
    lines = []
    for number, row in enumerate(rows, 1):
        lines.append(f"── row {number} ──")
        lines += align([(name, _clip(cell, room)) for name, cell in zip(names, row, strict=True)])
    return lines
