"""Every option, once: its type, its form and its meaning, for Python and the command alike."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar

if TYPE_CHECKING:
    import pyarrow as pa

Path: TypeAlias = str | os.PathLike[str]
ProgressCallback: TypeAlias = Callable[[int, int | None], object]
Names: TypeAlias = str | Sequence[str] | None
Size: TypeAlias = int | str | None
Patterns: TypeAlias = str | Mapping[str, str] | None


class Form(Enum):
    """What an option holds. The value stands for it in the command's help."""

    TEXT = "TEXT"
    CHARACTER = "CHAR"
    PATH = "FILE"
    NUMBER = "N"
    SIZE = "SIZE"
    LIST = "A,B"
    LIST_OR_AUTO = "A,B|auto"
    MAPPING = "KEY=VALUE"
    PATTERNS = "[COLUMN=]PATTERN"
    FLAG = "true|false"
    CALLBACK = "FUNCTION"


class PlanOptions(TypedDict, total=False):
    """The options that shape a table, which scans and a TableBuilder share."""

    rename: Annotated[
        Mapping[str, str] | None, Form.MAPPING, "New names for fields; other options use these."
    ]
    drop: Annotated[Names, Form.LIST, "Columns to leave out."]
    columns: Annotated[Names, Form.LIST, "Keep just these, in this order; a.b reaches in a struct."]
    order: Annotated[Names, Form.LIST, "These columns come first."]
    flatten: Annotated[bool | None, Form.FLAG, "Structs become dotted columns."]
    types: Annotated[
        "Mapping[str, str | pa.DataType] | pa.Schema | None",
        Form.MAPPING,
        "Types by column: string, bool, int8 to uint64, float32, float64, decimal(p,s), date, "
        "time, timestamp[unit,UTC], list<T>, raw.",
    ]
    date_format: Annotated[Patterns, Form.PATTERNS, "A strptime pattern, for all or by column."]
    timestamp_format: Annotated[Patterns, Form.PATTERNS, "The same for timestamps."]
    schema: Annotated["pa.Schema | Path | None", Form.PATH, "A whole, frozen schema, or its file."]
    on_unknown: Annotated[
        Literal["error", "ignore"] | None,
        Form.TEXT,
        "For a field outside the schema: error (default) or ignore.",
    ]
    infer: Annotated[
        Literal["auto", "all", "none"] | None,
        Form.TEXT,
        "auto (default), all (a full pass first) or none (all text).",
    ]
    dictionary: Annotated[Names, Form.LIST_OR_AUTO, "Text columns to dictionary-encode, or auto."]
    dictionary_min_rows: Annotated[int | None, Form.NUMBER, "auto needs this many rows (512)."]
    dictionary_max_values: Annotated[
        int | None, Form.NUMBER, "auto allows this many distinct values (256)."
    ]
    dictionary_max_share: Annotated[
        float | None, Form.NUMBER, "auto allows this share of distinct values, or 16 (0.05)."
    ]
    filter: Annotated[str | None, Form.TEXT, "A SQL WHERE expression."]
    limit: Annotated[int | None, Form.NUMBER, "Stop after this many kept rows."]
    null_values: Annotated[Names, Form.LIST, "Texts that mean null."]
    on_error: Annotated[
        Literal["fail", "skip", "null"] | None,
        Form.TEXT,
        "fail (default), skip the record, or null the value.",
    ]
    decimal_comma: Annotated[bool | None, Form.FLAG, "Numbers are written like 12,50."]
    thousands: Annotated[str | None, Form.CHARACTER, "The mark between groups of digits."]
    max_depth: Annotated[int | None, Form.NUMBER, "The deepest nesting allowed (256)."]
    max_columns: Annotated[int | None, Form.NUMBER, "The most columns allowed (10,000)."]


class Options(PlanOptions, total=False):
    """The options of a scan. None means the default."""

    format: Annotated[
        str | None, Form.TEXT, "xml, crystal, csv, json, logfmt, regex or a plug-in (detected)."
    ]
    rows: Annotated[
        str | None, Form.TEXT, "XML and JSON: the name or path of the records (detected)."
    ]
    encoding: Annotated[str | None, Form.TEXT, "Any iconv name (what the file says, else UTF-8)."]
    member: Annotated[str | None, Form.TEXT, "The file, or a glob, inside an archive."]
    context: Annotated[
        Mapping[str, str] | None, Form.MAPPING, "Columns from outside the row, by path: ../@time."
    ]
    pivot: Annotated[
        Mapping[str, tuple[str, str]] | None,
        Form.MAPPING,
        "XML children that become columns, with where their name and value are: tag=@k,@v.",
    ]
    file_column: Annotated[str | None, Form.TEXT, "Add a column of this name with the row's file."]
    rejects: Annotated[Path | None, Form.PATH, "A JSON Lines file for what was skipped or nulled."]
    max_errors: Annotated[int | None, Form.NUMBER, "Fail after skipping or nulling this many."]
    threads: Annotated[int | None, Form.NUMBER, "Parsing threads (the CPUs available)."]
    memory: Annotated[Size, Form.SIZE, "Working memory (256MiB)."]
    chunk_size: Annotated[Size, Form.SIZE, "The input that a thread takes at a time (automatic)."]
    max_record_size: Annotated[Size, Form.SIZE, "The largest record allowed (256MiB)."]
    progress: Annotated[
        bool | ProgressCallback | None,
        Form.CALLBACK,
        "True for a bar, or a function of the bytes done and the total (None if unknown).",
    ]
    delimiter: Annotated[str | None, Form.CHARACTER, "CSV: the field separator (detected)."]
    quote_char: Annotated[str | None, Form.CHARACTER, 'CSV: the quote (").']
    escape_char: Annotated[str | None, Form.CHARACTER, "CSV: escapes the next character (none)."]
    has_header: Annotated[bool | None, Form.FLAG, "CSV: the first row names the columns (true)."]
    names: Annotated[Names, Form.LIST, "CSV: the names of the columns."]
    skip_rows: Annotated[int | None, Form.NUMBER, "CSV: lines to skip before the header."]
    skip_footer: Annotated[int | None, Form.NUMBER, "CSV: rows to skip at the end."]
    pad_rows: Annotated[bool | None, Form.FLAG, "CSV: fill short rows with nulls."]
    comment_prefix: Annotated[str | None, Form.TEXT, "CSV: skip lines that start with this."]
    dtd: Annotated[Path | None, Form.PATH, "XML: a local file that defines entities."]
    attribute_prefix: Annotated[str | None, Form.TEXT, "XML: put this before attributes' names."]
    keep_namespaces: Annotated[bool | None, Form.FLAG, "XML: keep prefixes in names."]
    field_names: Annotated[
        Literal["source", "object"] | None,
        Form.TEXT,
        "crystal: name columns by their source (default) or their object.",
    ]
    values: Annotated[
        Literal["raw", "formatted"] | None, Form.TEXT, "crystal: raw (default) or formatted values."
    ]
    pattern: Annotated[
        str | None, Form.TEXT, "regex: named groups are the columns; or combined, or common."
    ]


class Option(NamedTuple):
    annotation: object
    form: Form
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
