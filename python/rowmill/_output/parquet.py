"""Parquet. pyarrow's writer uses one thread, so each row group is encoded as a file of its own,
in parallel with the others and with parsing. Their pages are then joined under one footer."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq

from rowmill._output.destination import Sink
from rowmill._output.parquet_footer import move_footer
from rowmill._output.settings import Settings
from rowmill._reading import Stream

_SMALLEST_GROUP_BYTES, _LARGEST_GROUP_BYTES = 4 << 20, 32 << 20
_SAMPLE_ROWS = 4096
_VALUES_AT_A_TIME = 16384
_MAGIC = b"PAR1"


def write_parquet(stream: Stream, sink: Sink, settings: Settings) -> None:
    group_bytes = min(max(stream.memory // 8, _SMALLEST_GROUP_BYTES), _LARGEST_GROUP_BYTES)
    groups = _row_groups(stream.batches(), settings.row_group_size, group_bytes)
    first = next(groups, None) or pa.Table.from_batches([], stream.schema())
    use_dictionary = _repetitive_columns(first)
    groups = itertools.chain(iter([first]), groups)
    del first

    def encode(group: pa.Table) -> pa.Buffer:
        file = pa.BufferOutputStream()
        pq.write_table(
            group,
            file,
            row_group_size=max(len(group), 1),
            compression=settings.compression,
            use_dictionary=use_dictionary,
            write_batch_size=_VALUES_AT_A_TIME,
        )
        return file.getvalue()

    encoders = max(1, min(stream.threads, stream.memory // group_bytes))
    with ThreadPoolExecutor(encoders) as pool:
        _join(_in_order(lambda group: pool.submit(encode, group), groups, encoders), sink)


def _in_order(
    submit: Callable[[pa.Table], Future[pa.Buffer]], groups: Iterable[pa.Table], at_once: int
) -> Iterator[pa.Buffer]:
    """Yield the encoded groups in order. One extra group is queued, so that no encoder is idle
    while a result is written."""
    pending: collections.deque[Future[pa.Buffer]] = collections.deque()
    for future in map(submit, groups):
        pending.append(future)
        if len(pending) > at_once:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _join(files: Iterable[pa.Buffer], sink: Sink) -> None:
    """Join Parquet files into one. Each consists of magic, pages, footer, footer size, magic."""
    sink.write(_MAGIC)
    joined = None
    distance = 0
    for file in files:
        footer_start = len(file) - 8 - int.from_bytes(file[-8:-4], "little")
        footer = move_footer(file[footer_start:-8].to_pybytes(), distance)
        ending = footer + len(footer).to_bytes(4, "little") + _MAGIC
        metadata = pq.read_metadata(pa.BufferReader(_MAGIC + ending))
        if joined is None:
            joined = metadata
        else:
            joined.append_row_groups(metadata)
        sink.write(file[len(_MAGIC) : footer_start].to_pybytes())
        distance += footer_start - len(_MAGIC)
    assert joined is not None
    without_pages = pa.BufferOutputStream()
    joined.write_metadata_file(without_pages)
    sink.write(without_pages.getvalue()[len(_MAGIC) :].to_pybytes())


def _row_groups(
    batches: Iterable[pa.RecordBatch], size: int | None, usual_bytes: int
) -> Iterator[pa.Table]:
    """Tables of `size` rows or, without one, of about `usual_bytes`."""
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
        if size is None and held >= usual_bytes:
            rows = held = 0
            yield _take_all(waiting)
    if rows:
        yield _take_all(waiting)


def _take_all(batches: list[pa.RecordBatch]) -> pa.Table:
    table = pa.Table.from_batches(batches)
    batches.clear()
    return table


def _repetitive_columns(group: pa.Table) -> list[str]:
    """The paths of the columns whose first values repeat. Only they gain from a dictionary."""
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
