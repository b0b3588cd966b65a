"""Where output goes: a path, which the library writes, or a caller's file object."""

import contextlib
import errno
import io
import os
from collections.abc import Iterator
from typing import BinaryIO, Protocol, TypeGuard

from rowmill import _native


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


class Sink:
    """The file object that the format writers are given."""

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


@contextlib.contextmanager
def destination(target: str | Writable) -> Iterator[Sink]:
    """Open the output. A file at a path appears only if the block ends without an exception."""
    if isinstance(target, str):
        file = _native.OutputFile(os.fsencode(target))
    elif _is_plain_pipe(target):
        # The library waits for a slow reader, where Python gives up on a non-blocking descriptor.
        target.flush()
        file = _native.OutputFile(target.fileno())
    else:
        yield Sink(target)
        return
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
