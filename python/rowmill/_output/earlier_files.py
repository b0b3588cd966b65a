"""Comparing the schemas of Parquet files that different runs wrote, which readers take as one."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rowmill._reading import Reading

if TYPE_CHECKING:
    from rowmill._remote.upload import StoredOutput


def name_of(output: str | StoredOutput) -> str:
    return output if isinstance(output, str) else output.name


def compare_skipped(
    reading: Reading, written: str | StoredOutput, skipped: Iterable[str | StoredOutput]
) -> None:
    if not name_of(written).lower().endswith((".parquet", ".pq")):
        return
    schema = _parquet_schema(written)
    other = next((output for output in skipped if _parquet_schema(output) != schema), None)
    if other is not None:
        reading.warn(
            f"{name_of(other)} was skipped, but has other columns or types than "
            f"{name_of(written)} (without skip_existing, all get one schema)"
        )


@contextlib.contextmanager
def comparing_appended(reading: Reading, folder: str, place: str | StoredOutput) -> Iterator[None]:
    """The block adds parts to `folder`, which is `place` or stands in for it."""
    earlier = _parts_in(folder)
    yield
    new = _parts_in(folder) - earlier
    if not earlier or not new:
        return
    # Readers take the schema of the first file.
    first: str | StoredOutput = str(min(earlier))
    if not isinstance(place, str):
        first = place.child(min(earlier).relative_to(folder).as_posix())
    if _parquet_schema(first) == _parquet_schema(str(min(new))):
        return
    try:
        reading.warn(
            f"the new parts have other columns or types than {name_of(first)}, and some readers "
            "would drop the difference (give every run one schema)"
        )
    except Exception:
        # The warning is an error, which must leave no output.
        for part in new:
            part.unlink()
            with contextlib.suppress(OSError):
                os.removedirs(part.parent)
        raise


def _parts_in(folder: str) -> set[Path]:
    return set(Path(folder).rglob("part-*.parquet"))


def _parquet_schema(output: str | StoredOutput) -> object:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def read(path: str, filesystem: object) -> object:
        with contextlib.suppress(pa.ArrowInvalid):
            return pq.read_schema(path, filesystem=filesystem)
        return None

    if isinstance(output, str):
        return read(os.path.abspath(output), None)
    return output.ask(lambda: read(output.path, output.store.filesystem))
