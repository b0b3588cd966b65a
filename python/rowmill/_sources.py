"""Turning what users pass as a source into the inputs that the library takes."""

import contextlib
import io
import os
import stat
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

from rowmill import _native
from rowmill._errors import KeywordError, PlanError
from rowmill._options import Path


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


OneSource: TypeAlias = Path | bytes | bytearray | memoryview | Readable
Source: TypeAlias = OneSource | Iterable[OneSource]


class Input(NamedTuple):
    kind: str  # "path", "bytes", "descriptor" or "reader"
    name: str
    value: Any = None

    def for_library(self) -> tuple[str, bytes, object]:
        value = self.value.read if self.kind == "reader" else self.value
        return self.kind, os.fsencode(self.name), value

    def files(self) -> Iterator[os.stat_result]:
        """The status of each file on disk that this input reads."""
        if self.kind == "path":
            for path in _matches(self.name):
                with contextlib.suppress(OSError):
                    yield os.stat(path)
        elif isinstance(self.value, io.FileIO | io.BufferedReader | io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                yield os.fstat(self.value.fileno())

    def can_be_reopened(self) -> bool:
        """Whether a second scan of it would see the same bytes."""
        if self.kind == "path":
            return all(stat.S_ISREG(file.st_mode) for file in self.files())
        return self.kind == "bytes"


def _matches(pattern: str) -> list[bytes]:
    """The paths that the library reads for a glob. Errors are left for the scan to report."""
    try:
        return _native.expand_glob(os.fsencode(pattern))
    except OSError:
        return []


def list_inputs(source: Source) -> list[Input]:
    is_one = isinstance(source, str | bytes | bytearray | memoryview) or hasattr(source, "read")
    if is_one or not isinstance(source, Iterable):
        return [_input(source)]
    inputs = [_input(one) for one in source]
    if not inputs:
        raise PlanError("the list of sources is empty")
    return inputs


def _input(source: Any) -> Input:
    if isinstance(source, bytes | bytearray | memoryview):
        return Input("bytes", "<bytes>", bytes(source))
    if hasattr(source, "read"):
        return _file_input(source)
    if isinstance(source, str | os.PathLike):
        return Input("path", os.path.expanduser(os.fsdecode(source)))
    raise KeywordError(
        "a source is a path, a glob, bytes, a binary file object or a list of them, "
        f"not {type(source).__name__}"
    )


def _file_input(file: Any) -> Input:
    if isinstance(file, io.TextIOBase):
        raise KeywordError('the file is open in text mode: open it with "rb"')
    name = getattr(file, "name", None) or getattr(file, "path", None)
    name = os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else "<file>"
    if type(file) is io.BytesIO:
        return Input("bytes", name, file.read())
    return Input("descriptor" if _is_plain_descriptor(file) else "reader", name, file)


def _is_plain_descriptor(file: Any) -> bool:
    """Whether reading its descriptor, in parallel and without Python, gives what read() would."""
    if type(file) is io.BufferedReader and type(file.raw) is io.FileIO:
        return file.seekable() and file.tell() == file.raw.tell()
    return type(file) is io.FileIO


def refuse_overwriting(inputs: Iterable[Input], target: Path | int, role: str) -> None:
    """Raise if `target`, a path or a descriptor, is one of the inputs under any name."""
    try:
        existing = os.stat(target)
    except OSError:
        return
    if not stat.S_ISREG(existing.st_mode):
        return
    for one in inputs:
        if any(os.path.samestat(existing, file) for file in one.files()):
            raise PlanError(f"{role} is also an input ({one.name}): choose another file")
