"""Converting between Arrow's types and Spark's."""

from collections.abc import Callable
from typing import TypeAlias

import pyarrow as pa
from pyspark.sql import types as spark

from rowmill._errors import PlanError

_Warn: TypeAlias = Callable[[str], None]

_SAME: dict[pa.DataType, spark.DataType] = {
    pa.string(): spark.StringType(),
    pa.binary(): spark.BinaryType(),
    pa.bool_(): spark.BooleanType(),
    pa.int8(): spark.ByteType(),
    pa.int16(): spark.ShortType(),
    pa.int32(): spark.IntegerType(),
    pa.int64(): spark.LongType(),
    pa.float32(): spark.FloatType(),
    pa.float64(): spark.DoubleType(),
    pa.date32(): spark.DateType(),
    pa.timestamp("us"): spark.TimestampNTZType(),
    pa.timestamp("us", "UTC"): spark.TimestampType(),
}

_SIGNED = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
}


def to_spark_schema(schema: pa.Schema, warn: _Warn, prefix: str = "") -> spark.StructType:
    """A type that Spark lacks becomes one that holds every value of it, with a warning."""
    return _spark_struct(schema, prefix, warn)


def _spark_struct(fields: pa.Schema | pa.StructType, prefix: str, warn: _Warn) -> spark.StructType:
    return spark.StructType(
        [
            spark.StructField(one.name, _spark_type(one.type, prefix + one.name, warn))
            for one in fields
        ]
    )


def _spark_type(arrow: pa.DataType, column: str, warn: _Warn) -> spark.DataType:
    if arrow in _SAME:
        return _SAME[arrow]
    if pa.types.is_struct(arrow):
        return _spark_struct(arrow, f"{column}.", warn)
    if pa.types.is_list(arrow) or pa.types.is_large_list(arrow):
        return spark.ArrayType(_spark_type(arrow.value_type, column, warn))
    if pa.types.is_map(arrow):
        return spark.MapType(spark.StringType(), _spark_type(arrow.item_type, column, warn))
    if pa.types.is_decimal(arrow):
        return spark.DecimalType(arrow.precision, arrow.scale)
    substitute = _spark_type(_substitute(arrow), column, warn)
    warn(
        f"column {column!r}: Spark has no {arrow}, so it is read as {substitute.simpleString()}, "
        "which holds every value (declare it in types to choose)"
    )
    return substitute


def _substitute(arrow: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(arrow) and arrow.unit != "ns":
        return pa.timestamp("us", arrow.tz and "UTC")
    return _SIGNED.get(arrow, pa.binary() if arrow == pa.large_binary() else pa.string())


def to_arrow_schema(schema: spark.StructType) -> pa.Schema:
    """The schema that Spark expects a batch to have, down to nullability and item names."""
    return pa.schema(_arrow_type(schema, ""))


def _arrow_type(data_type: spark.DataType, column: str) -> pa.DataType:
    if isinstance(data_type, spark.StructType):
        prefix = column and f"{column}."
        return pa.struct(
            pa.field(one.name, _arrow_type(one.dataType, prefix + one.name), one.nullable)
            for one in data_type.fields
        )
    if isinstance(data_type, spark.ArrayType):
        item = _arrow_type(data_type.elementType, column)
        return pa.list_(pa.field("element", item, data_type.containsNull))
    if isinstance(data_type, spark.MapType):
        value = _arrow_type(data_type.valueType, column)
        return pa.map_(
            _arrow_type(data_type.keyType, column),
            pa.field("value", value, data_type.valueContainsNull),
        )
    if isinstance(data_type, spark.DecimalType):
        return pa.decimal128(data_type.precision, data_type.scale)
    for arrow, same in _SAME.items():
        if data_type == same:
            return arrow
    raise PlanError(f"column {column!r}: rowmill cannot read a {data_type.simpleString()}")
