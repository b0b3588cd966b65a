"""Schemas as JSON files that people can edit."""

import os
from typing import TYPE_CHECKING

from rowmill import _native
from rowmill._arrow import import_schema
from rowmill._options import Path

if TYPE_CHECKING:
    import pyarrow as pa


def save_schema(schema: "pa.Schema", path: Path) -> None:
    """Save a schema as a JSON file, to edit and to pass as the `schema` option."""
    import pyarrow as pa

    _native.save_schema(pa.schema(schema).__arrow_c_schema__(), os.fsencode(path))


def load_schema(path: Path) -> "pa.Schema":
    """Read a file that `save_schema` or `rowmill schema --json` wrote."""
    return import_schema(_native.load_schema(os.fsencode(path)))
