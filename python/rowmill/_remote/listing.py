"""Globs and directories in a store, by the rules that the library has for local ones."""

import errno
import fnmatch
import itertools

from rowmill._remote.stores import Store


def list_files(store: Store, pattern: str) -> list[tuple[str, int]]:
    """The paths and sizes of the files that `pattern` stands for, in byte order."""
    if (size := store.size_of(pattern)) is not None:
        return [(pattern, size)]
    steps = pattern.split("/")
    literal = list(itertools.takewhile(lambda step: not set(step) & set("*?["), steps))
    folder = "/".join(literal)
    found = [
        (path, size)
        for path, size in store.files_under(folder)
        if _matches(steps[len(literal) :], path[len(folder) :].lstrip("/").split("/"))
    ]
    if not found:
        raise FileNotFoundError(errno.ENOENT, "cannot find a file that matches")
    return sorted(found, key=lambda file: file[0].encode(errors="surrogateescape"))


def _matches(steps: list[str], names: list[str], takes_folders: bool = True) -> bool:
    if not steps:
        return not names or (takes_folders and not any(map(_is_hidden, names)))
    if not names:
        return False
    step = steps[0]
    if step == "**":
        return _matches(steps[1:] or ["*"], names, False) or (
            not _is_hidden(names[0]) and _matches(steps, names[1:], False)
        )
    if _is_hidden(names[0]) and not _is_hidden(step):
        return False
    return fnmatch.fnmatchcase(names[0], step) and _matches(steps[1:], names[1:], takes_folders)


def _is_hidden(name: str) -> bool:
    return name.startswith(".")
