"""Parquet. One row group is encoded, on a thread of its own, while the next is parsed."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq

from rowmill._output.destination import Sink
from rowmill._output.settings import Settings
from rowmill._reading import Stream

_GROUP_BYTES = 32 << 20
_SAMPLE_ROWS = 4096


def write_parquet(stream: Stream, sink: Sink, settings: Settings) -> None:
    schema = stream.schema()
    groups = _row_groups(stream.batches(), settings.row_group_size)
    group = next(groups, pa.Table.from_batches([], schema))
    writer = pq.ParquetWriter(
        sink, schema, compression=settings.compression, use_dictionary=_repetitive_columns(group)
    )
    with writer, ThreadPoolExecutor(1) as encoder, sink.abandoned_on_failure():
        while group is not None:
            encoding = encoder.submit(writer.write_table, group, max(len(group), 1))
            del group
            group = next(groups, None)
            encoding.result()


def _row_groups(batches: Iterable[pa.RecordBatch], size: int | None) -> Iterator[pa.Table]:
    """Tables of `size` rows or, without one, of about _GROUP_BYTES."""
    waiting: list[pa.RecordBatch] = []
    rows = held = 0
    for batch in batches:
        while size is not None and rows + len(batch) >= size:
            waiting.append(batch.slice(0, size - rows))
            batch, rows = batch.slice(size - rows), 0
            yield _take_all(waiting)
        waiting.append(batch)
        rows += len(batch)
        held += batch.get_total_buffer_size()
        if size is None and held >= _GROUP_BYTES:
            rows = held = 0
            yield _take_all(waiting)
    if rows:
        yield _take_all(waiting)


def _take_all(batches: list[pa.RecordBatch]) -> pa.Table:
    table = pa.Table.from_batches(batches)
    batches.clear()
    return table


def _repetitive_columns(group: pa.Table) -> list[str]:
    """The paths of the columns whose first values repeat. Hashing the others would be wasted."""
    sample = group.slice(0, _SAMPLE_ROWS)
    return [
        coded.path_in_schema
        for coded, plain in zip(_try_out(sample, True), _try_out(sample, False), strict=True)
        if coded.has_dictionary_page
        and coded.data_page_offset - coded.dictionary_page_offset
        < 0.98 * plain.total_uncompressed_size
    ]


def _try_out(sample: pa.Table, use_dictionary: bool) -> list[pq.ColumnChunkMetaData]:
    collected: list[pq.FileMetaData] = []
    pq.write_table(
        sample,
        pa.MockOutputStream(),
        use_dictionary=use_dictionary,
        compression="none",
        write_statistics=False,
        metadata_collector=collected,
    )
    row_group = collected[0].row_group(0)
    return [row_group.column(index) for index in range(row_group.num_columns)]
