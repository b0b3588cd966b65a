"""The head command."""

import contextlib
from functools import partial

import pyarrow as pa

import rowmill
from rowmill._cli import console
from rowmill._cli.display import table_lines, visible_part
from rowmill._cli.request import Request
from rowmill._errors import WidenedError


def show_head(request: Request) -> None:
    options = request.options
    options["limit"] = request.flags.get("n", options.get("limit", 10))
    width = console.screen_width()
    # Filtered rows may lie far into a pipe, where a stream could no longer widen a column.
    if "filter" in options:
        table = rowmill.read(request.sources(), **options)
    else:
        table = _stream_visible_part(request, width)
    console.show(table_lines(table, width))


def _stream_visible_part(request: Request, width: int | None) -> pa.Table:
    """Even a few rows can be large, and more threads would only parse rows that are not wanted."""
    request.options.setdefault("threads", 1)
    reading = request.open(shows_progress=False)
    with reading.holding_rejects():
        while True:
            with contextlib.suppress(WidenedError), reading.streaming(widens=True) as stream:
                # Unlike a loop, map lets go of a batch before the next is parsed.
                batches = list(map(partial(visible_part, screen_width=width), stream.batches()))
                return pa.Table.from_batches(batches, stream.schema())
