"""The file systems of pyarrow and fsspec, behind the few calls that reading and writing need."""

from __future__ import annotations

import errno
import threading
from typing import Any, Protocol

from rowmill._errors import KeywordError
from rowmill._urls import Url, ask_store

_PYARROW_SCHEMES = ("s3", "gs", "gcs", "abfs", "abfss", "hdfs", "viewfs")
# What the file systems of fsspec call the fields that change when a file is written.
_VERSION_FIELDS = ("ETag", "etag", "generation", "mtime", "last_modified", "created")
# These have no folders, and a request for one may make a bucket or an empty object.
_OBJECT_STORES = {"s3", "gs", "abfs"}
_UPLOAD_CHUNK_BYTES = 32 << 20


class Store(Protocol):
    filesystem: Any
    uploads_atomically: bool
    """Whether a file appears only when it is complete."""

    def size_of(self, path: str) -> int | None:
        """None unless it is a file."""

    def files_under(self, folder: str) -> list[tuple[str, int]]:
        """Paths and sizes, at any depth."""

    def version_of(self, path: str) -> tuple[object, ...]:
        """The size, and whatever else changes when the file is written."""

    def read(self, path: str, offset: int, size: int) -> Any: ...

    def modified(self, path: str) -> float | None:
        """When a file was last written, in seconds since 1970. None if that is not known."""

    def upload(self, file: str, path: str) -> None: ...

    def make_folder(self, path: str) -> None:
        """With its parents, unless it exists."""

    def move(self, old: str, new: str) -> None: ...

    def remove(self, path: str) -> None: ...


def schemes_of(filesystem: Any) -> set[str]:
    """The schemes of the URLs that a file system, or None, is for."""
    names = getattr(filesystem, "protocol", None) or getattr(filesystem, "type_name", ())
    schemes = {names} if isinstance(names, str) else set(names)
    for same in {"gs", "gcs"}, {"abfs", "abfss", "az"}, {"local", "file"}:
        schemes |= same if schemes & same else set()
    return schemes


class ArrowStore:
    def __init__(self, filesystem: Any) -> None:
        self.filesystem = filesystem
        self.uploads_atomically = bool(schemes_of(filesystem) & {"s3", "gs"})
        self._open_files: dict[str, Any] = {}

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return ArrowStore, (self.filesystem,)

    def size_of(self, path: str) -> int | None:
        found = self.filesystem.get_file_info(path)
        return int(found.size) if found.is_file else None

    def files_under(self, folder: str) -> list[tuple[str, int]]:
        from pyarrow.fs import FileSelector

        selector = FileSelector(folder, allow_not_found=True, recursive=True)
        return [
            (one.path, one.size) for one in self.filesystem.get_file_info(selector) if one.is_file
        ]

    def version_of(self, path: str) -> tuple[object, ...]:
        file = self.filesystem.open_input_file(path)
        # Opening costs a request, so the next read of this file uses the handle.
        if len(self._open_files) > 64:
            self._open_files.clear()
        self._open_files[path] = file
        metadata = file.metadata()
        tag = metadata.get("ETag") or metadata.get("etag") or metadata.get("generation")
        return file.size(), tag or self.filesystem.get_file_info(path).mtime_ns

    def read(self, path: str, offset: int, size: int) -> Any:
        # Only some file systems let threads share a handle, so each read takes one for itself.
        file = self._open_files.pop(path, None)
        if file is None:
            file = self.filesystem.open_input_file(path)
        with file:
            return file.read_at(size, offset)

    def modified(self, path: str) -> float | None:
        found = self.filesystem.get_file_info(path)
        return found.mtime_ns / 1e9 if found.is_file and found.mtime_ns else None

    def upload(self, file: str, path: str) -> None:
        with (
            open(file, "rb") as source,
            self.filesystem.open_output_stream(path, compression=None) as target,
        ):
            while chunk := source.read(_UPLOAD_CHUNK_BYTES):
                # Otherwise pyarrow would queue the whole file in memory.
                target.flush()
                target.write(chunk)

    def make_folder(self, path: str) -> None:
        if path.strip("/") and not schemes_of(self.filesystem) & _OBJECT_STORES:
            self.filesystem.create_dir(path.rstrip("/"))

    def move(self, old: str, new: str) -> None:
        self.filesystem.move(old, new)

    def remove(self, path: str) -> None:
        self.filesystem.delete_file(path)


class FsspecStore:
    uploads_atomically = False

    def __init__(self, filesystem: Any) -> None:
        self.filesystem = filesystem

    def _info(self, path: str) -> dict[str, Any]:
        self.filesystem.invalidate_cache(path)
        return dict(self.filesystem.info(path))

    def size_of(self, path: str) -> int | None:
        try:
            found = self._info(path)
        except FileNotFoundError:
            return None
        return int(found["size"]) if found["type"] == "file" else None

    def files_under(self, folder: str) -> list[tuple[str, int]]:
        self.filesystem.invalidate_cache()
        found = self.filesystem.find(folder, detail=True)
        return [(path, one["size"]) for path, one in found.items() if not path.endswith("/")]

    def version_of(self, path: str) -> tuple[object, ...]:
        found = self._info(path)
        return found["size"], *map(found.get, _VERSION_FIELDS)

    def read(self, path: str, offset: int, size: int) -> Any:
        return self.filesystem.cat_file(path, start=offset, end=offset + size)

    def modified(self, path: str) -> float | None:
        if self.size_of(path) is None:
            return None
        try:
            return float(self.filesystem.modified(path).timestamp())
        except NotImplementedError:
            return None

    def upload(self, file: str, path: str) -> None:
        self.filesystem.put_file(file, path)

    def make_folder(self, path: str) -> None:
        if path.strip("/") and not schemes_of(self.filesystem) & _OBJECT_STORES:
            self.filesystem.makedirs(path.rstrip("/"), exist_ok=True)

    def move(self, old: str, new: str) -> None:
        self.filesystem.mv(old, new)

    def remove(self, path: str) -> None:
        self.filesystem.rm_file(path)


def locate(place: Url | str, filesystem: Any = None) -> tuple[Store, str]:
    """The store that holds a URL or a path, and the path within it."""
    if filesystem is None:
        assert isinstance(place, Url)
        return ask_store(place.name, place, lambda: _connect(place))
    if hasattr(filesystem, "cat_file"):
        # For some file systems the query is part of the path.
        text = place if isinstance(place, str) else place.text if place.is_web else place.name
        return FsspecStore(filesystem), filesystem._strip_protocol(text).rstrip("/")
    if hasattr(filesystem, "open_input_file"):
        path = place if isinstance(place, str) else f"{place.host}/{place.path}"
        return ArrowStore(filesystem), path.rstrip("/")
    raise KeywordError(
        f"filesystem takes one of pyarrow or fsspec, not {type(filesystem).__name__}"
    )


def _connect(url: Url) -> tuple[Store, str]:
    if url.scheme in _PYARROW_SCHEMES:
        from pyarrow.fs import FileSystem

        # pyarrow gets no path, because it would refuse spaces and wildcards in it.
        filesystem, root = FileSystem.from_uri(url.escaped(path=""))
        return ArrowStore(filesystem), f"{root.rstrip('/')}/{url.path}".rstrip("/")
    try:
        import fsspec

        filesystem, path = fsspec.url_to_fs(url.text)
    except ImportError as error:
        packages = "fsspec adlfs" if url.scheme == "az" else "fsspec"
        raise ImportError(f"{url.name}: {error} (pip install {packages})") from None
    return FsspecStore(filesystem), path.rstrip("/")


def fail_as_changed() -> OSError:
    return OSError(
        errno.ESTALE, "it has changed or been replaced since reading began (scan it anew)"
    )


class StoredFile:
    """One version of one file in a store. It can be pickled, and stays that version."""

    def __init__(self, store: Store, path: str, size: int, name: str, url: Url | None) -> None:
        self.store, self.path, self.size = store, path, size
        self._name, self._url = name, url
        self._version: tuple[object, ...] | None = None
        self._lock = threading.Lock()

    def modified(self) -> float | None:
        return ask_store(self._name, self._url, lambda: self.store.modified(self.path))

    def read_range(self, offset: int, size: int) -> Any:
        return ask_store(self._name, self._url, lambda: self._read_same_version(offset, size))

    def _read_same_version(self, offset: int, size: int) -> Any:
        """The version is checked after each read, so no byte of another version is ever given."""
        self._fix_version()
        try:
            return self.store.read(self.path, offset, size)
        finally:
            if self.store.version_of(self.path) != self._version:
                raise fail_as_changed()

    def _fix_version(self) -> None:
        with self._lock:
            self._version = self._version or self.store.version_of(self.path)
        if self._version[0] != self.size:
            raise fail_as_changed()

    def __getstate__(self) -> dict[str, Any]:
        ask_store(self._name, self._url, self._fix_version)
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
