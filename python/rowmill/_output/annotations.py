"""Types for annotations. They are apart because the command starts faster without `typing`."""

from typing import Literal, Protocol, TypeAlias

OutputFormat: TypeAlias = Literal[
    "parquet", "arrow", "arrows", "csv", "tsv", "jsonl", "duckdb", "sqlite", "postgresql"
]


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...
