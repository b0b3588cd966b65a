"""Turning what users pass as a source into the inputs that the library takes."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import stat
from collections.abc import Iterable, Iterator, Sized

from rowmill import _native
from rowmill._errors import KeywordError, PlanError
from rowmill._urls import Url, is_url, shown_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rowmill._options import Path, Source

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".lz4")
_BYTES = (bytes, bytearray, memoryview)


class Input:
    holds_rows = False
    """Its bytes are those of from_rows."""

    def __init__(self, kind: str, name: str, value: Any = None) -> None:
        self.kind = kind
        """One of "path", "bytes", "descriptor", "reader", "url" and "remote", which is a file that
        a "url" stands for."""
        self.name = name
        self.value = value

    def for_library(self) -> tuple[str, bytes, object]:
        name = os.fsencode(self.name)
        if self.kind not in ("reader", "remote"):
            return self.kind, name, self.value
        from rowmill._ranges import patient, ranges_of_file
        from rowmill._readers import read_function

        if self.kind == "remote":
            return "ranges", name, (self.value.size, patient(self.value.read_range))
        if ranges := ranges_of_file(self.value):
            return "ranges", name, ranges
        return "reader", name, read_function(self.value)

    def paths(self) -> list[str]:
        """The paths that the library reads for a path or glob. The scan reports any errors."""
        if self.kind == "path":
            with contextlib.suppress(OSError):
                return list(map(os.fsdecode, _native.expand_glob(os.fsencode(self.name))))
        return []

    def files(self) -> Iterator[os.stat_result]:
        """The status of each file on disk that this input reads."""
        if self.kind == "path":
            for path in self.paths():
                with contextlib.suppress(OSError):
                    yield os.stat(path)
        elif isinstance(self.value, io.FileIO | io.BufferedReader | io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                yield os.fstat(self.value.fileno())

    def can_be_reopened(self) -> bool:
        """Whether a second scan of it would see the same bytes."""
        if self.kind == "path":
            return all(stat.S_ISREG(file.st_mode) for file in self.files())
        return self.kind in ("bytes", "url", "remote")


def list_inputs(source: Source) -> list[Input]:
    """Each item of a collection is a file. An iterator of bytes is the pieces of one file."""
    is_one = isinstance(source, (str, *_BYTES)) or hasattr(source, "read")
    if is_one or not isinstance(source, Iterable):
        return [_input(source)]
    rest = iter(source)
    first = list(itertools.islice(rest, 1))
    if not first:
        raise PlanError("the list of sources is empty")
    if isinstance(first[0], _BYTES) and not isinstance(source, Sized):
        from rowmill._readers import PieceReader

        return [_input(PieceReader(itertools.chain(first, rest)))]
    return [_input(one) for one in itertools.chain(first, rest)]


def _input(source: Any) -> Input:
    if isinstance(source, _BYTES):
        return Input("bytes", "<bytes>", bytes(source))
    if hasattr(source, "read"):
        return _file_input(source)
    if isinstance(source, str | os.PathLike):
        return _named_input(os.fsdecode(source))
    raise KeywordError(
        "a source is a path, a glob, a URL, bytes, a binary file object or a list of them, "
        f"not {type(source).__name__}"
    )


def _named_input(name: str) -> Input:
    path = local_path(name)
    return Input("url", Url(name).name, name) if path is None else Input("path", path)


def local_path(name: str) -> str | None:
    """The path that a name stands for, or None if it is the URL of something elsewhere."""
    if not is_url(name):
        return os.path.expanduser(name)
    url = Url(name)
    if url.scheme != "file":
        return None
    from urllib.parse import unquote

    return f"/{unquote(url.path)}"


def resolve_remote(inputs: list[Input], filesystem: object) -> list[Input]:
    """Replace each URL, and each path if there is a `filesystem`, with the files that it names."""
    resolved: list[Input] = []
    for one in inputs:
        if one.kind == "url" or (one.kind == "path" and filesystem is not None):
            from rowmill._remote import find_files

            found = find_files(one.value or one.name, filesystem, is_first=not resolved)
            for name, file in found:
                resolved.append(Input("remote" if hasattr(file, "size") else "reader", name, file))
        else:
            resolved.append(one)
    return resolved


def _file_input(file: Any) -> Input:
    if isinstance(file, io.TextIOBase):
        raise KeywordError('the file is open in text mode: open it with "rb"')
    name = getattr(file, "name", None) or getattr(file, "path", None)
    name = os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else "<file>"
    name = shown_name(name)
    if type(file) is io.BytesIO:
        return Input("bytes", name, file.read())
    return Input("descriptor" if _is_plain_descriptor(file) else "reader", name, file)


def _is_plain_descriptor(file: Any) -> bool:
    """Whether reading its descriptor, in parallel and without Python, gives what read() would."""
    if type(file) is io.BufferedReader and type(file.raw) is io.FileIO:
        return file.seekable() and file.tell() == file.raw.tell()
    return type(file) is io.FileIO


def split_extension(path: str) -> tuple[str, str]:
    """Like os.path.splitext, but the extension of data.csv.gz is .csv.gz."""
    stem, extension = os.path.splitext(path)
    stem, inner = os.path.splitext(stem) if extension.lower() in _COMPRESSED else (stem, "")
    return stem, inner + extension


def stem_of(path: str) -> str:
    return split_extension(os.path.basename(path.rstrip("/")))[0]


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
