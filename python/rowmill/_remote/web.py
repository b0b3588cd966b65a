"""Files on web servers, through urllib3: by range where the server allows it, else as a stream."""

from __future__ import annotations

import errno
import functools
import os
import re
import urllib.request
from typing import Any
from urllib.parse import unquote

import urllib3

from rowmill._remote.stores import fail_as_changed
from rowmill._urls import Url, ask_store

_SETTINGS: dict[str, Any] = {
    "maxsize": 32,
    "timeout": urllib3.Timeout(connect=10, read=60),
    "retries": urllib3.Retry(
        total=10,
        connect=2,
        read=5,
        status=5,
        other=0,
        backoff_factor=0.1,
        status_forcelist=(429, 500, 502, 503, 504),
        raise_on_status=False,
    ),
}
_CODES = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}


# A forked process must not share its parent's connections.
@functools.cache
def _connections(proxy: str | None, process: int) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager(**_SETTINGS)
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers, **_SETTINGS)


def _get(url: Url, span: str | None, *, streams: bool) -> urllib3.BaseHTTPResponse:
    is_direct = urllib.request.proxy_bypass(url.host)
    proxy = None if is_direct else urllib.request.getproxies().get(url.scheme)
    headers = urllib3.make_headers(basic_auth=unquote(url.login) or None)
    return _connections(proxy, os.getpid()).request(
        "GET",
        f"{url.name}?{url.query}" if url.query else url.name,
        headers=headers | ({"Range": f"bytes={span}"} if span else {}),
        preload_content=not streams,
        # Ranges count the bytes as they are sent. The library recognizes compression itself.
        decode_content=False,
    )


def _check_status(response: urllib3.BaseHTTPResponse) -> None:
    if response.status not in (200, 206):
        response.close()
        cause = f"the server answered {response.status} {response.reason}"
        raise OSError(_CODES.get(response.status, errno.EIO), cause)


def _span_of(response: urllib3.BaseHTTPResponse) -> tuple[int, int] | None:
    """The first offset that it holds, and the size of the whole file."""
    found = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    return (int(found[1]), int(found[2])) if found and response.status == 206 else None


def _version_of(response: urllib3.BaseHTTPResponse) -> str | None:
    return response.headers.get("ETag") or response.headers.get("Last-Modified")


class WebFile:
    """One version of a file whose server gives ranges. It can be pickled."""

    def __init__(self, url: Url, size: int, version: str | None) -> None:
        self._url, self.size, self._version = url, size, version

    def read_range(self, offset: int, size: int) -> bytes:
        return ask_store(self._url.name, self._url, lambda: self._read(offset, size))

    def _read(self, offset: int, size: int) -> bytes:
        response = _get(self._url, f"{offset}-{offset + size - 1}", streams=False)
        if response.status != 416:
            _check_status(response)
        if _span_of(response) != (offset, self.size) or _version_of(response) != self._version:
            raise fail_as_changed()
        return response.data[:size]


class Download:
    """A file whose server gives no ranges. urllib3 raises if the body is cut short."""

    def __init__(self, url: Url, response: urllib3.BaseHTTPResponse | None) -> None:
        self._url, self._response = url, response

    def read(self, size: int) -> bytes:
        return ask_store(self._url.name, self._url, lambda: self._read(size))

    def _read(self, size: int) -> bytes:
        if self._response is None:
            response = _get(self._url, None, streams=True)
            _check_status(response)
            self._response = response
        return self._response.read(size, decode_content=False)


def open_url(url: Url, *, keeps_connection: bool) -> WebFile | Download:
    """Ask for one byte, to learn whether the server gives ranges. Signed URLs refuse HEAD."""
    response = _get(url, "0-0", streams=True)
    # An empty file has no first byte.
    if response.status != 416:
        _check_status(response)
    if (span := _span_of(response)) is not None:
        response.drain_conn()
        return WebFile(url, span[1], _version_of(response))
    if response.status == 200 and keeps_connection:
        return Download(url, response)
    response.close()
    return Download(url, None)
