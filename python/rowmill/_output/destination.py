"""Where output goes: a path, which the library writes, or a caller's file object."""

from __future__ import annotations

import contextlib
import errno
import io
import os
from collections.abc import Callable, Iterator

from rowmill import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO, TypeGuard

    from rowmill._output.annotations import Writable


class Sink:
    """A file object whose write() takes all that it is given."""

    closed = False

    def __init__(self, file: Writable, folder: str | None = None) -> None:
        self._file: Writable | None = file
        self.folder = folder
        """The folder of the temporary file, or None if the output is written directly."""

    @property
    def can_restart(self) -> bool:
        """Whether what has been written can be thrown away, to start again."""
        return self.folder is not None

    def write(self, data: bytes) -> None:
        while self._file is not None and data:
            written = self._file.write(data)
            # A raw file may take only a part, and returns None if it is non-blocking and full.
            if written is None and _is_raw_and_non_blocking(self._file):
                raise BlockingIOError(errno.EAGAIN, "the output is full: pass a blocking file")
            data = data[written:] if isinstance(written, int) and written < len(data) else b""

    def close(self) -> None:
        """Do nothing: the file is closed by whoever opened it."""

    @contextlib.contextmanager
    def abandoned_on_failure(self) -> Iterator[None]:
        """Ignore all writes after a failure, so that a writer's clean-up cannot put a valid footer
        on partial output."""
        try:
            yield
        except BaseException:
            self._file = None
            raise


def for_library(target: str | Writable) -> bytes | int | Callable[[bytes], None]:
    """The output as the library takes it: a path, a descriptor or a function."""
    if isinstance(target, str):
        return os.fsencode(target)
    if _is_plain_pipe(target):
        # The library waits for a slow reader, where Python gives up on a non-blocking descriptor.
        target.flush()
        return target.fileno()
    return Sink(target).write


@contextlib.contextmanager
def destination(target: str | Writable) -> Iterator[Sink]:
    """Open the output for pyarrow. A file at a path appears only if the block succeeds."""
    opened = for_library(target)
    if callable(opened):
        assert not isinstance(target, str)
        yield Sink(target)
        return
    file = _native.OutputFile(opened)
    with contextlib.closing(file):
        path = file.final_path()
        yield Sink(file, None if path is None else os.path.dirname(path))
        file.commit()


def _is_plain_pipe(file: object) -> TypeGuard[BinaryIO]:
    """Whether it is a pipe, socket or terminal whose write() only passes bytes to a descriptor."""
    raw = file.raw if type(file) is io.BufferedWriter else file
    return type(raw) is io.FileIO and raw.writable() and not raw.seekable()


def _is_raw_and_non_blocking(file: object) -> bool:
    """Tell a file that may be full from one whose write() just returns no count."""
    try:
        return isinstance(file, io.RawIOBase) and not os.get_blocking(file.fileno())
    except OSError:
        return False
