"""Inputs that are not on this machine. Other libraries fetch them; the C library asks by range."""

import os
from typing import Any

from rowmill._remote.listing import list_files
from rowmill._remote.stores import StoredFile, locate
from rowmill._urls import Url, ask_store, is_url


def find_files(place: str, filesystem: Any, *, is_first: bool) -> list[tuple[str, object]]:
    """The names and the files that a URL stands for, or a path on `filesystem`.

    A file has either `size` and `read_range`, or `read`.
    """
    url = Url(place) if is_url(place) else None
    shown = place if url is None else url.name
    if url is not None and url.is_web and filesystem is None:
        from rowmill._remote.web import open_url

        return [(shown, ask_store(shown, url, lambda: open_url(url, keeps_connection=is_first)))]
    store, pattern = locate(url or place, filesystem)
    files: list[tuple[str, object]] = []
    for path, size in ask_store(shown, url, lambda: list_files(store, pattern)):
        name = shown if path == pattern else _spell_like(shown.rstrip("/"), pattern, path)
        files.append((name, StoredFile(store, path, size, name, url)))
    return files


def _spell_like(shown: str, pattern: str, path: str) -> str:
    """Spell a match as the user has spelt the pattern, whose start the store spells differently."""
    shared = len(os.path.commonprefix([pattern, path]))
    return shown[: len(shown) - len(pattern) + shared] + path[shared:]
