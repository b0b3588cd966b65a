"""Moving a Parquet footer to another place in a file, which pyarrow has no call for.

A footer is a struct in Thrift's compact protocol. Only its file offsets are changed.
"""

from collections.abc import Mapping
from typing import TypeAlias

# These map the ids of a struct's fields to the offsets inside them. An empty mapping marks a field
# that is itself an offset.
_Offsets: TypeAlias = Mapping[int, "_Offsets"]
_COLUMN_METADATA: _Offsets = {9: {}, 10: {}, 11: {}, 14: {}}
_COLUMN_CHUNK: _Offsets = {2: {}, 3: _COLUMN_METADATA}
_ROW_GROUP: _Offsets = {1: _COLUMN_CHUNK, 5: {}}
_FILE_METADATA: _Offsets = {4: _ROW_GROUP}

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def move_footer(footer: bytes, distance: int) -> bytes:
    """Return the footer for the same pages after they have moved `distance` bytes further on."""
    mover = _Mover(footer, distance)
    mover.pass_struct(_FILE_METADATA)
    return bytes(mover.moved + footer[mover.copied :])


class _Mover:
    def __init__(self, footer: bytes, distance: int) -> None:
        self._footer, self._distance = footer, distance
        self._at = self.copied = 0
        self.moved = bytearray()

    def pass_struct(self, offsets: _Offsets) -> None:
        field = 0
        while header := self._byte():
            # The high four bits add to the previous id. If they are 0, a zigzag id follows.
            field = field + (header >> 4) if header >> 4 else self._varint() >> 1
            if header & 15 not in (_TRUE, _FALSE):
                self._pass_value(header & 15, offsets.get(field))

    def _pass_value(self, kind: int, offsets: _Offsets | None) -> None:
        if kind == _I64 and offsets is not None:
            self._move_offset()
        elif kind in (_I16, _I32, _I64):
            self._varint()
        elif kind in (_TRUE, _FALSE, _BYTE, _DOUBLE):
            self._at += 8 if kind == _DOUBLE else 1
        elif kind == _BINARY:
            size = self._varint()
            self._at += size
        elif kind in (_LIST, _SET):
            header = self._byte()
            for _ in range(header >> 4 if header >> 4 < 15 else self._varint()):
                self._pass_value(header & 15, offsets)
        elif kind == _STRUCT:
            self.pass_struct(offsets or {})
        else:
            raise ValueError(f"a Parquet footer holds a value of the unexpected kind {kind}")

    def _move_offset(self) -> None:
        self.moved += self._footer[self.copied : self._at]
        zigzag = self._varint()
        self.copied = self._at
        # An offset of zero means that it is not set.
        zigzag += 2 * self._distance if zigzag else 0
        while zigzag >= 128:
            self.moved.append(zigzag & 127 | 128)
            zigzag >>= 7
        self.moved.append(zigzag)

    def _byte(self) -> int:
        self._at += 1
        return self._footer[self._at - 1]

    def _varint(self) -> int:
        value = shift = 0
        while (byte := self._byte()) >= 128:
            value |= (byte & 127) << shift
            shift += 7
        return value | byte << shift
