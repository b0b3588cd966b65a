"""Loading a scan's rows into a database, in one transaction."""

import os
from collections.abc import Mapping
from typing import Any

from rowmill._databases.database import Database
from rowmill._databases.duck import DuckDB
from rowmill._databases.postgres import PostgreSQL
from rowmill._databases.spool import spooled_tables
from rowmill._databases.sqlite import SQLite
from rowmill._databases.table_load import Loader, UnfitValue
from rowmill._errors import PlanError, WidenedError
from rowmill._reading import Reading
from rowmill._sources import stem_of

_KINDS: dict[str, type[Database]] = {"duckdb": DuckDB, "sqlite": SQLite, "postgresql": PostgreSQL}
_SETTINGS = ("to", "table", "tables", "if_exists")


def load(reading: Reading, target: str, to: str, settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if value not in (None, False) and name not in _SETTINGS:
            raise PlanError(f"{name} is not for a database")
    if_exists = settings.get("if_exists") or "fail"
    if if_exists not in ("fail", "append", "replace"):
        raise PlanError(f'if_exists takes fail, append or replace, not "{if_exists}"')
    if settings.get("tables") and settings.get("table") is not None:
        raise PlanError("table is not for tables, which have names of their own")
    if settings.get("tables") and if_exists == "append":
        raise PlanError("tables cannot be appended, because _id starts at 1 in every load")
    table = None if settings.get("tables") else _table_name(reading, target, to, settings)
    with reading.holding_rejects(), _KINDS[to](target) as database:
        loader = Loader(database, if_exists)
        if table is None:
            _load_related(reading, loader)
        else:
            _load_one(reading, loader, table)
        # Under `strict` a warning raises, and so must come before the commit.
        for message in loader.warnings():
            reading.warn(message)


def _table_name(reading: Reading, target: str, to: str, settings: Mapping[str, Any]) -> str:
    if settings.get("table") is not None:
        return str(settings["table"])
    first = reading.inputs[0].name
    if len(reading.inputs) == 1 and not set(os.path.basename(first)) & set("<*?["):
        return stem_of(first)
    if to == "postgresql":
        raise PlanError("the input has no single name for the table (give table)")
    return stem_of(target)


def _load_one(reading: Reading, loader: Loader, table: str) -> None:
    while True:
        try:
            with reading.streaming(widens=True) as stream:
                stream.start()
                loader.load(table, stream.schema(), stream.batches())
            return
        except WidenedError as cause:
            reading.warn(f"loading again from the start, with a wider schema: {cause}")
        except UnfitValue:
            pass
        loader.roll_back()


def _load_related(reading: Reading, loader: Loader) -> None:
    with spooled_tables(reading) as tables:
        while True:
            try:
                for name, table in tables.items():
                    loader.load(name, table.schema, table.batches())
                return
            except UnfitValue:
                loader.roll_back()
