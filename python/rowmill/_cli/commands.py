"""The commands, and the flags that they have besides the options of a scan.

A command imports what it needs when it runs, so that the others do not wait for it.
"""

from __future__ import annotations

from collections.abc import Callable

import rowmill
from rowmill import _native
from rowmill._cli import console
from rowmill._cli.request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowmill._native import Kind


class Flag:
    def __init__(self, kind: Kind, meaning: str, placeholder: str | None = None) -> None:
        self.kind, self.meaning, self.placeholder = kind, meaning, placeholder


_COMMON_FLAGS = {
    "help": Flag("FLAG", "Show this help."),
    "quiet": Flag("FLAG", "Show no summary and no progress. Warnings still show."),
    "adapter": Flag("PATH", "Load a plug-in format."),
}

_WRITING_FLAGS = {
    "output": Flag("PATH", "The output, or - for stdout. All operands are then inputs.", "OUT"),
    "to": Flag(
        "TEXT",
        "parquet, arrow, arrows, csv, tsv, jsonl, duckdb, sqlite or postgresql "
        "(by the output's extension; jsonl for stdout).",
        "FORMAT",
    ),
    "tables": Flag("FLAG", "Write related tables, a file each in the folder OUT."),
    "partition_by": Flag("LIST", "Write a folder in OUT for each value of these columns."),
    "max_file_size": Flag("SIZE", "Write parts of at most this size in the folder OUT."),
    "skip_existing": Flag("FLAG", "With {stem} in OUT, leave out inputs whose output is newer."),
    "compression": Flag(
        "TEXT",
        "Parquet: snappy (default), zstd, lz4, gzip, brotli or none. Arrow: zstd or lz4. "
        "Text: gzip, zstd, lz4 or bz2 (by the output's extension).",
        "CODEC",
    ),
    "compression_level": Flag("NUMBER", "The codec's level."),
    "timestamp_unit": Flag("TEXT", "Cut inferred timestamps to us or ms.", "UNIT"),
    "row_group_size": Flag("NUMBER", "Parquet: rows in a group."),
    "parquet_version": Flag("NUMBER", "Parquet: 1 (default), or 2 for newer encodings."),
    "bloom_filters": Flag("LIST", "Parquet: the columns that get a bloom filter."),
    "output_delimiter": Flag("CHARACTER", "CSV: what goes between cells."),
    "verbatim": Flag("FLAG", "CSV: put no ' before text like a formula."),
    "table": Flag("TEXT", "Database: the table's name (the input's).", "NAME"),
    "if_exists": Flag(
        "TEXT", "For a table, or the earlier parts in a folder: fail, append or replace.", "ACTION"
    ),
}


class Command:
    def __init__(
        self,
        run: Callable[[Request], None],
        summary: str,
        examples: list[str],
        flags: dict[str, Flag] | None = None,
    ) -> None:
        self.run, self.summary, self.examples = run, summary, examples
        self.flags = (flags or {}) | _COMMON_FLAGS


def _convert(request: Request) -> None:
    from rowmill._cli.convert import convert

    convert(request)


def _head(request: Request) -> None:
    from rowmill._cli.head import show_head

    show_head(request)


def _schema(request: Request) -> None:
    from rowmill._cli.display import schema_lines

    schema = rowmill.scan(request.sources(), **request.options).schema
    if "save_schema" in request.options:
        rowmill.save_schema(schema, str(request.options["save_schema"]))
    if request.flags.get("json"):
        console.show_bytes(_native.schema_to_json(schema.__arrow_c_schema__()).encode())
    else:
        console.show(schema_lines(schema))


def _inspect(request: Request) -> None:
    tables = bool(request.flags.get("tables"))
    inspection = rowmill.inspect(request.sources(), tables=tables, **request.options)
    console.show([inspection.describe(console.screen_width())])


def _count(request: Request) -> None:
    with request.open().running() as scan:
        rows = scan.count()
    console.show([str(rows)])


COMMANDS = {
    "convert": Command(
        _convert,
        "Convert files to .parquet, .arrow, .arrows, .csv, .tsv or .jsonl.",
        [
            "Posts.xml posts.parquet",
            "map.osm out/ --tables",
            "trips.csv s3://lake/trips/ --partition-by day",
            "*.xml 'out/{stem}.parquet' --skip-existing",
            "*.csv -o all.parquet --strict",
            "Posts.xml.gz top.csv --columns Id,Title --filter 'Score > 10'",
            "'logs/*.jsonl' - --to csv --types price=float64 --types day=date",
        ],
        _WRITING_FLAGS,
    ),
    "head": Command(
        _head,
        "Show the first rows.",
        ["export.xml --rows Record -n 3"],
        {"n": Flag("NUMBER", "How many rows (10).")},
    ),
    "schema": Command(
        _schema,
        "Show the columns and their types.",
        ["orders.csv --json > schema.json"],
        {"json": Flag("FLAG", "Print a file for --schema.")},
    ),
    "inspect": Command(
        _inspect,
        "Describe an unknown file, and how to convert it.",
        ["dump.xml.bz2", "map.osm --tables"],
        {
            "tables": Flag(
                "FLAG", "Draw the related tables. It reads all input, to count their rows."
            )
        },
    ),
    "count": Command(_count, "Count the rows.", ["events.jsonl --filter 'status = 500'"]),
}
