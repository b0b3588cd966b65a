"""Where output goes: a file that appears whole or not at all, or straight to a pipe."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO, Protocol


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


class Sink:
    """A file for the writers. Once abandoned it takes nothing, so that no writer's clean-up can put
    a valid ending on partial output."""

    closed = False

    def __init__(self, file: Writable, folder: str | None = None) -> None:
        self._file: Writable | None = file
        self.folder = folder
        """Where a draft lies; None if what is written cannot be taken back."""

    @property
    def is_draft(self) -> bool:
        return self.folder is not None

    def write(self, data: bytes) -> None:
        while self._file is not None and data:
            written = self._file.write(data)
            # An unbuffered file may take only a part.
            data = data[written:] if isinstance(written, int) and written < len(data) else b""

    def close(self) -> None:
        """The file belongs to whoever opened it."""

    @contextlib.contextmanager
    def abandoned_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._file = None
            raise


@contextlib.contextmanager
def destination(target: str | Writable) -> Iterator[Sink]:
    if not isinstance(target, str):
        yield Sink(target)
    elif os.path.exists(target) and not os.path.isfile(target):
        with open(target, "wb") as file:
            yield Sink(file)
    else:
        path = os.path.realpath(target)
        with _draft(path, target) as draft:
            yield Sink(_NamedWriter(draft, target), os.path.dirname(path))


@contextlib.contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Name the output in errors, rather than its draft or nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


class _NamedWriter:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name

    def write(self, data: bytes) -> int:
        with _blaming(self._name):
            return self._file.write(data)


@contextlib.contextmanager
def _draft(path: str, name: str) -> Iterator[BinaryIO]:
    """A file that replaces `path` on success. It has no name, so even a kill leaves nothing."""
    hidden = os.path.join(os.path.dirname(path), f".rowmill-{os.urandom(8).hex()}")
    try:
        with _blaming(name):
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            descriptor = _open_draft(hidden)
        with open(descriptor, "wb", buffering=0) as file:
            _inherit_permissions(descriptor, path)
            yield file
            with _blaming(name):
                if not os.path.exists(hidden):
                    # A directory descriptor makes Python call linkat, which follows the link.
                    os.link(f"/proc/self/fd/{descriptor}", hidden, src_dir_fd=descriptor)
                file.close()
                os.replace(hidden, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(hidden)


def _open_draft(hidden: str) -> int:
    try:
        return os.open(os.path.dirname(hidden), os.O_TMPFILE | os.O_WRONLY, 0o666)
    except OSError as error:
        if error.errno not in (errno.EOPNOTSUPP, errno.EISDIR):
            raise
    # Network file systems have no unnamed files.
    return os.open(hidden, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)


def _inherit_permissions(descriptor: int, path: str) -> None:
    with contextlib.suppress(FileNotFoundError, PermissionError):
        replaced = os.stat(path)
        os.fchmod(descriptor, stat.S_IMODE(replaced.st_mode) & 0o777)
        os.fchown(descriptor, replaced.st_uid if os.geteuid() == 0 else -1, replaced.st_gid)
