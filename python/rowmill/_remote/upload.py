"""Outputs in a store. The library writes them to a temporary folder, and they are then uploaded.

For a folder, empty files stand in for those that the store has. So the library applies to them the
rules that it has for a local folder, and what it has changed is then changed in the store.
"""

import contextlib
import errno
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from rowmill._errors import PlanError
from rowmill._remote.stores import Store, StoredFile, locate, schemes_of
from rowmill._sources import Input
from rowmill._urls import Url, ask_store, is_url

_Result = TypeVar("_Result")

_THREADS = 4
# S3 has no move, and copies no more than this in one request.
_MAX_MOVED_BYTES = 5 * 10**9
_STAND_IN_TIME = 0


class StoredOutput(NamedTuple):
    store: Store
    path: str
    name: str
    """What people are shown, without secrets."""
    url: Url | None

    def ask(self, request: Callable[[], _Result]) -> _Result:
        return ask_store(self.name, self.url, request)

    def replace(self, old: str, new: str) -> "StoredOutput":
        return self._replace(path=self.path.replace(old, new), name=self.name.replace(old, new))

    def child(self, path: str) -> "StoredOutput":
        return self._replace(path=f"{self.path}/{path}", name=f"{self.name.rstrip('/')}/{path}")

    def modified(self) -> float | None:
        return self.ask(lambda: self.store.modified(self.path))


def locate_output(place: str, filesystem: Any, input_filesystem: Any) -> StoredOutput:
    """A URL gets the file system of the inputs if that is of its kind, unless it has settings."""
    url = Url(place) if is_url(place) else None
    if filesystem is None and url is not None:
        if url.is_web:
            raise PlanError(f"{url.name}: a web server cannot be written to (try s3:// or a path)")
        if url.scheme in schemes_of(input_filesystem) and not (url.login or url.query):
            filesystem = input_filesystem
    return StoredOutput(*locate(url or place, filesystem), place if url is None else url.name, url)


def refuse_replacing(inputs: Iterable[Input], output: StoredOutput, paths: Iterable[str]) -> None:
    kind, replaced = schemes_of(output.store.filesystem), set(paths)
    for one in inputs:
        file = one.value
        if (
            isinstance(file, StoredFile)
            and file.path in replaced
            and kind & schemes_of(file.store.filesystem)
        ):
            raise PlanError(f"the output is also an input ({one.name}): choose another")


@contextlib.contextmanager
def staging(output: StoredOutput, inputs: list[Input], *, is_folder: bool) -> Iterator[str]:
    """Yield a local path to write. What is there is uploaded if the block succeeds."""
    with tempfile.TemporaryDirectory(prefix="rowmill-") as temporary:
        # The library goes by the extension.
        local = os.path.join(temporary, f"output-{output.path.rpartition('/')[2][-64:]}")
        if not is_folder:
            refuse_replacing(inputs, output, [output.path])
            yield local
            output.ask(lambda: _publish_file(output.store, local, output.path))
            return
        earlier = _place_stand_ins(output, local)
        yield local
        found = dict(_files_under(local, output.path))
        new = {path: file for path, file in found.items() if not _is_stand_in(file)}
        outdated = earlier - found.keys()
        refuse_replacing(inputs, output, [*new, *outdated])
        output.ask(lambda: _publish_together(output.store, new, f"{output.path}/", earlier))
        output.ask(lambda: _for_each(output.store.remove, outdated))


def _place_stand_ins(output: StoredOutput, local: str) -> set[str]:
    if output.ask(lambda: output.store.size_of(output.path)) is not None:
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), output.name)
    placed = set()
    for path, _ in output.ask(lambda: output.store.files_under(output.path)):
        steps = path.removeprefix(output.path).removeprefix("/").split("/")
        # A key is any text, and neither a hidden file nor a step such as ".." is part of a table.
        if any(not step or step.startswith(".") for step in steps):
            continue
        file = os.path.join(local, *steps)
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "x"):
            os.utime(file, (_STAND_IN_TIME, _STAND_IN_TIME))
        placed.add("/".join([output.path, *steps]))
    return placed


def _is_stand_in(file: str) -> bool:
    return os.stat(file).st_mtime == _STAND_IN_TIME


def _files_under(folder: str, stored_folder: str) -> Iterator[tuple[str, str]]:
    """For each file, its path in the store and its local one."""
    for parent, _, names in os.walk(folder):
        for name in names:
            file = os.path.join(parent, name)
            yield stored_folder + file[len(folder) :], file


def _for_each(request: Callable[[str], object], paths: Iterable[str]) -> None:
    """Ctrl-C waits for the requests that have begun, and so cannot cut an upload short."""
    pool = ThreadPoolExecutor(_THREADS)
    try:
        list(pool.map(request, paths))
    finally:
        pool.shutdown(cancel_futures=True)


def _hidden_path(folder: str) -> str:
    return f"{folder}.rowmill-{os.urandom(8).hex()}"


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _discard(store: Store, paths: Iterable[str]) -> None:
    """The first failure ends it, since each request to a store that is down takes long."""

    def remove(path: str) -> None:
        if store.size_of(path) is not None:
            store.remove(path)

    with contextlib.suppress(Exception):
        _for_each(remove, paths)


def _upload_directly(store: Store, file: str, path: str) -> None:
    old_size = store.size_of(path)
    try:
        store.upload(file, path)
    except Exception:
        # pyarrow cannot abandon an upload. Closing one can complete it with the parts so far.
        with contextlib.suppress(Exception):
            if store.size_of(path) not in (None, old_size):
                store.remove(path)
        raise


def _publish_file(store: Store, file: str, path: str) -> None:
    if store.uploads_atomically:
        _for_each(lambda path: _upload_directly(store, file, path), [path])
    else:
        _publish_together(store, {path: file}, _folder_of(path), {path})


def _publish_together(store: Store, files: dict[str, str], folder: str, earlier: set[str]) -> None:
    """Upload all files under hidden names, and only then give them their own."""
    hidden = {
        path: _hidden_path(folder)
        for path, file in files.items()
        if not store.uploads_atomically or os.path.getsize(file) <= _MAX_MOVED_BYTES
    }
    named: list[str] = []

    def upload(path: str) -> None:
        store.upload(files[path], hidden[path])

    def give_name(path: str) -> None:
        named.append(path)
        store.make_folder(_folder_of(path))
        if path in hidden:
            store.move(hidden[path], path)
        else:
            _upload_directly(store, files[path], path)

    try:
        store.make_folder(folder)
        _for_each(upload, hidden)
        _for_each(give_name, sorted(files, key=hidden.__contains__))
    except BaseException:
        _discard(store, [*(path for path in named if path not in earlier), *hidden.values()])
        raise
