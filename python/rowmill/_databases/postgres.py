"""PostgreSQL, through ADBC."""

import pyarrow as pa
import pyarrow.compute as pc

from rowmill._databases.database import AdbcDatabase, quote

_SQL_TYPES = {
    pa.bool_(): "boolean",
    pa.int8(): "smallint",
    pa.int16(): "smallint",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float32(): "real",
    pa.float64(): "double precision",
    pa.string(): "text",
    pa.large_string(): "text",
    pa.binary(): "bytea",
    pa.large_binary(): "bytea",
    pa.date32(): "date",
    pa.time64("us"): "time",
}
_ARRAY_ITEMS = (pa.bool_(), pa.int16(), pa.int32(), pa.int64(), pa.float64(), pa.string())

# The driver copies these only as the next larger type.
_LARGER_TYPES = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.time32("s"): pa.time64("us"),
    pa.time32("ms"): pa.time64("us"),
}


class PostgreSQL(AdbcDatabase):
    title = "PostgreSQL"
    extra = "postgresql"
    driver = "adbc_driver_postgresql.dbapi"
    max_name_bytes = 63
    reserved_names = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
    ignores_case = False

    def table_in_sql(self, table: str, is_temporary: bool = False) -> str:
        schema = "pg_temp" if is_temporary else self.run("SELECT current_schema()::text")[0][0]
        return f"{quote(schema or 'public')}.{quote(table)}"

    def has_type(self, data_type: pa.DataType) -> bool:
        if pa.types.is_timestamp(data_type):
            return bool(data_type.unit != "ns")
        if pa.types.is_list(data_type):
            return data_type.value_type in _ARRAY_ITEMS
        return data_type in _SQL_TYPES | _LARGER_TYPES or pa.types.is_decimal(data_type)

    def type_for_values(self, column: pa.ChunkedArray) -> pa.DataType | None:
        """Text cannot hold the character NUL."""
        is_list = pa.types.is_list(column.type)
        values = pc.list_flatten(column) if is_list else column
        if values.type not in (pa.string(), pa.large_string()):
            return None
        # Most columns have no zero byte anywhere in their buffers, which is quick to see.
        buffers = (chunk.buffers()[2] for chunk in values.chunks)
        if not any(buffer and b"\0" in buffer.to_pybytes() for buffer in buffers):
            return None
        if not pc.any(pc.match_substring(values, "\0")).as_py():
            return None
        return pa.string() if is_list else pa.binary()

    def sql_type(self, field: pa.Field) -> str:
        data_type = _LARGER_TYPES.get(field.type, field.type)
        if b"json" in (field.metadata or {}):
            return "json"
        if pa.types.is_timestamp(data_type):
            return "timestamp" if data_type.tz is None else "timestamptz"
        if pa.types.is_decimal(data_type):
            return f"numeric({data_type.precision},{data_type.scale})"
        if pa.types.is_list(data_type):
            return f"{_SQL_TYPES[data_type.value_type]}[]"
        return _SQL_TYPES[data_type]

    def columns_of(self, table: str, is_temporary: bool = False) -> dict[str, str]:
        return dict(
            self.run(
                "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute "
                "WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped",
                self.table_in_sql(table, is_temporary),
            )
        )

    def insert(self, table: str, rows: pa.Table, is_temporary: bool) -> None:
        fields = [
            field.with_type(_LARGER_TYPES.get(field.type, field.type)) for field in rows.schema
        ]
        super().insert(table, rows.cast(pa.schema(fields)), is_temporary)

    def changes(self, column: str, own_type: str, sql_type: str) -> str:
        # The type json cannot be compared, and jsonb only spells the same values differently.
        if own_type == "json":
            return "FALSE" if sql_type in ("jsonb", "text") else f"{column} IS NOT NULL"
        return super().changes(column, own_type, sql_type)
