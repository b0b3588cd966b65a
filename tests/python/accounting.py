"""Helpers for the law that every value of the input is in the table or is counted as left out.

The generators give each value a text of its own. A test can then tell which values reached the
table, even those that are copied into many rows.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

import rowmill


class Outcome(NamedTuple):
    table: pa.Table
    left_out: dict[str, int]
    warnings: list[str]


def scalars_in(value) -> Iterator:
    """Yield each scalar inside a row, a struct, a list or a map, nulls included."""
    if isinstance(value, tuple):  # An entry of a map, whose key is a name and not a value.
        yield from scalars_in(value[1])
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from scalars_in(inner)
    else:
        yield value


def table_values(table: pa.Table, ignore=("_tag",)) -> list:
    """Return the scalars that are not null, at any depth, except in the columns named `ignore`."""
    kept = table.select([name for name in table.column_names if name not in ignore])
    return [value for value in scalars_in(kept.to_pylist()) if value is not None]


def read_counted(source, **options) -> Outcome:
    """Read the source, and return the table with what was left out and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scan = rowmill.scan(source, **options)
        table = scan.to_arrow()
    return Outcome(table, dict(scan.report.left_out), sorted(str(w.message) for w in caught))


def read_counted_every_way(source, chunk_sizes=(1, 7, 64), **options) -> Outcome:
    """Act as read_counted, having checked that threads and chunk sizes change nothing."""
    expected = read_counted(source, threads=1, **options)
    for index, chunk_size in enumerate(chunk_sizes):
        tuning = {"threads": (2, 1, 4)[index % 3], "chunk_size": chunk_size}
        outcome = read_counted(source, **options, **tuning)
        assert outcome.left_out == expected.left_out, tuning
        assert outcome.warnings == expected.warnings, tuning
        assert outcome.table.schema == expected.table.schema, tuning
        # NaN does not equal itself, so the rows are compared as text.
        assert repr(outcome.table.to_pylist()) == repr(expected.table.to_pylist()), tuning
    return expected
