"""Finding the options with which a troublesome source reads well, by trying them on its start."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rowmill._arrow import import_table
from rowmill._errors import Error, LimitError, ParseError, PlanError, SchemaError
from rowmill._reading import Reading, without_unsaved_schema
from rowmill._sources import Input

if TYPE_CHECKING:
    import pyarrow as pa

SHOWN_ROWS = 5

# What to try for a fault whose message matches. Those that keep more of the data come first.
_FAULT_CURES: list[tuple[str, dict[str, Any]]] = [
    (r"UTF-16", {"encoding": "UTF-16LE"}),
    (r"UTF-16", {"encoding": "UTF-16BE"}),
    (r"\bencoding\b", {"encoding": "cp1252"}),
    (r"\bencoding\b", {"encoding": "latin1"}),
    (r"\bdtd\b", {"dtd": "html"}),
    (r"\bescape_char\b", {"escape_char": "\\"}),
    (r"\bquote_char\b", {"quote_char": ""}),
    (r"has 1 field.*\bskip_footer\b", {"skip_footer": 1}),
    (r"set pad_rows\b", {"pad_rows": True}),
    (r"the delimiter needs quotes", {"delimiter": ", "}),
    (r"the table has 1 column", {"skip_rows": 1}),
    (r"the table has 1 column", {"delimiter": ";"}),
    (r"\bmultiline\b", {"multiline": True}),
    (r"", {"on_error": "skip"}),
    (r"is a title, set skip_rows\b", {"skip_rows": 1}),
]

_MISFIT_CURES = {"clean": True, "decimal_comma": True, "skip_after_header": 1}

# Curing one misfit can bring the next to light.
_MISFIT_ROUNDS = 4

_OWN_OPTIONS = ("limit", "progress", "filesystem")


@dataclasses.dataclass
class Attempt:
    """What the start of a source gives under some options."""

    findings: dict[str, list[tuple[str | None, str]]] = dataclasses.field(default_factory=dict)
    first_rows: "pa.Table | None" = None
    warnings: list[str] = dataclasses.field(default_factory=list)
    fault: Error | None = None

    def by_key(self, name: str) -> dict[str, str]:
        return {key or "": value for key, value in self.findings.get(name, [])}


def can_retry(inputs: list[Input]) -> bool:
    return all(one.can_be_reopened() for one in inputs)


def attempt(inputs: list[Input], options: Mapping[str, Any]) -> Attempt:
    """Read the first rows, and then the rest of the sample if the source can be opened again."""
    tried = Attempt()
    limit = options.get("limit")
    _read(tried, inputs, {**options, "limit": SHOWN_ROWS if limit is None else limit})
    if limit is not None or tried.fault is not None or not can_retry(inputs):
        return tried
    # A filter may have to go through all of the input to keep that many rows.
    if options.get("filter") is None or tried.by_key("sampled") != {"": "true"}:
        records = int(tried.by_key("sampled_records").get("", 0))
        _read(tried, inputs, {**options, "limit": max(records + 1, SHOWN_ROWS)})
    if tried.first_rows is not None:
        tried.first_rows = tried.first_rows.slice(0, SHOWN_ROWS)
    return tried


def _read(tried: Attempt, inputs: list[Input], options: Mapping[str, Any]) -> None:
    looking = {
        **without_unsaved_schema(options),
        **dict.fromkeys(("rejects", "on_reject", "save_schema")),
    }
    reading = Reading(inputs, looking)
    try:
        with reading.running() as scan:
            tried.findings = tried.findings or scan.inspect()
            tried.first_rows = import_table(scan.read())
            tried.warnings = reading.take_warnings()
    except (ParseError, SchemaError, LimitError) as fault:
        tried.fault = fault
    except PlanError as fault:
        # Content that needs an option, such as an archive of several files, is no mistake of the
        # user's if they have given none.
        if any(value is not None for name, value in options.items() if name not in _OWN_OPTIONS):
            raise
        tried.fault = fault


def _try(inputs: list[Input], options: Mapping[str, Any]) -> Attempt | None:
    """Returns None if the options do not apply to this source."""
    try:
        return attempt(inputs, {**options, "strict": None, "progress": None})
    except (PlanError, OSError):
        return None


def _cures_for(fault: Error, options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    unquoted = re.sub(r'(?<!\\)"[^"]*"', "", str(fault).removeprefix(fault.path or ""))
    for pattern, cure in _FAULT_CURES:
        if re.search(pattern, unquoted) and all(options.get(name) is None for name in cure):
            yield cure


def _gets_past(tried: Attempt, fault: Error, cure: Mapping[str, Any]) -> bool:
    """A footer is skipped only if that is all it takes, since the last row may be data. The same
    goes for another delimiter, which must not merge the columns either. A title needs a header
    below it."""
    if "skip_rows" in cure and tried.by_key("has_header") == {"": "false"}:
        return False
    if "delimiter" in cure and tried.first_rows and "has 1 column" not in str(fault):
        return tried.fault is None and f"has {tried.first_rows.num_columns} columns" in str(fault)
    if tried.fault is None or cure.keys() & {"skip_footer", "delimiter"}:
        return tried.fault is None and bool(tried.first_rows)
    is_of_encoding = "encoding" in str(tried.fault)
    if "encoding" in cure:
        return not is_of_encoding
    return (tried.fault.line or 0) > (fault.line or 0)


def cure_faults(
    inputs: list[Input], options: Mapping[str, Any], first: Attempt
) -> tuple[dict[str, Any], Attempt]:
    """Return the options that get furthest into the source, and what they give."""
    cures: dict[str, Any] = {}
    best = first
    if first.fault is not None and not can_retry(inputs):
        return next(_cures_for(first.fault, options), {}), first
    while (fault := best.fault) is not None:
        for cure in _cures_for(fault, {**options, **cures}):
            tried = _try(inputs, {**options, **cures, **cure})
            if tried is not None and _gets_past(tried, fault, cure):
                cures, best = cures | cure, tried
                break
        else:
            break
    return cures, best


def _nulls_by_column(null_values: Any) -> dict[str | None, list[Any]]:
    lists = null_values if isinstance(null_values, Mapping) else {None: null_values}
    return {
        column: list(words) if isinstance(words, list | tuple | set) else [words]
        for column, words in lists.items()
        if words is not None
    }


def _cures_for_misfits(tried: Attempt, options: Mapping[str, Any]) -> dict[str, Any]:
    names = {column: cure.split(",") for column, cure in tried.by_key("misfit_cures").items()}
    cures: dict[str, Any] = {
        name: value
        for name, value in _MISFIT_CURES.items()
        if options.get(name) is None and any(name in cure for cure in names.values())
    }
    if cures:
        return cures
    nulls = _nulls_by_column(options.get("null_values"))
    for column, text in tried.by_key("misfits").items():
        # A command line cannot name a column that has one of these characters.
        if "null_values" in names[column] and not {"=", '"'} & set(column):
            cures["null_values"] = nulls
            nulls.setdefault(column, []).append(text)
    return cures


def _typed_columns(tried: Attempt) -> set[str]:
    fields = tried.first_rows.schema if tried.first_rows is not None else []
    return {field.name for field in fields if field.type != "string"}


def cure_misfits(inputs: list[Input], options: Mapping[str, Any], first: Attempt) -> dict[str, Any]:
    """Return the options that give the nearly typed columns their types, and cost no other one."""
    if not can_retry(inputs):
        return _cures_for_misfits(first, options)
    cures: dict[str, Any] = {}
    latest = first
    for _ in range(_MISFIT_ROUNDS):
        before = cures
        for name, value in _cures_for_misfits(latest, {**options, **cures}).items():
            tried = _try(inputs, {**options, **cures, name: value})
            if tried and tried.fault is None and _typed_columns(tried) >= _typed_columns(latest):
                cures, latest = cures | {name: value}, tried
        if cures is before:
            break
    return cures
