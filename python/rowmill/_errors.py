"""Exceptions and warnings."""

import errno
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator


class Error(Exception):
    """The base of rowmill's errors. `path`, `line`, `offset` and `column` are None if unknown."""

    __module__ = "rowmill"
    path: str | None = None
    line: int | None = None
    offset: int | None = None
    column: str | None = None


class ParseError(Error):
    """The input is malformed, or a value is not of its declared type."""

    __module__ = "rowmill"


class SchemaError(Error):
    """A field or value does not fit a frozen schema."""

    __module__ = "rowmill"


class PlanError(Error):
    """An option is wrong."""

    __module__ = "rowmill"


class LimitError(Error):
    """The input exceeds a limit that an option can raise."""

    __module__ = "rowmill"


class RowmillWarning(UserWarning):
    """Something was skipped, nulled or ambiguous."""

    __module__ = "rowmill"


class KeywordError(PlanError, TypeError):
    """A keyword is unknown or its value has the wrong type. Python callers expect a TypeError."""


class WidenedError(Error):
    """A late value needed a wider type. The stream must be started again, with the new schema."""


# These numbers are the values of the C enum rowmill_status.
_IO_ERROR = 5
_CLASSES: dict[int, type[Exception]] = {
    1: ParseError,
    2: SchemaError,
    3: PlanError,
    4: LimitError,
    6: MemoryError,
    9: WidenedError,
}


def from_status(
    status: int, code: int, message: str, path: str, line: int, offset: int, column: str
) -> Exception:
    """Make the exception for a rowmill_error. The extension calls this."""
    error: Exception
    if status != _IO_ERROR:
        error = _CLASSES.get(status, Error)(message)
    elif path:
        error = OSError(code or errno.EIO, message.removeprefix(f"{path}: "), path)
    else:
        error = OSError(code or errno.EIO, message)
    vars(error).update(
        path=path or None,
        line=line or None,
        offset=offset if offset >= 0 else None,
        column=column or None,
    )
    return error


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a "did you mean" hint for a misspelt `name`, or "" if nothing is close."""
    import difflib

    nearest = difflib.get_close_matches(name.lower(), list(known), n=1)
    return f' (did you mean "{nearest[0]}"?)' if nearest else ""


_OWN_FRAMES = ("rowmill.", "contextlib", "functools")


def warn(message: str) -> None:
    """Warn from the first caller outside this package. It knows nothing of `strict`, so a warning
    about a scan or a builder goes through its WarningRelay."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_OWN_FRAMES):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RowmillWarning, stacklevel=level)


class WarningRelay:
    """Passes on each of the warnings that the library collects, once, and the package's own."""

    def __init__(self, warning_at: Callable[[int], str | None], is_strict: bool) -> None:
        self._warning_at = warning_at
        self._is_strict = is_strict
        self._count = 0
        self.changes: list[Callable[[str], str | None]] = []
        """From the last to the first, each may reword a warning, or take it by returning None."""

    def warn(self, message: str) -> None:
        if self._is_strict:
            raise Error(message)
        for change in reversed(self.changes):
            if (changed := change(message)) is None:
                return
            message = changed
        warn(message)

    def take(self) -> Iterator[str]:
        while (message := self._warning_at(self._count)) is not None:
            self._count += 1
            yield message

    def flush(self) -> None:
        # Under `strict`, a warning is never used up, so that trying again fails too.
        if self._is_strict and (message := self._warning_at(0)) is not None:
            self.warn(message)
        for message in self.take():
            self.warn(message)
