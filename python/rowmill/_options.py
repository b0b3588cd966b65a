"""The Python type of a source, and the type and the help text of each option.

The library lists the options' names and kinds, in src/plan/option_list.c. They are named again here
only because type checkers and editors cannot read that list; a test keeps the two in step.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypedDict,
    TypeVar,
)

if TYPE_CHECKING:
    import pyarrow as pa

Path: TypeAlias = str | os.PathLike[str]
ProgressCallback: TypeAlias = Callable[[int, int | None], object]
Names: TypeAlias = str | Sequence[str] | None
Size: TypeAlias = int | str | None
Patterns: TypeAlias = str | Mapping[str, str] | None


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


OneSource: TypeAlias = Path | bytes | bytearray | memoryview | Readable
Source: TypeAlias = OneSource | Iterable[OneSource]


class PlanOptions(TypedDict, total=False):
    """The options that shape a table, which scans and a TableBuilder share."""

    rename: Annotated[Mapping[str, str] | None, "New names for fields; other options use these."]
    drop: Annotated[Names, "Columns to leave out."]
    columns: Annotated[Names, "Keep just these, in this order; a.b is a struct's member."]
    rest: Annotated[
        str | None, "With columns or schema: a map of this name holds all other fields."
    ]
    order: Annotated[Names, "These columns come first."]
    flatten: Annotated[bool | None, "Structs become dotted columns."]
    types: Annotated[
        "Mapping[str, str | pa.DataType] | pa.Schema | None",
        "Types by column: string, binary, bool, int8 to uint64, float32, float64, decimal(p,s), "
        "date, time, timestamp[unit,UTC], list<T>, map<T>, struct, raw. A * in a name "
        "matches any text.",
    ]
    date_format: Annotated[Patterns, "A strptime pattern, for all or by column."]
    timestamp_format: Annotated[
        Patterns, "The same for timestamps, or epoch_s, epoch_ms, epoch_us or epoch_ns."
    ]
    schema: Annotated["pa.Schema | Path | None", "A whole, frozen schema, or its file."]
    on_unknown: Annotated[
        Literal["error", "ignore"] | None,
        "For a field outside the schema: error (default) or ignore.",
    ]
    infer: Annotated[
        Literal["auto", "all", "none"] | None,
        "auto (default), all (a full pass first) or none (all text).",
    ]
    numbers: Annotated[
        Literal["float", "decimal"] | None, "Infer fractions as float (default) or decimal."
    ]
    dictionary: Annotated[Names, "Text columns to dictionary-encode, or auto."]
    dictionary_min_rows: Annotated[int | None, "auto needs this many rows (512)."]
    dictionary_max_values: Annotated[int | None, "auto allows this many distinct values (256)."]
    dictionary_max_share: Annotated[
        float | None, "auto allows this share of distinct values, or 16 (0.05)."
    ]
    compute: Annotated[
        Mapping[str, str] | None, "New columns from SQL expressions: total='price * quantity'."
    ]
    filter: Annotated[str | None, "A SQL WHERE expression."]
    limit: Annotated[int | None, "Stop after this many kept rows."]
    null_values: Annotated[
        Names | Mapping[str, Names] | Mapping[str | None, Names],
        "Texts that mean null, for all or by column.",
    ]
    on_error: Annotated[
        Literal["fail", "skip", "null"] | None,
        "fail (default), skip the record, or null the value.",
    ]
    decimal_comma: Annotated[bool | None, "Numbers are written like 12,50."]
    thousands: Annotated[str | None, "The mark between groups of digits."]
    max_depth: Annotated[int | None, "The deepest nesting allowed (256)."]
    max_columns: Annotated[int | None, "The most columns allowed (10,000)."]


class Options(PlanOptions, total=False):
    """The options of a scan. None means the default."""

    format: Annotated[
        str | None,
        "xml, crystal, csv, fixed, json, xlsx, logfmt, regex, w3c, zeek or a plug-in (detected).",
    ]
    rows: Annotated[str | None, "XML and JSON: the name or path of the records (detected)."]
    encoding: Annotated[str | None, "Any iconv name (what the file says, else UTF-8)."]
    filesystem: Annotated[object, "A pyarrow or fsspec file system that holds the sources."]
    member: Annotated[str | None, "The file, or a glob, inside an archive."]
    context: Annotated[Mapping[str, str] | None, "Columns from outside the row, by path: ../@time."]
    pivot: Annotated[
        Mapping[str, tuple[str, str]] | None,
        "XML children or JSON items that become columns, with where their name and value are: "
        "tag=@k,@v.",
    ]
    orient: Annotated[
        Literal["records", "values", "columns", "split"] | None,
        "JSON: the rows are objects (default) or arrays, or the table is an object of arrays, or "
        "has columns and data.",
    ]
    clean: Annotated[
        bool | None,
        "Read NA, $1,234.50, 12.5% and yes as a spreadsheet does; skip units and totals.",
    ]
    split_by: Annotated[str | None, "Tables: the column whose value names each row's table."]
    carry: Annotated[Names, "Tables: columns to copy down into the child tables."]
    keep_nested: Annotated[Names, "Tables: lists that stay columns."]
    max_tables: Annotated[int | None, "Tables: the most that are allowed (1,000)."]
    file_column: Annotated[str | None, "Add a column of this name with the row's file."]
    lists: Annotated[Names, "Names or paths that are lists even where they occur once."]
    allow_empty: Annotated[bool | None, "No rows, or no column that types names, is no error."]
    evolve: Annotated[bool | None, "Start from schema, widen its types and add new columns."]
    save_schema: Annotated[Path | None, "Save the schema in this file after the read."]
    xsd: Annotated[Path | None, "XML: a local XSD that gives types and lists."]
    all_columns: Annotated[bool | None, "With xsd: add the columns that never occur."]
    rejects: Annotated[Path | None, "A JSON Lines file for what was skipped or nulled."]
    on_reject: Annotated[
        Callable[[dict[str, Any]], object] | None, "A function to call with each entry of rejects."
    ]
    max_errors: Annotated[int | None, "Fail after skipping or nulling this many."]
    strict: Annotated[bool | None, "Make every warning an error."]
    threads: Annotated[int | None, "Parsing threads (the CPUs available)."]
    memory: Annotated[Size, "Working memory (256MiB)."]
    batch_size: Annotated[int | None, "The rows in each batch of a stream (automatic)."]
    chunk_size: Annotated[Size, "The input that a thread takes at a time (automatic)."]
    max_record_size: Annotated[Size, "The largest record allowed (256MiB)."]
    max_window_size: Annotated[Size, "The largest window that zstd input may need (128MiB)."]
    max_expanded_size: Annotated[
        Size, "The most that a workbook may unpack to (200 times its size, at least 256MiB)."
    ]
    progress: Annotated[
        bool | ProgressCallback | None,
        "True for a bar, or a function of the bytes done and the total (None if unknown).",
    ]
    delimiter: Annotated[str | None, "CSV: any text between fields, or whitespace (detected)."]
    quote_char: Annotated[str | None, 'CSV: the quote (", or detected).']
    escape_char: Annotated[str | None, "CSV: escapes the next character (detected)."]
    unescape: Annotated[bool | None, "CSV: read the backslash escapes of database dumps."]
    widths: Annotated[Sequence[int] | None, "fixed: each column's characters (detected)."]
    has_header: Annotated[bool | None, "The first row names the columns (CSV: detected; JSON: no)."]
    names: Annotated[Names, "CSV, and JSON arrays: the names of the columns."]
    skip_rows: Annotated[int | None, "CSV: lines to skip before the header."]
    skip_after_header: Annotated[int | None, "CSV: rows to skip below the header."]
    skip_footer: Annotated[int | None, "CSV: rows to skip at the end."]
    pad_rows: Annotated[bool | None, "CSV: fill short rows with nulls."]
    skip_blank_rows: Annotated[bool | None, "CSV: skip blank rows, or keep them as nulls."]
    comment_prefix: Annotated[str | None, "CSV: skip lines that start with this."]
    sheet: Annotated[str | int | None, "xlsx: the name of a sheet, or its position from 1 (1)."]
    dtd: Annotated[Path | None, "XML: a local file that defines entities, or html."]
    attribute_prefix: Annotated[str | None, "XML: put this before attributes' names."]
    keep_namespaces: Annotated[bool | None, "XML: keep prefixes in names."]
    field_names: Annotated[
        Literal["source", "object"] | None,
        "crystal: name columns by their source (default) or their object.",
    ]
    values: Annotated[
        Literal["raw", "formatted"] | None, "crystal: raw (default) or formatted values."
    ]
    pattern: Annotated[
        str | None,
        "regex: named groups are the columns; or common, combined, vhost_combined, nginx, "
        "apache_error, syslog, log4j, python, glog, logcat, dmesg or timestamped (detected).",
    ]
    multiline: Annotated[bool | None, "regex: lines that do not match continue the record before."]
    year: Annotated[int | None, "regex: the year of the first date that lacks one."]


class Option(NamedTuple):
    annotation: object
    meaning: str


def _table(declaration: type) -> dict[str, Option]:
    hints = inspect.get_annotations(declaration)
    return {name: Option(hint.__origin__, *hint.__metadata__) for name, hint in hints.items()}


PLAN_OPTIONS = _table(PlanOptions)
SCAN_OPTIONS = _table(Options)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def takes(table: Mapping[str, Option]) -> Callable[[_Function], _Function]:
    """Spell out a function's `**options` in its signature and docstring, for help() and editors."""
    keywords = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option.annotation
        )
        for name, option in table.items()
    ]
    listing = "".join(f"\n    {name}: {option.meaning}" for name, option in table.items())

    def document(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *named, others = signature.parameters.values()
        parameters = [*named, *keywords, others.replace(annotation=others.empty)]
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:{listing}"
        return function

    return document
