"""The functions through which the library takes ranges of bytes from Python objects."""

import errno
import io
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

from rowmill._readers import BackgroundCall

RangeFunction: TypeAlias = Callable[[int, int], object]

# The library keeps this much of a stream in memory, so ranges would gain nothing.
_SMALL_FILE_BYTES = 2 << 20
# Their file objects can seek, but only by decompressing from the start.
_DECOMPRESSING_MODULES = {"_compression", "compression", "zipfile", "tarfile"}


def patient(read_range: RangeFunction) -> RangeFunction:
    """Wrap a request so that Ctrl-C, or dropping a stream, works while a server is stalled."""
    calls: dict[tuple[int, int], BackgroundCall] = {}

    def read(offset: int, size: int) -> object:
        # Python waits for the thread at exit, because pyarrow may not be shut down in mid-request.
        call = calls.pop((offset, size), None) or BackgroundCall(
            lambda: read_range(offset, size), daemon=False
        )
        if call.wait():
            return call.result()
        calls[offset, size] = call
        raise InterruptedError

    return read


def ranges_of_file(file: Any) -> tuple[int, RangeFunction] | None:
    """The size and the reader of the rest of a file object, if it is worth reading by ranges."""
    if not (hasattr(file, "seekable") and file.seekable()) or _is_decompressing(file):
        return None
    try:
        start = file.tell()
        file.seek(0, io.SEEK_END)
    except (AttributeError, OSError, ValueError):
        return None
    end = file.tell()
    file.seek(start)
    if end - start <= _SMALL_FILE_BYTES:
        return None
    read_at = _read_at_function(file)

    def read(offset: int, size: int) -> object:
        if start + offset + size == end and read_at(end, 1):
            raise OSError(errno.ESTALE, "the file has grown since reading began (scan it anew)")
        return read_at(start + offset, size)

    return end - start, read


def _is_decompressing(file: Any) -> bool:
    classes = [*file.__class__.__mro__, *getattr(file, "raw", None).__class__.__mro__]
    return any(one.__module__.partition(".")[0] in _DECOMPRESSING_MODULES for one in classes)


def _read_at_function(file: Any) -> RangeFunction:
    if hasattr(file, "_fetch_range"):
        # A file of fsspec would read far ahead after each seek.
        return lambda offset, size: (
            file._fetch_range(offset, offset + size) if offset < file.size else b""
        )
    lock = threading.Lock()

    def read_at(offset: int, size: int) -> object:
        with lock:
            file.seek(offset)
            return file.read(size)

    return read_at
