"""Reads Thrift's compact protocol, for the parts of a Parquet file that no library shows."""

import io


def _varint(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) >= 128:
        value |= (byte - 128) << shift
        shift += 7
    return value | byte << shift


def _value(stream, kind):
    if kind in (1, 2):
        return stream.read(1) == b"\x01"
    if kind == 3:
        return stream.read(1)[0]
    if kind in (4, 5, 6):
        zigzag = _varint(stream)
        return zigzag >> 1 ^ -(zigzag & 1)
    if kind == 8:
        return stream.read(_varint(stream))
    if kind == 9:
        count, item_kind = divmod(stream.read(1)[0], 16)
        return [_value(stream, item_kind) for _ in range(_varint(stream) if count == 15 else count)]
    assert kind == 12
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number += step
        fields[number] = kind == 1 if kind in (1, 2) else _value(stream, kind)
    return fields


def read_struct(data, offset):
    """The fields by number, and the size of the struct."""
    stream = io.BytesIO(data)
    stream.seek(offset)
    return _value(stream, 12), stream.tell() - offset


def read_footer(data):
    return read_struct(data, len(data) - 8 - int.from_bytes(data[-8:-4], "little"))[0]
