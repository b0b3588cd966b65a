"""Recognizing URLs, and keeping their secrets out of names and messages."""

from __future__ import annotations

import errno
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    _Result = TypeVar("_Result")

_WEB_SCHEMES = ("http", "https")
# In these, what comes before the @ is the name of a container.
_AZURE_SCHEMES = ("abfs", "abfss")
_SECRET_SETTINGS = ("password=", "sslpassword=", "sig=", "token=")


def is_url(name: str) -> bool:
    """A local file that has exactly this name is not taken for a URL."""
    scheme, separator, _ = name.partition("://")
    is_scheme = scheme.isascii() and scheme.replace("+", "").replace("-", "").isalnum()
    return bool(separator) and is_scheme and not os.path.lexists(name)


def shown_name(name: str) -> str:
    """A path as it is, or a URL without its secrets."""
    return Url(name).name if is_url(name) else name


class Url:
    """The parts of a URL as people write them: a secret key may hold a slash, and outside the web a
    `?` is a wildcard unless a setting follows it."""

    def __init__(self, text: str) -> None:
        import re

        self.text = text
        scheme, _, rest = text.partition("://")
        self.scheme = scheme.lower()
        self.is_web = self.scheme in _WEB_SCHEMES
        login = re.match(r"[^/:?@\[]*:(?!\d+(?:[/?]|$))[^@]*@(?:[^/?#]*@)?|[^/?#]*@", rest)
        is_container = login and self.scheme in _AZURE_SCHEMES and ":" not in login[0]
        self.login = login[0][:-1] if login and not is_container else ""
        rest = rest[len(self.login) + 1 :] if self.login else rest
        parts = re.split(r"[?#]" if self.is_web else r"\?(?=\w+=)", rest, maxsplit=1)
        rest, self.query = str(parts[0]), "".join(parts[1:])
        self.host, _, self.path = rest.partition("/")
        self.name = f"{scheme}://{rest}"
        """The URL without its login and query, to show to people."""

    def escaped(self, path: str | None = None) -> str:
        """The URL as libraries that parse strictly want it, with another path if one is given."""
        from urllib.parse import quote, unquote

        login = ":".join(quote(unquote(part), safe="") for part in self.login.split(":", 1))
        place = f"{login}@{self.host}".removeprefix("@")
        path = self.path if path is None else path
        return f"{self.scheme}://{place}/{path}?{self.query}".removesuffix("?")

    def hide_secrets(self, message: str) -> str:
        from urllib.parse import quote, unquote

        settings = [setting for setting in self.query.split("&") if "=" in setting]
        secrets = {self.login, self.login.partition(":")[2], self.query, *settings}
        secrets |= {one.partition("=")[2] for one in settings if one.startswith(_SECRET_SETTINGS)}
        secrets.discard("")
        secrets |= {spell(secret) for secret in secrets for spell in (quote, unquote)}
        for secret in sorted(secrets, key=len, reverse=True):
            message = message.replace(secret, "***")
        return message


def ask_store(name: str, url: Url | None, request: Callable[[], _Result]) -> _Result:
    """Run a request of another library. Its failure becomes an OSError that names the object.

    The original is not chained, because tracebacks would show the secrets in its message.
    """
    try:
        return request()
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        code, cause = _describe(error)
    raise OSError(code, cause if url is None else url.hide_secrets(cause), name)


def _describe(error: Exception) -> tuple[int, str]:
    codes: dict[type, int] = {FileNotFoundError: errno.ENOENT, PermissionError: errno.EACCES}
    if isinstance(error, OSError) and error.errno and error.strerror:
        return error.errno, error.strerror
    return codes.get(type(error), errno.EIO), str(error) or type(error).__name__
