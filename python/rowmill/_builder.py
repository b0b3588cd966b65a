"""The table builder, for rows that come from Python."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Unpack

from rowmill import _native
from rowmill._arrow import ArrayCapsules, import_batch
from rowmill._encoding import encode_options
from rowmill._errors import WarningRelay
from rowmill._kinds import PLAN_KINDS
from rowmill._options import PLAN_OPTIONS, PlanOptions, takes

if TYPE_CHECKING:
    import pyarrow as pa


class ColumnMemory(NamedTuple):
    """The memory of a column in bytes, including its nested columns."""

    used: int
    reserved: int


class TableBuilder:
    """Rows go in, field by field or whole, and a RecordBatch comes out.

    A value is None, a bool, int, float, str, Decimal, date or datetime, or a mapping or list of
    values. A column's type follows its values and widens without loss; text stays text unless
    `types` declares otherwise. A row that raises leaves nothing behind.
    """

    @takes(PLAN_OPTIONS)
    def __init__(
        self, *, capacity: int = 0, strict: bool = False, **plan: Unpack[PlanOptions]
    ) -> None:
        """Start an empty table, with room for `capacity` rows.

        With `strict`, `finish` and `take_column` raise Error where they would warn.
        """
        self._is_strict = strict
        self._builder = _native.Builder(encode_options(plan, PLAN_KINDS), capacity)
        self._warnings = WarningRelay(self._builder.warning, self._is_strict)

    def begin_row(self) -> None:
        """Open a row."""
        self._builder.begin_row()

    def put(self, name: str, value: object) -> None:
        """Set a field of the open row. A second put to one column replaces the first."""
        self._builder.put(name, value)

    def end_row(self) -> None:
        """Fill what the row lacks with nulls, and keep it if the filter and the limit allow."""
        self._builder.end_row()

    def abort_row(self) -> None:
        """Forget the open row."""
        self._builder.abort_row()

    def append(self, row: Mapping[str, object]) -> None:
        """Add a whole row."""
        self._builder.append(row)

    def extend(self, other: "TableBuilder | Iterable[Mapping[str, object]]") -> None:
        """Add the rows of an iterable, or of another builder, merging columns and types."""
        if isinstance(other, TableBuilder):
            self._builder.extend(other._builder)
        else:
            self._builder.append_all(other)

    def finish(self) -> "pa.RecordBatch":
        """Hand the rows over without a copy. The builder keeps its columns and can go on."""
        batch = import_batch(*self._builder.finish())
        self._warnings.flush()
        return batch

    def take_column(self, name: str) -> "pa.Array":
        """Remove a column and hand it over."""
        import pyarrow as pa

        column = pa.array(ArrayCapsules(*self._builder.take_column(name)))
        self._warnings.flush()
        return column

    def reset(self) -> None:
        """Forget the rows and the columns, and keep the options and the capacity."""
        self._builder.reset()
        self._warnings = WarningRelay(self._builder.warning, self._is_strict)

    def memory(self) -> dict[str, ColumnMemory]:
        """The bytes used and reserved, by column."""
        columns: dict[str, ColumnMemory] = {}
        index = 0
        while measured := self._builder.measure_column(index):
            columns[measured[0]] = ColumnMemory(*measured[1:])
            index += 1
        return columns

    def __len__(self) -> int:
        return self._builder.count_rows()

    def __repr__(self) -> str:
        return f"<rowmill.TableBuilder: {len(self)} rows, {len(self.memory())} columns>"
