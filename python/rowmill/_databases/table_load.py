"""Making a table's names and types fit a database, and putting its rows there."""

import itertools
from collections.abc import Iterable, Iterator

import pyarrow as pa

from rowmill._arrow import type_name
from rowmill._databases.as_text import as_text
from rowmill._databases.database import Database, quote
from rowmill._errors import PlanError, SchemaError

# Each insert has a fixed cost, and the parsers can work about this far ahead during one.
_INSERT_BYTES = 16 << 20
_STAGING_TABLE = "rowmill_staging"
_SHOWN_CHANGES = 8


class UnfitValue(Exception):
    """A column needs another type, which the Loader has noted. Roll back, and load again."""


class _Names:
    """Gives each name a distinct one that the database keeps as it is."""

    def __init__(self, database: Database, reserved: Iterable[str] = ()) -> None:
        self._database = database
        self._taken = {"", *reserved}

    def fit(self, name: str) -> str:
        limit = self._database.max_name_bytes
        for number in itertools.count(1):
            suffix = f"_{number}" if number > 1 else ""
            start = name.encode()[: limit and limit - len(suffix)].decode(errors="ignore")
            if (key := self.key(start + suffix)) not in self._taken:
                break
        self._taken.add(key)
        return start + suffix

    def key(self, name: str) -> str:
        return name.lower() if self._database.ignores_case else name


class Loader:
    def __init__(self, database: Database, if_exists: str) -> None:
        self._database = database
        self._if_exists = if_exists
        self._types_for_values: dict[tuple[str, str], pa.DataType] = {}
        self._forget_tables()

    def _forget_tables(self) -> None:
        self._table_names = _Names(self._database)
        self._renamed: list[str] = []
        self._retyped: list[str] = []

    def roll_back(self) -> None:
        self._database.roll_back()
        self._forget_tables()

    def warnings(self) -> Iterator[str]:
        title = self._database.title
        if self._renamed:
            yield f"{title} cannot take some names: {_list(self._renamed)} (rename chooses others)"
        if self._retyped:
            yield f"{title} cannot hold some columns as they are: {_list(self._retyped)}"

    def load(self, name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        if len(schema) == 0:
            raise PlanError(f'the table "{name}" would have no columns (give schema or types)')
        database = self._database
        table = self._fit_name(self._table_names, name)
        names = _Names(database, database.reserved_names)
        stored = pa.schema(self._stored_field(name, field, names) for field in schema)
        groups = (self._convert(name, rows, stored) for rows in _in_groups(batches))
        existing = database.columns_of(table)
        if existing and self._if_exists == "append":
            self._append(table, existing, stored, groups)
            return
        if existing and self._if_exists == "fail":
            raise PlanError(
                f'{database.name}: the table "{table}" exists (set if_exists to append or replace)'
            )
        if existing:
            database.run(f"DROP TABLE {database.table_in_sql(table)}")
        database.create(table, stored, False)
        for rows in groups:
            database.insert(table, rows, False)

    def _fit_name(self, names: _Names, name: str) -> str:
        if (fitted := names.fit(name)) != name:
            self._renamed.append(f'"{name}" is "{fitted}"')
        return fitted

    def _stored_field(self, table: str, field: pa.Field, names: _Names) -> pa.Field:
        name = self._fit_name(names, field.name)
        own = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        own = pa.string() if pa.types.is_null(own) else own
        stored = self._types_for_values.get((table, name))
        if stored is None and self._database.has_type(own):
            return pa.field(name, own)
        is_json = pa.types.is_nested(own)
        form = "JSON" if is_json else "bytes" if stored == pa.binary() else "text"
        kind = type_name(own).partition("<")[0]
        self._retyped.append(f'"{table}.{field.name}" ({kind}) is stored as {form}')
        return pa.field(name, stored or pa.string(), metadata={"json": ""} if is_json else None)

    def _convert(self, table: str, rows: pa.Table, stored: pa.Schema) -> pa.Table:
        columns = list(map(_convert_column, rows.columns, stored.types))
        needed = {
            (table, name): data_type
            for name, column in zip(stored.names, columns, strict=True)
            if (data_type := self._database.type_for_values(column)) is not None
        }
        if needed:
            self._types_for_values |= needed
            raise UnfitValue
        return pa.table(columns, schema=stored)

    def _append(
        self, table: str, existing: dict[str, str], stored: pa.Schema, groups: Iterable[pa.Table]
    ) -> None:
        """Rows whose types differ from the table's go through a temporary one, where the database
        can show that converting them changes no value."""
        database, key = self._database, self._table_names.key
        wanted = {key(name): sql_type for name, sql_type in existing.items()}
        for name in stored.names:
            if key(name) not in wanted:
                raise SchemaError(
                    f'{database.name}: the table "{table}" has no column "{name}" '
                    "(add it there, or use rename or drop)"
                )
        database.create(_STAGING_TABLE, stored, True)
        own = database.columns_of(_STAGING_TABLE, True)
        differing = {name: wanted[key(name)] for name in own if own[name] != wanted[key(name)]}
        for rows in groups:
            database.insert(_STAGING_TABLE if differing else table, rows, bool(differing))
        staging = database.table_in_sql(_STAGING_TABLE, True)
        for name, sql_type in differing.items():
            changes = database.changes(quote(name), own[name], sql_type)
            query = f"SELECT CAST({quote(name)} AS TEXT) FROM {staging} WHERE {changes} LIMIT 1"
            for (value,) in database.run(query):
                raise SchemaError(
                    f'{database.name}: column "{name}" of the table "{table}" is {sql_type}, '
                    f"which would change {value!r} (widen the column, or declare types)"
                )
        values = (
            database.converted(quote(name), differing[name]) if name in differing else quote(name)
            for name in own
        )
        database.run(
            f"INSERT INTO {database.table_in_sql(table)} ({', '.join(map(quote, own))}) "
            f"SELECT {', '.join(values)} FROM {staging}"
        )
        database.run(f"DROP TABLE {staging}")


def _convert_column(column: pa.ChunkedArray, stored: pa.DataType) -> pa.ChunkedArray:
    if column.type == stored:
        return column
    only_needs_cast = pa.types.is_dictionary(column.type) or pa.types.is_null(column.type)
    return column.cast(stored) if only_needs_cast or stored == pa.binary() else as_text(column)


def _in_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    group: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        group.append(batch)
        size += batch.get_total_buffer_size()
        if size >= _INSERT_BYTES:
            yield pa.Table.from_batches(group)
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group)


def _list(changes: list[str]) -> str:
    others = len(changes) - _SHOWN_CHANGES
    return ", ".join(changes[:_SHOWN_CHANGES]) + (f" and {others} more" if others > 0 else "")
