"""The output's format and the settings that go with it."""

import os
from typing import Literal, NamedTuple, TypeAlias, get_args

from rowmill._errors import PlanError

OutputFormat: TypeAlias = Literal["parquet", "arrow", "arrows", "csv", "jsonl"]
FORMATS: tuple[OutputFormat, ...] = get_args(OutputFormat)

_EXTENSIONS: dict[str, OutputFormat] = {f".{name}": name for name in FORMATS} | {
    ".pq": "parquet",
    ".feather": "arrow",
    ".ipc": "arrow",
    ".ndjson": "jsonl",
}

# The first codec of each format is its default.
_CODECS = {
    "parquet": ["snappy", "zstd", "lz4", "gzip", "brotli", "none"],
    "arrow": ["none", "zstd", "lz4"],
    "arrows": ["none", "zstd", "lz4"],
}


class Settings(NamedTuple):
    to: OutputFormat | None
    compression: str | None
    row_group_size: int | None
    verbatim: bool

    def checked(self, path: str | None) -> "Settings":
        """Return the settings with their defaults filled in, or raise PlanError."""
        to = self.to or _EXTENSIONS.get(os.path.splitext(path or "")[1].lower())
        if to is None or to not in FORMATS:
            cause = f'no output format "{to}"' if to else "cannot tell the output's format"
            raise PlanError(
                f"{cause}: end its name in one of .{' .'.join(FORMATS)}, or give that as to (--to)"
            )
        codecs = _CODECS.get(to, ["none"])
        compression = (self.compression or codecs[0]).lower()
        if compression not in codecs:
            raise PlanError(f'compression: {to} takes {", ".join(codecs)}, not "{compression}"')
        size = self.row_group_size
        if size is not None and (to != "parquet" or not isinstance(size, int) or size < 1):
            raise PlanError("row_group_size is a positive number of rows, for Parquet")
        return self._replace(to=to, compression=compression)
