"""`inspect`, which describes an unknown file."""

import dataclasses
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from rowmill import _adapters
from rowmill._cli.arguments import shell_quote, spell_options
from rowmill._cli.display import align, schema_lines, table_lines
from rowmill._cli.hints import spell_as_flags
from rowmill._cli.parser import as_operand
from rowmill._cli.text import count_of, printable
from rowmill._diagnosis import attempt, cure_faults, cure_misfits
from rowmill._errors import warn
from rowmill._options import SCAN_OPTIONS, Options, Source, takes
from rowmill._reading import Reading, without_unsaved_schema
from rowmill._sources import Input, list_inputs
from rowmill._tables import TableSummary, summarize

if TYPE_CHECKING:
    import pyarrow as pa

_SHOWN_CANDIDATES = 12

# The library's other findings are the adapter's, and describe the dialect.
_GENERAL_FINDINGS = {
    *("format", "compression", "encoding", "sampled", "sampled_records", "rows", "candidates"),
    *("shares", "misfits", "misfit_lines", "misfit_cures"),
}


@dataclasses.dataclass(frozen=True, repr=False)
class Inspection:
    """What the first MiB of a source shows. Print it for a summary."""

    format: str
    compression: str | None
    encoding: str | None
    rows: str | None
    """The path of the records, in XML and JSON."""
    dialect: dict[str, str]
    """What else was detected, as the options that would ask for it."""
    candidates: dict[str, int]
    """The possible values of `rows`, each with its count of records in the sample."""
    sampled: bool
    """Whether the input is longer than the part that was examined."""
    schema: "pa.Schema"
    first_rows: "pa.Table"
    command: str
    """The shell command that converts the source to Parquet."""
    shares: dict[str, float] = dataclasses.field(default_factory=dict)
    """For each candidate, the fraction of the sample's values that lie inside its records."""
    misfits: dict[str, str] = dataclasses.field(default_factory=dict)
    """For each column that is text only because of a few values, the first of those."""
    misfit_lines: dict[str, int] = dataclasses.field(default_factory=dict)
    faults: list[str] = dataclasses.field(default_factory=list)
    """The error that stops a read of the sample, and any that remains in spite of `cures`."""
    cures: dict[str, Any] = dataclasses.field(default_factory=dict)
    """The options that `command` adds for the faults and the misfits."""
    tables: dict[str, TableSummary] = dataclasses.field(default_factory=dict)
    """With tables=True, the `parent`, `rows` and `schema` of each related table. The inspection's
    own `schema` and `first_rows` are then empty."""

    def describe(self, width: int | None = 100) -> str:
        """The summary, for a screen of `width` characters."""
        facts = {
            name: getattr(self, name) for name in ("format", "compression", "encoding", "rows")
        }
        found = [(n, printable(v)) for n, v in (facts | self.dialect).items() if v is not None]
        is_incurable = self.faults and not self.cures
        sections = {
            "Candidates for rows": self._candidate_lines(),
            "Schema": schema_lines(self.schema),
            "First rows": table_lines(self.first_rows, width and width - 2),
            "First misfits": self._misfit_lines(),
            "Faults": [printable(spell_as_flags(fault)) for fault in self.faults],
            "To try" if self.faults else "To convert": [] if is_incurable else [self.command],
        }
        if self.tables:
            sections = {"Tables": self._table_lines(), "To convert": [self.command]}
        lines = align(found)
        if self.sampled:
            lines.append("Counts and types are sampled from the first MiB; the input goes on.")
        for title, body in sections.items():
            if body:
                lines += ["", f"{title}:", *(f"  {line}" for line in body)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.describe()

    def _misfit_lines(self) -> list[str]:
        return align(
            [
                (printable(name), f'"{printable(text)}"', f"line {line}" if line else "")
                for name, text in self.misfits.items()
                for line in [self.misfit_lines.get(name)]
            ]
        )

    def _table_lines(self) -> list[str]:
        depths: dict[str | None, int] = {None: -1}
        rows = []
        for name, table in self.tables.items():
            depths[name] = depths[table.parent] + 1
            counts = count_of(table.rows, "row"), count_of(len(table.schema), "column")
            rows.append(("  " * depths[name] + printable(name), *counts))
        return align(rows, right=[1, 2])

    def _candidate_lines(self) -> list[str]:
        rows = [
            (printable(path), f"{count:,}", _describe_share(self.shares.get(path)))
            for path, count in self.candidates.items()
        ]
        hidden = len(rows) - _SHOWN_CANDIDATES
        more = [f"and {count_of(hidden, 'other')}"] if hidden > 0 else []
        return align(rows[:_SHOWN_CANDIDATES], right=[1, 2]) + more


def _describe_share(share: float | None) -> str:
    """Only all of the values show as 100%, and only none as 0%."""
    if share is None:
        return ""
    if 0 < share < 0.01:
        return "<1% of values"
    return f"{min(share, 0.99) if share < 1 else share:.0%} of values"


@takes(SCAN_OPTIONS)
def inspect(source: Source, *, tables: bool = False, **options: Unpack[Options]) -> Inspection:
    """Find a source's format, dialect, candidate row paths, schema and first rows.

    What is wrong with the content is part of the result, and raises no error.

    With `tables`, find the related tables instead. That reads all of the source, unless `limit` is
    given, and raises errors as a read does.
    """
    import pyarrow as pa

    inputs = list_inputs(source)
    if tables:
        return _inspect_tables(inputs, options)
    first = attempt(inputs, options)
    cures, shown = cure_faults(inputs, options, first)
    cures |= cure_misfits(inputs, {**options, **cures}, shown)
    for message in shown.warnings:
        warn(message)
    first_rows = pa.table({}) if shown.first_rows is None else shown.first_rows
    found = {name: entries[-1][1] for name, entries in shown.findings.items() if entries}
    rows = found.get("rows", options.get("rows"))
    if "on_error" in cures and options.get("rejects") is None:
        cures["rejects"] = f"{_output_stem(inputs)}.rejects.jsonl"
    return Inspection(
        format=found.get("format", ""),
        compression=found.get("compression"),
        encoding=found.get("encoding"),
        sampled=found.get("sampled") == "true",
        rows=rows,
        dialect={name: value for name, value in found.items() if name not in _GENERAL_FINDINGS},
        candidates={path: int(count) for path, count in shown.by_key("candidates").items()},
        shares={path: float(share) for path, share in shown.by_key("shares").items()},
        schema=first_rows.schema,
        first_rows=first_rows,
        command=_convert_command(
            inputs,
            {
                "rows": rows,
                **options,
                **cures,
                **dict.fromkeys(("progress", "on_reject", "filesystem")),
            },
        ),
        misfits=shown.by_key("misfits"),
        misfit_lines={path: int(line) for path, line in shown.by_key("misfit_lines").items()},
        faults=list(dict.fromkeys(str(one.fault) for one in (first, shown) if one.fault)),
        cures=cures,
    )


def _inspect_tables(inputs: list[Input], options: Mapping[str, Any]) -> Inspection:
    import pyarrow as pa

    looking = {**without_unsaved_schema(options), "rejects": None, "save_schema": None}
    reading = Reading(inputs, looking)
    with reading.running() as scan:
        found = {name: entries[-1][1] for name, entries in scan.inspect().items() if entries}
    unshown = {"progress": None, "filesystem": None}
    return Inspection(
        format=found.get("format", ""),
        compression=found.get("compression"),
        encoding=found.get("encoding"),
        sampled=False,
        rows=options.get("rows"),
        dialect={name: value for name, value in found.items() if name not in _GENERAL_FINDINGS},
        candidates={},
        schema=pa.schema([]),
        first_rows=pa.table({}),
        command=_convert_command(inputs, {**options, **unshown}, tables=True),
        tables=summarize(reading),
    )


def _output_stem(inputs: list[Input]) -> str:
    is_named = inputs[0].kind in ("path", "url")
    stem = is_named and re.match(r"\w[\w-]*", os.path.basename(inputs[0].name))
    return stem[0] if stem else "out"


def _convert_command(inputs: list[Input], options: Mapping[str, Any], tables: bool = False) -> str:
    paths = [as_operand(one.name) if one.kind in ("path", "url") else "-" for one in inputs]
    stem = _output_stem(inputs)
    output = [f"{stem}_tables/", "--tables"] if tables else [f"{stem}.parquet"]
    adapters = [word for one in _adapters.LOADED.values() for word in ("--adapter", one.path)]
    options = dict(options)
    if hasattr(options.get("schema"), "names"):
        options["schema"] = "schema.json"
    words = ["rowmill", "convert", *paths, *output, *adapters, *spell_options(options)]
    return " ".join(map(shell_quote, words))
