"""Tables as pandas frames."""

import pandas as pd
import pyarrow as pa

# NumPy's integers have no null, and pyarrow would turn them into floats.
_NULLABLE_DTYPES = {pa.bool_(): pd.BooleanDtype()} | {
    pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name)
    for name in (f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
}


def to_pandas(table: pa.Table) -> pd.DataFrame:
    columns = {
        name: column.to_pandas(
            types_mapper=_NULLABLE_DTYPES.get if column.null_count else None,
            integer_object_nulls=True,
        )
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)
