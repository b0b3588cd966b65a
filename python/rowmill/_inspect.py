"""`inspect`, which describes an unknown file."""

import dataclasses
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from rowmill import _adapters
from rowmill._arrow import import_table
from rowmill._cli.arguments import shell_quote, spell_options
from rowmill._cli.display import align, schema_lines, table_lines
from rowmill._cli.parser import as_operand
from rowmill._cli.text import count_of, printable
from rowmill._errors import LimitError, ParseError, SchemaError
from rowmill._options import SCAN_OPTIONS, Options, Source, takes
from rowmill._reading import Reading, without_unsaved_schema
from rowmill._sources import Input, list_inputs

if TYPE_CHECKING:
    import pyarrow as pa

_SAMPLE_ROWS = 5
_SHOWN_CANDIDATES = 12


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

    def describe(self, width: int | None = 100) -> str:
        """The summary, for a screen of `width` characters."""
        facts = {
            name: getattr(self, name) for name in ("format", "compression", "encoding", "rows")
        }
        found = [(n, printable(v)) for n, v in (facts | self.dialect).items() if v is not None]
        sections = {
            "Candidates for rows": self._candidate_lines(),
            "Schema": schema_lines(self.schema),
            "First rows": table_lines(self.first_rows, width and width - 2),
            "To convert": [self.command],
        }
        lines = align(found)
        if self.sampled:
            lines.append("Counts and types are sampled from the first MiB; the input goes on.")
        for title, body in sections.items():
            if body:
                lines += ["", f"{title}:", *(f"  {line}" for line in body)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.describe()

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
def inspect(source: Source, **options: Unpack[Options]) -> Inspection:
    """Find a source's format, dialect, candidate row paths, schema and first rows."""
    inputs = list_inputs(source)
    limit = options.get("limit")
    looking = {**without_unsaved_schema(options), "rejects": None, "save_schema": None}
    with Reading(
        inputs, looking | {"limit": _SAMPLE_ROWS if limit is None else limit}
    ).running() as scan:
        findings = scan.inspect()
        # Values after the first rows may be left out too, and only a whole read warns of them.
        wants_whole = limit is None and "rows" not in options and findings.get("candidates")
        whole = _read_if_short(inputs, looking, findings) if wants_whole else None
        first_rows = import_table(scan.read()) if whole is None else whole.slice(0, _SAMPLE_ROWS)
    candidates = {path or "": int(count) for path, count in findings.pop("candidates", [])}
    shares = {path or "": float(share) for path, share in findings.pop("shares", [])}
    found = {name: entries[-1][1] for name, entries in findings.items() if entries}
    rows = found.pop("rows", options.get("rows"))
    return Inspection(
        format=found.pop("format", ""),
        compression=found.pop("compression", None),
        encoding=found.pop("encoding", None),
        sampled=found.pop("sampled", None) == "true",
        rows=rows,
        dialect=found,
        candidates=candidates,
        shares=shares,
        schema=first_rows.schema,
        first_rows=first_rows,
        command=_convert_command(
            inputs, {"rows": rows, **options, "progress": None, "filesystem": None}
        ),
    )


def _read_if_short(
    inputs: list[Input], options: Mapping[str, Any], findings: Mapping[str, Any]
) -> "pa.Table | None":
    """All rows of an input that the sample covers. A fault in a later row is not reported."""
    if findings.get("sampled") == [(None, "true")] or not all(
        one.can_be_reopened() for one in inputs
    ):
        return None
    try:
        with Reading(inputs, options).running() as scan:
            return import_table(scan.read())
    except (ParseError, SchemaError, LimitError):
        return None


def _convert_command(inputs: list[Input], options: Mapping[str, Any]) -> str:
    paths = [as_operand(one.name) if one.kind in ("path", "url") else "-" for one in inputs]
    stem = re.match(r"\w[\w-]*", os.path.basename(paths[0]))
    output = f"{stem[0] if stem else 'out'}.parquet"
    adapters = [word for one in _adapters.LOADED.values() for word in ("--adapter", one.path)]
    options = dict(options)
    if hasattr(options.get("schema"), "names"):
        options["schema"] = "schema.json"
    words = ["rowmill", "convert", *paths, output, *adapters, *spell_options(options)]
    return " ".join(map(shell_quote, words))
