"""The command's stdout and stderr."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Iterable

from rowmill._cli.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO


def _write(stream: TextIO, data: bytes) -> None:
    """Unlike the stream's own methods, this loses nothing if its descriptor is non-blocking."""
    try:
        descriptor = stream.fileno()
    except io.UnsupportedOperation:
        stream.buffer.write(data)
        return
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            import select

            select.select([], [descriptor], [])


def _write_text(stream: TextIO, text: str) -> None:
    _write(stream, text.encode(stream.encoding, "backslashreplace"))


def show(lines: Iterable[str]) -> None:
    """Write lines to stdout."""
    _write_text(sys.stdout, "".join(f"{line}\n" for line in lines))


def show_bytes(data: bytes) -> None:
    _write(sys.stdout, data)


def tell(message: str, end: str = "\n") -> None:
    """Write a message to stderr. Its line ends are kept, since it may point into a filter."""
    text = "\n".join(map(printable, message.split("\n")))
    with contextlib.suppress(OSError):
        _write_text(sys.stderr, f"rowmill: {text}{end}")


def can_ask() -> bool:
    return os.isatty(0) and sys.stderr.isatty()


def confirm(question: str) -> bool:
    tell(f"{question} [y/N]", end=" ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def screen_width() -> int | None:
    import shutil

    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None
