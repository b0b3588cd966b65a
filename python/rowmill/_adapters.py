"""The formats that plug-ins have added to this process."""

import os

from rowmill import _native


class Adapter:
    def __init__(self, path: str, options: list[str], handle: object) -> None:
        self.path, self.options, self.handle = path, options, handle


LOADED: dict[str, Adapter] = {}


def load_adapter(path: str | os.PathLike[str]) -> str:
    """Register the format in a shared library for all later scans, and return its name.

    The format's own options become keywords of `read` and `scan`.
    """
    # Given a bare name, dlopen would search the system's library folders.
    path = os.path.abspath(path)
    name, options, handle = _native.load_adapter(os.fsencode(path))
    LOADED[name] = Adapter(path, options, handle)
    return name


def get_include() -> str:
    """The folder of C headers in an installed package, for compiling a plug-in."""
    return os.path.join(os.path.dirname(__file__), "include")


def option_names() -> list[str]:
    return [name for adapter in LOADED.values() for name in adapter.options]
