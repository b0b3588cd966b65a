"""Scans of rows that Python code makes."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Unpack

from rowmill import _native
from rowmill._errors import KeywordError
from rowmill._options import SCAN_OPTIONS, Options, takes
from rowmill._readers import PieceReader
from rowmill._reading import Reading
from rowmill._scan import Scan
from rowmill._sources import Input

_PIECE_BYTES = 64 << 10
_FOR_FILES = {name for name, _, scope in _native.list_options() if scope == "format"}
_FOR_FILES |= {"format", "encoding", "member", "filesystem", "xsd", "all_columns"}
_FOR_FILES -= {"split_by"}


@takes({name: option for name, option in SCAN_OPTIONS.items() if name not in _FOR_FILES})
def from_rows(rows: Iterable[Mapping[str, object]], /, **options: Unpack[Options]) -> Scan:
    """Make a scan of mappings, whose values are those that a TableBuilder takes.

    A list or tuple is copied at once. Any other iterable is read as needed, and like a pipe.
    """
    for name in _FOR_FILES:
        if options.get(name) is not None:
            raise KeywordError(f"{name} is for reading files, so from_rows does not take it")
    if isinstance(rows, list | tuple):
        source = Input("bytes", "<rows>", _native.encode_rows(rows, sys.maxsize))
    else:
        source = Input("reader", "<rows>", PieceReader(_pieces(iter(rows))))
        # With more threads, another one would run the iterator, which sqlite3 for one forbids.
        options["threads"] = options.get("threads") or 1
    source.holds_rows = True
    scan = object.__new__(Scan)
    scan._reading = Reading([source], options)
    return scan


def _pieces(rows: Iterator[Mapping[str, object]]) -> Iterator[bytes]:
    try:
        while piece := _native.encode_rows(rows, _PIECE_BYTES):
            yield piece
    except InterruptedError as error:
        # The library would read again, and take the finished iterator for the end of the rows.
        raise OSError(f"reading the rows was interrupted: {error}") from error
