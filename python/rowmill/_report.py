"""What a read has counted."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Report:
    """The figures of a read. Rows read = kept + filtered + rejected."""

    rows_read: int
    rows_kept: int
    rows_filtered: int
    rows_rejected: int
    values_nulled: int
    bytes_read: int
    """After decompression."""
    blank_rows: int
    """Skipped, and not counted as read."""
    fields_ignored: int
    """Under on_unknown="ignore"."""
    values_uncompared: int
    """Values that the filter could not read, and took as null."""
    passes: int
    """How many times the input was read."""
    left_out: dict[str, int] = dataclasses.field(default_factory=dict, compare=False)
    """How many values lie outside the rows, by path, once the read has ended. Reports are compared
    and hashed by their numbers alone."""
    inputs_skipped: int = 0
    """Under skip_existing. The other figures do not include them."""
