"""SQLite, through ADBC."""

import pyarrow as pa
import pyarrow.compute as pc

from rowmill._databases.database import AdbcDatabase


class SQLite(AdbcDatabase):
    title = "SQLite"
    extra = "sqlite"
    driver = "adbc_driver_sqlite.dbapi"

    def has_type(self, data_type: pa.DataType) -> bool:
        kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, _is_bytes_or_text)
        return any(is_kind(data_type) for is_kind in kinds)

    def type_for_values(self, column: pa.ChunkedArray) -> pa.DataType | None:
        # SQLite would store NaN as null.
        if pa.types.is_floating(column.type) and pc.any(pc.is_nan(column)).as_py():
            return pa.string()
        if column.type == pa.uint64() and (pc.max(column).as_py() or 0) >= 1 << 63:
            return pa.string()
        return None

    def sql_type(self, field: pa.Field) -> str:
        if pa.types.is_floating(field.type):
            return "REAL"
        if _is_bytes_or_text(field.type):
            return "TEXT" if field.type in (pa.string(), pa.large_string()) else "BLOB"
        return "INTEGER"

    def columns_of(self, table: str, is_temporary: bool = False) -> dict[str, str]:
        schema = "temp" if is_temporary else "main"
        return dict(self.run("SELECT name, type FROM pragma_table_info(?, ?)", table, schema))

    def converted(self, column: str, sql_type: str) -> str:
        """An insert converts by itself, and unlike a cast only where the value looks the part."""
        return column

    def changes(self, column: str, own_type: str, sql_type: str) -> str:
        if sql_type.upper() in ("", "BLOB", "ANY"):
            return "FALSE"
        # The comparison reads text as a number only if an insert would.
        is_number = f"{column} = CAST({column} AS NUMERIC)"
        # A column for integers keeps a fraction, although a cast to its type would not.
        kept_as = "NUMERIC" if "INT" in sql_type.upper() else sql_type
        return f"{is_number} AND CAST(CAST({column} AS {kept_as}) AS {own_type}) IS NOT {column}"


def _is_bytes_or_text(data_type: pa.DataType) -> bool:
    return data_type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
