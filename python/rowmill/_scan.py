"""The classes Scan and Partition, and the functions `scan` and `read`."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack

from rowmill._arrow import import_schema, import_table
from rowmill._options import SCAN_OPTIONS, Options, Path, Source, takes
from rowmill._output.annotations import OutputFormat, Writable
from rowmill._partitions import Job, Outcome, Piece, divide, make_portable
from rowmill._reading import Reading
from rowmill._report import Report
from rowmill._sources import Input, list_inputs
from rowmill._tables import read_all
from rowmill._writing import write

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import pyarrow.dataset as ds

# As Python objects, the rows of a whole batch would take many times its memory.
_ROWS_AT_ONCE = 1024

Mapper: TypeAlias = Callable[
    [Callable[["Partition"], Outcome], list["Partition"]], Iterable[Outcome]
]


class Scan:
    """A source and its options, to read as often as needed. `scan` makes one.

    `to_arrow`, `to_pandas`, `to_polars` and `write` widen types for late values. `batches`,
    `lazy`, `dataset` and the Arrow stream keep to `schema`, and raise SchemaError for a value that
    does not fit it.
    """

    _schema: "pa.Schema | None" = None

    def __init__(self, source: Source, **options: Unpack[Options]) -> None:
        self._reading = Reading(list_inputs(source), options)

    # In Python 3.11, cached_property would hold one lock for all scans while it reads.
    @property
    def schema(self) -> "pa.Schema":
        """The schema of streams, from a sample of the input (or all of it, with infer="all")."""
        if self._schema is None:
            self._schema = import_schema(self.__arrow_c_schema__())
        return self._schema

    @property
    def report(self) -> Report:
        """The figures of the latest read, so far."""
        return Report(**self._reading.figures(), left_out=self._reading.left_out())

    def to_arrow(self) -> "pa.Table":
        """Read all rows into a table."""
        with self._reading.running() as scan:
            return import_table(scan.read())

    def to_tables(self) -> "dict[str, pa.Table]":
        """Read everything into related tables, as `read_tables` does."""
        return read_all(self._reading)

    def to_pandas(
        self, *, dtype_backend: Literal["numpy_nullable", "pyarrow"] | None = None
    ) -> "pd.DataFrame":
        """Read all rows into pandas. Integer and bool columns with nulls get nullable dtypes.

        dtype_backend: "pyarrow" gives each column an ArrowDtype, without a copy. "numpy_nullable"
            gives nullable dtypes to all numbers, bools and text.
        """
        from rowmill._pandas import choose_converter

        return choose_converter(dtype_backend)(self.to_arrow())

    def to_polars(self) -> "pl.DataFrame":
        """Read all rows into polars."""
        from rowmill._polars import to_polars

        return to_polars(self.to_arrow())

    def lazy(self) -> "pl.LazyFrame":
        """A polars query that pushes its columns, limit and simple predicates into the parse."""
        from rowmill._polars import lazy_frame

        return lazy_frame(self._reading, self.schema)

    def dataset(self) -> "ds.Dataset":
        """A pyarrow dataset, through which DuckDB pushes its columns and filters into the parse."""
        from rowmill._dataset import ScanDataset

        return ScanDataset(self._reading, self.schema)

    def batches(self) -> "pa.RecordBatchReader":
        """Stream the rows within `memory`. Dropping the reader stops its threads."""
        import pyarrow as pa

        def pull() -> "Iterator[pa.RecordBatch]":
            with self._reading.streaming() as stream:
                yield from stream.batches()

        # pyarrow hands a generator's exceptions on as they are, but renames those of a C stream.
        return pa.RecordBatchReader.from_batches(self.schema, pull())

    def iter_rows(self) -> Iterator[dict[str, Any]]:
        """Stream the rows as dicts. As `batches` does, this keeps to `schema`."""
        with self._reading.streaming() as stream:
            for batch in stream.batches():
                for start in range(0, len(batch), _ROWS_AT_ONCE):
                    yield from batch.slice(start, _ROWS_AT_ONCE).to_pylist()

    def count(self) -> int:
        """Count the rows that a read would keep, without building columns."""
        with self._reading.running() as scan:
            return scan.count()

    def partitions(
        self, n: int, *, exact: bool = False, map: Mapper | None = None, tables: bool = False
    ) -> "list[Partition]":
        """Cut the input into at most `n` picklable scans, whose rows together are those of `read`.

        Unless `schema` is given, this reads the input once, so that all pieces have one schema.

        exact: Find the cuts by parsing. Otherwise they are guessed, and a wrong guess makes the
            piece before it raise ParseError.
        map: A function like the built-in `map`, such as that of a process pool. It is used to read
            the pieces in parallel while the schema is found.
        tables: Make pieces for `to_tables` and `write(tables=True)`, whose keys are those of the
            whole input. This reads the input once more, to count their rows.
        """

        def run_all(job: Job, pieces: list[Piece]) -> Iterable[Outcome]:
            assert map is not None
            return map(functools.partial(_run_job, job), [Partition(*piece) for piece in pieces])

        division = divide(self._reading, n, exact, bool(tables), None if map is None else run_all)
        return [Partition(*piece) for piece in division.pieces]

    def write(
        self,
        path: Path | Writable,
        *,
        to: OutputFormat | None = None,
        tables: bool = False,
        partition_by: str | Iterable[str] | None = None,
        max_file_size: int | str | None = None,
        skip_existing: bool = False,
        filesystem: Any = None,
        compression: str | None = None,
        compression_level: int | None = None,
        timestamp_unit: str | None = None,
        row_group_size: int | None = None,
        parquet_version: int | None = None,
        bloom_filters: Iterable[str] | None = None,
        output_delimiter: str | None = None,
        verbatim: bool = False,
        table: str | None = None,
        if_exists: Literal["fail", "append", "replace"] | None = None,
    ) -> Report:
        """Stream the rows into a file, which appears whole or not at all.

        path: A path, a URL, or a binary file object, which cannot be written twice and so keeps to
            `schema`, except in JSON Lines. With "{stem}" in it, each input gets its own output.
        to: parquet, arrow, arrows (the IPC stream), csv, tsv, jsonl, duckdb, sqlite or postgresql.
            Default: by the extension, or the scheme of a URL.
        tables: Write related tables, as a file each in the folder `path`. Default format: parquet.
        partition_by: Columns whose values name folders in `path`, as in day=2024-03-01/.
        max_file_size: Write parts of at most this size, such as "128MB", in the folder `path`.
        skip_existing: With "{stem}", leave out the inputs whose output is newer.
        filesystem: A file system of pyarrow or fsspec, which `path` is in.
        compression: For Parquet snappy (default), zstd, lz4, gzip, brotli or none; for Arrow none
            (default), zstd or lz4; for text gzip, zstd, lz4, bz2 or none, by default by extension.
        compression_level: As the codec numbers them.
        timestamp_unit: "us" or "ms" cuts inferred timestamps that are finer.
        row_group_size: The rows in a Parquet row group. Default: what fills an eighth of `memory`,
            from 4 to 32 MiB.
        parquet_version: 1 (default), or 2 for encodings that are smaller but that old readers lack.
        bloom_filters: The Parquet columns that get one, to speed up searches for a value.
        output_delimiter: In CSV, the character between cells.
        verbatim: In CSV, put no ' before text that a spreadsheet would run as a formula.
        table: In a database, the name of the table. Default: that of the input.
        if_exists: For such a table, or the earlier parts in a folder, fail, append or replace.
        """
        settings = {
            "to": to,
            "tables": bool(tables) or None,
            "partition_by": partition_by,
            "max_file_size": max_file_size,
            "compression": compression,
            "compression_level": compression_level,
            "timestamp_unit": timestamp_unit,
            "row_group_size": row_group_size,
            "parquet_version": parquet_version,
            "bloom_filters": bloom_filters,
            "output_delimiter": output_delimiter,
            "verbatim": bool(verbatim),
            "table": table,
            "if_exists": if_exists,
        }
        write(self._reading, path, settings, filesystem=filesystem, skip_existing=skip_existing)
        return self.report

    def __arrow_c_schema__(self) -> object:
        with self._reading.running() as scan:
            return scan.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.batches().__arrow_c_stream__(requested_schema)

    def __getstate__(self) -> Piece:
        return make_portable(self._reading, "pickled")

    def __setstate__(self, whole: Piece) -> None:
        self._reading = whole.open()

    def __copy__(self) -> "Scan":
        # Without this, copying would go through __getstate__, which refuses a pipe.
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy

    def __repr__(self) -> str:
        names = [one.name for one in self._reading.inputs]
        source = repr(names[0]) if len(names) == 1 else f"[{names[0]!r} and {len(names) - 1} more]"
        options = (f", {name}={_brief(value)}" for name, value in self._reading.options.items())
        return f"rowmill.scan({source}{''.join(options)})"


class Partition(Scan):
    """A picklable scan of one piece of the input. `Scan.partitions` makes them."""

    __module__ = "rowmill"

    def __init__(self, inputs: list[Input], options: dict[str, Any], plug_in: str | None) -> None:
        self._piece = Piece(inputs, options, plug_in)

    # The scan is opened on first use, because most partitions are only sent to another process.
    @functools.cached_property
    def _reading(self) -> Reading:  # type: ignore[override]
        return self._piece.open()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Partition, tuple(self._piece)

    def __repr__(self) -> str:
        return f"<rowmill.Partition of {self._piece.inputs[0].name!r}>"

    def with_options(self, **changes: object) -> "Partition":
        """The same piece, with other options that do not change its rows, such as `threads`."""
        return Partition(*self._piece.with_options(**changes))


def _run_job(job: Job, partition: Partition) -> Outcome:
    return job(partition._piece)


def _brief(value: Any) -> str:
    text = " ".join(repr(value).splitlines())
    return text if len(text) <= 80 else f"{text[:77]}..."


@takes(SCAN_OPTIONS)
def scan(source: Source, **options: Unpack[Options]) -> Scan:
    """Prepare to read a path, a glob, bytes, a binary file object, or a list of these.

    An iterator of bytes is read as one file.
    """
    return Scan(source, **options)


@takes(SCAN_OPTIONS)
def read(source: Source, **options: Unpack[Options]) -> "pa.Table":
    """Read a path, a glob, a list of paths, bytes or a binary file object into a table."""
    return Scan(source, **options).to_arrow()


@takes(SCAN_OPTIONS)
def read_tables(source: Source, **options: Unpack[Options]) -> "dict[str, pa.Table]":
    """Read a source into flat tables that hold all its values and join on _id and _parent_id.

    Each element that repeats and each JSON array is a table. Options name columns as table.column.
    """
    return Scan(source, **options).to_tables()
