"""The formats that plug-ins have added to this process."""

from __future__ import annotations

import os

from rowmill import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowmill._native import Kind


class Option:
    """An option of a plug-in. If its kind is not stated, each value shows its own."""

    def __init__(self, kind: Kind | None, meaning: str) -> None:
        self.kind, self.meaning = kind, meaning


class Adapter:
    def __init__(self, path: str, options: dict[str, Option], handle: object) -> None:
        self.path, self.options, self.handle = path, options, handle


LOADED: dict[str, Adapter] = {}


def load_adapter(path: str | os.PathLike[str]) -> str:
    """Register the format in a shared library for all later scans, and return its name.

    The format's own options become keywords of `read` and `scan`.
    """
    # Given a bare name, dlopen would search the system's library folders.
    path = os.path.abspath(path)
    name, listed, handle = _native.load_adapter(os.fsencode(path))
    options = {
        option: Option(kind, f"{name}: {meaning or 'an option of this plug-in.'}")
        for option, kind, meaning in listed
    }
    LOADED[name] = Adapter(path, options, handle)
    return name


def get_include() -> str:
    """The folder of C headers in an installed package, for compiling a plug-in."""
    return os.path.join(os.path.dirname(__file__), "include")


def options() -> dict[str, Option]:
    return {name: one for adapter in LOADED.values() for name, one in adapter.options.items()}
