"""Reading an XSD, and the files under its folder that it includes or imports."""

import io
import os
import urllib.error
import urllib.parse
import urllib.request
import warnings
from typing import Any

from rowmill._errors import PlanError
from rowmill._xsd.members import Graph, make_graph

try:
    import xmlschema
except ModuleNotFoundError:
    raise PlanError("xsd needs the xmlschema package (pip install 'rowmill[xsd]')") from None

_CACHED_SCHEMAS = 8
_cache: dict[str, tuple[dict[str, bytes], Graph]] = {}


class _FolderOpener(urllib.request.OpenerDirector):
    """Opens everything for xmlschema, whose own sandbox follows links out of the folder."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path
        self._folder = os.path.dirname(path)
        self.contents: dict[str, bytes] = {}

    def open(self, fullurl: Any, data: Any = None, timeout: Any = None) -> io.BytesIO:
        url = urllib.parse.urlsplit(fullurl)
        if url.netloc == "www.w3.org" and url.path.endswith("/xml.xsd"):
            # xmlschema has xml:lang and its kin built in, and goes on without the import.
            raise urllib.error.URLError("it is built in")
        is_local = url.scheme == "file" and not url.netloc
        name = os.fsdecode(urllib.parse.unquote_to_bytes(url.path)) if is_local else fullurl
        real = os.path.realpath(name) if is_local else None
        if real is None or os.path.commonpath([real, self._folder]) != self._folder:
            raise PlanError(
                f'xsd: {self._path} refers to "{name}", which is not under its folder (copy that '
                "file there, and change its schemaLocation)"
            )
        if not os.path.isfile(real):
            raise PlanError(f'xsd: {self._path} refers to "{name}", but there is no such file')
        self.contents[name] = _read(real)
        return io.BytesIO(self.contents[name])


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _is_unchanged(contents: dict[str, bytes]) -> bool:
    return all(os.path.isfile(path) and _read(path) == known for path, known in contents.items())


def read_graph(path: str) -> Graph:
    """Compiling an XSD takes far longer than reading a small file, so the latest few are kept."""
    if "://" in path:
        raise PlanError(f'xsd takes a local file, not "{path}" (download it first)')
    _read(path)
    path = os.path.realpath(path)
    cached = _cache.get(path)
    if cached is not None and _is_unchanged(cached[0]):
        return cached[1]
    opener = _FolderOpener(path)
    graph = make_graph(_compile(path, opener))
    if len(_cache) >= _CACHED_SCHEMAS:
        _cache.clear()
    _cache[path] = (opener.contents, graph)
    return graph


def _compile(path: str, opener: _FolderOpener) -> Any:
    url = f"file://{urllib.parse.quote(os.fsencode(path))}"
    try:
        # Its warnings are about validation, which does not concern the types.
        with warnings.catch_warnings(action="ignore"):
            return xmlschema.XMLSchema11(url, opener=opener, use_fallback=False)
    except (xmlschema.XMLSchemaException, SyntaxError, RecursionError) as error:
        reason = str(getattr(error, "message", None) or error).splitlines()[0]
        raise PlanError(f"xsd: {path} is not a usable XML schema: {reason}") from None
