"""What loading needs of a database. A subclass holds all that is particular to one."""

import abc
import contextlib
import importlib
import os
from collections.abc import Callable
from typing import Any, Self, TypeVar

import pyarrow as pa

from rowmill._urls import Url, ask_store, is_url

_Result = TypeVar("_Result")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Database(abc.ABC):
    """A connection with an open transaction, which commits if the `with` block succeeds."""

    title: str
    extra: str
    """The extra of the package that installs `driver`."""
    driver: str
    max_name_bytes: int | None = None
    reserved_names: tuple[str, ...] = ()
    ignores_case = True

    def __init__(self, target: str) -> None:
        self._url = Url(target) if is_url(target) else None
        self.name = target if self._url is None else self._url.name
        self._is_new_file = self._url is None and not os.path.lexists(target)
        try:
            module = importlib.import_module(self.driver)
        except ImportError:
            install = f'pip install "rowmill[{self.extra}]"'
            raise ImportError(f"{self.title} output needs its driver: {install}") from None
        # An absolute path cannot be taken for a name with a special meaning, such as ":memory:".
        place = os.path.abspath(target) if self._url is None else self._url.escaped()
        self.connection: Any = self.call(lambda: self.connect(module, place))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if failure is None:
                self.call(self.connection.commit)
                self._is_new_file = False
        finally:
            self.call(self.connection.close)
            if self._is_new_file:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(self.name)

    def call(self, request: Callable[[], _Result]) -> _Result:
        return ask_store(self.name, self._url, request)

    def roll_back(self) -> None:
        self.call(self.connection.rollback)

    def table_in_sql(self, table: str, is_temporary: bool = False) -> str:
        return f"{'temp' if is_temporary else 'main'}.{quote(table)}"

    @abc.abstractmethod
    def connect(self, module: Any, place: str) -> Any: ...

    @abc.abstractmethod
    def run(self, statement: str, *parameters: str) -> list[tuple[Any, ...]]: ...

    @abc.abstractmethod
    def has_type(self, data_type: pa.DataType) -> bool:
        """Whether it keeps values of this type as they are. Other types become text."""

    def type_for_values(self, column: pa.ChunkedArray) -> pa.DataType | None:
        """The type that a column needs if some value in it would be changed or refused."""
        return None

    @abc.abstractmethod
    def create(self, table: str, schema: pa.Schema, is_temporary: bool) -> None:
        """A field whose metadata has the key "json" holds JSON text."""

    @abc.abstractmethod
    def columns_of(self, table: str, is_temporary: bool = False) -> dict[str, str]:
        """The SQL types by name. It is empty if there is no such table."""

    @abc.abstractmethod
    def insert(self, table: str, rows: pa.Table, is_temporary: bool) -> None:
        """The table has these columns, with the types that `create` gives them."""

    def converted(self, column: str, sql_type: str) -> str:
        """The expression that inserts `column` into a column of another type."""
        return f"CAST({column} AS {sql_type})"

    def changes(self, column: str, own_type: str, sql_type: str) -> str:
        """A condition that is true of the values that `converted` would change."""
        return f"CAST(CAST({column} AS {sql_type}) AS {own_type}) IS DISTINCT FROM {column}"


class AdbcDatabase(Database):
    def connect(self, module: Any, place: str) -> Any:
        return module.connect(place)

    def run(self, statement: str, *parameters: str) -> list[tuple[Any, ...]]:
        def fetch() -> list[tuple[Any, ...]]:
            with self.connection.cursor() as cursor:
                cursor.execute(statement, parameters or None)
                return list(cursor.fetchall()) if statement.startswith("SELECT") else []

        return self.call(fetch)

    def insert(self, table: str, rows: pa.Table, is_temporary: bool) -> None:
        def ingest() -> None:
            with self.connection.cursor() as cursor:
                cursor.adbc_ingest(table, rows, mode="append", temporary=is_temporary)

        self.call(ingest)

    def create(self, table: str, schema: pa.Schema, is_temporary: bool) -> None:
        columns = ", ".join(f"{quote(field.name)} {self.sql_type(field)}" for field in schema)
        self.run(f"CREATE TABLE {self.table_in_sql(table, is_temporary)} ({columns})")

    @abc.abstractmethod
    def sql_type(self, field: pa.Field) -> str: ...
