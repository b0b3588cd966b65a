"""Tables as pandas frames."""

from collections.abc import Callable

import pandas as pd
import pyarrow as pa

from rowmill._errors import PlanError

# NumPy's integers have no null, and pyarrow would turn them into floats.
_NULLABLE_DTYPES = {pa.bool_(): pd.BooleanDtype()} | {
    pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name)
    for name in (f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
}
_OTHER_NULLABLE_DTYPES = {
    pa.float32(): pd.Float32Dtype(),
    pa.float64(): pd.Float64Dtype(),
    pa.string(): pd.StringDtype(),
    pa.large_string(): pd.StringDtype(),
}


def choose_converter(dtype_backend: str | None) -> Callable[[pa.Table], pd.DataFrame]:
    if dtype_backend not in (None, "numpy_nullable", "pyarrow"):
        raise PlanError(f'dtype_backend is "numpy_nullable" or "pyarrow", not {dtype_backend!r}')

    def convert(column: pa.ChunkedArray) -> pd.Series:
        if dtype_backend == "pyarrow":
            return column.to_pandas(types_mapper=pd.ArrowDtype)
        dtypes = _NULLABLE_DTYPES if column.null_count else {}
        if dtype_backend == "numpy_nullable":
            dtypes = _NULLABLE_DTYPES | _OTHER_NULLABLE_DTYPES
        return column.to_pandas(types_mapper=dtypes.get, integer_object_nulls=True)

    def to_pandas(table: pa.Table) -> pd.DataFrame:
        columns = dict(zip(table.column_names, map(convert, table.columns), strict=True))
        return pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)

    return to_pandas
