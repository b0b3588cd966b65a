"""Parsing bytes that arrive piece by piece."""

from typing import TYPE_CHECKING, Unpack

from rowmill import _native
from rowmill._arrow import import_batch, import_schema
from rowmill._encoding import encode_options
from rowmill._errors import WarningRelay
from rowmill._kinds import SCAN_KINDS
from rowmill._options import SCAN_OPTIONS, Options, takes
from rowmill._reading import figures_of, reject_function
from rowmill._report import Report

if TYPE_CHECKING:
    import pyarrow as pa

_KINDS = {name: kind for name, kind in SCAN_KINDS.items() if name not in ("progress", "filesystem")}


class Feed:
    """Bytes go in as they arrive, and RecordBatches come out. It starts no threads and never waits.

    All batches have one schema, and a value that does not fit it raises SchemaError. The schema is
    inferred from what has arrived once that is a MiB, or `batch_size` rows, or the whole input.
    """

    @takes({name: option for name, option in SCAN_OPTIONS.items() if name in _KINDS})
    def __init__(self, **options: Unpack[Options]) -> None:
        """Start an empty input. Without `format`, it is detected from the first bytes."""
        encoded = encode_options(options, _KINDS)
        self._feed = _native.Feed(encoded, reject_function(options))
        self._warnings = WarningRelay(self._feed.warning, encoded.get_bool("strict"))

    def feed(self, data: bytes | bytearray | memoryview) -> "list[pa.RecordBatch]":
        """Add bytes, which may end anywhere, and return the batches that they finish."""
        self._feed.push(data)
        return self._take_batches()

    def close(self) -> "list[pa.RecordBatch]":
        """End the input, and return the last batches. A record that is cut short raises."""
        self._feed.close()
        return self._take_batches()

    @property
    def schema(self) -> "pa.Schema | None":
        """The schema of the batches, or None until it has been inferred."""
        capsule = self._feed.schema()
        return None if capsule is None else import_schema(capsule)

    @property
    def report(self) -> Report:
        """The figures so far."""
        return Report(**figures_of(self._feed), left_out=dict(self._feed.left_out()))

    def _take_batches(self) -> "list[pa.RecordBatch]":
        arrays = iter(self._feed.pull, None)
        batches = [import_batch(self._feed.schema(), array) for array in arrays]
        self._warnings.flush()
        return batches
