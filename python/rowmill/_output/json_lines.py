"""Batches that Python holds, spelt as the library spells them in JSON Lines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rowmill import _native
from rowmill._encoding import encode_options
from rowmill._kinds import OUTPUT_KINDS

if TYPE_CHECKING:
    import pyarrow as pa


def to_json_lines(batches: "Iterable[pa.RecordBatch]") -> bytes:
    pieces: list[bytes] = []
    capsules = (batch.__arrow_c_array__() for batch in batches)
    _native.write_batches(capsules, pieces.append, encode_options({"to": "jsonl"}, OUTPUT_KINDS))
    return b"".join(pieces)
