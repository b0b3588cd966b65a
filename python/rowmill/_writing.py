"""Where a write goes: to a database, or to one output or one for each input, here or in a store."""

from __future__ import annotations

import os
from collections.abc import Mapping

from rowmill import _output
from rowmill._errors import Error, PlanError
from rowmill._output import STEM
from rowmill._reading import Reading, without_iterators
from rowmill._sources import local_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rowmill._options import Path
    from rowmill._output.annotations import Writable
    from rowmill._remote.upload import StoredOutput

_FOLDER_SETTINGS = ("tables", "partition_by", "max_file_size")
_DATABASE_EXTENSIONS = {".duckdb": "duckdb", ".sqlite": "sqlite", ".sqlite3": "sqlite"}
_DATABASES = ("duckdb", "sqlite", "postgresql")


def write(
    reading: Reading,
    target: Path | Writable,
    settings: Mapping[str, Any],
    *,
    filesystem: object = None,
    skip_existing: bool = False,
) -> None:
    """`settings` holds the options of a write. Those that are None are not set."""
    name = os.fsdecode(target) if isinstance(target, str | os.PathLike) else ""
    if (kind := settings.get("to") or _database_named(name)) in _DATABASES:
        others = {"skip_existing": skip_existing, "filesystem": filesystem}
        _load(reading, name, kind, {**settings, **others})
        return
    if settings.get("table") is not None:
        raise PlanError("table is only for a database")
    settings = {key: value for key, value in settings.items() if key != "table"}
    settings = without_iterators(settings)
    if not isinstance(target, str | os.PathLike):
        if skip_existing or filesystem is not None:
            raise PlanError("skip_existing and filesystem need a path or a URL as the output")
        _output.write(reading, target, settings)
        return
    place = _locate(reading, name, filesystem)
    if STEM not in (place if isinstance(place, str) else place.path):
        if skip_existing:
            raise PlanError(f"skip_existing needs an output for each input, as in out/{STEM}.csv")
        _write_one(reading, place, settings)
        return
    if settings.get("tables"):
        raise PlanError(f"tables takes one folder for all inputs, without {STEM}")
    if skip_existing and _is_folder(settings):
        raise PlanError("skip_existing is for files, and not for partition_by or max_file_size")
    from rowmill._output.per_input import write_each

    write_each(reading, place, skip_existing, lambda one, output: _write_one(one, output, settings))


def _database_named(name: str) -> str | None:
    if name.startswith(("postgresql://", "postgres://")):
        return "postgresql"
    return _DATABASE_EXTENSIONS.get(os.path.splitext(name)[1].lower())


def _load(reading: Reading, name: str, kind: str, settings: Mapping[str, Any]) -> None:
    from rowmill._databases import load

    if kind == "postgresql":
        if _database_named(name) != kind:
            raise PlanError("postgresql needs a postgresql:// URL as its output")
        load(reading, name, kind, settings)
        return
    path = local_path(name)
    if not path or STEM in path:
        raise PlanError(f"{kind} needs the path of one file on this machine as its output")
    _output.refuse_clashes(reading, path)
    load(reading, path, kind, settings)


def _is_folder(settings: Mapping[str, Any]) -> bool:
    return any(settings.get(name) for name in _FOLDER_SETTINGS)


def _locate(reading: Reading, name: str, filesystem: object) -> str | StoredOutput:
    if filesystem is None and (path := local_path(name)) is not None:
        return path
    from rowmill._remote.upload import locate_output

    return locate_output(name, filesystem, reading.filesystem)


def _write_one(reading: Reading, place: str | StoredOutput, settings: Mapping[str, Any]) -> None:
    if isinstance(place, str):
        _write_locally(reading, place, place, settings)
        return
    from rowmill._remote.upload import staging

    with (
        reading.holding_rejects(),
        staging(place, reading.inputs, is_folder=_is_folder(settings)) as local,
    ):

        def respell(message: str) -> str:
            return message.replace(local, place.name.rstrip("/"))

        try:
            with reading.changing_warnings(respell):
                _write_locally(reading, local, place, settings)
        except Error as error:
            error.args = (respell(str(error)), *error.args[1:])
            raise


def _write_locally(
    reading: Reading, path: str, place: str | StoredOutput, settings: Mapping[str, Any]
) -> None:
    """`path` is `place`, or stands in for it."""
    if settings.get("if_exists") != "append":
        _output.write(reading, path, settings)
        return
    from rowmill._output.earlier_files import comparing_appended

    with comparing_appended(reading, path, place):
        _output.write(reading, path, settings)
