"""DuckDB, through its own package."""

from typing import Any

import pyarrow as pa

from rowmill._databases.database import Database, quote


class DuckDB(Database):
    title = "DuckDB"
    extra = driver = "duckdb"

    def connect(self, module: Any, place: str) -> Any:
        return module.connect(place).begin()

    def roll_back(self) -> None:
        super().roll_back()
        self.call(self.connection.begin)

    def table_in_sql(self, table: str, is_temporary: bool = False) -> str:
        # The catalog is named too, because it would be "main" or "temp" for a file of that name.
        catalog = "temp" if is_temporary else self.run("SELECT current_database()")[0][0]
        return f"{quote(catalog)}.main.{quote(table)}"

    def run(self, statement: str, *parameters: str) -> list[tuple[Any, ...]]:
        return self.call(lambda: list(self.connection.execute(statement, parameters).fetchall()))

    def has_type(self, data_type: pa.DataType) -> bool:
        if pa.types.is_timestamp(data_type):
            return bool(data_type.unit != "ns" or data_type.tz is None)
        if pa.types.is_struct(data_type):
            names = {field.name.lower() for field in data_type} - {""}
            if not names or len(names) < data_type.num_fields:
                return False
        children = (data_type.field(i).type for i in range(data_type.num_fields))
        return data_type != pa.time64("ns") and all(map(self.has_type, children))

    def _run_on(self, rows: pa.Table, statement: str) -> None:
        self.call(lambda: self.connection.register("rowmill_batch", rows))
        self.run(f"{statement} SELECT * FROM temp.main.rowmill_batch")
        self.call(lambda: self.connection.unregister("rowmill_batch"))

    def create(self, table: str, schema: pa.Schema, is_temporary: bool) -> None:
        kind = "TEMPORARY TABLE" if is_temporary else "TABLE"
        self._run_on(
            pa.Table.from_batches([], schema),
            f"CREATE {kind} {self.table_in_sql(table, is_temporary)} AS",
        )

    def columns_of(self, table: str, is_temporary: bool = False) -> dict[str, str]:
        catalog = "'temp'" if is_temporary else "current_database()"
        return dict(
            self.run(
                "SELECT column_name, data_type FROM duckdb_columns() WHERE schema_name = 'main' "
                f"AND database_name = {catalog} AND lower(table_name) = lower(?)",
                table,
            )
        )

    def insert(self, table: str, rows: pa.Table, is_temporary: bool) -> None:
        self._run_on(rows, f"INSERT INTO {self.table_in_sql(table, is_temporary)} BY NAME")
