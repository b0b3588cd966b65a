"""The `read` functions through which the library takes bytes from Python objects."""

import io
import os
import select
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from rowmill._errors import KeywordError

_PATIENCE_SECONDS = 0.1


class PieceReader:
    """Reads the pieces that an iterator yields as one file."""

    name = "<iterator>"

    def __init__(self, pieces: Iterator[object]) -> None:
        self._pieces = pieces
        self._buffer = bytearray()

    def read(self, size: int) -> bytearray:
        if len(self._buffer) < size:
            self._fill(size)
        data = self._buffer[:size]
        del self._buffer[:size]
        return data

    def _fill(self, size: int) -> None:
        for piece in self._pieces:
            if not isinstance(piece, bytes | bytearray | memoryview):
                raise KeywordError(
                    "an iterator that starts with bytes is one stream, so it cannot also yield "
                    f"{type(piece).__name__} (pass a list for several files)"
                )
            self._buffer += piece
            if len(self._buffer) >= size:
                return


def read_function(file: Any) -> Callable[[int], object]:
    """Wrap `file.read` so that Ctrl-C, or dropping a stream, works while the file is stalled.

    A signal interrupts only the main thread, so the library's own threads must not block for long.
    The function raises InterruptedError instead, and is called again unless the read is cancelled.
    """
    # Its owner may seek as soon as a scan returns, so no read of such a file may be left running.
    if hasattr(file, "seekable") and file.seekable():
        return file.read  # type: ignore[no-any-return]
    if type(file) is io.BufferedReader and type(file.raw) is io.FileIO:
        return _PipeReader(file).read
    return _PatientReader(file.read).read


class BackgroundCall:
    """A call that runs on a thread of its own, so that the caller can stop waiting for it."""

    def __init__(self, function: Callable[[], Any], *, daemon: bool) -> None:
        self._outcome: Any = None
        self._thread = threading.Thread(target=self._run, args=(function,), daemon=daemon)
        self._thread.start()

    def _run(self, function: Callable[[], Any]) -> None:
        try:
            self._outcome = function()
        except BaseException as error:
            self._outcome = error

    def wait(self) -> bool:
        """Wait a short while, and return whether the call has finished."""
        self._thread.join(_PATIENCE_SECONDS)
        return not self._thread.is_alive()

    def result(self) -> Any:
        if isinstance(self._outcome, BaseException):
            raise self._outcome
        return self._outcome


class _PatientReader:
    """Leaves the library's calls of `read` to another thread, and waits only a while for it."""

    def __init__(self, read: Callable[[int], Any]) -> None:
        self._read = read
        self._call: BackgroundCall | None = None
        self._rest: Any = b""

    def read(self, size: int) -> Any:
        data = self._rest or self._read_new(size)
        # The read may have been started for a cancelled call that had room for more.
        if isinstance(data, bytes | bytearray):
            data, self._rest = data[:size], data[size:]
        return data

    def _read_new(self, size: int) -> Any:
        if self._call is None:
            if _is_called_from_python():
                return self._read(size)
            self._call = BackgroundCall(lambda: self._read(size), daemon=True)
        if not self._call.wait():
            raise InterruptedError
        call, self._call = self._call, None
        return call.result()


def _is_called_from_python() -> bool:
    """On a thread of the library, the stack holds no frames but this module's."""
    frame = sys._getframe()
    while frame.f_back is not None:
        frame = frame.f_back
    return frame.f_globals is not globals()


class _PipeReader:
    """Reads a buffered pipe or terminal, such as sys.stdin.buffer, only when it has bytes.

    A thread that blocked in the file would hold its lock, and then the file could not be closed.
    """

    def __init__(self, file: "io.BufferedReader[Any]") -> None:
        self._file = file
        self._read_any = _PatientReader(file.read1).read
        # poll cannot see what Python has buffered. A short read1 shows that nothing is.
        self._is_buffer_empty = False

    def read(self, size: int) -> Any:
        # On a non-blocking pipe, read1 gives the same for "nothing yet" as for the end.
        if not self._is_buffer_empty and os.get_blocking(self._file.fileno()):
            data = self._read_any(size)
            self._is_buffer_empty = len(data) < size
            return data
        readiness = select.poll()
        readiness.register(self._file, select.POLLIN)
        if not readiness.poll(_PATIENCE_SECONDS * 1000):
            raise InterruptedError
        return self._file.read1(size)
